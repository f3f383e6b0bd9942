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
_DATUM, _UNIT = "(gps|wgs84|decimal)?", "(dd|deg|degrees|dec|decimal|ddm|dms|wgs84)?"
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
    try:
        for separator in ",;\t|":
            rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
            for headings in itertools.islice(rows, _HEADER_WITHIN_ROWS):
                names = [_rename(heading, {**needed, **(optional or {})}) for heading in headings]
                if needed.keys() <= set(names):
                    break
            else:
                continue
            if twice := [name for name in needed if names.count(name) > 1]:
                both = " and ".join(
                    repr(heading) for heading, name in zip(headings, names, strict=True) if name == twice[0]
                )
                raise InputError(f"{path}:{rows.line_num}: {both} could each be the {twice[0]} column. Rename one.")
            for cells in rows:
                if any(cell.strip() for cell in cells[len(names) :]):
                    raise InputError(
                        f"{path}:{rows.line_num} has more cells than the header. Quote any that hold {separator!r}."
                    )
                is_total = cells and field_key(cells[0]) in ("total", "sum", "summe")
                if any(cell.strip() for cell in cells) and cells != headings and not is_total:
                    yield (
                        f"{path}:{rows.line_num}",
                        dict(itertools.zip_longest(names, cells[: len(names)], fillvalue="")),
                    )
            return
    except csv.Error as error:
        raise InputError(f"{path} is not a CSV file: {error}.") from error
    raise InputError(f"{path} has no header row with the columns {', '.join(needed)}.")


def _rename(heading: str, patterns: Mapping[str, str]) -> str:
    return next((name for name, pattern in patterns.items() if re.fullmatch(pattern, field_key(heading))), heading)
