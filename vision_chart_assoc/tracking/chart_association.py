"""Laying the chart over the tracks, under the navigation filter's hypotheses and under the alternatives to them."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from vision_chart_assoc.chart.index import MarkIndex
from vision_chart_assoc.chart.mark import Mark
from vision_chart_assoc.detection.appearance import traits
from vision_chart_assoc.tracking import kalman, state
from vision_chart_assoc.tracking.association_inputs import as_charted, as_sights, marks_about, most_telling_first
from vision_chart_assoc.tracking.looks import mark_logit
from vision_chart_assoc.tracking.measurements import FrameMeasurements
from vision_chart_assoc.tracking.navigation import NavigationFilter
from vision_chart_assoc.tracking.noise import BOX_NOISE
from vision_chart_assoc.tracking.pair_odds import SCENE, FieldOfView, PairModel
from vision_chart_assoc.tracking.registration import Priors, Registration, register
from vision_chart_assoc.util.probability import sigmoid

_NEGLIGIBLE = 1e-5
_SAME_POSE = 14.0
"""A squared Mahalanobis distance: 99.7% for three dimensions."""


@dataclass(frozen=True)
class DoubtModel:
    """The chance that none of the navigation filter's hypotheses holds, and what may be true instead. All assumed."""

    odds: float = 0.1
    """At the start, and after long with nothing in view."""
    memory_s: float = 100.0
    least_odds: float = 1e-3
    most_odds: float = 1.0
    renewal_m: float = 200.0
    """After sailing so far, what is in view counts as new evidence."""
    as_stated_share: float = 0.1
    gnss: tuple[tuple[float, float], ...] = ((60.0, 0.3), (500.0, 0.08))
    compass: tuple[tuple[float, float], ...] = ((math.radians(5), 0.2), (math.radians(25), 0.07))
    """Standard deviations of the error, each with its share. What is left of 1 is "none of these"."""
    search_every_s: float = 3.0
    """While the marks fit beyond doubt, the alternatives are tried only this often."""
    searched_m: float = 1000.0
    adopt_from: float = 0.98
    """The probability at which the navigation filter starts again from an alternative."""


DOUBT = DoubtModel()


@dataclass(frozen=True)
class Alternative:
    """The best pose that the navigation filter does not have. Its heading is the whole of the compass's error."""

    probability: float
    pose: np.ndarray
    covariance: np.ndarray


@dataclass(frozen=True)
class ChartAssociation:
    track_ids: np.ndarray
    marks: list[Mark]
    on_station: np.ndarray
    adrift: np.ndarray
    """For each track and each mark, the probability that they are one, with the mark at its place or away from it."""
    other_pose: np.ndarray
    """Likewise, that the camera is not where the navigation filter has it, and they are not one."""
    uncharted: np.ndarray
    """For each track, the probability that it is a mark, and none of these."""
    trust: float
    """The probability that the camera is about where the navigation filter has it."""
    alternative: Alternative | None = None


class ChartAssociator:
    def __init__(self) -> None:
        self.doubt_odds = DOUBT.odds
        """That the navigation filter is lost, by all but what is in view now."""
        self._searched_s = -math.inf
        self._trust = 0.0

    @property
    def doubt(self) -> float:
        return self.doubt_odds / (1 + self.doubt_odds)

    @property
    def is_settled(self) -> bool:
        """The marks fitted beyond doubt last time, and nothing has happened since."""
        return self._trust > 0.999 and self.doubt_odds < 2 * DOUBT.odds

    def nothing(self) -> ChartAssociation:
        """For when the chart cannot be laid over the tracks."""
        self._trust = 0.0
        empty = np.zeros((0, 0))
        return ChartAssociation(np.zeros(0, int), [], empty, empty, empty, np.zeros(0), 1 - self.doubt)

    def predict(self, elapsed_s: float, continuity: float) -> None:
        """A fault can come unnoticed only when the picture does not follow from the last: see `FrameAssociation`."""
        share = -math.expm1(-elapsed_s / DOUBT.memory_s)
        onset = DOUBT.odds * math.exp(min(-continuity, 30.0))
        self._set_doubt(self.doubt_odds * (1 - share) + onset * share)

    def raise_doubt(self) -> None:
        """Something has happened that the navigation filter may not have followed."""
        self._set_doubt(DOUBT.most_odds)

    def _set_doubt(self, odds: float) -> None:
        self.doubt_odds = min(max(odds, DOUBT.least_odds), DOUBT.most_odds)

    def associate(
        self,
        measurements: FrameMeasurements,
        rows: np.ndarray,
        navigation: NavigationFilter,
        applied_heading_rad: float,
        index: MarkIndex,
        absence: Callable[[str], float],
        elapsed_s: float,
    ) -> ChartAssociation:
        at = measurements.at
        rows = most_telling_first(measurements, rows)
        is_due = at.stamp_s - self._searched_s >= DOUBT.search_every_s or not self.is_settled
        searching = is_due and len(rows) > 0
        marks, places = marks_about(measurements, navigation, index, DOUBT.searched_m if searching else 0.0)
        if not len(rows) or not marks:
            self._trust = 0.0
            nothing = np.zeros((len(rows), len(marks)))
            return ChartAssociation(
                rows["id"], marks, nothing, nothing, nothing, _uncharted_share(rows), 1 - self.doubt
            )
        if searching:
            self._searched_s = at.stamp_s

        view = FieldOfView(measurements.middle_rad, measurements.half_view_rad, at.view.camera.fy)
        chart = as_charted(marks, places, absence)
        sights = as_sights(measurements, rows, np.array([traits(mark) for mark in marks]))
        in_view = {mark.id for mark in measurements.queries.marks}
        priors = self._priors(navigation, in_view, applied_heading_rad, at.time_s, searching, at.fix is not None)
        found = register(PairModel(sights, chart, view), priors)
        found.poses[:, state.HEADING] += applied_heading_rad

        # An alternative that comes to the filter's own pose is no alternative.
        leader = navigation.leader
        spread = found.covariances + navigation.covariance[leader, state.POSE, state.POSE]
        apart2 = kalman.mahalanobis2(found.poses - navigation.mean[leader, state.POSE], np.linalg.inv(spread))
        agrees = apart2 < _SAME_POSE
        agrees &= ~found.is_alternative | (_rests_on_several(found))
        self._trust = float(found.weights[agrees].sum())
        speed_m_s = math.hypot(*navigation.mean[leader, state.VELOCITY])
        self._absorb(float(found.weights[agrees | ~found.is_alternative].sum()), speed_m_s * elapsed_s)
        on_station = np.tensordot(found.weights, found.on_station, 1)
        adrift = np.tensordot(found.weights * agrees, found.adrift, 1)
        uncharted = np.maximum(1 - (on_station + adrift).sum(axis=1), 0) * _uncharted_share(rows)
        other_pose = np.maximum(1 - self._trust - np.tensordot(found.weights * ~agrees, found.on_station, 1), 0)
        alternative = _best_alternative(found, agrees)
        return ChartAssociation(rows["id"], marks, on_station, adrift, other_pose, uncharted, self._trust, alternative)

    def _absorb(self, believed: float, sailed_m: float) -> None:
        """The evidence in view is counted afresh each time, so it is kept only as fast as it passes out of view."""
        posterior_odds = (1 - believed + 1e-9) / (believed + 1e-9)
        share = min(1.0, sailed_m / DOUBT.renewal_m)
        self._set_doubt(self.doubt_odds * (posterior_odds / self.doubt_odds) ** share)

    def _priors(
        self,
        navigation: NavigationFilter,
        in_view: set[str],
        applied_heading_rad: float,
        time_s: float,
        searching: bool,
        has_fix: bool,
    ) -> Priors:
        mean, covariance, log_weights = navigation.without_chart(in_view)
        parts = _distinct(mean[:, state.POSE], covariance[:, state.POSE, state.POSE], np.exp(log_weights))
        believed = len(parts)
        left = 1.0
        if searching:
            leader, stated = navigation.leader, navigation.stated
            if has_fix:
                place = navigation.fix_place(time_s)
                place_m = navigation.gnss_sd_m
            else:
                place = complex(*mean[leader, state.POSITION])
                place_m = math.sqrt(covariance[leader, state.POSITION, state.POSITION].trace())
            alternatives = [(place_m, stated.heading_rad, DOUBT.as_stated_share)]
            alternatives += [(math.hypot(sd_m, place_m), stated.heading_rad, share) for sd_m, share in DOUBT.gnss]
            alternatives += [(place_m, sd_rad, share) for sd_rad, share in DOUBT.compass]
            for sd_m, sd_rad, share in alternatives:
                pose = np.array([place.real, place.imag, 0.0])
                parts.append((pose, np.diag([sd_m, sd_m, sd_rad]) ** 2, share * self.doubt_odds))
                left -= share
        means, covariances, weights = map(np.array, zip(*parts, strict=True))
        means[:, state.HEADING] -= applied_heading_rad
        covariances += np.diag([1.0, 1.0, BOX_NOISE.lens_rad]) ** 2
        is_alternative = np.arange(len(parts)) >= believed
        heading_sd_rad = np.sqrt(covariances[:, state.HEADING, state.HEADING])
        void = is_alternative & (heading_sd_rad > 2 * navigation.stated.heading_rad)
        log_none = math.log(left * self.doubt_odds)
        return Priors(means, covariances, np.log(weights), is_alternative, void.astype(int), log_none)


def _rests_on_several(found: Registration) -> np.ndarray:
    """For each solution. Any one mark can be made to fit, by some error of the compass or the GNSS."""
    return found.on_station.sum(axis=(1, 2)) > 1.5


def _uncharted_share(rows: np.ndarray) -> np.ndarray:
    """If a track is no charted mark, the probability that it is a mark all the same."""
    return sigmoid(mark_logit(rows) + math.log(SCENE.uncharted_shares[0]))


def _distinct(
    means: np.ndarray, covariances: np.ndarray, weights: np.ndarray
) -> list[tuple[np.ndarray, np.ndarray, float]]:
    """The hypotheses, less the negligible ones, and with those that say what the likeliest says folded into it."""
    first = int(weights.argmax())
    information = np.linalg.inv(covariances[first])
    divergence = kalman.mahalanobis2(means - means[first], information) + np.trace(information @ covariances, 0, 1, 2)
    alike = divergence < 6
    others = np.flatnonzero(~alike & (weights > _NEGLIGIBLE))
    parts = [(means[each], covariances[each], weights[each]) for each in others]
    return [(means[first], covariances[first], weights[alike].sum()), *parts]


def _best_alternative(found: Registration, agrees: np.ndarray) -> Alternative | None:
    if agrees.all():
        return None
    best = int(np.argmax(np.where(agrees, -1, found.weights)))
    spread = found.covariances + found.covariances[best]
    alike = kalman.mahalanobis2(found.poses - found.poses[best], np.linalg.inv(spread)) < _SAME_POSE
    alike &= _rests_on_several(found)
    return Alternative(float(found.weights[alike & ~agrees].sum()), found.poses[best], found.covariances[best])
