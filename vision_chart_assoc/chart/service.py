"""Keeping the list of marks round a moving vessel up to date."""

import datetime

from vision_chart_assoc.chart.ais import AisAids
from vision_chart_assoc.chart.index import MarkIndex
from vision_chart_assoc.chart.mark import MOST_LISTED, Mark, MarkList
from vision_chart_assoc.chart.merge import merge
from vision_chart_assoc.chart.sources import Chart
from vision_chart_assoc.geometry.geodesy import distance_m

SOURCE = "chart_node"
_MOVE_SHARE = 0.05
"""The list is renewed when the vessel has moved this fraction of its radius."""


class ChartService:
    def __init__(self, chart: Chart, radius_m: float) -> None:
        self.ais = AisAids()
        self.latest: MarkList | None = None
        self._chart = chart
        self._radius_m = radius_m
        self._date: datetime.date | None = None
        self._index: MarkIndex | None = None
        self._aids: tuple[Mark, ...] = ()

    def update(self, lat: float, lon: float, date: datetime.date | None, now_s: float) -> MarkList | None:
        """A new list, if the vessel's movement, the date or AIS calls for one."""
        aids = self.ais.marks(now_s)
        if self._index is None or date != self._date:
            self._index = MarkIndex(self._chart.marks_on(date))
            self._date = date
        elif aids == self._aids and self._is_near_latest(lat, lon):
            return None
        near = [index.near(lat, lon, self._radius_m)[: MOST_LISTED // 2] for index in (self._index, MarkIndex(aids))]
        self._aids = aids
        self.latest = MarkList(SOURCE, tuple(merge(near)), lat, lon, self._radius_m)
        return self.latest

    def _is_near_latest(self, lat: float, lon: float) -> bool:
        if self.latest is None:
            return False
        return distance_m((lat, lon), (self.latest.lat, self.latest.lon)) < _MOVE_SHARE * self._radius_m
