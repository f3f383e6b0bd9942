"""Finding everything in a frame that looks like a mark."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from vision_chart_assoc.association.appearance import TRAITS
from vision_chart_assoc.association.bands import Band, Horizon, plan_bands
from vision_chart_assoc.association.proposals import decode_proposals
from vision_chart_assoc.association.pyramid import Pyramid, from_patch, patch_steps
from vision_chart_assoc.geometry import boxes as box
from vision_chart_assoc.geometry.view import View

Inference = Callable[[np.ndarray], np.ndarray]
_SPARE_CANDIDATES, _MOST_CANDIDATES, _MOST_PROPOSALS = 12, 48, 200
_NEAR_QUERY_RAD, _NEAR_QUERY_LOGIT = 0.07, 1.5
_FAINTEST_LOGIT = -4.0
_OUTLINE = np.array([[-0.5, 0.47], [0.5, 0.47], [-0.2, -0.5], [0.2, -0.5]])
"""A typical mark, wide at the foot, in shares of its level box."""


@dataclass(frozen=True)
class Candidates:
    boxes: np.ndarray
    """In frame pixels."""
    bearing_rad: np.ndarray
    slope: np.ndarray
    """Of the waterline."""
    height_rad: np.ndarray
    size_px: np.ndarray
    """Width and height, levelled."""
    evidence: np.ndarray
    """Logits: the proposer's, the refiner's, of the box's quality, then of each of TRAITS."""

    def __len__(self) -> int:
        return len(self.boxes)


class CandidateFinder:
    def __init__(self, proposer: Inference, refiner: Inference) -> None:
        self._proposer, self._refiner = proposer, refiner

    def find(self, image: np.ndarray, view: View, tilt_sd_rad: float, expected_rad: np.ndarray) -> Candidates:
        """`expected_rad` are the bearings of charted marks. They only decide what to keep of a crowded frame."""
        pyramid = Pyramid(image)
        horizon, bands = plan_bands(view, tilt_sd_rad)
        proposals, logits = self._propose(pyramid, horizon, bands, view)
        most = min(_SPARE_CANDIDATES + len(expected_rad), _MOST_CANDIDATES)
        if len(logits) > most:
            bearings, _ = view.directions(box.centres(proposals))
            near = (np.cos(bearings[:, None] - expected_rad) > math.cos(_NEAR_QUERY_RAD)).any(axis=1)
            kept = np.argsort(-logits - near * _NEAR_QUERY_LOGIT)[:most]
            proposals, logits = proposals[kept], logits[kept]
        level_boxes, evidence = self._refine(pyramid, horizon.tilt_rad, proposals, logits)
        return _describe(view, horizon.tilt_rad, level_boxes, evidence)

    def _propose(
        self, pyramid: Pyramid, horizon: Horizon, bands: list[Band], view: View
    ) -> tuple[np.ndarray, np.ndarray]:
        found, strengths = [np.empty((0, 4))], [np.empty(0)]
        for band in bands:
            boxes, logits = decode_proposals(self._proposer(band.sample(pyramid, horizon)[None])[0])
            centres, sizes = band.to_frame(box.centres(boxes), horizon), box.sizes(boxes)
            # What is tiny here is twice the size in the band before.
            kept = view.camera.contains(centres) & (sizes[:, 1] > (6 if band.level else 0))
            found.append(box.from_centres(centres, sizes * 2**band.level)[kept])
            strengths.append(logits[kept])
        boxes, logits = np.concatenate(found), np.concatenate(strengths)
        order = np.argsort(-logits)[:_MOST_PROPOSALS]
        boxes, logits = boxes[order], logits[order]
        overlaps = box.iou(boxes[:, None], boxes)
        kept = _first_of_each(overlaps > 0.35)
        votes = (overlaps[kept] > 0.5) * np.exp(logits)
        return votes @ boxes / votes.sum(axis=1, keepdims=True), logits[kept]

    def _refine(
        self, pyramid: Pyramid, tilt_rad: float, proposals: np.ndarray, logits: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        if not len(proposals):
            return proposals, np.empty((0, 3 + len(TRAITS)))
        places = zip(box.centres(proposals), patch_steps(proposals), strict=True)
        output = self._refiner(np.stack([pyramid.patch(centre, step, tilt_rad) for centre, step in places]))
        boxes, evidence = from_patch(output[:, :4], proposals, tilt_rad), np.column_stack([logits, output[:, 4:]])
        # Of a whole mark and a part of it that looks like one, the whole should win.
        order = np.argsort(-evidence[:, :3].sum(axis=1) - 2 * np.log(box.sizes(boxes)[:, 1]))
        order = order[evidence[order, 1] > _FAINTEST_LOGIT]
        boxes, evidence = boxes[order], evidence[order]
        areas = box.areas(boxes)
        kept = _first_of_each(
            box.overlap(boxes[:, None], boxes) > 0.65 * np.maximum(np.minimum(areas[:, None], areas), areas / 2)
        )
        return boxes[kept], evidence[kept]


def _first_of_each(same: np.ndarray) -> np.ndarray:
    """Which rows survive, when each survivor removes the later rows that are the same object."""
    kept = np.ones(len(same), bool)
    later = np.triu(same, 1)
    for row in np.flatnonzero(later.any(axis=1)):
        if kept[row]:
            kept &= ~later[row]
    return kept


def _describe(view: View, tilt_rad: float, level_boxes: np.ndarray, evidence: np.ndarray) -> Candidates:
    cos, sin = math.cos(tilt_rad), math.sin(tilt_rad)
    sizes = box.sizes(level_boxes)
    shares = np.vstack([_OUTLINE, [[0, 0.5], [0, -0.5]]])
    points = box.centres(level_boxes)[:, None] + (shares * sizes[:, None]) @ np.array([[cos, sin], [-sin, cos]])
    boxes = box.bounding(points).clip(0, (view.camera.width, view.camera.height) * 2)
    bearings, slopes = view.directions(points[:, -2:])
    height_rad = np.maximum(slopes[:, 0] - slopes[:, 1], 1e-5)
    return Candidates(boxes, bearings[:, 0], slopes[:, 0], height_rad, sizes, evidence)
