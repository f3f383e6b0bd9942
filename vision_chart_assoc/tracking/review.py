"""The review, once a second: the tracks and the chart as `register` needs them, and its answer."""

import math
from dataclasses import dataclass

import numpy as np

from vision_chart_assoc.association.queries import Queries
from vision_chart_assoc.chart.index import MarkIndex
from vision_chart_assoc.chart.mark import Mark
from vision_chart_assoc.detection.appearance import typical_height_m
from vision_chart_assoc.detection.columns import Evidence
from vision_chart_assoc.geometry.attitude import wrap
from vision_chart_assoc.tracking.bias import HEADING, POSE, BiasEstimator, station_sd_m
from vision_chart_assoc.tracking.measurements import FrameMeasurements
from vision_chart_assoc.tracking.registration import Charted, Lookout, Registration, Sights, register
from vision_chart_assoc.tracking.tracks import Tracks

_MOST_TRACKS, _MOST_MARKS, _RECENT_S = 20, 96, 4.0
_SEARCHED_M = 300.0
_FAINTEST_PX = 6.0
_PLAIN_PX, _PLAIN_LOGIT, _PLAIN_RANGE_SHARE, _PLAIN_WATCH_S, _RESTLESS = 10.0, 2.5, 0.2, 3.0, 3.0
_LENS_RAD, _LENS_SHARE = math.radians(0.12), 0.008
"""What the calibration gets wrong everywhere, and as a share of the angle from the axis."""
_USUAL_LOOKS = np.array([0.3, 0.3, 0.2, 0.2, 0.12, 0.5])
"""The share of marks that have each trait."""


@dataclass(frozen=True)
class Review:
    rows: np.ndarray
    """A copy of the tracks that took part."""
    marks: list[Mark]
    places: np.ndarray
    """Of the marks, from the corrected position."""
    found: Registration


def mark_logit(rows: np.ndarray) -> np.ndarray:
    """How much each track looks like a mark. A faint thing that is there frame after frame gains."""
    evidence = rows["evidence"]
    watched_s = np.minimum(rows["seen_s"] - rows["born_s"], rows["hits"])
    looks = (
        0.3 * evidence[:, 0]
        + 0.8 * np.minimum(evidence[:, 1], 5)
        - 0.5 * np.maximum(evidence[:, Evidence.SURROUNDINGS][:, 1] + 2.5, 0)
    )
    return looks + 0.5 * np.log(0.3 + np.minimum(watched_s, 10))


def is_plainly_a_mark(rows: np.ndarray) -> np.ndarray:
    """Large, sure, at rest and well ranged: what it takes to make a claim that the chart does not back."""
    ranged = rows["covariance"][:, 1, 1] < (_PLAIN_RANGE_SHARE * rows["state"][:, 1]) ** 2
    watched = (rows["seen_s"] - rows["born_s"] > _PLAIN_WATCH_S) & (rows["unrest"] < _RESTLESS)
    ranged &= abs(rows["misfit"]) < 1.5 * _PLAIN_RANGE_SHARE
    return ranged & watched & (rows["size_px"][:, 1] > _PLAIN_PX) & (mark_logit(rows) > _PLAIN_LOGIT)


def review(
    measurements: FrameMeasurements, tracks: Tracks, bias: BiasEstimator, index: MarkIndex, wide_odds: float
) -> Review | None:
    """None with no track or no mark to compare."""
    at, rows = measurements.at, tracks.rows
    logits = mark_logit(rows)
    taking_part = np.flatnonzero(
        tracks.established
        & ~rows["is_craft"]
        & (logits > -2.5)
        & ((at.stamp_s - rows["seen_s"] < _RECENT_S) | (rows["misses"] < 2))
        & (measurements.inside_rad(tracks.azimuth_rad) > -0.02)
    )
    if not len(taking_part):
        return None
    telling = np.minimum(logits, 3) + 1.5 * np.log(rows["size_px"][:, 1])
    chosen = taking_part[np.argsort(-telling[taking_part])[:_MOST_TRACKS]]
    rows, focal_px = rows[chosen], at.view.camera.fy

    near = Queries.towards(
        [mark for mark in index.near(at.lat, at.lon, 2 * focal_px) if not mark.virtual], at.lat, at.lon, 0.0
    )
    outside_m = -np.maximum(measurements.inside_rad(-near.bearing_rad) + 0.1, -1.5) * near.range_m
    heights_m = np.array([typical_height_m(mark) for mark in near.marks])
    worth = np.flatnonzero((outside_m < _SEARCHED_M) & (heights_m * focal_px > 2.5 * (near.range_m - _SEARCHED_M)))
    # Those that are in view have the first claim on the places.
    worth = worth[np.argsort(outside_m[worth] > 30, kind="stable")[:_MOST_MARKS]]
    if not len(worth):
        return None
    near, (north, east, heading) = near.take(worth), bias.applied[POSE]
    places = near.range_m * np.exp(-1j * near.bearing_rad)

    covariance, state = rows["covariance"], rows["state"]
    azimuth_rad2 = covariance[:, 0, 0] + 2 * covariance[:, 0, 2] + covariance[:, 2, 2] + _LENS_RAD**2
    azimuth_rad2 += (_LENS_SHARE * wrap(state[:, 0] - measurements.axis_azimuth_rad)) ** 2
    sights = Sights(
        state[:, 0] + state[:, 2] + heading,
        azimuth_rad2,
        state[:, 1],
        covariance[:, 1, 1] + (0.1 * state[:, 1]) ** 2,
        np.log(rows["size_px"][:, 1] / focal_px),
        0.25 * np.exp(np.minimum(logits[chosen], 4)) * np.minimum(rows["size_px"][:, 1] / 14, 1) ** 2,
        1 / (1 + np.exp(1.5 * (_PLAIN_LOGIT + 0.5 - logits[chosen]))),
    )
    chart = Charted(
        places - complex(north, east),
        np.array([station_sd_m(mark) ** 2 for mark in near.marks]),
        np.log(heights_m[worth]),
        np.array([0.4 if mark.shape else 0.6 for mark in near.marks]),
        _likeness(rows["evidence"][:, Evidence.TRAITS], near.traits()),
    )
    starboard, port = at.view.sides_rad
    # In fog the smallest thing that is seen is larger.
    faintest_px = max(_FAINTEST_PX, 0.7 * rows["size_px"][:, 1].min())
    middle_rad = measurements.axis_azimuth_rad - (starboard + port) / 2 + heading
    lookout = Lookout(middle_rad, (port - starboard) / 2, math.log(faintest_px / focal_px))
    slack = np.diag([1.5, 1.5, 2 * _LENS_RAD]) ** 2
    belief = bias.mean[POSE], bias.covariance[POSE, POSE] + slack
    return Review(
        rows,
        list(near.marks),
        places,
        register(sights, chart, lookout, belief, bias.prior_sd[: HEADING + 1], wide_odds),
    )


def _likeness(logits: np.ndarray, traits: np.ndarray) -> np.ndarray:
    chance = 0.85 / (1 + np.exp(-logits)) + 0.15 * _USUAL_LOOKS
    has, lacks = np.log(chance / _USUAL_LOOKS), np.log((1 - chance) / (1 - _USUAL_LOOKS))
    return np.exp(0.7 * (has @ (traits.T > 0) + lacks @ (traits.T < 0)))
