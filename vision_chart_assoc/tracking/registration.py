"""Track-to-chart association: which track is which mark, marginal over where the camera may be.

Each prior on the pose is split by which mark the first identified track is. Those parts are disjoint, and in each the
pose is nearly Gaussian, so Laplace's approximation gives its evidence. "None of these" stands beside them, so the best
of several bad fits wins nothing.
"""

from dataclasses import dataclass

import numpy as np

from vision_chart_assoc.geometry.attitude import wrap
from vision_chart_assoc.tracking import kalman
from vision_chart_assoc.tracking.matching import allow_for_swaps, marginals
from vision_chart_assoc.tracking.pair_odds import PairModel

_ANCHORS = 4
"""The tracks that are tried as the first identified one."""
_SEEDS_EACH = 40
_SIFTING_TRACKS = 6
_KEPT_BELIEVED = 6
_KEPT_OTHERS = 12
_LINEAR_M = 40.0
"""A prior that is wider than this is too wide to linearise about."""
_ANNEALING = (1.0, 3.0, 1.0)
"""The first step is surer of its pose than its soft pairs warrant, so the second is told less."""
_NONE = -1


@dataclass(frozen=True)
class Priors:
    """A mixture of Gaussians over the pose, and the weight that is left for none of them."""

    means: np.ndarray
    covariances: np.ndarray
    log_weights: np.ndarray
    is_alternative: np.ndarray
    """It is not one of the navigation filter's hypotheses."""
    void: np.ndarray
    """1 where the tracks' parallax is void, and 0 elsewhere."""
    log_none: float


@dataclass(frozen=True)
class Registration:
    weights: np.ndarray
    """The probability of each solution. What they leave of 1 is "none of these"."""
    poses: np.ndarray
    covariances: np.ndarray
    is_alternative: np.ndarray
    on_station: np.ndarray
    adrift: np.ndarray
    """By solution, track and mark: the probability that they are one, with the mark at its place or away from it."""


@dataclass(frozen=True)
class _Seeds:
    prior: np.ndarray
    track: np.ndarray
    mark: np.ndarray
    """The anchor pair. With _NONE, no anchor is a mark at its place."""
    poses: np.ndarray
    covariances: np.ndarray
    log_odds: np.ndarray
    """Roughly, of the anchor pair and its prior."""

    def take(self, rows: np.ndarray) -> "_Seeds":
        return _Seeds(*(each[rows] for each in vars(self).values()))


def register(model: PairModel, priors: Priors) -> Registration:
    seeds = _sift(model, priors, _seeds(model, priors))
    means, informations = priors.means[seeds.prior], np.linalg.inv(priors.covariances)[seeds.prior]
    void = priors.void[seeds.prior]
    anchor, free, allowed = _masks(seeds, model.sights.trait_odds.shape)

    # Gauss-Newton, with each pair weighted by its probability.
    poses, covariances = seeds.poses, seeds.covariances
    for slack in _ANNEALING[: 3 if priors.is_alternative.any() else 2]:
        fit = model.fit(poses, slack * covariances, void)
        information, pull = fit.normal_equations(marginals(fit.odds * allowed)[0] + anchor)
        covariances = np.linalg.inv(information + informations)
        poses = poses + kalman.apply(covariances, pull + kalman.apply(informations, means - poses))

    fit = model.fit(poses, None, void)
    on_station = fit.odds * allowed
    either = on_station + model.adrift_odds(poses, void, fit.detection) * free
    shares, evidence = marginals(either)
    shares = allow_for_swaps(shares, either)
    on_station = shares * on_station / (either + 1e-300)
    evidence += np.log(np.where(seeds.mark == _NONE, 1, (fit.odds * anchor).sum(axis=(1, 2))) + 1e-300)
    evidence += model.log_rest(shares + anchor, fit.detection)
    # Laplace: the prior's density at the pose, times the posterior's volume.
    evidence += (
        np.linalg.slogdet(covariances @ informations)[1] - kalman.mahalanobis2(poses - means, informations)
    ) / 2
    evidence += priors.log_weights[seeds.prior]
    weights = kalman.normalise(np.append(evidence, priors.log_none + model.log_none_of_these(priors.means[0])))
    return Registration(
        weights[:-1], poses, covariances, priors.is_alternative[seeds.prior], on_station + anchor, shares - on_station
    )


def _masks(seeds: _Seeds, shape: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each seed: its anchor pair, the pairs that this leaves free, and those of them that may be on station."""
    tracks, marks = np.arange(shape[0])[:, None], np.arange(shape[1])
    is_track, is_mark = tracks == seeds.track[:, None, None], marks == seeds.mark[:, None, None]
    free = ~(is_track | is_mark)
    first_allowed = np.where(seeds.track == _NONE, _ANCHORS, seeds.track)[:, None, None]
    return is_track & is_mark, free, free & (tracks >= first_allowed)


def _seeds(model: PairModel, priors: Priors) -> _Seeds:
    """Each prior as it is, and updated by each pair of an anchor and a mark that it allows."""
    sights, chart = model.sights.first(_ANCHORS), model.chart
    void = priors.void
    count = len(void)
    none = np.full(count, _NONE)
    parts = [_Seeds(np.arange(count), none, none, priors.means, priors.covariances, priors.log_weights)]
    anchors = PairModel(sights, chart, model.view)
    fit = anchors.fit(priors.means, priors.covariances, void)
    for prior, (mean, covariance) in enumerate(zip(priors.means, priors.covariances, strict=True)):
        variance_m2 = covariance[0, 0] + covariance[1, 1]
        if variance_m2 < 2 * _LINEAR_M**2:
            track, mark, log_odds = _likeliest(np.log(fit.odds[prior] + 1e-300))
            poses = np.tile(mean, (len(track), 1))
            jacobian = fit.jacobian[prior, mark, None]
            innovation = fit.innovations[0][prior, track, mark, None]
            noise = fit.variances[0][prior, track, mark, None, None]
            poses, covariances, _ = kalman.update(poses, covariance, innovation, jacobian, noise)
        else:
            # The camera is put where the anchor would be on the mark.
            towards = np.exp(1j * wrap(sights.azimuth_rad - mean[2]))
            range_m = 1 / sights.inverse_range[:, void[prior]]
            range_m2 = np.minimum(sights.inverse_range2[:, void[prior]] * range_m**2, 0.25) * range_m**2
            implied = chart.places - (range_m * towards)[:, None]
            spread_m2 = (variance_m2 / 2 + range_m2)[:, None]
            density = -(abs(implied - complex(*mean[:2])) ** 2) / (2 * spread_m2) + np.log(
                range_m[:, None] ** 2 / spread_m2
            )
            track, mark, log_odds = _likeliest(density + np.log(sights.trait_odds / sights.other_odds[:, None]))
            along = np.column_stack([towards.real, towards.imag, np.zeros(len(towards))])[track]
            across = np.column_stack([towards.imag * range_m, -towards.real * range_m, -np.ones(len(towards))])[track]
            covariances = along[:, None] * along[..., None] * range_m2[track, None, None]
            covariances += across[:, None] * across[..., None] * covariance[2, 2]
            covariances += np.diag([1, 1, 0]) * (chart.station_m2[mark, None, None] + 4)
            poses = np.column_stack(
                [implied[track, mark].real, implied[track, mark].imag, np.full(len(track), mean[2])]
            )
        parts.append(
            _Seeds(np.full(len(track), prior), track, mark, poses, covariances, log_odds + priors.log_weights[prior])
        )
    return _Seeds(*(np.concatenate(each) for each in zip(*(vars(part).values() for part in parts), strict=True)))


def _likeliest(log_odds: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    order = np.argsort(-log_odds, axis=None)[:_SEEDS_EACH]
    track, mark = np.unravel_index(order[log_odds.flat[order] > -6], log_odds.shape)
    return track, mark, log_odds[track, mark]


def _sift(model: PairModel, priors: Priors, seeds: _Seeds) -> _Seeds:
    """The most promising, by a quick look at a few tracks."""
    is_alternative = priors.is_alternative[seeds.prior]
    if (~is_alternative).sum() <= _KEPT_BELIEVED and is_alternative.sum() <= _KEPT_OTHERS:
        return seeds
    few = PairModel(model.sights.first(_SIFTING_TRACKS), model.chart, model.view)
    fit = few.fit(seeds.poses, seeds.covariances, priors.void[seeds.prior])
    allowed = _masks(seeds, few.sights.trait_odds.shape)[2]
    promise = seeds.log_odds + np.log1p((fit.odds * allowed).sum(axis=2)).sum(axis=1)
    promise += np.maximum(np.log1p(-fit.detection).sum(axis=1), -30) / 2
    order = np.argsort(-promise)
    believed, others = order[~is_alternative[order]], order[is_alternative[order]]
    return seeds.take(np.concatenate([believed[:_KEPT_BELIEVED], others[:_KEPT_OTHERS]]))
