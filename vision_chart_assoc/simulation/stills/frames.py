"""Whole frames from random cameras, with marks at their true size for their range."""

import math
from dataclasses import replace

from vision_chart_assoc.chart.mark import Mark
from vision_chart_assoc.geometry.attitude import Attitude
from vision_chart_assoc.geometry.camera import Camera
from vision_chart_assoc.geometry.view import Mount, View
from vision_chart_assoc.simulation.objects.marks import complete, random_height_m
from vision_chart_assoc.simulation.random_generator import RandomGenerator
from vision_chart_assoc.simulation.rendering.photograph import Exposure, Photograph
from vision_chart_assoc.simulation.rendering.sensor import random_sensor
from vision_chart_assoc.simulation.rendering.weather import any_weather
from vision_chart_assoc.simulation.stills.scenery import Scenery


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
    props, shore_px = scenery.background(window)
    props += scenery.clutter(window, shore_px)
    crowded = rng.bernoulli(0.35)
    channel_rad = window.azimuth_rad + rng.uniform(-0.3, 0.3) * window.width / window.focal_px
    for _ in range(round(rng.log_uniform(4, 22)) if crowded else rng.randint(0, 4)):
        mark = complete(rng, Mark("", 0.0, 0.0))
        height_px = rng.log_uniform(2.5 if crowded else 5, 50) if rng.bernoulli(0.88) else rng.log_uniform(50, 400)
        drop_px = height_px * window.eye_m / (random_height_m(rng, mark) * math.exp(rng.gauss(0, 0.45)))
        prop = scenery.mark(window, drop_px, height_px, mark)
        if crowded:  # along the two sides of a channel, so that the far ones close up
            side_m = rng.choice([-1, 1]) * rng.uniform(10, 50)
            prop = replace(prop, azimuth_rad=channel_rad + math.atan(side_m / prop.range_m))
        props += scenery.company(window, prop)
    weather = any_weather(rng)
    sensor = random_sensor(rng)
    taken = exposure.take(weather, props)
    return replace(taken, picture=sensor.expose(rng, taken.picture, weather))
