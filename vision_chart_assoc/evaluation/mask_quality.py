"""MaCVi's Q for a mask of water, sky and obstacles, as the evaluator of LaRS works it out (Žust et al., 2023).

LaRS outlines each obstacle. Here an obstacle is the pixels of its box that the true mask calls an obstacle.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from vision_chart_assoc.detection.proposals import Surface
from vision_chart_assoc.detection.segmentation import OBSTACLE
from vision_chart_assoc.evaluation.scene_metrics import SceneCounts
from vision_chart_assoc.geometry import boxes as box

_LEAST_COVER = 0.7
_OBSTACLE_MARGIN_PX = 3
"""What is found this near to an obstacle counts towards its cover."""
_WATER_MARGIN_PX = 10
"""What is found this near to the edge of the water is not false."""


@dataclass
class QualityCounts(SceneCounts):
    covered: int = 0
    uncovered: int = 0
    false_blobs: int = 0
    has_outlines: bool = False

    def add_outlines(self, found: np.ndarray, true: np.ndarray, obstacles: np.ndarray) -> None:
        """`found` and `true` are masks, and `obstacles` are the true boxes."""
        self.has_outlines = True
        is_found = found == OBSTACLE
        owners = _owners(true, obstacles)
        is_land = (true == OBSTACLE) & (owners == 0)
        found_afloat = is_found & ~is_land
        for owner in np.unique(owners[owners > 0]):
            outline = (owners == owner).astype(np.uint8)
            near = cv2.dilate(outline, _square(_OBSTACLE_MARGIN_PX)) > 0
            is_covered = np.count_nonzero(found_afloat & near) > _LEAST_COVER * np.count_nonzero(outline)
            self.covered += int(is_covered)
            self.uncovered += int(not is_covered)
        open_water = cv2.erode((true == Surface.WATER).astype(np.uint8), _square(_WATER_MARGIN_PX))
        labels, _ = cv2.connectedComponents(open_water * is_found)
        self.false_blobs += labels - 1  # One is the background.

    def scores(self) -> dict[str, float]:
        scores = super().scores()
        if self.has_outlines and "mask_miou" in scores:
            scores["mask_f1"] = 2 * self.covered / max(2 * self.covered + self.uncovered + self.false_blobs, 1)
            scores["q"] = scores["mask_f1"] * scores["mask_miou"]
        return scores


def _owners(true: np.ndarray, obstacles: np.ndarray) -> np.ndarray:
    """For each pixel, the number from 1 of its obstacle, or 0. Where boxes overlap, the smaller has the pixel."""
    owners = np.zeros(true.shape, np.int32)
    largest_first = obstacles[np.argsort(-box.sizes(obstacles).prod(axis=1))]
    for number, edges in enumerate(largest_first, start=1):
        # A box that is stored as shares of the frame comes back a hair off its whole pixels.
        left, top = np.floor(edges[:2].round(2)).clip(0).astype(int)
        right, bottom = np.ceil(edges[2:].round(2)).clip(0).astype(int)
        owners[top:bottom, left:right] = number
    return owners * (true == OBSTACLE)


def _square(margin_px: int) -> np.ndarray:
    return np.ones((2 * margin_px + 1,) * 2, np.uint8)
