"""Following a mark along its tracklet by template matching.

Patches are cut level, at a scale that keeps the mark the same size. Laid over one another, the near ones lose the waves
and the shore and leave the mark, whose outline then owes nothing to a detector that may know only a part of it.
"""

from collections.abc import Mapping
from typing import NamedTuple

import cv2
import numpy as np

from vision_chart_assoc.geometry import boxes as box
from vision_chart_assoc.geometry.plane import rotation_2d
from vision_chart_assoc.labelling.tracklets import Spot, Tracklet

_PATCH_WIDTH_PX = 96
_PATCH_HEIGHT_PX = 72
_MARK_PX = 22
"""The mark's height in a patch."""
_FOOT = np.array([48.0, 56.0])
"""Where in a patch the mark's foot is expected."""
_SIDE_PX = 16
"""The columns on either side that are taken as background."""
_MARGIN_PX = 3
_ALIGNMENT_REACH_PX = 12
_MOST_STACKED = 20
_LONGEST_GAP = 60
"""In entries. After a longer one, only a frame in which the mark was named can take up the trail."""
_TEMPLATE_MEMORY = 0.75
_TALLER = 1.2
_MUCH_WIDER = 1.6
"""Than the detector's box."""

# The least normalised correlations.
_AMONG_NEAREST = 0.7
_WITH_TEMPLATE = 0.6
_WITH_FIRST_TEMPLATE = 0.55
_LEAD = 0.12


class _Match(NamedTuple):
    shift: np.ndarray
    correlation: float
    """Zero if the best place is at the edge of the search."""
    lead: float
    """Over the best alternative to either side."""


def cut_patch(image: np.ndarray, spot: Spot) -> np.ndarray:
    """As a difference from the water, shore or sky that lies on either side of each row."""
    shrink = max(1, round(spot.height_px / _MARK_PX))
    linear = _to_frame(spot) / shrink
    corner = spot.foot - 0.5 + linear @ (0.5 - _FOOT * shrink)
    patch = cv2.warpAffine(
        image,
        np.column_stack([linear, corner]),
        (_PATCH_WIDTH_PX * shrink, _PATCH_HEIGHT_PX * shrink),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )
    patch = cv2.resize(patch, (_PATCH_WIDTH_PX, _PATCH_HEIGHT_PX), interpolation=cv2.INTER_AREA)
    left, right = (np.median(side, axis=1, keepdims=True) for side in (patch[:, :_SIDE_PX], patch[:, -_SIDE_PX:]))
    # Anything between the two is background too: a shoreline that is not quite level, or another mark on one side.
    background = patch.clip(np.minimum(left, right), np.maximum(left, right))
    return ((patch - background) / 2).astype(np.int8)


def follow(tracklet: Tracklet, patches: Mapping[int, np.ndarray]) -> dict[int, np.ndarray]:
    """The boxes that can be trusted, by entry."""
    nearest = tracklet.named[:_MOST_STACKED]
    nearest_patches = [patches[index].astype(np.float32) for index in nearest]
    median, strength = _stacked(nearest_patches)
    outline = _outline(strength)
    if outline is None or _takes_in_a_neighbour(outline, tracklet.aspect):
        return {}
    window = _widened(box.bounding(outline), _MARGIN_PX)
    first_template = _cut(median, window)
    correlations = [_match(patch, first_template, window, _ALIGNMENT_REACH_PX).correlation for patch in nearest_patches]
    if np.percentile(correlations, 25) < _AMONG_NEAREST:
        return {}

    labels = {}
    order = sorted(tracklet.spots)
    start = nearest[len(nearest) // 2]
    forwards = order[order.index(start) :]
    backwards = order[order.index(start) :: -1]
    for indices in (forwards, backwards):
        template = first_template
        last = start
        for index in indices:
            if abs(index - last) > _LONGEST_GAP and index not in tracklet.named:
                continue
            spot = tracklet.spots[index]
            patch = patches[index].astype(np.float32)
            match = _match(patch, template, window, 7 + round(3 * _MARK_PX / spot.height_px))
            matched = _cut(patch, window + np.tile(match.shift, 2))
            with_first = cv2.matchTemplate(matched, first_template, cv2.TM_CCORR_NORMED)
            if match.correlation > _WITH_TEMPLATE and match.lead > _LEAD and with_first > _WITH_FIRST_TEMPLATE:
                labels[index] = box.bounding(spot.foot + (outline + match.shift - _FOOT) @ _to_frame(spot).T)
                # The mark blurs as it recedes, and the template with it.
                template = _TEMPLATE_MEMORY * template + (1 - _TEMPLATE_MEMORY) * matched
                last = index
    return labels


def _takes_in_a_neighbour(outline: np.ndarray, aspect: float) -> bool:
    """An outline may outgrow a box that holds only a part of the mark, but then not in its width alone."""
    width_px, height_px = box.sizes(box.bounding(outline))
    return width_px > _MUCH_WIDER * aspect * _MARK_PX and height_px < _TALLER * _MARK_PX


def _to_frame(spot: Spot) -> np.ndarray:
    return rotation_2d(spot.tilt_rad) * spot.height_px / _MARK_PX


def _cut(patch: np.ndarray, window: np.ndarray) -> np.ndarray:
    return cv2.getRectSubPix(patch, box.sizes(window).astype(int).tolist(), (box.centres(window) - 0.5).tolist())


def _widened(window: np.ndarray, margin_px: int) -> np.ndarray:
    return window + np.array([-1, -1, 1, 1]) * margin_px


def _match(patch: np.ndarray, template: np.ndarray, window: np.ndarray, reach_px: int) -> _Match:
    """The shift of the window, up to `reach_px`, at which the patch is most like the template."""
    correlation = cv2.matchTemplate(_cut(patch, _widened(window, reach_px)), template, cv2.TM_CCORR_NORMED)
    _, best, _, (x, y) = cv2.minMaxLoc(correlation)
    elsewhere = abs(np.arange(len(correlation)) - x) > max(4, template.shape[1] / 2)
    alternative = correlation[:, elsewhere].max(initial=0)
    shift = np.array([x, y]) - reach_px
    return _Match(shift, best if abs(shift).max() < reach_px else 0.0, best - alternative)


def _stacked(patches: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """The median, and how strongly each pixel stands out in that same way in nearly all of them."""
    whole = np.array([0, 0, _PATCH_WIDTH_PX, _PATCH_HEIGHT_PX])
    around = np.tile(_FOOT, 2) + np.array([-0.8, -1.3, 0.8, 0.2]) * _MARK_PX
    median = patches[len(patches) // 2]
    for _ in range(3):
        template = _cut(median, around)
        shifts = np.array([_match(patch, template, around, _ALIGNMENT_REACH_PX).shift for patch in patches])
        shifts = np.tile(shifts - np.median(shifts, axis=0).round(), 2)
        aligned = np.array([_cut(patch, whole + shift) for patch, shift in zip(patches, shifts, strict=True)])
        median = np.median(aligned, axis=0)
    agreement = (aligned * median).sum(axis=3) / (np.linalg.norm(median, axis=2) + 1e-3)
    return median, np.percentile(agreement, 20, axis=0)


def _outline(strength: np.ndarray) -> np.ndarray | None:
    """The corners of the hull of what stands out at the foot. None if that is not one clear thing."""
    x, y = _FOOT.astype(int).tolist()
    core = slice(y - _MARK_PX, y), slice(x - _MARK_PX // 3, x + _MARK_PX // 3)
    peak = np.percentile(strength[core], 92)
    noise = np.percentile(strength, 75) + 1
    solid = (strength > max(0.16 * peak, 2 * noise)).astype(np.uint8)
    solid[y + _MARK_PX // 5 :] = 0  # A reflection.
    _, components = cv2.connectedComponents(cv2.dilate(solid, np.ones((5, 5), np.uint8)))
    in_core = components[core][solid[core] > 0]
    rows, columns = np.nonzero(np.isin(components, in_core) & (solid > 0))
    if peak < 4 * noise or not len(rows):
        return None
    reaches_border = rows.min() < 2 or min(columns.min(), _PATCH_WIDTH_PX - columns.max()) <= _SIDE_PX
    above_water = rows.max() < y - _MARK_PX / 2
    too_short = np.ptp(rows) < 0.4 * _MARK_PX
    if reaches_border or above_water or too_short:
        return None
    hull = cv2.convexHull(np.column_stack([columns, rows]).astype(np.int32))
    pixel_corners = np.array([[0.0, 0.0], [1, 0], [0, 1], [1, 1]])
    return (hull + pixel_corners).reshape(-1, 2)
