"""Lists of marks that are tables."""

from pathlib import Path

from vision_chart_assoc.chart.mark import Mark
from vision_chart_assoc.chart.readers.features import Feature, marks_from
from vision_chart_assoc.chart.readers.light_list import with_broken_rows_joined
from vision_chart_assoc.geometry.position_columns import PAIR_FIELDS, POSITION_FIELDS, position_reader
from vision_chart_assoc.util.bad_records import BlankRecordError
from vision_chart_assoc.util.csv_table import Row, Table, read_table


def read_spreadsheet(path: Path) -> list[Mark]:
    return table_marks(with_broken_rows_joined(read_table(path, POSITION_FIELDS, PAIR_FIELDS)), path)


def table_marks(table: Table, path: Path) -> list[Mark]:
    positions = position_reader(table)

    def feature_of(row: Row) -> Feature:
        table.check_width(row)
        if positions.is_blank(row):
            raise BlankRecordError(f"{row.place} has no position.")
        # Backwards, so that the first of two columns with one heading is kept.
        values = dict(reversed(list(zip(table.header.cells, row.cells, strict=False))))
        return Feature(row.place, values, *positions.read(row))

    return marks_from(table.rows, feature_of, path, "rows", [column.heading for column in positions.columns])
