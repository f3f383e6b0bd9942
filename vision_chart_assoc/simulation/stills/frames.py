"""Whole frames from random cameras, with marks at their true size for their range."""

import math
from dataclasses import replace

import numpy as np

from vision_chart_assoc.geometry.attitude import Attitude
from vision_chart_assoc.geometry.camera import Camera
from vision_chart_assoc.geometry.view import Mount, View
from vision_chart_assoc.simulation.objects.marks import random_height_m
from vision_chart_assoc.simulation.random_generator import RandomGenerator
from vision_chart_assoc.simulation.rendering.panorama import Window
from vision_chart_assoc.simulation.rendering.photograph import Exposure, Photograph
from vision_chart_assoc.simulation.rendering.sensor import random_sensor
from vision_chart_assoc.simulation.stills.scenery import Scenery

_REAL_SHARE = 0.5
"""Of the frames that have a photograph behind them, where there are photographs."""


def random_view(rng: RandomGenerator) -> View:
    width = rng.choice([320, 480, 640, 640, 800, 960])
    height = round(width * rng.uniform(0.3, 0.6))
    field_rad = math.radians(rng.uniform(18, 120) if rng.bernoulli(0.5) else rng.uniform(30, 85))
    camera = Camera.from_field_of_view(width, height, field_rad)
    if rng.bernoulli(0.4):
        barrel = rng.uniform(-0.15, 0.05)
        camera = replace(camera, distortion=(barrel, barrel**2 * 0.6))
    pitch_rad = math.atan(height * rng.uniform(-0.1, 0.3) / camera.fy)
    return View(camera, Mount(rng.log_uniform(1, 30)), Attitude(rng.gauss(0, 0.06), pitch_rad))


def render_still(scenery: Scenery, view: View) -> Photograph:
    rng = scenery.rng
    exposure = Exposure(view)
    window = exposure.window
    stage = scenery.stage(window, _REAL_SHARE, rng.log_uniform(0.6, 1.6))
    props = scenery.clutter(stage)
    crowded = rng.bernoulli(0.35)
    channel_rad = window.azimuth_rad + rng.uniform(-0.3, 0.3) * window.width / window.focal_px
    for _ in range(round(rng.log_uniform(4, 22)) if crowded else rng.randint(0, 4)):
        height_px = rng.log_uniform(2.5 if crowded else 5, 50) if rng.bernoulli(0.88) else rng.log_uniform(50, 400)
        mark, sprite = scenery.any_mark(height_px)
        drop_px = height_px * window.eye_m / (random_height_m(rng, mark) * math.exp(rng.gauss(0, 0.45)))
        prop = scenery.moor(window, mark, sprite, drop_px, height_px)
        if crowded:  # along the two sides of a channel, so that the far ones close up
            side_m = rng.choice([-1, 1]) * rng.uniform(10, 50)
            prop = replace(prop, azimuth_rad=channel_rad + math.atan(side_m / prop.range_m))
        props += scenery.company(window, prop)
    taken = exposure.through_lens(stage.paint(props, scenery.foreground(window)))
    return replace(taken, picture=random_sensor(rng).expose(rng, taken.picture, stage.weather))


def render_scene(scenery: Scenery, size: tuple[int, int], horizon: float) -> tuple[np.ndarray, np.ndarray]:
    """A whole level view of (columns, rows), as BGR bytes, and its segmentation. Banks and decks are common in it.

    `horizon` is 0 at the top of the view, and 1 at the bottom.
    """
    rng = scenery.rng
    columns, rows = size
    focal_px = columns * rng.log_uniform(0.5, 1.6)
    window = Window(columns, rows, focal_px, 0.0, rows * horizon, rng.log_uniform(0.8, 12))
    stage = scenery.stage(window, _REAL_SHARE, rng.log_uniform(0.9, 1.8), marks_matter=False)
    if stage.backdrop:
        stage = replace(stage, backdrop=stage.backdrop.unsure_at_the_shore(columns // 60))
    props = scenery.clutter(stage) if rng.bernoulli(0.5) else []
    if stage.backdrop is None and rng.bernoulli(0.5):
        props += scenery.near_banks(window)
    for height_px in (rng.log_uniform(6, rows / 2) for _ in range(rng.randint(0, 2))):
        drop_px = scenery.drop_px(window, stage.shore_px, height_px)
        props.append(scenery.moor(window, *scenery.any_mark(height_px), drop_px, height_px))
    foreground = [scenery.deck(window, rows + 1)] if rng.bernoulli(0.3) else scenery.foreground(window)
    painting = stage.paint(props, foreground)
    return random_sensor(rng).expose(rng, painting.picture, stage.weather), painting.segmentation
