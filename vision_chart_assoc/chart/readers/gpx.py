"""GPX waypoints."""

from pathlib import Path
from xml.etree import ElementTree

from vision_chart_assoc.chart.mark import Mark
from vision_chart_assoc.chart.readers.attributes import make_mark
from vision_chart_assoc.geometry.coordinates import parse_coordinate
from vision_chart_assoc.util.errors import InputError
from vision_chart_assoc.util.text import read_text


def read_gpx(path: Path) -> list[Mark]:
    """Names repeat, so the id is OpenCPN's GUID or else the position. Routes and tracks are not marks."""
    try:
        root = ElementTree.fromstring(read_text(path).lstrip())
    except ElementTree.ParseError as error:
        raise InputError(f"{path} is not valid XML: {error}.") from error
    marks = []
    for number, point in enumerate(root.iterfind("{*}wpt"), start=1):
        place = f"{path}, waypoint {number}"
        name, type_, symbol, guid = (point.findtext(tag, "") for tag in ("{*}name", "{*}type", "{*}sym", ".//{*}guid"))
        lat, lon = (parse_coordinate(point.get(axis, ""), axis, place) for axis in ("lat", "lon"))
        marks.append(make_mark({"name": name, "type": f"{symbol} {type_}", "id": guid}, lat, lon, place))
    return marks
