"""From the attributes of a chart feature to a Mark: S-57's codes, OpenStreetMap's tags, or a user's own words."""

import calendar
import datetime
import math
import re
from collections.abc import Mapping
from typing import Any

from vision_chart_assoc.chart.mark import Mark, Season
from vision_chart_assoc.geometry.geodesy import on_earth
from vision_chart_assoc.util.errors import InputError
from vision_chart_assoc.util.headings import field_key

_LONGEST_TEXT = 200
_YES = ("true", "yes", "y", "x", "1", "wahr", "vrai")
_PERIODIC = {"5", "periodic", "intermittent", "seasonal"}
"""As a status. The first is S-57's code."""
_CONTROLS = dict.fromkeys((*range(32), 127), " ")
_COLOURS = [
    "white",
    "black",
    "red",
    "green",
    "blue",
    "yellow",
    "grey",
    "brown",
    "amber",
    "violet",
    "orange",
    "magenta",
    "pink",
]
"""In the order of S-57's codes."""
_COLOUR_WORDS = {
    **{name: name for name in _COLOURS},
    **{str(code): name for code, name in enumerate(_COLOURS, start=1)},
    **{
        "gray": "grey",
        "w": "white",
        "b": "black",
        "r": "red",
        "g": "green",
        "y": "yellow",
        "bu": "blue",
        "or": "orange",
    },
}
_SHAPES = {  # in the order of S-57's codes
    "buoy": ["conical", "can", "spherical", "pillar", "spar", "barrel", "superbuoy", "ice"],
    "beacon": ["stake", "withy", "tower", "lattice", "pile", "cairn", "pile"],
}
_SHAPE_WORDS = {
    **{shape: shape for shapes in _SHAPES.values() for shape in shapes},
    **{"nun": "conical", "cone": "conical", "super": "superbuoy", "pole": "stake", "perch": "stake", "post": "stake"},
}
S57_KINDS = {
    **dict.fromkeys((5, 6, 7, 8, 9, 17028, 17060), "beacon"),
    **dict.fromkeys((14, 15, 16, 17, 18, 19, 76, 77, 17029, 17061), "buoy"),
}
"""By object class. The five-digit ones are inland ENC's."""
_BUOY = re.compile(r"buoy|^boy|float|vessel", re.IGNORECASE)
_BEACON = re.compile(r"beacon|^bcn|light_m|lighthouse|landmark|daymark|tower|pile", re.IGNORECASE)
_FIXED_LIGHT = re.compile(
    r"(lighthouse|leuchtturm|vuurtoren|tuletorn|tulepaak|päevamärk|majakka|\bfyr)$", re.IGNORECASE
)
"""Some national lists type every aid as a buoy, and only the name says otherwise."""


def make_mark(attributes: Mapping[str, Any], lat: float, lon: float, place: str, default_id: str = "") -> Mark:
    """`place` says where the feature is in its file, for messages."""
    if 180 < lon <= 360:
        lon -= 360
    if not on_earth(lat, lon):
        raise InputError(
            f"{place}: latitude {lat:g}, longitude {lon:g} is not on Earth. Positions must be WGS84 degrees."
        )
    texts = {key: as_text(value) for key, value in attributes.items()}
    fields = {field_key(key): text for key, text in texts.items() if text}

    def first(*keys: str) -> str:
        return next((fields[key] for key in keys if key in fields), "")

    name = first(
        "seamarkname",
        "name",
        "objnam",
        "nobjnm",
        "buoyname",
        "markname",
        "aidname",
        "title",
        "label",
        "seamarkref",
        "ref",
    )
    osm_type = field_key(first("seamarktype"))
    described = first("seamarktype", "kind", "type", "marktype", "aidtype", "category", "sym")
    kind = _kind(fields, name, described)
    colours = _colours(first(f"seamark{osm_type}colour", "colours", "colour", "colors", "color"))
    colours = colours or _colours(first("seamarkdaymarkcolour", "seamarktopmarkcolour"))
    mmsi = first("mmsi", "seamarkradiostationmmsi", "seamarkvirtualatonmmsi")
    season = _season(
        first("persta", "seamarkperiodstart"), first("perend", "seamarkperiodend"), first("datsta"), first("datend")
    )
    status_words = _words(_without_list_length(first("status", "seamarkstatus")))
    seasonal = season is not None or not _PERIODIC.isdisjoint(status_words) or first("seasonal").lower() in _YES
    accuracy = re.match(r"\d{1,4}([.,]\d+)?", first("accuracym", "posacc"))
    return Mark(
        id=first("id", "lnam", "buoyid", "markid", "identifier") or default_id or f"{lat:.6f},{lon:.6f}",
        lat=lat,
        lon=lon,
        name=name,
        kind=kind,
        shape=_shape(kind, first(f"seamark{osm_type}shape", "shape", "boyshp", "bcnshp") or described),
        colours=colours or tuple(word for word in _words(described) if word in _COLOURS),
        season=season,
        seasonal=seasonal,
        accuracy_m=float(accuracy[0].replace(",", ".")) if accuracy else 0.0,
        virtual=osm_type == "virtualaton" or first("virtual").lower() in _YES,
        mmsi=int(mmsi) if mmsi.isdecimal() and len(mmsi) <= 9 else 0,
    )


def is_seamark_aid(tags: Mapping[str, Any]) -> bool:
    """Whether an OpenStreetMap object is an aid to navigation, and not a rock, a wreck or a harbour."""
    kind = str(tags.get("seamark:type", ""))
    if kind == "mooring":
        return "buoy" in str(tags.get("seamark:mooring:category"))
    if kind in ("landmark", "pile", ""):
        return tags.get("man_made") == "lighthouse" or any(key.startswith("seamark:light:") for key in tags)
    return kind.startswith(("buoy", "beacon", "light", "virtual_aton", "daymark"))


def as_text(value: Any) -> str:
    """One line of limited length. GDAL gives whole numbers as floats, and a missing one as NaN."""
    if isinstance(value, float):
        return "" if math.isnan(value) else f"{value:.15g}"
    if isinstance(value, list):
        return ",".join(map(as_text, value))
    return "" if value is None else " ".join(str(value).translate(_CONTROLS).split())[:_LONGEST_TEXT]


def _words(text: str) -> list[str]:
    return re.findall(r"[a-z]+|\d+", text.lower())


def _without_list_length(text: str) -> str:
    """GDAL writes the list 3, 4 as the text (2:3,4)."""
    return re.sub(r"^\(\d+:", "", text)


def _kind(fields: Mapping[str, str], name: str, described: str) -> str:
    if _FIXED_LIGHT.search(name) or fields.get("manmade") == "lighthouse":
        return "beacon"
    if fields.get("objl", "").isdecimal() and int(fields["objl"]) in S57_KINDS:
        return S57_KINDS[int(fields["objl"])]
    if "boyshp" in fields or described == "mooring" or _BUOY.search(described):
        return "buoy"
    if "bcnshp" in fields or _BEACON.search(described):
        return "beacon"
    return next((kind for kind in _SHAPES if kind in name.lower()), "unknown")


def _colours(text: str) -> tuple[str, ...]:
    if re.fullmatch(r"[WBRGY]{2,3}", text):  # as on a paper chart: BYB
        text = " ".join(text)
    return tuple(_COLOUR_WORDS[word] for word in _words(_without_list_length(text)) if word in _COLOUR_WORDS)


def _shape(kind: str, text: str) -> str:
    if text.isdecimal():
        return dict(enumerate(_SHAPES.get(kind, []), start=1)).get(int(text), "")
    return next((_SHAPE_WORDS[word] for word in _words(text) if word in _SHAPE_WORDS), "")


def _season(start: str, end: str, first: str, last: str) -> Season | None:
    if not (start or end or first or last):
        return None
    yearly = (_month_day(start, 1) or (1, 1), _month_day(end, 31) or (12, 31))
    return Season(yearly, _date(first, 1) or datetime.date.min, _date(last, 31) or datetime.date.max)


def _month_day(text: str, default_day: int) -> tuple[int, int] | None:
    """From --MMDD, --MM or CCYYMMDD."""
    found = re.fullmatch(r"(?:--|\d{4}-?)(0[1-9]|1[0-2])-?(0[1-9]|[12]\d|3[01])?", text)
    return (int(found[1]), int(found[2] or default_day)) if found else None


def _date(text: str, default_day: int) -> datetime.date | None:
    month_day = _month_day(text, default_day)
    if not month_day or not re.match(r"[12]\d{3}", text):
        return None
    year = int(text[:4])
    month, day = month_day
    _, days_in_month = calendar.monthrange(year, month)
    return datetime.date(year, month, min(day, days_in_month))
