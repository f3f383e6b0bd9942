"""What the teachers say of one photograph. Asking is slow, so their answers are kept on disk."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from vision_chart_assoc.learning.teachers.networks import find_boats, outline_logits, patch_features
from vision_chart_assoc.util.files import replacing

SURE_BOAT = 0.8
"""DETR's probability. A fainter box is neither taught as a boat nor as background."""
_MOST_OUTLINES = 12


@dataclass(frozen=True)
class Answers:
    features: np.ndarray
    boxes: np.ndarray
    scores: np.ndarray
    outlines: np.ndarray
    """Of the first boxes."""


def ask_teachers(image: np.ndarray, cache: Path) -> Answers:
    path = cache / f"{hashlib.sha256(image.tobytes()).hexdigest()}.npz"
    if not path.exists():
        boxes, scores = find_boats(image)
        outlines = outline_logits(image, boxes[scores >= SURE_BOAT][:_MOST_OUTLINES])
        with replacing(path) as scratch:
            np.savez(scratch, **vars(Answers(patch_features(image), boxes, scores, outlines)))
    with np.load(path) as arrays:
        return Answers(**arrays)
