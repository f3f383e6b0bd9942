"""The time in each row of a table, in the unit and the zone that its heading states or its values show."""

import math
import re
from contextlib import suppress

import numpy as np

from vision_chart_assoc.recordings.logs import times
from vision_chart_assoc.recordings.logs.times import DAY_S
from vision_chart_assoc.util.csv_table import Column, Row, Table
from vision_chart_assoc.util.errors import InputError
from vision_chart_assoc.util.headings import Field, field_key

_SECONDS_IN = {
    **dict.fromkeys(("ns", "nsec", "nanoseconds"), 1e-9),
    **dict.fromkeys(("us", "usec", "microseconds"), 1e-6),
    **dict.fromkeys(("ms", "msec", "millis", "milliseconds"), 1e-3),
    **dict.fromkeys(("s", "sec", "secs", "seconds"), 1.0),
    **dict.fromkeys(("min", "minutes"), 60.0),
    **dict.fromkeys(("h", "hours"), 3600.0),
    **dict.fromkeys(("day", "days", "excel"), float(DAY_S)),
}
_CLOCKS = {"utc", "gmt", "z", "gps", "unix", "epoch", "posix", "elapsed", "boot", "since", "1970"}
_LAYOUTS = {"iso", "8601", "iso8601", "yyyy", "yy", "mm", "dd", "hh", "thh", "ddthh", "ss", "sss", "ssz", "hhmmss"}
_ZONES = {
    "plus",
    "minus",
    "30",
    "45",
    *(form.format(hour) for hour in range(15) for form in ("{}", "{:02}", "{:02}00")),
}
_UNDERSTOOD = frozenset({*_SECONDS_IN, *_CLOCKS, *_LAYOUTS, *_ZONES})
_NAMES = ("utc", "datetime", "timestamp", "stamp", "time", "unix", "epoch", "seconds", "t")
"""The best first."""
TIME = Field("|".join(_NAMES), _UNDERSTOOD)
DATE = Field("date", _UNDERSTOOD)
_SPREADSHEET_1970_S = 25_569 * DAY_S
_WINDOWS_1970_S = 11_644_473_600
_YEARS_S = (631_152_000, 4_102_444_800)
"""1990 and 2100. A count that falls between them in some unit is taken to be a date in that unit."""
_COUNTS = ((1.0, 0), (1e-3, 0), (1e-6, 0), (1e-9, 0), (1e-7, _WINDOWS_1970_S))
"""Seconds in a unit, and seconds from the count's zero to 1970."""
_GROUPED = re.compile(r"\d{1,3}(?P<between>[,.\s'])\d{3}(?=\D)((?P=between)\d{3})*((?!(?P=between))[.,]\d+)?")
"""A number with thousands marked. One mark alone is taken as the decimal sign."""
_LONGEST_DAY_STEP = 5e-4
_LONGEST_STEP_S = 10.0
_STRAY_S = 400 * DAY_S
_DAY_ROUNDING_S = 0.05


class TimeColumn:
    """For a table that was found with TIME or DATE."""

    def __init__(self, table: Table) -> None:
        self._table = table
        date = table.column(DATE, "date", lambda column: "utc" not in column.qualifiers)
        column = table.column(TIME, "time", self._rank) or date
        assert column
        self._column = column
        self._date = date if date is not column else None
        self.has_times_of_day = False
        texts = [column.text(row) for row in table.rows]
        numbers = np.array([_number(text) for text in texts])
        is_numeric = np.isfinite(numbers).sum() > sum(map(bool, texts)) / 2
        times_s = self._from_numbers(numbers) if is_numeric else self._from_texts(texts)
        known_s = times_s[np.isfinite(times_s)]
        if len(known_s):  # A receiver without a fix gives zero, or 1980.
            times_s[np.abs(times_s - np.median(known_s)) > _STRAY_S] = math.nan
        self.first_s = float(np.fmin.reduce(times_s, initial=math.inf))
        self._times_s = dict(zip((row.place for row in table.rows), times_s.tolist(), strict=True))

    def read(self, row: Row) -> float:
        time_s = self._times_s[row.place]
        if math.isnan(time_s):
            text = " ".join(column.text(row) for column in (self._date, self._column) if column)
            raise InputError(
                f"{row.place}: {text[:40]!r} is not a time of this log, in seconds or such as {times.EXAMPLE}."
            )
        return time_s

    def _rank(self, column: Column) -> int:
        key = field_key(column.heading)
        name = next((index for index, name in enumerate(_NAMES) if name in key), 0)
        is_empty = not any(column.text(row) for row in self._table.rows)
        is_second_best = not column.qualifiers.isdisjoint({"gps", "elapsed", "boot"})
        return 100 * is_empty + 40 * is_second_best + 2 * name + ("utc" not in column.qualifiers)

    def _from_numbers(self, numbers: np.ndarray) -> np.ndarray:
        known = numbers[np.isfinite(numbers)]
        usual = float(np.median(known))
        steps = np.diff(np.unique(known))
        step = float(np.median(steps)) if len(steps) else math.nan
        qualifiers = self._column.qualifiers
        units_s = {_SECONDS_IN[word] for word in qualifiers if word in _SECONDS_IN}
        if len(units_s) > 1:
            raise InputError(f"{self._table.header.place}: {self._column.heading!r} names more than one unit.")
        if "hhmmss" in qualifiers or (not units_s and _is_hhmmss(known)):
            return self._on_their_dates([times.WrittenTime("", _seconds_of_day(each), None) for each in numbers])
        is_date = _is_date(usual * DAY_S - _SPREADSHEET_1970_S)
        if units_s == {DAY_S} or (not units_s and step < _LONGEST_DAY_STEP and (is_date or usual < 1)):
            days_s = _without_rounding(numbers * DAY_S)
            if is_date:
                return days_s - _SPREADSHEET_1970_S - self._zone_s()
            return self._on_their_dates([times.WrittenTime("", each_s, None) for each_s in days_s])
        for unit_s, zero_s in [(each_s, 0) for each_s in units_s] or _COUNTS:
            if _is_date(usual * unit_s - zero_s):
                return numbers * unit_s - zero_s
        unit_s = units_s.pop() if units_s else 1.0
        if step * unit_s >= _LONGEST_STEP_S:
            raise InputError(
                f"{self._table.header.place}: {self._column.heading!r} goes up by {step:g} a row, and a log needs "
                "a row each second. Put the right unit in the heading, as in 'time (ms)'."
            )
        return numbers * unit_s

    def _from_texts(self, texts: list[str]) -> np.ndarray:
        unknown = times.WrittenTime("", math.nan, None)
        return self._on_their_dates([times.split_time(text) or unknown for text in texts])

    def _on_their_dates(self, written: list[times.WrittenTime]) -> np.ndarray:
        zone_s = self._zone_s()
        clocks_s = [each.clock_s - (zone_s if each.zone_s is None else each.zone_s) for each in written]
        dates = [each.date for each in written]
        column = self._column
        if self._date and not any(dates):
            column = self._date
            dates = [column.text(row) for row in self._table.rows]
        if sum(map(bool, dates)) <= np.isfinite(clocks_s).sum() / 2:
            self.has_times_of_day = True
            return np.array(times.past_midnights(clocks_s))
        starts_s = times.midnights(dates, self._table.header.place, _day_order(column.heading))
        for date in set(dates) - starts_s.keys():
            if _is_date(start_s := _number(date) * DAY_S - _SPREADSHEET_1970_S):
                starts_s[date] = start_s
        return np.array([starts_s.get(date, math.nan) for date in dates]) + clocks_s

    def _zone_s(self) -> int:
        found = re.search(
            rf"(?=UTC[-+]|GMT[-+]|(?<=[(\[])[-+]\d){times.ZONE}", self._column.heading.upper().replace(" ", "")
        )
        return times.zone_offset_s(found) if found else 0


def _number(text: str) -> float:
    text = text.lstrip("'")
    if grouped := _GROUPED.fullmatch(text):
        text = text.replace(grouped["between"], "")
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return math.nan


def _is_date(time_s: float) -> bool:
    first_s, last_s = _YEARS_S
    return first_s < time_s < last_s


def _is_hhmmss(numbers: np.ndarray) -> bool:
    """It leaps by 40 at each minute, and never shows 60 to 99."""
    ordered = np.unique(numbers)
    leaps = np.diff(ordered)[np.diff(ordered // 100) > 0]
    is_clock = (ordered % 100 < 60).all() and (ordered % 10_000 < 6000).all() and ordered[-1] < 240_000
    return bool(is_clock and ((leaps > 40) & (leaps <= 42)).any())


def _seconds_of_day(hhmmss: float) -> float:
    with suppress(ValueError):
        return times.seconds_of_day(hhmmss)
    return math.nan


def _without_rounding(times_s: np.ndarray) -> np.ndarray:
    """Six decimals of a day miss a whole second by up to 0.04 s."""
    whole_s = times_s.round()
    return whole_s if np.nanmax(np.abs(times_s - whole_s)) < _DAY_ROUNDING_S else times_s


def _day_order(heading: str) -> str:
    if re.search(r"(?i)dd\Wmm\Wyy", heading):
        return "dmy"
    return "mdy" if re.search(r"(?i)mm\Wdd\Wyy", heading) else ""
