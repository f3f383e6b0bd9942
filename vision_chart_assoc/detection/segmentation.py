"""Water, sky and obstacles, as the proposer saw them in the bands. Nothing here is worked out until it is asked for."""

from collections.abc import Callable
from dataclasses import dataclass, field

import cv2
import numpy as np

from vision_chart_assoc.detection.bands import Band, Horizon
from vision_chart_assoc.detection.proposals import STRIDE, Surface
from vision_chart_assoc.geometry import boxes as box

OBSTACLE = Surface.FIXED
"""In a mask, craft have this value too. The three values are MaCVi's."""
_COARSER_WEIGHT = 0.5
_WHOLE_VIEW_WEIGHT = 0.5
"""Chosen on rendered frames, for MaCVi's Q."""
_IMPOSSIBLE_LOGIT = -50
_SMALL_OBSTACLE_PX = 6 * STRIDE
_HORIZON_POINTS = 8
_LEAST_CLEAR_SHARE = 0.5
_SKY_ON_WATER = np.array([Surface.SKY, Surface.WATER, Surface.WATER, Surface.WATER])[:, None]
"""A column of cells at an open horizon, from the last one of sky downwards."""
_EDGE_REACH_PX = 7
_LEAST_EDGE = 12.0
"""In grey levels."""
_EDGE_SHARE = 0.55
"""Of all the change in brightness within reach."""


@dataclass(frozen=True)
class Segmentation:
    horizon: Horizon
    margin_px: float
    """How far the true horizon may be from `horizon`."""
    size: tuple[int, int]
    bands: list[Band]
    logits: list[np.ndarray]
    """For each band: (Surface, rows, columns)."""
    finest: np.ndarray
    """The first band's pixels."""
    obstacles: np.ndarray = field(default_factory=lambda: np.empty((0, 4)))
    """The boxes of the craft and the marks."""
    read_whole_view: Callable[[], tuple[Band, np.ndarray]] | None = None
    """Runs the segmenter, if the model has one. Only the mask needs it."""

    def at(self, pixels: np.ndarray, whole_view: tuple[Band, np.ndarray] | None = None) -> np.ndarray:
        """(rows, columns, 2) pixels to a logit for each Surface, from every band that holds them."""
        along, below = (part.astype(np.float32) for part in self.horizon.from_frame(pixels))
        readings = [
            (band, each, _COARSER_WEIGHT**band.level) for band, each in zip(self.bands, self.logits, strict=True)
        ]
        if whole_view:
            readings.append((*whole_view, _WHOLE_VIEW_WEIGHT))
        total = np.zeros((*along.shape, len(Surface)), np.float32)
        for band, logits, weight in readings:
            cell_px = STRIDE * 2**band.level
            x = (along - band.left_px) / cell_px - 0.5
            y = (below - band.top_px) / cell_px - 0.5
            total += cv2.remap(cv2.merge(list(logits)), x, y, cv2.INTER_LINEAR) * weight
        total[below < -self.margin_px, Surface.WATER] = _IMPOSSIBLE_LOGIT
        total[below > self.margin_px, Surface.SKY] = _IMPOSSIBLE_LOGIT
        return total

    def mask(self) -> np.ndarray:
        """The whole frame: OBSTACLE, WATER or SKY for each pixel."""
        xs, ys = ((np.arange(extent // STRIDE) + 0.5) * extent / (extent // STRIDE) for extent in self.size)
        whole_view = self.read_whole_view() if self.read_whole_view else None
        coarse_logits = self.at(np.stack(np.meshgrid(xs, ys), axis=-1), whole_view)
        fixed, water, sky, craft = cv2.split(cv2.resize(coarse_logits, self.size))
        is_open = cv2.max(water, sky) > cv2.max(fixed, craft)
        # OBSTACLE, WATER and SKY are 0, 1 and 2.
        mask = np.add(is_open, is_open & (sky > water), dtype=np.uint8)
        # What is only a few cells across would otherwise be drawn as open water.
        small = self.obstacles[box.sizes(self.obstacles).min(axis=1) < _SMALL_OBSTACLE_PX]
        for left, top, right, bottom in small.round().astype(int).tolist():
            mask[top:bottom, left:right] = OBSTACLE
        return mask

    def sea_horizon(self) -> np.ndarray:
        """Up to eight pixels at which sea meets sky sharply, with no land or craft in the way."""
        surface = self.logits[0].argmax(axis=0)
        row_count, column_count = surface.shape
        sky_cells = (surface == Surface.SKY).sum(axis=0)
        # A column is clear if the network sees sky all the way down to water.
        rows = np.minimum(sky_cells + np.arange(-1, 3)[:, None], row_count - 1)
        clear = (surface[rows, np.arange(column_count)] == _SKY_ON_WATER).all(axis=0)
        clear &= (sky_cells > 1) & (sky_cells < row_count - 2)
        group_size = column_count // _HORIZON_POINTS
        groups = clear[: group_size * _HORIZON_POINTS].reshape(_HORIZON_POINTS, -1)
        points = []
        for group in np.flatnonzero(groups.mean(axis=1) > _LEAST_CLEAR_SHARE).tolist():
            chosen = np.flatnonzero(groups[group]) + group * group_size
            row = self._edge_row(chosen * STRIDE, round(sky_cells[chosen].mean()) * STRIDE)
            if row is not None:
                points.append((chosen.mean() * STRIDE + 0.5, row))
        pixels = self.bands[0].to_frame(np.reshape(points, (-1, 2)), self.horizon)
        inside = (pixels > STRIDE) & (pixels < np.subtract(self.size, STRIDE))
        return pixels[inside.all(axis=1)]

    def _edge_row(self, columns: np.ndarray, near_row: int) -> float | None:
        """In the picture itself. None unless there is one sharp edge there: haze has none, and a low shore two."""
        first = max(0, near_row - _EDGE_REACH_PX)
        profile = self.finest[first : near_row + _EDGE_REACH_PX, columns, :3].mean(axis=1)
        steps = np.abs(profile[1:] - profile[:-1]).sum(axis=1) / 3
        peak = int(steps.argmax())
        edge = steps[max(0, peak - 1) : peak + 2]
        if len(edge) < 3 or edge.sum() < _LEAST_EDGE or edge.sum() < _EDGE_SHARE * steps.sum():
            return None
        # The centroid of the three steps gives the fraction of a pixel.
        above, _, below = edge
        return first + peak + 1 + float((below - above) / edge.sum())
