"""Photographs as the water, shore and sky of a scene."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np

from vision_chart_assoc.datasets.photographs import UNSURE, LabelledPhotograph, Thing, read_picture
from vision_chart_assoc.detection.proposals import Surface
from vision_chart_assoc.detection.pyramid import Pyramid
from vision_chart_assoc.geometry import boxes as box
from vision_chart_assoc.simulation.random_generator import RandomGenerator
from vision_chart_assoc.simulation.rendering.panorama import Prop, Window, foot_pixel
from vision_chart_assoc.simulation.rendering.weather import Weather, random_weather

_STRIP_SHARE = 0.35
_COVERED_CHANGE = 0.1


@dataclass(frozen=True)
class Backdrop:
    picture: np.ndarray
    """Float RGB."""
    segmentation: np.ndarray
    craft: list[Thing]
    marks: list[Thing]
    """Like `craft`, those that the photograph came with, in the window's pixels."""

    def floats(self, window: Window, prop: Prop) -> bool:
        """Whether the prop stands on water, and clear of the photograph's own marks."""
        foot = foot_pixel(window, replace(prop, lift_m=0.0))
        column, row = foot.clip(0, (window.width - 1, window.height - 1)).astype(int)
        reach_px = prop.height_m * window.focal_px / prop.range_m
        covers_a_mark = any(each.box[0] - reach_px < column < each.box[2] + reach_px for each in self.marks)
        return (self.segmentation[row : row + 2, column] == Surface.WATER).any() and not covers_a_mark

    def unhidden(self, thing: Thing, painted: np.ndarray) -> float:
        """The share of the thing's box that is still to be seen once the backdrop has been painted over."""
        left, top, right, bottom = np.array(thing.box).clip(0).astype(int)
        region = np.s_[top : bottom + 1, left : right + 1]
        return float((np.abs(painted[region] - self.picture[region]).sum(axis=2) < _COVERED_CHANGE).mean())

    def unsure_at_the_shore(self, reach_px: int) -> "Backdrop":
        """The teacher's land spreads a little into the water, which a network that sees whole views would learn."""
        disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * reach_px + 1,) * 2)
        by_water = cv2.dilate((self.segmentation == Surface.WATER).astype(np.uint8), disc) > 0
        is_shore = by_water & (self.segmentation == Surface.FIXED)
        return replace(self, segmentation=np.where(is_shore, np.uint8(UNSURE), self.segmentation))

    def weather(self, rng: RandomGenerator) -> Weather:
        """With the photograph's own air and light, so that what is placed in it belongs."""
        sample = self.picture[::4, ::4]
        sky = sample[self.segmentation[::4, ::4] == Surface.SKY]
        air = (sky if len(sky) else sample.reshape(-1, 3)).mean(axis=0)
        brightest = float(np.percentile(sample, 95)) + 0.1
        weather = random_weather(rng)
        cast = ((air + 0.05) / (air.mean() + 0.05)) ** 0.25
        return replace(weather, air=air, light=weather.light * cast * brightest)


def cut_backdrop(
    rng: RandomGenerator, folder: Path, photograph: LabelledPhotograph, window: Window, widths: float
) -> Backdrop:
    """The photograph, `widths` times as wide as the window or at its own size, with its horizon on the window's.

    Past its sides it is mirrored. Past its top and bottom, a strip of its sky or its water is mirrored to and fro.
    """
    pyramid, mask = _load(photograph.image_path(folder), photograph.mask_path(folder))
    height, width = mask.shape
    scale = max(min(widths * window.width / width, 1.0), window.width / width / 2.5)
    spare = width - window.width / scale
    left = rng.uniform(0, spare) if spare > 0 else spare / 2
    xs = left + (np.arange(window.width) + 0.5) / scale
    xs = width - np.abs(width - np.abs(xs))
    horizon = np.interp(xs, (0, width), photograph.horizon)
    ys = (horizon + ((np.arange(window.height) + 0.5 - window.horizon_row) / scale)[:, None]).astype(np.float32)
    # A mark in such a strip would be repeated without its label.
    strip = 0.0 if photograph.marks else _STRIP_SHARE
    ys = _folded(ys, max(1.0, strip * min(photograph.horizon)))
    ys = height - _folded(height - ys, max(1.0, strip * (height - max(photograph.horizon))))
    xs = np.tile(xs.astype(np.float32), (window.height, 1))

    level = max(0, int(0.3 - np.log2(scale)))
    at_level = xs / 2**level - 0.5, ys / 2**level - 0.5
    image = cv2.remap(pyramid[level], *at_level, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
    segmentation = cv2.remap(mask, xs - 0.5, ys - 0.5, cv2.INTER_NEAREST, None, cv2.BORDER_REPLICATE)

    def placed(things: Sequence[Thing]) -> list[Thing]:
        moved = []
        for thing in things:
            x0, y0, x1, y1 = thing.box
            rise = window.horizon_row / scale - float(np.interp((x0 + x1) / 2, (0, width), photograph.horizon))
            for start, end in ((x0, x1), (-x1, -x0), (2 * width - x1, 2 * width - x0)):
                edges = np.array([start - left, y0 + rise, end - left, y1 + rise]) * scale
                if box.areas(box.clip_to_frame(edges, window.width, window.height)) > 0:
                    moved.append(replace(thing, box=edges.tolist()))
        return moved

    picture = image[..., ::-1].astype(np.float32) / 255
    return Backdrop(picture, segmentation, placed(photograph.craft), placed(photograph.marks))


def _folded(rows: np.ndarray, strip: float) -> np.ndarray:
    """Negative rows run to and fro between 0 and `strip`."""
    return np.where(rows < 0, strip - np.abs(rows % (2 * strip) - strip), rows)


@lru_cache(maxsize=1000)
def _load(image: Path, mask: Path) -> tuple[Pyramid, np.ndarray]:
    return Pyramid(read_picture(image)), read_picture(mask, cv2.IMREAD_GRAYSCALE)
