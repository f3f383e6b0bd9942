"""The position in each row of a table, in the unit and the hemisphere that its headings state."""

import math
import re

from vision_chart_assoc.geometry.coordinates import HEMISPHERES, parse_coordinate, parse_position, plain_coordinate
from vision_chart_assoc.util.csv_table import Column, Row, Table
from vision_chart_assoc.util.errors import InputError
from vision_chart_assoc.util.headings import Field

_NAMES = {
    "lat": "lat|latitude|breite|breitengrad|breedte|breedtegraad|latitud|y|ycoord",
    "lon": "lon|long|lng|longitude|lange|langengrad|laenge|lengte|lengtegraad|longitud|x|xcoord",
}
_SIDE_WORDS = {
    "lat": {"n": "N", "north": "N", "s": "S", "south": "S"},
    "lon": {"e": "E", "east": "E", "w": "W", "west": "W"},
}
_DEGREES_PER_UNIT = {
    **dict.fromkeys(("rad", "radian", "radians"), math.degrees(1)),
    **dict.fromkeys(("semicircle", "semicircles"), 180 / 2**31),
    **dict.fromkeys(("e7", "1e7"), 1e-7),
}
_DATUMS = {"wgs84", "nad83", "etrs89", "epsg", "4326", "gps", "gnss"}
"""NAD83 and ETRS89 are within two metres of WGS84."""
_DECIMAL = {"dd", "ddd", "dec", "decimal"}
_DEGREES = {"d", "deg", "degree", "degrees", "grad", "in", *_DECIMAL}
_SEXAGESIMAL = {"dm", "ddm", "dmm", "dms", "mm", "mmm", "mmmm", "ss", "sss"}
_PACKED = {"ddmm", "dddmm", "nmea"}
_MINUS = {"minus", "negative"}
_UNDERSTOOD = {*_DATUMS, *_DEGREES, *_SEXAGESIMAL, *_PACKED, *_DEGREES_PER_UNIT, *_MINUS, "plus", "positive"}
POSITION_FIELDS = {
    axis: Field(f"(position|pos)?({name})", frozenset({*_UNDERSTOOD, *_SIDE_WORDS[axis]}))
    for axis, name in _NAMES.items()
}
_UNDERSTOOD_OF_A_PAIR = frozenset({*_DATUMS, *_DEGREES, *_SEXAGESIMAL, "lat", "lon", "long"})
PAIR_FIELDS = {"position": Field("position|positie|lat(itude)?lon(g|gitude)?", _UNDERSTOOD_OF_A_PAIR)}
"""One column for both, the latitude first."""
_SIDE_NAMES = {"lat": "ns|nors", "lon": "ew|eorw"}


class PositionColumns:
    """For a table that was found with POSITION_FIELDS."""

    def __init__(self, table: Table) -> None:
        self._axes = [_Axis(table, axis) for axis in POSITION_FIELDS]
        self.columns = [column for axis in self._axes for column in axis.columns]

    def is_blank(self, row: Row) -> bool:
        return not any(axis.column.text(row) for axis in self._axes)

    def read(self, row: Row) -> tuple[float, float]:
        """Latitude and longitude in degrees. They are not checked to be on Earth."""
        lat, lon = (axis.read(row) for axis in self._axes)
        return lat, lon


class PairColumn:
    """For a table that was found with PAIR_FIELDS."""

    def __init__(self, table: Table, column: Column) -> None:
        if re.search("(?i)lon.*lat", column.heading):
            raise InputError(f"{table.header.place}: {column.heading!r} must have the latitude first.")
        self._column = column
        self.columns = [column]

    def is_blank(self, row: Row) -> bool:
        return not self._column.text(row)

    def read(self, row: Row) -> tuple[float, float]:
        return parse_position(self._column.text(row), row.place)


def position_reader(table: Table) -> PositionColumns | PairColumn:
    has_both_axes = all(table.columns(field) for field in POSITION_FIELDS.values())
    pair = None if has_both_axes else table.column(PAIR_FIELDS["position"], "position", _rank)
    return PairColumn(table, pair) if pair else PositionColumns(table)


class _Axis:
    def __init__(self, table: Table, axis: str) -> None:
        self._axis = axis
        name = f"({_NAMES[axis]})"
        side = _SIDE_NAMES[axis]
        column = table.column(POSITION_FIELDS[axis], axis, _rank)
        if column is None:
            raise InputError(f"{table.source} has no {axis} column.")
        self.column = column
        self._minutes = _companion(table, Field(f"{name}(min|mins|minutes)", frozenset(_DECIMAL)), column)
        self._seconds = _companion(table, Field(f"{name}(sec|secs|seconds)", frozenset(_DECIMAL)), column)
        self._side = _companion(table, Field(f"{side}|{name}({side}|hem.*|dir.*|ref)"), column)
        if self._minutes and not all(re.fullmatch(r"[^.,]*([.,]0*)?", column.text(row)) for row in table.rows):
            self._minutes = self._seconds = None  # The column has the whole angle, and these repeat its fraction.
        self.columns = [each for each in (column, self._minutes, self._seconds, self._side) if each]
        scales = [_DEGREES_PER_UNIT[word] for word in column.qualifiers if word in _DEGREES_PER_UNIT]
        self._scale = scales[0] if scales else 1.0
        self._is_packed = not _PACKED.isdisjoint(column.qualifiers)
        self._is_positive_west_or_south = self._has_reversed_sign(table)

    def read(self, row: Row) -> float:
        text = self.column.text(row)
        if self._is_packed:  # 4218.75 is 42°18.75'.
            text = re.sub(r"^(\D*\d+)(\d\d(?:[.,]\d*)?\D*)$", r"\1 \2", text)
        if text and self._minutes:
            text += f" {self._minutes.text(row)} {self._seconds.text(row) if self._seconds else ''}"
        if self._side:
            side = self._side.text(row)
            text += _SIDE_WORDS[self._axis].get(side.lower(), side)
        degrees = parse_coordinate(text, self._axis, row.place) * self._scale
        if self._is_positive_west_or_south and not _names_hemisphere(text):
            return -abs(degrees)
        return degrees

    def _has_reversed_sign(self, table: Table) -> bool:
        """Under `Longitude (W)` both 70.9 and -70.9 are west, but a column with both could mean either."""
        qualifiers = self.column.qualifiers
        words = _SIDE_WORDS[self._axis]
        signs = {HEMISPHERES[self._axis][words[word]] for word in qualifiers if word in words}
        has_minus = not _MINUS.isdisjoint(qualifiers)
        advice = "Give each value its hemisphere, or make north and east positive and rename the column."
        if (signs == {1} and has_minus) or (len(signs) == 2 and _states_reversed_signs(self.column.heading)):
            raise InputError(f"{table.header.place}: {self.column.heading!r} reverses the usual signs. {advice}")
        if signs != {-1} or has_minus:
            return False
        texts = (plain_coordinate(self.column.text(row)) for row in table.rows)
        bare = [text for text in texts if re.search("[1-9]", text) and not _names_hemisphere(text)]
        if len({text.startswith("-") for text in bare}) > 1:
            raise InputError(f"{table.header.place}: {self.column.heading!r} has values of both signs. {advice}")
        return True


def _companion(table: Table, field: Field, main: Column) -> Column | None:
    return next((column for column in table.columns(field) if column.index != main.index), None)


def _names_hemisphere(text: str) -> bool:
    return bool(re.search("^[NSEW]|[NSEW]$", plain_coordinate(text)))


def _states_reversed_signs(heading: str) -> bool:
    """As in (+W, -E) or (west positive, east negative)."""
    return bool(re.search(r"(?i)[(\[,/;]\s*(\+\s*[ws]|(w|s|west|south)\s*(\+|positive))", heading))


def _rank(column: Column) -> tuple[bool, ...]:
    """Lists often give each position twice. A bare X or Y beside a longitude or latitude is a projected one."""
    is_xy = bool(re.search(r"(?i)(?<![a-z])[xy](coord)?(?![a-z])", column.heading))
    is_sexagesimal = not (_SEXAGESIMAL | _PACKED).isdisjoint(column.qualifiers)
    has_datum = not _DATUMS.isdisjoint(column.qualifiers)
    may_be_hemisphere = column.qualifiers in ({"n", "s"}, {"e", "w"})
    return may_be_hemisphere, is_xy, is_sexagesimal, not has_datum
