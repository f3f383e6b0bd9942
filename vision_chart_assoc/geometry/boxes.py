"""Boxes, as arrays that end in x0, y0, x1, y1."""

import numpy as np
from numpy.typing import ArrayLike


def centres(boxes: np.ndarray) -> np.ndarray:
    return (boxes[..., :2] + boxes[..., 2:]) / 2


def sizes(boxes: np.ndarray) -> np.ndarray:
    return boxes[..., 2:] - boxes[..., :2]


def heights(boxes: np.ndarray) -> np.ndarray:
    return boxes[..., 3] - boxes[..., 1]


def areas(boxes: np.ndarray) -> np.ndarray:
    return (boxes[..., 2] - boxes[..., 0]) * (boxes[..., 3] - boxes[..., 1])


def waterlines(boxes: np.ndarray) -> np.ndarray:
    """The middle of the bottom edge."""
    return np.stack([centres(boxes)[..., 0], boxes[..., 3]], axis=-1)


def corners(boxes: np.ndarray) -> np.ndarray:
    """(..., 4, 2) points."""
    return boxes[..., [[0, 1], [2, 1], [0, 3], [2, 3]]]


def from_centres(centre: np.ndarray, size: np.ndarray) -> np.ndarray:
    return np.concatenate([centre - size / 2, centre + size / 2], axis=-1)


def bounding(points: np.ndarray) -> np.ndarray:
    """The box round (..., N, 2) points."""
    return np.concatenate([points.min(axis=-2), points.max(axis=-2)], axis=-1)


def overlap(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The area that two boxes share. Broadcasts."""
    shared = np.maximum(np.minimum(a[..., 2:], b[..., 2:]) - np.maximum(a[..., :2], b[..., :2]), 0)
    return shared[..., 0] * shared[..., 1]


def iou(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    shared = overlap(a, b)
    return shared / np.maximum(areas(a) + areas(b) - shared, 1e-12)


def clip_to_frame(boxes: np.ndarray, width: int, height: int) -> np.ndarray:
    return np.minimum(np.maximum(boxes, 0), (width, height, width, height))


def cut_by_frame(boxes: ArrayLike, width: int, height: int) -> np.ndarray:
    """Whether each box reaches the frame's edge, so that part of its object may be outside. True for NaN too."""
    boxes = np.asarray(boxes)
    inside = (boxes[..., :2] > 0) & (boxes[..., 2:] < (width, height))
    return np.logical_not(inside.all(axis=-1))
