"""Fits the estimator's parameters to rendered voyages, and prints them as they stand in vision_chart_assoc/tracking.

    python benchmarks/fit_estimator.py voyages --chart US5MA12M --chart US5MIACB

Each voyage is sailed with its true chart and with a poor one, so that the fit knows marks that are uncharted, absent or
of no stated colour. The values that it prints change how tracks are named, so run it again until they settle.
"""

import argparse
import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from vision_chart_assoc.chart.mark import Mark, MarkList
from vision_chart_assoc.chart.sources import Chart
from vision_chart_assoc.configuration.loader import load_config
from vision_chart_assoc.detection.appearance import typical_height_m
from vision_chart_assoc.detection.columns import Evidence
from vision_chart_assoc.evaluation.trials import render_missing, trial_playback
from vision_chart_assoc.geometry.boxes import iou
from vision_chart_assoc.geometry.geodesy import displace
from vision_chart_assoc.pipeline import Pipeline
from vision_chart_assoc.recordings.truth import FrameTruth
from vision_chart_assoc.simulation.voyages.trials import Trial, plan_trials
from vision_chart_assoc.simulation.voyages.voyage import START
from vision_chart_assoc.tracking import identity, looks
from vision_chart_assoc.tracking.tracker import Estimated
from vision_chart_assoc.tracking.tracks import is_confirmed
from vision_chart_assoc.util.parallel import in_parallel
from vision_chart_assoc.util.probability import sigmoid

_SEEDS = range(20, 32)
_TRIALS = ("healthy", "missing-mark=1", "boat-on-station=1")
_SAME_OBJECT_IOU = 0.1
_UNCHARTED_SHARE = 0.12
_ABSENT_SHARE = 0.2
_RIGHT, _ANOTHER_MARK, _UNCHARTED, _NO_MARK = range(4)
_PRIOR_WEIGHTS = np.array(
    [
        [0, 0.3, 0, 0, 0, 0, 0.5, 0, 0.3, 0, 0],
        [0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0],
        [0, 0, 0, 0, 0.5, 0.5, 0, 0, 0, 1.6, 0.9],
    ]
)
"""Nearly the fusion transformer's own answers. It learnt from far more varied scenes than these voyages.

The last weight but one was chosen on the voyages with a boat on a mark's place.
The last weight is what the sea trials' long voyages give: these are too short to pass many marks at a great distance.
"""
_PULL = 0.1
_GEOMETRY_PULL = 0.01
"""Which of the charted marks a track is turns on geometry, which is the same in real pictures. Looks are not."""
_CONTENDER_FROM = 0.8


@dataclass
class Samples:
    tracks: list[np.ndarray] = field(default_factory=list)
    is_mark: list[bool] = field(default_factory=list)
    names: list[np.ndarray] = field(default_factory=list)
    outcomes: list[int] = field(default_factory=list)
    detections: list[tuple[float, bool]] = field(default_factory=list)
    """For each unhidden mark: the height that its shape would typically have, and whether it has a track."""
    heights_px: list[tuple[float, float]] = field(default_factory=list)
    """A mark's, and its box's."""

    def add(self, estimated: Estimated, truth: FrameTruth, charted_ids: set[str]) -> None:
        objects, rows = estimated.measurements.objects, estimated.tracks
        overlaps = iou(objects.boxes[:, None], np.reshape([each.box for each in truth.marks], (-1, 4)))
        on = overlaps >= _SAME_OBJECT_IOU
        rows = rows[(rows["object"] >= 0) & is_confirmed(rows) & ~rows["is_craft"]]
        self.tracks.append(rows)
        self.is_mark += on[rows["object"]].any(axis=1).tolist()
        for name in estimated.names:
            ids = {each.mark.id for each, is_on in zip(truth.marks, on[name.row], strict=True) if is_on}
            wrong = _ANOTHER_MARK if ids & charted_ids else _UNCHARTED if ids else _NO_MARK
            self.names.append(name.features)
            self.outcomes.append(_RIGHT if name.mark.id in ids else wrong)
        for column, each in enumerate(truth.marks):
            if each.visible_share > 0.8 and each.mark.shape:
                typical_px = typical_height_m(each.mark) * estimated.measurements.at.view.camera.fy / each.range_m
                best = overlaps[rows["object"], column]
                self.detections.append((typical_px, best.max(initial=0) >= _SAME_OBJECT_IOU))
                if best.max(initial=0) > 0.3:
                    self.heights_px.append((each.height_px, rows["size_px"][best.argmax(), 1]))


def poor_chart(marks: MarkList, rng: np.random.Generator) -> MarkList:
    kept = [mark for mark in marks.marks if rng.random() > _UNCHARTED_SHARE]
    for mark in marks.marks:
        if rng.random() < _ABSENT_SHARE:
            lat, lon = displace(mark.lat, mark.lon, *rng.normal(0, 100, 2))
            kept.append(replace(mark, id=f"absent-{mark.id}", lat=lat, lon=lon))
    if rng.random() < 0.6:
        kept = [Mark(mark.id, mark.lat, mark.lon, virtual=mark.virtual) for mark in kept]
    return replace(marks, marks=tuple(kept))


def sail(folder: Path, trial: Trial, is_poor: bool) -> Samples:
    voyage = trial.voyage()
    playback = trial_playback(folder, trial, voyage, replace(load_config("demo"), threads=1))
    pipeline = Pipeline(playback.config)
    chart = poor_chart(voyage.marks, np.random.default_rng([trial.seed, len(trial.name)])) if is_poor else voyage.marks
    charted_ids = {mark.id for mark in chart.marks}
    samples = Samples()
    for event, step, _ in playback.run(pipeline, with_truth=True):
        pipeline.inputs.mark_lists.put(chart)
        if event.truth and step.workings and step.workings.estimated:
            samples.add(step.workings.estimated, event.truth, charted_ids)
    return samples


def fit_classes(features: np.ndarray, outcomes: np.ndarray, prior: np.ndarray, pull: float, signed: bool) -> np.ndarray:
    """Multinomial logistic regression: a row of weights for the log-odds of class 0 against each other class.

    Each weight but the constant's is pulled towards its `prior`. Unless `signed` it is never negative, so that more
    evidence never makes class 0 less likely.
    """
    count, width = features.shape
    classes = len(prior) + 1

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weights = flat.reshape(-1, width)
        logits = np.column_stack([np.zeros(count), -features @ weights.T])
        totals = np.logaddexp.reduce(logits, axis=1)
        errors = np.exp(logits - totals[:, None]) - np.eye(classes)[outcomes]
        apart = (weights - prior) * (np.arange(width) > 0)
        value = (totals - logits[np.arange(count), outcomes]).mean() + pull * (apart**2).sum()
        return value, (2 * pull * apart - errors[:, 1:].T @ features / count).ravel()

    bounds = [(None, None), *[(None if signed else 0, None)] * (width - 1)] * (classes - 1)
    return minimize(loss, prior.ravel(), jac=True, method="L-BFGS-B", bounds=bounds).x.reshape(-1, width)


def fit_identity(features: np.ndarray, outcomes: np.ndarray) -> np.ndarray:
    """The odds against another mark are fitted only to names that come near being given, since no others matter."""
    weights = fit_classes(features, outcomes, _PRIOR_WEIGHTS, _PULL, signed=False)
    probability = 1 / (1 + np.exp(-features @ weights.T).sum(axis=1))
    near = (probability > _CONTENDER_FROM) & (outcomes <= _ANOTHER_MARK)
    weights[:1] = fit_classes(features[near], outcomes[near], _PRIOR_WEIGHTS[:1], _GEOMETRY_PULL, signed=False)
    return weights


def report(parts: Sequence[Samples]) -> None:
    def joined(name: str) -> np.ndarray:
        return np.array([value for part in parts for value in getattr(part, name)])

    # Real pictures make the detector's logits less telling than rendered ones do.
    rows = np.concatenate([each for part in parts for each in part.tracks])
    rng = np.random.default_rng(0)
    noise = rng.normal(0, 1, (len(rows), Evidence.COLUMNS)) * rng.uniform(0, 1.3, (len(rows), 1))
    rows["evidence"] += noise
    (weights,) = fit_classes(
        looks.features(rows), 1 - joined("is_mark"), np.zeros((1, len(looks.FEATURES))), 0, signed=True
    )
    print(f"LooksModel.weights, from {len(rows)} tracks:", tuple(weights.round(2).tolist()))

    weights = fit_identity(joined("names"), joined("outcomes"))
    print(f"IdentityModel.weights, of {identity.FEATURES}, from {len(joined('names'))} names:")
    print(*(f"    {tuple(row)}," for row in weights.round(2).tolist()), sep="\n")

    typical_px, detected = joined("detections").T

    def misfit(values: np.ndarray) -> float:
        half_px, steepness, most = values
        chance = most * sigmoid(steepness * np.log(typical_px / half_px))
        return -np.log(np.where(detected, chance, 1 - chance)).mean()

    fitted = minimize(misfit, (5, 3, 0.9), bounds=((1, 20), (0.5, 10), (0.5, 0.999))).x
    print("DetectionModel.half_px, steepness, most:", fitted.round(2).tolist())
    true_px, box_px = joined("heights_px").T
    small = true_px < 8
    print(f"BoxNoise.blur_px: {math.sqrt(np.median(box_px[small] ** 2 - true_px[small] ** 2)):.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="keeps the voyages, as for `vca trials`")
    parser.add_argument("--chart", action="append", type=Path, default=[], help="odd seeds sail these in turn")
    arguments = parser.parse_args()
    charts = [Chart([each]).marks_on(START.date()) for each in arguments.chart]
    trials = render_missing(arguments.folder, plan_trials(_TRIALS, _SEEDS, charts, rate_hz=2, long_s=0))
    jobs = [(arguments.folder, trial, is_poor) for trial in trials for is_poor in (False, True)]
    report(in_parallel(sail, jobs, "Sailing"))


if __name__ == "__main__":
    main()
