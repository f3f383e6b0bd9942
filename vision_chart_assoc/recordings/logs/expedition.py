"""The logs of Expedition, the racing navigator's program, whose newer rows give each value after its channel's number.

!Boat,Utc,HDG,Lat,Lon
!boat,0,13,48,49
0,46204.583333,13,270.0,48,43.0,49,-69.5
"""

from collections.abc import Collection, Iterator
from dataclasses import replace

from vision_chart_assoc.util.csv_table import Row, Table
from vision_chart_assoc.util.headings import Field, field_key, qualifiers_of

_OWN_BOAT = "0"
_FIXED_COLUMNS = 2
"""The boat and the time."""
_ROWS_TO_JUDGE = 50


def own_rows_in_columns(table: Table, fields: Collection[Field]) -> Table:
    """Any other program's table comes back as it is. Of a row of channels, only `fields` are kept."""
    if [field_key(cell) for cell in table.header.cells[:_FIXED_COLUMNS]] != ["boat", "utc"]:
        return table
    headers = [table.header, *(row for row in table.rows if _is_names(row))]
    names = dict.fromkeys(name for header in headers for name in header.cells[_FIXED_COLUMNS:])
    wanted = [name for name in names if any(qualifiers_of(name, field) is not None for field in fields)]
    header = Row(table.header.place, [*table.header.cells[:_FIXED_COLUMNS], *wanted])
    return replace(table, header=header, rows=list(_own_rows(table, wanted, _has_channels(table))), units=None)


def _own_rows(table: Table, wanted: list[str], has_channels: bool) -> Iterator[Row]:
    """The header is written again whenever the channels that are logged change."""
    names = table.header.cells
    channels: dict[str, str] = {}
    for row in table.rows:
        boat = row.cells[0].strip()
        if _is_names(row):
            names = row.cells
        elif _is_numbers(row):
            channels.update(zip(names[_FIXED_COLUMNS:], row.cells[_FIXED_COLUMNS:], strict=False))
        elif boat == _OWN_BOAT or not (boat.isdigit() and len(boat) < 4):  # The others are boats that it follows.
            rest = row.cells[_FIXED_COLUMNS:]
            if has_channels:
                values = dict(zip(rest[::2], rest[1::2], strict=False))
                cells = [values.get(channels.get(name) or "?", "") for name in wanted]
            else:
                values = dict(zip(names[_FIXED_COLUMNS:], rest, strict=False))
                cells = [values.get(name, "") for name in wanted]
            yield Row(row.place, [*row.cells[:_FIXED_COLUMNS], *cells])


def _is_names(row: Row) -> bool:
    return row.cells[1].strip().lower() == "utc"


def _is_numbers(row: Row) -> bool:
    return row.cells[0].strip().lower() == "!boat" and not _is_names(row)


def _has_channels(table: Table) -> bool:
    """Whether the channels are numbered, and most rows have a whole number in every other cell."""
    rows = table.rows[:_ROWS_TO_JUDGE]
    numbers = [[cell for cell in row.cells[_FIXED_COLUMNS::2] if cell] for row in rows if row.cells[0].isdigit()]
    paired = sum(all(cell.isdigit() for cell in cells) for cells in numbers)
    return any(map(_is_numbers, rows)) and paired > len(numbers) / 2
