"""Calibrating a camera from frames whose marks are labelled."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from vision_chart_assoc.association.projection import QueryMlp
from vision_chart_assoc.association.queries import Queries
from vision_chart_assoc.calibration.camera_fit import Setup, Waterlines, fit_camera
from vision_chart_assoc.calibration.vessel_mlp import Sightings, angular_misses, fit_vessel_mlp, hold_out, pixel_errors
from vision_chart_assoc.configuration.schema import CameraConfig
from vision_chart_assoc.configuration.writer import calibrated, one_camera, write_config
from vision_chart_assoc.datasets.aton import AtonFolder
from vision_chart_assoc.diagnostics.findings import UnusableError
from vision_chart_assoc.evaluation.metrics import PixelErrors
from vision_chart_assoc.geometry import boxes as box
from vision_chart_assoc.geometry.attitude import Attitude
from vision_chart_assoc.geometry.camera import Camera
from vision_chart_assoc.geometry.view import Mount, View
from vision_chart_assoc.recordings.playback import Playback
from vision_chart_assoc.sensors.inputs import Inputs
from vision_chart_assoc.util.errors import InputError

_FEWEST_LABELS, _FEWEST_FRAMES = 50, 20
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
    if not (errors := pixel_errors(held)).median < _WORST_MEDIAN_SHARE * camera.width:
        raise InputError(
            f"No one camera fits {folder.path}: the best misses by {errors}. Check that its frames are from one camera."
        )
    mlp_path = query_mlp_beside(config_path)
    report = fit_correction(fitted, held, mlp_path)
    query_mlp = QueryMlp(mlp_path)
    misses = np.concatenate([angular_misses(each, query_mlp) for each in held])
    heading_deg, tilt_deg = np.degrees(1.5 * np.median(abs(misses), axis=0)).clip((0.5, 0.3), (10, 5)).round(2).tolist()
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
            if seen := event.truth.nameable if event.truth else []:
                try:
                    at = inputs.observe(event.message, event.now_s)
                except UnusableError:
                    continue
                queries = Queries.towards([each.mark for each in seen], at.lat, at.lon, at.view.attitude.heading_rad)
                frames.append(Sightings(at.view, queries, box.waterlines(np.array([each.box for each in seen]))))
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
    if odd := next((each for each in samples if each.size != samples[0].size), None):
        raise InputError(
            f"Samples {samples[0].stem} and {odd.stem} of {folder.path} differ in size: use one camera's frames."
        )
    rough = Camera.from_field_of_view(*samples[0].size, math.radians(70))
    frames = [(each, *each.labelled()) for each in samples if each.labels]
    return [
        Sightings(View(rough, Mount(3.0), each.attitude), queries, box.waterlines(boxes))
        for each, queries, boxes in frames
    ]


def _fit_geometry(frames: Sequence[Sightings]) -> tuple[Camera, Mount]:
    seen = Waterlines.of([(each.pixels, each.view.attitude, Attitude(), 0.0) for each in frames])
    range_m, bearing_rad = (
        np.concatenate([getattr(each.queries, name) for each in frames]) for name in ("range_m", "bearing_rad")
    )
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
