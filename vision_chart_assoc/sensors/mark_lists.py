"""The lists of marks that arrive from chart_node and from users' own publishers."""

from typing import Any

from vision_chart_assoc.chart.index import MarkIndex
from vision_chart_assoc.chart.mark import MOST_LISTED, MarkList
from vision_chart_assoc.chart.merge import merge
from vision_chart_assoc.chart.service import SOURCE
from vision_chart_assoc.diagnostics.findings import Fault, Finding, UnusableError, invalid
from vision_chart_assoc.geometry.geodesy import distance_m, on_earth
from vision_chart_assoc.messages import read_mark_list
from vision_chart_assoc.sensors.roles import Role

_MOST_SOURCES = 16
_COVERED_SHARE = 0.8
_NO_LIST = "no list of marks has arrived; chart_node sends one when it has a chart and a fix"


class MarkLists:
    """The latest list from each source, merged."""

    def __init__(self) -> None:
        self._lists: dict[str, MarkList] = {}
        self.index = MarkIndex([])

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

    def check_coverage(self, lat: float, lon: float) -> None:
        """A mark that is missing from the list could have its neighbour's name put on it."""
        if not self._lists:
            raise UnusableError(Fault.MISSING, Role.MARKS, _NO_LIST)
        for each in self._lists.values():
            if not each.radius_m > 0:
                continue
            away_m = distance_m((lat, lon), (each.lat, each.lon))
            if away_m > each.radius_m * _COVERED_SHARE:
                raise UnusableError(
                    Fault.OFF_CHART, Role.MARKS, f"the list from {each.source!r} is for a place {away_m:.0f} m away"
                )

    def finding(self) -> Finding | None:
        if not self._lists:
            return Finding(Fault.MISSING, Role.MARKS, _NO_LIST)
        return None if self.index.marks else Finding(Fault.NO_MARKS, Role.MARKS, "the list of marks is empty")
