"""What the fusion transformer learns from: the detector's own candidates in rendered frames, and charts for them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from vision_chart_assoc.association import fusion_inputs
from vision_chart_assoc.association.fusion_inputs import CandidateRow, QueryRow, SettingRow
from vision_chart_assoc.association.queries import SensorSigmas
from vision_chart_assoc.configuration.schema import VesselConfig
from vision_chart_assoc.detection.appearance import TRAITS, traits
from vision_chart_assoc.detection.columns import Evidence
from vision_chart_assoc.detection.detector import Detector
from vision_chart_assoc.geometry.boxes import iou
from vision_chart_assoc.inference.runtime import ONE_CORE
from vision_chart_assoc.learning.horizon.fusion import TYPICAL_HEIGHT_M
from vision_chart_assoc.simulation.random_generator import RandomGenerator
from vision_chart_assoc.simulation.stills.frames import random_view, render_still
from vision_chart_assoc.simulation.stills.scenery import Scenery
from vision_chart_assoc.util.parallel import in_parallel

_CHUNK = 100
_SAME_OBJECT_IOU = 0.35
_UNCHARTED_SHARE = 0.1
_COLOUR_SHARES = (0.33, 0.3, 0.15, 0.1, 0.12)
"""Of absent marks, in the order of `appearance.TRAITS`."""


@dataclass(frozen=True)
class Scene:
    candidates: np.ndarray
    marks: np.ndarray
    """The query rows that perfect sensors and a perfect chart would give."""
    visible: np.ndarray
    overlaps: np.ndarray
    """The IoU of each mark with each candidate."""
    setting: np.ndarray
    eye_m: float


@dataclass(frozen=True)
class Example:
    queries: np.ndarray
    candidates: np.ndarray
    setting: np.ndarray
    visible: np.ndarray
    overlaps: np.ndarray

    @property
    def answers(self) -> np.ndarray:
        """Each query's candidate, or -1."""
        return np.where(self.overlaps.max(axis=1) >= _SAME_OBJECT_IOU, self.overlaps.argmax(axis=1), -1)


def render_scenes(model: Path, count: int, first_seed: int, photographs: Sequence[Path]) -> list[Scene]:
    jobs = [(model, first_seed + start, min(_CHUNK, count - start), photographs) for start in range(0, count, _CHUNK)]
    return [scene for chunk in in_parallel(_render_chunk, jobs, "Rendering scenes") for scene in chunk]


def draw_example(rng: np.random.Generator, scene: Scene) -> Example:
    """The scene with a chart that is incomplete, lists marks that are not there, and is seen through faulty sensors."""
    charted = rng.random(len(scene.marks)) > _UNCHARTED_SHARE
    fewest_absent = 0 if charted.any() else 1  # An example needs a query.
    absent = _absent_marks(rng, scene, max(rng.poisson(rng.uniform(0.3, 2.2)), fewest_absent))
    if rng.random() < 0.2:  # A real chart lists many marks that are too far off to see.
        absent = np.concatenate([absent, _absent_marks(rng, scene, int(rng.integers(2, 14)), tallest_px=6)])
    queries = np.concatenate([scene.marks[charted], absent])
    setting = scene.setting.copy()
    setting[SettingRow.SDS] *= np.exp(rng.uniform(-0.9, 0.7, 3))
    if rng.random() < 0.25:  # Tracking has taken out most of the compass's error and of the tilt's.
        setting[SettingRow.ANGLE_SDS] *= np.exp(rng.uniform(-1.3, -0.3, 2))
    heading_sd, tilt_sd, position_sd = setting[SettingRow.SDS] * np.exp(rng.uniform(-0.7, 0.3, 3))
    _disturb(rng, queries, scene.eye_m, heading_sd, position_sd)

    # An error of tilt moves what is seen, and not what is expected. It may lift a waterline above the horizon.
    candidates = scene.candidates.copy()
    bearing = candidates[:, CandidateRow.BEARING]
    pitch, roll = rng.standard_t(8, 2) * tilt_sd
    candidates[:, CandidateRow.SLOPE] += pitch * np.cos(bearing) + roll * np.sin(bearing)

    # Real marks make the detector less sure than those that it learnt from, and new clutter makes it surer.
    domain_shift = rng.uniform(0, 1.3)
    is_mark = (scene.overlaps.T >= _SAME_OBJECT_IOU).any(axis=1, keepdims=True)
    shift = rng.normal(np.where(is_mark, -0.5, 0.2), 1) + rng.normal(0, 0.5, (len(candidates), 2))
    evidence = candidates[:, CandidateRow.EVIDENCE]
    evidence[:, Evidence.IS_MARK] += shift * domain_shift * (0.5, 1.2)
    for columns in (Evidence.TRAITS, Evidence.SURROUNDINGS):
        evidence[:, columns] += rng.normal(0, 2 * domain_shift, evidence[:, columns].shape)
    overlaps = np.concatenate([scene.overlaps[charted], np.zeros((len(absent), len(candidates)))])
    visible = np.append(scene.visible[charted], np.zeros(len(absent), bool))
    return Example(queries, candidates, setting, visible, overlaps)


def _absent_marks(rng: np.random.Generator, scene: Scene, count: int, tallest_px: float = 80) -> np.ndarray:
    """Query rows for marks that are charted, but are not in the picture."""
    focal_px = scene.setting[SettingRow.FOCAL_PX]
    starboard = scene.setting[SettingRow.STARBOARD_LIMIT]
    port = scene.setting[SettingRow.PORT_LIMIT]
    range_m = TYPICAL_HEIGHT_M * focal_px / np.exp(rng.uniform(math.log(2), math.log(tallest_px), count))
    rows = np.full((count, QueryRow.COLUMNS), -1, np.float32)
    colours = rows[:, QueryRow.COLOURS]
    colours[np.arange(count), rng.choice(len(_COLOUR_SHARES), count, p=_COLOUR_SHARES)] = 1
    rows[:, QueryRow.IS_BUOY] = rng.choice([-1, 1], count)
    rows[:, QueryRow.BEARING] = rng.uniform(starboard - 0.07, port + 0.07, count)
    rows[:, QueryRow.SLOPE] = scene.eye_m / range_m
    rows[:, QueryRow.RANGE] = range_m
    return rows


def _disturb(
    rng: np.random.Generator, queries: np.ndarray, eye_m: float, heading_sd: float, position_sd: float
) -> None:
    """Gives the queries, in place, the errors of the compass, the fix and the chart."""
    count = len(queries)
    bearing = queries[:, QueryRow.BEARING] + rng.standard_t(8) * heading_sd
    fix = rng.normal(0, 0.5, 2)
    swing = rng.standard_t(6, (count, 2)) * 0.8
    place = np.column_stack([np.cos(bearing), np.sin(bearing)]) * queries[:, QueryRow.RANGE, None]
    forward_m, port_m = (place + (fix + swing) * position_sd).T
    bearing = np.arctan2(port_m, forward_m)
    range_m = np.maximum(np.hypot(forward_m, port_m), 3)
    slope = eye_m * math.exp(rng.normal(0, 0.12)) / range_m
    ashore = (queries[:, QueryRow.IS_BUOY] < 0) & (rng.random(count) < 0.1)
    slope += np.where(ashore, rng.exponential(3, count), 0) / range_m
    queries[:, QueryRow.GEOMETRY] = np.column_stack([bearing, slope, range_m])

    # A chart may be wrong about a mark's looks, or leave out one mark's colours, every mark's, or all traits.
    queries[rng.random(count) < 0.04, QueryRow.TRAITS] *= -1
    queries[rng.random(count) <= 0.15, QueryRow.COLOURS] = 0
    if rng.random() <= 0.15:
        queries[:, QueryRow.COLOURS] = 0
    if rng.random() <= 0.45:
        queries[:, QueryRow.TRAITS] = 0


def _render_chunk(model: Path, seed: int, count: int, photographs: Sequence[Path]) -> list[Scene]:
    detector = Detector(model, ONE_CORE)
    scenery = Scenery(RandomGenerator(seed), photographs)
    sigmas = SensorSigmas.of(VesselConfig())
    scenes = []
    for _ in range(count):
        view = random_view(scenery.rng)
        taken = render_still(scenery, view)
        shown = taken.marks
        bearing = -np.array([each.prop.azimuth_rad for each in shown])
        range_m = np.array([each.prop.range_m for each in shown])
        candidates = detector.find(taken.picture, view, sigmas.tilt_rad, bearing).marks
        if len(candidates):
            looks = np.array([traits(each.prop.mark) for each in shown if each.prop.mark]).reshape(-1, len(TRAITS))
            scenes.append(
                Scene(
                    fusion_inputs.candidate_rows(view, candidates),
                    fusion_inputs.query_rows(view, bearing, view.waterline_slope(range_m), range_m, looks),
                    np.array([each.visible for each in shown], bool),
                    iou(np.array([each.box for each in shown]).reshape(-1, 1, 4), candidates.boxes),
                    fusion_inputs.setting_row(view, sigmas),
                    view.mount.height_m,
                )
            )
    return scenes
