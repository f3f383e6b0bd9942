"""A frame at full, half, quarter... resolution, and the patches cut from it."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from vision_chart_assoc.geometry.boxes import centres, from_centres, sizes

PATCH_PX = 40
_MARK_PX = 23


class Pyramid:
    def __init__(self, image: np.ndarray) -> None:
        self._levels = [image]

    def __getitem__(self, level: int) -> np.ndarray:
        while len(self._levels) <= level:
            last = self._levels[-1]
            # An even size keeps the factor at exactly two, at which a bilinear sample is the mean of four pixels.
            rows, columns = max(1, last.shape[0] // 2), max(1, last.shape[1] // 2)
            self._levels.append(cv2.resize(last[: rows * 2, : columns * 2], (columns, rows)))
        return self._levels[level]

    def patch(self, centre: Sequence[float], step_px: float, tilt_rad: float) -> np.ndarray:
        """A square round `centre`, a sample every `step_px`, whose rows run at `tilt_rad` across the frame."""
        level = max(0, math.floor(math.log2(step_px) + 0.3))
        shrink = 0.5**level
        cos, sin = math.cos(tilt_rad) * step_px * shrink, math.sin(tilt_rad) * step_px * shrink
        middle = (PATCH_PX - 1) / 2
        x, y = centre[0] * shrink - 0.5 - middle * (cos - sin), centre[1] * shrink - 0.5 - middle * (sin + cos)
        return cv2.warpAffine(
            self[level],
            np.array([[cos, -sin, x], [sin, cos, y]]),
            (PATCH_PX, PATCH_PX),
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE,
        )


def patch_steps(boxes: np.ndarray) -> np.ndarray:
    """The sampling step that shows each box at the size that the refiner knows."""
    return np.maximum((sizes(boxes) * (0.85, 1)).max(axis=-1), 6) / _MARK_PX


def to_patch(boxes: np.ndarray, proposals: np.ndarray) -> np.ndarray:
    """Boxes as the refiner states them: centre offset and log size, in mark heights of each proposal's patch."""
    unit = patch_steps(proposals)[..., None] * _MARK_PX
    return np.concatenate([(centres(boxes) - centres(proposals)) / unit, np.log(sizes(boxes) / unit)], axis=-1)


def from_patch(stated: np.ndarray, proposals: np.ndarray, tilt_rad: float) -> np.ndarray:
    """The inverse of `to_patch`. The centre is in frame pixels; the size is still along the tilted axes."""
    unit = patch_steps(proposals)[..., None] * _MARK_PX
    cos, sin = math.cos(tilt_rad), math.sin(tilt_rad)
    centre = centres(proposals) + stated[..., :2] @ np.array([[cos, sin], [-sin, cos]]) * unit
    return from_centres(centre, np.exp(stated[..., 2:].clip(-4, 1)) * unit)
