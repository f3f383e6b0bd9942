"""A navigation log as a table with named columns."""

import itertools
import logging
import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from vision_chart_assoc.geometry.geodesy import on_earth
from vision_chart_assoc.geometry.position_columns import POSITION_FIELDS, PositionColumns
from vision_chart_assoc.recordings.logs.entry import Log, LogEntry
from vision_chart_assoc.recordings.logs.expedition import own_rows_in_columns
from vision_chart_assoc.recordings.logs.time_column import DATE, TIME, TimeColumn
from vision_chart_assoc.util.csv_table import Column, Row, Table, read_table
from vision_chart_assoc.util.errors import InputError
from vision_chart_assoc.util.headings import Field, field_key

_log = logging.getLogger(__name__)
_DEGREES_IN = {
    **dict.fromkeys(("deg", "degs", "degree", "degrees"), 1.0),
    **dict.fromkeys(("rad", "rads", "radian", "radians"), math.degrees(1)),
    **dict.fromkeys(("cdeg", "centidegrees"), 0.01),
}
_TRUE = {"true", "t", "gyro"}
_MAGNETIC = {"magnetic", "mag", "m"}
_HEADING = Field(
    "heading|hdg|hdt|hdm",
    frozenset({*_DEGREES_IN, *_TRUE, *_MAGNETIC, "in", "from", "north", "clockwise", "cw", "0", "360"}),
)
_TILTS = {
    "roll": Field("roll|heel", frozenset({*_DEGREES_IN, "in", "angle"})),
    "pitch": Field("pitch|trim", frozenset({*_DEGREES_IN, "in", "angle"})),
}
_NO_VALUE = frozenset(("nan", "-nan", "n/a", "#n/a", "na", "null", "none", "-", "--", "---"))
_DETOUR = 3.0
_LEAST_DETOUR_DEG = 1e-3


def read_csv_log(path: Path, magnetic: bool = False) -> Log:
    """`magnetic` is for a heading that does not say which it is."""
    pose = {**POSITION_FIELDS, "heading": _HEADING}
    table = read_table(path, {"time": TIME, **pose}, {"time": DATE, **pose})
    table = own_rows_in_columns(table, [TIME, DATE, *pose.values(), *_TILTS.values()])
    times = TimeColumn(table)
    positions = PositionColumns(table)
    heading = _heading_column(table)
    is_magnetic = _states(heading, _MAGNETIC, "hdm") or (magnetic and not _states(heading, _TRUE, "hdt"))
    tilts = {axis: column for axis, field in _TILTS.items() if (column := _tilt_column(table, field, axis))}
    columns = [*positions.columns, heading, *tilts.values()]
    scales = {column.index: _degrees_in(column, table) for column in (heading, *tilts.values())}

    def parse(row: Row) -> tuple[str, LogEntry] | None:
        for column in columns:
            if column.text(row).lower() in _NO_VALUE:
                row.cells[column.index] = ""
        entry = LogEntry(position=_position(positions, row), is_magnetic=is_magnetic)
        entry.heading = _degrees(heading, scales[heading.index], row)
        for axis, column in tilts.items():
            if (angle := _degrees(column, scales[column.index], row)) is not None:
                entry.tilt[axis] = angle
        if entry.is_empty:
            return None
        entry.time_s = times.read(row)
        return row.place, entry

    placed = table.parse(parse)
    _check_order(placed)
    entries = [entry for _, entry in placed]
    if entries and times.first_s < min(entry.time_s for entry in entries):
        entries.append(LogEntry(times.first_s))  # The video may start with the first row, whatever that row lacks.
    return Log(entries, times.has_times_of_day)


def _heading_column(table: Table) -> Column:
    def rank(column: Column) -> int:
        is_magnetic = _states(column, _MAGNETIC, "hdm")
        return 4 * _is_empty(column, table) + 2 * is_magnetic + (not _states(column, _TRUE, "hdt"))

    column = table.column(_HEADING, "heading", rank)
    assert column
    if _states(column, _MAGNETIC, "hdm") and _states(column, _TRUE, "hdt"):
        raise InputError(f"{table.header.place}: {column.heading!r} could be true or magnetic. Rename it.")
    return column


def _tilt_column(table: Table, field: Field, axis: str) -> Column | None:
    """Heel and trim are often smoothed, so roll and pitch come first."""
    return table.column(field, axis, lambda each: 2 * _is_empty(each, table) + (axis not in field_key(each.heading)))


def _states(column: Column, words: set[str], name: str) -> bool:
    return name in field_key(column.heading) or not column.qualifiers.isdisjoint(words)


def _is_empty(column: Column, table: Table) -> bool:
    return not any(column.text(row) for row in table.rows)


def _degrees_in(column: Column, table: Table) -> float:
    scales = {_DEGREES_IN[word] for word in column.qualifiers if word in _DEGREES_IN} or {1.0}
    if len(scales) > 1:
        raise InputError(f"{table.header.place}: {column.heading!r} names more than one unit.")
    return scales.pop()


def _position(positions: PositionColumns, row: Row) -> tuple[float, float] | None:
    if positions.is_blank(row):
        return None
    lat, lon = positions.read(row)
    if not on_earth(lat, lon):
        raise InputError(f"{row.place}: {lat:.10g}, {lon:.10g} is not a latitude and a longitude in degrees.")
    return (lat, lon) if lat or lon else None  # A receiver without a fix gives zeros.


def _degrees(column: Column, scale: float, row: Row) -> float | None:
    text = column.text(row)
    if not text:
        return None
    try:
        angle = float(text.strip("'° ").replace(",", ".").replace("\u2212", "-")) * scale
    except ValueError:
        angle = math.nan
    if not abs(angle) <= 360.01:
        raise InputError(f"{row.place}: {text[:40]!r} under {column.heading!r} is not an angle of up to one turn.")
    return angle


def _check_order(placed: Sequence[tuple[str, LogEntry]]) -> None:
    """Rows out of order are sorted later. But if the clock started again, that would shuffle two runs together."""
    pairs = itertools.pairwise(placed)
    late = [place for (_, before), (place, entry) in pairs if entry.time_s < before.time_s]
    if not late:
        return
    fixes = np.array([(entry.time_s, *entry.position) for _, entry in placed if entry.position]).reshape(-1, 3)
    times_s, positions = fixes[:, 0], fixes[:, 1:]
    as_written_deg = np.abs(np.diff(positions, axis=0)).sum()
    sorted_deg = np.abs(np.diff(positions[np.argsort(times_s, kind="stable")], axis=0)).sum()
    if sorted_deg > _DETOUR * as_written_deg + _LEAST_DETOUR_DEG:
        raise InputError(f"{late[0]}: the time starts again, at another place. Give each run a file of its own.")
    _log.warning("%s: the time goes backwards (%d in all). The rows are sorted.", late[0], len(late))
