"""The estimator's loop.

Tracks and names are updated in every frame. The navigation filter takes a step about twice a second, and the chart is
laid over the tracks about once a second, or at every step while anything is in doubt.
"""

import cmath
import math
from dataclasses import dataclass, replace

import numpy as np

from vision_chart_assoc.association.queries import Queries, SensorSigmas
from vision_chart_assoc.chart.index import MarkIndex
from vision_chart_assoc.configuration.schema import TrackingConfig
from vision_chart_assoc.detection.columns import Evidence
from vision_chart_assoc.results import Agreement, CameraState, FrameResult
from vision_chart_assoc.sensors.inputs import Observation
from vision_chart_assoc.tracking import corrections, state
from vision_chart_assoc.tracking.camera_check import CameraCheck
from vision_chart_assoc.tracking.chart_association import DOUBT, Alternative, ChartAssociation, ChartAssociator
from vision_chart_assoc.tracking.frame_association import FrameAssociator
from vision_chart_assoc.tracking.identity import IDENTITY, Identities, Name
from vision_chart_assoc.tracking.landmarks import Sighting, tilt_witnesses
from vision_chart_assoc.tracking.looks import mark_logit
from vision_chart_assoc.tracking.mark_status import MarkStatus, Soundness
from vision_chart_assoc.tracking.measurements import FrameMeasurements
from vision_chart_assoc.tracking.navigation import NavigationFilter
from vision_chart_assoc.tracking.noise import station_sd_m
from vision_chart_assoc.tracking.own_vessel import OwnVessel
from vision_chart_assoc.tracking.position_check import PositionChecker, position_sd_m
from vision_chart_assoc.tracking.public_ids import PublicIds
from vision_chart_assoc.tracking.summary import summarise
from vision_chart_assoc.tracking.tracks import EgoMotion, Tracks, is_confirmed

_STEP_S = 0.45
_ASSOCIATE_S = 0.9
_FIRST_STEPS_S = 0.19
"""In the first second, so that the first names come soon."""
_LEAST_ERROR_RAD = np.radians([0.15, 0.06])
"""Of the heading and of the tilt, however sure the filter is."""
_RESTART_SD = np.array([15.0, 15.0, math.radians(1.5)])
"""Added to an adopted pose, so that the marks that it came from are not counted twice."""
_JUMP_SD_SHARE = 0.3
"""Of a jump in the heading's own data, by which its size is in doubt until the picture bears it out."""
_BORNE_OUT_LOG_ODDS = 3.0
_CAMERA_LATENCY_SD_S = 0.1


@dataclass(frozen=True)
class Estimated:
    result: FrameResult
    measurements: FrameMeasurements
    names: list[Name]
    """Every track's likeliest name, published or not."""
    tracks: np.ndarray


class Tracker:
    def __init__(self, config: TrackingConfig, stated: SensorSigmas) -> None:
        self._config = config
        self._stated = stated
        self._ids = PublicIds()
        self._tracks = Tracks()
        self._camera = CameraCheck()
        self.own_vessel = OwnVessel()
        self.status = MarkStatus(config.station_radius_m)
        self.stamp_s = -math.inf
        self._start()

    def _start(self) -> None:
        self._tracks.clear()
        self._navigation = NavigationFilter(self._stated)
        self._frames = FrameAssociator(self._stated)
        self._chart = ChartAssociator()
        self._identities = Identities()
        self._checker = PositionChecker()
        self._raw: Observation | None = None
        self._applied = np.zeros(state.CORE)
        """The states that the current frame is corrected by."""
        self._began_s = self._stepped_s = self._associated_s = -math.inf
        self._turn_rad = 0.0
        self._moved = 0j
        """Both since the last step."""
        self._jump_sd_rad = 0.0
        self._trust = 0.0

    @property
    def lateness_s(self) -> float:
        """By how much the camera's stamps are thought to be late."""
        return float(self._navigation.mean[self._navigation.leader, state.CLOCK])

    def predict(self, raw: Observation) -> tuple[Observation, SensorSigmas]:
        """The frame with its pose corrected, and the errors that are then left."""
        if self._navigation.reference is None and raw.fix:
            self._start()  # A magnetic heading changes with the first fix.
            self._navigation.update_with_fix(raw.fix, raw.time_s, 0.0, 0.0)
        if self._raw is None:
            self._began_s = self._stepped_s = self._associated_s = raw.stamp_s
        self._ego = self._dead_reckon(self._raw or raw, raw)
        self._raw = raw
        self.stamp_s = raw.stamp_s
        self._tracks.predict(self._ego)

        navigation, stated = self._navigation, self._stated
        lat, lon = navigation.lat_lon(complex(*self._applied[state.POSITION]) + self._moved)
        heading_rad, tilt_rad = np.sqrt(self._ego.error_rad2 + self._frames.jitter_rad2).tolist()
        # The filter knows nothing of a sensor's sudden errors, so the model is told of more than it believes.
        heading_rad = min(2 * heading_rad, stated.heading_rad)
        tilt_rad = min(1.5 * tilt_rad, stated.tilt_rad)
        return corrections.correct(raw, self._applied, lat, lon), SensorSigmas(heading_rad, tilt_rad, stated.position_m)

    def relocate(self, queries: Queries, at: Observation) -> Queries:
        return self._identities.relocate(queries, self._tracks.rows, at.view.attitude.heading_rad)

    def update(self, measurements: FrameMeasurements, index: MarkIndex | None) -> Estimated:
        """`index` is None if no list of marks covers this place."""
        fittings = self.own_vessel.owns(measurements.at.image, measurements.objects.boxes)
        measurements = self._follow(measurements.without(fittings))
        at = measurements.at
        elapsed_s = at.stamp_s - self._stepped_s
        is_first_second = at.stamp_s - self._began_s < 1
        if elapsed_s >= (_FIRST_STEPS_S if is_first_second else _STEP_S):
            names = self._step(measurements, index, elapsed_s)
        else:
            names = self._name(measurements)
        published = [name for name in names if name.is_given]
        for name in published:
            self._ids.give(name.track_id, name.mark.id)
        rows = self._tracks.rows
        result = replace(
            summarise(measurements, rows, published, self._identities, self._ids, self.status, self._pose_sd),
            bias=corrections.published(self._navigation, self._config.feedback),
            check=self._checker.published(self._navigation, self._moved, at.fix is not None, self.status.is_disputed),
            camera=self._camera.state,
        )
        return Estimated(result, measurements, names, rows)

    @property
    def _pose_sd(self) -> tuple[float, float]:
        """Along any one axis of the position, and of the heading."""
        position_m = position_sd_m(self._navigation, self._navigation.leader) / math.sqrt(2)
        return position_m, math.sqrt(self._ego.error_rad2[0] + self._frames.jitter_rad2[0])

    def _dead_reckon(self, last: Observation, raw: Observation) -> EgoMotion:
        """Carries the navigation filter's likeliest pose from one frame to the next."""
        navigation = self._navigation
        jump_rad = raw.heading_jumps_rad - last.heading_jumps_rad
        self._jump_sd_rad = _JUMP_SD_SHARE * abs(jump_rad)
        if jump_rad:
            navigation.shift(state.HEADING, jump_rad, 0.0)
        least_late_s = min(raw.least_late_s, last.least_late_s)
        if least_late_s and least_late_s > self.lateness_s + _CAMERA_LATENCY_SD_S:
            navigation.shift(state.CLOCK, least_late_s - self.lateness_s, _CAMERA_LATENCY_SD_S)

        elapsed_s = min(max(raw.stamp_s - last.stamp_s, 1e-3), 1e3)
        turn_rad = math.remainder(raw.view.attitude.heading_rad - last.view.attitude.heading_rad - jump_rad, math.tau)
        mean, covariance = navigation.mean[navigation.leader], navigation.covariance[navigation.leader]
        velocity = complex(*mean[state.VELOCITY]) * cmath.exp(1j * (self._turn_rad + turn_rad / 2))
        self._turn_rad += turn_rad
        self._moved += velocity * elapsed_s

        before, self._applied = self._applied, corrections.to_apply(mean, raw)
        change = self._applied - before
        return EgoMotion(
            elapsed_s,
            velocity,
            covariance[state.VELOCITY, state.VELOCITY].trace() / 2,
            corrections.error_rad2(covariance) + _LEAST_ERROR_RAD**2,
            np.array([math.remainder(change[state.HEADING] - jump_rad, math.tau), change[state.PITCH]]),
        )

    def _follow(self, measurements: FrameMeasurements) -> FrameMeasurements:
        """Updates the tracks. Returns the measurements with any jump of the heading that they show taken off."""
        ego = self._ego
        found = self._frames.associate(self._tracks.rows, measurements, ego.elapsed_s, self._jump_sd_rad)
        if found.jump_rad:
            self._navigation.shift(state.HEADING, found.jump_rad, math.sqrt(ego.error_rad2[0]))
            self._applied[state.HEADING] += found.jump_rad
            self._turn_rad -= found.jump_rad
            self._chart.raise_doubt()
            measurements = measurements.turned(-found.jump_rad)
        if self._jump_sd_rad and found.continuity < _BORNE_OUT_LOG_ODDS:
            self._navigation.shift(state.HEADING, 0.0, self._jump_sd_rad)
            self._chart.raise_doubt()
        self._chart.predict(ego.elapsed_s, found.continuity)
        self._camera.predict(ego.elapsed_s, found.continuity)
        self._tracks.update(measurements, found.pairs, found.probability, ego, self._frames.jitter_rad2)
        self._identities.listen(measurements, self._tracks.rows, ego.elapsed_s)
        return measurements

    def _name(self, measurements: FrameMeasurements) -> list[Name]:
        return self._identities.name(measurements, self._tracks.rows, self._camera.works)

    def _step(self, measurements: FrameMeasurements, index: MarkIndex | None, elapsed_s: float) -> list[Name]:
        at, navigation, rows = measurements.at, self._navigation, self._tracks.rows
        navigation.predict(elapsed_s, self._turn_rad)
        navigation.update_with_fix(at.fix, at.time_s, elapsed_s, self._chart.doubt)
        if self._camera.state is CameraState.WORKING:
            self.own_vessel.learn(at.image, at.view, abs(self._moved))
        self._stepped_s = at.stamp_s
        self._turn_rad = 0.0
        self._moved = 0j
        self._tracks.mix(elapsed_s)
        self._tracks.forget_ranges(self._ego.error_rad2[1], at.view.mount.height_m)
        self._ids.keep(rows["id"])
        assert self._raw
        # The noise behind a covered lens gives faint tracks too.
        is_plain = rows["is_craft"] | (rows["evidence"][:, Evidence.REFINER] > 0)
        self._camera.update(self._raw, elapsed_s, bool((is_confirmed(rows) & is_plain & (rows["object"] >= 0)).any()))

        since_s = at.stamp_s - self._associated_s
        is_settled = self._chart.is_settled and self._camera.state is CameraState.WORKING
        found = None if is_settled and since_s < _ASSOCIATE_S else self._associate(measurements, index, since_s)
        names = self._name(measurements)
        sure = [name for name in names if name.is_sure(IDENTITY.learn_from) and self._trust >= IDENTITY.learn_from]
        if found and found.alternative and found.alternative.probability > DOUBT.adopt_from:
            self._adopt(found.alternative, at)
        elif self._camera.state in (CameraState.WORKING, CameraState.STILL):
            self._learn(measurements, sure, elapsed_s)
        navigation.recentre()

        self._check_position(measurements, sure, elapsed_s)
        if found:
            self.status.update(measurements, rows, found, names, self._ids, self._pose_sd, self._soundness(at), since_s)
        if found and index:
            self.status.prune(at.lat, at.lon, at.stamp_s, index)
        return names

    def _associate(self, measurements: FrameMeasurements, index: MarkIndex | None, since_s: float) -> ChartAssociation:
        navigation = self._navigation
        is_placed = navigation.reference and position_sd_m(navigation, navigation.leader) < DOUBT.searched_m
        if index and is_placed and self._camera.state is CameraState.WORKING:
            heading_rad = self._applied[state.HEADING]
            absence = self.status.existence.absence_evidence
            found = self._chart.associate(
                measurements, self._tracks.rows, navigation, heading_rad, index, absence, since_s
            )
        else:
            found = self._chart.nothing()
        withdrawn = self._identities.revise(found, since_s)
        navigation.withdraw(withdrawn)
        self.status.withdraw(withdrawn)
        self._associated_s = measurements.at.stamp_s
        self._trust = found.trust
        return found

    def _learn(self, measurements: FrameMeasurements, sure: list[Name], elapsed_s: float) -> None:
        rows = self._tracks.rows
        self._navigation.update_with_frame(
            measurements,
            self._applied[state.BIASES],
            [Sighting(name.mark, name.row) for name in sure],
            tilt_witnesses(measurements, rows[:0] if sure else rows, elapsed_s),
            self._frames.jitter_rad2,
            elapsed_s,
            self._chart.doubt,
        )

    def _adopt(self, alternative: Alternative, at: Observation) -> None:
        covariance = 2 * alternative.covariance + np.diag(_RESTART_SD**2)
        self._navigation.restart(alternative.pose, covariance, at.time_s, at.fix is not None)
        turn_rad = alternative.pose[state.HEADING] - self._applied[state.HEADING]
        self._applied[state.HEADING] += turn_rad
        self._tracks.turn(-turn_rad)
        self._chart.raise_doubt()
        self.status.forget()

    def _check_position(self, measurements: FrameMeasurements, sure: list[Name], elapsed_s: float) -> None:
        at = measurements.at
        ranges_m = measurements.queries.range_m[[name.query for name in sure]]
        sighted_rad2 = (np.hypot([station_sd_m(name.mark) for name in sure], self._pose_sd[0]) / ranges_m) ** 2
        rows = self._tracks.rows
        sees_a_mark = bool((mark_logit(rows[is_confirmed(rows) & ~rows["is_craft"] & (rows["misses"] < 2)]) > 0).any())
        self._checker.update(
            self._navigation, self._trust, sighted_rad2, sees_a_mark, at.fix is not None, at.time_s, elapsed_s
        )

    def _soundness(self, at: Observation) -> Soundness:
        if at.fix is None or self._checker.agreement not in (Agreement.AGREES, Agreement.UNCHECKED):
            return Soundness(0.0, is_cleared=False)
        no_fault = float(self._navigation.probabilities[state.SOUND].sum())
        return Soundness(self._trust * self._camera.works * no_fault, self._checker.agreed_lately)
