"""CSV files as spreadsheets and loggers save them."""

import csv
import io
import itertools
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from vision_chart_assoc.util.bad_records import parse_each
from vision_chart_assoc.util.errors import InputError
from vision_chart_assoc.util.headings import Field, field_key, qualifiers_of, unit_words
from vision_chart_assoc.util.text import read_text

_HEADER_WITHIN_LINES = 100
_TALLEST_HEADER_LINES = 20
_SEPARATORS = ",;\t|"
_TOTALS = ("total", "totals", "sum", "summe")
_Value = TypeVar("_Value")


class Row(NamedTuple):
    place: str
    """For messages, such as `marks.csv:3`."""
    cells: list[str]
    """At least one for each heading."""


@dataclass(frozen=True)
class Column:
    index: int
    heading: str
    qualifiers: frozenset[str]
    """The lower-case words for its unit, hemisphere or reference: `Heading (°M)` has deg and m."""

    def text(self, row: Row) -> str:
        return row.cells[self.index].strip()


@dataclass(frozen=True)
class Table:
    source: str
    header: Row
    rows: Sequence[Row]
    units: Row | None = None
    """A row under the header that gives each column's unit."""

    def columns(self, field: Field) -> list[Column]:
        """Every column of the field, whether or not its qualifiers are understood."""
        found = []
        for index, heading in enumerate(self.header.cells):
            qualifiers = qualifiers_of(heading, field)
            if qualifiers is not None:
                unit = self.units.cells[index] if self.units else ""
                found.append(Column(index, " ".join(f"{heading} {unit}".split()), qualifiers | unit_words(unit)))
        return found

    def column(self, field: Field, name: str, rank: Callable[[Column], Any] = lambda _: 0) -> Column | None:
        """The understood column of lowest rank. It is an error if two tie, or if none of them is understood."""
        found = self.columns(field)
        if not found:
            return None
        understood = [column for column in found if column.qualifiers <= field.understood]
        if not understood:
            unknown = " ".join(sorted(found[0].qualifiers - field.understood))
            raise InputError(
                f"{self.header.place}: {unknown!r} in the heading {found[0].heading!r} is not a known unit or "
                f"reference of the {name}. Convert the column, or rename it if that is only a remark."
            )
        lowest = min(map(rank, understood))
        best = [column for column in understood if rank(column) == lowest]
        if len(best) > 1:
            headings = " and ".join(repr(column.heading) for column in best)
            raise InputError(f"{self.header.place}: {headings} could each be the {name} column. Rename one.")
        return best[0]

    def check_width(self, row: Row) -> None:
        if any(cell.strip() for cell in row.cells[len(self.header.cells) :]):
            raise InputError(f"{row.place} has more cells than the header. Quote any that hold the separator.")

    def parse(self, parse_row: Callable[[Row], _Value | None]) -> list[_Value]:
        """The value of each row, less a few bad ones: see `parse_each`."""

        def checked(row: Row) -> _Value | None:
            self.check_width(row)
            return parse_row(row)

        return parse_each(self.rows, checked, self.source)


class _Header(NamedTuple):
    cells: list[str]
    separator: str
    first_line: int
    last_line: int


def read_table(path: Path, *layouts: Mapping[str, Field]) -> Table:
    """The header is the first line that has every field of a layout, under whichever separator makes it so.

    A layout gives the fields by the names to call them in a message, and earlier layouts are preferred. Blank rows,
    comments, totals and repeats of the header are left out.
    """
    lines = io.StringIO(read_text(path), newline="").readlines()
    found = _find_header(path, lines, layouts)
    header = Row(f"{path}:{found.first_line}", found.cells)
    rows = list(_rows(path, lines, found))
    fields = [field for layout in layouts for field in layout.values()]
    if rows and _gives_units(rows[0], header, fields):
        return Table(str(path), header, rows[1:], units=rows[0])
    return Table(str(path), header, rows)


def _find_header(path: Path, lines: list[str], layouts: Sequence[Mapping[str, Field]]) -> _Header:
    hint = ""
    most_found = 0
    for layout in layouts:
        for header in _possible_headers(lines):
            missing = [name for name, field in layout.items() if not _has(header.cells, field)]
            if not missing:
                return header
            if len(layout) - len(missing) > most_found:
                most_found = len(layout) - len(missing)
                hint = f" Line {header.first_line} lacks {', '.join(missing)}."
    for header in _possible_headers([line.replace('"', "") for line in lines[:_HEADER_WITHIN_LINES]]):
        if all(_has(header.cells, field) for field in layouts[0].values()):
            raise _stray_quote(path, header.first_line)
    raise InputError(f"{path} has no header row with the columns {', '.join(layouts[0])}.{hint}")


def _possible_headers(lines: list[str]) -> Iterator[_Header]:
    for index, separator in itertools.product(range(min(len(lines), _HEADER_WITHIN_LINES)), _SEPARATORS):
        reader = csv.reader(lines[index : index + _TALLEST_HEADER_LINES], delimiter=separator, skipinitialspace=True)
        with suppress(csv.Error):
            cells = next(reader)
            yield _Header(cells, separator, index + 1, index + reader.line_num)


def _has(headings: list[str], field: Field) -> bool:
    return any(qualifiers_of(heading, field) is not None for heading in headings)


def _rows(path: Path, lines: list[str], header: _Header) -> Iterator[Row]:
    width = len(header.cells)
    _check_quotes(path, lines, header.first_line, header.last_line, header)
    reader = csv.reader(lines[header.last_line :], delimiter=header.separator, skipinitialspace=True)
    first_line = header.last_line + 1
    try:
        for cells in reader:
            last_line = header.last_line + reader.line_num
            if last_line > first_line or (cells and cells[-1].endswith(("\n", "\r"))):
                _check_quotes(path, lines, first_line, last_line, header)
            if _holds_data(cells, header):
                yield Row(f"{path}:{first_line}", cells + [""] * (width - len(cells)))
            first_line = last_line + 1
    except csv.Error as error:
        raise InputError(f"{path}:{first_line} is not CSV, or has a quote that is not closed ({error}).") from error


def _check_quotes(path: Path, lines: list[str], first_line: int, last_line: int, header: _Header) -> None:
    """A quoted cell may hold line breaks, but not whole rows, and it must be closed."""
    record = [line for line in lines[first_line - 1 : last_line] if line.strip()]
    if len(record) == 1 and record[0].count('"') % 2 == 0:
        return
    full_rows = sum(line.count(header.separator) >= len(header.cells) - 1 for line in record)
    is_stray = full_rows == len(record) > 1
    try:
        list(csv.reader(record, delimiter=header.separator, skipinitialspace=True, strict=True))
    except csv.Error:
        is_stray = True
    if is_stray:
        raise _stray_quote(path, first_line)


def _stray_quote(path: Path, line: int) -> InputError:
    return InputError(f'{path}:{line}: a quote (") opens on line {line} and is not closed. Remove it.')


def _holds_data(cells: list[str], header: _Header) -> bool:
    filled = [cell for cell in cells if cell.strip()]
    if not filled or cells == header.cells:
        return False
    is_comment = len(filled) == 1 and filled[0].startswith(("#", "!", "%", "//"))
    is_total = cells[0][:1].isalpha() and field_key(cells[0]) in _TOTALS
    return not (is_comment or is_total)


def _gives_units(row: Row, header: Row, fields: Sequence[Field]) -> bool:
    """No needed column has a number there, and one has a unit."""
    has_unit = False
    for field, (heading, cell) in itertools.product(fields, zip(header.cells, row.cells, strict=False)):
        if qualifiers_of(heading, field) is not None:
            if re.match(r"[NSEW]?\W*\d", cell):
                return False
            has_unit |= not unit_words(cell).isdisjoint(field.understood)
    return has_unit
