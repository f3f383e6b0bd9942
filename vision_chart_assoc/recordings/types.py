"""ROS message types without ROS: building them, and to and from their bytes."""

from functools import cache
from typing import Any

import numpy as np
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from vision_chart_assoc.geometry.attitude import Attitude, quaternion
from vision_chart_assoc.geometry.camera import Camera
from vision_chart_assoc.geometry.view import Mount
from vision_chart_assoc.messages import header
from vision_chart_assoc.util import resources


def _fields(kind: str, names: str) -> str:
    return "".join(f"{kind} {name}\n" for name in names.split())


_GPS_STATUS = (
    "std_msgs/Header header\nuint16 satellites_used\nint32[] satellite_used_prn\nuint16 satellites_visible\n"
    + _fields("int32[]", "satellite_visible_prn satellite_visible_z satellite_visible_azimuth satellite_visible_snr")
    + "int16 status\n"
    + _fields("uint16", "motion_source orientation_source position_source")
)
_GPS_FIX = (
    "std_msgs/Header header\nGPSStatus status\n"
    + _fields("float64", "latitude longitude altitude track speed climb pitch roll dip time gdop pdop hdop vdop tdop")
    + _fields("float64", "err err_horz err_vert err_track err_speed err_climb err_time err_pitch err_roll err_dip")
    + "float64[9] position_covariance\nuint8 position_covariance_type"
)


@cache
def typestore() -> Typestore:
    store = get_typestore(Stores.ROS2_HUMBLE)
    types = get_types_from_msg("std_msgs/Header header\nstring sentence", "nmea_msgs/msg/Sentence")
    for package in ("gps_msgs", "gps_common"):  # Its names in ROS 2 and in ROS 1.
        types.update(get_types_from_msg(_GPS_STATUS, f"{package}/msg/GPSStatus"))
        types.update(get_types_from_msg(_GPS_FIX, f"{package}/msg/GPSFix"))
    for path in resources.MESSAGES.glob("*.msg"):
        types.update(get_types_from_msg(path.read_text(), f"vision_chart_assoc/msg/{path.stem}"))
    store.register(types)
    return store


def make(type_name: str, **fields: Any) -> Any:
    return typestore().types[type_name](**fields)


def serialise(message: Any) -> bytes:
    return bytes(typestore().serialize_cdr(message, message.__msgtype__))


def imu_message(stamp_s: float, attitude: Attitude, frame: str = "imu") -> Any:
    unknown = np.array([-1.0, *[0.0] * 8])  # sensor_msgs/Imu's sign for a value that is not measured.
    zero = make("geometry_msgs/msg/Vector3", x=0.0, y=0.0, z=0.0)
    return make(
        "sensor_msgs/msg/Imu",
        header=header(make, stamp_s, frame),
        orientation=_quaternion(attitude.enu_quaternion()),
        orientation_covariance=np.zeros(9),
        angular_velocity=zero,
        angular_velocity_covariance=unknown,
        linear_acceleration=zero,
        linear_acceleration_covariance=unknown,
    )


def heading_message(stamp_s: float, heading_rad: float) -> Any:
    """In the compass convention."""
    turn = _quaternion(quaternion(0.0, 0.0, heading_rad))
    return make("geometry_msgs/msg/QuaternionStamped", header=header(make, stamp_s), quaternion=turn)


def fix_message(stamp_s: float, lat: float, lon: float, frame: str = "gnss") -> Any:
    return make(
        "sensor_msgs/msg/NavSatFix",
        header=header(make, stamp_s, frame),
        status=make("sensor_msgs/msg/NavSatStatus", status=0, service=1),
        latitude=lat,
        longitude=lon,
        altitude=0.0,
        position_covariance=np.zeros(9),
        position_covariance_type=0,
    )


def image_message(stamp_s: float, image: np.ndarray, frame: str = "camera") -> Any:
    height, width = image.shape[:2]
    layout = {"height": height, "width": width, "encoding": "bgr8", "is_bigendian": 0, "step": width * 3}
    return make("sensor_msgs/msg/Image", header=header(make, stamp_s, frame), data=image.reshape(-1), **layout)


def camera_info_message(stamp_s: float, camera: Camera, frame: str = "camera") -> Any:
    # ROS puts a pixel's centre at a whole number, and this package puts its corner there.
    k = np.array([[camera.fx, 0, camera.cx - 0.5], [0, camera.fy, camera.cy - 0.5], [0, 0, 1]])
    coefficients = 4 if camera.fisheye else 5
    return make(
        "sensor_msgs/msg/CameraInfo",
        header=header(make, stamp_s, frame),
        height=camera.height,
        width=camera.width,
        distortion_model="equidistant" if camera.fisheye else "plumb_bob",
        d=np.array((*camera.distortion, *[0.0] * coefficients)[:coefficients]),
        k=k.ravel(),
        r=np.eye(3).ravel(),
        p=np.column_stack([k, np.zeros(3)]).ravel(),
        binning_x=0,
        binning_y=0,
        roi=make("sensor_msgs/msg/RegionOfInterest", x_offset=0, y_offset=0, height=0, width=0, do_rectify=False),
    )


def transforms_message(stamp_s: float, parent: str, children: dict[str, Mount]) -> Any:
    def link(child: str, mount: Mount) -> Any:
        shift = make("geometry_msgs/msg/Vector3", x=mount.forward_m, y=mount.port_m, z=mount.height_m)
        turn = _quaternion(quaternion(mount.roll_rad, mount.pitch_rad, mount.yaw_rad))
        transform = make("geometry_msgs/msg/Transform", translation=shift, rotation=turn)
        stamped = header(make, stamp_s, parent)
        return make("geometry_msgs/msg/TransformStamped", header=stamped, child_frame_id=child, transform=transform)

    return make("tf2_msgs/msg/TFMessage", transforms=[link(*each) for each in children.items()])


def _quaternion(parts: tuple[float, ...]) -> Any:
    return make("geometry_msgs/msg/Quaternion", **dict(zip("xyzw", parts, strict=True)))
