"""chart_node: charts and AIS in, the marks round the vessel out."""

import atexit
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from vision_chart_assoc.chart.ais_feed import AisFeed
from vision_chart_assoc.diagnostics.findings import Fault, Finding
from vision_chart_assoc.messages import mark_list_message
from vision_chart_assoc.ros.adaptive_subscription import AdaptiveSubscription
from vision_chart_assoc.ros.base_node import LATCHED, BaseNode, make, message_type, run
from vision_chart_assoc.sensors.chart_feed import ChartFeed
from vision_chart_assoc.sensors.roles import Role


class ChartNode(BaseNode):
    def __init__(self) -> None:
        super().__init__("chart_node")
        chart = self.config.chart
        self._chart = ChartFeed(self.config)
        self._ais = AisFeed(chart.ais_feed) if chart.ais_feed else None
        if self._ais:
            atexit.register(self._ais.close)
        self._marks = self.create_publisher(message_type("vision_chart_assoc/msg/BuoyArray"), "chart/buoys", LATCHED)
        self._fix = AdaptiveSubscription(self, Role.FIX, self.config.gnss.topic, partial(self._receive, Role.FIX))
        self._nmea = AdaptiveSubscription(self, Role.NMEA, chart.nmea_topic, partial(self._receive, Role.NMEA))
        self.get_logger().info(f"Charts: {', '.join(map(str, chart.sources)) or 'none, so only AIS aids are listed'}")

    def work(self) -> None:
        if self._ais:
            self._chart.service.ais.read(self._ais.take(), self.now_s())

    def condition(self) -> tuple[Sequence[Finding], Mapping[str, object]]:
        service = self._chart.service
        findings = []
        if fix := self._chart.health.finding(Role.FIX, self.now_s()):
            findings.append(fix if fix.fault is Fault.INVALID else self._fix.explain(fix))
        if service.latest and not service.latest.marks:
            place = f"{service.latest.radius_m:.0f} m of {service.latest.lat:.4f}, {service.latest.lon:.4f}"
            findings.append(Finding(Fault.NO_MARKS, None, f"no mark is charted within {place}"))
        if self._ais and self._ais.fault:
            findings.append(Finding(Fault.AIS, None, self._ais.fault))
        if self.config.chart.expects_sentences and self.has_discovered and not self.count_publishers(self._nmea.topic):
            findings.append(Finding(Fault.NO_AIS, Role.NMEA, f"{self._nmea.topic} has no publisher"))
        counts = {f"AIS {what}": count for what, count in service.ais.counts.items()}
        listed = len(service.latest.marks) if service.latest else 0
        return findings + self._nmea.ignored(), {"marks listed": listed, **counts}

    def _receive(self, role: Role, message: Any) -> None:
        if marks := self._chart.receive(role, message, self.now_s()):
            self._marks.publish(mark_list_message(make, marks, self.now_s()))


def main() -> None:
    run(ChartNode)


if __name__ == "__main__":
    main()
