"""Writing a rosbag2 that every distribution from Humble on can play."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Final

from rosbags import interfaces
from rosbags.rosbag2 import Writer

from vision_chart_assoc.recordings.types import serialise, typestore

_LATCHED_TOPICS = ("/tf_static", "/chart/buoys")
_FOREVER = interfaces.QosTime(9223372036, 854775807)
# Humble cannot parse version 9's way of writing QoS, and has no MCAP plug-in by default.
VERSION: Final = 8


@contextmanager
def writing_bag(folder: Path) -> Iterator[Callable[[str, float, Any], None]]:
    """Gives a function that takes a topic, a time of arrival and a message."""
    store = typestore()
    connections: dict[str, interfaces.Connection] = {}

    def write(topic: str, time_s: float, message: Any) -> None:
        if topic not in connections:
            qos = [_qos(latched=topic in _LATCHED_TOPICS)]
            connections[topic] = writer.add_connection(
                topic, message.__msgtype__, typestore=store, offered_qos_profiles=qos
            )
        writer.write(connections[topic], round(time_s * 1e6) * 1000, serialise(message))

    with Writer(folder, version=VERSION) as writer:
        yield write


def _qos(latched: bool) -> interfaces.Qos:
    durability = interfaces.QosDurability.TRANSIENT_LOCAL if latched else interfaces.QosDurability.VOLATILE
    return interfaces.Qos(
        history=interfaces.QosHistory.KEEP_LAST,
        depth=10,
        reliability=interfaces.QosReliability.RELIABLE,
        durability=durability,
        deadline=_FOREVER,
        lifespan=_FOREVER,
        liveliness=interfaces.QosLiveliness.AUTOMATIC,
        liveliness_lease_duration=_FOREVER,
        avoid_ros_namespace_conventions=False,
    )
