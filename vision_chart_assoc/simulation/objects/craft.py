"""What floats and is not a mark: yachts, launches, ships, paddlers and birds, each one unit tall."""

import cv2
import numpy as np

from vision_chart_assoc.simulation.random_generator import RandomGenerator
from vision_chart_assoc.simulation.rendering.paints import any_paint, paint
from vision_chart_assoc.simulation.rendering.sprite import ALPHA, Sketch, Sprite


def draw_yacht(rng: RandomGenerator, unit_px: float) -> Sprite:
    sketch = Sketch(rng, 1.1, 1.02, unit_px)
    half = rng.uniform(0.12, 0.45)
    freeboard = rng.uniform(0.06, 0.12)
    _hull(sketch, half, freeboard, paint(rng, "white") if rng.bernoulli(0.7) else any_paint(rng))
    sketch.block(-half * 0.45, half * 0.35, freeboard, freeboard + 0.04, any_paint(rng))
    mast = half * 0.15
    spar = paint(rng, "white", "grey", "black", "brown")
    head = mast + rng.gauss(0, 0.06)
    sketch.strut((mast, freeboard), (head, 1), rng.uniform(0.006, 0.016), spar)
    if rng.bernoulli(0.65):
        cloth = paint(rng, "white", "white", "white", "grey") if rng.bernoulli(0.88) else any_paint(rng)
        boom = freeboard + 0.07
        sketch.polygon([(head, 0.98), (mast, boom), (-half * 0.9, boom), (head / 2 - half * 0.5, 0.6)], cloth)
        if rng.bernoulli(0.75):
            jib = [(head, rng.uniform(0.7, 0.95)), (half, freeboard + 0.02), (mast + 0.02, boom)]
            sketch.polygon(jib, cloth * rng.uniform(0.6, 1.1))
    else:
        sketch.strut((mast, freeboard + 0.1), (-half * 0.7, freeboard + 0.1), 0.025, any_paint(rng))
        for end in (-half, half):
            sketch.strut((head, 1), (end, freeboard), 0.004, spar)
    for _ in range(rng.randint(0, 2)):
        draw_person(sketch, rng.uniform(-half, 0), freeboard, 0.1)
    sketch.mottle(0.1, 1.4, (1, 1))
    return sketch.sprite()


def draw_vessel(rng: RandomGenerator, unit_px: float) -> Sprite:
    """Anything with an engine, from a launch to a ship or a crane barge, seen from any side."""
    half = rng.log_uniform(0.4, 3.2)
    sketch = Sketch(rng, half * 2.1, 1.02, unit_px)
    deck = rng.uniform(0.12, 0.4)
    _hull(sketch, half, deck, any_paint(rng))
    if rng.bernoulli(0.4):
        sketch.band(0, deck * rng.uniform(0.15, 0.5), paint(rng, "red", "black", "blue", "brown"))
    for _ in range(int(half * rng.uniform(0, 8))):  # cargo, winches and tanks
        x = rng.uniform(-0.9, 0.7) * half
        size = rng.log_uniform(0.03, 0.25)
        sketch.block(x, min(half, x + size * rng.log_uniform(0.5, 3)), deck, deck + size, any_paint(rng))
    house = paint(rng, "white") if rng.bernoulli(0.7) else any_paint(rng)
    centre = rng.uniform(-0.55, 0.3) * half
    width = half * rng.uniform(0.2, 0.6)
    y = deck
    storeys = rng.randint(1, 4)
    for _ in range(storeys):
        rise = rng.uniform(0.6, 1) * (0.8 - deck) / storeys
        corners = [(centre - width, y), (centre + width, y), (centre + width * 0.85, y + rise)]
        sketch.polygon([*corners, (centre - width, y + rise)], house * rng.uniform(0.7, 1.05))
        pane = rng.uniform(0.04, 0.12)
        for x in np.arange(centre - width * 0.85, centre + width * 0.7, pane):
            sketch.block(x, x + pane * 0.65, y + rise * 0.5, y + rise * 0.75, house * 0.15)
        y += rise
        width *= rng.uniform(0.55, 1)
    if rng.bernoulli(0.5):
        funnel = rng.uniform(0.03, 0.09)
        sketch.drum(y - 0.1, y + 0.14, funnel, funnel * 0.8, any_paint(rng), centre - width)
    for index in range(rng.randint(1, 4)):
        x, foot = (centre, y) if index == 0 else (rng.uniform(-0.9, 0.9) * half, deck)
        draw_mast(sketch, x, foot, 1.0 if index == 0 else rng.uniform(0.5, 1))
    if rng.bernoulli(0.5):
        sketch.railing(-half * 0.95, half * 0.95, deck, rng.uniform(0.04, 0.09), 0.007, any_paint(rng))
    for _ in range(rng.choice([0, 0, 1, 5])):  # fenders, lifebuoys and anchors
        sketch.blob(rng.uniform(-0.8, 0.8) * half, deck * 0.7, 0.03, 0.045, paint(rng, "black", "orange", "white"))
    sketch.mottle(rng.uniform(0.05, 0.35), 1.4, (1, 1))
    return sketch.sprite()


def draw_ship(rng: RandomGenerator, unit_px: float) -> Sprite:
    """A vessel from close by, with the lettering, doors and gear that then show."""
    sprite = draw_vessel(rng, unit_px)
    texture, _ = sprite.reduced(1)
    painted = texture.copy()
    for _ in range(rng.randint(2, 12)):
        at = rng.randrange(sprite.width), round(sprite.height * rng.uniform(0.4, 0.97))
        word = "".join(rng.choices("ABEHIKLMNORTUadeilmnr01478", k=rng.randint(1, 8)))
        ink = (*(paint(rng, "white", "black", "blue", "red", "green", "yellow") * 255).tolist(), 255)
        cv2.putText(painted, word, at, rng.choice([0, 2, 3]), rng.log_uniform(0.3, 1.4), ink, rng.randint(1, 4))
    cv2.copyTo(painted, texture[..., ALPHA].copy(), texture)
    return sprite


def draw_flotsam(rng: RandomGenerator, unit_px: float) -> Sprite:
    """Small things: a paddler, a dinghy, a bird, a pot float."""
    sketch = Sketch(rng, 5, 1.02, unit_px)
    kind = rng.choice(["paddler", "bird", "float"])
    if kind == "paddler":
        half = rng.uniform(0.8, 2.3)
        _hull(sketch, half, rng.uniform(0.15, 0.45), any_paint(rng))
        for _ in range(rng.randint(1, 3)):
            draw_person(sketch, rng.uniform(-0.6, 0.6) * half, 0.1, rng.uniform(0.7, 0.9))
    elif kind == "bird":
        feathers = paint(rng, "white", "black", "grey")
        sketch.blob(0, 0.2, 0.8, 0.35, feathers)
        sketch.strut((0.6, 0.3), (0.7, 0.9), 0.2, feathers)
    else:
        sketch.blob(0, 0.35, rng.uniform(0.65, 1.1), 0.6, paint(rng, "white", "orange", "yellow", "red", "black"))
    return sketch.sprite()


def draw_mast(sketch: Sketch, x: float, foot: float, top: float) -> None:
    """A mast, lamp post or crane: the things most easily taken for a beacon."""
    rng = sketch.rng
    height = top - foot
    colour = paint(rng, "white", "grey", "black", "black", "yellow", "red")
    if rng.bernoulli(0.2):
        tip = (x + rng.uniform(-0.8, 0.8) * height, top)
        sketch.lattice((x, foot), tip, height * 0.05, height * 0.02, height * 0.012, colour)
        sketch.strut(tip, (tip[0], top - height * rng.random()), height * 0.005, colour * 0.4)
        return
    sketch.strut((x, foot), (x, top), height * rng.log_uniform(0.012, 0.06), colour)
    for _ in range(rng.randint(0, 2)):
        y = foot + height * rng.uniform(0.6, 1)
        arm = height * rng.uniform(0.04, 0.2)
        sketch.strut((x - arm * rng.random(), y), (x + arm, y), height * rng.log_uniform(0.01, 0.06), colour)


def draw_person(sketch: Sketch, x: float, foot: float, height: float) -> None:
    rng = sketch.rng
    sketch.block(x - height * 0.09, x + height * 0.09, foot, foot + height * 0.5, paint(rng, "black", "blue", "grey"))
    sketch.blob(x, foot + height * 0.63, height * 0.14, height * 0.22, paint(rng, "red", "black", "white", "orange"))
    sketch.blob(x, foot + height * 0.92, height * 0.07, height * 0.08, paint(rng, "sand", "brown"))


def _hull(sketch: Sketch, half: float, deck: float, colour: np.ndarray) -> None:
    sheer = sketch.rng.uniform(1, 1.35)
    sketch.polygon(
        [(-half * 0.93, 0), (half * 0.82, 0), (half, deck * sheer), (half * 0.5, deck), (-half, deck)], colour
    )
    sketch.band(0, deck * 0.15, colour * 0.3, 0.8)
