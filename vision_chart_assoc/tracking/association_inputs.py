"""The tracks and the marks that take part in the track-to-chart association, in the terms that it uses."""

from collections.abc import Callable, Sequence

import numpy as np

from vision_chart_assoc.association.horizon_model import MOST_QUERIES
from vision_chart_assoc.chart.index import MarkIndex
from vision_chart_assoc.chart.mark import Mark
from vision_chart_assoc.detection.appearance import typical_height_m
from vision_chart_assoc.geometry.attitude import wrap
from vision_chart_assoc.tracking import state
from vision_chart_assoc.tracking.looks import mark_logit, trait_odds
from vision_chart_assoc.tracking.measurements import FrameMeasurements
from vision_chart_assoc.tracking.navigation import NavigationFilter
from vision_chart_assoc.tracking.noise import BOX_NOISE, MARK_PRIOR, station_sd_m
from vision_chart_assoc.tracking.pair_odds import SCENE, Charted, Sights
from vision_chart_assoc.tracking.position_check import position_sd_m
from vision_chart_assoc.tracking.tracks import (
    AZIMUTH,
    HEADING_ERROR,
    INVERSE_RANGE,
    MOVING,
    apparent_azimuth_rad,
    is_confirmed,
    mixture,
)

_RECENT_S = 3.0
_FAINTEST_LOGIT = -5.0
_SMALLEST_PX = 2.0
_MOST_CONSIDERED = 8 * MOST_QUERIES
_ADRIFT_M = 100.0
_RANGE_SHARE = 0.08
"""What the camera's height and the vessel's speed add to the error of a track's range."""
_APPARENT = [AZIMUTH, HEADING_ERROR]


def most_telling_first(measurements: FrameMeasurements, rows: np.ndarray) -> np.ndarray:
    """Of the tracks that could be marks in view."""
    rows = rows[is_confirmed(rows) & ~rows["is_craft"]]
    logits = mark_logit(rows)
    is_recent = (measurements.at.stamp_s - rows["seen_s"] < _RECENT_S) | (rows["misses"] < 2)
    chosen = is_recent & (logits > _FAINTEST_LOGIT) & (measurements.inside_rad(apparent_azimuth_rad(rows)) > -0.02)
    telling = np.minimum(logits, 3) + 1.5 * np.log(rows["size_px"][:, 1])
    return rows[chosen][np.argsort(-telling[chosen])]


def marks_about(
    measurements: FrameMeasurements, navigation: NavigationFilter, index: MarkIndex, searched_m: float
) -> tuple[list[Mark], np.ndarray]:
    """The physical marks that could be in view if the camera were `searched_m` from where it is thought to be."""
    at = measurements.at
    focal_px = at.view.camera.fy
    near = index.near(at.lat, at.lon, 2 * focal_px + searched_m)[:_MOST_CONSIDERED]
    marks = [mark for mark in near if not mark.virtual]
    if not marks:
        return [], np.empty(0, complex)
    places = navigation.local([mark.position for mark in marks])
    sights = places - complex(*navigation.mean[navigation.leader, state.POSITION])
    slack_m = searched_m + _ADRIFT_M + 3 * position_sd_m(navigation, navigation.leader)
    outside_m = -np.maximum(measurements.inside_rad(np.angle(sights)) + 0.1, -1.5) * abs(sights)
    heights_m = np.array([typical_height_m(mark) for mark in marks])
    worth = np.flatnonzero((outside_m < slack_m) & (heights_m * focal_px > _SMALLEST_PX * (abs(sights) - slack_m)))
    # Those that are in view have the first claim on the places.
    worth = worth[np.argsort(outside_m[worth] > 30, kind="stable")[:MOST_QUERIES]]
    return [marks[row] for row in worth.tolist()], places[worth]


def as_sights(measurements: FrameMeasurements, rows: np.ndarray, charted_traits: np.ndarray) -> Sights:
    mean, covariance = mixture(rows)
    azimuth_rad = mean[:, _APPARENT].sum(axis=1)
    azimuth_rad2 = covariance[:, _APPARENT][:, :, _APPARENT].sum(axis=(1, 2))
    azimuth_rad2 += BOX_NOISE.lens_rad2(wrap(azimuth_rad - measurements.middle_rad))
    inverse_range = np.column_stack([mean[:, INVERSE_RANGE], rows["mean"][:, MOVING, INVERSE_RANGE]])
    variance = [each[:, INVERSE_RANGE, INVERSE_RANGE] for each in (covariance, rows["covariance"][:, MOVING])]
    return Sights(
        azimuth_rad,
        azimuth_rad2,
        inverse_range,
        np.column_stack(variance) + (_RANGE_SHARE * inverse_range) ** 2,
        np.log(rows["size_px"][:, 1]),
        np.exp(-mark_logit(rows)),
        trait_odds(rows, charted_traits),
    )


def as_charted(marks: Sequence[Mark], places: np.ndarray, absence: Callable[[str], float]) -> Charted:
    return Charted(
        places,
        np.square([station_sd_m(mark) for mark in marks]),
        np.log([typical_height_m(mark) for mark in marks]),
        np.array([MARK_PRIOR.log_height_sd(mark) for mark in marks]),
        np.array([SCENE.adrift_beacon if mark.kind == "beacon" else SCENE.adrift_buoy for mark in marks]),
        np.array([absence(mark.id) for mark in marks]),
    )
