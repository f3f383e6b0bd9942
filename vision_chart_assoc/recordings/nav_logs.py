"""Navigation logs that go with a video: CSV, or NMEA 0183.

Both state roll positive starboard side down and pitch positive bow *up*, as marine instruments do.
"""

import datetime
import logging
import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pynmea2

from vision_chart_assoc.geometry.angles import parse_coordinate
from vision_chart_assoc.geometry.magnetism import declination_rad
from vision_chart_assoc.sensors.readings import date_of
from vision_chart_assoc.util.errors import InputError
from vision_chart_assoc.util.tables import POSITION_COLUMNS, read_table

_log = logging.getLogger(__name__)
_DAY_S = 86_400
_NEEDED = {
    "time": r"(utc|gps|unix|date)?(time|timestamp|stamp)(s|sec|utc)?|t|utc|seconds",
    **POSITION_COLUMNS,
    "heading": r"(true)?(heading|hdg|hdt)(true)?(deg)?",
}
_OPTIONAL = {"roll": r"(roll|heel)(deg)?", "pitch": r"(pitch|trim)(deg)?"}
_NO_VALUE = ("nan", "n/a", "na", "null")
_SENTENCE = re.compile(r"[$!][A-Z0-9]{4,6},.*?(?:\*[0-9A-Fa-f]{2}|$)")
_XDR_ANGLE = re.compile(r",A,([^,]*),D,(ROLL|HEEL|PTCH|PITCH|TRIM)\b", re.IGNORECASE)
_HEADINGS = ("HDT", "ASHRATT", "HDG", "HDM")
"""The best first."""


@dataclass
class Entry:
    """What a log says at one time. Angles are in degrees, and the heading is true."""

    time_s: float = math.nan
    position: tuple[float, float] | None = None
    heading: float | None = None
    tilt: dict[str, float] = field(default_factory=dict)
    ais: str = ""


def read_log(path: Path) -> Iterator[Entry]:
    if not path.is_file():
        raise InputError(f"The log {path} does not exist.")
    with path.open("rb") as file:
        is_nmea = re.search(rb"\$[A-Z0-9]{5},", file.read(2**16))
    return _read_nmea(path) if is_nmea else _read_csv(path)


def parse_time(text: str, place: str) -> float:
    """Seconds, or an ISO date and time, which is UTC unless it says otherwise."""
    try:
        if re.fullmatch(r"-?\d+([.,]\d*)?", text.strip()):
            return float(text.replace(",", "."))
        # Python 3.10 takes neither a Z nor a fraction of any length.
        plain = re.sub(r"[.,](\d+)", lambda found: f".{found[1]:0<6.6}", text.strip().replace("Z", "+00:00"))
        time = datetime.datetime.fromisoformat(plain)
    except ValueError:
        raise InputError(
            f"{place}: {text[:40]!r} is neither seconds nor a time such as 2026-06-30T14:05:09.25Z."
        ) from None
    return time.replace(tzinfo=time.tzinfo or datetime.timezone.utc).timestamp()


def _read_csv(path: Path) -> Iterator[Entry]:
    latest_s = -math.inf
    for place, cells in read_table(path, _NEEDED, _OPTIONAL):
        cells = {name: "" if text.strip().lower() in _NO_VALUE else text for name, text in cells.items()}
        entry = Entry(parse_time(cells["time"], place))
        if entry.time_s < latest_s:
            raise InputError(f"{place}: the time goes backwards. Sort the log by time.")
        latest_s = entry.time_s
        if cells["lat"].strip() or cells["lon"].strip():
            entry.position = parse_coordinate(cells["lat"], "lat", place), parse_coordinate(cells["lon"], "lon", place)
        for name in ("heading", *_OPTIONAL):
            if text := cells.get(name, "").strip(" °"):
                try:
                    entry.tilt[name] = float(text.replace(",", ".").replace("\u2212", "-"))
                except ValueError:
                    raise InputError(f"{place}: the {name} {text[:40]!r} is not a number of degrees.") from None
        entry.heading = entry.tilt.pop("heading", None)
        yield entry


def _read_nmea(path: Path) -> Iterator[Entry]:
    """Most sentences carry no time, and are spread evenly between the timed ones on either side."""
    kinds, midnight_s = _survey(path)
    heading_kind = next((kind for kind in _HEADINGS if kind in kinds), None)
    dropped: Counter[str] = Counter()
    waiting: list[Entry] = []
    latest_s, position = math.nan, None
    for line, sentence in _sentences(path, dropped):
        try:
            entry = _entry(line, sentence, heading_kind, position, latest_s)
            time = getattr(sentence, "timestamp", None) if entry.position or _kind(sentence) == "ASHRATT" else None
            if time is not None:
                of_day_s = time.hour * 3600 + time.minute * 60 + time.second + time.microsecond / 1e6
                midnight_s += _DAY_S * (midnight_s + of_day_s < latest_s - _DAY_S / 2)
                entry.time_s = midnight_s + of_day_s
        except (ValueError, TypeError, AttributeError):
            dropped["malformed"] += 1
            continue
        position = entry.position or position
        if entry.time_s > latest_s or (math.isnan(latest_s) and not math.isnan(entry.time_s)):
            for index, each in enumerate(waiting if not math.isnan(latest_s) else []):
                if math.isnan(each.time_s):
                    each.time_s = latest_s + min(entry.time_s - latest_s, 2.0) * index / len(waiting)
                yield each
            waiting, latest_s = [], entry.time_s
        waiting.append(entry)
    yield from (each for each in waiting if not math.isnan(each.time_s))
    if dropped:
        _log.warning("%s: dropped %s.", path, ", ".join(f"{count} {why} sentences" for why, count in dropped.items()))


def _survey(path: Path) -> tuple[set[str], float]:
    """The kinds of heading that have values, and midnight of the first day."""
    kinds, date = set(), None
    for _, sentence in _sentences(path, Counter()):
        if _kind(sentence) in _HEADINGS and sentence.data[2 if _kind(sentence) == "ASHRATT" else 0]:
            kinds.add(_kind(sentence))
        if date is None and _kind(sentence) in ("RMC", "ZDA"):
            try:
                date = sentence.datestamp if isinstance(sentence.datestamp, datetime.date) else None
            except (TypeError, ValueError):
                continue
    return kinds, parse_time(date.isoformat(), str(path)) if date else _DAY_S


def _sentences(path: Path, dropped: Counter[str]) -> Iterator[tuple[str, Any]]:
    with path.open(encoding="ascii", errors="replace") as file:
        for found in (_SENTENCE.search(line.rstrip()) for line in file if not line.startswith("#")):
            try:
                if found:
                    yield found[0], None if found[0].startswith("!") else pynmea2.parse(found[0])
            except pynmea2.SentenceTypeError:
                continue
            except (pynmea2.ParseError, IndexError):
                dropped["corrupt"] += 1


def _kind(sentence: Any) -> str:
    return type(sentence).__name__


def _entry(
    line: str, sentence: Any, heading_kind: str | None, position: tuple[float, float] | None, time_s: float
) -> Entry:
    kind, entry = _kind(sentence), Entry(ais=line if sentence is None else "")
    if kind in ("RMC", "GGA", "GLL") and sentence.is_valid and sentence.lat:
        entry.position = sentence.latitude, sentence.longitude
    elif kind == "XDR":
        angles = ((name.upper(), text) for text, name in _XDR_ANGLE.findall(line) if text)
        entry.tilt = {"roll" if name in ("ROLL", "HEEL") else "pitch": float(text) for name, text in angles}
    elif kind == "ASHRATT":
        entry.tilt = {"roll": float(sentence.roll), "pitch": float(sentence.pitch)}
    if kind == heading_kind == "ASHRATT":
        entry.heading = float(sentence.true_heading)
    elif kind == heading_kind and sentence.data[0]:
        heading, deviation, deviation_side, variation, variation_side = (*sentence.data, "", "", "", "")[:5]
        entry.heading = float(heading) + (_easterly(deviation, deviation_side) if kind == "HDG" else 0)
        if kind == "HDG" and _easterly(variation, variation_side):  # Many compasses send 0.0 for "not known".
            entry.heading += _easterly(variation, variation_side)
        elif kind != "HDT":
            entry.heading = (
                entry.heading + math.degrees(declination_rad(*position, date_of(time_s))) if position else None
            )
    return entry


def _easterly(degrees: str, side: str) -> float:
    return float(degrees or 0) * (-1 if side == "W" else 1)
