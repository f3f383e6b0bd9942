"""A navigation log of NMEA 0183 sentences."""

import datetime
import logging
import math
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pynmea2

from vision_chart_assoc.geometry.magnetism import declination_rad
from vision_chart_assoc.recordings.log_entry import LogEntry, parse_time
from vision_chart_assoc.sensors.readings import date_of

_log = logging.getLogger(__name__)
_DAY_S = 86_400
_LONGEST_SPREAD_S = 2.0
"""Where the timed sentences have a longer gap, the untimed ones are taken to be from its start."""
_SENTENCE = re.compile(r"[$!][A-Z0-9]{4,6},.*?(?:\*[0-9A-Fa-f]{2}|$)")
_XDR_ANGLE = re.compile(r",A,([^,]*),D,(ROLL|HEEL|PTCH|PITCH|TRIM)\b", re.IGNORECASE)
_HEADINGS = ("HDT", "ASHRATT", "HDG", "HDM")
"""The best first."""


def read_nmea_log(path: Path) -> Iterator[LogEntry]:
    """Most sentences carry no time, and are spread evenly between the timed ones on either side."""
    heading_kind, midnight_s = _heading_kind_and_midnight(path)
    dropped: Counter[str] = Counter()
    waiting: list[LogEntry] = []
    latest_s = math.nan
    position = None
    for line, sentence in _sentences(path, dropped):
        try:
            entry = _entry(line, sentence)
            if _kind(sentence) == heading_kind:
                entry.heading = _true_heading(sentence, position, latest_s)
            time = getattr(sentence, "timestamp", None) if entry.position or _kind(sentence) == "ASHRATT" else None
            if time is not None:
                of_day_s = time.hour * 3600 + time.minute * 60 + time.second + time.microsecond / 1e6
                if midnight_s + of_day_s < latest_s - _DAY_S / 2:
                    midnight_s += _DAY_S
                entry.time_s = midnight_s + of_day_s
        except (ValueError, TypeError, AttributeError):
            dropped["malformed"] += 1
            continue
        position = entry.position or position
        is_first_time = math.isnan(latest_s) and not math.isnan(entry.time_s)
        if is_first_time or entry.time_s > latest_s:
            if not is_first_time:
                yield from _with_times(waiting, latest_s, entry.time_s)
            waiting = []
            latest_s = entry.time_s
        waiting.append(entry)
    yield from (each for each in waiting if not math.isnan(each.time_s))
    if dropped:
        _log.warning("%s: dropped %s.", path, ", ".join(f"{count} {why} sentences" for why, count in dropped.items()))


def _with_times(entries: list[LogEntry], start_s: float, end_s: float) -> Iterator[LogEntry]:
    span_s = min(end_s - start_s, _LONGEST_SPREAD_S)
    for index, entry in enumerate(entries):
        if math.isnan(entry.time_s):
            entry.time_s = start_s + span_s * index / len(entries)
        yield entry


def _heading_kind_and_midnight(path: Path) -> tuple[str | None, float]:
    """The best kind of heading sentence that has values, and midnight of the first day."""
    kinds = set()
    date = None
    for _, sentence in _sentences(path, Counter()):
        kind = _kind(sentence)
        if kind in _HEADINGS and _heading_field(sentence):
            kinds.add(kind)
        if date is None and kind in ("RMC", "ZDA"):
            try:
                date = sentence.datestamp if isinstance(sentence.datestamp, datetime.date) else None
            except (TypeError, ValueError):
                continue
    best = next((kind for kind in _HEADINGS if kind in kinds), None)
    return best, parse_time(date.isoformat(), str(path)) if date else _DAY_S


def _sentences(path: Path, dropped: Counter[str]) -> Iterator[tuple[str, Any]]:
    """The text of each, and its parsed form. AIS is not parsed here, and has None."""
    with path.open(encoding="ascii", errors="replace") as file:
        for line in file:
            found = _SENTENCE.search(line.rstrip())
            if line.startswith("#") or not found:
                continue
            text = found.group()
            try:
                yield text, None if text.startswith("!") else pynmea2.parse(text)
            except pynmea2.SentenceTypeError:
                continue
            except (pynmea2.ParseError, IndexError):
                dropped["corrupt"] += 1


def _kind(sentence: Any) -> str:
    return type(sentence).__name__


def _entry(line: str, sentence: Any) -> LogEntry:
    """All but the time and the heading."""
    kind = _kind(sentence)
    if sentence is None:
        return LogEntry(ais=line)
    if kind in ("RMC", "GGA", "GLL") and sentence.is_valid and sentence.lat:
        return LogEntry(position=(sentence.latitude, sentence.longitude))
    if kind == "XDR":
        angles = ((name.upper(), text) for text, name in _XDR_ANGLE.findall(line) if text)
        return LogEntry(tilt={"roll" if name in ("ROLL", "HEEL") else "pitch": float(text) for name, text in angles})
    if kind == "ASHRATT":
        return LogEntry(tilt={"roll": float(sentence.roll), "pitch": float(sentence.pitch)})
    return LogEntry()


def _heading_field(sentence: Any) -> str:
    """In $PASHR it follows the R and the time. In the others it comes first."""
    return sentence.data[2 if _kind(sentence) == "ASHRATT" else 0]


def _true_heading(sentence: Any, position: tuple[float, float] | None, time_s: float) -> float | None:
    """None if the field is empty, or if it is magnetic and there is no position yet to find the variation by."""
    kind = _kind(sentence)
    if kind == "ASHRATT":
        return float(sentence.true_heading)
    if not _heading_field(sentence):
        return None
    heading = float(_heading_field(sentence))
    if kind == "HDT":
        return heading
    if kind == "HDG":
        _, deviation, deviation_side, variation, variation_side = (*sentence.data, "", "", "", "")[:5]
        heading += _easterly(deviation, deviation_side)
        if _easterly(variation, variation_side):  # Many compasses send 0.0 for "not known".
            return heading + _easterly(variation, variation_side)
    return heading + math.degrees(declination_rad(*position, date_of(time_s))) if position else None


def _easterly(degrees: str, side: str) -> float:
    return float(degrees or 0) * (-1 if side == "W" else 1)
