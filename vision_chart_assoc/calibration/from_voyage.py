"""Calibrating a camera from one recorded voyage. The marks that tracking is sure of are the labels."""

import math
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from vision_chart_assoc.association.projection import QueryMlp
from vision_chart_assoc.calibration.camera_fit import Fit, Setup, Waterlines, fit_camera
from vision_chart_assoc.calibration.from_labels import query_mlp_beside
from vision_chart_assoc.calibration.named_frames import NamedFrame, named_frames
from vision_chart_assoc.calibration.nuisance import nuisance_effects, without_nuisance
from vision_chart_assoc.calibration.rough import ADVICE, calibrate_roughly
from vision_chart_assoc.calibration.vessel_mlp import fit_vessel_mlp, pixel_errors
from vision_chart_assoc.configuration.schema import CameraConfig, VesselConfig
from vision_chart_assoc.configuration.writer import calibrated, write_config
from vision_chart_assoc.evaluation.metrics import PixelErrors
from vision_chart_assoc.geometry.view import View
from vision_chart_assoc.recordings.playback import Playback
from vision_chart_assoc.util.errors import InputError

_ROUNDS = 2
_FEWEST_MARKS = 8
_HELD_EVERY = 4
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


def calibrate_recording(playback: Playback, config: VesselConfig, path: Path) -> SelfCalibration:
    """Writes `config` with this camera calibrated, and its QueryMLP beside it."""
    stated, setup = calibrate_roughly(playback)
    for _ in range(_ROUNDS):  # A better lens names marks nearer the frame's edges, which make the lens better.
        frames = named_frames(playback, _with_setup(playback.config, playback.camera, setup), setup.late_s)
        ids = list(dict.fromkeys(mark.id for frame in frames for mark in frame.queries.marks))
        if len(ids) < _FEWEST_MARKS:
            raise InputError(
                f"{len(ids)} marks could be named in {playback.path}, and {_FEWEST_MARKS} are needed. {ADVICE}"
            )
        held_ids = set(ids[1::_HELD_EVERY])
        fitted_ids = set(ids) - held_ids
        fitted = _only(frames, fitted_ids)
        fit = _fit(setup, fitted, config, _PRIOR_SD)
        setup = fit.setup

    vague = [words for name, (words, most) in _NEEDED.items() if not fit.deviations[name] <= most]
    if vague:
        raise InputError(f"{playback.path} does not determine {', '.join(vague)}. {ADVICE}")
    undetermined = {name for name, most in _OPTIONAL.items() if fit.deviations[name] > most}
    if "height" in undetermined:
        setup = setup.with_height(stated.mount.height_m)
    if "late" in undetermined:
        setup = replace(setup, late_s=0.0)
    if undetermined:
        fit = _fit(setup, fitted, config, {name: sd for name, sd in _PRIOR_SD.items() if name not in undetermined})

    mlp_path = query_mlp_beside(path)
    fit_vessel_mlp(without_nuisance(fitted, fit), mlp_path)
    held = _only(frames, held_ids)
    before = [frame.seen_with(stated) for frame in held]
    after = [frame.seen_with(fit.setup) for frame in held]
    errors = {
        "as configured": pixel_errors(before, _configured_mlp(config.cameras[playback.camera], before[0].view)),
        "geometry alone": pixel_errors(after),
        "geometry + QueryMLP": pixel_errors(after, QueryMlp(mlp_path)),
    }
    write_config(path, _with_setup(config, playback.camera, fit.setup, mlp_path))
    return SelfCalibration(fit.setup, fit.deviations, (len(fitted_ids), len(held_ids)), errors)


def _with_setup(config: VesselConfig, camera: str, setup: Setup, query_mlp: Path | None = None) -> VesselConfig:
    settings = calibrated(config.cameras[camera], setup.camera, setup.mount, query_mlp)
    settings = replace(settings, clock_offset_s=settings.clock_offset_s - setup.late_s)
    return replace(config, cameras={**config.cameras, camera: settings})


def _only(frames: list[NamedFrame], mark_ids: set[str]) -> list[NamedFrame]:
    narrowed = (frame.only(mark_ids) for frame in frames)
    return [frame for frame in narrowed if len(frame.pixels)]


def _fit(start: Setup, frames: list[NamedFrame], config: VesselConfig, prior_sd: dict[str, float]) -> Fit:
    seen = Waterlines.of([frame.waterlines() for frame in frames])
    bearing_rad = np.concatenate([frame.queries.bearing_rad for frame in frames])
    range_m = np.maximum(np.concatenate([frame.queries.range_m for frame in frames]), 5)
    nuisances = nuisance_effects(frames, bearing_rad, range_m, start, config)
    return fit_camera(start, seen, bearing_rad, 1 / range_m, prior_sd, nuisances, repeats=6)


def _configured_mlp(settings: CameraConfig, view: View) -> QueryMlp | None:
    """The one that the pipeline would use."""
    query_mlp = QueryMlp(settings.query_mlp) if settings.query_mlp else None
    return query_mlp if query_mlp and query_mlp.fits(view) else None
