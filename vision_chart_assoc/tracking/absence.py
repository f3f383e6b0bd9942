"""Of the marks that were not seen: which are hidden, and which should have been plain to see."""

import itertools
from collections.abc import Set

import numpy as np

from vision_chart_assoc.chart.mark import Mark
from vision_chart_assoc.detection.appearance import typical_height_m
from vision_chart_assoc.geometry.attitude import wrap
from vision_chart_assoc.tracking.bias import station_sd_m
from vision_chart_assoc.tracking.measurements import FrameMeasurements
from vision_chart_assoc.tracking.names import Names
from vision_chart_assoc.tracking.tracks import Tracks
from vision_chart_assoc.tracking.visibility import open_water, state_of_the_air

_PLAIN_PX, _SMALLEST_PLAIN_PX, _OPEN_SHARE = 11.0, 7.5, 0.85


def look_for_the_unseen(
    measurements: FrameMeasurements, tracks: Tracks, names: Names, seen_ids: Set[str], pose_sd: tuple[float, float]
) -> tuple[set[str], list[Mark]]:
    """The ids of the hidden marks, and the marks that are absent for no good reason."""
    queries, range_m = measurements.queries, np.maximum(measurements.queries.range_m, 1)
    height_px = np.array([typical_height_m(mark) for mark in queries.marks]) * measurements.at.view.camera.fy / range_m
    seen = np.array([mark.id in seen_ids for mark in queries.marks], bool)
    rows = np.flatnonzero(~seen & queries.physical() & (height_px > _PLAIN_PX / 2))
    if not len(rows) or not measurements.segmentation:
        return set(), []
    marks = queries.take(rows).marks
    spread_rad = np.hypot(np.hypot([station_sd_m(mark) for mark in marks], pose_sd[0]) / range_m[rows], pose_sd[1])
    open_, blocked = open_water(measurements, rows, spread_rad)
    # It is plain to see if it is large, or a good deal larger than two marks that are being seen.
    second_smallest_px = np.sort(np.append(height_px[seen], (np.inf, np.inf)))[1]
    plain = (height_px[rows] > np.clip(1.3 * second_smallest_px, _SMALLEST_PLAIN_PX, _PLAIN_PX)) & (open_ > _OPEN_SHARE)
    plain &= [not (mark.seasonal or mark.off_position or names.is_ambiguous(mark)) for mark in marks]
    if plain.any():
        is_light, is_clear = state_of_the_air(measurements)
        # In haze, the marks that are seen show how far one can see.
        plain &= is_light & (is_clear | (range_m[rows] < range_m[seen].max(initial=0) / 2))
        plain &= ~_has_stand_in(measurements, tracks, names, rows, height_px[rows], spread_rad)
    return {mark.id for mark in itertools.compress(marks, blocked > 0.5)}, list(itertools.compress(marks, plain))


def _has_stand_in(
    measurements: FrameMeasurements,
    tracks: Tracks,
    names: Names,
    queries: np.ndarray,
    height_px: np.ndarray,
    spread_rad: np.ndarray,
) -> np.ndarray:
    """Anything of about a mark's size that is about there, however unlike a mark, could be it."""
    unnamed = np.array([each not in names.by_track for each in tracks.rows["id"].tolist()], bool)
    spare = unnamed & (tracks.rows["seen_s"] > measurements.at.stamp_s - 2)
    rows, azimuth_rad = (
        tracks.rows[spare],
        measurements.at.view.attitude.heading_rad - measurements.queries.bearing_rad[queries],
    )
    in_line = abs(wrap(tracks.azimuth_rad[spare] - azimuth_rad[:, None])) < 2.5 * spread_rad[:, None]
    nearest = rows["state"][:, 1] + 3 * np.sqrt(rows["covariance"][:, 1, 1])
    near_enough = nearest * measurements.queries.range_m[queries, None] > 0.7
    return (in_line & near_enough & (rows["size_px"][:, 1] > height_px[:, None] / 2)).any(axis=1)
