"""Whether a name's score means what it says: the stated probability against the share that is right."""

import bisect
from dataclasses import dataclass, field

import numpy as np

from vision_chart_assoc.geometry.boxes import iou
from vision_chart_assoc.recordings.truth import FrameTruth
from vision_chart_assoc.results import FrameResult

EDGES = (0.0, 0.1, 0.5, 0.9, 0.97, 0.99, 0.999, 1.0)
_SAME_OBJECT_IOU = 0.1


def _bins() -> np.ndarray:
    return np.zeros(len(EDGES) - 1)


@dataclass
class Reliability:
    """Sums for each bin of the score. They add up over voyages."""

    named: np.ndarray = field(default_factory=_bins)
    right: np.ndarray = field(default_factory=_bins)
    stated: np.ndarray = field(default_factory=_bins)

    def add(self, score: float, right: bool) -> None:
        index = bisect.bisect_right(EDGES[1:-1], score)
        self.named[index] += 1
        self.right[index] += right
        self.stated[index] += score

    def add_frame(self, result: FrameResult, truth: FrameTruth) -> None:
        """A name is right if its box is on its mark, however small or hidden that is."""
        true_boxes = {each.mark.id: each.box for each in truth.marks}
        for each in result.seen:
            true_box = true_boxes.get(each.mark.id)
            right = true_box is not None and iou(np.array(each.box), np.array(true_box)) >= _SAME_OBJECT_IOU
            self.add(each.score, bool(right))

    def __add__(self, other: "Reliability") -> "Reliability":
        return Reliability(self.named + other.named, self.right + other.right, self.stated + other.stated)
