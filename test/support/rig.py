"""A vessel's sensors, published in real time, with a switch for each fault."""

import logging
import math
import threading
import time

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.time import Time
from rosgraph_msgs.msg import Clock

from vision_chart_assoc.geometry.geodesy import displace
from vision_chart_assoc.messages import read_result
from vision_chart_assoc.recordings import types
from vision_chart_assoc.ros.base_node import message_type
from vision_chart_assoc.simulation.voyages import vessel

PATIENCE_S = 120
"""Only a test that fails waits this long. None depends on how fast the machine is."""
BEST_EFFORT = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)

_PERIOD_S = 0.1
_log = logging.getLogger(__name__)


class Rig:
    def __init__(self, harness, shot, sim_time=False):
        """With `sim_time`, the clock runs only as fast as the frames are answered."""
        self.harness = harness
        self.shot = shot
        self.results = []
        self.statuses = {}
        self.time_s = None
        self._sim_time = sim_time
        self._publishers = {}
        self._renamed = {}
        self._subscriptions = []
        self._rng = np.random.default_rng(0)
        self._lock = threading.RLock()
        self._stop = threading.Event()
        self._clock = harness.node.create_publisher(Clock, "/clock", 1)
        harness.node.create_subscription(DiagnosticArray, "/diagnostics", self._diagnose, 50)
        detections = message_type("vision_chart_assoc/msg/BuoyDetectionArray")
        harness.node.create_subscription(detections, "buoys/detections", self._receive, 10)
        self.mend()
        self._thread = threading.Thread(target=self._run)
        self._thread.start()

    def mend(self):
        """Undoes all that a test may have done, even one that failed half way."""
        with self._lock:
            self.spoil = {}
            """By topic: changes a message, or returns False to withhold it."""
            self.image = self.shot.image
            self.position = self.shot.position
            self.frozen = False
            self.course_rad = 0.0
            self.speed_m_s = 0.0
            self._paused = False
            self._error = None
            for topic in list(self._renamed):
                self.republish(topic)
            self._renamed = {}
        self.stop_listening()

    def close(self):
        self._stop.set()
        self._thread.join()

    def pause(self):
        with self._lock:
            self._paused = True

    def resume(self, jump_s):
        with self._lock:
            self.time_s += jump_s
            self._paused = False

    def move(self, east_m, north_m):
        with self._lock:
            self.position = displace(*self.position, east_m, north_m)

    def listen(self, topic, type_name, qos=10):
        """Returns a list, which grows as messages arrive."""
        heard = []
        self._subscriptions.append(
            self.harness.node.create_subscription(message_type(type_name), topic, heard.append, qos)
        )
        return heard

    def stop_listening(self):
        while self._subscriptions:
            self._between_callbacks(self.harness.node.destroy_subscription, self._subscriptions.pop())

    def send(self, topic, message):
        """A message that DDS will not take is lost, as a driver's would be. Send again until it has had its effect."""
        with self._lock:
            if topic not in self._publishers:
                name, qos = self._renamed.get(topic, (topic, 10))
                self._publishers[topic] = self.harness.node.create_publisher(
                    message_type(message.__msgtype__), name, qos
                )
            _publish(self._publishers[topic], types.serialise(message))

    def republish(self, topic, name=None, qos=10):
        """Drops the topic's publisher. The next message makes a new one."""
        with self._lock:
            self._renamed[topic] = (name or topic, qos)
            if topic in self._publishers:
                self._between_callbacks(self.harness.node.destroy_publisher, self._publishers.pop(topic))

    def wait(self, condition):
        """Returns the first true value of `condition()`."""
        value = None

        def holds():
            nonlocal value
            if self._error:
                raise self._error
            value = condition()
            return value

        assert self.harness.wait_until(holds, PATIENCE_S), {name: each.message for name, each in self.statuses.items()}
        return value

    def message(self, node="associator_node"):
        return self.statuses[node].message if node in self.statuses else ""

    def facts(self, node="associator_node"):
        self.wait(lambda: node in self.statuses)
        return {each.key: each.value for each in self.statuses[node].values}

    def next_results(self, count=3):
        start = len(self.results) + 1
        self.wait(lambda: len(self.results) >= start + count)
        return self.results[start : start + count]

    def wait_for_results(self, condition, count=1):
        """The first `count` new results in a row that all meet `condition`.

        On a busy machine an input is late now and then, and the node rightly calls that frame invalid.
        """
        start = len(self.results) + 1

        def run_of_results():
            nonlocal start
            while len(run := self.results[start : start + count]) == count:
                if all(map(condition, run)):
                    return run
                start += 1
            return None

        return self.wait(run_of_results)

    def wait_healthy(self):
        self.wait(lambda: self.message() == "OK" and self.results and self.results[-1].seen)

    def _between_callbacks(self, destroy, entity):
        """To destroy what the executor is about to wait on would end its thread."""
        task = self.harness.node.executor.create_task(destroy, entity)
        assert self.harness.wait_until(task.done, PATIENCE_S)

    def _diagnose(self, report):
        self.statuses = {**self.statuses, **{each.name: each for each in report.status}}

    def _receive(self, message):
        self.results.append(read_result(message))

    def _run(self):
        while not self._stop.wait(_PERIOD_S):
            answers = len(self.results)
            with self._lock:
                try:
                    if not self._paused:
                        self._tick()
                except Exception as error:  # It fails the test that is waiting, and no later one.
                    self._error = error
            deadline_s = time.monotonic() + 1
            while self._sim_time and len(self.results) == answers and time.monotonic() < deadline_s:
                time.sleep(0.01)

    def _tick(self):
        now_s = self.time_s + _PERIOD_S if self._sim_time and self.time_s else time.time()
        run_m = self.speed_m_s * (now_s - (self.time_s or now_s))
        self.time_s = now_s
        self.move(run_m * math.sin(self.course_rad), run_m * math.cos(self.course_rad))
        _publish(self._clock, Clock(clock=Time(nanoseconds=round(now_s * 1e9)).to_msg()))
        image = self.image.copy()
        image[0, :8] = 0 if self.frozen else self._rng.integers(256, size=(8, 3))
        for topic, message in {
            "imu": types.imu_message(now_s, self.shot.attitude),
            "fix": types.fix_message(now_s, *self.position),
            "camera_info": types.camera_info_message(now_s, vessel.stated_camera()),
            "image_raw": types.image_message(now_s, image),
        }.items():
            if self.spoil.get(topic, lambda _: None)(message) is not False:
                self.send(topic, message)


def _publish(publisher, message):
    try:
        publisher.publish(message)
    except rclpy_implementation.RCLError as error:
        _log.warning("A message on %s was lost: %s", publisher.topic_name, error)
