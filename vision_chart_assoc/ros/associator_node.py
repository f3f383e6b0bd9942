"""associator_node: sensor messages in, named marks out."""

import time
import traceback
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from rclpy.qos import DurabilityPolicy

from vision_chart_assoc.diagnostics.findings import Fault, Finding
from vision_chart_assoc.messages import header, read_named_ids, stamp_of
from vision_chart_assoc.pipeline import Pipeline
from vision_chart_assoc.results import FrameResult
from vision_chart_assoc.ros.adaptive_subscription import AdaptiveSubscription
from vision_chart_assoc.ros.base_node import BaseNode, make, message_type, run
from vision_chart_assoc.ros.frame_loss import FrameLoss
from vision_chart_assoc.ros.outputs import Outputs
from vision_chart_assoc.sensors.roles import Role, configured_topics

_SILENT = (Fault.MISSING, Fault.STALE)
_RESULT_STANDS_S = 1.6
"""With the wait for the next tick, a result is withdrawn within 2 s of its frame."""


class AssociatorNode(BaseNode):
    def __init__(self) -> None:
        super().__init__("associator_node")
        camera = self.config.camera_name(self.given["camera"])
        self._pipeline = Pipeline(self.config, camera)
        self._pending_frame: tuple[Any, float] | None = None
        """The newest unprocessed image message, and when it arrived."""
        self._frame_arrived_s: float | None = None
        self._frame_id = ""
        self._loss = FrameLoss()
        self._crash = ""
        self._result = FrameResult(0.0)
        self._busy_s = 0.0
        self._processed = 0

        prefix = self.config.output_prefix(camera)
        self._outputs = Outputs(self, prefix)
        self.create_subscription(message_type("std_msgs/msg/Empty"), f"{prefix}/reset", self._reset, 1)
        for other in self.config.cameras.keys() - {camera}:
            detections_topic = f"{self.config.output_prefix(other)}/detections"
            self.create_subscription(self._outputs.detections.msg_type, detections_topic, self._receive_other_camera, 1)
        self.ticks += [self._check_for_frames, self._check_for_joints]
        topics = configured_topics(self.config, camera)
        self._inputs: dict[Role, AdaptiveSubscription] = {
            role: AdaptiveSubscription(self, role, topics[role], partial(self._receive, role))
            for role in Role
            if role is not Role.NMEA
        }
        self._pipeline.inputs.lens.topic = self._inputs[Role.IMAGE].topic
        self.get_logger().info(", ".join(f"{name}: {value}" for name, value in self._pipeline.facts().items()))

    def work(self) -> None:
        if self._pending_frame is None:
            return
        frame, arrived_s = self._pending_frame
        self._pending_frame = None
        began_s = time.perf_counter()
        try:
            self._result = self._pipeline.process(frame, arrived_s)
            self._crash = ""
        except Exception as error:  # One frame that trips a bug must not stop the node.
            if not self._crash:
                self.get_logger().error(traceback.format_exc())
            self._crash = repr(error)
            self._result = self._pipeline.invalidate(stamp_of(frame), Finding(Fault.CRASH, Role.IMAGE, self._crash))
        self._outputs.publish(self._result, frame.header, arrived_s, self._pipeline.mask)
        self._busy_s = time.perf_counter() - began_s
        self._processed += 1
        self._loss.add_frame(arrived_s, stamp_of(frame), self._busy_s)

    def condition(self) -> tuple[Sequence[Finding], Mapping[str, object]]:
        now_s = self.now_s()
        findings = [Finding(Fault.CRASH, Role.IMAGE, self._crash)] if self._crash else []
        for finding in self._pipeline.findings(now_s):
            if finding.role and finding.fault in _SILENT:
                finding = self._inputs[finding.role].explain(finding)
            findings.append(finding)
        for role in (Role.HEADING, Role.TRANSFORMS, Role.JOINTS):
            findings += self._inputs[role].ignored()
        if self._inputs[Role.IMAGE].best_effort and (shortfall := self._loss.shortfall(now_s)):
            findings.append(Finding(Fault.LOSS, Role.IMAGE, shortfall))
        for subscriber in self.get_subscriptions_info_by_topic(self._outputs.detections.topic_name):
            if subscriber.qos_profile.durability == DurabilityPolicy.TRANSIENT_LOCAL:
                findings.append(Finding(Fault.QOS, None, f"{subscriber.node_name} asks for transient-local detections"))
        return findings, {
            **self._pipeline.facts(),
            "frames processed": self._processed,
            "frame rate (Hz)": f"{self._loss.rate_hz(now_s):.1f}",
            "last frame (ms)": f"{self._busy_s * 1000:.1f}",
            "marks identified": f"{len(self._result.seen)} of {len(self._result.detections)}",
        }

    def _check_for_frames(self) -> None:
        """The status is latched, and would otherwise go on saying what the last frame showed."""
        now_s = self.now_s()
        if self._frame_arrived_s is None:
            cause = Finding(Fault.MISSING, Role.IMAGE, "nothing has arrived")
        else:
            silent_s = abs(now_s - self._frame_arrived_s)
            if silent_s <= _RESULT_STANDS_S:
                return
            cause = Finding(Fault.STALE, Role.IMAGE, f"nothing has arrived for {silent_s:.0f} s")
        self._result = self._pipeline.invalidate(now_s, cause)
        self._outputs.publish_status(self._result, header(make, now_s, self._frame_id), now_s)

    def _check_for_joints(self) -> None:
        self._inputs[Role.JOINTS].wanted = self._pipeline.inputs.mounts.need_joints

    def _reset(self, _: Any) -> None:
        self._pipeline.reset()
        self.get_logger().info("The tracks, the biases and the alerts are reset.")

    def _receive_other_camera(self, detections: Any) -> None:
        self._pipeline.seen_elsewhere(read_named_ids(detections))

    def _receive(self, role: Role, message: Any) -> None:
        now_s = self.now_s()
        if role is Role.IMAGE:
            self._pending_frame = message, now_s
            self._frame_arrived_s = now_s
            self._frame_id = message.header.frame_id
            return
        if role is Role.CAMERA_INFO:
            self._loss.add_camera_info(now_s)
        self._pipeline.receive(role, message, now_s)


def main() -> None:
    run(AssociatorNode)


if __name__ == "__main__":
    main()
