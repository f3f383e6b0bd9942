"""Running a model over an ATON-layout folder."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from tqdm import tqdm

from vision_chart_assoc.association.answer import Association
from vision_chart_assoc.association.models import Model
from vision_chart_assoc.association.paper_model import PaperModel
from vision_chart_assoc.association.projection import QueryMlp, project
from vision_chart_assoc.association.queries import SensorSigmas
from vision_chart_assoc.datasets.aton import AtonFolder, Sample
from vision_chart_assoc.evaluation.mask_quality import QualityCounts
from vision_chart_assoc.evaluation.metrics import MatchCounts, boxes_in_order
from vision_chart_assoc.geometry import boxes as box
from vision_chart_assoc.util.errors import InputError

DISTANCE_BIN_M = 50


@dataclass(frozen=True)
class Outcome:
    sample: Sample
    found: Association

    @property
    def labelled(self) -> np.ndarray:
        return np.array([mark.id in self.sample.labels for mark in self.sample.queries.marks], bool)

    @property
    def labels(self) -> np.ndarray:
        """One box for each query, which is empty where it has no label."""
        return boxes_in_order(self.sample.labels, (mark.id for mark in self.sample.queries.marks))

    @property
    def iou(self) -> np.ndarray:
        return box.iou(self.found.boxes, self.labels)

    def record(self) -> dict[str, Any]:
        found = self.found
        size = self.sample.size
        boxes = np.hstack([box.centres(found.boxes) / size, box.sizes(found.boxes) / size])
        marks = zip(
            self.sample.queries.marks, found.scores.tolist(), found.visible.tolist(), boxes.tolist(), strict=True
        )
        return {
            "sample": self.sample.stem,
            "marks": [
                {"id": int(mark.id), "score": score, "visible": seen, "box": shares}
                for mark, score, seen, shares in marks
            ],
        }


def run_folder(folder: AtonFolder, model: Model) -> Iterator[Outcome]:
    if not isinstance(model, PaperModel):
        folder.require_camera()
    sigmas = SensorSigmas.of(folder.config)
    query_mlp = QueryMlp(folder.camera.query_mlp) if folder.camera.query_mlp else None
    # Every table is read first, so that a fault in the last is not found an hour in.
    for sample in tqdm([folder.read(stem) for stem in folder.stems], unit="frame", disable=None, leave=False):
        image = folder.image(sample.stem)
        view = sample.view
        # What `vca calibrate` fitted to the model's own data set is no reason to warp it.
        if isinstance(model, PaperModel) and (view is None or (query_mlp and model.resembles(view.camera))):
            yield Outcome(sample, model.associate_native(image, sample.attitude, sample.queries))
            continue
        assert view
        if query_mlp and not query_mlp.fits(view):
            raise InputError(
                f"{folder.camera.query_mlp} was fitted to another camera than that of sample {sample.stem}."
            )
        prior = project(view, sample.queries, query_mlp)
        yield Outcome(sample, model.associate(image, view, sample.queries, prior, sigmas))


def score_scenes(folder: AtonFolder, outcomes: Iterable[Outcome], scenes: QualityCounts) -> Iterator[Outcome]:
    """Adds to `scenes` whatever the folder has truth for, and lets go of the bands, which are large."""
    for each in outcomes:
        if detections := each.found.detections:
            mask = folder.mask(each.sample)
            obstacles = folder.boxes("obstacles", each.sample)
            if mask is not None:
                found_mask = detections.segmentation.mask()
                scenes.add_mask(found_mask, mask)
                if obstacles is not None:
                    scenes.add_outlines(found_mask, mask, obstacles)
            if obstacles is not None:
                scenes.add_boxes(detections.obstacles, obstacles, mask)
        yield Outcome(each.sample, replace(each.found, detections=None))


def count_matches(outcomes: Iterable[Outcome]) -> MatchCounts:
    total = MatchCounts()
    for each in outcomes:
        total.add(each.found.visible, each.labelled, each.iou)
    return total


def matches_by_height(outcomes: Iterable[Outcome]) -> dict[int, MatchCounts]:
    """Of the labelled marks alone, by the power of two that their height in pixels reaches."""
    bins: dict[int, MatchCounts] = {}
    for each in outcomes:
        edges_px = 2 ** np.log2(box.heights(each.labels).clip(4, 64)).astype(int)
        _add_to_bins(bins, each, edges_px, each.labelled)
    return dict(sorted(bins.items()))


def matches_by_distance(outcomes: Iterable[Outcome]) -> dict[int, MatchCounts]:
    """By the near edge of each bin."""
    bins: dict[int, MatchCounts] = {}
    for each in outcomes:
        edges_m = each.sample.queries.range_m // DISTANCE_BIN_M * DISTANCE_BIN_M
        _add_to_bins(bins, each, edges_m, each.labelled | each.found.visible)
    return dict(sorted(bins.items()))


def _add_to_bins(bins: dict[int, MatchCounts], outcome: Outcome, edges: np.ndarray, counted: np.ndarray) -> None:
    """For each query, `edges` has its bin, and `counted` whether it belongs in any."""
    labelled = outcome.labelled
    iou = outcome.iou
    for edge in np.unique(edges[counted]):
        inside = counted & (edges == edge)
        bins.setdefault(int(edge), MatchCounts()).add(outcome.found.visible[inside], labelled[inside], iou[inside])
