"""Land, harbour works and foregrounds, each one unit tall."""

import cv2
import numpy as np

from vision_chart_assoc.simulation.objects.craft import draw_mast, draw_person
from vision_chart_assoc.simulation.random_generator import RandomGenerator
from vision_chart_assoc.simulation.rendering.noise import any_noise
from vision_chart_assoc.simulation.rendering.paints import any_paint, paint
from vision_chart_assoc.simulation.rendering.sprite import Sketch, Sprite


def draw_coast(rng: RandomGenerator, unit_px: float) -> Sprite:
    """Wooded hills, a beach, a town or a marina, tapering to the water at both ends."""
    half = rng.uniform(7, 12)
    sketch = Sketch(rng, half * 2, 1.0, unit_px)
    xs = np.linspace(-half, half, sketch.texture.shape[1] // 2)
    ridge = np.zeros_like(xs)
    wooded = rng.bernoulli(0.75)
    for relief in sorted((rng.uniform(0.1, 0.65) for _ in range(rng.randint(1, 3))), reverse=True):
        hills = any_noise(rng, (1, len(xs)), 2.0, (rng.log_uniform(2, 8), 1))[0] * rng.uniform(0.05, 0.3)
        crowns = any_noise(rng, (1, len(xs)), 0.8, (rng.log_uniform(1, 3), 1))[0] * rng.uniform(0, 0.03)
        ridge = np.clip(relief * (1 + hills) + crowns, 0.02, 1) * np.clip(
            (half - abs(xs)) / rng.log_uniform(0.3, 3), 0, 1
        )
        ground = paint(rng, "leaf") if wooded else paint(rng, "leaf", "sand", "grey", "brown")
        sketch.polygon(list(zip(xs.tolist(), ridge.tolist(), strict=True)), ground)
    sketch.mottle(rng.uniform(0.1, 0.5), rng.choice([0.8, 1.4]), (rng.log_uniform(1, 3), rng.log_uniform(1, 2.5)))
    if rng.bernoulli(0.6):
        sketch.band(0, rng.uniform(0.01, 0.09), paint(rng, "sand", "grey", "black"), rng.uniform(0.4, 0.9))
    storey = rng.log_uniform(0.03, 0.2)
    buildings_and_trees = int(rng.log_uniform(3, 400)) if rng.bernoulli(0.75) else 0
    for _ in range(buildings_and_trees):
        at = rng.randrange(len(xs) // 20, len(xs) * 19 // 20)
        if rng.bernoulli(0.8):
            _building(sketch, xs[at], ridge[at] * rng.random() ** 2 * 0.8, storey)
        else:
            sketch.blob(xs[at], storey * rng.random(), storey * 0.8, storey * rng.log_uniform(0.5, 1.3), ground * 0.8)
    masts = int(rng.log_uniform(2, 60)) if rng.bernoulli(0.55) else 0
    for _ in range(masts):
        draw_mast(sketch, rng.uniform(-0.9, 0.9) * half, 0.02, rng.log_uniform(0.12, 0.95))
    sketch.mottle(0.12, 0.8, (1, 1))
    return sketch.sprite()


def draw_city(rng: RandomGenerator, unit_px: float) -> Sprite:
    """Towers and blocks of flats above a sea wall."""
    half = rng.uniform(2, 8)
    sketch = Sketch(rng, half * 2, 1.0, unit_px)
    storey = rng.log_uniform(0.025, 0.09)
    for top in sorted((rng.random() ** 2 * 0.9 + 0.1 for _ in range(int(half * rng.uniform(3, 14)))), reverse=True):
        left = rng.triangular(-half, half * 0.9)
        right = left + rng.log_uniform(0.08, 0.5)
        wall = paint(rng, "white", "grey", "grey", "sand", "blue", "brown")
        glass = wall * rng.uniform(0.3, 0.85)
        sketch.block(left, right, 0, top, wall)
        sketch.block(right - (right - left) * rng.uniform(0, 0.4), right, 0, top, wall * 0.65)
        for level in np.arange(storey, top - storey / 2, storey):
            sketch.strut((left, level), (right, level), storey * 0.35, glass)
        for column in np.linspace(left, right, rng.randint(0, 6)):
            sketch.strut((column, 0), (column, top - storey), storey * 0.3, wall)
    foot = paint(rng, "leaf", "grey")
    for x in np.arange(-half * 0.97, half * 0.97, 0.06):
        sketch.blob(x, 0.02, 0.07, rng.uniform(0.02, 0.08), rng.vary(foot))
    sketch.mottle(0.12, 1.4, (1, 1))
    return sketch.sprite()


def draw_bank(rng: RandomGenerator, unit_px: float) -> Sprite:
    """Trees, bushes and reeds close by, perhaps above a wall."""
    half = rng.uniform(3, 6)
    sketch = Sketch(rng, half * 2, 1.0, unit_px)
    leaf = paint(rng, "leaf") * rng.log_uniform(0.8, 2)
    for reach in (0.85, 0.55, 0.2):
        for x in (rng.uniform(-0.9, 0.9) * half for _ in range(int(half * 7))):
            top = reach * rng.uniform(0.4, 1)
            crown = rng.vary(leaf, 0.12, 0.3)
            sketch.block(x - 0.15, x + 0.15, 0, top * 0.7, crown * 0.35)
            for _ in range(25):
                size = rng.uniform(0.015, 0.06)
                sketch.blob(rng.gauss(x, 0.11), top * rng.uniform(0.2, 1.1), size, size, rng.vary(crown, 0.02, 0.35))
    sketch.mottle(rng.uniform(0.25, 0.6), 0.8, (1, rng.choice([1, 1, 4])))
    if rng.bernoulli(0.5):
        sketch.band(0, rng.uniform(0.03, 0.25), paint(rng, "grey", "sand", "brown"), 0.85)
    sketch.band(0, rng.uniform(0.01, 0.05), paint(rng, "black"), 0.7)
    return sketch.sprite()


def draw_quay(rng: RandomGenerator, unit_px: float) -> Sprite:
    """A wall, a jetty or a breakwater, with lamp posts, rails, stores and people."""
    half = rng.uniform(1.5, 6)
    sketch = Sketch(rng, half * 2.05, 1.0, unit_px)
    deck = rng.uniform(0.12, 0.55)
    stone = paint(rng, "brown", "grey", "black", "sand")
    style = rng.choice(["wall", "wall", "jetty", "rocks"])
    bottom = deck * 0.75 if style == "jetty" else 0
    top = deck * 0.6 if style == "rocks" else deck
    sketch.block(-half, half, bottom, top, stone)
    if style == "rocks":
        for _ in range(int(half * 60)):
            size = deck * rng.uniform(0.08, 0.25)
            x = rng.uniform(-half, half)
            y = deck * rng.random() * 0.8
            sketch.blob(x, y, size * 1.4, size, rng.vary(stone, 0.02, 0.4))
    else:
        pitch = deck * rng.uniform(0.25, 1.1)
        proud = rng.uniform(0.95, 1.25)
        radius = pitch * rng.uniform(0.1, 0.35)
        fender = stone * rng.log_uniform(0.3, 1.5)
        for x in np.arange(-half, half, pitch):
            sketch.drum(0, deck * proud, radius, radius, fender, x)
    sketch.band(0, deck * rng.uniform(0.1, 0.5), paint(rng, "black"), 0.6)
    if rng.bernoulli(0.4):
        sketch.railing(-half, half, deck, rng.uniform(0.05, 0.15), 0.01, any_paint(rng))
    for _ in range(rng.randint(0, 16)):
        x = rng.uniform(-0.9, 0.9) * half
        kind = rng.random()
        if kind < 0.3:
            draw_mast(sketch, x, deck, rng.uniform(deck + 0.15, 1))
        elif kind < 0.5:
            draw_person(sketch, x, deck, rng.uniform(0.12, 0.3))
        else:
            _building(sketch, x, deck, rng.log_uniform(0.04, 0.25))
    sketch.mottle(rng.uniform(0.15, 0.5), 1.4, (0.6, rng.log_uniform(0.6, 2)))
    return sketch.sprite()


def draw_breakwater(rng: RandomGenerator, unit_px: float) -> Sprite:
    half = rng.uniform(4, 14)
    sketch = Sketch(rng, half * 2, 1.0, unit_px)
    sketch.polygon([(-half, 0), (1.5 - half, 0.9), (half - 1.5, 0.9), (half, 0)], paint(rng, "grey", "brown", "sand"))
    sketch.band(0, rng.uniform(0.1, 0.4), paint(rng, "black"), 0.6)
    sketch.mottle(rng.uniform(0.1, 0.6), 0.8, (4, 3))
    return sketch.sprite()


def draw_gangway(rng: RandomGenerator, unit_px: float) -> Sprite:
    """A catwalk, a pipe or a floating boom, as runs from one pile to the next."""
    half = rng.uniform(1, 4)
    sketch = Sketch(rng, half * 2, 1.0, unit_px)
    steel = paint(rng, "black", "grey", "brown", "white")
    deck = rng.uniform(0.15, 0.72)
    sketch.block(-half, half, deck - rng.uniform(0.04, 0.15), deck, steel)
    if rng.bernoulli(0.6):
        sketch.railing(-half, half, deck, rng.uniform(0.1, 0.27), 0.02, steel)
    return sketch.sprite()


def draw_rigging(rng: RandomGenerator, unit_px: float) -> Sprite:
    """Stays and aerials just in front of the camera."""
    sketch = Sketch(rng, 2, 1.0, unit_px)
    wire = paint(rng, "white", "grey", "black")
    for _ in range(rng.randint(1, 3)):
        foot = (rng.uniform(-0.6, 0.6), 0)
        head = (rng.uniform(-0.9, 0.9), 1)
        sketch.strut(foot, head, rng.log_uniform(0.006, 0.025), wire)
    return sketch.sprite()


def draw_bush(rng: RandomGenerator, unit_px: float) -> Sprite:
    """Foliage with stray shoots, as on a near bank."""
    half = rng.uniform(0.6, 3)
    sketch = Sketch(rng, half * 2, 1.0, unit_px)
    leaf = paint(rng, "leaf")
    rows, columns = sketch.texture.shape[:2]
    mound = np.linspace(-0.8, 1, rows)[:, None] - np.linspace(-1, 1, columns) ** 2 * 1.2
    ragged = any_noise(rng, (rows, columns), rng.choice([0.8, 1.4]), (rng.log_uniform(1, 3),) * 2)
    cover = (mound + ragged * rng.uniform(0.1, 0.3) > 0).astype(np.uint8)
    sketch.block(-half, half, 0, 1, leaf)
    sketch.texture = cv2.bitwise_and(sketch.texture, sketch.texture, mask=cover)
    for _ in range(rng.randint(0, 25)):
        x = rng.uniform(-0.7, 0.7) * half
        lean = rng.gauss(0, 0.15)
        top = rng.uniform(0.4, 0.97)
        sketch.strut((x, 0), (x + lean, top), 0.008, leaf * 0.6)
        for along in (rng.uniform(0.4, 1) for _ in range(10)):
            sketch.blob(x + lean * along + rng.gauss(0, 0.025), top * along, 0.02, 0.015, rng.vary(leaf))
    sketch.mottle(rng.uniform(0.3, 0.6), 0.8, (2, 2))
    return sketch.sprite()


def draw_bow(rng: RandomGenerator, unit_px: float) -> Sprite:
    """The vessel's own foredeck, with its pulpit and fittings."""
    half = rng.uniform(1.5, 3)
    sketch = Sketch(rng, half * 2, 1.0, unit_px)
    deck = any_paint(rng)
    steel = paint(rng, "grey", "white", "black")
    stem = rng.uniform(0.4, 0.7)
    edge = [(u * half, stem * (1 - abs(u) ** 1.6)) for u in np.linspace(-1, 1, 13)]
    sketch.polygon(edge, deck)
    sketch.polygon([(x * 0.88, y * 0.88) for x, y in edge], deck * 0.8)
    if rng.bernoulli(0.75):
        rail = [(x, y + 0.28) for x, y in edge]
        for index in range(1, len(rail)):
            sketch.strut(rail[index - 1], rail[index], 0.02, steel)
            if index % 2 == 0:
                sketch.strut(edge[index], rail[index], 0.018, steel)
    for _ in range(rng.randint(0, 5)):
        x = rng.uniform(-0.4, 0.4) * half
        size = rng.log_uniform(0.03, 0.12)
        sketch.drum(stem * 0.3, stem * 0.3 + size * rng.uniform(1, 5), size, size, any_paint(rng), x)
    sketch.mottle(0.1, 1.4, (2, 2))
    return sketch.sprite()


def _building(sketch: Sketch, x: float, y: float, storey: float) -> None:
    rng = sketch.rng
    half = storey * rng.log_uniform(0.25, 1.8)
    top = y + storey * rng.log_uniform(0.3, 1.8)
    wall = any_paint(rng)
    sketch.block(x - half, x + half, y, top, wall * rng.uniform(0.5, 1))
    if rng.bernoulli(0.4):
        roof = [(x - half * 1.1, top), (x + half * 1.1, top), (x + half * 0.5, top + storey * 0.4)]
        sketch.polygon([*roof, (x - half * 0.5, top + storey * 0.4)], paint(rng, "brown", "grey", "black"))
    if half * sketch.unit_px > 4:
        for level in np.arange(y + storey * 0.2, top - storey * 0.15, storey * 0.45):
            for column in np.arange(x - half * 0.8, x + half * 0.7, storey * 0.4):
                sketch.block(column, column + storey * 0.2, level, level + storey * 0.15, wall * 0.25)
