"""A first calibration from a recording, near enough for tracking to name marks. It needs no names itself.

Whatever floats has its waterline just below the horizon, which gives the tilt. The yaw and the focal length are then
those that put most of what looks like a mark on the bearing of a charted one.
"""

import math
from dataclasses import replace

import numpy as np

from vision_chart_assoc.association.queries import Queries
from vision_chart_assoc.calibration.camera_fit import NAMES, Setup, Waterlines, fit_camera
from vision_chart_assoc.configuration.schema import VesselConfig
from vision_chart_assoc.detection.appearance import typical_height_m
from vision_chart_assoc.detection.columns import Evidence
from vision_chart_assoc.geometry import boxes as box
from vision_chart_assoc.geometry.attitude import wrap
from vision_chart_assoc.pipeline import Pipeline
from vision_chart_assoc.recordings.playback import Playback
from vision_chart_assoc.util.errors import InputError

ADVICE = "Record 5 minutes under way by day, passing 10 or more charted marks within 300 m, with a turn to each side."
_EVERY_S, _MOST_FRAMES, _FEWEST_OBJECTS, _MOST_OBJECTS = 1.0, 600, 40, 500
_TILT_DEG, _LIKELY_LOGIT, _SMALLEST_PX, _MARK_M = 3.0, 1.5, 8, 4.0
_NEAREST_MARKS = 40
_YAWS, _ZOOMS = np.radians(np.arange(-15, 15.1, 0.5)), np.arange(-0.36, 0.37, 0.03)


def calibrate_roughly(playback: Playback) -> tuple[Setup, Setup]:
    """The setup that the config states, and a better one."""
    config: VesselConfig = playback.config.untracked
    pipeline = Pipeline(replace(config, imu=replace(config.imu, error_deg=_TILT_DEG)), playback.camera)
    frames, heights_px, charts, stated = [], [], [], None
    for _, _, workings in playback.usable_frames(pipeline, _EVERY_S):
        at, objects = workings.measurements.at, workings.measurements.objects
        stated = stated or Setup(at.view.camera, at.view.mount)
        likely = (objects.evidence[:, Evidence.REFINER] > _LIKELY_LOGIT) & (objects.height_px > _SMALLEST_PX)
        near = [
            mark
            for mark in pipeline.inputs.mark_lists.index.near(at.lat, at.lon, at.view.camera.fy)
            if not mark.virtual
        ]
        if likely.any() and near:
            frames.append((box.waterlines(objects.boxes[likely]), at.view.attitude, at.rates, 0.0))
            heights_px += objects.size_px[likely, 1].tolist()
            charts += [_ahead(Queries.towards(near, at.lat, at.lon, at.view.attitude.heading_rad), stated)] * int(
                likely.sum()
            )
        if len(frames) == _MOST_FRAMES:
            break
    assert stated
    if len(heights_px) < _FEWEST_OBJECTS:
        raise InputError(f"Marks are seen only {len(heights_px)} times in {playback.path}. {ADVICE}")
    seen, heights = Waterlines.of(frames), np.array(heights_px)

    def levelled(setup: Setup) -> Setup:
        nearness, free = heights / setup.camera.fy / _MARK_M, {"roll": 0.2, "pitch": 0.2, "late": 0.2, "height": 0.2}
        return replace(
            level := fit_camera(setup, seen, None, nearness, free, repeats=5).setup,
            mount=replace(level.mount, height_m=setup.mount.height_m),
        )

    return stated, levelled(_search(levelled(stated), seen, heights, np.array(charts)))


def _ahead(queries: Queries, setup: Setup) -> np.ndarray:
    """The bearing, range and height of the nearest marks on the camera's side, padded with marks that fit nothing."""
    rows = np.flatnonzero(
        abs(wrap(queries.bearing_rad - setup.mount.yaw_rad)) < math.atan2(setup.camera.cx, setup.camera.fx) + 0.5
    )
    table = np.tile([0.0, 1e6, 1.0], (_NEAREST_MARKS, 1))
    for place, row in zip(table, rows.tolist(), strict=False):
        place[:] = queries.bearing_rad[row], max(queries.range_m[row], 5), typical_height_m(queries.marks[row])
    return table


def _search(setup: Setup, seen: Waterlines, heights_px: np.ndarray, charts: np.ndarray) -> Setup:
    some = np.linspace(0, len(charts) - 1, min(len(charts), _MOST_OBJECTS)).astype(int)
    bearing_rad, range_m, height_m = charts[some].transpose(2, 0, 1)
    spread, scores = np.hypot(7 / range_m, 0.018), []
    for zoom in _ZOOMS:
        zoomed = setup.changed(np.eye(len(NAMES))[0] * zoom)
        oversize = np.log(heights_px[some, None] / zoomed.camera.fy * range_m / height_m)
        aside = (wrap(seen.directions(zoomed)[0][some, None] - bearing_rad) + _YAWS[:, None, None]) / spread
        fits = np.exp(-(aside.astype(np.float32) ** 2) / 2) * (np.exp(-((oversize / 0.45) ** 2) / 2) / spread)
        scores.append(np.log(1 + fits.sum(axis=2)).sum(axis=1))
    row, column = np.unravel_index(np.argmax(scores), np.shape(scores))
    changes = {"zoom": _ZOOMS[row], "yaw": _YAWS[column]}
    return setup.changed(np.array([changes.get(name, 0.0) for name in NAMES]))
