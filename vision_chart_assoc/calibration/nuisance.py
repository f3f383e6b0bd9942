"""Errors that are not the camera's: buoys swing and sensors drift.

Each is fitted beside the camera, so that it is not taken for the camera's own.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from vision_chart_assoc.calibration.camera_fit import Fit, Setup
from vision_chart_assoc.calibration.named_frames import NamedFrame
from vision_chart_assoc.calibration.vessel_mlp import Sightings
from vision_chart_assoc.configuration.schema import VesselConfig
from vision_chart_assoc.tracking.noise import station_sd_m

_ATTITUDE_KNOT_S = 15.0
_GNSS_KNOT_S = 45.0


def nuisance_effects(
    frames: Sequence[NamedFrame], bearing_rad: np.ndarray, range_m: np.ndarray, setup: Setup, config: VesselConfig
) -> np.ndarray:
    """The `nuisances` of `fit_camera`. `bearing_rad` and `range_m` are of every sighting in `frames`."""
    counts = [len(frame.pixels) for frame in frames]
    times_s = np.repeat([frame.observation.stamp_s for frame in frames], counts)
    azimuth_rad = np.repeat([frame.observation.view.attitude.heading_rad for frame in frames], counts) - bearing_rad
    slope = setup.mount.height_m / range_m
    marks = [mark for frame in frames for mark in frame.queries.marks]
    mark_ids, which = np.unique([mark.id for mark in marks], return_inverse=True)
    by_mark = np.eye(len(mark_ids))[which]

    # The drifts average to nothing, since a sensor's constant bias is for the mount to take up.
    drifts = _interpolation_weights(times_s, _ATTITUDE_KNOT_S)
    drifts -= drifts.mean(axis=0)
    heading_drifts_rad = drifts * math.radians(config.heading.error_deg) / 2
    tilt_drifts_rad = drifts * (math.radians(config.imu.error_deg) / 2)
    swings_m = by_mark * np.array([station_sd_m(mark) for mark in marks])[:, None]
    gnss_drifts_m = _interpolation_weights(times_s, _GNSS_KNOT_S) * config.gnss.error_m / 2

    effects = [
        _effect(heading_drifts_rad, on_bearing=1.0),
        _effect(tilt_drifts_rad, on_slope=np.cos(bearing_rad)),  # Pitch.
        _effect(tilt_drifts_rad, on_slope=np.sin(bearing_rad)),  # Roll.
    ]
    for from_axis_rad in (azimuth_rad, azimuth_rad - math.pi / 2):  # North, then east.
        for shifts_m in (swings_m, gnss_drifts_m):
            effects.append(_effect(shifts_m, np.sin(from_axis_rad) / range_m, -np.cos(from_axis_rad) * slope / range_m))
    effects.append(_effect(by_mark / setup.camera.fy, on_slope=1.0))  # Each mark's box has a bias of about a pixel.
    return np.hstack(effects)


def without_nuisance(frames: Sequence[NamedFrame], fit: Fit) -> list[Sightings]:
    """So that the QueryMLP learns the camera, and not where this day's buoys lay."""
    ends = np.cumsum([len(frame.pixels) for frame in frames])
    cleaned = []
    for frame, nuisance in zip(frames, np.split(fit.nuisance, ends[:-1]), strict=True):
        sightings = frame.seen_with(fit.setup)
        bearing_rad, slope = np.array(sightings.view.directions(sightings.pixels)) - nuisance.T
        pixels = sightings.view.pixels(bearing_rad, slope)
        if np.isfinite(pixels).all():
            cleaned.append(replace(sightings, pixels=pixels))
    return cleaned


def _effect(sizes: np.ndarray, on_bearing: np.ndarray | float = 0.0, on_slope: np.ndarray | float = 0.0) -> np.ndarray:
    """`sizes` has a row for each sighting and a column for each error. The other two are derivatives, by sighting."""
    return np.concatenate([sizes * np.reshape(on_bearing, (-1, 1)), sizes * np.reshape(on_slope, (-1, 1))])


def _interpolation_weights(times_s: np.ndarray, every_s: float) -> np.ndarray:
    """For linear interpolation between knots at regular times, with a column for each knot."""
    steps = times_s / every_s
    knots = np.union1d(np.floor(steps), np.ceil(steps))
    return np.maximum(1 - abs(steps[:, None] - knots), 0)
