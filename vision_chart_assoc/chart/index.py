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
        self._points = np.column_stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])[self._order]

    def indices_near(self, lat: float, lon: float, radius_m: float) -> np.ndarray:
        """Nearest first. Distances are on a sphere, so up to 0.6% from the truth."""
        lat, lon, reach = math.radians(lat), math.radians(lon), radius_m / EARTH_RADIUS_M
        first, last = self._lats.searchsorted((lat - reach, lat + reach))
        nearness = self._points[first:last] @ (
            math.cos(lat) * math.cos(lon),
            math.cos(lat) * math.sin(lon),
            math.sin(lat),
        )
        inside = np.flatnonzero(nearness >= math.cos(min(reach, math.pi)))
        return self._order[first + inside[np.argsort(-nearness[inside], kind="stable")]]

    def near(self, lat: float, lon: float, radius_m: float) -> list[Mark]:
        return [self.marks[index] for index in self.indices_near(lat, lon, radius_m).tolist()]
