"""Training crops: what a stretch of one horizon band looks like."""

from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from vision_chart_assoc.chart.mark import Mark
from vision_chart_assoc.datasets.photographs import Thing
from vision_chart_assoc.detection.appearance import TRAITS, traits
from vision_chart_assoc.detection.proposals import STRIDE, Surface
from vision_chart_assoc.geometry import boxes as box
from vision_chart_assoc.simulation.random_generator import RandomGenerator
from vision_chart_assoc.simulation.rendering.panorama import Prop, Sighting, Window
from vision_chart_assoc.simulation.rendering.sensor import random_sensor
from vision_chart_assoc.simulation.stills.frames import render_scene
from vision_chart_assoc.simulation.stills.scenery import Scenery, Stage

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
_REAL_SHARE = 0.5
"""Of the crops that have a photograph behind them, where there are photographs."""
_NEAR_BANK_SHARE = 0.08
_VIEW_SIZE = 256, 160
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
    stage = scenery.stage(window, _REAL_SHARE if horizon_row > 0 else _REAL_SHARE / 3, rng.log_uniform(0.4, 3.5))
    painting = stage.paint(_props(scenery, stage), scenery.foreground(window))
    image = random_sensor(rng).expose(rng, painting.picture, stage.weather)
    segmentation = painting.segmentation
    frame = _frame_edges(rng)
    image = _beyond_the_frame(image, frame)
    segmentation = _beyond_the_frame(segmentation, frame)
    marks = [(*_sighted(each, frame), *traits(each.prop.mark)) for each in painting.sightings if each.prop.mark]
    craft = [_sighted(each, frame) for each in painting.sightings if each.prop.craft]
    if backdrop := stage.backdrop:
        craft += [_photographed(each, frame, backdrop.unhidden(each, painting.picture)) for each in backdrop.craft]
        for each in backdrop.marks:
            looks = Mark("", 0.0, 0.0, kind=each.kind, colours=tuple(each.colours))
            marks.append((*_photographed(each, frame, backdrop.unhidden(each, painting.picture)), *traits(looks)))
    return Crop(image, np.array(marks), np.array(craft), surface_shares(segmentation, _CELLS))


def render_whole_view(scenery: Scenery) -> Crop:
    """For the segmenter, which needs no boxes."""
    image, segmentation = render_scene(scenery, _VIEW_SIZE, horizon=scenery.rng.triangular(0.05, 0.8))
    columns, rows = _VIEW_SIZE
    shares = surface_shares(segmentation, (columns // STRIDE, rows // STRIDE))
    return Crop(image, np.empty((0, LabelRow.COLUMNS)), segmentation=shares)


def surface_shares(segmentation: np.ndarray, cells: tuple[int, int]) -> np.ndarray:
    """Each Surface's share, in 255ths, of each of (columns, rows) cells. Pixels with no label count for none."""
    shares = cv2.merge([(segmentation == each) * np.uint8(255) for each in Surface])
    return cv2.resize(shares, cells, interpolation=cv2.INTER_AREA)


def _props(scenery: Scenery, stage: Stage) -> list[Prop]:
    rng = scenery.rng
    window, shore_px = stage.window, stage.shore_px
    props = scenery.clutter(stage)
    if stage.backdrop is None and rng.bernoulli(_NEAR_BANK_SHARE):
        props += scenery.near_banks(window)
    for _ in range(rng.weighted({0: 8, 2: 15, 3: 22, 4: 22, 5: 18, 7: 15})):
        height_px = rng.log_uniform(3.5, 12) if rng.bernoulli(0.25) else rng.log_uniform(7, TALLEST_PX - 4)
        drop_px = scenery.drop_px(window, shore_px, height_px)
        props += scenery.company(window, scenery.moor(window, *scenery.any_mark(height_px), drop_px, height_px))
    if rng.bernoulli(0.1):  # A near mark is a coarser band's to find, and none of its parts is a mark.
        height_px = rng.log_uniform(TALLEST_PX * 1.25, 400)
        drop_px = max(shore_px, height_px * rng.uniform(0.2, 1))
        props.append(replace(scenery.moor(window, *scenery.any_mark(height_px), drop_px, height_px), mark=None))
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


def _sighted(sighting: Sighting, frame: np.ndarray) -> tuple[float, ...]:
    return _label(box.bounding(sighting.outline), frame, sighting.unhidden, sighting.clarity)


def _photographed(thing: Thing, frame: np.ndarray, unhidden: float) -> tuple[float, ...]:
    return _label(np.array(thing.box), frame, unhidden if thing.sure else min(unhidden, DOUBTFUL_SHARE), clarity=1.0)


def _label(whole: np.ndarray, frame: np.ndarray, unhidden: float, clarity: float) -> tuple[float, ...]:
    inside = whole.clip(np.tile(frame[:2], 2), np.tile(frame[2:], 2))
    shown = box.areas(inside) / max(box.areas(whole), 1e-6) * unhidden
    extent = (box.sizes(whole) * (0.5, 1)).max() / TALLEST_PX
    if clarity < 0.03 or extent > 1.6:
        shown = 0.0
    elif clarity < 0.12 or extent > 1.1 or extent * TALLEST_PX < 3:
        shown = min(shown, DOUBTFUL_SHARE)
    return (*inside, shown)
