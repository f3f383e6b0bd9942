"""Laying the chart over the tracks: which is which, under every story about the GNSS and the compass.

It sees the sensors uncorrected and the tracks unnamed, so it owes nothing to earlier answers and can overturn them. A
pose here is the error of the GNSS to the north and to the east, and that of the heading.
"""

import math
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from vision_chart_assoc.geometry.attitude import wrap

_WIDE_M, _WIDEST_M, _WIDE_RAD, _WIDEST_RAD = 150.0, 450.0, math.radians(7), math.radians(20)
_ADRIFT_ODDS, _ADRIFT_M, _ROUGH_RANGE_SHARE = 0.01, 60.0, 0.4
_ANCHORS, _SIFTED_BY, _MOST_SEEDS, _REFINED = 3, 6, 96, 8


class Story(IntEnum):
    AS_BELIEVED = 0
    COMPASS = 1
    GNSS = 2


@dataclass(frozen=True)
class Sights:
    """The tracks, most telling first."""

    azimuth_rad: np.ndarray
    azimuth_rad2: np.ndarray
    nearness: np.ndarray
    """Inverse range."""
    nearness2: np.ndarray
    log_height_rad: np.ndarray
    rarity: np.ndarray
    """Radians of view for each uncharted thing that looks as much like a mark as this does."""
    plainness: np.ndarray
    """The chance that it is a mark at all, with no help from the chart."""


@dataclass(frozen=True)
class Charted:
    places: np.ndarray
    station_m2: np.ndarray
    log_height_m: np.ndarray
    height_spread: np.ndarray
    likeness: np.ndarray
    """For each track and each mark, the odds that their colours give."""


@dataclass(frozen=True)
class Lookout:
    """What would be seen if it were there."""

    middle_rad: float
    half_rad: float
    log_faintest_rad: float


@dataclass(frozen=True)
class Registration:
    on_station: np.ndarray
    adrift: np.ndarray
    """For each track and each mark, the probability that they are one, with the mark at its place or away from it."""
    believed: float
    """The probability that the pose is about as believed."""
    rival: tuple[Story, float, np.ndarray, np.ndarray, float] | None
    """The best other pose: its story, probability, mean and covariance, and how many marks it explains."""
    fix: tuple[np.ndarray, np.ndarray, int] | None
    """The pose and its covariance by the marks and the compass alone, and how many marks that is."""


def register(
    sights: Sights,
    chart: Charted,
    lookout: Lookout,
    belief: tuple[np.ndarray, np.ndarray],
    stated_sd: np.ndarray,
    wide_odds: float,
) -> Registration:
    """`belief` is a pose's mean and covariance, and `wide_odds` those of each other story against it: 0 tries none."""
    means = np.array([belief[0], np.zeros(3), np.zeros(3)])
    deviations = [(*stated_sd[:2], _WIDE_RAD), (_WIDE_M, _WIDE_M, stated_sd[2])]
    priors = np.array([belief[1], *(np.diag(np.square(each)) for each in deviations)])
    informations, overlay = np.linalg.inv(priors), _Overlay(sights, chart, lookout)
    log_priors = np.log([1, 2 * wide_odds or 1, wide_odds or 1]) - np.linalg.slogdet(priors)[1] / 2

    def log_prior(stories: np.ndarray, poses: np.ndarray) -> np.ndarray:
        apart = poses - means[stories]
        return log_priors[stories] - np.einsum("ki,kij,kj->k", apart, informations[stories], apart) / 2

    stories, poses, spreads = _seeds(sights, chart, belief, stated_sd, _ANCHORS if wide_odds else 0)
    if len(stories) > _REFINED:
        fit = overlay.pair(poses, spreads, _SIFTED_BY)
        promise = np.log1p(fit.odds.sum(axis=2)).sum(axis=1) + fit.unseen + log_prior(stories, poses)
        best = np.argsort(-promise - np.linalg.slogdet(spreads)[1] / 2 - 1e3 * (stories == Story.AS_BELIEVED))
        best = best[: _REFINED + (stories == Story.AS_BELIEVED).sum()]
        stories, poses, spreads = stories[best], poses[best], spreads[best]
    for _ in range(2):
        fit = overlay.pair(poses, spreads)
        information, pull = fit.normal_equations(_share_out(fit.odds)[0])
        spreads = np.linalg.inv(information + informations[stories])
        pull += (informations[stories] @ (means[stories] - poses)[..., None])[..., 0]
        poses = poses + (spreads @ pull[..., None])[..., 0]

    fit = overlay.pair(poses, spreads)
    adrift = overlay.adrift_odds(poses) * (1 + fit.detectable[:, None])
    shares, evidence = _share_out(fit.odds + adrift)
    on_station = shares * fit.odds / (fit.odds + adrift + 1e-30)
    evidence += fit.unseen + log_prior(stories, poses) + np.linalg.slogdet(spreads)[1] / 2
    # Seeds of one story that came to the same pose count once.
    twins = _apart(poses[:, None] - poses, np.linalg.inv(spreads)[:, None]) < 2
    weights = np.exp(evidence - evidence.max()) / (twins & (stories[:, None] == stories)).sum(axis=1)
    weights /= weights.sum()

    usual = (stories == Story.AS_BELIEVED) | (_apart(poses - belief[0], np.linalg.inv(spreads + belief[1])) < 9)
    rival = None
    if not usual.all():
        other = int(np.argmax(np.where(usual, -1, weights)))
        alike = ~usual & (_apart(poses - poses[other], np.linalg.inv(spreads + spreads[other])) < 9)
        alike &= stories == stories[other]
        rival = Story(stories[other]), weights[alike].sum(), poses[other], spreads[other], on_station[other].sum()
    mean_shares = np.tensordot(weights, on_station, 1)
    sure, likeliest = mean_shares > 0.9, int(np.argmax(weights))
    fix = None
    if sure.sum() >= 2:
        information, pull = (each[likeliest] for each in fit.normal_equations(sure[None]))
        loose = np.diag([1e-8, 1e-8, stated_sd[2] ** -2])
        compass = np.array([0, 0, poses[likeliest, 2] if abs(poses[likeliest, 2]) > 2.5 * stated_sd[2] else 0])
        covariance = np.linalg.inv(information + loose)
        fix = poses[likeliest] + covariance @ (pull + loose @ (compass - poses[likeliest])), covariance, int(sure.sum())
    adrift = np.tensordot(weights * usual, shares - on_station, 1)
    return Registration(mean_shares, adrift, float(weights[usual].sum()), rival, fix)


@dataclass(frozen=True)
class _Fit:
    """By pose, track and mark. The pairs are for azimuth and for nearness."""

    odds: np.ndarray
    misses: tuple[np.ndarray, np.ndarray]
    variances: tuple[np.ndarray, np.ndarray]
    slopes: np.ndarray
    detectable: np.ndarray
    """The odds that each mark has a track."""
    unseen: np.ndarray
    """The log of the chance that none has."""

    def normal_equations(self, shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        weights = [
            shares / (variance + miss**2 / 8) for miss, variance in zip(self.misses, self.variances, strict=True)
        ]
        total = np.concatenate([weight.sum(axis=1) for weight in weights], axis=1)
        pulls = np.concatenate(
            [(weight * miss).sum(axis=1) for weight, miss in zip(weights, self.misses, strict=True)], axis=1
        )
        turned = self.slopes.transpose(0, 2, 1)
        return (turned * total[:, None]) @ self.slopes, (turned @ pulls[..., None])[..., 0]


@dataclass(frozen=True)
class _Overlay:
    sights: Sights
    chart: Charted
    lookout: Lookout

    def pair(self, poses: np.ndarray, spreads: np.ndarray, tracks: int | None = None) -> _Fit:
        sights, chart, lookout = (
            Sights(*(each[:tracks, None] for each in vars(self.sights).values())),
            self.chart,
            self.lookout,
        )
        places = chart.places + (poses[:, :1] + 1j * poses[:, 1:2])
        nearness = 1 / np.maximum(abs(places), 5)
        towards, marks = places * nearness**2, places.shape[1]
        azimuth_rad = wrap(np.angle(places) + poses[:, 2:] - lookout.middle_rad)
        slopes = np.zeros((len(poses), 2 * marks, 3))
        slopes[:, :marks, 0], slopes[:, :marks, 1], slopes[:, :marks, 2] = -towards.imag, towards.real, 1
        slopes[:, marks:, 0], slopes[:, marks:, 1] = -towards.real * nearness, -towards.imag * nearness
        doubt = ((slopes @ spreads) * slopes).sum(axis=2)[:, None]

        log_height_rad = chart.log_height_m + np.log(nearness)
        found = 0.94 / (1 + np.exp(3 * (lookout.log_faintest_rad - log_height_rad))) + 0.01
        found *= np.clip((lookout.half_rad - abs(azimuth_rad)) / (0.03 + 10 * nearness) + 0.5, 0.02, 1)
        detectable, square = found / (1 - found), (nearness**2)[:, None]
        aside, nearer = (
            wrap(sights.azimuth_rad - lookout.middle_rad) - azimuth_rad[:, None],
            sights.nearness - nearness[:, None],
        )
        across = sights.azimuth_rad2 + chart.station_m2 * square
        along = sights.nearness2 + (chart.station_m2 * square + 0.05**2) * square
        wide, deep = across + doubt[..., :marks], along + doubt[..., marks:]
        oversize = (sights.log_height_rad - log_height_rad[:, None]) / chart.height_spread
        # Each density is over that of an unrelated thing. The tails are Student's: things are not always as charted.
        tails = (1 + aside**2 / (10 * wide)) * (1 + nearer**2 / (10 * deep)) * (1 + oversize**2 / 20) ** 2
        peak = np.sqrt((1 + 2 * sights.nearness**2 / deep) / wide) * (
            0.4 * sights.rarity * chart.likeness[:tracks] / chart.height_spread
        )
        odds = peak * detectable[:, None] / (np.square(np.square(tails)) * tails)
        return _Fit(odds, (aside, nearer), (across, along), slopes, detectable, np.log1p(-found).sum(axis=1))

    def adrift_odds(self, poses: np.ndarray) -> np.ndarray:
        sights, chart = Sights(*(each[:, None] for each in vars(self.sights).values())), self.chart
        places = (chart.places + (poses[:, :1] + 1j * poses[:, 1:2])) * np.exp(1j * poses[:, 2:])
        range_m = 1 / sights.nearness
        apart = places[:, None] * np.exp(-1j * sights.azimuth_rad) - range_m
        deep = _ADRIFT_M**2 + sights.nearness2 * range_m**4
        density = np.exp(-(apart.real**2) / (2 * deep) - apart.imag**2 / (2 * _ADRIFT_M**2)) / (
            math.tau * _ADRIFT_M * np.sqrt(deep)
        )
        oversize = (sights.log_height_rad + np.log(range_m) - chart.log_height_m) / chart.height_spread
        alike = chart.likeness / chart.height_spread * np.exp(-(oversize**2) / 2)
        ranged = 1 / (1 + (sights.nearness2 * range_m**2 / _ROUGH_RANGE_SHARE**2) ** 2)
        return density * (_ADRIFT_ODDS * 3.5 * range_m**2 * sights.rarity * sights.plainness * ranged * alike)


def _seeds(
    sights: Sights, chart: Charted, belief: tuple[np.ndarray, np.ndarray], stated_sd: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Stories, poses and their covariances: the belief, and each pose that would put a mark on a telling track."""
    heading_sd = math.sqrt(belief[1][2, 2])
    steps = np.array([0, -0.9, 0.9, -1.8, 1.8] if heading_sd > 0.008 else [0])
    believed = belief[0] + np.outer(steps * heading_sd, (0, 0, 1))
    azimuth_rad, range_m = sights.azimuth_rad[:count, None], 1 / sights.nearness[:count, None]
    slack = np.minimum(np.sqrt(sights.nearness2[:count, None]) * range_m, 0.5)
    alike = chart.likeness[:count] > 0.3
    turns, offsets = wrap(azimuth_rad - np.angle(chart.places)), range_m * np.exp(1j * azimuth_rad) - chart.places
    turnable = alike & (abs(turns) < _WIDEST_RAD) & (abs(np.log(abs(chart.places) / range_m + 1e-9)) < 0.3 + 2 * slack)
    turns = turns[turnable][: _MOST_SEEDS // 2]
    anchors, marks = np.nonzero(alike & (abs(offsets) < _WIDEST_M))
    nearest = np.argsort(abs(offsets[anchors, marks]))[: _MOST_SEEDS // 2]
    anchors, offsets = anchors[nearest], offsets[anchors, marks][nearest]

    stories = np.repeat(list(Story), [len(believed), len(turns), len(offsets)])
    poses, variances = np.zeros((len(stories), 3)), np.tile(stated_sd**2, (len(stories), 1))
    compass, gnss = stories == Story.COMPASS, stories == Story.GNSS
    poses[: len(believed)], variances[: len(believed)] = (
        believed,
        belief[1].diagonal() * (1, 1, 0.3 if len(steps) > 1 else 1),
    )
    poses[compass, 2], poses[gnss, 0], poses[gnss, 1] = turns, offsets.real, offsets.imag
    variances[gnss, :2] = 8**2 + (0.7 * slack * range_m)[anchors] ** 2
    return stories, poses, variances[:, None] * np.eye(3)


def _share_out(odds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Probabilities with one mark to a track, by belief propagation, and the log of each pose's total odds."""
    claims = odds
    for _ in range(2):
        wanted = odds / (1 + np.maximum(claims.sum(axis=2, keepdims=True) - claims, 0))
        demand = wanted.sum(axis=1, keepdims=True)
        free = 1 / (1 + np.maximum(demand - wanted, 0))
        claims = odds * free
    total = 1 + claims.sum(axis=2, keepdims=True)
    both = (1, 2)
    return claims / total, np.log(total).sum(both) + np.log1p(demand).sum(both) - np.log1p(wanted * free).sum(both)


def _apart(differences: np.ndarray, informations: np.ndarray) -> np.ndarray:
    """Squared Mahalanobis distances."""
    return ((informations @ differences[..., None])[..., 0] * differences).sum(axis=-1)
