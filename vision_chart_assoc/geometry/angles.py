"""Latitudes and longitudes as people write them."""

import re

from vision_chart_assoc.util.errors import InputError

_HEMISPHERES = {"lat": {"N": 1, "S": -1}, "lon": {"E": 1, "W": -1}}
_NUMBER = r"(\d+(?:[.,]\d*)?|[.,]\d+)"
_GAP = r"(?:[\s°º˚'’′\"”″:-]|DEG)"  # noqa: RUF001
_ANGLE = re.compile(rf"([NSEW]?)\s*([-+]?)\s*{_NUMBER}(?:{_GAP}+{_NUMBER}(?:{_GAP}+{_NUMBER})?)?{_GAP}*(?<!-)([NSEW]?)")


def parse_coordinate(text: str, axis: str, place: str) -> float:
    """Degrees, from -70.91, 70,91 W, 70°54.6'W or W 70 54 36. `axis` is lat or lon; `place` is for the message."""
    plain = re.sub("[\u2212\u2013]", "-", text.strip().lstrip("'").upper())
    if re.fullmatch(r"[-+]?\d[.,]?\d*E[-+]\d+", plain):
        return float(plain.replace(",", "."))
    if found := _ANGLE.fullmatch(plain):
        before, sign, *numbers, after = found.groups()
        *whole, last = parts = [float(number.replace(",", ".")) for number in numbers if number]
        side = _HEMISPHERES[axis].get(before + after, 0) if before or after else (-1 if sign == "-" else 1)
        in_order = all(part.is_integer() for part in whole) and all(part < 60 for part in parts[1:])
        if side and in_order and not (sign == "-" and side > 0):
            return side * sum(part / 60**index for index, part in enumerate([*whole, last]))
    example = "42.3125 or 42°18.75'N" if axis == "lat" else "-70.91 or 70°54.6'W"
    raise InputError(
        f"{place}: {text[:40]!r} is not a {'latitude' if axis == 'lat' else 'longitude'} such as {example}."
    )
