"""A vessel's sensors, published in real time, with a switch for each fault."""

import math
import threading
import time

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.time import Time
from rosgraph_msgs.msg import Clock

from vision_chart_assoc.geometry.geodesy import displace
from vision_chart_assoc.messages import read_result
from vision_chart_assoc.recordings import types
from vision_chart_assoc.ros.base_node import message_type
from vision_chart_assoc.simulation.voyages import vessel

PATIENCE_S = 40
BEST_EFFORT = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)


class Rig:
    def __init__(self, harness, shot):
        self.harness, self.shot = harness, shot
        self.results, self.statuses, self.qos, self.topics = [], {}, {}, {}
        self._publishers, self._lock, self._stop = {}, threading.Lock(), threading.Event()
        self.time_s, self.paused, self.sim_time = None, False, False
        self.mend()
        harness.node.create_subscription(DiagnosticArray, "/diagnostics", self._diagnose, 50)
        self.listen(
            "buoys/detections",
            "vision_chart_assoc/msg/BuoyDetectionArray",
            lambda m: self.results.append(read_result(m)),
        )
        self._thread = threading.Thread(target=self._run)
        self._thread.start()

    def mend(self):
        self.spoil = {}
        """By topic: changes a message, or returns False to withhold it."""
        self.image, self.frozen, self.course_rad, self.speed_m_s = self.shot.image, False, 0.0, 0.0
        self.position = self.shot.position

    def close(self):
        self._stop.set()
        self._thread.join()

    def listen(self, topic, type_name, callback, qos=10):
        return self.harness.node.create_subscription(message_type(type_name), topic, callback, qos)

    def send(self, topic, message):
        with self._lock:
            if topic not in self._publishers:
                type_, name = message_type(message.__msgtype__), self.topics.get(topic, topic)
                self._publishers[topic] = self.harness.node.create_publisher(type_, name, self.qos.get(topic, 10))
            self._publishers[topic].publish(types.serialise(message))

    def republish(self, topic, name=None, qos=10):
        with self._lock:
            self.topics[topic], self.qos[topic] = name or topic, qos
            self.harness.node.destroy_publisher(self._publishers.pop(topic))

    def wait(self, condition):
        assert self.harness.wait_until(condition, PATIENCE_S), {
            name: each.message for name, each in self.statuses.items()
        }

    def message(self, node="associator_node"):
        return self.statuses[node].message if node in self.statuses else ""

    def facts(self, node="associator_node"):
        return {each.key: each.value for each in self.statuses[node].values}

    def next_results(self, count=3):
        start = len(self.results) + 1
        self.wait(lambda: len(self.results) >= start + count)
        return self.results[start : start + count]

    def wait_healthy(self):
        self.wait(lambda: self.message() == "OK" and self.results and self.results[-1].seen)

    def _diagnose(self, report):
        self.statuses.update({each.name: each for each in report.status})

    def _run(self):
        clock, rng = self.harness.node.create_publisher(Clock, "/clock", 1), np.random.default_rng(0)
        while not self._stop.wait(0.1):
            if self.paused:
                continue
            now_s = self.time_s + 0.1 if self.sim_time and self.time_s else time.time()
            run_m, self.time_s = self.speed_m_s * (now_s - (self.time_s or now_s)), now_s
            self.position = displace(
                *self.position, run_m * math.sin(self.course_rad), run_m * math.cos(self.course_rad)
            )
            clock.publish(Clock(clock=Time(nanoseconds=round(now_s * 1e9)).to_msg()))
            image = self.image.copy()
            image[0, :8] = 0 if self.frozen else rng.integers(256, size=(8, 3))
            for topic, message in {
                "imu": types.imu_message(now_s, self.shot.attitude),
                "fix": types.fix_message(now_s, *self.position),
                "camera_info": types.camera_info_message(now_s, vessel.stated_camera()),
                "image_raw": types.image_message(now_s, image),
            }.items():
                if self.spoil.get(topic, lambda _: None)(message) is not False:
                    self.send(topic, message)
