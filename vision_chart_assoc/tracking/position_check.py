"""The verdict on the GNSS and the compass, and the position by the marks alone.

A sensor is accused only when the navigation filter is sure. It is cleared only by a solution that does not use it, as
in RAIM's solution separation, so no trust in the sensor can ever make the marks seem to agree.
"""

import math
from dataclasses import dataclass

import numpy as np

from vision_chart_assoc.geometry.attitude import wrap
from vision_chart_assoc.results import Agreement, PositionCheck, PositionSource
from vision_chart_assoc.tracking import state
from vision_chart_assoc.tracking.navigation import NavigationFilter
from vision_chart_assoc.tracking.state import MONITOR, Hypothesis

_SHARES = (np.arange(200) + 0.5) / 200
_NORMAL = np.sqrt(-2 * np.log(_SHARES)) * np.exp(1j * math.pi * (3 - math.sqrt(5)) * np.arange(len(_SHARES)))
_NORMAL_POINTS = np.array([_NORMAL.real, _NORMAL.imag])
"""Equally likely points of the unit normal distribution in a plane, on a sunflower's spiral."""


@dataclass(frozen=True)
class IntegrityModel:
    """The limits are promises in the manual. The rest is assumed."""

    gnss_limit: float = 5.0
    compass_limit: float = 2.5
    """In standard deviations, as configured or stated."""
    accuse_from: float = 0.97
    acquit_below: float = 0.5
    clear_from: float = 0.92
    lapse_below: float = 0.85
    """The probability, with no trust in a sensor, that it is within its limit."""
    trust_from: float = 0.97
    doubt_below: float = 0.7
    doubt_for_s: float = 8.0
    """A doubt takes this long to be announced, and as long to lapse unless the marks clear it."""
    compass_doubt_s: float = 7.5
    """While no mark checks a compass, its doubt grows to half of its limit in this time. It then lapses within 15 s."""
    cleared_for_s: float = 5.0
    by_marks_for_s: float = 5.0
    worst_fix_m: float = 60.0
    lost_m: float = 100.0
    """The standard deviations beyond which there is no visual fix, and no position to name marks from."""


INTEGRITY = IntegrityModel()


class PositionChecker:
    def __init__(self) -> None:
        self.agreement = Agreement.UNCHECKED
        self._heading_rad2 = math.inf
        """The variance of the heading by the marks alone."""
        self._best_rad2 = math.inf
        """The same by the best sighting so far, grown with its age."""
        self._doubted_s = 0.0
        self._uncleared_s = math.inf
        self._marks = 0
        self._unsighted_s = math.inf
        self._from_gnss_m = math.nan

    def update(
        self,
        navigation: NavigationFilter,
        trust: float,
        sighted_rad2: np.ndarray,
        sees_a_mark: bool,
        has_fix: bool,
        time_s: float,
        elapsed_s: float,
    ) -> None:
        """`sighted_rad2` has, for each mark that was just used, the variance of the heading that it gives."""
        self._unsighted_s += elapsed_s
        self._weigh_sightings(sighted_rad2, _compass_limit_rad(navigation), elapsed_s)
        if len(sighted_rad2):
            self._marks = len(sighted_rad2)
            self._unsighted_s = 0.0
        compass_out, compass_cleared = self._judge_compass(navigation)
        gnss_out, gnss_cleared = self._judge_gnss(navigation, time_s) if has_fix else (0.0, 0.0)

        # Marks that do not show may be in fog. Only one that shows can fail to fit.
        fits = trust if sees_a_mark else 1.0
        is_doubtful = fits * (1 - gnss_out) * (1 - compass_out) < INTEGRITY.doubt_below
        needed = INTEGRITY.lapse_below if self.agreement is Agreement.AGREES else INTEGRITY.clear_from
        is_cleared = min(gnss_cleared, compass_cleared) > needed and trust > INTEGRITY.trust_from
        self._doubted_s += min(elapsed_s, 1.0) * (1 if is_doubtful else -1)
        self._doubted_s = 0.0 if is_cleared and not is_doubtful else min(max(self._doubted_s, 0), INTEGRITY.doubt_for_s)
        needed_s = 0.0 if self.agreement is Agreement.CANNOT_TELL else INTEGRITY.doubt_for_s - 1e-6
        if trust * gnss_out > self._needed(Agreement.GNSS_WRONG):
            self.agreement = Agreement.GNSS_WRONG
        elif trust * compass_out > self._needed(Agreement.COMPASS_WRONG):
            self.agreement = Agreement.COMPASS_WRONG
        elif self._doubted_s > needed_s:
            self.agreement = Agreement.CANNOT_TELL
        else:
            self.agreement = Agreement.AGREES if is_cleared and not is_doubtful else Agreement.UNCHECKED
        self._uncleared_s = 0.0 if self.agreement is Agreement.AGREES else self._uncleared_s + elapsed_s

    @property
    def agreed_lately(self) -> bool:
        return self._uncleared_s < INTEGRITY.cleared_for_s

    def published(
        self, navigation: NavigationFilter, since_step: complex, has_fix: bool, is_disputed: bool
    ) -> PositionCheck:
        """`since_step` is how far the camera has moved since the filter's last step."""
        leader = navigation.leader
        agreement = Agreement.UNCHECKED if self.agreement is Agreement.AGREES and not has_fix else self.agreement
        if is_disputed and agreement is Agreement.UNCHECKED:
            agreement = Agreement.CANNOT_TELL
        is_accused = agreement is Agreement.GNSS_WRONG
        is_frozen = is_accused and leader is Hypothesis.GNSS_FROZEN
        from_gnss_m = self._from_gnss_m if has_fix else math.nan
        if navigation.reference is None or position_sd_m(navigation, leader) > INTEGRITY.lost_m:
            return PositionCheck(agreement, gnss_frozen=is_frozen)
        if has_fix and not is_accused:
            source = PositionSource.GNSS
        elif self._unsighted_s < INTEGRITY.by_marks_for_s:
            source = PositionSource.MARKS
        else:
            source = PositionSource.DEAD_RECKONING
        # Once the GNSS has gone, the leader rests on it no more than on any other past position.
        chosen = leader if is_frozen or not has_fix else MONITOR
        if not self._marks or position_sd_m(navigation, chosen) > INTEGRITY.worst_fix_m:
            return PositionCheck(agreement, source=source, gnss_frozen=is_frozen)
        position = navigation.lat_lon(complex(*navigation.mean[chosen, state.POSITION]) + since_step)
        north_east = navigation.covariance[chosen, state.POSITION, state.POSITION]
        east_north = tuple(north_east[::-1, ::-1].ravel().tolist())
        marks = self._marks if self._unsighted_s < INTEGRITY.by_marks_for_s else 0
        return PositionCheck(agreement, marks, position, east_north, from_gnss_m, source, is_frozen)

    def _weigh_sightings(self, sighted_rad2: np.ndarray, limit_rad: float, elapsed_s: float) -> None:
        """One mark errs in the same way in every frame, so only the best sighting and the present one are added."""
        self._best_rad2 += (limit_rad / 2) ** 2 * elapsed_s / INTEGRITY.compass_doubt_s
        information = float((1 / sighted_rad2).sum())
        if information * self._best_rad2 > 1:
            self._heading_rad2 = self._best_rad2 = 1 / information
        else:
            self._heading_rad2 = 1 / (1 / self._best_rad2 + information + 1e-9)

    def _judge_compass(self, navigation: NavigationFilter) -> tuple[float, float]:
        """The probabilities that it is beyond its limit, and, with no trust in it, that it is within."""
        limit_rad = _compass_limit_rad(navigation)
        errors_rad = wrap(navigation.mean[:, state.HEADING])
        variances = navigation.covariance[:, state.HEADING, state.HEADING].copy()
        errors_rad[MONITOR] = errors_rad[navigation.leader]
        variances[MONITOR] = min(self._heading_rad2, 1e6)
        within = (abs(errors_rad[:, None] + np.sqrt(variances)[:, None] * _NORMAL.real) < limit_rad).mean(axis=1)
        return 1 - navigation.probabilities @ within[:MONITOR], within[MONITOR]

    def _judge_gnss(self, navigation: NavigationFilter, time_s: float) -> tuple[float, float]:
        """Likewise."""
        limit_m = INTEGRITY.gnss_limit * max(navigation.stated.position_m, navigation.gnss_sd_m)
        place = navigation.fix_place(time_s)
        separation = navigation.mean[:, state.POSITION] - (place.real, place.imag)
        roots = np.linalg.cholesky(navigation.covariance[:, state.POSITION, state.POSITION] + 1e-3 * np.eye(2))
        within = (((separation[..., None] + roots @ _NORMAL_POINTS) ** 2).sum(axis=1) < limit_m**2).mean(axis=1)
        is_frozen = navigation.leader is Hypothesis.GNSS_FROZEN
        self._from_gnss_m = math.hypot(*separation[navigation.leader if is_frozen else MONITOR])
        return 1 - navigation.probabilities @ within[:MONITOR], within[MONITOR]

    def _needed(self, accusation: Agreement) -> float:
        return INTEGRITY.acquit_below if self.agreement is accusation else INTEGRITY.accuse_from


def _compass_limit_rad(navigation: NavigationFilter) -> float:
    return INTEGRITY.compass_limit * navigation.stated.heading_rad


def position_sd_m(navigation: NavigationFilter, which: int) -> float:
    """The root of the mean squared error of one filter's position."""
    return math.sqrt(navigation.covariance[which, state.POSITION, state.POSITION].trace())
