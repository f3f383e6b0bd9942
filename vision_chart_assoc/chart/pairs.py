"""Finding the pairs of marks from different sources that are near each other and share a key."""

from collections.abc import Hashable, Iterator, Sequence

import numpy as np
from pyproj import Geod
from scipy.spatial import KDTree

from vision_chart_assoc.chart.index import unit_vectors
from vision_chart_assoc.chart.mark import Mark
from vision_chart_assoc.geometry.geodesy import EARTH_RADIUS_M

Keyed = tuple[int, Hashable]
"""A mark's index, and one of its keys."""
_MOST_NEIGHBOURS = 128
"""It bounds the work where a faulty list has thousands of marks in one place."""
_SPHERE_SLACK = 1.01
_KEY_SPACING_M = 10 * EARTH_RADIUS_M
_WGS84 = Geod(ellps="WGS84")


class PairSearch:
    """A key is a fourth coordinate, on which different keys are far apart. One tree then finds key and place."""

    def __init__(self, marks: Sequence[Mark], source_of: Sequence[int], reach_m: float) -> None:
        self._lat = np.array([mark.lat for mark in marks])
        self._lon = np.array([mark.lon for mark in marks])
        self._points_m = EARTH_RADIUS_M * unit_vectors(np.radians(self._lat), np.radians(self._lon))
        self._source_of = np.array(source_of)
        # Every pair has a member outside the largest source, so most of a large chart need not be looked at.
        self._in_largest = self._source_of == np.bincount(source_of).argmax()
        others = KDTree(np.unique(self._points_m[~self._in_largest], axis=0))
        apart_m, _ = others.query(self._points_m, distance_upper_bound=reach_m * _SPHERE_SLACK)
        self.indices: list[int] = np.flatnonzero(np.isfinite(apart_m)).tolist()
        """Of the marks that may have a partner within `reach_m`."""

    def pairs(
        self, sought: Sequence[Keyed], offered: Sequence[Keyed], radius_m: float
    ) -> Iterator[tuple[int, int, float]]:
        """Two indices and their distance, nearest first, where one mark seeks a key that the other offers.

        A few pairs may be a little beyond the radius.
        """
        codes: dict[Hashable, int] = {}
        seekers = _coded(sought, codes)
        offers = _coded(offered, codes)
        seeks_from_largest = self._in_largest[seekers["mark"]]
        found = [self._near(seekers[~seeks_from_largest], offers, radius_m)]
        if sought is not offered:
            found.append(self._near(seekers[seeks_from_largest], offers[~self._in_largest[offers["mark"]]], radius_m))
        a, b = self._distinct(*np.concatenate(found, axis=1))
        _, _, distances_m = _WGS84.inv(
            *(each.tolist() for each in (self._lon[a], self._lat[a], self._lon[b], self._lat[b]))
        )
        apart_m = np.array(distances_m)
        order = np.argsort(apart_m, kind="stable")
        return zip(a[order].tolist(), b[order].tolist(), apart_m[order].tolist(), strict=True)

    def _near(self, seekers: np.ndarray, offers: np.ndarray, radius_m: float) -> np.ndarray:
        """Marks' indices, (2, N)."""
        if not (len(seekers) and len(offers)):
            return np.empty((2, 0), int)
        tree = KDTree(self._located(offers))
        points_m = self._located(seekers)
        bound_m = radius_m * _SPHERE_SLACK
        most = tree.query_ball_point(points_m, bound_m, return_length=True).max()
        ranks = np.arange(1, np.clip(most, 1, _MOST_NEIGHBOURS) + 1)
        apart_m, neighbours = tree.query(points_m, ranks, distance_upper_bound=bound_m)
        rows, columns = np.nonzero(np.isfinite(apart_m))
        return np.array([seekers["mark"][rows], offers["mark"][neighbours[rows, columns]]])

    def _located(self, keyed: np.ndarray) -> np.ndarray:
        return np.column_stack([self._points_m[keyed["mark"]], keyed["key"] * _KEY_SPACING_M])

    def _distinct(self, a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each pair from two sources once, in order of index, with a mark of the largest source second."""
        are_two_sources = self._source_of[a] != self._source_of[b]
        is_reversed = self._in_largest[a] | (~self._in_largest[b] & (b < a))
        first, second = np.where(is_reversed, [b, a], [a, b])[:, are_two_sources]
        count = len(self._source_of)
        # np.unique takes ten times as long.
        codes = np.sort(first * count + second)
        return np.divmod(codes[np.diff(codes, prepend=-1) > 0], count)


def _coded(keyed: Sequence[Keyed], codes: dict[Hashable, int]) -> np.ndarray:
    rows = [(index, codes.setdefault(key, len(codes))) for index, key in keyed]
    return np.array(rows, dtype=[("mark", int), ("key", int)])
