"""Which object in this frame is which track, allowing for an attitude error that moves them all alike."""

import math
from dataclasses import dataclass

import numpy as np

from vision_chart_assoc.association.queries import SensorSigmas
from vision_chart_assoc.detection.columns import Evidence
from vision_chart_assoc.geometry.attitude import wrap
from vision_chart_assoc.tracking import kalman
from vision_chart_assoc.tracking.matching import best_pairs, marginals
from vision_chart_assoc.tracking.measurements import FrameMeasurements
from vision_chart_assoc.tracking.noise import student
from vision_chart_assoc.tracking.tracks import AT_REST, apparent_azimuth_rad, jacobian, mixture

_GRID = np.linspace(-3, 3, 7)
"""The shifts that are always tried, in standard deviations of the heading's jitter."""
_LOG_GRID = np.log(student(_GRID**2) / student(_GRID**2).sum())
_RED_AND_GREEN = slice(Evidence.TRAITS.start, Evidence.TRAITS.start + 2)


@dataclass(frozen=True)
class FrameModel:
    """All assumed."""

    births_per_rad: float = 4.0
    """Of objects that no track has followed."""
    resize_sd: float = 0.2
    size_sd: float = 0.8
    """Of the log of a box's height: about its track's, and among all objects."""
    repaint_cost: float = 1.5
    """In log-odds, for a colour that has come or gone."""
    jump_hz: float = 1e-3
    jump_rad: float = math.radians(4)
    """How often the heading jumps with no sign of it in the IMU's data, and the scale of the jump's Cauchy density."""
    jitter_memory_s: float = 3.0


FRAME = FrameModel()


@dataclass(frozen=True)
class FrameAssociation:
    pairs: tuple[np.ndarray, np.ndarray]
    """Rows of tracks and of objects."""
    probability: np.ndarray
    jump_rad: float
    """By how much the heading has jumped, if everything in the picture says that it has."""
    continuity: float
    """The log-odds that this picture follows from the last, against its being unrelated."""


class FrameAssociator:
    def __init__(self, stated: SensorSigmas) -> None:
        self.jitter_rad2 = np.array([stated.heading_rad / 5, stated.tilt_rad / 2]) ** 2
        """The variance, from one frame to the next, of the heading's and the tilt's errors. It is learnt."""
        self._samples = 0

    def associate(
        self, rows: np.ndarray, measurements: FrameMeasurements, elapsed_s: float, jump_sd_rad: float
    ) -> FrameAssociation:
        """`jump_sd_rad` is the doubt that a jump in the IMU's own data has left."""
        near = np.flatnonzero(measurements.inside_rad(apparent_azimuth_rad(rows)) > -0.15)
        rows = rows[near]
        mean, covariance = mixture(rows)
        sensing = jacobian(measurements.at.view.mount.height_m)
        innovation = wrap(measurements.directions - (mean @ sensing.T)[:, None])
        variance = kalman.diagonal(sensing @ covariance @ sensing.T)[:, None] + measurements.variance
        # The grid's own step is left over.
        across_rad2 = variance[..., 0] + self.jitter_rad2[0] / 4
        detection = np.clip(rows["detection_rate"], 0.05, 0.9)
        peak = self._likeness(rows, measurements, innovation[..., 1], variance[..., 1] + self.jitter_rad2[1])
        peak *= (detection / (1 - detection))[:, None] / (FRAME.births_per_rad * np.sqrt(math.tau * across_rad2))

        def fit(shifts_rad: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            odds = peak * student((innovation[..., 0] - shifts_rad[:, None, None]) ** 2 / across_rad2)
            return odds, np.log1p(odds.max(axis=2, initial=0))

        # Only what was seen in the last frame can show a jump. An older track may have drifted by itself.
        expected = (rows["object"] >= 0) & (measurements.inside_rad(apparent_azimuth_rad(rows)) > 0)
        odds, gains = fit(_GRID * math.sqrt(self.jitter_rad2[0]))
        best = int(np.argmax(gains.sum(axis=1) + _LOG_GRID))
        odds, score = odds[best], gains[best, expected].sum()
        all_missed = np.log1p(-detection[expected]).sum()
        jump_rad = 0.0
        if (odds[expected] > 1).any(axis=1).sum() < 0.7 * expected.sum() and peak.size:
            shifts_rad = innovation[expected][..., 0].ravel()[np.argsort(-peak[expected].ravel())[:40]]
            others, gains = fit(shifts_rad)
            width_rad = np.sqrt(math.tau * np.median(across_rad2[expected]))
            scores = gains[:, expected].sum(axis=1) + np.log(
                _jump_density(shifts_rad, elapsed_s, jump_sd_rad) * width_rad
            )
            best = int(np.argmax(scores))
            if scores[best] > score:
                odds, score, jump_rad = others[best], scores[best], float(shifts_rad[best])

        tracks, objects = best_pairs(odds)
        if not jump_rad:
            steady = (rows["hits"][tracks] > 2) & (rows["misses"][tracks] < 2) & (rows["model"][tracks, AT_REST] > 0.5)
            self._learn_jitter(innovation[tracks, objects][steady], variance[tracks, objects][steady], elapsed_s)
        probability = marginals(odds)[0][tracks, objects]
        return FrameAssociation((near[tracks], objects), probability, jump_rad, float(score + all_missed))

    def _likeness(
        self, rows: np.ndarray, measurements: FrameMeasurements, below: np.ndarray, variance: np.ndarray
    ) -> np.ndarray:
        """The odds that waterline, size and colour give each pair."""
        objects = measurements.objects
        # The 3 pixels are what a small box's height is uncertain by.
        resized = np.log((objects.height_px + 3) / (rows["size_px"][:, 1, None] + 3))
        colours = np.tanh(objects.evidence[:, _RED_AND_GREEN] / 2)
        repainted = abs(colours - np.tanh(rows["evidence"][:, None, _RED_AND_GREEN] / 2)).sum(axis=2) / 2
        # A dark foot on dark water is often left out of the box, so the waterline and the size share a long tail.
        tail = (1 + (below**2 / variance + (resized / FRAME.resize_sd) ** 2) / 3) ** -2.5
        sharpness = FRAME.size_sd / FRAME.resize_sd * np.sqrt(1 + (FRAME.size_sd * measurements.slope) ** 2 / variance)
        same_class = rows["is_craft"][:, None] == measurements.is_craft
        return same_class * tail * sharpness * np.exp(-FRAME.repaint_cost * repainted)

    def _learn_jitter(self, innovation: np.ndarray, variance: np.ndarray, elapsed_s: float) -> None:
        if not len(innovation):
            return
        # One step of expectation-maximisation: the mean square of the shift that the tracks share.
        weights = 1 / (variance + (innovation - np.median(innovation, axis=0)) ** 2 / 4)
        posterior_rad2 = 1 / (weights.sum(axis=0) + 1 / self.jitter_rad2)
        shift_rad = posterior_rad2 * (weights * innovation).sum(axis=0)
        self._samples += 1
        share = max(min(0.3, elapsed_s / FRAME.jitter_memory_s), 1 / (self._samples + 2))
        self.jitter_rad2 += share * (shift_rad**2 + posterior_rad2 - self.jitter_rad2)
        self.jitter_rad2 = np.maximum(self.jitter_rad2, math.radians(0.05) ** 2)


def _jump_density(shifts_rad: np.ndarray, elapsed_s: float, jump_sd_rad: float) -> np.ndarray:
    """Per radian."""
    chance, scale_rad = (1.0, jump_sd_rad) if jump_sd_rad else (FRAME.jump_hz * elapsed_s, FRAME.jump_rad)
    return chance * scale_rad / (math.pi * (scale_rad**2 + shifts_rad**2))
