"""Shapefiles, GeoPackages and KML."""

import logging
from collections.abc import Iterator
from pathlib import Path

from vision_chart_assoc.chart.mark import Mark
from vision_chart_assoc.chart.readers.descriptions import S57_KINDS
from vision_chart_assoc.chart.readers.features import Feature, marks_from
from vision_chart_assoc.chart.readers.gdal import Layer, layer_names, read_layer
from vision_chart_assoc.chart.readers.projections import to_wgs84
from vision_chart_assoc.geometry.geodesy import on_earth
from vision_chart_assoc.util.bad_records import BlankRecordError
from vision_chart_assoc.util.errors import InputError

_log = logging.getLogger(__name__)


def read_shapefile(path: Path) -> list[Mark]:
    """GDAL reads one that is cut short as far as it goes, and takes the text of one with no .cpg file for Latin-1."""
    with path.open("rb") as file:
        stated_bytes = 2 * int.from_bytes(file.read(28)[24:], "big")
    if path.stat().st_size < stated_bytes:
        raise InputError(f"{path} is cut short. Copy or download it again.")
    table = path.with_suffix(".DBF" if path.suffix.isupper() else ".dbf")
    return read_gis_file(path, "utf-8" if table.is_file() and _is_in_utf8(table) else None)


def _is_in_utf8(table: Path) -> bool:
    data = table.read_bytes()
    rows = data[int.from_bytes(data[8:10], "little") :]
    return rows.decode(errors="ignore").encode() == rows


def read_gis_file(path: Path, encoding: str | None = None) -> list[Mark]:
    """The points of every layer."""
    names = layer_names(path, path)
    features: list[Feature | str] = []
    for name in names:
        layer = read_layer(path, name, path, encoding)
        if any(record.points for record in layer.records):
            features += _features(layer, path, f"{path}, layer {name}" if len(names) > 1 else str(path))
    return marks_from(features, _with_position, path, "features")


def _features(layer: Layer, path: Path, place: str) -> Iterator[Feature | str]:
    """A feature without a geometry is just its place."""
    transform = to_wgs84(layer.crs or _assumed_crs(layer, place), path)
    for number, record in enumerate(layer.records, start=1):
        object_class = record.values.get("OBJL")
        if object_class and object_class not in S57_KINDS:  # An exported cell has rocks and soundings too.
            continue
        if record.points is None:
            yield f"{place}, feature {number}"
        for x, y in record.points or ():
            lon, lat = transform(x, y)
            yield Feature(f"{place}, feature {number}", record.values, lat, lon)


def _with_position(feature: Feature | str) -> Feature:
    if isinstance(feature, str):
        raise BlankRecordError(f"{feature} has no position.")
    return feature


def _assumed_crs(layer: Layer, place: str) -> str:
    if not all(on_earth(y, x) for record in layer.records for x, y in record.points or ()):
        raise InputError(f"{place} is not in degrees, and states no projection. A Shapefile needs its .prj file.")
    _log.warning("%s states no projection, and is taken to be in WGS84 degrees.", place)
    return "EPSG:4326"
