"""Following a mark through its passage by its own look.

Patches are cut level, at a scale that keeps the mark the same size. Laid over one another, the near ones lose the waves
and the shore and leave the mark, whose outline then owes nothing to a detector that may know only a part of it.
"""

from collections.abc import Mapping

import cv2
import numpy as np

from vision_chart_assoc.geometry import boxes as box
from vision_chart_assoc.geometry.plane import rotation_2d
from vision_chart_assoc.labelling.tracklets import Spot, Tracklet

_MARK_PX, _SHAPE, _FOOT, _SIDE_PX = 22, (72, 96), np.array([48.0, 56.0]), 16
_MOST_STACKED, _MARGIN_PX = 20, 3
_LIKE, _CLEARLY_BEST, _LONGEST_GAP = 0.6, 0.12, 60
_ALIKE, _STILL_LIKE, _REMEMBERED = 0.7, 0.55, 0.75


def cut_patch(image: np.ndarray, spot: Spot) -> np.ndarray:
    """As a difference from the water, shore or sky that lies on either side of each row."""
    shrink = max(1, round(spot.height_px / _MARK_PX))
    linear = _to_frame(spot) / shrink
    corner = spot.foot - 0.5 + linear @ (0.5 - _FOOT * shrink)
    size, flags = (_SHAPE[1] * shrink, _SHAPE[0] * shrink), cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    patch = cv2.warpAffine(image, np.column_stack([linear, corner]), size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
    patch = cv2.resize(patch, _SHAPE[::-1], interpolation=cv2.INTER_AREA)
    left, right = (np.median(side, axis=1, keepdims=True) for side in (patch[:, :_SIDE_PX], patch[:, -_SIDE_PX:]))
    # Anything between the two is background too: a shoreline that is not quite level, or another mark on one side.
    return ((patch - patch.clip(np.minimum(left, right), np.maximum(left, right))) / 2).astype(np.int8)


def follow(tracklet: Tracklet, patches: Mapping[int, np.ndarray]) -> dict[int, np.ndarray]:
    """The boxes that can be vouched for, by entry."""
    nearest = tracklet.named[:_MOST_STACKED]
    mean, strength = _stacked([patches[index] for index in nearest])
    if (found := _outline(strength)) is None:
        return {}
    outline, (left, top), (right, bottom) = found, found.min(axis=0).astype(int), found.max(axis=0).astype(int)
    window = np.array([left - _MARGIN_PX, top - _MARGIN_PX, right + _MARGIN_PX, bottom + _MARGIN_PX])
    first = _cut(mean, window)
    if (
        np.percentile([_match(patches[index].astype(np.float32), first, window, 12)[1] for index in nearest], 25)
        < _ALIKE
    ):
        return {}
    labels, order, start = {}, sorted(tracklet.spots), nearest[len(nearest) // 2]
    for indices in (order[order.index(start) :], order[order.index(start) :: -1]):
        template, last = first, start
        for index in indices:
            spot, patch = tracklet.spots[index], patches[index].astype(np.float32)
            if abs(index - last) > _LONGEST_GAP and index not in tracklet.named:
                continue
            shift, likeness, lead = _match(patch, template, window, 7 + round(3 * _MARK_PX / spot.height_px))
            look = _cut(patch, window + np.tile(shift, 2))
            if (
                likeness > _LIKE
                and lead > _CLEARLY_BEST
                and cv2.matchTemplate(look, first, cv2.TM_CCORR_NORMED) > _STILL_LIKE
            ):
                labels[index] = box.bounding(spot.foot + (outline + shift - _FOOT) @ _to_frame(spot).T)
                # The mark blurs as it recedes, and the template with it.
                template, last = (
                    _REMEMBERED * template + (1 - _REMEMBERED) * look,
                    index,
                )
    return labels


def _to_frame(spot: Spot) -> np.ndarray:
    return rotation_2d(spot.tilt_rad) * spot.height_px / _MARK_PX


def _cut(patch: np.ndarray, window: np.ndarray) -> np.ndarray:
    return cv2.getRectSubPix(patch, box.sizes(window).astype(int).tolist(), (box.centres(window) - 0.5).tolist())


def _match(patch: np.ndarray, template: np.ndarray, window: np.ndarray, reach: int) -> tuple[np.ndarray, float, float]:
    """The best shift of the window, how like the template it is there, and by how much that beats any other place."""
    likeness = cv2.matchTemplate(_cut(patch, window + np.array([-1, -1, 1, 1]) * reach), template, cv2.TM_CCORR_NORMED)
    _, best, _, (x, y) = cv2.minMaxLoc(likeness)
    rival = likeness[:, abs(np.arange(len(likeness)) - x) > max(4, template.shape[1] / 2)].max(initial=0)
    shift = np.array([x, y]) - reach
    return shift, best * (abs(shift).max() < reach), best - rival


def _stacked(patches: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """The median, and how strongly each pixel stands out in that same way in nearly all of them."""
    whole, around = np.array([0, 0, *_SHAPE[::-1]]), np.tile(_FOOT, 2) + np.array([-0.8, -1.3, 0.8, 0.2]) * _MARK_PX
    floats = [each.astype(np.float32) for each in patches]
    mean = floats[len(floats) // 2]
    for _ in range(3):
        shifts = np.array([_match(each, _cut(mean, around), around, 12)[0] for each in floats])
        shifts = np.tile(shifts - np.median(shifts, axis=0).round(), 2)
        aligned = np.array([_cut(each, whole + shift) for each, shift in zip(floats, shifts, strict=True)])
        mean = np.median(aligned, axis=0)
    agreement = (aligned * mean).sum(axis=3) / (np.linalg.norm(mean, axis=2) + 1e-3)
    return mean, np.percentile(agreement, 20, axis=0)


def _outline(strength: np.ndarray) -> np.ndarray | None:
    """The corners of the hull of what stands out at the foot. None if that is not one clear thing."""
    x, y = _FOOT.astype(int).tolist()
    core = slice(y - _MARK_PX, y), slice(x - _MARK_PX // 3, x + _MARK_PX // 3)
    peak, noise = np.percentile(strength[core], 92), np.percentile(strength, 75) + 1
    solid = (strength > max(0.16 * peak, 2 * noise)).astype(np.uint8)
    solid[y + _MARK_PX // 5 :] = 0  # A reflection.
    _, parts = cv2.connectedComponents(cv2.dilate(solid, np.ones((5, 5), np.uint8)))
    rows, columns = np.nonzero(np.isin(parts, parts[core][solid[core] > 0]) & (solid > 0))
    if peak < 4 * noise or not len(rows) or rows.min() < 2 or min(columns.min(), _SHAPE[1] - columns.max()) <= _SIDE_PX:
        return None
    if rows.max() < y - _MARK_PX / 2 or np.ptp(rows) < 0.4 * _MARK_PX:
        return None
    hull = cv2.convexHull(np.column_stack([columns, rows]).astype(np.int32))
    return (hull + np.array([[0.0, 0.0], [1, 0], [0, 1], [1, 1]])).reshape(-1, 2)
