"""The navigation filter: where the camera is, how it moves, and what is wrong with the sensors.

It is one extended Kalman filter, run under each fault hypothesis and mixed as in IMM. The GNSS, named marks and the sea
horizon are its measurements, and any of them may be absent. Each mark in use has states for how far it lies from its
charted place, so that a buoy that is seen a thousand times still counts as one buoy.
"""

import math
from collections.abc import Collection, Sequence

import numpy as np

from vision_chart_assoc.association.queries import SensorSigmas
from vision_chart_assoc.chart.mark import Mark
from vision_chart_assoc.detection.appearance import typical_height_m
from vision_chart_assoc.geometry.geodesy import displace, east_north
from vision_chart_assoc.sensors.inputs import CameraFix
from vision_chart_assoc.tracking import kalman, motion, state, transitions
from vision_chart_assoc.tracking.fix_noise import FixNoise
from vision_chart_assoc.tracking.landmarks import Sighting, TiltWitnesses, linearise, robust_noise
from vision_chart_assoc.tracking.measurements import FrameMeasurements
from vision_chart_assoc.tracking.motion import NAVIGATION
from vision_chart_assoc.tracking.noise import BOX_NOISE, station_sd_m
from vision_chart_assoc.tracking.state import FILTERS, MONITOR, Hypothesis
from vision_chart_assoc.tracking.transitions import FAULTS, Branches

MOST_MARKS = 10
"""That the filter uses at once. Any number can be named."""
_HYPOTHESES = slice(MONITOR)
_LEAST_LOG_WEIGHT = -60.0
_MOST_REVIVAL = 8.0
"""In log-odds. A hypothesis that the marks have refuted has been linearised too badly to be revived further."""
_BIAS_BOUNDS = np.array([math.inf, math.radians(10), math.radians(10), 1.5, 0.05, 0.5])
_REMOVED_SHARE = 0.9
"""Of a charted place's information, when it is taken out again. Taking all of it out would be singular."""


class NavigationFilter:
    def __init__(self, stated: SensorSigmas) -> None:
        self.stated = stated
        self.reference: tuple[float, float] | None = None
        """The latitude and longitude that POSITION is from. None until there has been a fix."""
        self.fix: CameraFix | None = None
        """The last that was used."""
        self.prior_sd = np.zeros(state.CORE)
        tilt_rad = stated.tilt_rad
        biases = stated.heading_rad, tilt_rad, tilt_rad, NAVIGATION.clock_s, NAVIGATION.zoom, NAVIGATION.height
        self.prior_sd[state.BIASES] = biases
        self.prior_sd[state.VELOCITY] = NAVIGATION.speed_m_s
        self.mean = np.zeros((FILTERS, state.CORE))
        self.covariance = np.tile(np.diag(self.prior_sd**2), (FILTERS, 1, 1))
        self.log_weights = np.log(FAULTS.at_start)
        self._marks: dict[str, np.ndarray] = {}
        """In the order of their states, with the prior variances of those."""
        self._yaw_rad = 0.0
        self._noise = FixNoise()

    @property
    def probabilities(self) -> np.ndarray:
        """Of each Hypothesis."""
        return kalman.normalise(self.log_weights)

    @property
    def leader(self) -> Hypothesis:
        return Hypothesis(int(self.log_weights.argmax()))

    @property
    def gnss_sd_m(self) -> float:
        """Of a healthy fix: as configured, or as the receiver states if that is worse."""
        return max(self.stated.position_m * NAVIGATION.gnss_share, self.fix.error_m if self.fix else 0.0)

    @property
    def _white_m2(self) -> float:
        return max(self._noise.white_m2, (NAVIGATION.gnss_white_share * self.gnss_sd_m) ** 2)

    def local(self, lat_lons: Sequence[tuple[float, float]]) -> np.ndarray:
        """As places from the reference."""
        assert self.reference
        east, north = east_north(*self.reference, *np.reshape(lat_lons, (-1, 2)).T).T
        return north + 1j * east

    def lat_lon(self, place: complex) -> tuple[float, float]:
        return displace(*self.reference, place.imag, place.real) if self.reference else (math.nan, math.nan)

    def fix_place(self, time_s: float) -> complex:
        """Where the GNSS says that the camera is, carried forward from its last fix."""
        assert self.fix
        leader = self.mean[self.leader]
        velocity = complex(*(leader[state.VELOCITY] + leader[state.GNSS_DRIFT]))
        return self.local([(self.fix.lat, self.fix.lon)])[0] + velocity * (time_s - self.fix.stamp_s)

    def predict(self, elapsed_s: float, turn_rad: float) -> None:
        """`turn_rad` is by how much the heading has turned, clockwise."""
        settled = np.zeros(self.mean.shape[1])
        settled[state.GNSS_NOISE] = self.gnss_sd_m**2
        settled[state.CORE :] = np.ravel(list(self._marks.values()))
        transition = motion.transition_matrix(len(settled), elapsed_s, turn_rad)
        # x = F x;  P = F P F' + Q
        self.mean = self.mean @ transition.T
        self.covariance = transition @ self.covariance @ transition.T
        self.covariance += motion.process_noise(self.mean, transition, settled, elapsed_s, turn_rad)

        # Where no mark checks it, a compass drift that might have come and gone would add up without end.
        steady = [each for each in range(FILTERS) if each != Hypothesis.COMPASS_DRIFT]
        excess = self.covariance[steady, state.HEADING, state.HEADING] / self.stated.heading_rad**2
        if excess.max() > 1:
            scale = np.maximum(excess, 1) ** (math.expm1(-elapsed_s / NAVIGATION.compass_trust_s) / 2)
            self.covariance[steady, state.HEADING] *= scale[:, None]
            self.covariance[steady, :, state.HEADING] *= scale[:, None]

        off_course_rad = self._yaw_rad + turn_rad
        self._yaw_rad = max(-NAVIGATION.yawing_rad, min(NAVIGATION.yawing_rad, off_course_rad))
        # No bias wanders beyond its stated error.
        variance = kalman.diagonal(self.covariance)[:, state.BIASES]
        room = np.maximum(self.prior_sd[state.BIASES] ** 2 - variance, 0)
        variance += np.minimum(motion.bias_noise(elapsed_s, off_course_rad - self._yaw_rad), room)

    def update_with_fix(self, fix: CameraFix | None, time_s: float, elapsed_s: float, doubt: float) -> None:
        """Takes every transition between the hypotheses, with a new fix if there is one."""
        if fix is None or fix == self.fix:
            branches = transitions.before_a_fix(elapsed_s, np.zeros(MONITOR), 0.0)
            self._merge(branches, *transitions.follow(branches, self.mean, self.covariance), 0.0)
            return
        before, before_sd_m = self.fix, self.gnss_sd_m
        self.fix = fix
        self._noise.add_fix(fix)
        if before is None:
            self._start_at(fix, time_s)
            return
        kalman.diagonal(self.covariance)[:, state.GNSS_NOISE] += max(self.gnss_sd_m**2 - before_sd_m**2, 0)

        # fix = position - velocity * age + noise + offset
        jacobian = np.zeros((2, self.mean.shape[1]))
        for part in (state.POSITION, state.GNSS_NOISE, state.GNSS_OFFSET):
            jacobian[:, part] = np.eye(2)
        jacobian[:, state.VELOCITY] = jacobian[:, state.GNSS_DRIFT] = np.eye(2) * (fix.stamp_s - time_s)
        place = self.local([(fix.lat, fix.lon)]).view(float)
        noise = np.eye(2) * self._white_m2
        branches = transitions.before_a_fix(elapsed_s, np.hypot(*(place - self.mean @ jacobian.T).T), doubt)
        mean, covariance = transitions.follow(branches, self.mean, self.covariance)
        # A frozen fix says nothing of the position, and is as likely as one that a healthy receiver was sure to give.
        frozen = branches.target == Hypothesis.GNSS_FROZEN
        jacobians = np.where(frozen[:, None, None], 0, jacobian)
        mean, updated, fit = kalman.update(mean, covariance, place - mean @ jacobian.T, jacobians, noise)
        perfect = -np.linalg.slogdet(jacobian @ covariance[Hypothesis.NOMINAL] @ jacobian.T + noise)[1] / 2
        fit[frozen] = perfect - NAVIGATION.frozen_handicap if fix.antenna == before.antenna else -1e9
        self._merge(branches, mean, updated, fit)

    def update_with_frame(
        self,
        measurements: FrameMeasurements,
        applied: np.ndarray,
        sightings: Sequence[Sighting],
        witnesses: TiltWitnesses,
        jitter_rad2: np.ndarray,
        elapsed_s: float,
        doubt: float,
    ) -> None:
        """The sure marks and the sea horizon. `applied` are the biases that the frame was corrected by."""
        sightings = sorted(sightings, key=lambda each: each.mark.id not in self._marks)[:MOST_MARKS]
        columns = self._columns(sightings, measurements)
        places = self.local([each.mark.position for each in sightings]) if sightings else np.empty(0, complex)
        rows = [each.row for each in sightings]
        model = linearise(
            self.mean, self.leader, applied, measurements, rows, places, columns, witnesses, jitter_rad2, elapsed_s
        )
        if not len(model.noise):
            return
        noise, surprised = robust_noise(model, self.covariance, self.leader)
        branches = transitions.before_a_frame(elapsed_s, surprised or doubt > FAULTS.steps_from_doubt, doubt)
        mean, covariance = transitions.follow(branches, self.mean, self.covariance)
        source = branches.source
        self._merge(branches, *kalman.update(mean, covariance, model.innovation[source], model.jacobian[source], noise))

    def without_chart(self, mark_ids: Collection[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each hypothesis's mean, covariance and log-weight as if these marks' charted places had never been used.

        Their names can then be judged afresh, by a pose that does not rest on them.
        """
        mean, covariance, log_weights = self._remove_priors(mark_ids)
        return mean[_HYPOTHESES], covariance[_HYPOTHESES], log_weights

    def withdraw(self, mark_ids: Collection[str]) -> None:
        """Takes back what names that have proved wrong have taught."""
        if self._marks.keys() & mark_ids:
            self.mean, self.covariance, self.log_weights = self._remove_priors(mark_ids)
            self._keep_marks([each for each in self._marks if each not in mark_ids])

    def shift(self, index: int, by: float, sd: float) -> None:
        """A bias is known to have jumped."""
        self.mean[:, index] += by
        self.covariance[:, index, index] += sd**2

    def restart(self, pose: np.ndarray, covariance: np.ndarray, time_s: float, has_fix: bool) -> None:
        """From a pose that the chart gives and that no hypothesis foresaw."""
        self._keep_marks([])
        mean, spread = self.mean[self.leader].copy(), self.covariance[self.leader].copy()
        fix_place = self.fix_place(time_s)
        offset = fix_place - complex(*pose[state.POSITION]) if has_fix else 0j
        mean[state.VELOCITY] += mean[state.GNSS_DRIFT]
        cleared = np.r_[state.POSE, state.HEADING_RATE, state.GNSS_NOISE, state.GNSS_OFFSET, state.GNSS_DRIFT]
        mean[cleared] = spread[cleared] = spread[:, cleared] = 0
        mean[state.POSE], spread[state.POSE, state.POSE] = pose, covariance
        kalman.diagonal(spread)[state.GNSS_NOISE] = self.gnss_sd_m**2
        self.mean[:], self.covariance[:] = mean, spread

        faulty = [Hypothesis.GNSS_OFFSET, Hypothesis.GNSS_DRIFT]
        self.mean[faulty, state.GNSS_OFFSET] = offset.real, offset.imag
        variance = kalman.diagonal(self.covariance)
        variance[faulty, state.GNSS_OFFSET] = np.trace(covariance[state.POSITION, state.POSITION])
        variance[Hypothesis.GNSS_DRIFT, state.GNSS_DRIFT] = FAULTS.drift_m_s**2
        variance[Hypothesis.GNSS_DRIFT, state.VELOCITY] += FAULTS.drift_m_s**2
        variance[Hypothesis.GNSS_FROZEN, state.VELOCITY] += NAVIGATION.speed_m_s**2
        variance[Hypothesis.COMPASS_DRIFT, state.HEADING_RATE] = FAULTS.compass_drift_rad_s**2
        gnss_is_out = abs(offset) > 4 * self.gnss_sd_m + FAULTS.least_jump_m
        self.log_weights = np.log(FAULTS.with_gnss_out if gnss_is_out else FAULTS.with_compass_out)
        self._restart_monitor()

    def recentre(self) -> None:
        """Moves the reference to the likeliest position, and starts the monitor again if it knows nothing."""
        self.mean[:, state.BIASES] = np.clip(self.mean[:, state.BIASES], -_BIAS_BOUNDS, _BIAS_BOUNDS)
        leader = self.mean[self.leader, state.POSITION].copy()
        if self.reference:
            self.reference = self.lat_lon(complex(*leader))
            self.mean[:, state.POSITION] -= leader
        spread = self.covariance[MONITOR, state.POSITION, state.POSITION]
        apart = self.mean[MONITOR, state.POSITION]
        is_vague = np.linalg.eigvalsh(spread)[0] > (0.9 * NAVIGATION.monitor_m) ** 2
        if is_vague or math.hypot(*apart) > 3 * NAVIGATION.monitor_m:
            self._restart_monitor()

    def _start_at(self, fix: CameraFix, time_s: float) -> None:
        self.reference = fix.lat, fix.lon
        moving = np.r_[state.POSITION, state.VELOCITY, state.GNSS_NOISE, state.GNSS_OFFSET, state.GNSS_DRIFT]
        self.mean[:, moving] = self.covariance[:, moving] = self.covariance[:, :, moving] = 0
        # position = fix - noise + velocity * age
        causes = np.zeros((self.mean.shape[1], 4))
        causes[state.GNSS_NOISE, :2] = np.eye(2) * self.gnss_sd_m
        causes[state.VELOCITY, 2:] = np.eye(2) * NAVIGATION.speed_m_s
        causes[state.POSITION] = causes[state.VELOCITY] * (time_s - fix.stamp_s) - causes[state.GNSS_NOISE]
        self.covariance += causes @ causes.T
        variance = kalman.diagonal(self.covariance)
        variance[:, state.POSITION] += self._white_m2
        variance[Hypothesis.GNSS_DRIFT, state.GNSS_DRIFT] = FAULTS.drift_m_s**2
        variance[Hypothesis.COMPASS_DRIFT, state.HEADING_RATE] = FAULTS.compass_drift_rad_s**2
        self._restart_monitor()

    def _restart_monitor(self) -> None:
        self.mean[MONITOR] = self.mean[self.leader]
        self.covariance[MONITOR] = self.covariance[self.leader]
        cleared = np.r_[state.HEADING_RATE, state.CORE : self.mean.shape[1]]
        self.mean[MONITOR, cleared] = self.covariance[MONITOR, cleared] = self.covariance[MONITOR, :, cleared] = 0
        variance = kalman.diagonal(self.covariance)[MONITOR]
        variance[state.CORE :] = np.ravel(list(self._marks.values()))
        variance[state.POSITION] += NAVIGATION.monitor_m**2
        variance[state.VELOCITY] += NAVIGATION.monitor_m_s**2

    def _merge(self, branches: Branches, mean: np.ndarray, covariance: np.ndarray, fit: np.ndarray | float) -> None:
        filters = np.arange(branches.target.max() + 1)
        log_weights = np.append(self.log_weights, 0.0)[branches.source] + np.log(branches.probability + 1e-300) + fit
        inflows = np.where(branches.target == filters[:, None], log_weights, -np.inf)
        self.mean[filters], self.covariance[filters] = kalman.merge(kalman.normalise(inflows), mean, covariance)
        totals = kalman.log_sum_exp(inflows[_HYPOTHESES])
        self.log_weights = np.maximum(totals - kalman.log_sum_exp(totals), _LEAST_LOG_WEIGHT)

    def _remove_priors(self, mark_ids: Collection[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Dividing by a prior N(0, S) on some states is a Kalman update with the measurement 0 and the noise -S."""
        slots = [(slot, each) for slot, each in enumerate(self._marks) if each in mark_ids]
        if not slots:
            return self.mean, self.covariance, self.log_weights
        columns = np.ravel([state.CORE + state.PER_MARK * slot + np.arange(2) for slot, _ in slots])
        prior_sd = np.sqrt(np.ravel([self._marks[each][:2] for _, each in slots]) / _REMOVED_SHARE)
        cross = self.covariance[:, :, columns] / prior_sd
        offsets = self.mean[:, columns] / prior_sd
        # In units of the prior, S - P is I - P. Merging can leave P a little too large, hence the floor.
        slack, axes = np.linalg.eigh(np.eye(len(columns)) - cross[:, columns] / prior_sd[:, None])
        slack = np.maximum(slack, 1 - _REMOVED_SHARE)
        information = (axes / slack[:, None]) @ kalman.transpose(axes)
        gain = cross @ information
        fit = (kalman.mahalanobis2(offsets, information) - np.log(slack).sum(axis=1)) / 2
        log_weights = self.log_weights + np.minimum(fit[_HYPOTHESES] - fit[self.leader], _MOST_REVIVAL)
        return (
            self.mean + kalman.apply(gain, offsets),
            self.covariance + gain @ kalman.transpose(cross),
            log_weights - kalman.log_sum_exp(log_weights),
        )

    def _columns(self, sightings: Sequence[Sighting], measurements: FrameMeasurements) -> np.ndarray:
        """The first state of each mark. One that has none takes the place of the oldest that is not in sight."""
        new = [each for each in sightings if each.mark.id not in self._marks]
        if new:
            in_sight = {each.mark.id for each in sightings}
            surplus = max(0, len(self._marks) + len(new) - MOST_MARKS)
            dropped = [each for each in self._marks if each not in in_sight][:surplus]
            self._keep_marks([each for each in self._marks if each not in dropped])
            variances = [_mark_variances(each.mark, measurements, each.row) for each in new]
            self._marks.update(zip((each.mark.id for each in new), variances, strict=True))
            known, added = self.mean.shape[1], state.PER_MARK * len(new)
            self.mean = np.pad(self.mean, ((0, 0), (0, added)))
            self.covariance = np.pad(self.covariance, ((0, 0), (0, added), (0, added)))
            kalman.diagonal(self.covariance)[:, known:] = np.ravel(variances)
        slots = {mark_id: slot for slot, mark_id in enumerate(self._marks)}
        return state.CORE + state.PER_MARK * np.array([slots[each.mark.id] for each in sightings], int)

    def _keep_marks(self, ids: Collection[str]) -> None:
        kept = np.r_[np.ones(state.CORE, bool), np.repeat([each in ids for each in self._marks], state.PER_MARK)] > 0
        self.mean, self.covariance = self.mean[:, kept], self.covariance[:, kept][:, :, kept]
        self._marks = {each: variances for each, variances in self._marks.items() if each in ids}


def _mark_variances(mark: Mark, measurements: FrameMeasurements, row: int) -> np.ndarray:
    foot_m = typical_height_m(mark) * BOX_NOISE.foot_share(measurements.objects.evidence[[row]])[0]
    return np.square([station_sd_m(mark), station_sd_m(mark), foot_m])
