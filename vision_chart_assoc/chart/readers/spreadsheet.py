"""Lists of marks kept in a spreadsheet."""

from pathlib import Path

from vision_chart_assoc.chart.mark import Mark
from vision_chart_assoc.chart.readers.attributes import make_mark
from vision_chart_assoc.geometry.angles import parse_coordinate
from vision_chart_assoc.util.tables import POSITION_COLUMNS, read_table

_HEMISPHERE_COLUMNS = {
    "lat_side": r"ns|nors|lat(itude)?(ns|hem.*|dir.*|ref)",
    "lon_side": r"ew|eorw|lon(g|gitude)?(ew|hem.*|dir.*|ref)",
}


def read_spreadsheet(path: Path) -> list[Mark]:
    marks = []
    for place, cells in read_table(path, POSITION_COLUMNS, _HEMISPHERE_COLUMNS):
        lat, lon = (
            parse_coordinate(cells[axis] + cells.get(f"{axis}_side", ""), axis, place) for axis in ("lat", "lon")
        )
        marks.append(make_mark(cells, lat, lon, place))
    return marks
