"""The vessel's own deck as a camera on board sees it, one unit tall."""

import itertools

import numpy as np

from vision_chart_assoc.simulation.random_generator import RandomGenerator
from vision_chart_assoc.simulation.rendering.paints import any_paint, paint
from vision_chart_assoc.simulation.rendering.sprite import Point, Sketch, Sprite


def draw_deck(rng: RandomGenerator, unit_px: float) -> Sprite:
    """A pointed, round or square bow in perspective, with its sides, seams, gear, ropes and rails."""
    half = rng.uniform(0.8, 2.6)
    sketch = Sketch(rng, half * 2.1, 1.0, unit_px)
    railed = rng.bernoulli(0.5)
    stem = rng.uniform(0.45, 0.8) if railed else rng.uniform(0.85, 0.98)
    nose = half * rng.choice([0.02, rng.uniform(0.05, 0.6)])
    fullness = rng.uniform(1, 2.2)
    starboard = [(nose + (half - nose) * (1 - along**fullness), stem * along) for along in np.linspace(0, 1, 9)]
    edge = [*starboard, *((-x, y) for x, y in reversed(starboard))]
    hull = paint(rng, "white", "grey", "grey") if rng.bernoulli(0.6) else any_paint(rng)
    sketch.polygon(edge, hull)
    inset = 1.0
    for _ in range(rng.randint(1, 5)):  # gunwale, lining and floor
        inset *= rng.uniform(0.75, 0.97)
        shade = hull * rng.log_uniform(0.45, 1.2) if rng.bernoulli(0.8) else any_paint(rng)
        sketch.polygon([(x * inset, y * inset**0.7) for x, y in edge], shade)

    def on_deck(across: float, along: float) -> Point:
        """`across` is from -1 to 1, and `along` from 0 at the camera to 1 at the stem."""
        return across * inset * (nose + (half - nose) * (1 - along**fullness)), stem * along * inset**0.7

    seam = hull * rng.log_uniform(0.15, 0.8)
    for across in np.linspace(-1, 1, rng.choice([0, 2, 3, 5, 12])):
        sketch.strut(on_deck(across, 0), on_deck(across, 1), rng.uniform(0.004, 0.012), seam)
    for along in (rng.random() for _ in range(rng.randint(0, 3))):
        sketch.strut(on_deck(-1, along), on_deck(1, along), rng.log_uniform(0.005, 0.05), seam)
    for _ in range(rng.randint(0, 10)):
        _gear(sketch, on_deck(rng.uniform(-1, 1), rng.uniform(0, 0.9)), hull)
    if railed:
        _rails(sketch, edge, 0.98 - stem)
    sketch.mottle(rng.uniform(0.03, 0.2), 2.0, (6, 6))
    sketch.mottle(rng.uniform(0.01, 0.1), 0.8, (1, 1))
    return sketch.sprite()


def _gear(sketch: Sketch, foot: Point, hull: np.ndarray) -> None:
    rng = sketch.rng
    x, y = foot
    size = rng.log_uniform(0.02, 0.14)
    colour = hull * rng.log_uniform(0.4, 1.2) if rng.bernoulli(0.5) else any_paint(rng)
    kind = rng.choice(["hatch", "post", "fender", "rope"])
    if kind == "hatch":
        sketch.block(x - size * 1.5, x + size * 1.5, y, y + size, colour)
    elif kind == "post":
        sketch.drum(y, y + size * rng.uniform(1, 3), size / 2, size / 2, colour, x)
    elif kind == "fender":
        sketch.blob(x, y, size * rng.uniform(0.4, 1), size, colour)
    else:
        turns = np.cumsum([rng.gauss(0.5, 0.5) for _ in range(rng.randint(6, 25))])
        path = np.cumsum(np.column_stack([np.cos(turns), np.sin(turns) / 2]) * 0.04, axis=0) + foot
        for start, end in itertools.pairwise(path.tolist()):
            sketch.strut(start, end, 0.01, colour)


def _rails(sketch: Sketch, edge: list[Point], height: float) -> None:
    rng = sketch.rng
    steel = paint(rng, "grey", "white", "white", "black")
    thickness = rng.uniform(0.012, 0.035)
    for level in rng.choice([(1.0,), (0.5, 1.0)]):
        for (x0, y0), (x1, y1) in itertools.pairwise(edge):
            sketch.strut((x0, y0 + height * level), (x1, y1 + height * level), thickness, steel * rng.uniform(0.6, 1.1))
    for x, y in edge[:: rng.randint(2, 4)]:
        sketch.strut((x * 0.95, y), (x, y + height), thickness, steel)
