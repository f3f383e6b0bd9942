"""The navigation filter's biases: taking them off a frame's pose, and publishing them."""

import math
from dataclasses import replace

import numpy as np

from vision_chart_assoc.geometry.attitude import Attitude
from vision_chart_assoc.geometry.view import View
from vision_chart_assoc.results import Estimate, SensorBias
from vision_chart_assoc.sensors.inputs import Observation
from vision_chart_assoc.tracking import kalman, state
from vision_chart_assoc.tracking.navigation import NavigationFilter

_FLOORS = {
    state.HEADING: math.radians(0.1),
    state.PITCH: math.radians(0.06),
    state.ROLL: math.radians(0.06),
    state.CLOCK: 0.004,
}
"""What the lens and the boxes get wrong in every frame, which no amount of watching averages out."""
_DETERMINED_SHARE = 0.4
"""Of the stated error."""


def to_apply(mean: np.ndarray, raw: Observation) -> np.ndarray:
    applied = mean[: state.CORE].copy()
    applied[state.CLOCK] = raw.late_s
    # Rounded, so that what is cached for a camera mostly stays good.
    applied[[state.ZOOM, state.HEIGHT]] = applied[[state.ZOOM, state.HEIGHT]].round(3)
    return applied


def correct(raw: Observation, applied: np.ndarray, lat: float, lon: float) -> Observation:
    heading, pitch, roll, _, zoom, height = applied[state.BIASES].tolist()
    camera, mount, read = raw.view.camera, raw.view.mount, raw.view.attitude
    view = View(
        replace(camera, fx=camera.fx * (1 + zoom), fy=camera.fy * (1 + zoom)),
        replace(mount, height_m=mount.height_m * (1 + height)),
        Attitude(read.roll_rad - roll, read.pitch_rad - pitch, (read.heading_rad - heading) % math.tau),
    )
    return replace(raw, view=view, lat=lat, lon=lon)


def error_rad2(covariance: np.ndarray) -> np.ndarray:
    """Of the heading, and of the tilt at a typical place in the frame."""
    variance = covariance.diagonal()
    return np.array([variance[state.HEADING], variance[state.PITCH] + variance[state.ROLL] / 9])


def published(navigation: NavigationFilter, fed_back: bool) -> SensorBias:
    means = navigation.mean[navigation.leader].tolist()
    means[state.HEADING] = math.remainder(means[state.HEADING], math.tau)
    variances = kalman.diagonal(navigation.covariance)[navigation.leader].tolist()
    heading, pitch, roll, clock = (
        Estimate(
            means[each],
            math.sqrt(variances[each] + floor**2),
            bool(variances[each] < (_DETERMINED_SHARE * navigation.prior_sd[each]) ** 2),
        )
        for each, floor in _FLOORS.items()
    )
    return SensorBias(heading, pitch, roll, clock, fed_back)
