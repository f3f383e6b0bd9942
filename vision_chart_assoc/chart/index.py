"""Finding the marks near a point, anywhere on Earth."""

import math
from collections.abc import Sequence

import numpy as np

from vision_chart_assoc.chart.mark import Mark
from vision_chart_assoc.geometry.geodesy import EARTH_RADIUS_M


class MarkIndex:
    """Sorted by latitude and compared as points in space, so the antimeridian and the poles are nothing special."""

    def __init__(self, marks: Sequence[Mark]) -> None:
        self.marks = marks
        lat, lon = np.radians([mark.position for mark in marks]).reshape(-1, 2).T
        self._order = np.argsort(lat, kind="stable")
        self._lats = lat[self._order]
        self._points = unit_vectors(lat, lon)[self._order]

    def indices_near(self, lat: float, lon: float, radius_m: float) -> np.ndarray:
        """Nearest first. Distances are on a sphere, so up to 0.6% from the truth."""
        lat_rad, lon_rad = math.radians(lat), math.radians(lon)
        reach_rad = radius_m / EARTH_RADIUS_M
        first, last = self._lats.searchsorted((lat_rad - reach_rad, lat_rad + reach_rad))
        # The dot product of two unit vectors is the cosine of the arc between them.
        cosines = self._points[first:last] @ unit_vectors(lat_rad, lon_rad)
        inside = np.flatnonzero(cosines >= math.cos(min(reach_rad, math.pi)))
        nearest_first = inside[np.argsort(-cosines[inside], kind="stable")]
        return self._order[first + nearest_first]

    def near(self, lat: float, lon: float, radius_m: float) -> list[Mark]:
        return [self.marks[index] for index in self.indices_near(lat, lon, radius_m).tolist()]


def unit_vectors(lat_rad: np.ndarray | float, lon_rad: np.ndarray | float) -> np.ndarray:
    """From the Earth's centre: (3,) for one point, and (N, 3) for many."""
    return np.array([np.cos(lat_rad) * np.cos(lon_rad), np.cos(lat_rad) * np.sin(lon_rad), np.sin(lat_rad)]).T
