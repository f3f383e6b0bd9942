"""A mark's colours, shape and kind, from S-57's codes or from words."""

import re
import unicodedata

_COLOURS = (
    *("white", "black", "red", "green", "blue", "yellow", "grey"),
    *("brown", "amber", "violet", "orange", "magenta", "pink"),
)
"""In the order of S-57's codes."""
_COLOUR_NAMES = {
    **{name: name for name in _COLOURS},
    "gray": "grey",
    **dict(zip(("wit", "zwart", "rood", "groen", "blauw", "geel", "grijs"), _COLOURS, strict=False)),
    **dict(zip(("weiß", "schwarz", "rot", "grün", "blau", "gelb", "grau"), _COLOURS, strict=False)),
}
_COLOUR_LETTERS = {
    "w": "white",
    "b": "black",
    "r": "red",
    "g": "green",
    "y": "yellow",
    "bu": "blue",
    "o": "orange",
    "or": "orange",
}
_COLOUR_WORDS = {**_COLOUR_NAMES, **_COLOUR_LETTERS, **{str(code): name for code, name in enumerate(_COLOURS, start=1)}}
_LETTER = "Bu|Or|[WBRGYO]"
_SHAPES = {  # in the order of S-57's codes
    "buoy": ["conical", "can", "spherical", "pillar", "spar", "barrel", "superbuoy", "ice"],
    "beacon": ["stake", "withy", "tower", "lattice", "pile", "cairn", "pile"],
}
_SHAPE_WORDS = {
    **{shape: shape for shapes in _SHAPES.values() for shape in shapes},
    **dict.fromkeys(("nun", "cone", "spits"), "conical"),
    **dict.fromkeys(("sphere", "bol"), "spherical"),
    **dict.fromkeys(("pole", "perch", "post", "spindle"), "stake"),
    **dict.fromkeys(("piles", "dolphin"), "pile"),
    "stomp": "can",
    "pilaar": "pillar",
    "super": "superbuoy",
    "skeleton": "lattice",
}
S57_KINDS = {
    **dict.fromkeys((5, 6, 7, 8, 9, 17028, 17060), "beacon"),
    **dict.fromkeys((14, 15, 16, 17, 18, 19, 76, 77, 17029, 17061), "buoy"),
}
"""By object class. The five-digit ones are inland ENC's."""


def words(text: str) -> list[str]:
    """GDAL writes the list 3, 4 as the text (2:3,4), whose length is not a word."""
    plain = unicodedata.normalize("NFKC", text).lower()
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"^\(\d+:", "", plain))


def stated_colours(text: str) -> tuple[str, ...]:
    """From text that holds nothing but colours: names, letters or S-57's codes."""
    return lettered_colours(text) or tuple(_COLOUR_WORDS[word] for word in words(text) if word in _COLOUR_WORDS)


def lettered_colours(text: str) -> tuple[str, ...]:
    """As on a paper chart, where BYB is black, yellow, black."""
    if not re.fullmatch(f"(?:(?:{_LETTER})[/ -]?){{1,4}}", text):
        return ()
    return tuple(_COLOUR_LETTERS[letter.lower()] for letter in re.findall(_LETTER, text))


def named_colours(text: str) -> tuple[str, ...]:
    """From a description, in which a letter or a number is something else."""
    return tuple(_COLOUR_NAMES[word] for word in words(text) if word in _COLOUR_NAMES)


def shape_in(text: str, kind: str) -> str:
    """A shape that suits the kind is preferred, so that a conical tower is a tower."""
    if text.isdecimal():
        return dict(enumerate(_SHAPES.get(kind, []), start=1)).get(int(text), "")
    shapes = [_SHAPE_WORDS[word] for word in words(text) if word in _SHAPE_WORDS]
    suited = [shape for shape in shapes if shape in _SHAPES.get(kind, [])]
    return next(iter(suited or shapes), "")


def kind_of_shape(shape: str) -> str:
    return next((kind for kind, shapes in _SHAPES.items() if shape in shapes), "unknown")
