"""The vessel's own bow and rails: what stays in the same pixels while near water goes by."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from scipy import ndimage

from vision_chart_assoc.geometry.view import View
from vision_chart_assoc.tracking.thumbnail import thumbnail

_THUMBNAIL_PX = 240
_JOIN = np.ones((3, 3), np.uint8)


@dataclass(frozen=True)
class OwnVesselModel:
    """All assumed."""

    stride_m: float = 1.5
    """The vessel must have moved this far between two samples. At rest, the quay stands still too."""
    least_samples: int = 20
    memory_samples: int = 60
    faint_edge: float = 3.0
    """In grey levels a pixel. An edge this strong counts half."""
    least_edge: float = 0.3
    least_steadiness: float = 0.75
    """The length of an edge's mean, and that as a share of its mean length, which is 1 if it never changes."""
    farthest_m: float = 40.0
    least_slope: float = math.radians(2)
    """Only water this near and this far below the horizon is judged. A ship on a collision course keeps its pixels."""
    least_share: float = 0.5
    """Of the edges in a box, which must be the vessel's own for the box to be dropped."""


OWN_VESSEL = OwnVesselModel()


class OwnVessel:
    def __init__(self) -> None:
        self._mean_edges = np.empty(0, np.complex64)
        self._mean_strength = np.empty(0, np.float32)
        self._samples = 0
        self._moved_m = 0.0
        self._region: np.ndarray | None = None
        """Which pixels of the thumbnail are the vessel."""

    def learn(self, image: np.ndarray, view: View, moved_m: float) -> None:
        """`moved_m` is the distance since the last call."""
        self._moved_m += moved_m
        if self._moved_m < OWN_VESSEL.stride_m:
            return
        self._moved_m = 0.0
        edges = _edges(image)
        if edges.shape != self._mean_edges.shape:
            self._mean_edges = np.zeros_like(edges)
            self._mean_strength = abs(edges)
            self._samples = 0
        self._samples += 1
        share = 1 / min(self._samples, OWN_VESSEL.memory_samples)
        self._mean_edges += share * (edges - self._mean_edges)
        self._mean_strength += share * (abs(edges) - self._mean_strength)
        self._region = self._find_region(view) if self._samples >= OWN_VESSEL.least_samples else None

    def owns(self, image: np.ndarray, boxes: np.ndarray) -> np.ndarray:
        """Whether each box is a fitting. Its edges in this frame decide, so a thing seen through the rails is kept."""
        owned = np.zeros(len(boxes), bool)
        if self._region is None:
            return owned
        corners = boxes * _THUMBNAIL_PX / image.shape[1]
        windows = [np.s_[int(y0) : math.ceil(y1), int(x0) : math.ceil(x1)] for x0, y0, x1, y1 in corners.tolist()]
        inside = [row for row, window in enumerate(windows) if self._region[window].any()]
        if inside and (edges := _edges(image)).shape == self._region.shape:
            for row in inside:
                owned[row] = self._share_explained(edges, windows[row]) > OWN_VESSEL.least_share
        return owned

    def pixels(self, size: tuple[int, int]) -> np.ndarray | None:
        """Which pixels of a frame of (width, height) are the vessel, if it is in view."""
        if self._region is None:
            return None
        return cv2.resize(self._region * np.uint8(255), size) > 127

    def _share_explained(self, edges: np.ndarray, window: tuple[slice, slice]) -> float:
        assert self._region is not None
        now = edges[window]
        alike = (now * self._mean_edges[window].conj()).real[self._region[window]]
        return float(alike.sum() / max((abs(now) ** 2).sum(), 1e-6))

    def _find_region(self, view: View) -> np.ndarray | None:
        """The steady edges that are joined to the frame's border, and the steady parts that they enclose."""
        length = abs(self._mean_edges)
        steady = (length > OWN_VESSEL.least_edge) & (length > OWN_VESSEL.least_steadiness * self._mean_strength)
        near = _near_water(view, length.shape)
        steady &= near
        parts, _ = ndimage.label(cv2.morphologyEx(steady.astype(np.uint8), cv2.MORPH_CLOSE, _JOIN))
        at_border = np.concatenate([parts[0], parts[-1], parts[:, 0], parts[:, -1]])
        region = np.isin(parts, at_border[at_border > 0]) & steady
        if not region.any():
            return None
        # A deck is plain inside its outline, and keeps what little pattern it has. Water between the rails does not.
        holes, count = ndimage.label(~region)
        numbers = np.arange(1, count + 1)
        kept = ndimage.sum_labels(length, holes, numbers) / ndimage.sum_labels(
            self._mean_strength + 1e-3, holes, numbers
        )
        reaches_far = ndimage.sum_labels(~near, holes, numbers) > 0
        return region | np.isin(holes, numbers[(kept > OWN_VESSEL.least_steadiness) & ~reaches_far])


def _edges(image: np.ndarray) -> np.ndarray:
    """Each pixel's gradient as a complex number, whose length is near 1 at any clear edge."""
    grey = thumbnail(image, _THUMBNAIL_PX)
    gradient = (cv2.Sobel(grey, -1, 1, 0) + 1j * cv2.Sobel(grey, -1, 0, 1)) / 8
    return gradient / (abs(gradient) + OWN_VESSEL.faint_edge)


def _near_water(view: View, shape: tuple[int, ...]) -> np.ndarray:
    xs, ys = ((np.arange(8) + 0.5) / 8 * extent for extent in (view.camera.width, view.camera.height))
    _, slopes = view.directions(np.stack(np.meshgrid(xs, ys), axis=-1))
    least = max(OWN_VESSEL.least_slope, view.mount.height_m / OWN_VESSEL.farthest_m)
    return cv2.resize(slopes.clip(-3, 3), shape[::-1]) > least
