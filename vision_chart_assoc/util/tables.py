"""CSV files as spreadsheets save them."""

import csv
import io
import itertools
import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path

from vision_chart_assoc.util.errors import InputError
from vision_chart_assoc.util.files import read_text

_HEADER_WITHIN_ROWS = 30
_SEPARATORS = ",;\t|"
_TOTALS = ("total", "sum", "summe")
_DATUM = "(gps|wgs84|decimal)?"
_UNIT = "(dd|deg|degrees|dec|decimal|ddm|dms|wgs84)?"
POSITION_COLUMNS = {
    "lat": f"{_DATUM}(lat|latitude|breite|breitengrad|latitud|y){_UNIT}",
    "lon": f"{_DATUM}(lon|long|lng|longitude|lnge|lngengrad|laenge|longitud|x){_UNIT}",
}


@lru_cache(maxsize=4096)
def field_key(heading: str) -> str:
    """'Buoy_Name (official)' and 'buoy name' are the same field."""
    return re.sub(r"\(.*?\)|\[.*?\]|[^a-z0-9]", "", heading.lower())


def read_table(
    path: Path, needed: Mapping[str, str], optional: Mapping[str, str] | None = None
) -> Iterator[tuple[str, dict[str, str]]]:
    """Each row's place, for messages, and its cells by heading.

    `needed` and `optional` give, by the name to call it, a pattern for the `field_key` of a column's heading. The
    header is the first row with all that are needed, under whichever separator makes it so.
    """
    text = read_text(path)
    patterns = {**needed, **(optional or {})}
    try:
        for separator in _SEPARATORS:
            rows = _rows(path, text, separator)
            for place, headings in itertools.islice(rows, _HEADER_WITHIN_ROWS):
                names = [_rename(heading, patterns) for heading in headings]
                if needed.keys() <= set(names):
                    _refuse_ambiguous_columns(place, headings, names, needed)
                    yield from _records(rows, headings, names, separator)
                    return
    except csv.Error as error:
        raise InputError(f"{path} is not a CSV file: {error}.") from error
    raise InputError(f"{path} has no header row with the columns {', '.join(needed)}.")


def _rows(path: Path, text: str, separator: str) -> Iterator[tuple[str, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    for cells in reader:
        yield f"{path}:{reader.line_num}", cells


def _refuse_ambiguous_columns(place: str, headings: list[str], names: list[str], needed: Mapping[str, str]) -> None:
    for wanted in needed:
        matches = [repr(heading) for heading, name in zip(headings, names, strict=True) if name == wanted]
        if len(matches) > 1:
            raise InputError(f"{place}: {' and '.join(matches)} could each be the {wanted} column. Rename one.")


def _records(
    rows: Iterator[tuple[str, list[str]]], headings: list[str], names: list[str], separator: str
) -> Iterator[tuple[str, dict[str, str]]]:
    """The rows under the header, less blank ones, totals and repeats of the header."""
    for place, cells in rows:
        if any(cell.strip() for cell in cells[len(names) :]):
            raise InputError(f"{place} has more cells than the header. Quote any that hold {separator!r}.")
        is_blank = not any(cell.strip() for cell in cells)
        if is_blank or cells == headings or field_key(cells[0]) in _TOTALS:
            continue
        yield place, dict(itertools.zip_longest(names, cells[: len(names)], fillvalue=""))


def _rename(heading: str, patterns: Mapping[str, str]) -> str:
    return next((name for name, pattern in patterns.items() if re.fullmatch(pattern, field_key(heading))), heading)
