"""Buoys and beacons of every IALA shape and colour scheme, each one unit tall."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from vision_chart_assoc.chart.mark import Mark
from vision_chart_assoc.detection.appearance import typical_height_m
from vision_chart_assoc.simulation.random_generator import RandomGenerator
from vision_chart_assoc.simulation.rendering.paints import any_paint, paint
from vision_chart_assoc.simulation.rendering.sprite import Sketch, Sprite

_SCHEMES: dict[tuple[str, ...], float] = {
    ("red",): 26,
    ("green",): 26,
    ("yellow",): 10,
    ("black", "yellow"): 3,
    ("yellow", "black"): 3,
    ("black", "yellow", "black"): 3,
    ("yellow", "black", "yellow"): 3,
    ("black", "red", "black"): 2,
    ("red", "green", "red"): 2,
    ("green", "red", "green"): 2,
    ("red", "white"): 4,
    ("blue", "yellow"): 0.5,
    ("white", "orange"): 2,
    ("white",): 5,
    ("black",): 4,
    ("orange",): 2,
}
_STRIPED = {("red", "white"), ("blue", "yellow")}
# Whether the upper and the lower cone of a cardinal topmark point up.
_CARDINALS = {
    ("black", "yellow"): (True, True),
    ("yellow", "black"): (False, False),
    ("black", "yellow", "black"): (True, False),
    ("yellow", "black", "yellow"): (False, True),
}
_SHAPES = {
    "buoy": {"can": 7, "conical": 7, "spherical": 2, "barrel": 1, "pillar": 38, "spar": 6, "superbuoy": 2},
    "beacon": {"stake": 16, "pile": 28, "lattice": 12, "tower": 6, "cairn": 1, "withy": 1},
}

Colours = tuple[str, ...]
Painter = Callable[[Sketch, np.ndarray, Colours], None]


def complete(chance: RandomGenerator, mark: Mark) -> Mark:
    """The mark, with a random choice for each thing that the chart does not say about its looks."""
    kind = mark.kind if mark.kind in _SHAPES else chance.choice(list(_SHAPES))
    shape = mark.shape if mark.shape in _SHAPES[kind] else chance.weighted(_SHAPES[kind])
    bare = shape == "pile" and chance.odds(0.7)
    colours = mark.colours or (
        (chance.choice(["black", "brown", "grey", "white"]),) if bare else chance.weighted(_SCHEMES)
    )
    return replace(mark, kind=kind, shape=shape, colours=colours)


def random_height_m(chance: RandomGenerator, mark: Mark) -> float:
    return typical_height_m(mark) * chance.scale(0.7, 1.45)


def draw_mark(chance: RandomGenerator, mark: Mark, unit_px: float) -> Sprite:
    """`mark` must be complete."""
    sketch = Sketch(chance, 1.5, 1.02, unit_px)
    _PAINTERS[mark.shape](sketch, paint(chance, mark.colours[0]), mark.colours)
    if chance.odds(0.7):
        fouling = chance.uniform(0.02, 0.1 if mark.kind == "buoy" else 0.35)
        sketch.band(0, fouling, paint(chance, "black", "brown", "leaf") * 0.7, chance.uniform(0.4, 0.95))
    sketch.mottle(chance.scale(0.04, 0.35), 1.4, (unit_px / 200, unit_px / 200 * chance.scale(1, 4)))
    return sketch.sprite()


def _livery(sketch: Sketch, colours: Colours, top: float, radius: float) -> None:
    """Paints the rest of the scheme, and perhaps a number, on a body of the first colour."""
    chance = sketch.chance
    if colours in _STRIPED and chance.odds(0.7):
        x = chance.uniform(-0.5, 0.2) * radius
        second = paint(chance, colours[1])
        sketch.polygon([(x, 0), (x + radius * 0.6, 0), (radius * 0.15, top * 0.8), (-radius * 0.15, top * 0.8)], second)
        return
    for index, name in enumerate(colours[1:], start=1):
        upper = top * (1 - index / len(colours))
        sketch.band(upper - top / len(colours), upper, paint(chance, name), 0.92)
    if chance.odds(0.25):
        y = chance.uniform(0.3, 0.8) * top
        sketch.band(
            y, y + chance.uniform(0.03, 0.12), paint(chance, "white", "white", "black"), chance.uniform(0.3, 0.9)
        )


def _topmark(sketch: Sketch, y: float, colour: np.ndarray, colours: Colours) -> None:
    """A staff from `y` to the top, with the topmark that goes with the scheme, or a lantern."""
    chance = sketch.chance
    size = min(1 - y, chance.uniform(0.07, 0.18))
    sketch.strut((0, y), (0, 0.97), chance.uniform(0.01, 0.03), colour if chance.odds(0.6) else paint(chance, "grey"))
    if chance.odds(0.3):
        sketch.drum(1 - size, 1, size * 0.3, size * 0.2, paint(chance, "white", "grey", "black", colours[0]))
    elif colours in _CARDINALS:
        size = min(size, (1 - y) / 2)
        for top, points_up in zip((1, 1 - size * 1.1), _CARDINALS[colours], strict=True):
            radii = (size * 0.55, 0) if points_up else (0, size * 0.55)
            sketch.drum(top - size, top, radii[0], radii[1], paint(chance, "black"))
    elif colours in (("red", "white"), ("black", "red", "black")):
        for ball in range(len(colours) - 1):
            sketch.blob(0, 1 - size * (0.4 + 0.9 * ball), size * 0.4, size * 0.4, colour)
    elif colours[-1] == "yellow":
        for side in (-1, 1):
            sketch.strut((side * size / 2, 1 - size), (-side * size / 2, 1), size / 5, colour)
    else:  # Regions A and B put the can and the cone on opposite colours.
        sketch.drum(1 - size, 1, size * 0.45, size * chance.choice([0, 0.45]), colour)


def _simple_buoy(taper: tuple[float, float], radii: tuple[float, float]) -> Painter:
    def draw(sketch: Sketch, colour: np.ndarray, colours: Colours) -> None:
        chance = sketch.chance
        top = 1.0 if chance.odds(0.6) else chance.uniform(0.6, 0.85)
        radius, shoulder = chance.scale(*radii) * top, chance.uniform(0.1, 0.65) * top
        sketch.drum(0, shoulder, radius, radius, colour)
        sketch.drum(shoulder, top, radius * chance.uniform(0.8, 1), radius * chance.uniform(*taper), colour)
        if chance.odds(0.4):
            collar = radius * chance.uniform(1.2, 2)
            sketch.drum(0, chance.uniform(0.08, 0.25), collar, collar * chance.uniform(0.7, 1), colour)
        _livery(sketch, colours, top, radius)
        if top < 1:
            _topmark(sketch, top, colour, colours)

    return draw


def _round_buoy(stretch: tuple[float, float]) -> Painter:
    def draw(sketch: Sketch, colour: np.ndarray, colours: Colours) -> None:
        top = sketch.chance.uniform(0.4, 0.85)
        radius = min(0.72, top * 0.6 * sketch.chance.uniform(*stretch))
        sketch.blob(0, top * 0.4, radius, top * 0.6, colour * 0.75)
        sketch.blob(radius * sketch.chance.uniform(-0.2, 0.2), top * 0.5, radius * 0.75, top * 0.47, colour)
        _livery(sketch, colours, top, radius)
        _topmark(sketch, top, colour, colours)

    return draw


def _pillar(sketch: Sketch, colour: np.ndarray, colours: Colours, radii: tuple[float, float] = (0.14, 0.42)) -> None:
    chance = sketch.chance
    radius, deck, top = chance.scale(*radii), chance.uniform(0.07, 0.22), chance.uniform(0.6, 0.92)
    sketch.drum(0, deck, radius * chance.uniform(0.85, 1), radius, colour * chance.uniform(0.7, 1))
    sketch.drum(deck, deck + chance.uniform(0.01, 0.12), radius, radius * chance.uniform(0.25, 0.6), colour * 1.1)
    if chance.odds(0.5):
        foot = radius * chance.uniform(0.5, 0.85)
        head = foot * chance.uniform(0.2, 0.8)
        sketch.lattice((0, deck), (0, top), foot, head, chance.uniform(0.012, 0.03), colour)
    else:
        foot = radius * chance.uniform(0.2, 0.6)
        head = foot * chance.uniform(0.5, 1.1)
        sketch.drum(deck, top, foot, head, colour)
    for _ in range(chance.randint(0, 3)):  # radar reflectors, day plates and solar panels
        y0 = chance.uniform(deck + 0.1, top - 0.1)
        y1, width = min(top, y0 + chance.uniform(0.08, 0.3)), foot + (head - foot) * (y0 - deck) / (top - deck)
        plate = colour * chance.uniform(0.6, 1.1) if chance.odds(0.75) else paint(chance, "black", "white", "grey")
        offset = chance.uniform(-1, 1) * width if chance.odds(0.3) else 0.0
        width *= chance.uniform(0.6, 1.6) if offset == 0 else 0.5
        sketch.drum(y0, y1, width, width * chance.uniform(0.6, 1.1), plate, offset)
    _livery(sketch, colours, top, radius)
    if chance.odds(0.3):
        sketch.railing(-head * 1.4, head * 1.4, top, 0.06, 0.01, colour)
    _topmark(sketch, top, colour, colours)


def _dayboard(sketch: Sketch, size: float, colour: np.ndarray) -> None:
    chance = sketch.chance
    half, x = size / 2 * chance.uniform(0.35, 1), chance.gauss(0, size * 0.06)
    corners: list[tuple[float, float]] = chance.choice(
        [
            [(-1, -1), (1, -1), (0, 1)],
            [(-1, -1), (1, -1), (1, 1), (-1, 1)],
            [(0, -1), (1, 0), (0, 1), (-1, 0)],
            [(-0.7, -1), (0.7, -1), (0.7, 1), (-0.7, 1)],
        ]
    )
    centre = 1 - size / 2 - (chance.uniform(0, 0.12) if chance.odds(0.4) else 0)
    for inset, shade in ((1, colour), (0.7, colour * chance.uniform(0.7, 1.2))):
        sketch.polygon([(x + u * half * inset, centre + v * size / 2 * inset) for u, v in corners], shade)
    if chance.odds(0.4):
        sketch.blob(x, centre, half * 0.25, size * 0.15, paint(chance, "white", "black"))


def _stake(sketch: Sketch, colour: np.ndarray, colours: Colours) -> None:
    chance = sketch.chance
    post = paint(chance, "brown", "black", "grey", "white") if chance.odds(0.75) else colour
    radius = chance.uniform(0.018, 0.065)
    sketch.drum(0, chance.uniform(0.85, 1), radius, radius * 0.9, post)
    if chance.odds(0.2):
        for side in (-1, 1):
            sketch.strut((side * chance.uniform(0.08, 0.2), 0), (0, 0.65), radius * 1.8, post)
    if chance.odds(0.8):
        _dayboard(sketch, chance.uniform(0.16, 0.42), colour)
    else:
        _topmark(sketch, 0.75, colour, colours)


def _platform(sketch: Sketch, y: float, radius: float, colour: np.ndarray) -> None:
    chance = sketch.chance
    sketch.block(-radius, radius, y - chance.uniform(0.02, 0.09), y, colour * chance.uniform(0.5, 1))
    if chance.odds(0.65):
        sketch.railing(-radius, radius, y, min(1 - y, chance.uniform(0.06, 0.22)), chance.uniform(0.008, 0.025), colour)


def _pile(sketch: Sketch, colour: np.ndarray, colours: Colours) -> None:
    """A single pile or a dolphin, bare or with a platform, a cap or a sign."""
    chance = sketch.chance
    top = chance.uniform(0.88, 1) if chance.odds(0.6) else chance.uniform(0.5, 0.85)
    body = colour if top > 0.87 or chance.odds(0.3) else paint(chance, "brown", "black", "grey", "white")
    if chance.odds(0.6):
        radius = chance.scale(0.06, 0.3)
        sketch.drum(0, top, radius, radius * chance.uniform(0.9, 1), body)
    else:
        spread, thickness = chance.uniform(0.1, 0.33), chance.uniform(0.05, 0.14)
        radius = spread * chance.uniform(0.2, 0.9)
        for side in np.linspace(-1, 1, chance.randint(2, 5)):
            foot, head = side * spread, side * radius
            corners = [(foot - thickness / 2, 0), (foot + thickness / 2, 0), (head + thickness / 2, top)]
            sketch.polygon([*corners, (head - thickness / 2, top)], body * chance.uniform(0.6, 1.15))
        y = chance.uniform(0.2, 0.7) * top
        sketch.strut((-spread * 0.8, y), (spread * 0.8, y), 0.04, body)
    if chance.odds(0.35):
        sketch.band(top * chance.uniform(0.45, 0.9), top, paint(chance, "white", "white", "yellow", "black"), 0.85)
    for _ in range(chance.choice([0, 0, 1, 2, 3])):  # bollards, brackets and birds
        x, y = chance.uniform(-1.4, 1.4) * radius, chance.uniform(0.55, 1) * top
        sketch.strut((0, y), (x, y), 0.03, body)
        sketch.strut((x, y), (x, min(1, y + chance.uniform(0.03, 0.15))), chance.uniform(0.02, 0.05), body)
    if top < 0.87:
        if chance.odds(0.7):
            _platform(sketch, top, min(0.5, radius + chance.uniform(0.05, 0.25)), body)
        if chance.odds(0.4):
            _dayboard(sketch, chance.uniform(0.6, 1) * (1 - top), colour)
        _topmark(sketch, top, colour, colours)


def _tower(sketch: Sketch, colour: np.ndarray, colours: Colours, solid: float = 1.0) -> None:
    """A light on a caisson or on a piled deck."""
    chance = sketch.chance
    deck, half, top = chance.uniform(0.1, 0.4), chance.scale(0.1, 0.5), chance.uniform(0.72, 0.9)
    base = colour if chance.odds(0.4) else paint(chance, "grey", "brown", "black")
    if chance.odds(0.75):
        for x in np.linspace(-0.85, 0.85, chance.randint(2, 3 + int(half * 8))) * half:
            sketch.strut((x * chance.uniform(1, 1.15), 0), (x, deck), chance.uniform(0.025, 0.06), base * 0.7)
    else:
        sketch.drum(0, deck, half, half * chance.uniform(0.7, 1), base)
    _platform(sketch, deck, half, base)
    radius = min(half * 0.8, chance.scale(0.03, 0.16))
    if chance.odds(solid):
        sketch.drum(deck, top, radius, radius * chance.uniform(0.65, 1), colour)
    else:
        sketch.lattice((0, deck), (0, top), radius * 1.2, radius * chance.uniform(0.4, 1), 0.016, colour)
    if len(colours) > 1:
        _livery(sketch, colours, top, radius)
    _platform(sketch, top, radius + chance.uniform(0.01, 0.07), colour if chance.odds(0.7) else any_paint(chance))
    if chance.odds(0.3):
        _dayboard(sketch, chance.uniform(0.15, 0.3), colour)
    _topmark(sketch, top, colour, colours)


def _trestle(sketch: Sketch, colour: np.ndarray, colours: Colours) -> None:
    """Raking legs under a deck, with a hut, a slatted board or a short mast on it."""
    chance = sketch.chance
    deck, spread, legs = chance.uniform(0.4, 0.8), chance.uniform(0.15, 0.5), paint(chance, "black", "grey", "brown")
    waist, half = spread * chance.uniform(0.3, 1), min(0.65, spread * chance.uniform(0.6, 1.6))
    for side in np.linspace(-1, 1, chance.randint(2, 5)):
        sketch.strut((side * spread, 0), (side * waist, deck), chance.uniform(0.04, 0.14), chance.vary(legs, 0.02, 0.3))
    for y in (chance.uniform(0, deck * 0.7) for _ in range(chance.randint(0, 2))):
        sketch.block(-spread, spread, y, y + chance.uniform(0.02, 0.12), legs * chance.uniform(0.6, 1.4))
    _platform(sketch, deck, half, legs if chance.odds(0.6) else colour)
    head, width = chance.weighted({"hut": 3, "slats": 2, "mast": 4}), half * chance.uniform(0.3, 0.8)
    if head == "hut":
        sketch.block(-width, width, deck, deck + (1 - deck) * 0.7, colour)
    elif head == "slats":
        for x in np.linspace(-width, width, 5):
            sketch.strut((x, deck), (x * 0.7, 1), width * 0.35, colour)
    _topmark(sketch, deck, colour, colours)


def _withy(sketch: Sketch, colour: np.ndarray, colours: Colours) -> None:
    chance, wood = sketch.chance, paint(sketch.chance, "brown", "black")
    sketch.strut((0, 0), (0, 0.9), chance.uniform(0.025, 0.05), wood)
    for _ in range(chance.randint(5, 14)):
        sketch.strut((0, chance.uniform(0.6, 0.8)), (chance.gauss(0, 0.08), chance.uniform(0.85, 1)), 0.015, wood)


def _either(usual: Painter, other: Painter, odds: float) -> Painter:
    return lambda sketch, colour, colours: (other if sketch.chance.odds(odds) else usual)(sketch, colour, colours)


_PAINTERS: dict[str, Painter] = {
    "can": _simple_buoy((0.8, 1.0), (0.14, 0.36)),
    "conical": _simple_buoy((0.03, 0.45), (0.15, 0.4)),
    "spar": _simple_buoy((0.4, 1.0), (0.04, 0.11)),
    "cairn": _simple_buoy((0.2, 0.5), (0.25, 0.36)),
    "spherical": _round_buoy((0.9, 1.1)),
    "barrel": _round_buoy((1.3, 1.7)),
    "pillar": _pillar,
    "superbuoy": partial(_pillar, radii=(0.4, 0.65)),
    "stake": _stake,
    "withy": _withy,
    "pile": _either(_pile, _trestle, 0.15),
    "tower": _tower,
    "lattice": _either(partial(_tower, solid=0.4), _trestle, 0.3),
}
