"""Following objects, whatever they may be called. Nothing here knows the chart.

Each track has two Kalman filters on azimuth and inverse range, mixed as in IMM: one for a thing at rest, which parallax
ranges, and one for a thing that moves, which only its waterline ranges. Two more states take up what is left of the
heading's and the tilt's errors, so that these are not mistaken for many independent measurements.
"""

import math
from dataclasses import dataclass

import numpy as np

from vision_chart_assoc.detection.appearance import UNKNOWN_HEIGHT_M
from vision_chart_assoc.detection.columns import Evidence
from vision_chart_assoc.geometry.attitude import wrap
from vision_chart_assoc.tracking import kalman
from vision_chart_assoc.tracking.measurements import FrameMeasurements
from vision_chart_assoc.tracking.noise import BOX_NOISE

AZIMUTH, INVERSE_RANGE, RATE, HEADING_ERROR, TILT_ERROR = range(5)
"""The states. RATE is the part of the azimuth's rate that is the object's own motion."""
AT_REST, MOVING = range(2)
"""The models."""
MOST_TRACKS = 160
_STATES = 5
_ERRORS = slice(HEADING_ERROR, _STATES)
_ROW = np.dtype(
    [
        ("id", int),
        ("mean", float, (2, _STATES)),
        ("covariance", float, (2, _STATES, _STATES)),
        ("model", float, 2),  # the probability of each
        ("size_px", float, 2),
        ("evidence", float, Evidence.COLUMNS),
        ("detection_rate", float),  # the share of recent frames in view in which it was detected
        ("is_craft", bool),
        ("hits", int),
        ("misses", int),  # frames in view since it was last seen
        ("born_s", float),
        ("seen_s", float),
        ("object", int),  # its row in this frame, or -1
        ("match", float),  # the probability that this object is the one that it has followed
    ],
    align=True,
)


@dataclass(frozen=True)
class TrackModel:
    """All assumed."""

    wander_m2_s: float = 0.1
    """How fast a thing at rest diffuses round its mooring."""
    speed_m_s: float = 3.0
    speed_memory_s: float = 20.0
    """The standard deviation of a moving thing's velocity, and how long it lasts."""
    moving_share: float = 0.15
    moving_craft_share: float = 0.6
    switch_hz: float = 0.004
    """How often a thing gets under way, or stops."""
    drift_rad_root_s: tuple[float, float] = (math.radians(0.06), math.radians(0.05))
    """How fast what is left of the heading's and the tilt's errors wanders, once they are corrected."""
    velocity_memory_s: float = 8.0
    """How long an error in the vessel's own velocity lasts."""
    range_m: tuple[float, float] = (4.0, 8000.0)
    size_memory_s: float = 1.5
    evidence_memory_s: float = 4.0
    craft_patience_s: float = 4.0
    mark_patience_s: float = 30.0
    """How long a track may go undetected in full view. A ship takes half a minute to pass before a mark."""
    out_of_view_s: float = 120.0
    lost_rad: float = 0.3
    faintest_birth_logit: float = -2.0


TRACK = TrackModel()


@dataclass(frozen=True)
class EgoMotion:
    """What the navigation filter says of the camera since the last frame. The pairs are for heading and for tilt."""

    elapsed_s: float
    velocity: complex
    velocity_m2_s2: float
    error_rad2: np.ndarray
    """The variance of what is left of the errors."""
    correction_rad: np.ndarray
    """By how much the corrections have changed."""


def mixture(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean and the covariance of each track over its two models."""
    mean, covariance = kalman.merge(rows["model"][:, None], rows["mean"], rows["covariance"])
    return mean[:, 0], covariance[:, 0]


def apparent_azimuth_rad(rows: np.ndarray) -> np.ndarray:
    """As the camera would see each."""
    return ((rows["mean"][..., AZIMUTH] + rows["mean"][..., HEADING_ERROR]) * rows["model"]).sum(axis=1)


def is_confirmed(rows: np.ndarray) -> np.ndarray:
    """Three frames, or two that are half a second apart."""
    span_s = rows["seen_s"] - rows["born_s"]
    return ((rows["hits"] >= 3) & (span_s > 0.15)) | ((rows["hits"] >= 2) & (span_s > 0.45))


def jacobian(height_m: float) -> np.ndarray:
    """azimuth = AZIMUTH + HEADING_ERROR;  slope = camera height * INVERSE_RANGE + TILT_ERROR"""
    return np.array([[1, 0, 0, 1, 0], [0, height_m, 0, 0, 1]])


class Tracks:
    def __init__(self) -> None:
        self.rows = np.zeros(0, _ROW)
        self._next_id = 1
        self._focal_px = 1.0
        self._error_rad2 = np.zeros(2)

    def clear(self) -> None:
        self.rows = self.rows[:0]

    def predict(self, ego: EgoMotion) -> None:
        rows, elapsed_s = self.rows, ego.elapsed_s
        mean, covariance = rows["mean"], rows["covariance"]
        # The camera's step, along and across the line of sight; and the new place over the old one.
        step = ego.velocity * elapsed_s * np.exp(-1j * mean[..., AZIMUTH])
        ratio = 1 - mean[..., INVERSE_RANGE] * step
        growth = 1 / np.maximum(abs(ratio), 0.05)
        mean[..., AZIMUTH] += np.angle(ratio) + mean[..., RATE] * elapsed_s
        inverse_range = np.minimum(mean[..., INVERSE_RANGE] * growth, 1 / TRACK.range_m[0])
        mean[..., INVERSE_RANGE] = inverse_range
        rows["size_px"] *= (growth * rows["model"]).sum(axis=1, keepdims=True)

        rate_kept = math.exp(-elapsed_s / TRACK.speed_memory_s)
        errors_kept = np.exp(-elapsed_s * np.square(TRACK.drift_rad_root_s) / (2 * ego.error_rad2))
        mean[..., RATE] *= rate_kept
        mean[..., _ERRORS] = mean[..., _ERRORS] * errors_kept - ego.correction_rad

        # P = F P F' + Q
        by_azimuth = 1 / (ratio + 1e-9)
        by_inverse_range = -step * by_azimuth
        transition = np.zeros_like(covariance)
        transition[..., AZIMUTH, AZIMUTH] = by_azimuth.real
        transition[..., AZIMUTH, INVERSE_RANGE] = by_inverse_range.imag
        transition[..., AZIMUTH, RATE] = elapsed_s
        transition[..., INVERSE_RANGE, AZIMUTH] = inverse_range * by_azimuth.imag
        transition[..., INVERSE_RANGE, INVERSE_RANGE] = growth - inverse_range * by_inverse_range.real
        kalman.diagonal(transition)[..., RATE:] = rate_kept, *errors_kept
        covariance[:] = transition @ covariance @ kalman.transpose(transition)

        variance = kalman.diagonal(covariance)
        wander_rad2 = (TRACK.wander_m2_s + ego.velocity_m2_s2 * TRACK.velocity_memory_s) * elapsed_s * inverse_range**2
        own_rate2 = (TRACK.speed_m_s * inverse_range[:, MOVING]) ** 2
        variance[..., AZIMUTH] += wander_rad2
        variance[..., INVERSE_RANGE] += wander_rad2 * inverse_range**2
        variance[:, MOVING, RATE] += own_rate2 * (1 - rate_kept**2)
        variance[:, MOVING, INVERSE_RANGE] += (
            own_rate2 * inverse_range[:, MOVING] ** 2 * TRACK.speed_memory_s * elapsed_s
        )
        variance[..., _ERRORS] += ego.error_rad2 * (1 - errors_kept**2)
        variance[..., _ERRORS] += np.maximum(ego.correction_rad**2 - ego.error_rad2, 0)
        variance[..., _ERRORS] += np.maximum(ego.error_rad2 - self._error_rad2, 0)
        self._error_rad2 = ego.error_rad2
        foot_rad2 = _foot_rad2(rows["evidence"], rows["size_px"], self._focal_px)
        variance[..., TILT_ERROR] += foot_rad2[:, None] * (1 - errors_kept[1] ** 2)

    def forget_ranges(self, tilt_rad2: float, height_m: float) -> None:
        """Of those that were ranged under a tilt that has since proved far out."""
        rows = self.rows
        mean, variance = rows["mean"], kalman.diagonal(rows["covariance"])
        allowed_rad2 = tilt_rad2 + _foot_rad2(rows["evidence"], rows["size_px"], self._focal_px)
        misread = mean[..., TILT_ERROR] * (mean[..., TILT_ERROR] ** 2 > 9 * allowed_rad2[:, None])
        mean[..., TILT_ERROR] -= misread
        mean[..., INVERSE_RANGE] = np.maximum(mean[..., INVERSE_RANGE] + misread / height_m, 1 / TRACK.range_m[1])
        variance[..., INVERSE_RANGE] += (misread / height_m) ** 2

    def mix(self, elapsed_s: float) -> None:
        """IMM's mixing step, which also lets a model that has gone astray start again from the other."""
        rows = self.rows
        switch = -math.expm1(-TRACK.switch_hz * elapsed_s) / 2
        flows = np.array([[1 - switch, switch], [switch, 1 - switch]]) * rows["model"][:, None]
        rows["model"] = flows.sum(axis=2)
        weights = flows / rows["model"][..., None]
        mean, covariance = kalman.merge(weights, rows["mean"], rows["covariance"])
        mean[:, AT_REST, RATE] = covariance[:, AT_REST, RATE] = covariance[:, AT_REST, :, RATE] = 0
        under_way = weights[:, MOVING, AT_REST] * (TRACK.speed_m_s * mean[:, MOVING, INVERSE_RANGE]) ** 2
        covariance[:, MOVING, RATE, RATE] += under_way
        rows["mean"], rows["covariance"] = mean, covariance

    def turn(self, by_rad: float) -> None:
        """The heading's correction has jumped, and what parallax said under the old one is void."""
        rows = self.rows
        rows["mean"][:, AT_REST] = rows["mean"][:, MOVING]
        rows["covariance"][:, AT_REST] = rows["covariance"][:, MOVING]
        rows["mean"][..., AZIMUTH] += by_rad
        rows["model"] = _prior_models(rows["is_craft"])
        self.mix(0.0)

    def update(
        self,
        measurements: FrameMeasurements,
        pairs: tuple[np.ndarray, np.ndarray],
        match: np.ndarray,
        ego: EgoMotion,
        jitter_rad2: np.ndarray,
    ) -> None:
        """`pairs` are rows of tracks and of objects, and `match` is the probability of each pair."""
        (tracks, objects), rows = pairs, self.rows
        self._focal_px = measurements.at.view.camera.fy
        in_view = measurements.inside_rad(apparent_azimuth_rad(rows)) > 0
        share = max(0.12, -math.expm1(-ego.elapsed_s / TRACK.evidence_memory_s))
        rows["object"] = -1
        rows["object"][tracks] = objects
        rows["match"][tracks] = match
        rows["misses"] += in_view
        rows["detection_rate"] += share * in_view * ((rows["object"] >= 0) - rows["detection_rate"])
        if len(tracks):
            self._correct(tracks, objects, measurements, jitter_rad2, ego.elapsed_s)
            self._learn_looks(tracks, objects, measurements, ego.elapsed_s)
        self._delete_lost(measurements.at.stamp_s)
        new = measurements.objects.evidence[:, Evidence.REFINER] > TRACK.faintest_birth_logit
        new[objects] = False
        if new.any():
            self._initiate(np.flatnonzero(new), measurements, ego.error_rad2, jitter_rad2)

    def _correct(
        self,
        tracks: np.ndarray,
        objects: np.ndarray,
        measurements: FrameMeasurements,
        jitter_rad2: np.ndarray,
        elapsed_s: float,
    ) -> None:
        rows = self.rows
        sensing = jacobian(measurements.at.view.mount.height_m)
        mean, covariance = rows["mean"][tracks], rows["covariance"][tracks]
        innovation = wrap(measurements.directions[objects, None] - mean @ sensing.T)
        # A box that neither model foresaw is a bad box, and counts for little.
        excess = (innovation**2 - kalman.diagonal(sensing @ covariance @ sensing.T)).min(axis=1)
        noise = np.maximum(measurements.variance[objects] + jitter_rad2, excess / (4, 2)) * BOX_NOISE.repeats(elapsed_s)
        mean, covariance, fit = kalman.update(mean, covariance, innovation, sensing, noise[:, None, None] * np.eye(2))
        mean[..., INVERSE_RANGE] = np.maximum(mean[..., INVERSE_RANGE], 1 / TRACK.range_m[1])
        rows["mean"][tracks], rows["covariance"][tracks] = mean, covariance
        rows["model"][tracks] = kalman.normalise(np.log(rows["model"][tracks] + 1e-9) + fit)

    def _learn_looks(
        self, tracks: np.ndarray, objects: np.ndarray, measurements: FrameMeasurements, elapsed_s: float
    ) -> None:
        rows = self.rows
        rows["hits"][tracks] += 1
        for name, memory_s in (("size_px", TRACK.size_memory_s), ("evidence", TRACK.evidence_memory_s)):
            share = np.maximum(1 / rows["hits"][tracks], -math.expm1(-elapsed_s / memory_s))[:, None]
            rows[name][tracks] += share * (getattr(measurements.objects, name)[objects] - rows[name][tracks])
        rows["misses"][tracks] = 0
        rows["seen_s"][tracks] = measurements.at.stamp_s

    def _delete_lost(self, now_s: float) -> None:
        """A young track is given no longer than it has lived."""
        rows = self.rows
        unseen_s = now_s - rows["seen_s"]
        age_s = rows["seen_s"] - rows["born_s"]
        patience_s = np.where(rows["is_craft"], TRACK.craft_patience_s, np.minimum(age_s + 0.2, TRACK.mark_patience_s))
        lost = (rows["misses"] > 1) & (unseen_s > patience_s)
        lost |= unseen_s > np.minimum(TRACK.out_of_view_s, 20 * patience_s)
        lost |= ~(rows["covariance"][:, AT_REST, AZIMUTH, AZIMUTH] < TRACK.lost_rad**2) & (rows["object"] < 0)
        if lost.any():
            self.rows = rows[~lost]

    def _initiate(
        self, new: np.ndarray, measurements: FrameMeasurements, error_rad2: np.ndarray, jitter_rad2: np.ndarray
    ) -> None:
        born, objects = np.zeros(len(new), _ROW), measurements.objects.take(new)
        born["id"] = self._next_id + np.arange(len(new))
        self._next_id += len(new)
        born["size_px"], born["evidence"] = objects.size_px, objects.evidence
        born["is_craft"] = measurements.is_craft[new]
        born["model"] = _prior_models(born["is_craft"])
        born["object"] = new
        born["hits"] = born["match"] = 1
        born["detection_rate"] = 0.6
        born["born_s"] = born["seen_s"] = measurements.at.stamp_s

        # Its size is a rough guess at its range, which the waterline then improves on.
        mean, variance = np.zeros((2, len(new), _STATES))
        mean[:, AZIMUTH] = measurements.azimuth_rad[new]
        mean[:, INVERSE_RANGE] = objects.height_rad / UNKNOWN_HEIGHT_M
        variance[:, AZIMUTH] = 1
        variance[:, INVERSE_RANGE] = (mean[:, INVERSE_RANGE] * np.where(born["is_craft"], 3, 1)) ** 2
        variance[:, _ERRORS] = error_rad2
        variance[:, TILT_ERROR] += _foot_rad2(objects.evidence, objects.size_px, self._focal_px)
        sensing = jacobian(measurements.at.view.mount.height_m)
        innovation = measurements.directions[new] - mean @ sensing.T
        noise = (measurements.variance[new] + jitter_rad2)[:, None] * np.eye(2)
        mean, covariance, _ = kalman.update(mean, variance[:, None] * np.eye(_STATES), innovation, sensing, noise)
        mean[:, INVERSE_RANGE] = np.maximum(mean[:, INVERSE_RANGE], 1 / TRACK.range_m[1])
        born["mean"], born["covariance"] = mean[:, None], covariance[:, None]
        born["covariance"][:, MOVING, RATE, RATE] = (TRACK.speed_m_s * mean[:, INVERSE_RANGE]) ** 2

        self.rows = np.concatenate([self.rows, born], dtype=_ROW, casting="no")
        if len(self.rows) > MOST_TRACKS:
            self.rows = self.rows[np.sort(np.argsort(-self.rows["seen_s"], kind="stable")[:MOST_TRACKS])]


def _prior_models(is_craft: np.ndarray) -> np.ndarray:
    moving = np.where(is_craft, TRACK.moving_craft_share, TRACK.moving_share)
    return np.column_stack([1 - moving, moving])


def _foot_rad2(evidence: np.ndarray, size_px: np.ndarray, focal_px: float) -> np.ndarray:
    """A foot errs in the same way for many seconds, which is one more tilt error, of each track's own."""
    return ((BOX_NOISE.foot_px + BOX_NOISE.foot_share(evidence) * size_px[:, 1]) / focal_px) ** 2
