"""Dates and times as logs and people write them. Times are seconds since 1970, in UTC unless they state a zone."""

import datetime
import math
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from vision_chart_assoc.util.errors import InputError

DAY_S = 86_400
EXAMPLE = "2026-06-30T14:05:09.25Z"
ZONE = r"(?:Z|UTC|GMT)?(?:(?P<sign>[-+])(?P<zone_h>[01]?\d)(?::?(?P<zone_min>[0-5]\d))?)?"
_CLOCK = re.compile(
    r"(?P<date>.*?)[T\s,_@]*(?<!\d)(?P<h>\d\d?):(?P<min>[0-5]\d)(?::(?P<s>(?:[0-5]\d|60)(?:[.,]\d*)?))?"
    rf"\s*(?P<half>[AP]M)?\s*{ZONE}"
)
_COMPACT_CLOCK = re.compile(r"(?<=\d{8}[T_ ])(\d\d)(\d\d)(\d\d)")
_DATE_LAYOUTS = {
    "ymd": ("%Y %m %d", "%Y %b %d"),
    "dmy": ("%d %m %Y", "%d %m %y"),
    "mdy": ("%m %d %Y", "%m %d %y"),
    "named": ("%d %b %Y", "%d %b %y", "%b %d %Y"),
    "day of the year": ("%Y %j",),
}
_WEEKDAY = re.compile(r"^(MON|TUE|WED|THU|FRI|SAT|SUN)[A-Z]*")
_LONGEST_TEXT = 64


class WrittenTime(NamedTuple):
    date: str
    """As written, since a date such as 01/07/2026 can be read only with its fellows. It may be empty."""
    clock_s: float
    """Since midnight."""
    zone_s: int | None
    """Ahead of UTC. None if no zone is written."""


def parse_time(text: str, place: str) -> float:
    """Seconds, a date and time, or a time of day, which gives the seconds since midnight."""
    if re.fullmatch(r"-?\d{1,12}([.,]\d*)?", text.strip()):
        return float(text.replace(",", "."))
    written = split_time(text) or WrittenTime(text.strip().upper() or "?", 0.0, None)
    midnight_s = midnights([written.date], place).get(written.date) if written.date else 0.0
    if midnight_s is None:
        raise InputError(f"{place}: {text[:40]!r} is neither seconds nor a time such as {EXAMPLE}.")
    return midnight_s + written.clock_s - (written.zone_s or 0)


def split_time(text: str) -> WrittenTime | None:
    """None if the text does not end with a time of day."""
    text = text.strip().upper()
    if len(text) > _LONGEST_TEXT:
        return None
    found = _CLOCK.fullmatch(text) or _CLOCK.fullmatch(_COMPACT_CLOCK.sub(r"\1:\2:\3", text))
    if not found:
        return None
    hours = int(found["h"])
    if hours > (12 if found["half"] else 23):
        return None
    if found["half"]:
        hours = hours % 12 + (12 if found["half"] == "PM" else 0)
    clock_s = hours * 3600 + int(found["min"]) * 60 + float((found["s"] or "0").replace(",", "."))
    has_zone = found["sign"] or text.endswith(("Z", "UTC", "GMT"))
    return WrittenTime(found["date"], clock_s, zone_offset_s(found) if has_zone else None)


def zone_offset_s(found: re.Match[str]) -> int:
    """Of a match of ZONE."""
    offset_s = int(found["zone_h"] or 0) * 3600 + int(found["zone_min"] or 0) * 60
    return -offset_s if found["sign"] == "-" else offset_s


def midnights(dates: Iterable[str], place: str, order: str = "") -> dict[str, float]:
    """When each of one file's dates begins. Texts that are not dates are left out.

    `order` is "dmy" or "mdy", if the file says which. Otherwise a day past the 12th in any date decides for all.
    """
    readings = {date: _date_readings(date) for date in set(dates)}
    votes = Counter(layout for by_layout in readings.values() for layout in by_layout)
    if not order and votes["dmy"] != votes["mdy"]:
        order = "dmy" if votes["dmy"] > votes["mdy"] else "mdy"
    starts = {}
    for date, by_layout in sorted(readings.items()):
        if order and by_layout.keys() & {"dmy", "mdy"}:
            by_layout = {order: by_layout[order]} if order in by_layout else {}
        if len(set(by_layout.values())) > 1:
            raise InputError(f"{place}: {date!r} could have the day or the month first. Write dates as 2026-06-30.")
        if by_layout:
            starts[date] = next(iter(by_layout.values()))
    return starts


@lru_cache(maxsize=1024)
def _date_readings(date: str) -> dict[str, float]:
    """By each layout that fits it."""
    if re.fullmatch(r"\d\d-\d\d-\d\d", date):  # The year is as often first as last.
        return {}
    plain = re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1 \2 \3", _WEEKDAY.sub("", date.upper()))
    plain = re.sub(r"(?<=\d)(ST|ND|RD|TH)\b", "", plain)
    words = [word[:3] if word.isalpha() else word for word in re.findall(r"\d+|[^\W\d_]+", plain)]
    readings = {}
    for layout, formats in _DATE_LAYOUTS.items():
        if layout == "mdy" and "." in date:  # Only those who put the day first use dots.
            continue
        if layout == "day of the year" and not re.search(r"\d{3}$", date):
            continue
        for each in formats:
            with suppress(ValueError):
                day = datetime.datetime.strptime(" ".join(words), each)
                readings[layout] = day.replace(tzinfo=datetime.timezone.utc).timestamp()
    return readings


def seconds_of_day(hhmmss: float) -> float:
    """From NMEA's form, in which 140509.25 is 14:05:09.25. Raises ValueError if it is no time of day."""
    hours, rest = divmod(hhmmss, 10_000)
    minutes, seconds = divmod(rest, 100)
    if not (0 <= hours < 24 and minutes < 60 and seconds < 61):
        raise ValueError(hhmmss)
    return round(hours * 3600 + minutes * 60 + seconds, 6)


def nearest_instant(of_day_s: float, near_s: float) -> float:
    """The time with that time of day that is nearest to `near_s`."""
    return of_day_s + DAY_S * round((near_s - of_day_s) / DAY_S)


def past_midnights(times_of_day_s: Iterable[float]) -> list[float]:
    """Times of day in the order written, as seconds since the first one's midnight. NaN stays NaN."""
    times_s = []
    last_s = math.nan
    for time_s in times_of_day_s:
        if not math.isnan(time_s):
            last_s = time_s = time_s if math.isnan(last_s) else nearest_instant(time_s, last_s)
        times_s.append(time_s)
    return times_s
