"""GeoJSON, in and out."""

import json
import re
import zlib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from vision_chart_assoc.chart.mark import Mark
from vision_chart_assoc.chart.readers.attributes import as_text
from vision_chart_assoc.chart.readers.features import Feature, marks_from
from vision_chart_assoc.chart.readers.osm import is_seamark_aid, read_overpass
from vision_chart_assoc.chart.readers.projections import to_wgs84
from vision_chart_assoc.util.bad_records import BlankRecordError
from vision_chart_assoc.util.errors import InputError
from vision_chart_assoc.util.files import write_text
from vision_chart_assoc.util.text import read_text

_OUR_FILE = re.compile(
    rb'\{"type": "FeatureCollection", (?:"vca_checksum": "(?P<checksum>\w+)", )?'
    rb'"features": \[\n(?P<features>.*)\n\]\}\n',
    re.DOTALL,
)
_OUR_FEATURE = re.compile(
    rb'\{"type": "Feature", "geometry": [^}]*\}, "properties": \{"id": .*"kind": .*"virtual": \w+, "mmsi": .*'
)


class _Point(NamedTuple):
    place: str
    feature: Mapping[str, Any]
    coordinates: Any


def read_json(path: Path) -> list[Mark]:
    """GeoJSON, or an Overpass answer: both are saved as `.json`."""
    try:
        content = json.loads(read_text(path))
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON: {error}.") from error
    try:
        if "elements" in content:
            return read_overpass(content["elements"], path)
        if isinstance(content, list):
            return _marks(content, None, path)
        return _marks([content] if content["type"] == "Feature" else content["features"], content.get("crs"), path)
    except (KeyError, TypeError, AttributeError, ValueError) as error:
        raise InputError(f"{path} is neither GeoJSON features nor an Overpass answer ({error!r}).") from error


def _marks(features: Iterable[Mapping[str, Any]], crs: Any, path: Path) -> list[Mark]:
    transform = to_wgs84(_crs_name(crs), path)

    def feature_of(point: _Point) -> Feature:
        if not point.coordinates:
            raise BlankRecordError(f"{point.place} has no position.")
        try:
            x, y = map(float, point.coordinates[:2])
        except (TypeError, ValueError, OverflowError) as error:
            raise InputError(f"{point.place}: {point.coordinates!r:.60} is not [longitude, latitude].") from error
        lon, lat = transform(x, y)
        return Feature(point.place, point.feature.get("properties") or {}, lat, lon, as_text(point.feature.get("id")))

    points = list(_points(features, path))
    return marks_from(points, feature_of, path, "features") if any(point.coordinates for point in points) else []


def _crs_name(crs: Any) -> str:
    """GeoJSON before 2016 could state one, by name or by its EPSG code."""
    if not isinstance(crs, dict):
        return str(crs or "CRS84")
    properties = crs.get("properties", crs)
    return str(properties.get("name") or f"EPSG:{properties.get('code')}")


def _points(features: Iterable[Mapping[str, Any]], path: Path) -> Iterator[_Point]:
    for number, feature in enumerate(features, start=1):
        geometry = feature["geometry"] or {"type": "Point", "coordinates": None}
        properties = feature.get("properties") or {}
        if geometry.get("type") not in ("Point", "MultiPoint"):
            continue
        if properties.get("seamark:type") and not is_seamark_aid(properties):
            continue
        for coordinates in geometry["coordinates"] if geometry["type"] == "MultiPoint" else [geometry["coordinates"]]:
            yield _Point(f"{path}, feature {number}", feature, coordinates)


def write_geojson(path: Path, marks: Iterable[Mark]) -> None:
    features = ",\n".join(json.dumps(_feature(mark), ensure_ascii=False) for mark in marks)
    checksum = _checksum(features.encode())
    write_text(path, f'{{"type": "FeatureCollection", "vca_checksum": "{checksum}", "features": [\n{features}\n]}}\n')


def is_own_geojson(path: Path) -> bool:
    """Whether `write_geojson` wrote it, and it has not been edited. Without a checksum, only the layout can tell."""
    found = _OUR_FILE.fullmatch(path.read_bytes().replace(b"\r\n", b"\n")) if path.is_file() else None
    if not found:
        return False
    if found["checksum"]:
        return found["checksum"].decode() == _checksum(found["features"])
    return all(map(_OUR_FEATURE.fullmatch, found["features"].splitlines()))


def _checksum(data: bytes) -> str:
    return f"{zlib.crc32(data):08x}"


def _feature(mark: Mark) -> dict[str, Any]:
    properties = {name: getattr(mark, name) for name in ("id", "name", "kind", "shape", "colours", "virtual")}
    properties["mmsi"] = mark.mmsi or None
    properties["light"] = mark.light
    if mark.seasonal:
        properties["seasonal"] = mark.seasonal
    if mark.accuracy_m:
        properties["accuracy_m"] = mark.accuracy_m
    if mark.ais_position:
        ais_lat, ais_lon = mark.ais_position
        properties.update(ais_lat=ais_lat, ais_lon=ais_lon, off_position=mark.off_position)
    return {
        "type": "Feature",
        "geometry": {"type": "Point", "coordinates": [mark.lon, mark.lat]},
        "properties": properties,
    }
