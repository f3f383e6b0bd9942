"""Fitting a lens, a mount and a clock to where known marks were seen."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import least_squares

from vision_chart_assoc.geometry.attitude import Attitude, wrap
from vision_chart_assoc.geometry.camera import Camera
from vision_chart_assoc.geometry.view import Mount, View

NAMES = ("zoom", "x", "y", "barrel", "second", "height", "roll", "pitch", "yaw", "late")
"""What is fitted, as changes from the start. Zoom and height are logarithms, and x and y shares of the width."""
_LIMITS = np.array([3, 0.3, 0.3, 0.5, 0.3, 3.5, 1, 1, 4, 1])


@dataclass(frozen=True)
class Setup:
    camera: Camera
    mount: Mount
    late_s: float = 0.0
    """By how much the camera's stamps are."""

    def changed(self, values: np.ndarray) -> "Setup":
        zoom, x, y, barrel, second, height, roll, pitch, yaw, late = values.tolist()
        camera, mount, scale = self.camera, self.mount, math.exp(zoom)
        k1, k2, *others = (*camera.distortion, 0.0, 0.0)[: max(2, len(camera.distortion))]
        # The squares keep a barrel lens from folding back inside the frame.
        distortion = (k1 + barrel, k2 + second + (k1 + barrel) ** 2 - k1**2, *others)
        centre = {"cx": camera.cx + x * camera.width, "cy": camera.cy + y * camera.width}
        angles = {
            "roll_rad": mount.roll_rad + roll,
            "pitch_rad": mount.pitch_rad + pitch,
            "yaw_rad": mount.yaw_rad + yaw,
        }
        return Setup(
            replace(camera, fx=camera.fx * scale, fy=camera.fy * scale, distortion=distortion, **centre),
            replace(mount, height_m=mount.height_m * math.exp(height), **angles),
            self.late_s + late,
        )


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
    def of(cls, frames: Sequence[tuple[np.ndarray, Attitude, Attitude, float]]) -> "Waterlines":
        counts = [len(pixels) for pixels, *_ in frames]
        columns = zip(
            *((attitude.tilt(), tuple(vars(rates).values()), late_s) for _, attitude, rates, late_s in frames),
            strict=True,
        )
        return cls(
            np.concatenate([pixels for pixels, *_ in frames]), *(np.repeat(each, counts, axis=0) for each in columns)
        )

    def directions(self, setup: Setup) -> tuple[np.ndarray, np.ndarray]:
        rays = setup.camera.unproject(self.pixels) @ View(setup.camera, setup.mount, Attitude()).to_level.T
        forward, port, up = np.einsum("nij,nj->in", self.tilts, rays)
        bearing_rad, (roll, pitch, heading) = np.arctan2(port, forward), self.rates.T * (setup.late_s - self.late_s)
        slope = -up / np.hypot(forward, port) - pitch * np.cos(bearing_rad) + roll * np.sin(bearing_rad)
        return bearing_rad + heading, slope


@dataclass(frozen=True)
class Fit:
    setup: Setup
    deviations: dict[str, float]
    nuisance: np.ndarray
    """The part of each miss, in bearing and in slope, that is not the camera's."""


def fit_camera(
    start: Setup,
    seen: Waterlines,
    bearing_rad: np.ndarray | None,
    nearness: np.ndarray,
    prior_sd: dict[str, float],
    nuisances: np.ndarray | None = None,
    repeats: float = 1.0,
) -> Fit:
    """With no bearings, only the slopes are fitted. What has no `prior_sd` stays as it is.

    Each column of `nuisances` is how one standard deviation of some other error moves every bearing and then every
    slope. `repeats` is how many sightings in a row share one error.
    """
    free, count = [NAMES.index(name) for name in prior_sd], len(nearness)
    deviations, others = np.array(list(prior_sd.values())), np.zeros((2 * count, 0)) if nuisances is None else nuisances

    def setup_of(values: np.ndarray) -> Setup:
        return start.changed(np.bincount(free, values, len(NAMES)))

    def misses(values: np.ndarray) -> np.ndarray:
        setup = setup_of(values)
        found_rad, slope = seen.directions(setup)
        expected = View(setup.camera, setup.mount, Attitude()).waterline_slope(1 / nearness)
        return np.concatenate(
            [np.zeros(count) if bearing_rad is None else wrap(found_rad - bearing_rad), slope - expected]
        )

    def residuals(values: np.ndarray, weights: np.ndarray, explain: np.ndarray) -> np.ndarray:
        # In pixels, or a longer lens would seem to fit better.
        scale = math.exp(np.bincount(free, values, len(NAMES))[0]) * weights
        missed = misses(values)
        amounts = explain @ missed
        return np.concatenate([(missed - others @ amounts) * scale, amounts, values / deviations])

    values, nuisance = np.zeros(len(free)), np.zeros(2 * count)
    for _ in range(10):  # Each round weighs down the sightings that miss by much more than most do.
        missed = np.hypot(*(misses(values) - nuisance).reshape(2, -1))
        usual = max(0.5 / start.camera.fy, 1.5 * float(np.median(missed)))
        weights = np.tile(1 / np.hypot(missed, usual), 2) / math.sqrt(repeats)
        weighted = others * (weights[:, None] * math.exp(np.bincount(free, values, len(NAMES))[0])) ** 2
        explain = np.linalg.solve(others.T @ weighted + np.eye(others.shape[1]), weighted.T)
        solved = least_squares(
            residuals, values, bounds=(-_LIMITS[free], _LIMITS[free]), x_scale="jac", args=(weights, explain), ftol=1e-4
        )
        values = solved.x
        nuisance = others @ (explain @ misses(values))
    spread = np.sqrt(np.linalg.inv(solved.jac.T @ solved.jac).diagonal()).tolist()
    return Fit(setup_of(values), dict(zip(prior_sd, spread, strict=True)), nuisance.reshape(2, -1).T)
