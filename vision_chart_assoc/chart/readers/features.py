"""From the rows or features of any list to its marks, with a report of how they were read."""

import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from vision_chart_assoc.chart.mark import Mark
from vision_chart_assoc.chart.readers import light_list, rijkswaterstaat
from vision_chart_assoc.chart.readers.attributes import Attributes, Usage
from vision_chart_assoc.chart.readers.common_names import checked_position, make_mark
from vision_chart_assoc.util.bad_records import parse_each

_log = logging.getLogger(__name__)
_MOST_SHOWN = 12
_Record = TypeVar("_Record")


class Feature(NamedTuple):
    place: str
    """Where it is in its file, for messages."""
    values: Mapping[str, Any]
    lat: float
    lon: float
    default_id: str = ""


def marks_from(
    records: Iterable[_Record],
    feature_of: Callable[[_Record], Feature],
    path: Path,
    noun: str,
    position_headings: Sequence[str] = (),
) -> list[Mark]:
    """`feature_of` raises an InputError for a bad record, and `noun` is what the format calls its records."""
    usage: Usage = {"position": dict.fromkeys(position_headings)} if position_headings else {}
    headings: dict[str, Any] = {}
    is_light_list = False

    def mark_of(record: _Record) -> Mark | None:
        nonlocal is_light_list
        feature = feature_of(record)
        lat, lon = checked_position(feature.lat, feature.lon, feature.place)
        headings.update(feature.values)
        attributes = Attributes(feature.values, usage)
        if attributes.has(*light_list.NUMBER_KEYS):
            is_light_list = True
            return light_list.light_list_mark(attributes, lat, lon, feature.default_id)
        if attributes.has(*rijkswaterstaat.KEYS):
            return rijkswaterstaat.rijkswaterstaat_mark(attributes, lat, lon, feature.default_id)
        return make_mark(attributes, lat, lon, feature.default_id)

    marks = parse_each(records, mark_of, path, noun)
    if is_light_list:
        marks = light_list.each_structure_once(marks)
    if marks:
        _report(path, marks, usage, list(headings))
    return marks


def _report(path: Path, marks: list[Mark], usage: Usage, headings: list[str]) -> None:
    uses = "; ".join(f"{use} from {_listed(list(used))}" for use, used in usage.items())
    _log.info("%s: %d read%s", path, len(marks), f", with {uses}." if uses else ".")
    if not any(mark.name for mark in marks):
        unused = [each for each in headings if each.strip() and not any(each in used for used in usage.values())]
        advice = f" If one of {_listed(unused)} holds the names, call it 'name'." if unused else ""
        _log.warning("%s: no column gave a name, so its marks are known by their ids.%s", path, advice)


def _listed(headings: list[str]) -> str:
    more = f" and {len(headings) - _MOST_SHOWN} more" if len(headings) > _MOST_SHOWN else ""
    return ", ".join(repr(heading[:40]) for heading in headings[:_MOST_SHOWN]) + more
