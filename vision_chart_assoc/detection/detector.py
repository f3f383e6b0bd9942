"""The detector: from a frame to its marks, its craft and its segmentation."""

import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from vision_chart_assoc.detection.bands import Band, Horizon, horizon_margin_px, plan_bands, whole_view
from vision_chart_assoc.detection.candidates import Candidates, first_of_each, non_maximum_suppression
from vision_chart_assoc.detection.columns import Evidence, Proposal, Refinement
from vision_chart_assoc.detection.craft import FAINTEST_CRAFT_LOGIT, select_craft
from vision_chart_assoc.detection.proposals import CRAFT, MARKS, SURFACES, decode_proposals, surroundings
from vision_chart_assoc.detection.pyramid import Pyramid, from_patch, patch_steps
from vision_chart_assoc.detection.segmentation import Segmentation
from vision_chart_assoc.geometry import boxes as box
from vision_chart_assoc.geometry.view import View
from vision_chart_assoc.inference.runtime import Network, Runtime

_MOST_PROPOSALS = 200
_MOST_CANDIDATES = 48
_SPARE_CANDIDATES = 8
"""How many more proposals are refined than there are charted marks to find."""
_NEAR_QUERY_RAD = 0.07
_NEAR_QUERY_LOGIT = 1.5
"""In a crowded frame, a proposal within _NEAR_QUERY_RAD of a charted mark is favoured by this much."""
_FAINTEST_LOGIT = -4.0
_LIKELY_A_MARK_LOGIT = 0.0
_SHORTEST_COARSE_PX = 6
_SAME_OBJECT_IOU = 0.35
_VOTING_IOU = 0.5
_SEGMENTATION_SLACK_PX = 8


@dataclass(frozen=True)
class Detections:
    objects: Candidates
    """The candidates for marks, then the craft."""
    mark_count: int
    segmentation: Segmentation

    @property
    def marks(self) -> Candidates:
        return self.objects.take(slice(self.mark_count))

    @property
    def obstacles(self) -> np.ndarray:
        """The boxes of the craft and of the likely marks, which MaCVi scores as one class."""
        return self.segmentation.obstacles


@dataclass(frozen=True)
class _BandReading:
    pixels: np.ndarray
    surface_logits: np.ndarray
    marks: np.ndarray
    craft: np.ndarray
    """Like `marks`, a table with the columns of `Proposal`."""


class Detector:
    def __init__(self, folder: Path, runtime: Runtime) -> None:
        # The finest band is half of the work, so it has half of the cores while the others are cut and read.
        self._worker = ThreadPoolExecutor(1) if runtime.cores > 1 else None
        half = replace(runtime, threads=max(1, runtime.cores // 2))
        self._proposer = Network(runtime.choose(folder / "proposer.onnx"), half)
        self._refiner = Network(runtime.choose(folder / "refiner.onnx"), runtime)
        segmenter = folder / "segmenter.onnx"
        self._segmenter = Network(segmenter, runtime) if segmenter.exists() else None
        self.provider = self._proposer.provider

    def find(self, image: np.ndarray, view: View, tilt_sd_rad: float, expected_rad: np.ndarray) -> Detections:
        """`expected_rad` are the bearings of charted marks. They only decide what to keep of a crowded frame."""
        pyramid = Pyramid(image)
        horizon, bands = plan_bands(view, tilt_sd_rad)
        readings = self._read_bands(pyramid, horizon, bands)

        proposals = _inside_frame(view, np.concatenate([each.marks for each in readings]))
        proposals = _shortlist(view, _merge_duplicates(proposals), expected_rad)
        boxes, evidence = self._refine(pyramid, horizon.tilt_rad, proposals)

        craft = _inside_frame(view, np.concatenate([each.craft for each in readings]))
        craft = select_craft(craft, boxes[_is_likely_a_mark(evidence)])
        craft_evidence = np.zeros((len(craft), Evidence.COLUMNS))
        craft_evidence[:, Evidence.PROPOSER] = craft[:, Proposal.LOGIT]

        level_boxes = np.concatenate([boxes, craft[:, Proposal.BOX]])
        objects = Candidates.describe(view, horizon.tilt_rad, level_boxes, np.concatenate([evidence, craft_evidence]))
        segmentation = Segmentation(
            horizon,
            margin_px=horizon_margin_px(view, tilt_sd_rad) + _SEGMENTATION_SLACK_PX,
            size=(view.camera.width, view.camera.height),
            bands=bands,
            logits=[each.surface_logits for each in readings],
            finest=readings[0].pixels,
            obstacles=objects.boxes[np.append(_is_likely_a_mark(evidence), np.ones(len(craft), bool))],
            read_whole_view=partial(self._read_whole_view, pyramid, horizon, bands[-1]) if self._segmenter else None,
        )
        return Detections(objects, len(boxes), segmentation)

    def _read_whole_view(self, pyramid: Pyramid, horizon: Horizon, coarsest: Band) -> tuple[Band, np.ndarray]:
        assert self._segmenter
        band = whole_view(coarsest)
        return band, self._segmenter(cv2.cvtColor(band.sample(pyramid, horizon), cv2.COLOR_BGRA2BGR)[None])[0]

    def _read_bands(self, pyramid: Pyramid, horizon: Horizon, bands: list[Band]) -> list[_BandReading]:
        finest, *coarser = bands
        # The worker may read only level 0: the pyramid builds its other levels on demand, with no lock.
        if self._worker is None or finest.level > 0:
            return [self._read(pyramid, horizon, band) for band in bands]
        pending = self._worker.submit(self._read, pyramid, horizon, finest)
        readings = [self._read(pyramid, horizon, band) for band in coarser]
        return [pending.result(), *readings]

    def _read(self, pyramid: Pyramid, horizon: Horizon, band: Band) -> _BandReading:
        pixels = band.sample(pyramid, horizon)
        output = self._proposer(pixels[None])[0]
        marks, mark_logits = decode_proposals(output[MARKS])
        craft, craft_logits = decode_proposals(output[CRAFT], FAINTEST_CRAFT_LOGIT)
        boxes = np.concatenate([marks, craft])
        table = np.empty((len(boxes), Proposal.COLUMNS))
        if len(boxes):
            centres = band.to_frame(box.centres(boxes), horizon)
            table[:, Proposal.BOX] = box.from_centres(centres, box.sizes(boxes) * 2**band.level)
            table[:, Proposal.LOGIT] = np.concatenate([mark_logits, craft_logits])
            table[:, Proposal.SURROUNDINGS] = surroundings(output, boxes)
            if band.level > 0:
                # What is tiny here is twice the size in the band before. Outside the frame, this copy is dropped.
                table[box.heights(boxes) <= _SHORTEST_COARSE_PX, Proposal.BOX] = -1
        return _BandReading(pixels, output[SURFACES], table[: len(marks)], table[len(marks) :])

    def _refine(self, pyramid: Pyramid, tilt_rad: float, proposals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The level boxes and the evidence of the proposals that the refiner accepts, best first."""
        rough = proposals[:, Proposal.BOX]
        evidence = np.empty((len(rough), Evidence.COLUMNS))
        if not len(rough):
            return rough, evidence
        places = zip(box.centres(rough).tolist(), patch_steps(rough).tolist(), strict=True)
        output = self._refiner(np.array([pyramid.patch(centre, step, tilt_rad) for centre, step in places]))
        boxes = from_patch(output[:, Refinement.BOX], rough, tilt_rad)
        evidence[:, Evidence.PROPOSER] = proposals[:, Proposal.LOGIT]
        evidence[:, Evidence.REFINER] = output[:, Refinement.IS_MARK]
        evidence[:, Evidence.BOX_QUALITY] = output[:, Refinement.BOX_QUALITY]
        evidence[:, Evidence.TRAITS] = output[:, Refinement.TRAITS]
        evidence[:, Evidence.SURROUNDINGS] = proposals[:, Proposal.SURROUNDINGS]

        # Height counts, so that a whole mark wins over a part of it that looks like one.
        merit = evidence[:, Evidence.SCORES].sum(axis=1) + 2 * np.log(box.heights(boxes))
        order = np.argsort(-merit)
        order = order[evidence[order, Evidence.REFINER] > _FAINTEST_LOGIT]
        order = order[non_maximum_suppression(boxes[order])]
        return boxes[order], evidence[order]


def _is_likely_a_mark(evidence: np.ndarray) -> np.ndarray:
    return evidence[:, Evidence.REFINER] > _LIKELY_A_MARK_LOGIT


def _inside_frame(view: View, proposals: np.ndarray) -> np.ndarray:
    return proposals[view.camera.contains(box.centres(proposals[:, Proposal.BOX]))]


def _merge_duplicates(proposals: np.ndarray) -> np.ndarray:
    """Box voting: one proposal for each object, with the weighted mean of the boxes that agree on it."""
    proposals = proposals[np.argsort(-proposals[:, Proposal.LOGIT])[:_MOST_PROPOSALS]]
    boxes = proposals[:, Proposal.BOX]
    overlaps = box.iou(boxes[:, None], boxes)
    kept = first_of_each(overlaps > _SAME_OBJECT_IOU)
    weights = np.where(overlaps[kept] > _VOTING_IOU, np.exp(proposals[:, Proposal.LOGIT]), 0)
    merged = proposals[kept]
    merged[:, Proposal.BOX] = weights @ boxes / weights.sum(axis=1, keepdims=True)
    return merged


def _shortlist(view: View, proposals: np.ndarray, expected_rad: np.ndarray) -> np.ndarray:
    """As many as are worth the refiner's time."""
    most = min(_SPARE_CANDIDATES + len(expected_rad), _MOST_CANDIDATES)
    if len(proposals) <= most:
        return proposals
    bearings, _ = view.directions(box.centres(proposals[:, Proposal.BOX]))
    near_query = (np.cos(bearings[:, None] - expected_rad) > math.cos(_NEAR_QUERY_RAD)).any(axis=1)
    merit = proposals[:, Proposal.LOGIT] + np.where(near_query, _NEAR_QUERY_LOGIT, 0)
    return proposals[np.argsort(-merit)[:most]]
