"""Calibrating a camera from one recorded voyage. The marks that tracking is sure of are the labels."""

import math
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from vision_chart_assoc.association.projection import QueryMlp
from vision_chart_assoc.association.queries import Queries
from vision_chart_assoc.calibration.camera_fit import Fit, Setup, Waterlines, fit_camera
from vision_chart_assoc.calibration.from_labels import query_mlp_beside
from vision_chart_assoc.calibration.rough import ADVICE, calibrate_roughly
from vision_chart_assoc.calibration.vessel_mlp import Sightings, fit_vessel_mlp, pixel_errors
from vision_chart_assoc.configuration.schema import VesselConfig
from vision_chart_assoc.configuration.writer import calibrated, write_config
from vision_chart_assoc.evaluation.metrics import PixelErrors
from vision_chart_assoc.geometry import boxes as box
from vision_chart_assoc.geometry.attitude import Attitude
from vision_chart_assoc.geometry.boxes import cut_by_frame
from vision_chart_assoc.geometry.view import View
from vision_chart_assoc.pipeline import Pipeline
from vision_chart_assoc.recordings.playback import Playback
from vision_chart_assoc.sensors.inputs import Observation
from vision_chart_assoc.tracking.bias import station_sd_m
from vision_chart_assoc.util.errors import InputError

_EVERY_S, _MOST_FRAMES, _ROUNDS = 0.45, 1500, 2
_FEWEST_MARKS, _HELD_EVERY = 8, 4
_KNOT_S = 15.0
_PRIOR_SD = {
    "zoom": 0.15,
    "barrel": 0.15,
    "second": 0.02,
    "height": 0.4,
    "roll": 0.1,
    "pitch": 0.1,
    "yaw": 0.1,
    "late": 0.2,
}
_NEEDED = {
    "zoom": ("the focal length", 0.012),
    "barrel": ("the distortion", 0.04),
    "roll": ("the roll", math.radians(0.3)),
    "pitch": ("the pitch", math.radians(0.3)),
    "yaw": ("the yaw", math.radians(0.5)),
}
"""The largest standard deviations that make a calibration."""
_OPTIONAL = {"height": 0.1, "late": 0.03}
"""These stay as they were if the voyage does not determine them as well as this."""


@dataclass(frozen=True)
class SelfCalibration:
    setup: Setup
    deviations: dict[str, float]
    """Of those that were determined."""
    marks: tuple[int, int]
    """Fitted, and held out."""
    errors: dict[str, PixelErrors]


@dataclass(frozen=True)
class _Frame:
    at: Observation
    queries: Queries
    pixels: np.ndarray

    def only(self, ids: set[str]) -> "_Frame":
        rows = np.flatnonzero([mark.id in ids for mark in self.queries.marks])
        return _Frame(self.at, self.queries.take(rows), self.pixels[rows])

    def seen_with(self, setup: Setup) -> Sightings:
        read, rates, shift_s = self.at.view.attitude, self.at.rates, setup.late_s - self.at.late_s
        attitude = Attitude(
            *(angle - rate * shift_s for angle, rate in zip(vars(read).values(), vars(rates).values(), strict=True))
        )
        queries = replace(self.queries, bearing_rad=self.queries.bearing_rad + attitude.heading_rad - read.heading_rad)
        return Sightings(View(setup.camera, setup.mount, attitude), queries, self.pixels)


def calibrate_recording(playback: Playback, config: VesselConfig, path: Path) -> SelfCalibration:
    """Writes `config` with this camera calibrated, and its QueryMLP beside it."""
    stated, setup = calibrate_roughly(playback)
    for _ in range(_ROUNDS):  # A better lens names marks nearer the frame's edges, which make the lens better.
        frames = _named_frames(playback, setup)
        ids = list({mark.id: 0 for each in frames for mark in each.queries.marks})
        if len(ids) < _FEWEST_MARKS:
            raise InputError(
                f"{len(ids)} marks could be named in {playback.path}, and {_FEWEST_MARKS} are needed. {ADVICE}"
            )
        held_ids = set(ids[1::_HELD_EVERY])
        fitted, held = (
            [part for each in frames if len((part := each.only(chosen)).pixels)]
            for chosen in (set(ids) - held_ids, held_ids)
        )
        fit = _fit(setup, fitted, config, _PRIOR_SD)
        setup = fit.setup
    if vague := [words for name, (words, most) in _NEEDED.items() if not fit.deviations[name] <= most]:
        raise InputError(f"{playback.path} does not determine {', '.join(vague)}. {ADVICE}")
    if open_ := {name for name, most in _OPTIONAL.items() if fit.deviations[name] > most}:
        mount = replace(setup.mount, height_m=(stated if "height" in open_ else setup).mount.height_m)
        start = Setup(setup.camera, mount, 0.0 if "late" in open_ else setup.late_s)
        fit = _fit(start, fitted, config, {name: each for name, each in _PRIOR_SD.items() if name not in open_})

    mlp_path = query_mlp_beside(path)
    fit_vessel_mlp(_without_nuisance(fitted, fit), mlp_path)
    before, after = ([each.seen_with(which) for each in held] for which in (stated, fit.setup))
    own_mlp = config.cameras[playback.camera].query_mlp
    errors = {
        "as configured": pixel_errors(
            before, mlp if own_mlp and (mlp := QueryMlp(own_mlp)).fits(before[0].view) else None
        ),
        "geometry alone": pixel_errors(after),
        "geometry + QueryMLP": pixel_errors(after, QueryMlp(mlp_path)),
    }
    write_config(path, _with(config, playback.camera, fit.setup, mlp_path))
    return SelfCalibration(fit.setup, fit.deviations, (len(ids) - len(held_ids), len(held_ids)), errors)


def _with(config: VesselConfig, camera: str, setup: Setup, query_mlp: Path | None = None) -> VesselConfig:
    settings = calibrated(config.cameras[camera], setup.camera, setup.mount, query_mlp)
    settings = replace(settings, clock_offset_s=settings.clock_offset_s - setup.late_s)
    return replace(config, cameras={**config.cameras, camera: settings})


def _named_frames(playback: Playback, setup: Setup) -> list[_Frame]:
    config = _with(playback.config, playback.camera, setup)
    pipeline, frames = Pipeline(replace(config, tracking=VesselConfig().tracking), playback.camera), []
    for _, _, workings in playback.usable_frames(pipeline, _EVERY_S):
        measurements, at = workings.measurements, workings.uncorrected
        if pairs := [pair for pair in workings.sure if _is_whole(measurements.objects.boxes[pair[1]], at.view)]:
            marks, objects = [measurements.queries.marks[query] for query, _ in pairs], [each for _, each in pairs]
            queries = Queries.towards(marks, at.lat, at.lon, at.view.attitude.heading_rad)
            kept = replace(at, image=np.empty(0), late_s=at.late_s + setup.late_s)
            frames.append(
                _Frame(
                    kept,
                    queries,
                    _feet(measurements.objects.boxes[objects], measurements.objects.size_px[objects], at.view),
                )
            )
        if len(frames) == _MOST_FRAMES:
            break
    return frames


def _is_whole(edges: np.ndarray, view: View) -> bool:
    return not cut_by_frame(edges, view.camera.width, view.camera.height)


def _feet(boxes: np.ndarray, sizes_px: np.ndarray, view: View) -> np.ndarray:
    """When the picture is rolled, a mark's foot is not the middle of its box's bottom edge."""
    _, right, down = view.to_level[2]
    return box.centres(boxes) + np.outer(sizes_px[:, 1] / 2, (right, down)) / math.hypot(right, down)


def _fit(start: Setup, frames: list[_Frame], config: VesselConfig, prior_sd: dict[str, float]) -> Fit:
    """Buoys swing and sensors drift. Each such error is fitted beside the camera, so that it is not taken for it."""
    seen = Waterlines.of([(each.pixels, each.at.view.attitude, each.at.rates, each.at.late_s) for each in frames])
    marks, counts = [mark for each in frames for mark in each.queries.marks], [len(each.pixels) for each in frames]
    range_m, bearing_rad = (
        np.concatenate([getattr(each.queries, name) for each in frames]) for name in ("range_m", "bearing_rad")
    )
    azimuth_rad = np.repeat([each.at.view.attitude.heading_rad for each in frames], counts) - bearing_rad
    times_s, range_m = np.repeat([each.at.stamp_s for each in frames], counts), np.maximum(range_m, 5)
    zero, slope = np.zeros(len(marks)), start.mount.height_m / range_m

    def moving(weights: np.ndarray, across: np.ndarray, down: np.ndarray) -> np.ndarray:
        return np.concatenate([weights * across[:, None], weights * down[:, None]])

    _, which = np.unique([mark.id for mark in marks], return_inverse=True)
    swings = np.eye(which.max() + 1)[which] * np.array([station_sd_m(mark) for mark in marks])[:, None]
    knots, slow_knots = _knots(times_s, _KNOT_S), _knots(times_s, 3 * _KNOT_S)
    # The drifts average to nothing, since a sensor's constant bias is for the mount to take up.
    drifts, tilt_rad = knots - knots.mean(axis=0), math.radians(config.imu.error_deg) / 2
    columns = [moving(drifts * math.radians(config.heading.error_deg) / 2, zero + 1, zero)]
    columns += [moving(drifts * tilt_rad, zero, each) for each in (np.cos(bearing_rad), np.sin(bearing_rad))]
    for towards in (azimuth_rad, azimuth_rad - math.pi / 2):
        for weights in (swings, slow_knots * config.gnss.error_m / 2):
            columns.append(moving(weights, np.sin(towards) / range_m, -np.cos(towards) * slope / range_m))
    columns.append(moving(np.eye(which.max() + 1)[which] / start.camera.fy, zero, zero + 1))  # A box's own bias.
    return fit_camera(start, seen, bearing_rad, 1 / range_m, prior_sd, np.hstack(columns), repeats=6)


def _knots(times_s: np.ndarray, every_s: float) -> np.ndarray:
    """The weights that draw straight lines between values at regular times."""
    steps = times_s / every_s
    return np.maximum(1 - abs(steps[:, None] - np.union1d(np.floor(steps), np.ceil(steps))), 0)


def _without_nuisance(frames: list[_Frame], fit: Fit) -> list[Sightings]:
    """So that the QueryMLP learns the camera, and not where this day's buoys lay."""
    cleaned, parts = [], np.split(fit.nuisance, np.cumsum([len(each.pixels) for each in frames]))
    for frame, nuisance in zip((each.seen_with(fit.setup) for each in frames), parts, strict=False):
        pixels = frame.view.pixels(*(np.array(frame.view.directions(frame.pixels)) - nuisance.T))
        if np.isfinite(pixels).all():
            cleaned.append(replace(frame, pixels=pixels))
    return cleaned
