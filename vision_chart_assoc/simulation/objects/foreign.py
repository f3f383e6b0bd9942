"""Looks that the shipped model is never trained on, for trying `vca adapt`: other marks, water and camera."""

from dataclasses import replace

import numpy as np

from vision_chart_assoc.chart.mark import Mark
from vision_chart_assoc.simulation.random_generator import RandomGenerator
from vision_chart_assoc.simulation.rendering.paints import paint
from vision_chart_assoc.simulation.rendering.sensor import Sensor
from vision_chart_assoc.simulation.rendering.sprite import Sketch, Sprite
from vision_chart_assoc.simulation.rendering.weather import Weather


def draw_foreign_mark(rng: RandomGenerator, mark: Mark, unit_px: float) -> Sprite:
    """A cage or a chequered gable on twin floats, or a gantry with a disc."""
    sketch = Sketch(rng, 1.5, 1.02, unit_px)
    colour = paint(rng, mark.colours[0])
    pale = paint(rng, "white")
    half = rng.uniform(0.35, 0.6)
    if mark.kind == "beacon":
        for side in (-1, 1):
            sketch.strut((side * half * 0.8, 0), (side * half * 0.8, 0.98), 0.08, pale)
        sketch.strut((-half * 0.8, 0.96), (half * 0.8, 0.96), 0.08, pale)
        sketch.blob(0, 0.62, half * 0.6, 0.27, colour)
    else:
        for side in (-1, 1):
            sketch.blob(side * half * 0.65, 0.06, half * 0.35, 0.13, pale * 0.8)
        sketch.block(-half, half, 0.16, 0.24, colour)
        if rng.bernoulli(0.5):
            sketch.lattice((0, 0.2), (0, 0.8), half * 0.15, half * 0.8, 0.04, colour)
            sketch.drum(0.78, 1, half * 0.85, half * 0.5, colour)
        else:
            sketch.polygon(
                [(-half * 0.8, 0.24), (half * 0.8, 0.24), (half * 0.8, 0.7), (0, 1), (-half * 0.8, 0.7)], colour
            )
            for x, y in ((-0.8, 0.26), (0, 0.48)):
                sketch.block(x * half, (x + 0.8) * half, y, y + 0.22, pale)
    sketch.mottle(0.15, 1.4, (unit_px / 200,) * 2)
    return sketch.sprite()


def foreign_water(weather: Weather, look: str) -> Weather:
    """Silty, and for `rapids` with a chop so short and steep that it hardly looks like water."""
    silty = replace(weather, water=np.array([0.5, 0.33, 0.16], np.float32), sheen=0.1, mirror=0.0)
    return replace(silty, wave_m=0.3, wave_contrast=0.25, wave_stretch=1.6) if look == "rapids" else silty


def foreign_camera(sensor: Sensor) -> Sensor:
    """One with no infrared filter, that sharpens too much."""
    gains = np.array([1.15, 0.8, 1.1], np.float32)
    return replace(sensor, gains=gains, saturation=0.6, sharpening=2.2, blur_px=(0.9, 0.5), noise=0.015)
