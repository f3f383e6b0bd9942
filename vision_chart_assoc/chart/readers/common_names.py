"""From attributes to a Mark, under S-57's names, OpenStreetMap's tags, or a user's own headings."""

import re
import unicodedata

from vision_chart_assoc.chart.mark import Mark
from vision_chart_assoc.chart.readers import descriptions
from vision_chart_assoc.chart.readers.attributes import Attributes
from vision_chart_assoc.chart.readers.seasons import coded_season
from vision_chart_assoc.geometry.geodesy import on_earth
from vision_chart_assoc.util.errors import InputError
from vision_chart_assoc.util.headings import field_key

_NAMES = (
    *("seamarkname", "name", "objnam", "nobjnm", "buoyname", "markname", "aidname"),
    *("benaming", "naam", "nom", "nombre", "navn", "namn", "bezeichnung"),
    *("title", "label", "seamarkref", "ref"),
)
_PERIODIC = {"5", "periodic", "intermittent", "seasonal"}
"""As a status. The first is S-57's code."""
_BUOY = re.compile(r"buoy|^boy|float|vessel", re.IGNORECASE)
_BEACON = re.compile(r"beacon|^bcn|light_m|lighthouse|landmark|daymark|tower|pile", re.IGNORECASE)
_FIXED_LIGHT = re.compile(
    r"(lighthouse|leuchtturm|vuurtoren|tuletorn|tulepaak|päevamärk|majakka|\bfyr)$", re.IGNORECASE
)
"""Some national lists type every aid as a buoy, and only the name says otherwise."""


def checked_position(lat: float, lon: float, place: str) -> tuple[float, float]:
    """`place` says where the feature is in its file, for messages."""
    if 180 < lon <= 360:
        lon -= 360
    if not on_earth(lat, lon):
        raise InputError(
            f"{place}: latitude {lat:g}, longitude {lon:g} is not on Earth. Positions must be WGS84 degrees."
        )
    return lat, lon


def position_id(lat: float, lon: float) -> str:
    return f"{lat:.6f},{lon:.6f}"


def make_mark(attributes: Attributes, lat: float, lon: float, default_id: str = "") -> Mark:
    text = attributes.text
    name = text("name", *_NAMES)
    osm_type = field_key(text("kind", "seamarktype"))
    type_ = text("kind", "seamarktype", "kind", "type", "marktype", "aidtype", "category")
    symbol = text("symbol", "sym", "symbol")
    described = unicodedata.normalize("NFKC", f"{symbol} {type_}".strip())
    shape = text("shape", f"seamark{osm_type}shape", "shape", "boyshp", "bcnshp") or described
    kind = _kind(attributes, name, described, shape)
    colours = (
        descriptions.stated_colours(text("colours", f"seamark{osm_type}colour", "colours", "colour", "colors", "color"))
        or descriptions.stated_colours(text("colours", "seamarkdaymarkcolour", "seamarktopmarkcolour"))
        or descriptions.lettered_colours(symbol)
        or descriptions.named_colours(described)
    )
    season = coded_season(
        text("season", "persta", "seamarkperiodstart"),
        text("season", "perend", "seamarkperiodend"),
        text("season", "datsta"),
        text("season", "datend"),
    )
    is_periodic = not _PERIODIC.isdisjoint(descriptions.words(text("status", "status", "seamarkstatus")))
    mmsi = text("MMSI", "mmsi", "seamarkradiostationmmsi", "seamarkvirtualatonmmsi")
    accuracy = re.match(r"\d{1,4}([.,]\d+)?", text("accuracy", "accuracym", "posacc"))
    return Mark(
        id=text("id", "id", "lnam", "buoyid", "markid", "identifier") or default_id or position_id(lat, lon),
        lat=lat,
        lon=lon,
        name=name,
        kind=kind,
        shape=descriptions.shape_in(shape, kind),
        colours=colours,
        season=season,
        seasonal=season is not None or is_periodic or attributes.flag("season", "seasonal"),
        accuracy_m=float(accuracy[0].replace(",", ".")) if accuracy else 0.0,
        virtual="virtual" in descriptions.words(described) or attributes.flag("virtual", "virtual"),
        mmsi=_mmsi(mmsi),
        light=text("light", "light", "characteristic", "lightcharacteristic", "lightcharacter"),
    )


def _mmsi(text: str) -> int:
    """A spreadsheet may have grouped its digits, or given it a fraction of zero."""
    digits = re.sub(r"[.,]00?$|[ .,']", "", text)
    return int(digits) if digits.isdecimal() and len(digits) <= 9 else 0


def _kind(attributes: Attributes, name: str, described: str, shape: str) -> str:
    if _FIXED_LIGHT.search(name) or attributes.text("kind", "manmade") == "lighthouse":
        return "beacon"
    object_class = attributes.text("kind", "objl")
    if object_class.isdecimal() and int(object_class) in descriptions.S57_KINDS:
        return descriptions.S57_KINDS[int(object_class)]
    if attributes.text("kind", "boyshp") or described == "mooring" or _BUOY.search(described):
        return "buoy"
    if attributes.text("kind", "bcnshp") or _BEACON.search(described):
        return "beacon"
    in_name = next((kind for kind in ("buoy", "beacon") if kind in name.lower()), None)
    return in_name or descriptions.kind_of_shape(descriptions.shape_in(shape, "unknown"))
