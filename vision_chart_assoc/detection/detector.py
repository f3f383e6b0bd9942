"""The detector: from a frame to its marks, its craft and its surfaces."""

import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from vision_chart_assoc.detection.bands import Band, Horizon, horizon_margin_px, plan_bands
from vision_chart_assoc.detection.candidates import EVIDENCE, Candidates, first_of_each, non_maximum_suppression
from vision_chart_assoc.detection.proposals import (
    CRAFT,
    MARKS,
    SURFACES,
    SURROUNDINGS,
    decode_proposals,
    surroundings,
)
from vision_chart_assoc.detection.pyramid import Pyramid, from_patch, patch_steps
from vision_chart_assoc.detection.segmentation import Segmentation
from vision_chart_assoc.geometry import boxes as box
from vision_chart_assoc.geometry.view import View
from vision_chart_assoc.inference.runtime import Network, Runtime

_SPARE_CANDIDATES, _MOST_CANDIDATES, _MOST_PROPOSALS, _MOST_CRAFT = 8, 48, 200, 32
_NEAR_QUERY_RAD, _NEAR_QUERY_LOGIT = 0.07, 1.5
_FAINTEST_LOGIT, _FAINTEST_CRAFT_LOGIT, _LIKELY_A_MARK_LOGIT = -4.0, -1.2, 0.0
_BOX, _LOGIT, _AROUND = slice(0, 4), 4, slice(5, None)
"""The columns of a table of proposals."""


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
        return self.objects.boxes[(np.arange(len(self.objects)) >= self.mark_count) | (self.objects.evidence[:, 1] > 0)]


class Detector:
    def __init__(self, folder: Path, runtime: Runtime) -> None:
        # The finest band is half of the work, so it has half of the cores while the others are cut and read.
        self._helper = ThreadPoolExecutor(1) if runtime.cores > 1 else None
        half = replace(runtime, threads=max(1, runtime.cores // 2))
        self._proposer = Network(runtime.choose(folder / "proposer.onnx"), half)
        self._refiner = Network(runtime.choose(folder / "refiner.onnx"), runtime)
        self.provider = self._proposer.provider

    def find(self, image: np.ndarray, view: View, tilt_sd_rad: float, expected_rad: np.ndarray) -> Detections:
        """`expected_rad` are the bearings of charted marks. They only decide what to keep of a crowded frame."""
        pyramid = Pyramid(image)
        horizon, bands = plan_bands(view, tilt_sd_rad)
        finest = (
            self._helper.submit(self._read, pyramid, horizon, bands[0]) if self._helper and not bands[0].level else None
        )
        readings = [self._read(pyramid, horizon, band) for band in bands[bool(finest) :]]
        strips, outputs, *tables = zip(*([finest.result()] if finest else []), *readings, strict=True)
        proposals, craft = (_inside(view, np.concatenate(each)) for each in tables)

        proposals, most = _merged(proposals), min(_SPARE_CANDIDATES + len(expected_rad), _MOST_CANDIDATES)
        if len(proposals) > most:
            bearings, _ = view.directions(box.centres(proposals[:, _BOX]))
            near = (np.cos(bearings[:, None] - expected_rad) > math.cos(_NEAR_QUERY_RAD)).any(axis=1)
            proposals = proposals[np.argsort(-proposals[:, _LOGIT] - near * _NEAR_QUERY_LOGIT)[:most]]
        boxes, evidence = self._refine(pyramid, horizon.tilt_rad, proposals)
        craft = _whole_craft(craft, boxes[evidence[:, 1] > _LIKELY_A_MARK_LOGIT])
        craft_evidence = np.zeros((len(craft), EVIDENCE))
        craft_evidence[:, 0] = craft[:, _LOGIT]
        found = Candidates.describe(
            view, horizon.tilt_rad, np.concatenate([boxes, craft[:, _BOX]]), np.concatenate([evidence, craft_evidence])
        )
        margin_px, size = horizon_margin_px(view, tilt_sd_rad) + 8, (view.camera.width, view.camera.height)
        segmentation = Segmentation(
            horizon, margin_px, size, bands, [output[SURFACES] for output in outputs], strips[0]
        )
        return Detections(found, len(boxes), segmentation)

    def _read(self, pyramid: Pyramid, horizon: Horizon, band: Band) -> tuple[np.ndarray, ...]:
        """The band's pixels, the proposer's output, and its tables of marks and of craft, with level boxes."""
        strip = band.sample(pyramid, horizon)
        output = self._proposer(strip[None])[0]
        (marks, mark_logits), (craft, craft_logits) = (
            decode_proposals(output[MARKS]),
            decode_proposals(output[CRAFT], _FAINTEST_CRAFT_LOGIT),
        )
        boxes = np.concatenate([marks, craft])
        table = np.empty((len(boxes), 5 + SURROUNDINGS))
        if len(boxes):
            sizes = box.sizes(boxes)
            table[:, _BOX] = box.from_centres(band.to_frame(box.centres(boxes), horizon), sizes * 2**band.level)
            table[:, _LOGIT], table[:, _AROUND] = (
                np.concatenate([mark_logits, craft_logits]),
                surroundings(output, boxes),
            )
            if band.level:  # What is tiny here is twice the size in the band before.
                table[sizes[:, 1] <= 6, :4] = -1
        return strip, output, table[: len(marks)], table[len(marks) :]

    def _refine(self, pyramid: Pyramid, tilt_rad: float, proposals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        rough = proposals[:, _BOX]
        if not len(rough):
            return rough, np.empty((0, EVIDENCE))
        places = zip(box.centres(rough).tolist(), patch_steps(rough).tolist(), strict=True)
        output = self._refiner(np.array([pyramid.patch(centre, step, tilt_rad) for centre, step in places]))
        boxes = from_patch(output[:, :4], rough, tilt_rad)
        evidence = np.concatenate([proposals[:, _LOGIT, None], output[:, 4:], proposals[:, _AROUND]], axis=1)
        # Of a whole mark and a part of it that looks like one, the whole should win.
        order = np.argsort(-evidence[:, :3].sum(axis=1) - 2 * np.log(boxes[:, 3] - boxes[:, 1]))
        order = order[evidence[order, 1] > _FAINTEST_LOGIT]
        order = order[non_maximum_suppression(boxes[order])]
        return boxes[order], evidence[order]


def _inside(view: View, table: np.ndarray) -> np.ndarray:
    return table[view.camera.contains(box.centres(table[:, _BOX]))]


def _merged(proposals: np.ndarray) -> np.ndarray:
    """One for each object, with the mean of the boxes that agree on it."""
    proposals = proposals[np.argsort(-proposals[:, _LOGIT])[:_MOST_PROPOSALS]]
    overlaps = box.iou(proposals[:, None, _BOX], proposals[:, _BOX])
    kept = first_of_each(overlaps > 0.35)
    votes, merged = (overlaps[kept] > 0.5) * np.exp(proposals[:, _LOGIT]), proposals[kept]
    merged[:, _BOX] = votes @ proposals[:, _BOX] / votes.sum(axis=1, keepdims=True)
    return merged


def _whole_craft(craft: np.ndarray, marks: np.ndarray) -> np.ndarray:
    if not len(craft):
        return craft
    # A large craft has no sharp centre, so its peak is low; a speck is as often a far mark or a wave.
    needed = -0.65 - 0.35 * np.log(box.sizes(craft[:, _BOX]).max(axis=1) / 32)
    craft = craft[(craft[:, _LOGIT] > needed) & ~(box.iou(craft[:, None, _BOX], marks) > 0.3).any(axis=1)]
    craft = craft[np.argsort(-craft[:, _LOGIT] - 0.5 * np.log(box.areas(craft[:, _BOX])))[:_MOST_CRAFT]]
    return craft[non_maximum_suppression(craft[:, _BOX])]
