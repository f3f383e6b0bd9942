"""The MaCVi scores for obstacles and for water, sky and obstacle masks (Kiefer et al., 2024)."""

from dataclasses import dataclass, field

import numpy as np
from scipy.optimize import linear_sum_assignment

from vision_chart_assoc.detection.segmentation import OBSTACLE
from vision_chart_assoc.geometry import boxes as box

_HIT_IOU = 0.3
_ON_LAND_SHARE = 0.75
_SMALLEST_PX = 4.0
_CLASSES = 3
"""A pixel of a true mask with any higher value is not scored."""


@dataclass
class SceneCounts:
    hits: int = 0
    false: int = 0
    missed: int = 0
    confusion: np.ndarray = field(default_factory=lambda: np.zeros((_CLASSES, _CLASSES), int))
    has_boxes: bool = False

    def add_mask(self, found: np.ndarray, true: np.ndarray) -> None:
        scored = true < _CLASSES
        pairs = true[scored] * np.uint8(_CLASSES) + found[scored]
        self.confusion += np.bincount(pairs, minlength=_CLASSES**2).reshape(_CLASSES, _CLASSES)

    def add_boxes(self, found: np.ndarray, true: np.ndarray, mask: np.ndarray | None) -> None:
        """A false box on land, by the true mask, is not counted. Nor is an obstacle under 4 pixels tall."""
        overlaps = box.iou(found[:, None], true)
        rows, columns = linear_sum_assignment(overlaps * (overlaps >= _HIT_IOU), maximize=True)
        hit = overlaps[rows, columns] >= _HIT_IOU
        counted = box.heights(true) >= _SMALLEST_PX
        hits = int(counted[columns[hit]].sum())
        self.has_boxes = True
        self.hits += hits
        self.missed += int(counted.sum()) - hits
        unmatched = np.delete(found, rows[hit], axis=0)
        self.false += len(unmatched)
        if mask is not None:
            self.false -= _count_on_land(unmatched, true, mask)

    def scores(self) -> dict[str, float]:
        """Only those for which there was truth."""
        scores = {}
        right = self.confusion.diagonal()
        if self.has_boxes:
            scores["obstacle_f1"] = 2 * self.hits / max(2 * self.hits + self.false + self.missed, 1)
        if right.any():
            union = self.confusion.sum(axis=0) + self.confusion.sum(axis=1) - right
            scores["mask_miou"] = float((right[union > 0] / union[union > 0]).mean())
        return scores


def _count_on_land(boxes: np.ndarray, obstacles: np.ndarray, mask: np.ndarray) -> int:
    """Land is what the mask calls an obstacle, outside the boxes of the true obstacles."""
    land = mask == OBSTACLE
    for left, top, right, bottom in _whole_pixels(obstacles):
        land[top:bottom, left:right] = False
    patches = (land[top:bottom, left:right] for left, top, right, bottom in _whole_pixels(boxes))
    return sum(1 for patch in patches if patch.size and patch.mean() >= _ON_LAND_SHARE)


def _whole_pixels(boxes: np.ndarray) -> list[list[int]]:
    return np.hstack([np.floor(boxes[:, :2]), np.ceil(boxes[:, 2:])]).clip(0).astype(int).tolist()
