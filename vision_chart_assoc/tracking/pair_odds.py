"""The odds that a track is a charted mark, against its being anything else, if the camera has a given pose.

A pose is the camera's position north and east, and by how much the corrected heading still reads high.
"""

import math
from dataclasses import dataclass, fields

import numpy as np

from vision_chart_assoc.geometry.attitude import wrap
from vision_chart_assoc.tracking import kalman
from vision_chart_assoc.tracking.noise import BOX_NOISE, DETECTION, student

_NEAREST_M = 5.0


@dataclass(frozen=True)
class SceneModel:
    """What is in view where marks are, before the chart is consulted. All assumed."""

    marks_per_rad: float = 4.0
    """That have tracks."""
    common_px: float = 8.0
    size_density: float = 0.7
    """Per e-fold of height, up to `common_px`. Above that it falls in proportion."""
    range_by_size_sd: float = 0.7
    """The share by which any mark's inverse range differs from what its size suggests."""
    uncharted_shares: tuple[float, ...] = (0.05, 0.7)
    uncharted_priors: tuple[float, ...] = (0.93, 0.07)
    """Marks that are on no chart, for each that is: in most places, and among moorings and piles."""
    visibilities: tuple[float, ...] = (1.0, 0.5, 0.05)
    visibility_priors: tuple[float, ...] = (0.8, 0.15, 0.05)
    """What haze, darkness or a headland leaves of every mark's chance of being detected."""
    crowdings: tuple[float, ...] = (0.1, 0.3, 1.0, 3.0, 10.0)
    """The multiples of `marks_per_rad` that an unknown place may have."""
    alike_crowdings: tuple[float, ...] = (0.5, 1.0, 2.0)
    resemblance_m: float = 30.0
    resemblance_rad: float = math.radians(2)
    """A place that resembles this one has so many times its marks, laid out as here to within this much."""
    adrift_buoy: float = 0.03
    adrift_beacon: float = 0.005
    """The odds that a mark is far from its charted place. A beacon is so only if the chart is wrong."""
    adrift_m: float = 60.0
    """The standard deviation of how far a mark that has left its station has gone."""
    absence_bounds: tuple[float, float] = (0.2, 14.0)
    """The most that earlier looks at a mark's place can say against its being adrift, and for it."""


SCENE = SceneModel()


@dataclass(frozen=True)
class Sights:
    """The tracks, most telling first."""

    azimuth_rad: np.ndarray
    azimuth_rad2: np.ndarray
    inverse_range: np.ndarray
    inverse_range2: np.ndarray
    """(tracks, 2): with parallax, and without. Parallax is void if the heading or the velocity was far out."""
    log_height_px: np.ndarray
    clutter_odds: np.ndarray
    """That it is no mark, by its looks."""
    trait_odds: np.ndarray
    """(tracks, marks)"""

    def first(self, count: int) -> "Sights":
        return Sights(*(getattr(self, each.name)[:count] for each in fields(self)))

    @property
    def other_odds(self) -> np.ndarray:
        """That it is clutter or an uncharted mark."""
        return self.clutter_odds + SCENE.uncharted_shares[0]


@dataclass(frozen=True)
class Charted:
    places: np.ndarray
    station_m2: np.ndarray
    log_height_m: np.ndarray
    log_height_sd: np.ndarray
    adrift_odds: np.ndarray
    absence: np.ndarray
    """The likelihood ratio of earlier looks at its place, for its being away from there."""


@dataclass(frozen=True)
class FieldOfView:
    middle_rad: float
    half_rad: float
    focal_px: float


@dataclass(frozen=True)
class PairFit:
    """By pose, track and mark. Each pair is for azimuth and for inverse range."""

    odds: np.ndarray
    innovations: tuple[np.ndarray, np.ndarray]
    variances: tuple[np.ndarray, np.ndarray]
    jacobian: np.ndarray
    """(poses, 2 * marks, 3): the azimuths' rows, then the inverse ranges'."""
    detection: np.ndarray
    """(poses, marks): the chance that each has a track."""

    def normal_equations(self, shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """H' W H and H' W y, with each pair weighted by its share."""
        weights, pulls = [], []
        for innovation, variance in zip(self.innovations, self.variances, strict=True):
            weight = shares / (variance + innovation**2 / 8)
            weights.append(weight.sum(axis=1))
            pulls.append((weight * innovation).sum(axis=1))
        turned = kalman.transpose(self.jacobian)
        return (turned * np.hstack(weights)[:, None]) @ self.jacobian, kalman.apply(turned, np.hstack(pulls))


class PairModel:
    def __init__(self, sights: Sights, chart: Charted, view: FieldOfView) -> None:
        self.sights, self.chart, self.view = sights, chart, view
        size_density = SCENE.size_density * np.minimum(1, SCENE.common_px / np.exp(sights.log_height_px))
        self._others_per_rad = (SCENE.marks_per_rad * size_density * sights.other_odds)[:, None]
        self._likeness = sights.trait_odds / (math.tau * chart.log_height_sd * self._others_per_rad)

    def fit(self, poses: np.ndarray, covariances: np.ndarray | None, void: np.ndarray) -> PairFit:
        """`void` is 1 for a pose under which parallax is void, and 0 for the others."""
        sights, chart, view = self.sights, self.chart, self.view
        places = chart.places - (poses[:, :1] + 1j * poses[:, 1:2])
        inverse_range = 1 / np.maximum(abs(places), _NEAREST_M)
        azimuth_rad = wrap(np.angle(places) + poses[:, 2:] - view.middle_rad)
        along, marks = places * inverse_range**2, places.shape[1]
        jacobian = np.zeros((len(poses), 2 * marks, 3))
        jacobian[:, :marks, 0], jacobian[:, :marks, 1], jacobian[:, :marks, 2] = along.imag, -along.real, 1
        jacobian[:, marks:, 0], jacobian[:, marks:, 1] = along.real * inverse_range, along.imag * inverse_range

        log_height_px = chart.log_height_m + np.log(inverse_range * view.focal_px)
        swing_rad2 = chart.station_m2 * inverse_range**2
        in_view = np.clip((view.half_rad - abs(azimuth_rad)) / (0.03 + 3 * np.sqrt(swing_rad2)) + 0.5, 0, 1)
        detection = DETECTION.probability(log_height_px) * in_view
        # What has a track is in the frame, whatever the chance of that was.
        detection_odds = DETECTION.probability(log_height_px) / (1 - detection)

        seen = sights.inverse_range.T[void, :, None]
        aside = wrap(sights.azimuth_rad - view.middle_rad)[:, None] - azimuth_rad[:, None]
        nearer = seen - inverse_range[:, None]
        across = sights.azimuth_rad2[:, None] + swing_rad2[:, None]
        deep = sights.inverse_range2.T[void, :, None] + (swing_rad2 * inverse_range**2)[:, None]
        variances = across, deep
        if covariances is not None:
            doubt = ((jacobian @ covariances) * jacobian).sum(axis=2)[:, None]
            across, deep = across + doubt[..., :marks], deep + doubt[..., marks:]
        oversize = self._oversize(log_height_px[:, None])
        shape = student(aside**2 / across) * student(nearer**2 / deep) * student(oversize**2)
        peak = np.sqrt((1 + (SCENE.range_by_size_sd * seen) ** 2 / deep) / across)
        odds = shape * peak * self._likeness * detection_odds[:, None]
        return PairFit(odds, (aside, nearer), variances, jacobian, detection)

    def adrift_odds(self, poses: np.ndarray, void: np.ndarray, detection: np.ndarray) -> np.ndarray:
        """The same, for a mark that has left its station."""
        sights, chart = self.sights, self.chart
        places = (chart.places - (poses[:, :1] + 1j * poses[:, 1:2])) * np.exp(1j * poses[:, 2:])
        range_m = 1 / sights.inverse_range.T[void, :, None]
        range_m2 = sights.inverse_range2.T[void, :, None] * range_m**4
        apart = places[:, None] * np.exp(-1j * sights.azimuth_rad[:, None]) - range_m
        deep_m2 = SCENE.adrift_m**2 + range_m2
        per_m2 = np.exp(-(apart.real**2 / deep_m2 + apart.imag**2 / SCENE.adrift_m**2) / 2)
        per_m2 /= math.tau * SCENE.adrift_m * np.sqrt(deep_m2)
        # From a density by area to one by azimuth and inverse range, over that of any mark's inverse range.
        per_rad = per_m2 * range_m**2 * SCENE.range_by_size_sd * math.tau
        log_height_px = chart.log_height_m + np.log(self.view.focal_px / range_m)
        alike = student(self._oversize(log_height_px) ** 2) * self._likeness
        ranged = 1 / (1 + (range_m2 / (0.4 * range_m) ** 2) ** 2)
        # That nothing is at its place: by this look if the place is in view, and by earlier ones.
        vacant = detection / (1 - detection) + np.clip(chart.absence, *SCENE.absence_bounds)
        return per_rad * alike * ranged * DETECTION.probability(log_height_px) * vacant[:, None] * chart.adrift_odds

    def log_rest(self, shares: np.ndarray, detection: np.ndarray) -> np.ndarray:
        """For each pose: the log-likelihood of the marks with no track, and of the tracks with no mark.

        Both come in crowds, so each is a mixture, at the shares that the first component gave.
        """
        visibility = np.array(SCENE.visibilities)[:, None, None]
        found = np.minimum(shares.sum(axis=1), 1)
        unseen = found * (np.log(visibility) + np.log1p(-detection)) + (1 - found) * np.log1p(-visibility * detection)
        uncharted = np.outer(SCENE.visibilities, SCENE.uncharted_shares).ravel()
        gain = np.log((self.sights.clutter_odds[:, None] + uncharted) / self.sights.other_odds[:, None])
        unexplained = (1 - shares.sum(axis=2)) @ gain - uncharted * self._usual_count
        log_priors = np.log(np.outer(SCENE.visibility_priors, SCENE.uncharted_priors)).ravel()
        return kalman.log_sum_exp(
            unseen.sum(axis=2).T.repeat(len(SCENE.uncharted_shares), axis=1) + unexplained + log_priors
        )

    def log_none_of_these(self, pose: np.ndarray) -> float:
        """The log-likelihood that the tracks are in some place that has nothing to do with the chart round `pose`.

        Its marks may be anywhere in view. Or it may resemble this place, since one channel is much like another.
        """
        crowding = np.array(SCENE.crowdings)
        gain = np.log((self.sights.clutter_odds[:, None] + crowding) / self.sights.other_odds[:, None])
        anywhere = gain.sum(axis=0) - crowding * self._usual_count
        blur = np.diag([SCENE.resemblance_m, SCENE.resemblance_m, SCENE.resemblance_rad]) ** 2
        fit = self.fit(pose[None], blur[None], np.ones(1, int))
        density = fit.odds[0] @ (1 - fit.detection[0])
        crowding = np.array(SCENE.alike_crowdings)
        alike = np.log1p(density[:, None] * crowding).sum(axis=0) - crowding * fit.detection.sum()
        return float(np.logaddexp(*(kalman.log_sum_exp(each) - math.log(2 * len(each)) for each in (anywhere, alike))))

    def _oversize(self, log_height_px: np.ndarray) -> np.ndarray:
        """Of each track, in standard deviations, against a mark that should be this tall."""
        expected = np.log(BOX_NOISE.box_height_px(np.exp(log_height_px)))
        return (self.sights.log_height_px[:, None] - expected) / self.chart.log_height_sd

    @property
    def _usual_count(self) -> float:
        return SCENE.marks_per_rad * 2 * self.view.half_rad
