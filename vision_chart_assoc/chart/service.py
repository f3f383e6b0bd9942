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


class ChartService:
    def __init__(self, chart: Chart, radius_m: float) -> None:
        self.ais = AisAids()
        self.latest: MarkList | None = None
        self._chart, self._radius_m = chart, radius_m
        self._date: datetime.date | None = None
        self._index: MarkIndex | None = None
        self._aids: tuple[Mark, ...] = ()

    def update(self, lat: float, lon: float, date: datetime.date | None, now_s: float) -> MarkList | None:
        """A new list, if the vessel's movement, the date or AIS calls for one."""
        aids, latest = self.ais.marks(now_s), self.latest
        if self._index is None or date != self._date:
            self._index, self._date, latest = MarkIndex(self._chart.marks_on(date)), date, None
        if (
            latest
            and aids == self._aids
            and distance_m((lat, lon), (latest.lat, latest.lon)) < _MOVE_SHARE * self._radius_m
        ):
            return None
        near = [index.near(lat, lon, self._radius_m)[: MOST_LISTED // 2] for index in (self._index, MarkIndex(aids))]
        self._aids, self.latest = aids, MarkList(SOURCE, tuple(merge(near)), lat, lon, self._radius_m)
        return self.latest
