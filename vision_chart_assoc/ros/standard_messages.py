"""Results as ROS's standard messages: images, markers, point clouds and 2D detections."""

import array
import math
from typing import Any

import cv2
import numpy as np
from geometry_msgs.msg import Point, Vector3
from sensor_msgs.msg import CompressedImage, Image, PointCloud2, PointField
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from vision_chart_assoc.drawing.style import CRAFT, WARNING, colour_of
from vision_chart_assoc.results import ALERTS, Detection, FrameResult, Object, Status
from vision_chart_assoc.ros.base_node import make

_POINT_FIELDS = ("x", "y", "z", "score", "rgb")
_LIFETIME_S = 2
"""A marker that outlived the node would look like a live one."""


def image_message(image: np.ndarray, header: Header) -> Image:
    (height, width), encoding = image.shape[:2], "bgr8" if image.ndim == 3 else "mono8"
    return Image(header=header, height=height, width=width, encoding=encoding, step=image[0].size, data=_bytes(image))


def jpeg_message(image: np.ndarray, header: Header, quality: int) -> CompressedImage:
    jpeg = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
    return CompressedImage(header=header, format="bgr8; jpeg compressed bgr8", data=_bytes(jpeg))


def marker_array(result: FrameResult, header: Header) -> MarkerArray:
    """Solid for what is seen, faint for what is expected, and a sphere for a virtual aid. Far ones are drawn larger."""
    markers = [Marker(header=header, action=Marker.DELETEALL)]

    def add(
        space: str,
        type_: int,
        at: tuple[float, ...],
        size: tuple[float, ...],
        colour: tuple[float, ...],
        text: str = "",
    ) -> None:
        marker = Marker(header=header, ns=space, id=len(markers), type=type_, text=text)
        marker.pose.position = Point(**dict(zip("xyz", map(float, at), strict=True)))
        marker.scale = Vector3(**dict(zip("xyz", map(float, size), strict=True)))
        marker.color = ColorRGBA(**dict(zip("rgba", map(float, colour), strict=True)))
        marker.lifetime.sec = _LIFETIME_S
        markers.append(marker)

    add("vessel", Marker.ARROW, (-6, 0, 0), (14, 4, 2), (1, 1, 1, 1))
    if not result.valid:
        add("state", Marker.TEXT_VIEW_FACING, (60, 0, 20), (0, 0, 10), (1, 0.2, 0.2, 1), "NO MARKS ARE BEING NAMED")
    for each in result.detections:
        (x, y), size, (blue, green, red) = _place(result, each), 3 + each.range_m / 80, colour_of(each.mark)
        alpha = 1.0 if each.has_box or each.status in ALERTS else 0.35
        shape = Marker.SPHERE if each.status is Status.VIRTUAL else Marker.CYLINDER
        add(
            each.status.name.lower(),
            shape,
            (x, y, size),
            (size, size, 2 * size),
            (red / 255, green / 255, blue / 255, alpha),
        )
        text = each.mark.label + f" ({each.status.words})" * (each.status in (Status.VIRTUAL, *ALERTS))
        add("names", Marker.TEXT_VIEW_FACING, (x, y, 3.2 * size), (0, 0, size * 1.2), (1, 1, 1, alpha), text)
    for thing in (*result.obstacles, *(each for each in result.unnamed if each.uncharted)):
        if not math.isnan(thing.range_m):
            (x, y), size, colour = _place(result, thing), 3 + thing.range_m / 80, WARNING if thing.uncharted else CRAFT
            space, rgb = "uncharted" if thing.uncharted else "obstacles", (part / 255 for part in colour[::-1])
            add(space, Marker.CUBE, (x, y, size / 2), (size,) * 3, (*rgb, 1))
    return MarkerArray(markers=markers)


def point_cloud(result: FrameResult, header: Header) -> PointCloud2:
    """The identified marks that are on station, at their charted positions."""
    marks = [each for each in result.seen if each.status is Status.SEEN]
    points = np.zeros((len(marks), len(_POINT_FIELDS)), "<f4")
    for row, each in zip(points, marks, strict=True):
        row[:4] = (*_place(result, each), 0, each.score)
        row.view(np.uint8)[16:19] = colour_of(each.mark)
    fields = [
        PointField(name=name, offset=4 * index, datatype=PointField.FLOAT32, count=1)
        for index, name in enumerate(_POINT_FIELDS)
    ]
    step = 4 * len(fields)
    size = {"height": 1, "width": len(points), "point_step": step, "row_step": step * len(points)}
    return PointCloud2(header=header, fields=fields, data=_bytes(points), is_dense=True, **size)


def detection_2d_array(result: FrameResult, header: Header) -> Any:
    """Needs vision_msgs. `id` is the chart id, and `class_id` the name."""
    message = make("vision_msgs/msg/Detection2DArray", header=header)
    for each in result.seen:
        left, top, right, bottom = each.box
        guess = make("vision_msgs/msg/ObjectHypothesisWithPose")
        guess.hypothesis.class_id, guess.hypothesis.score = each.mark.label, float(each.score)
        found = make("vision_msgs/msg/Detection2D", header=header, id=each.mark.id, results=[guess])
        found.bbox.center.position.x, found.bbox.center.position.y = (left + right) / 2, (top + bottom) / 2
        found.bbox.size_x, found.bbox.size_y = float(right - left), float(bottom - top)
        message.detections.append(found)
    return message


def _place(result: FrameResult, detection: Detection | Object) -> tuple[float, float]:
    forward_m, port_m = result.camera_offset_m
    return forward_m + detection.range_m * math.cos(detection.bearing_rad), port_m + detection.range_m * math.sin(
        detection.bearing_rad
    )


def _bytes(pixels: np.ndarray) -> array.array:
    """Given anything else, rclpy checks a field's bytes one at a time."""
    data = array.array("B")
    data.frombytes(pixels.tobytes())
    return data
