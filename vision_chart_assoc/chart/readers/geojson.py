"""GeoJSON, in and out."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from vision_chart_assoc.chart.mark import Mark
from vision_chart_assoc.chart.readers.attributes import as_text, is_seamark_aid, make_mark
from vision_chart_assoc.chart.readers.osm import read_overpass
from vision_chart_assoc.util.errors import InputError
from vision_chart_assoc.util.files import write_text
from vision_chart_assoc.util.text import read_text

_DEGREES = ("CRS84", "4326", "4269", "4258")
"""WGS84, and the North American and European datums that are within two metres of it."""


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
            return list(_marks(content, path))
        crs = str(content.get("crs") or "CRS84")
        if not any(name in crs for name in _DEGREES):
            raise InputError(f"{path} is in {crs}. Export it again in WGS84 (EPSG:4326).")
        return list(_marks([content] if content["type"] == "Feature" else content["features"], path))
    except (KeyError, TypeError, AttributeError, ValueError) as error:
        raise InputError(f"{path} is neither GeoJSON features nor an Overpass answer ({error!r}).") from error


def _marks(features: Iterable[Mapping[str, Any]], path: Path) -> Iterable[Mark]:
    for number, feature in enumerate(features, start=1):
        geometry = feature["geometry"] or {}
        properties = feature.get("properties") or {}
        if geometry.get("type") not in ("Point", "MultiPoint"):
            continue
        if properties.get("seamark:type") and not is_seamark_aid(properties):
            continue
        place = f"{path}, feature {number}"
        points = geometry["coordinates"] if geometry["type"] == "MultiPoint" else [geometry["coordinates"]]
        for point in points:
            try:
                lon, lat = map(float, point[:2])
            except (TypeError, ValueError) as error:
                raise InputError(f"{place}: {point!r} is not [longitude, latitude].") from error
            yield make_mark(properties, lat, lon, place, as_text(feature.get("id")))


def write_geojson(path: Path, marks: Iterable[Mark]) -> None:
    features = ",\n".join(json.dumps(_feature(mark), ensure_ascii=False) for mark in marks)
    write_text(path, f'{{"type": "FeatureCollection", "features": [\n{features}\n]}}\n')


def _feature(mark: Mark) -> dict[str, Any]:
    properties = {name: getattr(mark, name) for name in ("id", "name", "kind", "shape", "colours", "virtual")}
    properties["mmsi"] = mark.mmsi or None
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
