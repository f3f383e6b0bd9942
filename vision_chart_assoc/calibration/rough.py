"""A first calibration from a recording, near enough for tracking to name marks. It needs no names itself.

Whatever floats has its waterline just below the horizon, which gives the tilt. The yaw and the focal length are then
those that put most of what looks like a mark on the bearing of a charted one.
"""

import math
from dataclasses import replace

import numpy as np

from vision_chart_assoc.association.queries import Queries
from vision_chart_assoc.calibration.camera_fit import FrameWaterlines, Setup, Waterlines, fit_camera
from vision_chart_assoc.detection.appearance import typical_height_m
from vision_chart_assoc.detection.columns import Evidence
from vision_chart_assoc.geometry import boxes as box
from vision_chart_assoc.geometry.attitude import wrap
from vision_chart_assoc.pipeline import Pipeline
from vision_chart_assoc.recordings.playback import Playback
from vision_chart_assoc.util.errors import InputError

ADVICE = "Record 5 minutes under way by day, passing 10 or more charted marks within 300 m, with a turn to each side."
_EVERY_S = 1.0
_MOST_FRAMES = 600
_FEWEST_OBJECTS = 40
_MOST_OBJECTS = 500
_TILT_DEG = 3.0
"""The detector is told of this much error in the tilt, so that it searches a wide band."""
_LIKELY_LOGIT = 1.5
_SMALLEST_PX = 8
_MARK_HEIGHT_M = 4.0
_NEAREST_MARKS = 40
_YAWS_RAD = np.radians(np.arange(-15, 15.1, 0.5))
_ZOOMS = np.arange(-0.36, 0.37, 0.03)
_TILT_PRIOR_SD = {"roll": 0.2, "pitch": 0.2, "late": 0.2, "height": 0.2}


def calibrate_roughly(playback: Playback) -> tuple[Setup, Setup]:
    """The setup that the config states, and a better one."""
    config = playback.config.untracked
    pipeline = Pipeline(replace(config, imu=replace(config.imu, error_deg=_TILT_DEG)), playback.camera)
    frames: list[FrameWaterlines] = []
    heights_px: list[float] = []
    charts: list[np.ndarray] = []
    stated = None
    for _, _, workings in playback.usable_frames(pipeline, _EVERY_S):
        observation = workings.measurements.at
        objects = workings.measurements.objects
        view = observation.view
        stated = stated or Setup(view.camera, view.mount)
        likely = (objects.evidence[:, Evidence.REFINER] > _LIKELY_LOGIT) & (objects.height_px > _SMALLEST_PX)
        near = pipeline.inputs.mark_lists.index.near(observation.lat, observation.lon, view.camera.fy)
        near = [mark for mark in near if not mark.virtual]
        if likely.any() and near:
            frames.append(FrameWaterlines(box.waterlines(objects.boxes[likely]), view.attitude, observation.rates))
            heights_px += objects.height_px[likely].tolist()
            queries = Queries.towards(near, observation.lat, observation.lon, view.attitude.heading_rad)
            charts += [_marks_ahead(queries, stated)] * int(likely.sum())
        if len(frames) == _MOST_FRAMES:
            break
    assert stated
    if len(heights_px) < _FEWEST_OBJECTS:
        raise InputError(f"Marks are seen only {len(heights_px)} times in {playback.path}. {ADVICE}")
    seen = Waterlines.of(frames)
    heights = np.array(heights_px)
    setup = _fit_tilt(stated, seen, heights)
    setup = _search_yaw_and_zoom(setup, seen, heights, np.array(charts))
    return stated, _fit_tilt(setup, seen, heights)


def _fit_tilt(setup: Setup, seen: Waterlines, heights_px: np.ndarray) -> Setup:
    """The ranges are guessed from the objects' sizes. The height takes up that guess's error, and is then put back."""
    inverse_range = heights_px / setup.camera.fy / _MARK_HEIGHT_M
    fit = fit_camera(setup, seen, None, inverse_range, _TILT_PRIOR_SD, repeats=5)
    return fit.setup.with_height(setup.mount.height_m)


def _marks_ahead(queries: Queries, setup: Setup) -> np.ndarray:
    """The bearing, range and height of the nearest marks on the camera's side, padded with marks that fit nothing."""
    half_view_rad = math.atan2(setup.camera.cx, setup.camera.fx)
    rows = np.flatnonzero(abs(wrap(queries.bearing_rad - setup.mount.yaw_rad)) < half_view_rad + 0.5)
    table = np.tile([0.0, 1e6, 1.0], (_NEAREST_MARKS, 1))
    for place, row in enumerate(rows[:_NEAREST_MARKS].tolist()):
        table[place] = queries.bearing_rad[row], max(queries.range_m[row], 5), typical_height_m(queries.marks[row])
    return table


def _search_yaw_and_zoom(setup: Setup, seen: Waterlines, heights_px: np.ndarray, charts: np.ndarray) -> Setup:
    """A grid search. `charts` has a table from `_marks_ahead` for each object."""
    sampled = np.linspace(0, len(charts) - 1, min(len(charts), _MOST_OBJECTS)).astype(int)
    bearing_rad, range_m, height_m = np.moveaxis(charts[sampled], -1, 0)
    bearing_sd_rad = np.hypot(7 / range_m, 0.018)
    scores = []
    for zoom in _ZOOMS.tolist():
        zoomed = setup.changed({"zoom": zoom})
        seen_rad, _ = seen.directions(zoomed)
        log_size_ratio = np.log(heights_px[sampled, None] / zoomed.camera.fy * range_m / height_m)
        size_likelihood = np.exp(-((log_size_ratio / 0.45) ** 2) / 2)
        # The axes are yaw, object and mark.
        normalised = (wrap(seen_rad[sampled, None] - bearing_rad) + _YAWS_RAD[:, None, None]) / bearing_sd_rad
        likelihood = np.exp(-(normalised.astype(np.float32) ** 2) / 2) * (size_likelihood / bearing_sd_rad)
        # The 1 stands for an object that is no charted mark.
        scores.append(np.log(1 + likelihood.sum(axis=2)).sum(axis=1))
    best_zoom, best_yaw = np.unravel_index(np.argmax(scores), np.shape(scores))
    return setup.changed({"zoom": float(_ZOOMS[best_zoom]), "yaw": float(_YAWS_RAD[best_yaw])})
