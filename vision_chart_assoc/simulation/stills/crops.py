"""Training crops: what a stretch of one horizon band looks like."""

from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from vision_chart_assoc.detection.appearance import TRAITS, traits
from vision_chart_assoc.detection.proposals import STRIDE, Surface
from vision_chart_assoc.geometry import boxes as box
from vision_chart_assoc.simulation.random_generator import RandomGenerator
from vision_chart_assoc.simulation.rendering.panorama import Prop, Sighting, Window, paint_panorama
from vision_chart_assoc.simulation.rendering.sensor import random_sensor
from vision_chart_assoc.simulation.rendering.weather import any_weather
from vision_chart_assoc.simulation.stills.scenery import Scenery

CROP_ROWS, CROP_COLUMNS = 96, 256
TALLEST_PX = 66
CLEAR_SHARE = 0.6
"""An object must be found if this much of it shows."""
HIDDEN_SHARE = 0.2
"""An object is background if less of it shows."""
DOUBTFUL_SHARE = 0.4
"""Between the two, so neither finding nor missing it is penalised."""
_HORIZON_ROWS = {(12, 68): 82, (-120, 12): 13, (-400, -120): 2, (68, 160): 3}
"""Ranges of the horizon's row in a crop, with how often each is drawn."""
_CELLS = (CROP_COLUMNS // STRIDE, CROP_ROWS // STRIDE)


class LabelRow:
    """The columns of a crop's `marks`. Its `craft` have no traits."""

    BOX = slice(0, 4)
    TOP_LEFT = slice(0, 2)
    BOTTOM_RIGHT = slice(2, 4)
    LEFT = 0
    RIGHT = 2
    SHOWN = 4
    """The share of the object that shows. Zero in a row that is only padding."""
    TRAITS = slice(5, 5 + len(TRAITS))
    CRAFT_COLUMNS = TRAITS.start
    COLUMNS = TRAITS.stop


@dataclass(frozen=True)
class Crop:
    image: np.ndarray
    marks: np.ndarray
    """A `LabelRow` for each mark of a size that one band should find. The traits are left off if none is known."""
    craft: np.ndarray = field(default_factory=lambda: np.empty((0, LabelRow.CRAFT_COLUMNS)))
    segmentation: np.ndarray = field(default_factory=lambda: np.zeros((*_CELLS[::-1], len(Surface)), np.uint8))
    """Each Surface's share of each cell, in 255ths. All zero where neither they nor the craft are labelled."""


def render_crop(scenery: Scenery) -> Crop:
    rng = scenery.rng
    horizon_row = rng.uniform(*rng.weighted(_HORIZON_ROWS))
    eye_m = rng.log_uniform(1, 30)
    window = Window(CROP_COLUMNS, CROP_ROWS, rng.log_uniform(900, 3500) / eye_m**0.5, 0.0, horizon_row, eye_m)
    weather = any_weather(rng)
    painting = paint_panorama(window, weather, _props(scenery, window))
    image = random_sensor(rng).expose(rng, painting.picture, weather)
    segmentation = painting.segmentation
    frame = _frame_edges(rng)
    image = _beyond_the_frame(image, frame)
    segmentation = _beyond_the_frame(segmentation, frame)
    marks = [(*_label(each, frame), *traits(each.prop.mark)) for each in painting.sightings if each.prop.mark]
    craft = [_label(each, frame) for each in painting.sightings if each.prop.craft]
    shares = cv2.merge([(segmentation == each) * np.uint8(255) for each in Surface])
    return Crop(image, np.array(marks), np.array(craft), cv2.resize(shares, _CELLS, interpolation=cv2.INTER_AREA))


def _props(scenery: Scenery, window: Window) -> list[Prop]:
    rng = scenery.rng
    props, shore_px = scenery.background(window)
    props += scenery.clutter(window, shore_px)
    for _ in range(rng.weighted({0: 8, 2: 15, 3: 22, 4: 22, 5: 18, 7: 15})):
        height_px = rng.log_uniform(4, 12) if rng.bernoulli(0.15) else rng.log_uniform(7, TALLEST_PX - 4)
        props += scenery.company(window, scenery.mark(window, scenery.drop_px(window, shore_px, height_px), height_px))
    if rng.bernoulli(0.1):  # A near mark is a coarser band's to find, and none of its parts is a mark.
        height_px = rng.log_uniform(TALLEST_PX * 1.25, 400)
        near = scenery.mark(window, max(shore_px, height_px * rng.uniform(0.2, 1)), height_px)
        props.append(replace(near, mark=None))
    return props


def _frame_edges(rng: RandomGenerator) -> np.ndarray:
    """The box of the crop that is inside the camera's frame."""
    frame = np.array([0, 0, CROP_COLUMNS, CROP_ROWS])
    if rng.bernoulli(0.15):
        side = rng.choice([0, 1, 2, 3, 3, 3])
        frame[side] += rng.randint(2, 30) * (1 if side < 2 else -1)
    return frame


def _beyond_the_frame(image: np.ndarray, frame: np.ndarray) -> np.ndarray:
    """A band repeats the frame's last pixels."""
    x0, y0, x1, y1 = frame.tolist()
    return cv2.copyMakeBorder(image[y0:y1, x0:x1], y0, CROP_ROWS - y1, x0, CROP_COLUMNS - x1, cv2.BORDER_REPLICATE)


def _label(sighting: Sighting, frame: np.ndarray) -> tuple[float, ...]:
    whole = box.bounding(sighting.outline)
    inside = whole.clip(np.tile(frame[:2], 2), np.tile(frame[2:], 2))
    shown = box.areas(inside) / max(box.areas(whole), 1e-6) * sighting.unhidden
    extent = (box.sizes(whole) * (0.5, 1)).max() / TALLEST_PX
    if sighting.clarity < 0.03 or extent > 1.6:
        shown = 0.0
    elif sighting.clarity < 0.12 or extent > 1.1 or extent * TALLEST_PX < 3:
        shown = min(shown, DOUBTFUL_SHARE)
    return (*inside, shown)
