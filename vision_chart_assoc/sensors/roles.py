"""The inputs: which message types can play each, and which topic the config gives it."""

import posixpath
import re
from enum import Enum

from vision_chart_assoc.configuration.schema import CameraConfig, VesselConfig


class Role(str, Enum):
    IMAGE = "image"
    CAMERA_INFO = "camera_info"
    IMU = "imu"
    HEADING = "heading"
    FIX = "fix"
    TRANSFORMS = "tf_static"
    JOINTS = "tf"
    MARKS = "chart/buoys"
    NMEA = "nmea"


TYPES = {
    Role.IMAGE: ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage"),
    Role.CAMERA_INFO: ("sensor_msgs/msg/CameraInfo",),
    Role.IMU: ("sensor_msgs/msg/Imu",),
    Role.HEADING: ("geometry_msgs/msg/QuaternionStamped", "std_msgs/msg/Float64", "sensor_msgs/msg/Imu"),
    Role.FIX: ("sensor_msgs/msg/NavSatFix", "gps_msgs/msg/GPSFix", "gps_common/msg/GPSFix"),
    Role.TRANSFORMS: ("tf2_msgs/msg/TFMessage",),
    Role.JOINTS: ("tf2_msgs/msg/TFMessage",),
    Role.MARKS: ("vision_chart_assoc/msg/BuoyArray",),
    Role.NMEA: ("std_msgs/msg/String", "nmea_msgs/msg/Sentence"),
}
OUR_OWN = r"buoys/(overlay|mask|visual_fix)"
"""Outputs that have the types of inputs."""
SETTINGS = {
    Role.IMAGE: "cameras.<name>.topic",
    Role.CAMERA_INFO: "cameras.<name>.info_topic",
    Role.IMU: "imu.topic",
    Role.HEADING: "heading.topic",
    Role.FIX: "gnss.topic",
    Role.NMEA: "chart.nmea_topic",
}


def configured_topics(config: VesselConfig, camera: str) -> dict[Role, str]:
    chosen = config.cameras[camera]
    return {
        Role.IMAGE: chosen.topic,
        Role.CAMERA_INFO: chosen.info_topic or info_topic_beside(chosen.topic),
        Role.IMU: config.imu.topic,
        Role.HEADING: config.heading.topic,
        Role.FIX: config.gnss.topic,
        Role.TRANSFORMS: "/tf_static",
        Role.JOINTS: "/tf",
        Role.MARKS: "chart/buoys",
        Role.NMEA: config.chart.nmea_topic,
    }


def info_topic_beside(image_topic: str) -> str:
    return posixpath.join(posixpath.dirname(image_topic.removesuffix("/compressed")), "camera_info")


def is_rectified(camera: CameraConfig, image_topic: str) -> bool:
    """As the config says, or else by image_proc's naming, such as `image_rect_color` or `rect/image`."""
    if camera.rectified is not None:
        return camera.rectified
    return bool(re.search(r"(^|[/_])rect(ified)?([/_]|$)", image_topic))
