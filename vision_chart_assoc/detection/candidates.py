"""What the detector finds in a frame, and the sorting out of its boxes."""

import math
from dataclasses import dataclass

import numpy as np

from vision_chart_assoc.detection.appearance import TRAITS
from vision_chart_assoc.detection.proposals import SURROUNDINGS
from vision_chart_assoc.geometry import boxes as box
from vision_chart_assoc.geometry.view import View

LOOKS, AROUND = slice(3, 3 + len(TRAITS)), slice(3 + len(TRAITS), None)
EVIDENCE = 3 + len(TRAITS) + SURROUNDINGS
_OUTLINE = np.array([[0, 0.5], [0, -0.5], [-0.5, 0.47], [0.5, 0.47], [-0.2, -0.5], [0.2, -0.5]])
"""The foot and the top of a typical object, and its corners, in shares of its level box. It is wide at the foot."""


@dataclass(frozen=True)
class Candidates:
    boxes: np.ndarray
    """In frame pixels."""
    bearing_rad: np.ndarray
    slope: np.ndarray
    """Of the waterline."""
    height_rad: np.ndarray
    size_px: np.ndarray
    """Width and height, levelled."""
    evidence: np.ndarray
    """Logits: the proposer's, the refiner's, of the box's quality, then LOOKS and AROUND. A craft has the first."""

    def __len__(self) -> int:
        return len(self.boxes)

    def take(self, rows: np.ndarray | slice) -> "Candidates":
        return Candidates(*(column[rows] for column in vars(self).values()))

    @classmethod
    def describe(cls, view: View, tilt_rad: float, level_boxes: np.ndarray, evidence: np.ndarray) -> "Candidates":
        """A level box has its centre in frame pixels, and its size along axes that are turned by `tilt_rad`."""
        cos, sin = math.cos(tilt_rad), math.sin(tilt_rad)
        sizes = box.sizes(level_boxes)
        points = box.centres(level_boxes)[:, None] + (_OUTLINE * sizes[:, None]) @ np.array([[cos, sin], [-sin, cos]])
        boxes = np.minimum(np.maximum(box.bounding(points), 0), (view.camera.width, view.camera.height) * 2)
        bearings, slopes = view.directions(points[:, :2])
        return cls(boxes, bearings[:, 0], slopes[:, 0], np.maximum(slopes[:, 0] - slopes[:, 1], 1e-5), sizes, evidence)


def first_of_each(same: np.ndarray) -> np.ndarray:
    """Which rows survive, when each survivor removes the later rows that are the same object."""
    kept = [True] * len(same)
    for row, later in zip(*(each.tolist() for each in same.nonzero()), strict=True):
        if later > row and kept[row]:
            kept[later] = False
    return np.array(kept, bool)


def non_maximum_suppression(boxes: np.ndarray) -> np.ndarray:
    """Which of these boxes, best first, neither repeat an earlier one nor are part of it."""
    areas = box.areas(boxes)
    return first_of_each(
        box.overlap(boxes[:, None], boxes) > 0.65 * np.maximum(np.minimum(areas[:, None], areas), areas / 2)
    )
