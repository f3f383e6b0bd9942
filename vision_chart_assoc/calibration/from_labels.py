"""Calibrating a camera from frames whose marks are labelled."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from vision_chart_assoc.association.projection import QueryMlp
from vision_chart_assoc.association.queries import Queries
from vision_chart_assoc.calibration.camera_fit import FrameWaterlines, Setup, Waterlines, fit_camera
from vision_chart_assoc.calibration.vessel_mlp import (
    Sightings,
    angular_residuals,
    fit_vessel_mlp,
    hold_out,
    pixel_errors,
)
from vision_chart_assoc.configuration.schema import CameraConfig
from vision_chart_assoc.configuration.writer import calibrated, one_camera, write_config
from vision_chart_assoc.datasets.aton import AtonFolder
from vision_chart_assoc.diagnostics.findings import UnusableError
from vision_chart_assoc.evaluation.metrics import PixelErrors
from vision_chart_assoc.geometry import boxes as box
from vision_chart_assoc.geometry.camera import Camera
from vision_chart_assoc.geometry.view import Mount, View
from vision_chart_assoc.recordings.playback import Playback
from vision_chart_assoc.sensors.inputs import Inputs
from vision_chart_assoc.util.errors import InputError

_FEWEST_LABELS = 50
_FEWEST_FRAMES = 20
_WORST_MEDIAN_SHARE = 0.08
"""Of the frame's width. A fit that misses by more has found no camera."""


def calibrate_folder(
    folder: AtonFolder, config_path: Path, check: AtonFolder | None = None
) -> tuple[View, dict[str, PixelErrors]]:
    """Writes the config, and its QueryMLP beside it. The errors are on `check`, or else on a fifth held out."""
    frames = _enough(_labelled_frames(folder), folder.path)
    fitted, held = (frames, _enough(_labelled_frames(check), check.path)) if check else hold_out(frames)
    camera, mount = _fit_geometry(fitted)
    fitted, held = (
        [replace(each, view=View(camera, mount, each.view.attitude)) for each in part] for part in (fitted, held)
    )
    errors = pixel_errors(held)
    if not errors.median < _WORST_MEDIAN_SHARE * camera.width:
        raise InputError(
            f"No one camera fits {folder.path}: the best misses by {errors}. Check that its frames are from one camera."
        )
    mlp_path = query_mlp_beside(config_path)
    report = fit_correction(fitted, held, mlp_path)
    query_mlp = QueryMlp(mlp_path)
    residuals = np.concatenate([angular_residuals(each, query_mlp) for each in held])
    # A normal distribution's standard deviation is 1.5 times its median absolute value.
    sigmas_deg = np.degrees(1.5 * np.median(abs(residuals), axis=0))
    heading_deg, tilt_deg = sigmas_deg.clip(min=(0.5, 0.3), max=(10, 5)).round(2).tolist()
    write_config(config_path, one_camera(calibrated(CameraConfig(), camera, mount, mlp_path), (heading_deg, tilt_deg)))
    return fitted[0].view, report


def query_mlp_beside(config_path: Path) -> Path:
    return config_path.with_name(f"{config_path.stem}_query_mlp.onnx")


def fit_correction(fitted: Sequence[Sightings], held: Sequence[Sightings], path: Path) -> dict[str, PixelErrors]:
    fit_vessel_mlp(fitted, path)
    return {"geometry alone": pixel_errors(held), "geometry + QueryMLP": pixel_errors(held, QueryMlp(path))}


def fit_to_truth(playbacks: Sequence[Playback], path: Path) -> dict[str, PixelErrors]:
    """A QueryMLP for the calibration that simulated voyages state, from their truth."""
    frames = []
    for playback in playbacks:
        inputs = Inputs(playback.config, playback.camera)
        for event in playback.play(inputs, with_truth=True):
            seen = event.truth.nameable if event.truth else []
            if not seen:
                continue
            try:
                observation = inputs.observe(event.message, event.now_s)
            except UnusableError:
                continue
            view = observation.view
            marks = [each.mark for each in seen]
            queries = Queries.towards(marks, observation.lat, observation.lon, view.attitude.heading_rad)
            frames.append(Sightings(view, queries, box.waterlines(np.array([each.box for each in seen]))))
    return fit_correction(*hold_out(_enough(frames, playbacks[0].path)), path)


def _enough(frames: list[Sightings], source: Path) -> list[Sightings]:
    labels = sum(len(each.queries) for each in frames)
    if labels < _FEWEST_LABELS or len(frames) < _FEWEST_FRAMES:
        needed = f"{_FEWEST_LABELS} in {_FEWEST_FRAMES}"
        raise InputError(
            f"{source} has {labels} labelled marks in {len(frames)} frames, and at least {needed} are needed."
        )
    return frames


def _labelled_frames(folder: AtonFolder) -> list[Sightings]:
    samples = [folder.read(stem) for stem in folder.stems]
    first = samples[0]
    rough = Camera.from_field_of_view(*first.size, math.radians(70))
    frames = []
    for sample in samples:
        if sample.size != first.size:
            raise InputError(
                f"Samples {first.stem} and {sample.stem} of {folder.path} differ in size: use one camera's frames."
            )
        if sample.labels:
            queries, boxes = sample.labelled()
            frames.append(Sightings(View(rough, Mount(3.0), sample.attitude), queries, box.waterlines(boxes)))
    return frames


def _fit_geometry(frames: Sequence[Sightings]) -> tuple[Camera, Mount]:
    seen = Waterlines.of([FrameWaterlines(each.pixels, each.view.attitude) for each in frames])
    range_m = np.concatenate([each.queries.range_m for each in frames])
    bearing_rad = np.concatenate([each.queries.bearing_rad for each in frames])
    facing_rad = math.atan2(np.sin(bearing_rad).mean(), np.cos(bearing_rad).mean())
    start = Setup(frames[0].view.camera, Mount(3.0, yaw_rad=facing_rad))
    # Turning the camera and shifting its centre look much alike, so the centre is held near the middle.
    prior_sd = {
        "x": 0.003,
        "y": 0.003,
        "barrel": 0.05,
        **dict.fromkeys(("zoom", "height", "roll", "pitch", "yaw"), 3.0),
    }
    setup = fit_camera(start, seen, bearing_rad, 1 / np.maximum(range_m, 1), prior_sd).setup
    return setup.camera, setup.mount
