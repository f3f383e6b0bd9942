"""What a model says about the queries of one frame."""

from dataclasses import dataclass

import numpy as np

from vision_chart_assoc.detection.detector import Detections


@dataclass(frozen=True)
class Association:
    """One row for each query. A query with a score of zero has no candidate, and zeros for the rest."""

    scores: np.ndarray
    visible: np.ndarray
    boxes: np.ndarray
    bearing_rad: np.ndarray
    slope: np.ndarray
    """Of the box's waterline."""
    detections: Detections | None = None
    probabilities: np.ndarray | None = None
    """A column for each of `detections.marks`, and a last one for "none of them"."""
