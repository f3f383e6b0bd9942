"""Calibrating a camera from frames whose marks are labelled."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.optimize import least_squares

from vision_chart_assoc.association.projection import QueryMlp
from vision_chart_assoc.association.queries import Queries
from vision_chart_assoc.configuration.writer import write_calibration
from vision_chart_assoc.errors import InputError
from vision_chart_assoc.evaluation.metrics import PixelErrors
from vision_chart_assoc.geometry import boxes as box
from vision_chart_assoc.geometry.attitude import Attitude
from vision_chart_assoc.geometry.camera import Camera
from vision_chart_assoc.geometry.view import Mount, View
from vision_chart_assoc.learning.vessel_mlp import Sightings, angular_misses, fit_vessel_mlp, hold_out, pixel_errors
from vision_chart_assoc.recordings.aton import AtonFolder
from vision_chart_assoc.recordings.playback import Playback
from vision_chart_assoc.results import Status
from vision_chart_assoc.sensors.findings import UnusableError
from vision_chart_assoc.sensors.inputs import Inputs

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
    mlp_path = config_path.with_name(f"{config_path.stem}_query_mlp.onnx")
    report = fit_correction(fitted, held, mlp_path)
    query_mlp = QueryMlp(mlp_path)
    misses = np.concatenate([angular_misses(each, query_mlp) for each in held])
    heading_deg, tilt_deg = np.degrees(1.5 * np.median(abs(misses), axis=0)).clip((0.5, 0.3), (10, 5)).round(2).tolist()
    write_calibration(config_path, camera, mount, mlp_path.name, (heading_deg, tilt_deg))
    return fitted[0].view, report


def fit_correction(fitted: Sequence[Sightings], held: Sequence[Sightings], path: Path) -> dict[str, PixelErrors]:
    fit_vessel_mlp(fitted, path)
    return {"geometry alone": pixel_errors(held), "geometry + QueryMLP": pixel_errors(held, QueryMlp(path))}


def fit_to_truth(playbacks: Sequence[Playback], path: Path) -> dict[str, PixelErrors]:
    """A QueryMLP for the calibration that simulated voyages state, from their truth."""
    frames = []
    for playback in playbacks:
        inputs = Inputs(playback.config, playback.camera)
        for event in playback.play(inputs):
            if seen := [each for each in event.truth.detections if each.status is Status.SEEN] if event.truth else []:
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
    rough = frames[0].view.camera
    pixels, range_m, bearing_rad = (
        np.concatenate(each)
        for each in zip(*((f.pixels, f.queries.range_m, f.queries.bearing_rad) for f in frames), strict=True)
    )
    tilts = np.concatenate([np.broadcast_to(each.view.attitude.tilt(), (len(each.queries), 3, 3)) for each in frames])

    def unpack(values: np.ndarray) -> tuple[Camera, Mount]:
        zoom, x, y, barrel, log_height, roll, pitch, yaw = values.tolist()
        focal, centre = rough.fx * math.exp(zoom), (rough.cx + x * rough.width, rough.cy + y * rough.width)
        # The second term keeps a barrel lens from folding back inside the frame.
        camera = Camera(rough.width, rough.height, focal, focal, *centre, (barrel, barrel**2))
        return camera, Mount(math.exp(log_height), roll, pitch, yaw)

    def misses(values: np.ndarray) -> np.ndarray:
        level = View(*unpack(values), Attitude())
        rays = np.column_stack([np.cos(bearing_rad), np.sin(bearing_rad), -level.waterline_slope(range_m)])
        found = level.camera.project(np.einsum("ni,nij->nj", rays, tilts) @ level.to_level)
        return np.nan_to_num(found - pixels, nan=rough.width)

    def residuals(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
        # Turning the camera and shifting its centre look much alike, so the centre is held near the middle.
        return np.append(misses(values) * weights[:, None], values[1:4] / (0.003, 0.003, 0.05))

    facing_rad = math.atan2(np.sin(bearing_rad).mean(), np.cos(bearing_rad).mean())
    values = np.array([0, 0, 0, 0, math.log(3), 0, 0, facing_rad])
    limits = ([-2, -0.3, -0.3, -0.5, math.log(0.2), -1, -1, -4], [3, 0.3, 0.3, 0.5, math.log(100), 1, 1, 4])
    for _ in range(12):  # Each round weighs down the labels that miss by much more than most do.
        missed_px = np.hypot(*misses(values).T)
        weights = 1 / np.hypot(missed_px, max(0.5, 1.5 * float(np.median(missed_px))))
        values = least_squares(residuals, values, bounds=limits, args=(weights,)).x
    return unpack(values)
