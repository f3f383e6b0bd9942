"""What the detector finds in a frame, and the removal of duplicate boxes."""

from dataclasses import dataclass

import numpy as np

from vision_chart_assoc.geometry import boxes as box
from vision_chart_assoc.geometry.plane import rotation_2d
from vision_chart_assoc.geometry.view import View

_OUTLINE = np.array([[0, 0.5], [0, -0.5], [-0.5, 0.47], [0.5, 0.47], [-0.2, -0.5], [0.2, -0.5]])
"""The foot and the top of a typical object, and its corners, as fractions of its level box. It is wide at the foot."""
_FOOT, _TOP = 0, 1
_DUPLICATE_OVERLAP = 0.65


@dataclass(frozen=True)
class Candidates:
    """One row for each object."""

    boxes: np.ndarray
    """In frame pixels."""
    bearing_rad: np.ndarray
    slope: np.ndarray
    """Of the waterline."""
    height_rad: np.ndarray
    size_px: np.ndarray
    """Width and height, levelled."""
    evidence: np.ndarray
    """Logits, in the columns of `columns.Evidence`."""

    def __len__(self) -> int:
        return len(self.boxes)

    @property
    def height_px(self) -> np.ndarray:
        return self.size_px[:, 1]

    def take(self, rows: np.ndarray | slice) -> "Candidates":
        return Candidates(*(column[rows] for column in vars(self).values()))

    @classmethod
    def describe(cls, view: View, tilt_rad: float, level_boxes: np.ndarray, evidence: np.ndarray) -> "Candidates":
        """A level box has its centre in frame pixels, and its size along axes that are turned by `tilt_rad`."""
        sizes = box.sizes(level_boxes)
        outlines = box.centres(level_boxes)[:, None] + (_OUTLINE * sizes[:, None]) @ rotation_2d(tilt_rad).T
        boxes = box.clip_to_frame(box.bounding(outlines), view.camera.width, view.camera.height)
        bearings, slopes = view.directions(outlines[:, : _TOP + 1])
        height_rad = np.maximum(slopes[:, _FOOT] - slopes[:, _TOP], 1e-5)
        return cls(boxes, bearings[:, _FOOT], slopes[:, _FOOT], height_rad, sizes, evidence)


def first_of_each(same: np.ndarray) -> np.ndarray:
    """Which rows survive, when each survivor removes the later rows that are the same object. `same` is (N, N)."""
    kept = [True] * len(same)
    rows, others = same.nonzero()
    for row, other in zip(rows.tolist(), others.tolist(), strict=True):
        if other > row and kept[row]:
            kept[other] = False
    return np.array(kept, bool)


def non_maximum_suppression(boxes: np.ndarray) -> np.ndarray:
    """Which of these boxes, best first, neither repeat an earlier one nor are part of it."""
    areas = box.areas(boxes)
    # The smaller area of each pair, except that a small box cannot suppress a much larger one.
    reference = np.maximum(np.minimum(areas[:, None], areas), areas / 2)
    return first_of_each(box.overlap(boxes[:, None], boxes) > _DUPLICATE_OVERLAP * reference)
