"""A navigation log as a table with named columns."""

import math
from collections.abc import Iterator
from pathlib import Path

from vision_chart_assoc.geometry.angles import parse_coordinate
from vision_chart_assoc.recordings.log_entry import LogEntry, parse_time
from vision_chart_assoc.util.errors import InputError
from vision_chart_assoc.util.tables import POSITION_COLUMNS, read_table

_NEEDED = {
    "time": r"(utc|gps|unix|date)?(time|timestamp|stamp)(s|sec|utc)?|t|utc|seconds",
    **POSITION_COLUMNS,
    "heading": r"(true)?(heading|hdg|hdt)(true)?(deg)?",
}
_OPTIONAL = {"roll": r"(roll|heel)(deg)?", "pitch": r"(pitch|trim)(deg)?"}
_NO_VALUE = ("nan", "n/a", "na", "null")


def read_csv_log(path: Path) -> Iterator[LogEntry]:
    latest_s = -math.inf
    for place, cells in read_table(path, _NEEDED, _OPTIONAL):
        cells = {name: "" if text.strip().lower() in _NO_VALUE else text for name, text in cells.items()}
        entry = LogEntry(parse_time(cells["time"], place))
        if entry.time_s < latest_s:
            raise InputError(f"{place}: the time goes backwards. Sort the log by time.")
        latest_s = entry.time_s
        if cells["lat"].strip() or cells["lon"].strip():
            entry.position = parse_coordinate(cells["lat"], "lat", place), parse_coordinate(cells["lon"], "lon", place)
        entry.heading = _degrees(cells, "heading", place)
        for name in _OPTIONAL:
            if (angle := _degrees(cells, name, place)) is not None:
                entry.tilt[name] = angle
        yield entry


def _degrees(cells: dict[str, str], name: str, place: str) -> float | None:
    text = cells.get(name, "").strip(" °")
    if not text:
        return None
    try:
        return float(text.replace(",", ".").replace("\u2212", "-"))
    except ValueError:
        raise InputError(f"{place}: the {name} {text[:40]!r} is not a number of degrees.") from None
