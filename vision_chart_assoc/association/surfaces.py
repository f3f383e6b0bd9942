"""Water, sky and obstacles, as the proposer saw them in the bands. Nothing here is worked out until it is asked for."""

from dataclasses import dataclass

import cv2
import numpy as np

from vision_chart_assoc.association.bands import Band, Horizon
from vision_chart_assoc.association.proposals import STRIDE, Surface

OBSTACLE = Surface.FIXED
"""In a mask, craft have this value too. The three values are MaCVi's."""
_COARSER_WEIGHT = 0.5
_HORIZON_POINTS, _LEAST_CLEAR_SHARE = 8, 0.4


@dataclass(frozen=True)
class Surfaces:
    horizon: Horizon
    margin_px: float
    """How far the true horizon may be from `horizon`."""
    size: tuple[int, int]
    bands: list[Band]
    logits: list[np.ndarray]
    """For each band: (Surface, rows, columns)."""

    def at(self, pixels: np.ndarray) -> np.ndarray:
        """(rows, columns, 2) pixels to a logit for each Surface, from every band that holds them."""
        along, below = (part.astype(np.float32) for part in self.horizon.from_frame(pixels))
        total = np.zeros((*along.shape, len(Surface)), np.float32)
        for band, logits in zip(self.bands, self.logits, strict=True):
            cell_px = STRIDE * 2**band.level
            x, y = (along - band.left_px) / cell_px - 0.5, (below - band.top_px) / cell_px - 0.5
            total += cv2.remap(cv2.merge(list(logits)), x, y, cv2.INTER_LINEAR) * _COARSER_WEIGHT**band.level
        total[below < -self.margin_px, Surface.WATER] = total[below > self.margin_px, Surface.SKY] = -20
        return total

    def mask(self) -> np.ndarray:
        """The whole frame: OBSTACLE, WATER or SKY for each pixel."""
        xs, ys = ((np.arange(extent // STRIDE) + 0.5) * extent / (extent // STRIDE) for extent in self.size)
        fixed, water, sky, craft = cv2.split(cv2.resize(self.at(np.stack(np.meshgrid(xs, ys), axis=-1)), self.size))
        open_ = cv2.max(water, sky) > cv2.max(fixed, craft)
        return (open_ * (1 + (sky > water))).astype(np.uint8)

    def sea_horizon(self) -> np.ndarray:
        """Up to eight pixels at which sea meets sky sharply, with no land or craft in the way."""
        band, odds = self.bands[0], np.exp(self.logits[0])
        total = odds.sum(axis=0)
        sky, water = odds[Surface.SKY] / total, odds[Surface.WATER] / total
        sky_cells, other = sky.sum(axis=0), 1 - sky - water
        near_edge = abs(np.arange(len(sky))[:, None] + 0.5 - sky_cells) < 3
        clear = ((other * near_edge).sum(axis=0) < 0.15) & ((sky * water).sum(axis=0) < 0.45)
        clear &= (sky[0] > 0.9) & (sky_cells < len(sky) - 2) & (abs(np.gradient(sky_cells)) < 0.1)
        points = [
            (columns[clear[columns]].mean() + 0.5, sky_cells[columns[clear[columns]]].mean())
            for columns in np.array_split(np.arange(len(clear)), _HORIZON_POINTS)
            if clear[columns].sum() > _LEAST_CLEAR_SHARE * len(columns)
        ]
        pixels = band.to_frame(np.reshape(points, (-1, 2)) * STRIDE, self.horizon)
        return pixels[((pixels > STRIDE) & (pixels < np.subtract(self.size, STRIDE))).all(axis=1)]
