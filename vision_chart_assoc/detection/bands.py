"""Horizon bands: the level strips of a frame in which marks of each size can stand.

A mark `p` pixels tall has its waterline `p` x camera height / mark height below the horizon. So small marks lie in a
thin strip, which is read at full resolution, and larger ones in deeper strips, read at a half, a quarter and so on.

The level axes, `along` and `down`, are the frame's x and y turned until `along` follows the horizon.
"""

import itertools
import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from vision_chart_assoc.detection.pyramid import Pyramid
from vision_chart_assoc.geometry.plane import rotate, rotation_2d
from vision_chart_assoc.geometry.view import View

_HANDOVER_PX = 14
"""A mark taller than this in one band is left to the next."""
_SHORTEST_MARK_M = 1.5
_HEADROOM_PX = 24
_FOOTROOM_PX = 8
_COARSEST_ROWS = 48
_HORIZON_SAMPLES = np.linspace(0, 1, 13)
"""Where the horizon is traced, as fractions of the field of view."""
_STRAIGHT_PX = 3.0
"""A horizon that stays this near to a straight line is taken for one."""
_WHOLE_VIEW_PIXELS = 256 * 160
_SIZE_STEP = 16
"""The proposer's coarsest stride."""


@dataclass(frozen=True)
class Horizon:
    """The horizon as a polyline in the level axes, which are turned by `tilt_rad` about the frame's origin."""

    tilt_rad: float
    along: np.ndarray
    down: np.ndarray

    def to_frame(self, along: np.ndarray, below: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The x and y of points `below` the horizon. Broadcasts."""
        down = np.interp(along, self.along, self.down).astype(along.dtype)
        x, y = rotate(along, down, self.tilt_rad)
        down_x, down_y = rotate(0.0, 1.0, self.tilt_rad)
        return x + below * down_x, y + below * down_y

    def from_frame(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The inverse of `to_frame`, for (..., 2) points."""
        along, down = _to_level_axes(points, self.tilt_rad)
        return along, down - np.interp(along, self.along, self.down)


@dataclass(frozen=True)
class Band:
    level: int
    """Of the pyramid: a pixel of the band is 2**level pixels of the frame."""
    left_px: float
    top_px: float
    """Below the horizon; negative above it."""
    rows: int
    columns: int

    def sample(self, pyramid: Pyramid, horizon: Horizon) -> np.ndarray:
        """BGRA, since INT8 convolutions are much faster on four channels. Each straight run of horizon is one warp."""
        step = 2**self.level
        bends = (round((along - self.left_px) / step) for along in horizon.along[1:-1].tolist())
        edges = sorted({0, self.columns, *(each for each in bends if 0 < each < self.columns)})
        along = (np.array(edges) + 0.5) * step + self.left_px
        # Where the band's top row is at each edge, in the pixels of its pyramid level.
        xs, ys = ((part / step - 0.5).tolist() for part in horizon.to_frame(along, np.array(self.top_px + step / 2)))
        down_x, down_y = rotate(0.0, 1.0, horizon.tilt_rad)
        runs = []
        for (start, x0, y0), (end, x1, y1) in itertools.pairwise(zip(edges, xs, ys, strict=True)):
            width = end - start
            to_source = np.array([[(x1 - x0) / width, down_x, x0], [(y1 - y0) / width, down_y, y0]])
            runs.append(pyramid.warp(self.level, to_source, (width, self.rows)))
        return cv2.cvtColor(cv2.hconcat(runs), cv2.COLOR_BGR2BGRA)

    def to_frame(self, points: np.ndarray, horizon: Horizon) -> np.ndarray:
        along, below = (points * 2**self.level + (self.left_px, self.top_px)).T
        return np.stack(horizon.to_frame(along, below), axis=-1)


def horizon_margin_px(view: View, tilt_sd_rad: float) -> float:
    """How far the true horizon may be from where the attitude puts it."""
    return 2.5 * tilt_sd_rad * view.camera.fy


def plan_bands(view: View, tilt_sd_rad: float) -> tuple[Horizon, list[Band]]:
    """The bands that cross the frame, finest first. The coarsest holds all of it."""
    camera = view.camera
    border, _ = camera.border
    horizon = _trace_horizon(view, border)
    horizon_top, horizon_bottom = _extremes(horizon.down)
    along, down = _to_level_axes(border, horizon.tilt_rad)
    frame_left, frame_right = _extremes(along)
    # Like a band's top and bottom, the frame's are measured from the horizon.
    frame_top = float(down.min()) - horizon_bottom
    frame_bottom = float(down.max()) - horizon_top

    margin_px = horizon_margin_px(view, tilt_sd_rad)
    depth_px = _HANDOVER_PX * view.mount.height_m / _SHORTEST_MARK_M + _FOOTROOM_PX
    coarsest = max(1, int(math.log2(max(1, camera.height / _COARSEST_ROWS))))
    bands = []
    for level in range(coarsest + 1):
        step = 2**level
        top, bottom = frame_top, frame_bottom
        if level < coarsest:
            top = max(top, -margin_px - _HEADROOM_PX * step)
            bottom = min(bottom, margin_px + depth_px * step)
        if bottom <= top:
            continue
        left, right = _side_crossings(camera.width, horizon.tilt_rad, horizon_top + top, horizon_bottom + bottom)
        left, right = max(frame_left, left), min(frame_right, right)
        rows = _round_up_to_stride((bottom - top) / step, slack_px=2)
        columns = _round_up_to_stride((right - left) / step, slack_px=1)
        bands.append(Band(level, (left + right - columns * step) / 2, top, rows, columns))
    return horizon, bands


def whole_view(coarsest: Band) -> Band:
    """The last of `plan_bands`, at the level at which the segmenter learnt to see a frame."""
    finer = max(0, round(math.log(_WHOLE_VIEW_PIXELS / (coarsest.rows * coarsest.columns), 4)))
    finer = min(finer, coarsest.level)
    return replace(
        coarsest, level=coarsest.level - finer, rows=coarsest.rows << finer, columns=coarsest.columns << finer
    )


def _side_crossings(width: int, tilt_rad: float, top: float, bottom: float) -> tuple[float, float]:
    """A tilted strip leaves the frame through its sides, short of the corners. The least and most `along` there."""
    cos, sin = math.cos(tilt_rad), math.sin(tilt_rad)
    if abs(cos) <= 0.1:
        return -math.inf, math.inf
    # x = along cos - down sin, solved for along.
    crossings = [(x + down * sin) / cos for x in (0, width) for down in (top, bottom)]
    return min(crossings), max(crossings)


def _round_up_to_stride(extent_px: float, slack_px: int) -> int:
    """The slack keeps a pixel or two from costing a whole step."""
    return max(1, math.ceil((extent_px - slack_px) / _SIZE_STEP)) * _SIZE_STEP


def _trace_horizon(view: View, border: np.ndarray) -> Horizon:
    starboard, port = view.sides_rad
    _, border_slopes = view.border_directions
    least_slope, most_slope = _extremes(border_slopes)
    # The lens model says nothing outside the frame, so a horizon that is out there follows the nearest line inside.
    slope = min(max(0.0, least_slope), most_slope)
    bearings = view.axis_bearing_rad + port + (starboard - port) * _HORIZON_SAMPLES
    line = view.pixels(bearings, np.full_like(bearings, slope))
    line = line[np.isfinite(line).all(axis=1)]
    if len(line) < 2:
        line = border[-2:]  # The middles of the two sides.
    run, rise = line[-1] - line[0]
    tilt_rad = math.atan2(rise, run)
    along, down = _to_level_axes(line, tilt_rad)
    top, bottom = _extremes(down)
    if bottom - top < 2 * _STRAIGHT_PX:
        along = along[[0, -1]]
        down = np.full(2, (top + bottom) / 2)
    return Horizon(tilt_rad, along, down - slope * view.camera.fy)


def _to_level_axes(points: np.ndarray, tilt_rad: float) -> tuple[np.ndarray, np.ndarray]:
    along_axis, down_axis = rotation_2d(-tilt_rad)
    return points @ along_axis, points @ down_axis


def _extremes(values: np.ndarray) -> tuple[float, float]:
    listed = values.tolist()
    return min(listed), max(listed)
