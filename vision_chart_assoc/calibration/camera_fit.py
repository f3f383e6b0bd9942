"""Fitting a lens, a mount and a clock to where known marks were seen."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.optimize import least_squares

from vision_chart_assoc.geometry.attitude import Attitude, wrap
from vision_chart_assoc.geometry.camera import Camera
from vision_chart_assoc.geometry.view import Mount, View

_LIMITS = {
    "zoom": 3.0,  # The logarithm of a factor on the focal length.
    "x": 0.3,  # The principal point, as shares of the frame's width.
    "y": 0.3,
    "barrel": 0.5,  # The distortion's k1.
    "second": 0.3,  # Its k2.
    "height": 3.5,  # The logarithm of a factor.
    "roll": 1.0,  # Radians.
    "pitch": 1.0,
    "yaw": 4.0,
    "late": 1.0,  # Seconds.
}
"""The parameters that can be fitted, each as a change from the start, and the largest change in each."""
_REWEIGHTINGS = 10


@dataclass(frozen=True)
class Setup:
    camera: Camera
    mount: Mount
    late_s: float = 0.0
    """By how much the camera's stamps are late."""

    def changed(self, changes: Mapping[str, float]) -> "Setup":
        """`changes` has some of the parameters in `_LIMITS`."""
        change = {**dict.fromkeys(_LIMITS, 0.0), **changes}
        scale = math.exp(change["zoom"])
        k1, k2, *others = (*self.camera.distortion, 0.0, 0.0)[: max(2, len(self.camera.distortion))]
        new_k1 = k1 + change["barrel"]
        # The squares keep a barrel lens from folding back inside the frame.
        new_k2 = k2 + change["second"] + new_k1**2 - k1**2
        camera = replace(
            self.camera,
            fx=self.camera.fx * scale,
            fy=self.camera.fy * scale,
            cx=self.camera.cx + change["x"] * self.camera.width,
            cy=self.camera.cy + change["y"] * self.camera.width,
            distortion=(new_k1, new_k2, *others),
        )
        mount = replace(
            self.mount,
            height_m=self.mount.height_m * math.exp(change["height"]),
            roll_rad=self.mount.roll_rad + change["roll"],
            pitch_rad=self.mount.pitch_rad + change["pitch"],
            yaw_rad=self.mount.yaw_rad + change["yaw"],
        )
        return Setup(camera, mount, self.late_s + change["late"])

    def with_height(self, height_m: float) -> "Setup":
        return replace(self, mount=replace(self.mount, height_m=height_m))


class FrameWaterlines(NamedTuple):
    pixels: np.ndarray
    attitude: Attitude
    rates: Attitude = Attitude()
    late_s: float = 0.0


@dataclass(frozen=True)
class Waterlines:
    """Pixels from many frames, each with the hull's attitude."""

    pixels: np.ndarray
    tilts: np.ndarray
    rates: np.ndarray
    """Of roll, pitch and heading."""
    late_s: np.ndarray
    """The lateness that each attitude already allows for."""

    @classmethod
    def of(cls, frames: Sequence[FrameWaterlines]) -> "Waterlines":
        counts = [len(frame.pixels) for frame in frames]
        return cls(
            np.concatenate([frame.pixels for frame in frames]),
            np.repeat([frame.attitude.tilt() for frame in frames], counts, axis=0),
            np.repeat([astuple(frame.rates) for frame in frames], counts, axis=0),
            np.repeat([frame.late_s for frame in frames], counts),
        )

    def directions(self, setup: Setup) -> tuple[np.ndarray, np.ndarray]:
        """The bearing and the slope of each pixel."""
        rays = setup.camera.unproject(self.pixels) @ View(setup.camera, setup.mount, Attitude()).to_level.T
        forward, port, up = np.einsum("nij,nj->in", self.tilts, rays)
        bearing_rad = np.arctan2(port, forward)
        # How far the hull turned in the time that the attitudes do not allow for, applied to first order.
        roll, pitch, heading = self.rates.T * (setup.late_s - self.late_s)
        slope = -up / np.hypot(forward, port) - pitch * np.cos(bearing_rad) + roll * np.sin(bearing_rad)
        return bearing_rad + heading, slope


@dataclass(frozen=True)
class Fit:
    setup: Setup
    deviations: dict[str, float]
    nuisance: np.ndarray
    """The part of each error, in bearing and in slope, that is not the camera's."""


def fit_camera(
    start: Setup,
    seen: Waterlines,
    bearing_rad: np.ndarray | None,
    inverse_range: np.ndarray,
    prior_sd: dict[str, float],
    nuisances: np.ndarray | None = None,
    repeats: float = 1.0,
) -> Fit:
    """With no bearings, only the slopes are fitted. What has no `prior_sd` stays as it is.

    Each column of `nuisances` is how one standard deviation of some other error moves every bearing and then every
    slope. `repeats` is how many sightings in a row share one error.
    """
    count = len(inverse_range)
    prior_sds = np.array(list(prior_sd.values()))
    limits = np.array([_LIMITS[name] for name in prior_sd])
    effects = np.zeros((2 * count, 0)) if nuisances is None else nuisances

    def by_name(values: np.ndarray) -> dict[str, float]:
        return dict(zip(prior_sd, values.tolist(), strict=True))

    def focal_scale(values: np.ndarray) -> float:
        """Errors are weighed in pixels, or a longer lens would seem to fit better."""
        return math.exp(by_name(values).get("zoom", 0.0))

    def angular_errors(values: np.ndarray) -> np.ndarray:
        setup = start.changed(by_name(values))
        seen_rad, slope = seen.directions(setup)
        expected_slope = View(setup.camera, setup.mount, Attitude()).waterline_slope(1 / inverse_range)
        across_rad = np.zeros(count) if bearing_rad is None else wrap(seen_rad - bearing_rad)
        return np.concatenate([across_rad, slope - expected_slope])

    def residuals(values: np.ndarray, weights: np.ndarray, gain: np.ndarray) -> np.ndarray:
        errors = angular_errors(values)
        amounts = gain @ errors
        unexplained = (errors - effects @ amounts) * (focal_scale(values) * weights)
        return np.concatenate([unexplained, amounts, values / prior_sds])

    values = np.zeros(len(prior_sd))
    nuisance = np.zeros(2 * count)
    # Iteratively reweighted least squares: each round weighs down the sightings whose error is far above the median.
    for _ in range(_REWEIGHTINGS):
        distances = np.hypot(*(angular_errors(values) - nuisance).reshape(2, -1))
        usual = max(0.5 / start.camera.fy, 1.5 * float(np.median(distances)))
        weights = np.tile(1 / np.hypot(distances, usual), 2) / math.sqrt(repeats)
        # The nuisances are linear with unit priors, so their amounts are (A' W A + I)^-1 A' W e.
        weighted = effects * (weights[:, None] * focal_scale(values)) ** 2
        gain = np.linalg.solve(effects.T @ weighted + np.eye(effects.shape[1]), weighted.T)
        solved = least_squares(
            residuals, values, bounds=(-limits, limits), x_scale="jac", args=(weights, gain), ftol=1e-4
        )
        values = solved.x
        nuisance = effects @ (gain @ angular_errors(values))
    covariance = np.linalg.inv(solved.jac.T @ solved.jac)
    return Fit(start.changed(by_name(values)), by_name(np.sqrt(covariance.diagonal())), nuisance.reshape(2, -1).T)
