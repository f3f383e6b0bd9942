"""overlay_node: detections and frames in; a picture, markers and a point cloud out, each only while listened to."""

import time
from collections import deque
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from sensor_msgs.msg import CompressedImage, Image, PointCloud2
from std_msgs.msg import Header
from visualization_msgs.msg import MarkerArray

from vision_chart_assoc.diagnostics.findings import Finding, UnusableError
from vision_chart_assoc.drawing.overlay import draw_overlay
from vision_chart_assoc.messages import read_objects, read_result, stamp_of
from vision_chart_assoc.results import Agreement, FrameResult, PositionCheck, PositionSource
from vision_chart_assoc.ros import standard_messages
from vision_chart_assoc.ros.adaptive_subscription import AdaptiveSubscription
from vision_chart_assoc.ros.base_node import BaseNode, message_type, run
from vision_chart_assoc.sensors.health import SILENCE_S
from vision_chart_assoc.sensors.images import decode_image
from vision_chart_assoc.sensors.roles import Role, configured_topics
from vision_chart_assoc.sensors.routes import hull_pose
from vision_chart_assoc.sensors.transforms import TransformTree

_FRAMES_KEPT = 10
_SAME_MOMENT_S = 0.12
_WARNING_PERIOD_S = 0.5


class OverlayNode(BaseNode):
    def __init__(self) -> None:
        super().__init__("overlay_node")
        camera = self.config.camera_name(self.given["camera"])
        prefix = self.config.output_prefix(camera)
        self._full = self.create_publisher(Image, f"{prefix}/overlay", 1)
        self._radio = self.create_publisher(CompressedImage, f"{prefix}/overlay/compressed", 1)
        self._markers = self.create_publisher(MarkerArray, f"{prefix}/markers", 1)
        self._points = self.create_publisher(PointCloud2, f"{prefix}/points", 1)
        self._frames: deque[Any] = deque(maxlen=_FRAMES_KEPT)
        self._to_mark: Any = None
        self._to_draw: deque[Any] = deque(maxlen=_FRAMES_KEPT)
        self._radio_sent_s = 0.0
        self._frame_arrived_s = 0.0
        self._warned_s = 0.0
        self._detections_arrived_s = self.now_s()
        self.ticks.append(self._check_subscribers)
        self._camera = AdaptiveSubscription(
            self, Role.IMAGE, self.config.cameras[camera].topic, self._receive_frame, wanted=False
        )
        self.create_subscription(
            message_type("vision_chart_assoc/msg/BuoyDetectionArray"),
            f"{prefix}/detections",
            self._receive_detections,
            1,
        )
        self._marker_frame = self.config.overlay.marker_frame or self.config.base_frame
        self._tree = TransformTree()
        self._no_markers: Finding | None = None
        roles = (Role.TRANSFORMS, Role.JOINTS) if self._marker_frame != self.config.base_frame else ()
        topics = configured_topics(self.config, camera)
        self._transforms = [
            AdaptiveSubscription(self, role, topics[role], partial(self._receive_transforms, role)) for role in roles
        ]
        self._obstacles: deque[Any] = deque(maxlen=_FRAMES_KEPT)
        self._check = PositionCheck()
        for topic, kind, callback in (
            ("obstacles", "ObstacleArray", self._receive_obstacles),
            ("status", "MarkStatusArray", self._receive_status),
        ):
            self.create_subscription(message_type(f"vision_chart_assoc/msg/{kind}"), f"{prefix}/{topic}", callback, 1)

    def work(self) -> None:
        if self._to_mark is not None:
            self._publish_markers(self._to_mark)
            self._to_mark = None
        for detections in reversed(self._to_draw):
            stamp_s = stamp_of(detections)
            frame = next((each for each in reversed(self._frames) if stamp_of(each) == stamp_s), None)
            if frame:
                self._to_draw.clear()
                self._publish_pictures(frame, self._result(detections))
                break

    def condition(self) -> tuple[Sequence[Finding], Mapping[str, object]]:
        findings = [self._no_markers] if self._no_markers else []
        for subscription in self._transforms:
            findings += subscription.ignored()
        return findings, {"drawing": self._camera.wanted}

    def _result(self, detections: Any) -> FrameResult:
        """The obstacles come just after their detections, so those of the frame before may have to do."""
        stamp_s = stamp_of(detections)
        nearest = min(self._obstacles, key=lambda each: abs(stamp_of(each) - stamp_s), default=None)
        result = replace(read_result(detections), check=self._check)
        if nearest is None or abs(stamp_of(nearest) - stamp_s) >= _SAME_MOMENT_S:
            return result
        return replace(result, obstacles=read_objects(nearest.obstacles), has_bearings=nearest.valid)

    def _receive_transforms(self, role: Role, message: Any) -> None:
        self._tree.add(role, message, self.now_s())

    def _receive_obstacles(self, obstacles: Any) -> None:
        self._obstacles.append(obstacles)

    def _receive_status(self, status: Any) -> None:
        self._check = PositionCheck(Agreement(status.position_check), source=PositionSource(status.position_source))

    def _receive_detections(self, detections: Any) -> None:
        self._to_mark = detections
        self._detections_arrived_s = self.now_s()
        if self._camera.wanted:
            self._to_draw.append(detections)

    def _receive_frame(self, frame: Any) -> None:
        self._frames.append(frame)
        self._frame_arrived_s = self.now_s()

    def _check_subscribers(self) -> None:
        self._camera.wanted = bool(self._full.get_subscription_count() or self._radio.get_subscription_count())
        if not self._camera.wanted:
            self._frames.clear()
        now_s = self.now_s()
        self._detections_arrived_s = self._detections_arrived_s or now_s
        # A screen that kept its last boxes would look like a working one.
        if (
            self._frames
            and now_s - self._detections_arrived_s > SILENCE_S
            and abs(now_s - self._warned_s) > _WARNING_PERIOD_S
        ):
            self._warned_s = now_s
            cause = (
                "The camera has stopped, and this picture is old"
                if now_s - self._frame_arrived_s > SILENCE_S
                else "associator_node is silent"
            )
            self._publish_pictures(self._frames[-1], FrameResult(0.0, f"{cause}."))

    def _publish_markers(self, detections: Any) -> None:
        header = Header(stamp=detections.header.stamp, frame_id=self._marker_frame)
        stamp_s = stamp_of(detections) or self.now_s()
        try:
            hull = hull_pose(self._tree, self.config.base_frame, self._marker_frame, stamp_s)
        except UnusableError as error:
            self._no_markers = replace(error.finding, detail=f"{error.finding.detail}, so no markers are published")
            return
        self._no_markers = None
        for publisher, build in (
            (self._markers, standard_messages.marker_array),
            (self._points, standard_messages.point_cloud),
        ):
            if publisher.get_subscription_count():
                publisher.publish(build(self._result(detections), header, hull))

    def _publish_pictures(self, frame: Any, result: FrameResult) -> None:
        settings = self.config.overlay
        wall_s = time.monotonic()
        full = self._full.get_subscription_count()
        radio = self._radio.get_subscription_count() and wall_s - self._radio_sent_s >= 1 / settings.radio_rate_hz
        if not (full or radio):
            return
        with suppress(UnusableError):  # The associator reports such a frame.
            image = decode_image(frame)
            if full:
                self._full.publish(standard_messages.image_message(draw_overlay(image, result), frame.header))
            if radio:
                self._radio_sent_s = wall_s
                small = draw_overlay(image, result, settings.radio_width_px)
                self._radio.publish(standard_messages.jpeg_message(small, frame.header, settings.radio_quality))


def main() -> None:
    run(OverlayNode)


if __name__ == "__main__":
    main()
