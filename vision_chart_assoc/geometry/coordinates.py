"""Latitudes and longitudes as people write them."""

import re

from vision_chart_assoc.util.errors import InputError

HEMISPHERES = {"lat": {"N": 1, "S": -1}, "lon": {"E": 1, "W": -1}}
_NUMBER = r"(\d+(?:[.,]\d*)?|[.,]\d+)"
_GAP = r"(?:[\s°º˚'’′´\"”″:-]|DEG)"  # noqa: RUF001
_ANGLE = re.compile(rf"([NSEW]?)\s*([-+]?)\s*{_NUMBER}(?:{_GAP}+{_NUMBER}(?:{_GAP}+{_NUMBER})?)?{_GAP}*(?<!-)([NSEW]?)")
_DECIMAL = re.compile(r"-?\d{1,3}\.\d+")
_TO_ASCII = {0x2212: "-", 0x2013: "-", **{code: chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)}}
"""Minus signs, and the full-width forms of East Asian keyboards."""
_PAIRS = [
    re.compile(pattern)
    for pattern in (
        r"(?P<lat>[^NS]+[NS])[ ,;/]*(?P<lon>.+)",
        r"(?P<lat>[NS][^EW]*[^EW ,;/])[ ,;/]*(?P<lon>[EW].+)",
        r"(?P<lat>[^;/]+)[;/](?P<lon>[^;/]+)",
        r"(?P<lat>[^,]+\.[^,]+),(?P<lon>[^,]+)",
        r"(?P<lat>[^ ]+[.,]\d+°?),? (?P<lon>[^ ]+)",
    )
]
"""The first that fits says where the latitude ends: at a hemisphere, or at a separator that is no decimal comma."""
_LONGEST_TEXT = 60
_EXAMPLES = {"lat": "latitude such as 42.3125 or 42°18.75'N", "lon": "longitude such as -70.91 or 70°54.6'W"}


def parse_coordinate(text: str, axis: str, place: str) -> float:
    """Degrees, from -70.91, 70,91 W, 70°54.6'W or W 70 54 36. `axis` is lat or lon; `place` is for the message."""
    if _DECIMAL.fullmatch(text):  # A day's log has millions of these.
        return float(text)
    plain = plain_coordinate(text)
    if re.fullmatch(r"[-+]?\d(?:[.,]\d*)?E[-+]?\d{1,2}", plain):
        return float(plain.replace(",", "."))
    found = _ANGLE.fullmatch(plain) if len(plain) <= _LONGEST_TEXT else None
    if found:
        prefix, sign, *numbers, suffix = found.groups()
        direction = _direction(axis, prefix + suffix, sign)
        parts = [float(number.replace(",", ".")) for number in numbers if number]
        if direction and _is_sexagesimal(parts):
            return direction * sum(part / 60**index for index, part in enumerate(parts))
    raise InputError(f"{place}: {text[:40]!r} is not a {_EXAMPLES[axis]}.")


def parse_position(text: str, place: str) -> tuple[float, float]:
    """Latitude and then longitude, from 43-00-10.0N 069-30-20.0W, N43 00.17 W69 30.33 or 43.003, -69.506."""
    plain = " ".join(plain_coordinate(text).strip("()").split())
    for pattern in _PAIRS:
        if len(plain) <= 2 * _LONGEST_TEXT and (found := pattern.fullmatch(plain)):
            return parse_coordinate(found["lat"], "lat", place), parse_coordinate(found["lon"], "lon", place)
    raise InputError(f"{place}: {text[:60]!r} is not a position such as 42°18.75'N 70°54.6'W or 42.3125, -70.91.")


def plain_coordinate(text: str) -> str:
    """In capitals, with ASCII minus signs, and without the apostrophe that makes it text in a spreadsheet."""
    return text.translate(_TO_ASCII).strip().lstrip("'").upper()


def _direction(axis: str, hemisphere: str, sign: str) -> int:
    """1 or -1. Zero if the hemisphere is not one of this axis, or a minus sign contradicts it."""
    if not hemisphere:
        return -1 if sign == "-" else 1
    direction = HEMISPHERES[axis].get(hemisphere, 0)
    return 0 if sign == "-" and direction > 0 else direction


def _is_sexagesimal(parts: list[float]) -> bool:
    """Only the last part may have a fraction. It may also be exactly 60, where 59.9996 was rounded."""
    *leading, last = parts
    if not leading:
        return True
    return all(part.is_integer() for part in leading) and all(part < 60 for part in leading[1:]) and last <= 60
