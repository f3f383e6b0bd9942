"""Everything that associator_node publishes."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from rclpy.node import Node

from vision_chart_assoc import messages
from vision_chart_assoc.results import ALERTS, FrameResult
from vision_chart_assoc.ros.base_node import LATCHED, make, message_type
from vision_chart_assoc.ros.standard_messages import detection_2d_array, image_message

_STATUS_PERIOD_S = 0.45


class Outputs:
    def __init__(self, node: Node, prefix: str) -> None:
        def publisher(topic: str, type_name: str, qos: Any = 10) -> Any:
            """None if the message's package is not installed."""
            type_ = message_type(type_name)
            return node.create_publisher(type_, f"{prefix}/{topic}", qos) if type_ else None

        self.detections = publisher("detections", "vision_chart_assoc/msg/BuoyDetectionArray")
        self._obstacles = publisher("obstacles", "vision_chart_assoc/msg/ObstacleArray")
        self._status = publisher("status", "vision_chart_assoc/msg/MarkStatusArray", LATCHED)
        self._bias = publisher("sensor_bias", "vision_chart_assoc/msg/SensorBias")
        self._fix = publisher("visual_fix", "sensor_msgs/msg/NavSatFix")
        self._detections_2d = publisher("detections_2d", "vision_msgs/msg/Detection2DArray")
        self._mask = publisher("mask", "sensor_msgs/msg/Image", 1)
        self._status_sent_s = -math.inf
        self._verdict_sent: object = None

    def publish(self, result: FrameResult, header: Any, now_s: float, mask: Callable[[], np.ndarray | None]) -> None:
        self.detections.publish(messages.result_message(make, result, header))
        self._obstacles.publish(messages.obstacles_message(make, result, header))
        if self._detections_2d and self._detections_2d.get_subscription_count():
            self._detections_2d.publish(detection_2d_array(result, header))
        self.publish_status(result, header, now_s)
        if self._mask.get_subscription_count():
            segmentation = mask()
            if segmentation is not None:
                self._mask.publish(image_message(segmentation, header))

    def publish_status(self, result: FrameResult, header: Any, now_s: float) -> None:
        """About twice a second, and at once if the verdict has changed."""
        alerts = {(each.mark.id, each.status) for each in result.reports if each.status in ALERTS}
        verdict = result.valid, result.check.agreement, result.check.source, alerts
        if verdict == self._verdict_sent and abs(now_s - self._status_sent_s) <= _STATUS_PERIOD_S:
            return
        self._verdict_sent = verdict
        self._status_sent_s = now_s
        self._status.publish(messages.status_message(make, result, header))
        self._fix.publish(messages.visual_fix_message(make, result, header))
        if result.bias:
            self._bias.publish(messages.bias_message(make, result.bias, header))
