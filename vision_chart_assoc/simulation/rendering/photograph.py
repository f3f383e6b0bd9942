"""A whole frame through a real lens, with the truth about what is in it."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np

from vision_chart_assoc.geometry import boxes as box
from vision_chart_assoc.geometry.attitude import wrap
from vision_chart_assoc.geometry.view import View
from vision_chart_assoc.simulation.rendering.panorama import Painting, Prop, Window, paint_panorama
from vision_chart_assoc.simulation.rendering.weather import Weather

_GRID_PX = 12
_SMALLEST_PX = 4.0
_LEAST_SHOWN = 0.5
_LEAST_CLARITY = 0.05


@dataclass(frozen=True)
class Shown:
    prop: Prop
    box: np.ndarray
    share: float
    """How much of it is inside the frame and not hidden."""
    clarity: float

    @property
    def shows(self) -> bool:
        return self.share >= _LEAST_SHOWN and self.clarity >= _LEAST_CLARITY

    @property
    def visible(self) -> bool:
        return self.shows and bool(box.heights(self.box) >= _SMALLEST_PX)


@dataclass(frozen=True)
class Photograph:
    picture: np.ndarray
    """Float RGB as `Exposure` takes it; BGR bytes once it has been through a Sensor."""
    segmentation: np.ndarray
    marks: list[Shown]
    craft: list[Shown]
    """Those that are at least partly in the frame."""


class Exposure:
    """The part of the panorama that a view takes in, and the way from it to the frame."""

    def __init__(self, view: View) -> None:
        self.view = view
        camera = view.camera
        xs, ys = ((np.arange(-1, extent // _GRID_PX + 2) + 0.5) * _GRID_PX for extent in (camera.width, camera.height))
        bearings, slopes = view.directions(np.stack(np.meshgrid(xs, ys), axis=-1))
        self._axis_rad = view.axis_bearing_rad
        columns = -wrap(bearings - self._axis_rad) * camera.fx
        rows = slopes.clip(-3, 3) * camera.fx
        half_width = math.ceil(np.abs(columns).max())
        azimuth_rad = view.attitude.heading_rad - self._axis_rad
        top = math.floor(rows.min())
        self.window = Window(
            2 * half_width, math.ceil(rows.max()) - top, camera.fx, azimuth_rad, -top, view.mount.height_m
        )
        self._grid = np.stack([columns + half_width - 0.5, rows - top - 0.5], axis=-1).astype(np.float32)

    def take(self, weather: Weather, props: Iterable[Prop], time_s: float = 0.0) -> Photograph:
        return self.through_lens(paint_panorama(self.window, weather, props, time_s))

    def through_lens(self, painting: Painting) -> Photograph:
        camera = self.view.camera
        window = self.window
        grid = cv2.resize(self._grid, None, fx=_GRID_PX, fy=_GRID_PX)
        x, y = cv2.split(grid[_GRID_PX : _GRID_PX + camera.height, _GRID_PX : _GRID_PX + camera.width])
        picture = cv2.remap(painting.picture, x, y, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
        segmentation = cv2.remap(painting.segmentation, x, y, cv2.INTER_NEAREST, None, cv2.BORDER_REPLICATE)
        shown = []
        for sighting in painting.sightings:
            columns, rows = sighting.outline.T
            bearings = self._axis_rad - (columns - window.width / 2) / window.focal_px
            whole = box.bounding(self.view.pixels(bearings, (rows - window.horizon_row) / window.focal_px))
            inside = box.clip_to_frame(whole, camera.width, camera.height)
            if box.areas(inside) > 0:
                share = sighting.unhidden * float(box.areas(inside) / box.areas(whole))
                shown.append(Shown(sighting.prop, inside, share, sighting.clarity))
        marks = [each for each in shown if each.prop.mark]
        craft = [each for each in shown if each.prop.craft]
        return Photograph(picture, segmentation, marks, craft)
