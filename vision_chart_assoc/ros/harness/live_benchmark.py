"""Timing associator_node from a raw frame's publishing to the arrival of its detections."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from vision_chart_assoc.evaluation.benchmark import Shot, Timing
from vision_chart_assoc.messages import header, mark_list_message, stamp_of
from vision_chart_assoc.recordings import types
from vision_chart_assoc.ros.base_node import LATCHED, make, message_type
from vision_chart_assoc.ros.harness.node_harness import NodeHarness
from vision_chart_assoc.ros.launching import NodePlan
from vision_chart_assoc.ros.standard_messages import image_message
from vision_chart_assoc.simulation.voyages import vessel

_NODE = "associator_node"
_FRAMES_PER_FIX = 6
_DROPOUT_EVERY_S = 20
_DROPOUT_S = 4
_DROPPED = ("image_raw", "imu", "fix")


@dataclass(frozen=True)
class LiveTiming:
    sent: int
    answered: int
    valid: int
    rate_hz: float
    latency: Timing
    memory_mb: list[float]
    """Resident, at each tenth of the run."""
    peak_mb: float


def time_node(
    harness: NodeHarness, model: str, shot: Shot, seconds: float, rate_hz: float, dropouts: bool = False
) -> LiveTiming:
    """With `dropouts`, the camera, the IMU and the GNSS each in turn fall silent for a few seconds."""
    harness.start(NodePlan(_NODE, _NODE, {"config": "demo", "model": model}))
    publishers = {}
    sent_s: dict[float, float] = {}
    latencies = []
    valid = []

    def receive(message: Any) -> None:
        began_s = sent_s.pop(stamp_of(message), None)
        if began_s is not None:
            latencies.append(time.perf_counter() - began_s)
            valid.append(message.valid)

    def send(topic: str, message: Any) -> None:
        if topic not in publishers:
            qos = LATCHED if topic == "chart/buoys" else 5
            publishers[topic] = harness.node.create_publisher(
                message_type(getattr(message, "__msgtype__", "sensor_msgs/msg/Image")), topic, qos
            )
        publishers[topic].publish(types.serialise(message) if hasattr(message, "__msgtype__") else message)

    harness.node.create_subscription(
        message_type("vision_chart_assoc/msg/BuoyDetectionArray"), "buoys/detections", receive, 50
    )
    send("chart/buoys", mark_list_message(types.make, shot.marks, 0.0))
    frame = image_message(shot.image, header(make, 0.0))
    height, width = shot.image.shape[:2]
    camera = vessel.stated_camera(width, height)

    def run(count: int, silent: Callable[[float], str], each_tenth: Callable[[], None]) -> int:
        began_s = time.perf_counter()
        sent = 0
        for index in range(count):
            time.sleep(max(0.0, began_s + index / rate_hz - time.perf_counter()))
            stamp_s = time.time()
            silent_topic = silent(index / rate_hz)
            readings = {
                "imu": types.imu_message(stamp_s, shot.attitude),
                "camera_info": types.camera_info_message(stamp_s, camera),
            }
            if index % _FRAMES_PER_FIX == 0:
                readings["fix"] = types.fix_message(stamp_s, *shot.position)
            for topic, message in readings.items():
                if topic != silent_topic:
                    send(topic, message)
            if silent_topic != "image_raw":
                frame.data[0] = index % 256  # Or the camera would be called frozen.
                frame.header = header(make, stamp_s, "camera")
                sent_s[stamp_of(frame)] = time.perf_counter()
                sent += 1
                send("image_raw", frame)
            if (index + 1) % max(1, count // 10) == 0:
                harness.check()
                each_tenth()
        return sent

    def dropped(at_s: float) -> str:
        turn, into_s = divmod(at_s, _DROPOUT_EVERY_S)
        return _DROPPED[int(turn) % len(_DROPPED)] if dropouts and into_s > _DROPOUT_EVERY_S - _DROPOUT_S else ""

    for _ in range(60):  # Warms up, a second at a time, until a second's worth of answers is valid.
        run(round(rate_hz), lambda _: "", lambda: None)
        if sum(valid) > rate_hz:
            break
    time.sleep(0.2)
    latencies.clear()
    valid.clear()
    memory_mb: list[float] = []
    began_s = time.perf_counter()
    sent = run(round(seconds * rate_hz), dropped, lambda: memory_mb.append(harness.memory_mb(_NODE).resident))
    elapsed_s = time.perf_counter() - began_s + 1 / rate_hz
    time.sleep(0.3)
    return LiveTiming(
        sent,
        len(latencies),
        sum(valid),
        len(latencies) / elapsed_s,
        Timing.of(latencies),
        memory_mb,
        harness.memory_mb(_NODE).peak,
    )
