"""OpenStreetMap seamarks: PBF and XML through GDAL, and the Overpass API's JSON."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from vision_chart_assoc.chart.mark import Mark
from vision_chart_assoc.chart.readers.attributes import Attributes, as_text
from vision_chart_assoc.chart.readers.common_names import checked_position, make_mark
from vision_chart_assoc.chart.readers.gdal import read_layer
from vision_chart_assoc.geometry.coordinates import parse_coordinate
from vision_chart_assoc.util.bad_records import parse_each

_TAG = re.compile(r'"([^"\\]*)"=>"([^"\\]*(?:\\.[^"\\]*)*)"')
_COULD_BE_AID = re.compile(r"buoy|beacon|light|virtual|daymark")


def read_osm(path: Path) -> list[Mark]:
    marks = []
    for columns, points in read_layer(path, "points", path).records:
        packed = columns.pop("other_tags") or ""
        if columns["man_made"] == "lighthouse" or _COULD_BE_AID.search(packed):
            tags = {key: columns[key] for key in ("name", "ref", "man_made") if columns[key]}
            tags.update((key, _unescape(text)) for key, text in _TAG.findall(packed))
            if points and is_seamark_aid(tags):
                [(lon, lat)] = points
                marks.append(_mark(tags, f"node/{columns['osm_id']}", lat, lon, path))
    return marks


def read_overpass(elements: Iterable[Mapping[str, Any]], path: Path) -> list[Mark]:
    """A way, such as the outline of a lighthouse, counts only if the query asked for its centre."""

    def mark_of(element: Mapping[str, Any]) -> Mark | None:
        tags = element.get("tags") or {}
        point = element.get("center", element)
        if "lat" not in point or not is_seamark_aid(tags):
            return None
        id_ = f"{as_text(element['type'])}/{as_text(element['id'])}"
        lat, lon = (parse_coordinate(str(point.get(axis)), axis, f"{path}, {id_}") for axis in ("lat", "lon"))
        return _mark(tags, id_, lat, lon, path)

    return parse_each(elements, mark_of, path, "elements")


def is_seamark_aid(tags: Mapping[str, Any]) -> bool:
    """Whether an OpenStreetMap object is an aid to navigation, and not a rock, a wreck or a harbour."""
    kind = str(tags.get("seamark:type", ""))
    if kind == "mooring":
        return "buoy" in str(tags.get("seamark:mooring:category"))
    if kind in ("landmark", "pile", ""):
        return tags.get("man_made") == "lighthouse" or any(key.startswith("seamark:light:") for key in tags)
    return kind.startswith(("buoy", "beacon", "light", "virtual_aton", "daymark"))


def _unescape(text: str) -> str:
    return re.sub(r"\\(.)", r"\1", text) if "\\" in text else text


def _mark(tags: Mapping[str, Any], id_: str, lat: float, lon: float, path: Path) -> Mark:
    mark = make_mark(Attributes({**tags, "id": id_}), *checked_position(lat, lon, f"{path}, {id_}"))
    return replace(mark, kind="beacon") if mark.kind == "unknown" and not mark.virtual else mark
