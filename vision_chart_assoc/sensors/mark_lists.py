"""The lists of marks that arrive from chart_node and from users' own publishers."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.spatial import KDTree

from vision_chart_assoc.chart.index import MarkIndex
from vision_chart_assoc.chart.mark import MOST_LISTED, Mark, MarkList
from vision_chart_assoc.chart.merge import merge
from vision_chart_assoc.chart.service import SOURCE
from vision_chart_assoc.diagnostics.findings import Fault, Finding, invalid
from vision_chart_assoc.geometry.geodesy import distance_m, east_north, on_earth
from vision_chart_assoc.messages import read_mark_list
from vision_chart_assoc.sensors.roles import Role

_MOST_SOURCES = 16
_COVERED_SHARE = 0.8
_SAME_PLACE_M = 1.0
_FEW_MARKS = 6
_FEW_SHARE = 0.02
"""This many, or this share of a long list, may truly stand together, as two aids on one structure do."""
_NO_LIST = "no list of marks has been made, which takes a chart and a fix"


class MarkLists:
    """The latest list from each source, merged."""

    def __init__(self) -> None:
        self._lists: dict[str, MarkList] = {}
        self.index = MarkIndex([])
        self._listed_twice: Finding | None = None

    def receive(self, message: Any) -> None:
        if len(message.buoys) > MOST_LISTED:
            raise invalid(Role.MARKS, f"a list has {len(message.buoys)} marks, and the limit is {MOST_LISTED}")
        self.put(read_mark_list(message))

    def put(self, marks: MarkList) -> None:
        for mark in marks.marks:
            if not on_earth(*mark.position):
                raise invalid(Role.MARKS, f"{mark.label!r} from {marks.source!r} has the position {mark.position}")
        before = self._lists.get(marks.source)
        if before is None and len(self._lists) >= _MOST_SOURCES:
            raise invalid(Role.MARKS, f"there are more than {_MOST_SOURCES} sources: a publisher must keep to one name")
        self._lists[marks.source] = marks
        if before is None or before.marks != marks.marks:
            # Earlier lists win in a merge, so chart_node's goes first.
            order = sorted(self._lists, key=lambda source: (source != SOURCE, source))
            self.index = MarkIndex(merge([self._lists[source].marks for source in order]))
            self._listed_twice = _listed_twice(self.index.marks)

    def gap_at(self, lat: float, lon: float) -> Finding | None:
        """Why the lists will not do here. A mark that is missing from them could be given its neighbour's name.

        A user's own list that the vessel has left is no gap while any other list holds.
        """
        if not self._lists:
            return Finding(Fault.MISSING, Role.MARKS, _NO_LIST)
        away_m = {
            key: distance_m((lat, lon), (each.lat, each.lon)) for key, each in self._lists.items() if each.radius_m > 0
        }
        left = [key for key, each in away_m.items() if each > self._lists[key].radius_m * _COVERED_SHARE]
        if len(left) < len(self._lists) and (SOURCE not in left or len(left) < len(away_m)):
            return None
        source = SOURCE if SOURCE in left else left[0]
        return Finding(
            Fault.OFF_CHART, Role.MARKS, f"the list from {source!r} is for a place {away_m[source]:.0f} m away"
        )

    def finding(self) -> Finding | None:
        if not self._lists:
            return Finding(Fault.MISSING, Role.MARKS, _NO_LIST)
        if not self.index.marks:
            return Finding(Fault.NO_MARKS, Role.MARKS, "the list of marks is empty")
        return self._listed_twice


def _listed_twice(marks: Sequence[Mark]) -> Finding | None:
    physical = [mark for mark in marks if not mark.virtual]
    if not physical:
        return None
    # A tree is slow on many equal points, so each place goes in once.
    positions = [complex(*mark.position) for mark in physical]
    places, place_of, marks_there = np.unique(positions, return_inverse=True, return_counts=True)
    points_m = east_north(*physical[0].position, places.real, places.imag)
    neighbour_m, _ = KDTree(points_m).query(points_m, k=[2], distance_upper_bound=_SAME_PLACE_M)
    is_shared = (marks_there > 1) | np.isfinite(neighbour_m.ravel())
    rows = np.flatnonzero(is_shared[place_of])
    few = max(_FEW_MARKS, _FEW_SHARE * len(physical))
    if len(rows) <= min(few, len(physical) / 2):
        return None
    detail = f"{len(rows)} marks stand at the same place as another, the first being {physical[rows[0]].label!r}"
    return Finding(Fault.LISTED_TWICE, Role.MARKS, detail)
