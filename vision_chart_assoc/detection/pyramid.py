"""A frame at full, half, quarter... resolution, and the patches cut from it."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from vision_chart_assoc.detection.columns import Refinement
from vision_chart_assoc.geometry.boxes import centres, from_centres, sizes
from vision_chart_assoc.geometry.plane import rotate, rotation_2d

PATCH_PX = 40
_MARK_PX = 23


class Pyramid:
    def __init__(self, image: np.ndarray) -> None:
        self._levels = [image]

    def __getitem__(self, level: int) -> np.ndarray:
        while len(self._levels) <= level:
            last = self._levels[-1]
            # An even size keeps the factor at exactly two, at which a bilinear sample is the mean of four pixels.
            rows, columns = (max(1, extent // 2) for extent in last.shape[:2])
            self._levels.append(cv2.resize(last[: rows * 2, : columns * 2], (columns, rows)))
        return self._levels[level]

    def patch(self, centre: Sequence[float], step_px: float, tilt_rad: float) -> np.ndarray:
        """A square round `centre`, a sample every `step_px`, whose rows run at `tilt_rad` across the frame."""
        level = max(0, math.floor(math.log2(step_px) + 0.3))
        shrink = 0.5**level
        # In the level's pixels: one step along a row of the patch is (dx, dy), and one down a column is (-dy, dx).
        dx, dy = rotate(step_px * shrink, 0.0, tilt_rad)
        middle = (PATCH_PX - 1) / 2
        centre_x, centre_y = centre
        first_x = centre_x * shrink - 0.5 - middle * (dx - dy)
        first_y = centre_y * shrink - 0.5 - middle * (dy + dx)
        return self.warp(level, np.array([[dx, -dy, first_x], [dy, dx, first_y]]), (PATCH_PX, PATCH_PX))

    def warp(self, level: int, to_source: np.ndarray, size: tuple[int, int]) -> np.ndarray:
        """An image of `size` (width, height), whose pixels the affine map `to_source` takes to those of the level."""
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(self[level], to_source, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)


def patch_steps(boxes: np.ndarray) -> np.ndarray:
    """The sampling step that shows each box at the size that the refiner knows."""
    return np.maximum((sizes(boxes) * (0.85, 1)).max(axis=-1), 6) / _MARK_PX


def to_patch(boxes: np.ndarray, proposals: np.ndarray) -> np.ndarray:
    """Boxes as the refiner encodes them: centre offset and log size, in mark heights of each proposal's patch."""
    unit = patch_steps(proposals)[..., None] * _MARK_PX
    return np.concatenate([(centres(boxes) - centres(proposals)) / unit, np.log(sizes(boxes) / unit)], axis=-1)


def from_patch(encoded: np.ndarray, proposals: np.ndarray, tilt_rad: float) -> np.ndarray:
    """The inverse of `to_patch`. The centre is in frame pixels; the size is still along the tilted axes."""
    unit = patch_steps(proposals)[..., None] * _MARK_PX
    centre = centres(proposals) + encoded[..., Refinement.OFFSET] @ rotation_2d(tilt_rad).T * unit
    return from_centres(centre, np.exp(encoded[..., Refinement.LOG_SIZE].clip(-4, 1)) * unit)
