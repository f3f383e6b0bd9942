"""Training crops: what a stretch of one horizon band looks like."""

from dataclasses import replace

import numpy as np

from vision_chart_assoc.chart.mark import Mark
from vision_chart_assoc.simulation.panorama import Window, paint_panorama
from vision_chart_assoc.simulation.scenery import Scenery
from vision_chart_assoc.simulation.sensor import random_sensor
from vision_chart_assoc.simulation.weather import random_weather

CROP_ROWS, CROP_COLUMNS = 96, 256
TALLEST_PX = 66


def render_crop(scenery: Scenery) -> tuple[np.ndarray, list[tuple[Mark, np.ndarray, float]]]:
    """A BGR crop, and for each mark of a size that one band should find: its box, and the share of it that shows."""
    chance = scenery.chance
    horizon_row = chance.uniform(12, 68) if chance.odds(0.85) else chance.uniform(-120, 12)
    eye_m = chance.scale(1, 30)
    window = Window(CROP_COLUMNS, CROP_ROWS, chance.scale(900, 3500) / eye_m**0.5, 0.0, horizon_row, eye_m)
    props, shore_px = scenery.background(window)
    props += scenery.clutter(window, shore_px)
    for _ in range(chance.weighted({0: 8, 2: 15, 3: 22, 4: 22, 5: 18, 7: 15})):
        height_px = chance.scale(4, 12) if chance.odds(0.15) else chance.scale(7, TALLEST_PX - 4)
        props += scenery.company(window, scenery.mark(window, scenery.drop_px(window, shore_px, height_px), height_px))
    if chance.odds(0.1):  # A near mark is a coarser band's to find, and none of its parts is a mark.
        height_px = chance.scale(TALLEST_PX * 1.25, 400)
        near = scenery.mark(window, max(shore_px, height_px * chance.uniform(0.2, 1)), height_px)
        props.append(replace(near, mark=None))
    picture, sightings = paint_panorama(window, random_weather(chance), props)
    labels = []
    for sighting in sightings:
        whole = np.concatenate([sighting.outline.min(axis=0), sighting.outline.max(axis=0)])
        box = whole.clip(0, (CROP_COLUMNS, CROP_ROWS) * 2)
        inside = np.prod(box[2:] - box[:2]) / np.prod(whole[2:] - whole[:2])
        assert sighting.prop.mark is not None
        labels.append((sighting.prop.mark, box, float(inside * sighting.unhidden)))
    return random_sensor(chance).expose(chance, picture), labels
