"""A mark's passage: where it truly lay, and so where it is in every frame, whether it was seen there or not."""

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
from vision_chart_assoc.tracking.bias import station_sd_m

_FEWEST_SIGHTINGS, _LEAST_APPROACH, _LEAST_TURN_RAD = 6, 1.2, 0.08
_CLEAR_PX, _SMALLEST_PX = 12.0, 4.5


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
    azimuth_rad, height_px = np.array([_measured(entries[index], mark_id) for index in seen]).T
    focal_px, charted_m = entries[0].measurements.at.view.camera.fy, abs(charted)
    moved_past = charted_m.max() > _LEAST_APPROACH * charted_m.min() or np.ptp(np.unwrap(azimuth_rad)) > _LEAST_TURN_RAD
    if not moved_past or height_px.max() < _CLEAR_PX:
        return None

    def misses(offset: np.ndarray) -> np.ndarray:
        aside = wrap(azimuth_rad - np.angle(charted + complex(*offset))) / np.hypot(0.003, 1.5 / charted_m)
        return np.append(aside / 2, offset / station_sd_m(mark))

    offset = least_squares(misses, np.zeros(2), loss="soft_l1").x
    if np.median(abs(misses(offset)[:-2])) > 1:
        return None
    range_m = abs(charted + complex(*offset))
    height_m = float(np.percentile(height_px * range_m, 70)) / focal_px
    spots = {
        index: spot for index, row in rows.items() if (spot := _spot(entries[index], row, complex(*offset), height_m))
    }
    named = sorted((index for index in seen if index in spots), key=lambda index: -spots[index].height_px)
    return Tracklet(mark, spots, named) if len(named) >= _FEWEST_SIGHTINGS else None


def _charted(entry: Entry, row: int) -> complex:
    measurements = entry.measurements
    return measurements.queries.range_m[row] * np.exp(
        1j * (measurements.at.view.attitude.heading_rad - measurements.queries.bearing_rad[row])
    )


def _measured(entry: Entry, mark_id: str) -> tuple[float, float]:
    return entry.measurements.azimuth_rad[entry.named[mark_id]], entry.measurements.objects.size_px[
        entry.named[mark_id], 1
    ]


def _spot(entry: Entry, row: int, offset: complex, height_m: float) -> Spot | None:
    measurements, place = entry.measurements, _charted(entry, row) + offset
    view = measurements.at.view
    bearing_rad = wrap(view.attitude.heading_rad - np.angle([place]))
    prior = project(
        view, Queries([measurements.queries.marks[row]], np.array([abs(place)]), bearing_rad), measurements.query_mlp
    )
    foot, top = prior.pixels[0], view.pixels(prior.bearing_rad, prior.slope - height_m / abs(place))[0]
    run, rise = (foot - top).tolist()
    if not math.hypot(run, rise) >= _SMALLEST_PX or not view.camera.contains(np.array([foot, top])).all():
        return None
    return Spot(foot, math.hypot(run, rise), math.atan2(-run, rise))
