"""Playing a bag's inputs onto the topics that the nodes listen to, with a clock."""

import logging
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.time import Time
from rosgraph_msgs.msg import Clock

from vision_chart_assoc.configuration.schema import VesselConfig
from vision_chart_assoc.recordings.bag import Bag
from vision_chart_assoc.recordings.topics import choose_topics
from vision_chart_assoc.recordings.types import serialise, typestore
from vision_chart_assoc.ros.base_node import LATCHED, message_type
from vision_chart_assoc.sensors.camera_info import RECTIFIED_MODEL
from vision_chart_assoc.sensors.roles import Role, configured_topics, is_rectified

_log = logging.getLogger(__name__)
_LATCHED_QOS = {
    Role.MARKS: LATCHED,
    Role.TRANSFORMS: QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL),
}
_QUEUE_DEPTH = 50
_CLOCK_STEP_NS = 20_000_000
_SETTLE_S = 1.0
"""For the nodes to see these publishers, and take on their QoS."""


class Player:
    """Nothing but the inputs is played, so a recorded helm order is never sent again."""

    def __init__(self, node: Node, path: Path, config: VesselConfig, camera: str = "") -> None:
        self.bag = Bag(path)
        self._clock = node.create_publisher(Clock, "/clock", 1)
        self._has_chart = bool(config.chart.sources)
        self._publishers: dict[str, tuple[Role, Any]] = {}
        self._to_rectify: set[str] = set()
        for name in [config.camera_name(camera)] if camera else config.cameras:
            chosen = choose_topics(self.bag.topics, config, name)
            targets = configured_topics(config, name)
            for role, topic in chosen.items():
                type_name = self.bag.topics[topic].type
                target = targets[role]
                if topic in self._publishers or (role is Role.MARKS and self._has_chart):
                    continue
                if message_type(type_name) is None:
                    _log.debug("%s is not played, since %s is not installed.", topic, type_name)
                    continue
                if type_name.endswith("CompressedImage"):
                    target = target.removesuffix("/compressed") + "/compressed"
                if role is Role.CAMERA_INFO and is_rectified(config.cameras[name], chosen[Role.IMAGE]):
                    self._to_rectify.add(topic)
                qos = _LATCHED_QOS.get(role, _QUEUE_DEPTH)
                self._publishers[topic] = role, node.create_publisher(message_type(type_name), target, qos)

    def wait_for_nodes(self, timeout_s: float, overlay: bool = False) -> Iterator[bool]:
        """The clock stands at the bag's start meanwhile. Yields now and then, so that the caller can give up."""
        subscribers = {Role.IMAGE: 2 if overlay else 1, Role.IMU: 1, Role.FIX: 2 if self._has_chart else 1}
        _, start_ns, _ = next(self.bag.raw_messages(self._publishers), ("", 0, b""))
        deadline_s = time.monotonic() + timeout_s
        while time.monotonic() < deadline_s:
            if all(
                each.get_subscription_count() >= subscribers.get(role, 0) for role, each in self._publishers.values()
            ):
                deadline_s = min(deadline_s, time.monotonic() + _SETTLE_S)
            self._publish_clock(start_ns)
            yield True
            time.sleep(0.05)

    def play(self, rate: float) -> Iterator[tuple[Role, str, bytes]]:
        """Yields each message just before it is sent. After a hold-up it goes on at its pace, and does not catch up."""
        due_s = time.monotonic()
        clock_ns = 0
        last_ns = 0
        for topic, time_ns, data in self.bag.raw_messages(self._publishers):
            gap_s = (time_ns - last_ns) * 1e-9 if last_ns else 0.0
            due_s = max(due_s + gap_s / rate, time.monotonic() - 0.03)
            time.sleep(max(0.0, due_s - time.monotonic()))
            if abs(time_ns - clock_ns) >= _CLOCK_STEP_NS:
                self._publish_clock(time_ns)
                clock_ns = time_ns
            role, publisher = self._publishers[topic]
            yield role, topic, data
            publisher.publish(_rectified(data) if topic in self._to_rectify else data)
            last_ns = time_ns

    def _publish_clock(self, time_ns: int) -> None:
        self._clock.publish(Clock(clock=Time(nanoseconds=time_ns).to_msg()))


def _rectified(data: bytes) -> bytes:
    """The nodes know a rectified picture by its topic's name, which is lost when it is played as `image_raw`."""
    name = "sensor_msgs/msg/CameraInfo"
    info: Any = typestore().deserialize_cdr(data, name)
    info.distortion_model = RECTIFIED_MODEL
    return serialise(info)
