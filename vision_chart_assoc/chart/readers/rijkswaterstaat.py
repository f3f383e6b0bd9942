"""Rijkswaterstaat's lists of floating and of fixed marks in the Netherlands."""

import re
from dataclasses import replace

from vision_chart_assoc.chart.mark import Mark
from vision_chart_assoc.chart.readers import descriptions
from vision_chart_assoc.chart.readers.attributes import Attributes
from vision_chart_assoc.chart.readers.common_names import make_mark

KEYS = ("benamcod", "objvorm", "objectvormo")
_NO_VALUE = ("#", "X", "Niet toegewezen")
_WITH_LONG_FLASH = re.compile(r"(very )?quick-flash plus long")


def rijkswaterstaat_mark(attributes: Attributes, lat: float, lon: float, default_id: str) -> Mark | None:
    """None for a mark that has been withdrawn."""
    if _text(attributes, "status", "opgeheven"):
        return None
    mark = make_mark(attributes, lat, lon, _text(attributes, "id", "benamcod") or default_id)
    shape = _text(attributes, "shape", "objvorm", "objectvormo")
    # KB is a kopbaken: a stake with a topmark, which is listed among the floating marks.
    is_stake = re.match(r"KB\d", _text(attributes, "kind", "objsoort"))
    kind = "beacon" if is_stake or shape == "vast" or attributes.has("objectvormo", "nautfunct") else "buoy"
    return replace(
        mark,
        name=_text(attributes, "name", "benaming"),
        kind=kind,
        shape="stake" if is_stake else descriptions.shape_in("barrel" if shape == "ton" else shape, kind),
        colours=descriptions.stated_colours(_text(attributes, "colours", "objkleurc", "objkleur", "vormkleur")),
        light=_light(attributes),
    )


def _text(attributes: Attributes, use: str, *keys: str) -> str:
    texts = (attributes.text(use, key) for key in keys)
    return next((text for text in texts if text and text not in _NO_VALUE), "")


def _light(attributes: Attributes) -> str:
    """From a character such as `Fl (flashing)`, a group, a colour and a period."""
    character = _text(attributes, "light", "signkar")
    if not character:
        return ""
    group = _text(attributes, "light", "signgroep").replace("(1)", "")
    if found := _WITH_LONG_FLASH.match(character):
        rhythm = f"{'VQ' if found[1] else 'Q'}{group}+LFl"
    else:
        rhythm = character.partition(" (")[0].replace("OC", "Oc") + group
    colours = descriptions.named_colours(_text(attributes, "light", "lichtklr", "lichtkl"))
    letters = "".join("Bu" if colour == "blue" else colour[0].upper() for colour in colours)
    period = _text(attributes, "light", "signperio").replace(",", ".")
    gap = "" if rhythm.endswith(")") else " "
    printed = f"{rhythm}{gap}{letters}".strip()
    return f"{printed} {period}s" if period else printed
