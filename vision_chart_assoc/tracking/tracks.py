"""Following objects in the world, whatever they may be called.

Each has a Kalman filter on its azimuth and its inverse range, which stays well behaved for things too far off to range.
The waterline and the parallax both tell of the range. Two more states take up what is left of the heading's and the
tilt's error, so that these are not mistaken for many independent measurements.
"""

import math

import numpy as np

from vision_chart_assoc.association.queries import SensorSigmas
from vision_chart_assoc.detection.columns import Evidence
from vision_chart_assoc.geometry.attitude import wrap
from vision_chart_assoc.tracking.measurements import FrameMeasurements

DRIFT_RAD2_S = np.radians([0.1, 0.06]) ** 2
"""How fast the errors of the heading and of the tilt wander."""
_ROW = np.dtype(
    [
        ("id", int),
        ("state", float, 4),  # azimuth, inverse range, heading error, tilt error
        ("covariance", float, (4, 4)),
        ("size_px", float, 2),
        ("evidence", float, Evidence.COLUMNS),
        ("unrest", float),  # about 1 for a thing at rest
        ("misfit", float),  # by what share its waterline has lately been lower than its range implies
        ("is_craft", bool),
        ("hits", int),
        ("misses", int),  # frames in view since it was last seen
        ("born_s", float),
        ("found_s", float),  # when it was last found again, after being lost to sight
        ("seen_s", float),
        ("object", int),  # its row in this frame, or -1
    ],
    align=True,
)
_MOST_TRACKS, _REMEMBERED_S = 96, 120.0
_FARTHEST, _NEAREST = 1 / 8000, 1 / 4
_WANDER_M2_S, _CRAFT_WANDER_M2_S = 0.15, 25.0
_GATE, _LOST_S, _LOST_RAD = 16.0, 1.2, 0.3
_FAINTEST_BIRTH_LOGIT = -2.0
_TYPICAL_HEIGHT_M, _FIX_NOISE_M = 3.5, 0.1
_DIAGONAL = np.arange(4)


class Tracks:
    def __init__(self, stated: SensorSigmas) -> None:
        self.rows = np.zeros(0, _ROW)
        self.jitter_rad2 = (np.array([stated.heading_rad / 5, stated.tilt_rad / 2])) ** 2
        """The variance, from one frame to the next, of the heading's and the tilt's errors."""
        self._next_id, self._focal_px, self._jitters = 1, 1.0, 0

    @property
    def azimuth_rad(self) -> np.ndarray:
        """As the camera would see each."""
        return self.rows["state"][:, 0] + self.rows["state"][:, 2]

    @property
    def established(self) -> np.ndarray:
        hits, span_s = self.rows["hits"], self.rows["seen_s"] - self.rows["born_s"]
        return ((hits >= 3) & (span_s > 0.15)) | ((hits >= 2) & (span_s > 0.45))

    def advance(self, moved: complex, elapsed_s: float, errors_rad2: np.ndarray, corrected_rad: np.ndarray) -> None:
        """The camera has `moved`. The heading and the tilt have these variances, and were just corrected so much."""
        rows = self.rows
        state, covariance = rows["state"], rows["covariance"]
        step = moved * np.exp(-1j * state[:, 0])
        relative = 1 - state[:, 1] * step
        growth, by_azimuth = 1 / np.maximum(abs(relative), 0.05), 1 / (relative + 1e-9)
        by_nearness = -step * by_azimuth
        state[:, 0] += np.angle(relative)
        nearness = state[:, 1] = np.minimum(state[:, 1] * growth, _NEAREST)
        rows["size_px"] *= growth[:, None]

        kept = np.exp(-elapsed_s * DRIFT_RAD2_S / (2 * errors_rad2))
        state[:, 2:] *= kept
        change = np.zeros_like(covariance)
        change[:, 0, 0], change[:, 0, 1] = by_azimuth.real, by_nearness.imag
        change[:, 1, 0], change[:, 1, 1] = nearness * by_azimuth.imag, growth - nearness * by_nearness.real
        change[:, 2, 2], change[:, 3, 3] = kept
        covariance[:] = change @ covariance @ change.transpose(0, 2, 1)
        wander = np.where(rows["is_craft"], _CRAFT_WANDER_M2_S, _WANDER_M2_S) * elapsed_s * nearness**2
        covariance[:, 0, 0] += wander
        # A track that keeps missing its prediction has the wrong range, or is moving.
        covariance[:, 1, 1] += (wander + 0.002 * elapsed_s * np.maximum(rows["unrest"] - 2, 0)) * nearness**2
        covariance[:, _DIAGONAL[2:], _DIAGONAL[2:]] += errors_rad2 * (1 - kept**2) + corrected_rad**2
        # Boxes err in much the same way for many seconds, which is one more tilt error, of each track's own.
        own_rad = (0.3 + 0.03 * rows["size_px"][:, 1]) / self._focal_px
        covariance[:, 3, 3] += own_rad**2 * (1 - kept[1] ** 2)

    def turn(self, by_rad: float) -> None:
        """After a jump in the heading's correction, which also spoils what parallax has said about ranges."""
        state, covariance = self.rows["state"], self.rows["covariance"]
        state[:, 0] += by_rad
        covariance[:, 1, 1] += (state[:, 1] * min(0.5, 10 * abs(by_rad))) ** 2

    def observe(self, measurements: FrameMeasurements, elapsed_s: float, errors_rad2: np.ndarray) -> None:
        objects, view, now_s = measurements.objects, measurements.at.view, measurements.at.stamp_s
        eye_m, size_px, self._focal_px = view.mount.height_m, objects.size_px, view.camera.fy
        noise = (np.where(measurements.is_craft[:, None], (0.15, 0.06), (0.08, 0.04)) * size_px + 0.5) / view.camera.fy
        # What does not stand in water stands at an unknown height.
        lift_m = np.where(objects.evidence[:, Evidence.SURROUNDINGS][:, 0] < -1, 1.5, 0.15)
        noise[:, 0] += _FIX_NOISE_M * objects.height_rad / _TYPICAL_HEIGHT_M
        noise[:, 1] += lift_m * objects.height_rad / _TYPICAL_HEIGHT_M
        noise = noise**2
        seen = np.column_stack([measurements.azimuth_rad, measurements.slope])
        sensing = np.array([[1, 0, 1, 0], [0, eye_m, 0, 1]])

        rows = self.rows
        misses = seen - (rows["state"] @ sensing.T)[:, None]
        misses[..., 0] = wrap(misses[..., 0])
        cross = rows["covariance"] @ sensing.T
        spread = sensing @ cross
        tracks, matches = self._match(measurements, misses, spread[:, None, (0, 1), (0, 1)] + noise)
        rows["object"] = -1
        rows["misses"] += measurements.inside_rad(self.azimuth_rad) > 0
        if len(tracks):
            self._correct(tracks, misses[tracks, matches], cross[tracks], spread[tracks], noise[matches], elapsed_s)
            self._learn_looks(tracks, matches, measurements, elapsed_s)
            self._doubt_ranges(
                tracks, seen[matches, 1] / eye_m, (noise[matches, 1] + errors_rad2[1]) / eye_m**2, elapsed_s
            )

        new = objects.evidence[:, 1] > _FAINTEST_BIRTH_LOGIT
        new[matches] = False
        unseen_s = now_s - rows["seen_s"]
        # Something that is long unseen in full view has gone, or was never there. A ship takes half a minute to pass.
        patience_s = np.where(rows["is_craft"], 4.0, np.minimum(rows["seen_s"] - rows["born_s"] + 0.2, 30.0))
        lost = ((rows["misses"] > 1) & (unseen_s > patience_s)) | (
            unseen_s > np.minimum(_REMEMBERED_S, 20 * patience_s)
        )
        lost |= ~(rows["covariance"][:, 0, 0] < _LOST_RAD**2)
        if lost.any():
            self.rows = rows[~lost]
        if new.any():
            self._start(np.flatnonzero(new), measurements, seen, noise, errors_rad2)

    def _match(
        self, measurements: FrameMeasurements, misses: np.ndarray, variance: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Pairs of track and object, the likeliest first."""
        rows, objects = self.rows, measurements.objects
        resized = np.log((objects.size_px[:, 1] + 3) / (rows["size_px"][:, 1, None] + 3))
        repainted = abs(np.tanh(objects.evidence[:, 3:5] / 2) - np.tanh(rows["evidence"][:, None, 3:5] / 2)).sum(axis=2)
        variance = variance + self.jitter_rad2
        aside, below = (misses**2 / variance).transpose(2, 0, 1)
        # A dark foot on dark water is often left out of the box, so the waterline and the size have long tails.
        distance = aside + 3 * np.log1p((below + (resized / 0.2) ** 2) / 2)
        # An old track is likelier than a new one to be seen again, and one that has been missing less so.
        standing = np.log(np.minimum(rows["hits"], 8) / (1 + np.minimum(rows["misses"], 8)))
        cost = distance + np.log(variance[..., 0]) + 1.5 * repainted - standing[:, None]
        tracks, matches = np.nonzero((distance < _GATE) & (rows["is_craft"][:, None] == measurements.is_craft))
        order = np.argsort(cost[tracks, matches])
        pairs: dict[int, int] = {}
        taken = set()
        for track, match in zip(tracks[order].tolist(), matches[order].tolist(), strict=True):
            if track not in pairs and match not in taken:
                pairs[track] = match
                taken.add(match)
        return np.array(list(pairs), int), np.array(list(pairs.values()), int)

    def _correct(
        self,
        tracks: np.ndarray,
        misses: np.ndarray,
        cross: np.ndarray,
        spread: np.ndarray,
        noise: np.ndarray,
        elapsed_s: float,
    ) -> None:
        rows = self.rows
        # A box is wrong in much the same way for a good part of a second.
        noise, squares = noise + self.jitter_rad2, misses**2
        spread[:, (0, 1), (0, 1)] += np.maximum(noise, (squares - spread[:, (0, 1), (0, 1)]) / (4, 2)) * max(
            1.0, 0.4 / elapsed_s
        )
        gain = cross @ np.linalg.inv(spread)
        state = rows["state"][tracks] + (gain @ misses[..., None])[..., 0]
        state[:, 1] = np.maximum(state[:, 1], _FARTHEST)
        rows["state"][tracks] = state
        covariance = rows["covariance"][tracks] - gain @ cross.transpose(0, 2, 1)
        rows["covariance"][tracks] = (covariance + covariance.transpose(0, 2, 1)) / 2
        share = min(0.3, elapsed_s / 3)
        rows["unrest"][tracks] += share * (np.minimum(squares[:, 0] / noise[:, 0], 12) - rows["unrest"][tracks])
        weights = ((rows["hits"][tracks] > 2) & (rows["misses"][tracks] < 2) & ~rows["is_craft"][tracks])[:, None] / (
            noise + squares / 4
        )
        if weights.any():
            shared = (weights * misses).sum(axis=0) / weights.sum(axis=0)
            self._jitters += 1
            self.jitter_rad2 += max(share, 1 / (self._jitters + 2)) * (shared**2 - self.jitter_rad2)

    def _doubt_ranges(self, tracks: np.ndarray, nearness: np.ndarray, variance: np.ndarray, elapsed_s: float) -> None:
        """A turn of the compass, or a slip onto a neighbour, is taken for parallax. The waterline shows that up."""
        rows, share = self.rows, min(0.3, elapsed_s / 2)
        believed, misfit = rows["state"][tracks, 1], rows["misfit"][tracks]
        misfit = rows["misfit"][tracks] = misfit + share * (nearness / believed - 1 - misfit)
        rows["covariance"][tracks, 1, 1] += share * np.maximum((misfit * believed) ** 2 - variance, 0) / 2

    def _learn_looks(
        self, tracks: np.ndarray, matches: np.ndarray, measurements: FrameMeasurements, elapsed_s: float
    ) -> None:
        rows = self.rows
        hits = rows["hits"][tracks] = rows["hits"][tracks] + 1
        for name, seen, memory_s in (
            ("size_px", measurements.objects.size_px, 1.5),
            ("evidence", measurements.objects.evidence, 4),
        ):
            share = np.maximum(1 / hits, 1 - math.exp(-elapsed_s / memory_s))[:, None]
            rows[name][tracks] += share * (seen[matches] - rows[name][tracks])
        lost = tracks[measurements.at.stamp_s - rows["seen_s"][tracks] > max(_LOST_S, 1.5 * elapsed_s)]
        if len(lost):
            rows["found_s"][lost] = measurements.at.stamp_s
            rows["covariance"][lost, 1, 1] += (0.15 * rows["state"][lost, 1]) ** 2
        rows["object"][tracks], rows["misses"][tracks], rows["seen_s"][tracks] = matches, 0, measurements.at.stamp_s

    def _start(
        self,
        new: np.ndarray,
        measurements: FrameMeasurements,
        seen: np.ndarray,
        noise: np.ndarray,
        errors_rad2: np.ndarray,
    ) -> None:
        born, objects, eye_m = np.zeros(len(new), _ROW), measurements.objects, measurements.at.view.mount.height_m
        born["id"], self._next_id = self._next_id + np.arange(len(new)), self._next_id + len(new)
        born["size_px"], born["evidence"], born["is_craft"] = (
            objects.size_px[new],
            objects.evidence[new],
            measurements.is_craft[new],
        )
        born["object"], born["hits"], born["unrest"] = new, 1, 1
        born["born_s"] = born["found_s"] = born["seen_s"] = measurements.at.stamp_s
        # Its size is a rough guess at its range, which the waterline then improves on.
        guess = objects.height_rad[new] / _TYPICAL_HEIGHT_M
        doubt, (heading_rad2, tilt_rad2), noise = (
            (guess * (1 + 2 * born["is_craft"])) ** 2,
            errors_rad2,
            noise[new] + self.jitter_rad2,
        )
        total = doubt * eye_m**2 + tilt_rad2 + noise[:, 1]
        surprise = (seen[new, 1] - guess * eye_m) / total
        state, covariance = born["state"], born["covariance"]
        state[:, 0], state[:, 3] = seen[new, 0], tilt_rad2 * surprise
        state[:, 1] = np.maximum(guess + doubt * eye_m * surprise, _FARTHEST)
        covariance[:, 0, 0], covariance[:, 2, 2] = heading_rad2 + noise[:, 0], heading_rad2
        covariance[:, 1, 1], covariance[:, 3, 3] = (
            doubt - (doubt * eye_m) ** 2 / total,
            tilt_rad2 - tilt_rad2**2 / total,
        )
        covariance[:, 0, 2] = covariance[:, 2, 0] = -heading_rad2
        covariance[:, 1, 3] = covariance[:, 3, 1] = -doubt * eye_m * tilt_rad2 / total
        self.rows = np.concatenate([self.rows, born], dtype=_ROW, casting="no")
        if len(self.rows) > _MOST_TRACKS:
            self.rows = self.rows[np.sort(np.argsort(-self.rows["seen_s"], kind="stable")[:_MOST_TRACKS])]
