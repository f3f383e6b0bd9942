"""When a mark is on station, from S-57's dates or from a remark."""

import calendar
import datetime
import re

from vision_chart_assoc.chart.mark import Season

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_MONTH = rf"(?:{'|'.join(_MONTHS)})[a-z]*\.?"
_WRITTEN_DATE = rf"\d\d?/\d\d?|{_DAY} ?{_MONTH}|{_MONTH}(?: ?{_DAY})?"
_WRITTEN_SPAN = re.compile(rf"({_WRITTEN_DATE})[ .,]*(?:to|thru|through|until|-|\u2013) ?({_WRITTEN_DATE})")


def coded_season(start: str, end: str, first: str, last: str) -> Season | None:
    """From S-57's PERSTA, PEREND, DATSTA and DATEND."""
    if not (start or end or first or last):
        return None
    yearly = (_month_day(start, 1) or (1, 1), _month_day(end, 31) or (12, 31))
    return Season(yearly, _date(first, 1) or datetime.date.min, _date(last, 31) or datetime.date.max)


def written_season(text: str) -> Season | None:
    """From text that starts 'May 1 to Nov. 1', '1 May - 1 Nov' or, with the month first, '5/1 to 11/1'."""
    found = _WRITTEN_SPAN.match(text.lower())
    if not found:
        return None
    start = _written_month_day(found[1], 1)
    end = _written_month_day(found[2], 31)
    return Season((start, end)) if start and end else None


def _written_month_day(text: str, default_day: int) -> tuple[int, int] | None:
    numbers = [int(number) for number in re.findall(r"\d+", text)]
    if name := re.search("|".join(_MONTHS), text):
        month = _MONTHS.index(name[0]) + 1
        day = numbers[0] if numbers else default_day
    else:
        month, day = numbers
    return _month_day(f"--{month:02}{day:02}", default_day)


def _month_day(text: str, default_day: int) -> tuple[int, int] | None:
    """From --MMDD, --MM or CCYYMMDD."""
    found = re.fullmatch(r"(?:--|\d{4}-?)(0[1-9]|1[0-2])-?(0[1-9]|[12]\d|3[01])?", text)
    return (int(found[1]), int(found[2] or default_day)) if found else None


def _date(text: str, default_day: int) -> datetime.date | None:
    month_day = _month_day(text, default_day)
    if not month_day or not re.match(r"[12]\d{3}", text):
        return None
    year = int(text[:4])
    month, day = month_day
    _, days_in_month = calendar.monthrange(year, month)
    return datetime.date(year, month, min(day, days_in_month))
