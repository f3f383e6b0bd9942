"""Fixes and AIS sentences into the chart service: what chart_node and replay have in common."""

from typing import Any

from vision_chart_assoc.chart.mark import MarkList
from vision_chart_assoc.chart.service import ChartService
from vision_chart_assoc.chart.sources import Chart
from vision_chart_assoc.configuration.schema import VesselConfig
from vision_chart_assoc.diagnostics.findings import UnusableError
from vision_chart_assoc.messages import stamp_of
from vision_chart_assoc.sensors.health import Health
from vision_chart_assoc.sensors.readings import date_of, decode_fix
from vision_chart_assoc.sensors.roles import Role


class ChartFeed:
    def __init__(self, config: VesselConfig) -> None:
        self._config = config
        self.service = ChartService(Chart(config.chart.sources), config.chart.list_radius_m)
        self.health = Health()

    def receive(self, role: Role, message: Any, now_s: float) -> MarkList | None:
        """A new list of marks, when this message calls for one."""
        if role is Role.NMEA:
            sentence = message.sentence if hasattr(message, "sentence") else message.data
            self.service.ais.read(sentence.encode(), now_s)
        if role is not Role.FIX:
            return None
        stamp_s = self.health.arrived(role, now_s, stamp_of(message) or now_s)
        try:
            fix = decode_fix(message, self._config.gnss)
        except UnusableError as error:
            self.health.rejected(error.finding, now_s)
            return None
        date = self._config.chart.date or date_of(stamp_s + self._config.gnss.clock_offset_s)
        return self.service.update(fix.lat, fix.lon, date, now_s)
