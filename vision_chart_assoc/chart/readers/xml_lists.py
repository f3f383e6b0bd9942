"""GPX waypoints, and tables in XML such as the Light List."""

import re
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

from vision_chart_assoc.chart.mark import Mark
from vision_chart_assoc.chart.readers.features import Feature, marks_from
from vision_chart_assoc.chart.readers.spreadsheet import table_marks
from vision_chart_assoc.geometry.coordinates import parse_coordinate
from vision_chart_assoc.geometry.position_columns import POSITION_FIELDS
from vision_chart_assoc.util.csv_table import Row, Table
from vision_chart_assoc.util.errors import InputError
from vision_chart_assoc.util.headings import qualifiers_of
from vision_chart_assoc.util.text import read_text

_WAYPOINT_PATHS = {"name": "{*}name", "type": "{*}type", "sym": "{*}sym", "id": ".//{*}guid"}


def read_gpx(path: Path) -> list[Mark]:
    """Names repeat, so the id is OpenCPN's GUID or else the position. Routes and tracks are not marks."""

    def feature_of(numbered: tuple[int, ElementTree.Element]) -> Feature:
        number, point = numbered
        place = f"{path}, waypoint {number}"
        lat, lon = (parse_coordinate(point.get(axis, ""), axis, place) for axis in ("lat", "lon"))
        return Feature(place, {name: point.findtext(where) for name, where in _WAYPOINT_PATHS.items()}, lat, lon)

    return marks_from(enumerate(_root(path).iterfind("{*}wpt"), start=1), feature_of, path, "waypoints")


def read_xml_table(path: Path) -> list[Mark]:
    """A row is an element of the kind that most often has a latitude among its children, which are its cells."""
    root = _root(path)
    heading_of = {tag: _heading(tag) for tag in {element.tag for element in root.iter()}}
    lat_tags = {
        tag for tag, heading in heading_of.items() if qualifiers_of(heading, POSITION_FIELDS["lat"]) is not None
    }
    row_tags = Counter(element.tag for element in root.iter() if any(child.tag in lat_tags for child in element))
    if not row_tags:
        raise InputError(f"{path} is not GPX, KML, OpenStreetMap's XML, or a table with a latitude in each record.")
    [(row_tag, _)] = row_tags.most_common(1)
    records = [{cell.tag: cell.text or "" for cell in element} for element in root.iter(row_tag)]
    tags = list(dict.fromkeys(tag for record in records for tag in record))
    rows = [
        Row(f"{path}, record {number}", [record.get(tag, "") for tag in tags])
        for number, record in enumerate(records, start=1)
    ]
    return table_marks(Table(str(path), Row(str(path), [heading_of[tag] for tag in tags]), rows), path)


def _root(path: Path) -> ElementTree.Element:
    try:
        return ElementTree.fromstring(read_text(path).lstrip())
    except ElementTree.ParseError as error:
        raise InputError(f"{path} is not valid XML: {error}.") from error


def _heading(tag: str) -> str:
    """Microsoft Access writes a space in a column's name as _x0020_."""
    return re.sub(r"_x([0-9A-F]{4})_", lambda found: chr(int(found[1], 16)), tag.rpartition("}")[2])
