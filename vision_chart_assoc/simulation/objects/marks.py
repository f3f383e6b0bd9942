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


def complete(rng: RandomGenerator, mark: Mark) -> Mark:
    """The mark, with a random choice for each thing that the chart does not say about its looks."""
    kind = mark.kind if mark.kind in _SHAPES else rng.choice(list(_SHAPES))
    shape = mark.shape if mark.shape in _SHAPES[kind] else rng.weighted(_SHAPES[kind])
    bare = shape == "pile" and rng.bernoulli(0.7)
    if mark.colours:
        colours = mark.colours
    elif bare:
        colours = (rng.choice(["black", "brown", "grey", "white"]),)
    else:
        colours = rng.weighted(_SCHEMES)
    return replace(mark, kind=kind, shape=shape, colours=colours)


def random_height_m(rng: RandomGenerator, mark: Mark) -> float:
    return typical_height_m(mark) * rng.log_uniform(0.7, 1.45)


def draw_mark(rng: RandomGenerator, mark: Mark, unit_px: float) -> Sprite:
    """`mark` must be complete."""
    sketch = Sketch(rng, 1.5, 1.02, unit_px)
    _PAINTERS[mark.shape](sketch, paint(rng, mark.colours[0]), mark.colours)
    if rng.bernoulli(0.7):
        fouling = rng.uniform(0.02, 0.1 if mark.kind == "buoy" else 0.35)
        sketch.band(0, fouling, paint(rng, "black", "brown", "leaf") * 0.7, rng.uniform(0.4, 0.95))
    sketch.mottle(rng.log_uniform(0.04, 0.35), 1.4, (unit_px / 200, unit_px / 200 * rng.log_uniform(1, 4)))
    return sketch.sprite()


def draw_float(rng: RandomGenerator, mark: Mark, unit_px: float) -> Sprite:
    """A squat buoy, wider than it is tall or nearly so: a drum, a dome or a double cone, with bands and an eye."""
    sketch = Sketch(rng, 2.4, 1.02, unit_px)
    colour = paint(rng, mark.colours[0])
    radius = rng.log_uniform(0.35, 1.1)
    top = rng.uniform(0.55, 1)
    waist = top * rng.uniform(0.15, 0.6)
    sketch.drum(0, waist, radius * rng.uniform(0.7, 1), radius, colour * rng.uniform(0.6, 1))
    if rng.bernoulli(0.4):
        sketch.blob(0, waist, radius, top - waist, colour)
    else:
        sketch.drum(waist, top, radius * rng.uniform(0.6, 1), radius * rng.uniform(0.15, 0.9), colour)
    _paint_scheme(sketch, mark.colours, top, radius)
    for y in (rng.uniform(0, top * 0.8) for _ in range(rng.randint(0, 2))):
        sketch.band(y, y + rng.uniform(0.06, 0.2), paint(rng, "white", "black"), rng.uniform(0.5, 0.9))
    sketch.drum(top * 0.9, 1, rng.uniform(0.04, 0.15), rng.uniform(0.03, 0.1), colour * rng.uniform(0.3, 1))
    sketch.mottle(rng.log_uniform(0.04, 0.3), 1.4, (unit_px / 200,) * 2)
    return sketch.sprite()


def _paint_scheme(sketch: Sketch, colours: Colours, top: float, radius: float) -> None:
    """Paints the rest of the scheme, and perhaps a number, on a body of the first colour."""
    rng = sketch.rng
    if colours in _STRIPED and rng.bernoulli(0.7):
        x = rng.uniform(-0.5, 0.2) * radius
        second = paint(rng, colours[1])
        sketch.polygon([(x, 0), (x + radius * 0.6, 0), (radius * 0.15, top * 0.8), (-radius * 0.15, top * 0.8)], second)
        return
    for index, name in enumerate(colours[1:], start=1):
        upper = top * (1 - index / len(colours))
        sketch.band(upper - top / len(colours), upper, paint(rng, name), 0.92)
    if rng.bernoulli(0.25):
        y = rng.uniform(0.3, 0.8) * top
        sketch.band(y, y + rng.uniform(0.03, 0.12), paint(rng, "white", "white", "black"), rng.uniform(0.3, 0.9))


def _topmark(sketch: Sketch, y: float, colour: np.ndarray, colours: Colours) -> None:
    """A staff from `y` to the top, with the topmark that goes with the scheme, or a lantern."""
    rng = sketch.rng
    size = min(1 - y, rng.uniform(0.07, 0.18))
    sketch.strut((0, y), (0, 0.97), rng.uniform(0.01, 0.03), colour if rng.bernoulli(0.6) else paint(rng, "grey"))
    if rng.bernoulli(0.3):
        sketch.drum(1 - size, 1, size * 0.3, size * 0.2, paint(rng, "white", "grey", "black", colours[0]))
    elif colours in _CARDINALS:
        size = min(size, (1 - y) / 2)
        for top, points_up in zip((1, 1 - size * 1.1), _CARDINALS[colours], strict=True):
            base = size * 0.55
            lower_radius, upper_radius = (base, 0) if points_up else (0, base)
            sketch.drum(top - size, top, lower_radius, upper_radius, paint(rng, "black"))
    elif colours in (("red", "white"), ("black", "red", "black")):
        for ball in range(len(colours) - 1):
            sketch.blob(0, 1 - size * (0.4 + 0.9 * ball), size * 0.4, size * 0.4, colour)
    elif colours[-1] == "yellow":
        for side in (-1, 1):
            sketch.strut((side * size / 2, 1 - size), (-side * size / 2, 1), size / 5, colour)
    else:  # Regions A and B put the can and the cone on opposite colours.
        sketch.drum(1 - size, 1, size * 0.45, size * rng.choice([0, 0.45]), colour)


def _simple_buoy(taper: tuple[float, float], radii: tuple[float, float]) -> Painter:
    def draw(sketch: Sketch, colour: np.ndarray, colours: Colours) -> None:
        rng = sketch.rng
        top = 1.0 if rng.bernoulli(0.6) else rng.uniform(0.6, 0.85)
        radius = rng.log_uniform(*radii) * top
        shoulder = rng.uniform(0.1, 0.65) * top
        sketch.drum(0, shoulder, radius, radius, colour)
        sketch.drum(shoulder, top, radius * rng.uniform(0.8, 1), radius * rng.uniform(*taper), colour)
        if rng.bernoulli(0.4):
            collar = radius * rng.uniform(1.2, 2)
            sketch.drum(0, rng.uniform(0.08, 0.25), collar, collar * rng.uniform(0.7, 1), colour)
        _paint_scheme(sketch, colours, top, radius)
        if top < 1:
            _topmark(sketch, top, colour, colours)

    return draw


def _round_buoy(stretch: tuple[float, float]) -> Painter:
    def draw(sketch: Sketch, colour: np.ndarray, colours: Colours) -> None:
        top = sketch.rng.uniform(0.4, 0.85)
        radius = min(0.72, top * 0.6 * sketch.rng.uniform(*stretch))
        sketch.blob(0, top * 0.4, radius, top * 0.6, colour * 0.75)
        sketch.blob(radius * sketch.rng.uniform(-0.2, 0.2), top * 0.5, radius * 0.75, top * 0.47, colour)
        _paint_scheme(sketch, colours, top, radius)
        _topmark(sketch, top, colour, colours)

    return draw


def _pillar(sketch: Sketch, colour: np.ndarray, colours: Colours, radii: tuple[float, float] = (0.14, 0.42)) -> None:
    rng = sketch.rng
    radius = rng.log_uniform(*radii)
    deck = rng.uniform(0.07, 0.22)
    top = rng.uniform(0.6, 0.92)
    sketch.drum(0, deck, radius * rng.uniform(0.85, 1), radius, colour * rng.uniform(0.7, 1))
    sketch.drum(deck, deck + rng.uniform(0.01, 0.12), radius, radius * rng.uniform(0.25, 0.6), colour * 1.1)
    if rng.bernoulli(0.5):
        foot = radius * rng.uniform(0.5, 0.85)
        head = foot * rng.uniform(0.2, 0.8)
        sketch.lattice((0, deck), (0, top), foot, head, rng.uniform(0.012, 0.03), colour)
    else:
        foot = radius * rng.uniform(0.2, 0.6)
        head = foot * rng.uniform(0.5, 1.1)
        sketch.drum(deck, top, foot, head, colour)
    for _ in range(rng.randint(0, 3)):  # radar reflectors, day plates and solar panels
        y0 = rng.uniform(deck + 0.1, top - 0.1)
        y1 = min(top, y0 + rng.uniform(0.08, 0.3))
        width = foot + (head - foot) * (y0 - deck) / (top - deck)
        plate = colour * rng.uniform(0.6, 1.1) if rng.bernoulli(0.75) else paint(rng, "black", "white", "grey")
        offset = rng.uniform(-1, 1) * width if rng.bernoulli(0.3) else 0.0
        width *= rng.uniform(0.6, 1.6) if offset == 0 else 0.5
        sketch.drum(y0, y1, width, width * rng.uniform(0.6, 1.1), plate, offset)
    _paint_scheme(sketch, colours, top, radius)
    if rng.bernoulli(0.3):
        sketch.railing(-head * 1.4, head * 1.4, top, 0.06, 0.01, colour)
    _topmark(sketch, top, colour, colours)


def _dayboard(sketch: Sketch, size: float, colour: np.ndarray) -> None:
    rng = sketch.rng
    half = size / 2 * rng.uniform(0.35, 1)
    x = rng.gauss(0, size * 0.06)
    corners: list[tuple[float, float]] = rng.choice(
        [
            [(-1, -1), (1, -1), (0, 1)],
            [(-1, -1), (1, -1), (1, 1), (-1, 1)],
            [(0, -1), (1, 0), (0, 1), (-1, 0)],
            [(-0.7, -1), (0.7, -1), (0.7, 1), (-0.7, 1)],
        ]
    )
    centre = 1 - size / 2 - (rng.uniform(0, 0.12) if rng.bernoulli(0.4) else 0)
    for inset, shade in ((1, colour), (0.7, colour * rng.uniform(0.7, 1.2))):
        sketch.polygon([(x + u * half * inset, centre + v * size / 2 * inset) for u, v in corners], shade)
    if rng.bernoulli(0.4):
        sketch.blob(x, centre, half * 0.25, size * 0.15, paint(rng, "white", "black"))


def _stake(sketch: Sketch, colour: np.ndarray, colours: Colours) -> None:
    rng = sketch.rng
    post = paint(rng, "brown", "black", "grey", "white") if rng.bernoulli(0.75) else colour
    radius = rng.uniform(0.018, 0.065)
    sketch.drum(0, rng.uniform(0.85, 1), radius, radius * 0.9, post)
    if rng.bernoulli(0.2):
        for side in (-1, 1):
            sketch.strut((side * rng.uniform(0.08, 0.2), 0), (0, 0.65), radius * 1.8, post)
    if rng.bernoulli(0.8):
        _dayboard(sketch, rng.uniform(0.16, 0.42), colour)
    else:
        _topmark(sketch, 0.75, colour, colours)


def _platform(sketch: Sketch, y: float, radius: float, colour: np.ndarray) -> None:
    rng = sketch.rng
    sketch.block(-radius, radius, y - rng.uniform(0.02, 0.09), y, colour * rng.uniform(0.5, 1))
    if rng.bernoulli(0.65):
        sketch.railing(-radius, radius, y, min(1 - y, rng.uniform(0.06, 0.22)), rng.uniform(0.008, 0.025), colour)


def _pile(sketch: Sketch, colour: np.ndarray, colours: Colours) -> None:
    """A single pile or a dolphin, bare or with a platform, a cap or a sign."""
    rng = sketch.rng
    top = rng.uniform(0.88, 1) if rng.bernoulli(0.6) else rng.uniform(0.5, 0.85)
    body = colour if top > 0.87 or rng.bernoulli(0.3) else paint(rng, "brown", "black", "grey", "white")
    if rng.bernoulli(0.6):
        radius = rng.log_uniform(0.06, 0.3)
        sketch.drum(0, top, radius, radius * rng.uniform(0.9, 1), body)
    else:
        spread = rng.uniform(0.1, 0.33)
        thickness = rng.uniform(0.05, 0.14)
        radius = spread * rng.uniform(0.2, 0.9)
        for side in np.linspace(-1, 1, rng.randint(2, 5)):
            foot, head = side * spread, side * radius
            corners = [(foot - thickness / 2, 0), (foot + thickness / 2, 0), (head + thickness / 2, top)]
            sketch.polygon([*corners, (head - thickness / 2, top)], body * rng.uniform(0.6, 1.15))
        y = rng.uniform(0.2, 0.7) * top
        sketch.strut((-spread * 0.8, y), (spread * 0.8, y), 0.04, body)
    if rng.bernoulli(0.35):
        sketch.band(top * rng.uniform(0.45, 0.9), top, paint(rng, "white", "white", "yellow", "black"), 0.85)
    for _ in range(rng.choice([0, 0, 1, 2, 3])):  # bollards, brackets and birds
        x = rng.uniform(-1.4, 1.4) * radius
        y = rng.uniform(0.55, 1) * top
        sketch.strut((0, y), (x, y), 0.03, body)
        sketch.strut((x, y), (x, min(1, y + rng.uniform(0.03, 0.15))), rng.uniform(0.02, 0.05), body)
    if top < 0.87:
        if rng.bernoulli(0.7):
            _platform(sketch, top, min(0.5, radius + rng.uniform(0.05, 0.25)), body)
        if rng.bernoulli(0.4):
            _dayboard(sketch, rng.uniform(0.6, 1) * (1 - top), colour)
        _topmark(sketch, top, colour, colours)


def _tower(sketch: Sketch, colour: np.ndarray, colours: Colours, solid: float = 1.0) -> None:
    """A light on a caisson or on a piled deck."""
    rng = sketch.rng
    deck = rng.uniform(0.1, 0.4)
    half = rng.log_uniform(0.1, 0.5)
    top = rng.uniform(0.72, 0.9)
    base = colour if rng.bernoulli(0.4) else paint(rng, "grey", "brown", "black")
    if rng.bernoulli(0.75):
        for x in np.linspace(-0.85, 0.85, rng.randint(2, 3 + int(half * 8))) * half:
            sketch.strut((x * rng.uniform(1, 1.15), 0), (x, deck), rng.uniform(0.025, 0.06), base * 0.7)
    else:
        sketch.drum(0, deck, half, half * rng.uniform(0.7, 1), base)
    _platform(sketch, deck, half, base)
    radius = min(half * 0.8, rng.log_uniform(0.03, 0.16))
    if rng.bernoulli(solid):
        sketch.drum(deck, top, radius, radius * rng.uniform(0.65, 1), colour)
    else:
        sketch.lattice((0, deck), (0, top), radius * 1.2, radius * rng.uniform(0.4, 1), 0.016, colour)
    if len(colours) > 1:
        _paint_scheme(sketch, colours, top, radius)
    _platform(sketch, top, radius + rng.uniform(0.01, 0.07), colour if rng.bernoulli(0.7) else any_paint(rng))
    if rng.bernoulli(0.3):
        _dayboard(sketch, rng.uniform(0.15, 0.3), colour)
    _topmark(sketch, top, colour, colours)


def _trestle(sketch: Sketch, colour: np.ndarray, colours: Colours) -> None:
    """Raking legs under a deck, with a hut, a slatted board or a short mast on it."""
    rng = sketch.rng
    deck = rng.uniform(0.4, 0.8)
    spread = rng.uniform(0.15, 0.5)
    legs = paint(rng, "black", "grey", "brown")
    waist = spread * rng.uniform(0.3, 1)
    half = min(0.65, spread * rng.uniform(0.6, 1.6))
    for side in np.linspace(-1, 1, rng.randint(2, 5)):
        sketch.strut((side * spread, 0), (side * waist, deck), rng.uniform(0.04, 0.14), rng.vary(legs, 0.02, 0.3))
    for y in (rng.uniform(0, deck * 0.7) for _ in range(rng.randint(0, 2))):
        sketch.block(-spread, spread, y, y + rng.uniform(0.02, 0.12), legs * rng.uniform(0.6, 1.4))
    _platform(sketch, deck, half, legs if rng.bernoulli(0.6) else colour)
    head = rng.weighted({"hut": 3, "slats": 2, "mast": 4})
    width = half * rng.uniform(0.3, 0.8)
    if head == "hut":
        sketch.block(-width, width, deck, deck + (1 - deck) * 0.7, colour)
    elif head == "slats":
        for x in np.linspace(-width, width, 5):
            sketch.strut((x, deck), (x * 0.7, 1), width * 0.35, colour)
    _topmark(sketch, deck, colour, colours)


def _withy(sketch: Sketch, colour: np.ndarray, colours: Colours) -> None:
    rng = sketch.rng
    wood = paint(sketch.rng, "brown", "black")
    sketch.strut((0, 0), (0, 0.9), rng.uniform(0.025, 0.05), wood)
    for _ in range(rng.randint(5, 14)):
        sketch.strut((0, rng.uniform(0.6, 0.8)), (rng.gauss(0, 0.08), rng.uniform(0.85, 1)), 0.015, wood)


def _either(usual: Painter, other: Painter, probability: float) -> Painter:
    """A painter that uses `other` with the given probability."""

    def draw(sketch: Sketch, colour: np.ndarray, colours: Colours) -> None:
        painter = other if sketch.rng.bernoulli(probability) else usual
        painter(sketch, colour, colours)

    return draw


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
