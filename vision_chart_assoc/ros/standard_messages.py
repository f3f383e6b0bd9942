"""Results as ROS's standard messages: images, markers, point clouds and 2D detections."""

import array
import math
from typing import Any

import cv2
import numpy as np
from geometry_msgs.msg import Point, Quaternion, Vector3
from sensor_msgs.msg import CompressedImage, Image, PointCloud2, PointField
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from vision_chart_assoc.drawing.style import CRAFT, WARNING, colour_of
from vision_chart_assoc.geometry.attitude import euler_angles, quaternion
from vision_chart_assoc.results import ALERTS, Detection, FrameResult, Object, Status
from vision_chart_assoc.ros.base_node import make

_POINT_FIELDS = ("x", "y", "z", "score", "rgb")
_POINT = np.dtype([("xyz", "<f4", 3), ("score", "<f4"), ("bgr", "u1", 3), ("padding", "u1")])
"""By PCL's convention, `rgb` is declared as a float whose bytes are blue, green and red."""
_LIFETIME_S = 2
"""A marker that outlived the node would look like a live one."""


def image_message(image: np.ndarray, header: Header) -> Image:
    height, width = image.shape[:2]
    encoding = "bgr8" if image.ndim == 3 else "mono8"
    return Image(header=header, height=height, width=width, encoding=encoding, step=image[0].size, data=_bytes(image))


def jpeg_message(image: np.ndarray, header: Header, quality: int) -> CompressedImage:
    jpeg = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
    return CompressedImage(header=header, format="bgr8; jpeg compressed bgr8", data=_bytes(jpeg))


def marker_array(result: FrameResult, header: Header, hull: np.ndarray) -> MarkerArray:
    """Solid for what is seen, faint for what is expected, and a sphere for a virtual aid. Far ones are drawn larger.

    `hull` is the 4x4 pose of the base frame in the header's frame.
    """
    orientation = Quaternion(**dict(zip("xyzw", quaternion(*euler_angles(hull[:3, :3])), strict=True)))
    markers = [Marker(header=header, action=Marker.DELETEALL)]

    def add(
        namespace: str,
        type_: int,
        at: tuple[float, ...],
        size: tuple[float, ...],
        colour: tuple[float, ...],
        text: str = "",
    ) -> None:
        marker = Marker(header=header, ns=namespace, id=len(markers), type=type_, text=text)
        marker.pose.position = Point(**dict(zip("xyz", _moved(hull, at), strict=True)))
        marker.pose.orientation = orientation
        marker.scale = Vector3(**dict(zip("xyz", map(float, size), strict=True)))
        marker.color = ColorRGBA(**dict(zip("rgba", map(float, colour), strict=True)))
        marker.lifetime.sec = _LIFETIME_S
        markers.append(marker)

    add("vessel", Marker.ARROW, (-6, 0, 0), (14, 4, 2), (1, 1, 1, 1))
    if not result.valid:
        add("state", Marker.TEXT_VIEW_FACING, (60, 0, 20), (0, 0, 10), (1, 0.2, 0.2, 1), "NO MARKS ARE BEING NAMED")
    for each in result.detections:
        x, y = _place(result, each)
        size = _marker_size_m(each.range_m)
        alpha = 1.0 if each.has_box or each.status in ALERTS else 0.35
        shape = Marker.SPHERE if each.status is Status.VIRTUAL else Marker.CYLINDER
        add(each.status.name.lower(), shape, (x, y, size), (size, size, 2 * size), _rgba(colour_of(each.mark), alpha))
        text = each.mark.label
        if each.status in (Status.VIRTUAL, *ALERTS):
            text += f" ({each.status.words})"
        add("names", Marker.TEXT_VIEW_FACING, (x, y, 3.2 * size), (0, 0, size * 1.2), (1, 1, 1, alpha), text)
    uncharted = [each for each in result.unnamed if each.uncharted]
    for each_object in (*result.obstacles, *uncharted):
        if math.isnan(each_object.range_m):
            continue
        x, y = _place(result, each_object)
        size = _marker_size_m(each_object.range_m)
        namespace = "uncharted" if each_object.uncharted else "obstacles"
        colour = WARNING if each_object.uncharted else CRAFT
        add(namespace, Marker.CUBE, (x, y, size / 2), (size, size, size), _rgba(colour, 1))
    return MarkerArray(markers=markers)


def point_cloud(result: FrameResult, header: Header, hull: np.ndarray) -> PointCloud2:
    """The identified marks that are on station, at their charted positions. `hull` is as for `marker_array`."""
    marks = [each for each in result.seen if each.status is Status.SEEN]
    points = np.zeros(len(marks), _POINT)
    for point, each in zip(points, marks, strict=True):
        point["xyz"] = _moved(hull, (*_place(result, each), 0))
        point["score"] = each.score
        point["bgr"] = colour_of(each.mark)
    fields = [
        PointField(name=name, offset=4 * index, datatype=PointField.FLOAT32, count=1)
        for index, name in enumerate(_POINT_FIELDS)
    ]
    step = _POINT.itemsize
    size = {"height": 1, "width": len(points), "point_step": step, "row_step": step * len(points)}
    return PointCloud2(header=header, fields=fields, data=_bytes(points), is_dense=True, **size)


def detection_2d_array(result: FrameResult, header: Header) -> Any:
    """Needs vision_msgs. `id` is the chart id, and `class_id` the name."""
    message = make("vision_msgs/msg/Detection2DArray", header=header)
    for each in result.seen:
        left, top, right, bottom = each.box
        result_2d = make("vision_msgs/msg/ObjectHypothesisWithPose")
        result_2d.hypothesis.class_id = each.mark.label
        result_2d.hypothesis.score = float(each.score)
        detection_2d = make("vision_msgs/msg/Detection2D", header=header, id=each.mark.id, results=[result_2d])
        detection_2d.bbox.center.position.x = (left + right) / 2
        detection_2d.bbox.center.position.y = (top + bottom) / 2
        detection_2d.bbox.size_x = float(right - left)
        detection_2d.bbox.size_y = float(bottom - top)
        message.detections.append(detection_2d)
    return message


def _place(result: FrameResult, detection: Detection | Object) -> tuple[float, float]:
    forward_m, port_m = result.camera_offset_m
    x = forward_m + detection.range_m * math.cos(detection.bearing_rad)
    y = port_m + detection.range_m * math.sin(detection.bearing_rad)
    return x, y


def _moved(pose: np.ndarray, point: tuple[float, ...]) -> list[float]:
    return (pose[:3] @ (*point, 1)).tolist()


def _marker_size_m(range_m: float) -> float:
    return 3 + range_m / 80


def _rgba(bgr: tuple[int, int, int], alpha: float) -> tuple[float, float, float, float]:
    blue, green, red = bgr
    return red / 255, green / 255, blue / 255, alpha


def _bytes(pixels: np.ndarray) -> array.array:
    """Given anything else, rclpy checks a field's bytes one at a time."""
    data = array.array("B")
    data.frombytes(pixels.tobytes())
    return data
