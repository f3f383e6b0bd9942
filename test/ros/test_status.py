"""associator_node in this process, on a clock that the test sets, to check when its status is published."""

from dataclasses import replace

import numpy as np
import pytest

from vision_chart_assoc.cli.options import has_ros

if not has_ros():
    pytest.skip("ROS or the built workspace is absent", allow_module_level=True)

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions

from vision_chart_assoc import messages
from vision_chart_assoc.chart.mark import Mark
from vision_chart_assoc.pipeline import Step
from vision_chart_assoc.results import (
    Agreement,
    Detection,
    FrameResult,
    MarkReport,
    PositionCheck,
    PositionSource,
    Status,
)
from vision_chart_assoc.ros.associator_node import AssociatorNode
from vision_chart_assoc.ros.base_node import LATCHED, make, message_type
from vision_chart_assoc.ros.harness.node_harness import NodeHarness
from vision_chart_assoc.ros.standard_messages import image_message
from vision_chart_assoc.sensors.roles import Role

from support.rig import PATIENCE_S

NAMED, REMEMBERED, ABSENT = (Mark(name, 42.0, -71.0) for name in ("named", "remembered", "absent"))
HEALTHY = FrameResult(
    0.0,
    detections=(Detection(NAMED, Status.SEEN, 100, 0, box=(1, 2, 3, 4)), Detection(REMEMBERED, Status.UNSEEN, 100, 0)),
    reports=(MarkReport(NAMED, Status.SEEN), MarkReport(REMEMBERED, Status.SEEN), MarkReport(ABSENT, Status.MISSING)),
    check=PositionCheck(Agreement.AGREES, 3, (42.0, -71.0), (4, 0, 0, 4), 1.0, PositionSource.GNSS),
)


class Bench:
    """The tracker's answers are scripted, and what the node publishes is kept."""

    def __init__(self, node, harness):
        self.node = node
        self.harness = harness
        self.time_s = 100.0
        self.statuses = []
        self.fixes = []
        node.now_s = lambda: self.time_s
        node._outputs._status.publish = self.statuses.append
        node._outputs._fix.publish = self.fixes.append

    def frame(self, after_s, result=HEALTHY):
        """A `result` of None crashes the pipeline."""

        def track(*_):
            if result is None:
                raise ZeroDivisionError
            return Step(result, None)

        self.time_s += after_s
        self.node._pipeline._track = track
        header = messages.header(make, self.time_s, "camera")
        self.node._receive(Role.IMAGE, image_message(np.zeros((4, 4, 3), np.uint8), header))
        self.node.work()

    def idle(self, seconds):
        for _ in range(round(seconds / 0.2)):
            self.time_s += 0.2
            self.node._tick()

    def assert_withdrawn(self, reason):
        status = self.statuses[-1]
        assert (status.valid, status.position_check, status.position_source) == (
            False,
            status.UNCHECKED,
            status.SOURCE_NONE,
        )
        assert status.reason.startswith(reason)
        assert [(each.buoy.id, each.status) for each in status.marks] == [("absent", Status.MISSING)]
        assert self.fixes[-1].status.status == -1
        _, facts = self.node.condition()
        assert (facts["position check"], facts["position from"], facts["marks identified"]) == (
            "unchecked",
            "none",
            "0 of 0",
        )


@pytest.fixture
def bench(tmp_path):
    (tmp_path / "two.yaml").write_text("cameras: {bow: {}, stern: {topic: aft/image_raw}}")
    arguments = ["--ros-args", "-p", f"config:={tmp_path / 'two.yaml'}", "-p", "camera:=bow"]
    with NodeHarness() as harness:
        rclpy.init(args=arguments, signal_handler_options=SignalHandlerOptions.NO)
        try:
            node = AssociatorNode()
            yield Bench(node, harness)
            node.destroy_node()
        finally:
            rclpy.shutdown()


def test_the_status_is_withdrawn_within_two_seconds_of_the_last_frame_and_goes_on(bench):
    bench.idle(0.2)
    assert not bench.statuses[-1].valid and bench.statuses[-1].reason.startswith("image: missing")
    bench.frame(0.1)
    bench.idle(1.2)
    assert bench.statuses[-1].valid and bench.fixes[-1].status.status == 0
    bench.idle(0.6)
    bench.assert_withdrawn("image: stale")
    sent = len(bench.statuses)
    bench.idle(6)
    assert len(bench.statuses) == len(bench.fixes) == sent + 10
    assert messages.stamp_of(bench.statuses[-1]) == pytest.approx(bench.time_s, abs=0.5)
    bench.assert_withdrawn("image: stale")
    bench.frame(0.01)
    assert bench.statuses[-1].valid


def test_a_crash_withdraws_the_status_at_once_and_keeps_the_alerts(bench):
    bench.frame(0.1)
    for after_s in (0.01, 0.5, 0.5):
        sent = len(bench.statuses)
        bench.frame(after_s, None)
        assert len(bench.statuses) == sent + 1
        bench.assert_withdrawn("image: crash")


def test_only_a_status_that_has_not_changed_is_throttled(bench):
    changed = [
        replace(HEALTHY, check=replace(HEALTHY.check, agreement=Agreement.GNSS_WRONG)),
        replace(HEALTHY, check=replace(HEALTHY.check, source=PositionSource.MARKS)),
        replace(HEALTHY, reports=()),
        replace(HEALTHY, reason="imu: stale"),
    ]
    for result in changed:
        for each in (HEALTHY, HEALTHY, result, result):
            bench.frame(0.01, each)
    assert len(bench.statuses) == 2 * len(changed)


def test_only_what_another_camera_names_in_a_valid_frame_is_a_sighting(bench):
    sightings = []
    bench.node._pipeline.seen_elsewhere = sightings.append
    header = messages.header(make, 1.0)
    stern = bench.harness.node
    status = stern.create_publisher(
        message_type("vision_chart_assoc/msg/MarkStatusArray"), "stern/buoys/status", LATCHED
    )
    status.publish(messages.status_message(make, HEALTHY, header))
    detections = stern.create_publisher(bench.node._outputs.detections.msg_type, "stern/buoys/detections", 10)
    executor = SingleThreadedExecutor()
    executor.add_node(bench.node)

    def send_until_heard(result, expected):
        def is_heard():
            detections.publish(messages.result_message(make, result, header))
            executor.spin_once(0.05)
            return expected in sightings

        return bench.harness.wait_until(is_heard, PATIENCE_S)

    assert send_until_heard(replace(HEALTHY, reason="imu: stale"), [])
    assert not any(sightings)
    assert send_until_heard(HEALTHY, ["named"])
    assert {mark_id for each in sightings for mark_id in each} == {"named"}
