"""Lists of marks kept in a spreadsheet."""

from pathlib import Path

from vision_chart_assoc.chart.mark import Mark
from vision_chart_assoc.chart.readers.attributes import make_mark
from vision_chart_assoc.geometry.position_columns import POSITION_FIELDS, PositionColumns
from vision_chart_assoc.util.csv_table import Row, read_table


def read_spreadsheet(path: Path) -> list[Mark]:
    table = read_table(path, POSITION_FIELDS)
    positions = PositionColumns(table)

    def mark(row: Row) -> Mark:
        return make_mark(dict(zip(table.header.cells, row.cells, strict=False)), *positions.read(row), row.place)

    return table.parse(mark)
