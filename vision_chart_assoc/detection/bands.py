"""Horizon bands: the level strips of a frame in which marks of each size can stand.

A mark `p` pixels tall has its waterline `p` x camera height / mark height below the horizon. So small marks lie in a
thin strip, which is read at full resolution, and larger ones in deeper strips, read at a half, a quarter and so on.
"""

import itertools
import math
from dataclasses import dataclass

import cv2
import numpy as np

from vision_chart_assoc.detection.pyramid import Pyramid
from vision_chart_assoc.geometry.view import View

_HANDOVER_PX = 14
"""A mark taller than this in one band is left to the next."""
_SHORTEST_MARK_M = 1.5
_HEADROOM_PX, _FOOTROOM_PX = 24, 8
_COARSEST_ROWS = 48
_FAN, _STRAIGHT_PX = np.linspace(0, 1, 13), 3.0
_SIZE_STEP = 16
"""The proposer's coarsest stride."""


@dataclass(frozen=True)
class Horizon:
    """The horizon's course through a frame, in axes turned by `tilt_rad` about the frame's origin."""

    tilt_rad: float
    along: np.ndarray
    down: np.ndarray

    def to_frame(self, along: np.ndarray, below: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The x and y of points `below` the horizon. Broadcasts."""
        cos, sin = math.cos(self.tilt_rad), math.sin(self.tilt_rad)
        down = np.interp(along, self.along, self.down).astype(along.dtype)
        return (along * cos - down * sin) - below * sin, (along * sin + down * cos) + below * cos

    def from_frame(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        along, down = _turn(points, self.tilt_rad)
        return along, down - np.interp(along, self.along, self.down)


@dataclass(frozen=True)
class Band:
    level: int
    left_px: float
    top_px: float
    """Below the horizon; negative above it."""
    rows: int
    columns: int

    def sample(self, pyramid: Pyramid, horizon: Horizon) -> np.ndarray:
        """BGRA, since INT8 convolutions are much faster on four channels. Each straight run of horizon is one warp."""
        step, cos, sin = 2**self.level, math.cos(horizon.tilt_rad), math.sin(horizon.tilt_rad)
        bends = (round((along - self.left_px) / step) for along in horizon.along[1:-1].tolist())
        edges = sorted({0, self.columns, *(each for each in bends if 0 < each < self.columns)})
        along = (np.array(edges) + 0.5) * step + self.left_px
        xs, ys = ((part / step - 0.5).tolist() for part in horizon.to_frame(along, np.array(self.top_px + step / 2)))
        runs = [
            cv2.warpAffine(
                pyramid[self.level],
                np.array([[(x1 - x0) / (end - start), -sin, x0], [(y1 - y0) / (end - start), cos, y0]]),
                (end - start, self.rows),
                flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
                borderMode=cv2.BORDER_REPLICATE,
            )
            for (start, x0, y0), (end, x1, y1) in itertools.pairwise(zip(edges, xs, ys, strict=True))
        ]
        return cv2.cvtColor(cv2.hconcat(runs), cv2.COLOR_BGR2BGRA)

    def to_frame(self, points: np.ndarray, horizon: Horizon) -> np.ndarray:
        along, below = (points * 2**self.level + (self.left_px, self.top_px)).T
        return np.stack(horizon.to_frame(along, below), axis=-1)


def horizon_margin_px(view: View, tilt_sd_rad: float) -> float:
    return 2.5 * tilt_sd_rad * view.camera.fy


def plan_bands(view: View, tilt_sd_rad: float) -> tuple[Horizon, list[Band]]:
    camera = view.camera
    border, _ = camera.border
    horizon = _trace_horizon(view, border)
    along, down = _turn(border, horizon.tilt_rad)
    cos, sin = math.cos(horizon.tilt_rad), math.sin(horizon.tilt_rad)
    first, last, high, low = (
        float(along.min()),
        float(along.max()),
        float(horizon.down.min()),
        float(horizon.down.max()),
    )
    highest, lowest = float(down.min()) - low, float(down.max()) - high
    margin_px = horizon_margin_px(view, tilt_sd_rad)
    depth_px = _HANDOVER_PX * view.mount.height_m / _SHORTEST_MARK_M + _FOOTROOM_PX
    bands = []
    coarsest = max(1, int(math.log2(max(1, camera.height / _COARSEST_ROWS))))
    for level in range(coarsest + 1):
        step = 2**level
        top = max(highest, -margin_px - _HEADROOM_PX * step) if level < coarsest else highest
        bottom = min(lowest, margin_px + depth_px * step) if level < coarsest else lowest
        if bottom > top:
            # A tilted band leaves the frame through its sides, short of the corners.
            ends = (
                [(x + y * sin) / cos for x in (0, camera.width) for y in (high + top, low + bottom)]
                if abs(cos) > 0.1
                else [first, last]
            )
            left, right = max(first, min(ends)), min(last, max(ends))
            # The slack keeps a pixel or two from costing a whole step.
            rows, columns = (
                max(1, math.ceil((extent / step - slack) / _SIZE_STEP)) * _SIZE_STEP
                for extent, slack in ((bottom - top, 2), (right - left, 1))
            )
            bands.append(Band(level, (left + right - columns * step) / 2, top, rows, columns))
    return horizon, bands


def _trace_horizon(view: View, border: np.ndarray) -> Horizon:
    (starboard, port), slopes = view.sides_rad, view.border_directions[1].tolist()
    # The lens model says nothing outside the frame, so a horizon that is out there follows the nearest line inside.
    slope = min(max(0.0, min(slopes)), max(slopes))
    line = view.pixels(view.axis_bearing_rad + port + (starboard - port) * _FAN, np.full_like(_FAN, slope))
    line = line[np.isfinite(line).all(axis=1)]
    if len(line) < 2:
        line = border[-2:]
    run, rise = line[-1] - line[0]
    tilt_rad = math.atan2(rise, run)
    along, down = _turn(line, tilt_rad)
    if down.max() - down.min() < 2 * _STRAIGHT_PX:
        along, down = along[[0, -1]], np.full(2, (down.max() + down.min()) / 2)
    return Horizon(tilt_rad, along, down - slope * view.camera.fy)


def _turn(points: np.ndarray, tilt_rad: float) -> tuple[np.ndarray, np.ndarray]:
    cos, sin = math.cos(tilt_rad), math.sin(tilt_rad)
    return points @ (cos, sin), points @ (-sin, cos)
