"""The one estimator of what is wrong with the sensors. Confirmed marks and the sea horizon are its measurements.

It is a Kalman filter. Each mark in use has two states for how far it lies from its charted place, so that a buoy that
is seen a thousand times still counts as one buoy.
"""

import math
from dataclasses import replace

import numpy as np

from vision_chart_assoc.association.queries import SensorSigmas
from vision_chart_assoc.chart.mark import Mark
from vision_chart_assoc.geometry.attitude import Attitude, wrap
from vision_chart_assoc.geometry.geodesy import displace
from vision_chart_assoc.geometry.view import View
from vision_chart_assoc.results import Estimate, SensorBias
from vision_chart_assoc.sensors.inputs import Observation
from vision_chart_assoc.tracking.measurements import FrameMeasurements
from vision_chart_assoc.tracking.tracks import DRIFT_RAD2_S

NORTH, EAST, HEADING, PITCH, ROLL, CLOCK, ZOOM, HEIGHT = range(8)
"""By how much each reads high. The last two are shares of the focal length and the camera's height, read low."""
POSE = slice(0, 3)
_CORE, _MOST_MARKS = 8, 16
_BOUNDS = np.array([500, 500, math.radians(20), math.radians(5), math.radians(5), 0.5, 0.05, 0.5])
_GNSS_SHARE, _GNSS_MEMORY_S, _SWING_MEMORY_S = 0.5, 100.0, 300.0
"""The first is of the stated error of the fix and the chart together."""
_DEVIATION_RAD2_PER_RAD = 0.017**2 * 0.7
"""A compass's deviation changes as the vessel turns."""
_FLOORS = {HEADING: math.radians(0.1), PITCH: math.radians(0.06), ROLL: math.radians(0.06), CLOCK: 0.004}
"""What the lens and the boxes get wrong in every frame, which no amount of watching averages out."""
_DETERMINED_SHARE = 0.4


def station_sd_m(mark: Mark) -> float:
    """How far a mark usually lies from its charted place, along any one axis."""
    return math.hypot(1.5 if mark.kind == "beacon" else 6.5, mark.accuracy_m)


class BiasEstimator:
    def __init__(self, stated: SensorSigmas, feedback: bool) -> None:
        gnss_m, tilt_rad = stated.position_m * _GNSS_SHARE, stated.tilt_rad
        self.prior_sd = np.array([gnss_m, gnss_m, stated.heading_rad, tilt_rad, tilt_rad, 0.15, 0.01, 0.12])
        self._feedback = feedback
        self.mean, self.covariance = np.zeros(_CORE), np.diag(self.prior_sd**2)
        self.applied = np.zeros(_CORE)
        self._gnss_offset = np.zeros(2)
        self._marks: dict[str, float] = {}
        """In the order of their states, with the variance of each."""
        self._steady_heading_rad: float | None = None

    @property
    def unresolved(self) -> np.ndarray:
        """The mean square of each error that is left after the correction."""
        return self.covariance.diagonal()[:_CORE] + (self.mean[:_CORE] - self.applied) ** 2

    def correct(self, at: Observation) -> Observation:
        if not self.applied.any():
            return at
        north, east, heading, pitch, roll, _, zoom, height = self.applied.tolist()
        camera, mount, read = at.view.camera, at.view.mount, at.view.attitude
        view = View(
            replace(camera, fx=camera.fx * (1 + zoom), fy=camera.fy * (1 + zoom)),
            replace(mount, height_m=mount.height_m * (1 + height)),
            Attitude(read.roll_rad - roll, read.pitch_rad - pitch, (read.heading_rad - heading) % math.tau),
        )
        lat, lon = displace(at.lat, at.lon, -east, -north)
        return replace(at, view=view, lat=lat, lon=lon)

    def published(self) -> SensorBias:
        variances, means = self.covariance.diagonal().tolist(), self.mean.tolist()
        estimates = (
            Estimate(
                means[at],
                math.sqrt(variances[at] + floor**2),
                bool(variances[at] < (_DETERMINED_SHARE * self.prior_sd[at]) ** 2),
            )
            for at, floor in _FLOORS.items()
        )
        heading, pitch, roll, clock = estimates
        return SensorBias(heading, pitch, roll, clock, self._feedback)

    def adopt(self, pose: np.ndarray, covariance: np.ndarray) -> None:
        """Starts again from a GNSS or a compass error far beyond the stated ones."""
        self._keep_marks([])
        self.covariance[POSE], self.covariance[:, POSE] = 0, 0
        self.mean[POSE], self.covariance[POSE, POSE] = pose, covariance
        self._gnss_offset = pose[:2] * (np.hypot(*pose[:2]) > 4 * self.prior_sd[NORTH])
        self._apply()

    def advance(self, elapsed_s: float, heading_rad: float) -> None:
        steady = heading_rad if self._steady_heading_rad is None else self._steady_heading_rad
        turned = math.remainder(heading_rad - steady, math.tau)
        turned -= max(-0.04, min(0.04, turned))  # Yawing about a course adds up to nothing.
        self._steady_heading_rad = steady + turned

        kept, settled = np.ones(len(self.mean)), np.zeros(len(self.mean))
        kept[:2], kept[_CORE:] = math.exp(-elapsed_s / _GNSS_MEMORY_S), math.exp(-elapsed_s / _SWING_MEMORY_S)
        settled[:2], settled[_CORE:] = self.prior_sd[:2] ** 2, np.repeat(list(self._marks.values()), 2)
        added = settled * (1 - kept**2)
        added[HEADING:_CORE] = np.array([*DRIFT_RAD2_S, DRIFT_RAD2_S[1], 1e-6, 1e-8, 1e-6]) * elapsed_s
        added[HEADING] += _DEVIATION_RAD2_PER_RAD * abs(turned)
        room = np.maximum(self.prior_sd**2 - self.covariance.diagonal()[:_CORE], 0)
        added[HEADING:_CORE] = np.minimum(added[HEADING:_CORE], room[HEADING:])
        # An adopted offset is itself only roughly known, so it follows the estimate.
        self._gnss_offset += (self.mean[:2] - self._gnss_offset) * self._gnss_offset.any() * min(1.0, elapsed_s / 10)
        self.mean[:2] = self._gnss_offset + (self.mean[:2] - self._gnss_offset) * kept[0]
        self.mean[_CORE:] *= kept[_CORE:]
        self.covariance = self.covariance * kept * kept[:, None] + np.diag(added)

    def learn(
        self, measurements: FrameMeasurements, pairs: list[tuple[int, int]], jitter_rad2: np.ndarray, elapsed_s: float
    ) -> None:
        """`pairs` are the query and the object of each mark whose name is sure."""
        pairs = sorted(pairs, key=lambda pair: measurements.queries.marks[pair[0]].id not in self._marks)[:_MOST_MARKS]
        parts = [self._mark_rows(measurements, pairs)] if pairs else []
        bearing_rad, slope = measurements.sea_horizon()
        if len(slope):
            noise = np.full(len(slope), len(slope) * (1.5 / measurements.at.view.camera.fy) ** 2)
            parts.append(
                (
                    self._slope_rows(measurements.at, bearing_rad, slope),
                    slope - measurements.at.view.horizon_slope,
                    noise,
                )
            )
        if parts:
            sensing, misses, noise = (np.concatenate(each) for each in zip(*parts, strict=True))
            self._update(sensing, misses, noise * (1 + 0.7 / elapsed_s), jitter_rad2)
        self._apply()

    def forget(self, mark_id: str) -> None:
        """For a name that was withdrawn."""
        if mark_id in self._marks:
            self._keep_marks([each for each in self._marks if each != mark_id])

    def _update(self, sensing: np.ndarray, misses: np.ndarray, noise: np.ndarray, jitter_rad2: np.ndarray) -> None:
        misses = misses - sensing @ self.mean + sensing[:, :_CORE] @ self.applied
        cross, angles = self.covariance @ sensing.T, sensing[:, HEADING:CLOCK]
        spread = sensing @ cross + (angles * jitter_rad2[[0, 1, 1]]) @ angles.T
        # Each measurement is judged by all the others, and one that they contradict counts for little.
        inverse = np.linalg.inv(spread + np.diag(noise))
        surprise = (inverse @ misses) ** 2 / inverse.diagonal()
        noise = noise + np.maximum(surprise / 6 - 1, 0) ** 2 * 4 / inverse.diagonal()
        gain = np.linalg.solve(spread + np.diag(noise), cross.T).T
        self.mean += gain @ misses
        self.mean[:_CORE] = np.minimum(np.maximum(self.mean[:_CORE], -_BOUNDS), _BOUNDS)
        covariance = self.covariance - gain @ cross.T
        self.covariance = (covariance + covariance.T) / 2

    def _apply(self) -> None:
        if self._feedback:
            self.applied = self.mean[:_CORE].copy()
            self.applied[ZOOM:] = self.applied[ZOOM:].round(3)  # So that what is cached for a camera mostly stays good.

    def _mark_rows(
        self, measurements: FrameMeasurements, pairs: list[tuple[int, int]]
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        (queries, objects), at = np.array(pairs).T, measurements.at
        marks = [measurements.queries.marks[query] for query in queries.tolist()]
        columns = self._columns(marks)
        range_m, bearing_rad = (
            np.maximum(measurements.queries.range_m[queries], 5),
            measurements.queries.bearing_rad[queries],
        )
        azimuth_rad, slope = at.view.attitude.heading_rad - bearing_rad, at.view.waterline_slope(range_m)
        along = np.column_stack([np.cos(azimuth_rad), np.sin(azimuth_rad)]) / range_m[:, None]

        seen_rad = measurements.objects.bearing_rad[objects]
        across_rows, down_rows = np.zeros((len(marks), len(self.mean))), self._slope_rows(at, seen_rad, slope)
        across_rows[:, HEADING], across_rows[:, CLOCK] = 1, at.rates.heading_rad
        across_rows[:, ZOOM] = np.sin(2 * (at.view.axis_bearing_rad - seen_rad)) / 2
        across_rows[:, :2], down_rows[:, :2], down_rows[:, HEIGHT] = (
            along[:, ::-1] * (-1, 1),
            -along * slope[:, None],
            slope,
        )
        sensing, columns = np.concatenate([across_rows, down_rows]), np.concatenate([columns, columns])
        sensing[np.arange(len(sensing))[:, None], columns[:, None] + (0, 1)] = sensing[:, :2]

        misses = np.concatenate(
            [wrap(measurements.azimuth_rad[objects] - azimuth_rad), measurements.slope[objects] - slope]
        )
        noise = (measurements.objects.size_px[objects] * (0.08, 0.04) + 0.6) / at.view.camera.fy
        # Close to, the fix's own noise and the curvature of all this begin to tell. Beacons may stand on something.
        noise[:, 0] += 0.2 / range_m + 30 / range_m**2
        noise[:, 1] += np.array([0.15 if mark.kind == "buoy" else 0.4 for mark in marks]) / range_m
        return sensing, misses, noise.T.ravel() ** 2

    def _slope_rows(self, at: Observation, bearing_rad: np.ndarray, slope: np.ndarray) -> np.ndarray:
        rows = np.zeros((len(slope), len(self.mean)))
        rows[:, PITCH], rows[:, ROLL] = np.cos(bearing_rad), -np.sin(bearing_rad)
        rows[:, CLOCK] = rows[:, PITCH] * at.rates.pitch_rad + rows[:, ROLL] * at.rates.roll_rad
        rows[:, ZOOM] = slope + at.view.to_level[2, 0] * np.cos(bearing_rad - at.view.axis_bearing_rad)
        return rows

    def _columns(self, marks: list[Mark]) -> np.ndarray:
        """Makes states for those that have none, in place of the oldest."""
        if new := [mark for mark in marks if mark.id not in self._marks]:
            wanted = {mark.id for mark in marks}
            spare = [each for each in self._marks if each not in wanted][
                : max(0, len(self._marks) + len(new) - _MOST_MARKS)
            ]
            self._keep_marks([each for each in self._marks if each not in spare])
            self._marks.update({mark.id: station_sd_m(mark) ** 2 for mark in new})
            known, covariance = (
                len(self.mean),
                np.diag([0.0] * _CORE + np.repeat(list(self._marks.values()), 2).tolist()),
            )
            covariance[:known, :known] = self.covariance
            self.mean, self.covariance = np.append(self.mean, np.zeros(2 * len(new))), covariance
        order = {mark_id: _CORE + 2 * index for index, mark_id in enumerate(self._marks)}
        return np.array([order[mark.id] for mark in marks])

    def _keep_marks(self, ids: list[str]) -> None:
        kept = np.array([True] * _CORE + [each in ids for each in self._marks for _ in range(2)])
        self.mean, self.covariance = self.mean[kept], self.covariance[kept][:, kept]
        self._marks = {each: variance for each, variance in self._marks.items() if each in ids}
