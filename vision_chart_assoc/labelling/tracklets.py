"""A tracklet for each mark: where it truly lay, and so where it is in every frame, whether seen there or not."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import least_squares

from vision_chart_assoc.association.projection import project
from vision_chart_assoc.association.queries import Queries
from vision_chart_assoc.chart.mark import Mark
from vision_chart_assoc.geometry.attitude import wrap
from vision_chart_assoc.labelling.frame_cache import Entry
from vision_chart_assoc.tracking.noise import station_sd_m

_FEWEST_SIGHTINGS = 6
_LEAST_RANGE_RATIO = 1.2
_LEAST_TURN_RAD = 0.08
"""Its range or its azimuth must change this much, to show that it was at rest."""
_CLEAR_PX = 12.0
_SMALLEST_PX = 4.5


@dataclass(frozen=True)
class Spot:
    foot: np.ndarray
    height_px: float
    """As the detector had it, which may be that of only a part."""
    tilt_rad: float


@dataclass(frozen=True)
class Tracklet:
    mark: Mark
    spots: dict[int, Spot]
    """By entry, where it is in the frame and large enough to label."""
    named: list[int]
    """The entries in which it was named, nearest first."""
    aspect: float
    """Its width over its height, as the detector usually had them."""


def find_tracklets(entries: Sequence[Entry]) -> list[Tracklet]:
    sightings: dict[str, list[int]] = defaultdict(list)
    for index, entry in enumerate(entries):
        for mark_id in entry.named:
            sightings[mark_id].append(index)
    tracklets = [_tracklet(entries, key, seen) for key, seen in sightings.items() if len(seen) >= _FEWEST_SIGHTINGS]
    return [each for each in tracklets if each]


def _tracklet(entries: Sequence[Entry], mark_id: str, seen: list[int]) -> Tracklet | None:
    """None unless it stayed at one place near its charted one while the vessel moved past."""
    rows = {
        index: row
        for index, entry in enumerate(entries)
        for row, mark in enumerate(entry.measurements.queries.marks)
        if mark.id == mark_id
    }
    mark = entries[seen[0]].measurements.queries.marks[rows[seen[0]]]
    charted = np.array([_charted(entries[index], rows[index]) for index in seen])
    azimuth_rad, height_px = np.array([_azimuth_and_height(entries[index], mark_id) for index in seen]).T
    charted_m = abs(charted)
    approached = charted_m.max() > _LEAST_RANGE_RATIO * charted_m.min()
    turned = np.ptp(np.unwrap(azimuth_rad)) > _LEAST_TURN_RAD
    if not (approached or turned) or height_px.max() < _CLEAR_PX:
        return None
    offset = _offset_from_chart(mark, charted, azimuth_rad)
    if offset is None:
        return None
    focal_px = entries[0].measurements.at.view.camera.fy
    height_m = float(np.percentile(height_px * abs(charted + offset), 70)) / focal_px
    spots = {}
    for index, row in rows.items():
        if spot := _spot(entries[index], row, offset, height_m):
            spots[index] = spot
    named = sorted((index for index in seen if index in spots), key=lambda index: -spots[index].height_px)
    if len(named) < _FEWEST_SIGHTINGS:
        return None
    sizes_px = np.array([entries[index].measurements.objects.size_px[entries[index].named[mark_id]] for index in named])
    return Tracklet(mark, spots, named, float(np.median(sizes_px[:, 0] / sizes_px[:, 1])))


def _offset_from_chart(mark: Mark, charted: np.ndarray, azimuth_rad: np.ndarray) -> complex | None:
    """Triangulated from the azimuths, in the form of `_charted`. None if no one place fits them."""
    azimuth_sd_rad = 2 * np.hypot(0.003, 1.5 / abs(charted))

    def azimuth_residuals(north_east: np.ndarray) -> np.ndarray:
        return wrap(azimuth_rad - np.angle(charted + complex(*north_east))) / azimuth_sd_rad

    def residuals(north_east: np.ndarray) -> np.ndarray:
        return np.append(azimuth_residuals(north_east), north_east / station_sd_m(mark))

    north_east = least_squares(residuals, np.zeros(2), loss="soft_l1").x
    return None if np.median(abs(azimuth_residuals(north_east))) > 1 else complex(*north_east)


def _charted(entry: Entry, row: int) -> complex:
    """From the camera to the charted position, in metres, as north + 1j * east."""
    queries = entry.measurements.queries
    azimuth_rad = entry.measurements.at.view.attitude.heading_rad - queries.bearing_rad[row]
    return queries.range_m[row] * np.exp(1j * azimuth_rad)


def _azimuth_and_height(entry: Entry, mark_id: str) -> tuple[float, float]:
    row = entry.named[mark_id]
    return entry.measurements.azimuth_rad[row], entry.measurements.objects.height_px[row]


def _spot(entry: Entry, row: int, offset: complex, height_m: float) -> Spot | None:
    measurements = entry.measurements
    view = measurements.at.view
    place = _charted(entry, row) + offset
    range_m = abs(place)
    bearing_rad = wrap(view.attitude.heading_rad - np.angle([place]))
    query = Queries([measurements.queries.marks[row]], np.array([range_m]), bearing_rad)
    prior = project(view, query, measurements.query_mlp)
    (foot,) = prior.pixels
    (top,) = view.pixels(prior.bearing_rad, prior.slope - height_m / range_m)
    run, rise = (foot - top).tolist()
    height_px = math.hypot(run, rise)
    if height_px >= _SMALLEST_PX and view.camera.contains(np.array([foot, top])).all():
        return Spot(foot, height_px, math.atan2(-run, rise))
    return None
