"""Imu, heading and GNSS messages to checked values in this package's conventions."""

import datetime
import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from vision_chart_assoc.configuration.schema import GnssConfig, HeadingConfig, ImuConfig
from vision_chart_assoc.diagnostics.findings import invalid
from vision_chart_assoc.geometry.attitude import Attitude, euler_angles, quaternion_matrix
from vision_chart_assoc.geometry.geodesy import on_earth
from vision_chart_assoc.sensors.roles import Role

_NED_TO_ENU = np.array([[0, 1, 0], [1, 0, 0], [0, 0, -1]])
_STEEPEST_RAD = math.radians(70)
_NO_FIX = -1
_NOT_MEASURED = -1
"""As the first element of an Imu's orientation_covariance."""
_WORST_FIX_M = 50.0
_WORST_HEADING_RAD = math.radians(45)
_FIRST_REAL_STAMP_S, _LAST_REAL_STAMP_S = 946_684_800, 2**32


@dataclass(frozen=True)
class Fix:
    lat: float
    lon: float
    error_m: float = 0.0


def date_of(stamp_s: float) -> datetime.date | None:
    """None for a clock that counts from start-up."""
    if not _FIRST_REAL_STAMP_S < stamp_s < _LAST_REAL_STAMP_S:
        return None
    return datetime.datetime.fromtimestamp(stamp_s, datetime.timezone.utc).date()


def decode_attitude(message: Any, config: ImuConfig, imu_to_hull: np.ndarray) -> Attitude:
    if message.orientation_covariance[0] == _NOT_MEASURED:
        raise invalid(Role.IMU, "it gives no orientation: run a filter such as imu_filter_madgwick on it")
    to_world = _rotation(message.orientation, Role.IMU) @ imu_to_hull.T
    attitude = Attitude.from_enu(_NED_TO_ENU @ to_world if config.convention == "ned" else to_world)
    if max(abs(attitude.roll_rad), abs(attitude.pitch_rad)) > _STEEPEST_RAD:
        roll_deg, pitch_deg = math.degrees(attitude.roll_rad), math.degrees(attitude.pitch_rad)
        angles = f"roll is {roll_deg:.0f} and pitch {pitch_deg:.0f} degrees"
        raise invalid(Role.IMU, f"{angles}: give the IMU's mounting angles, or correct imu.convention")
    return attitude


def decode_turn_rate(message: Any) -> float | None:
    """About any axis, in radians a second. None if there is no gyro, which drivers also show by leaving zeros."""
    rate = getattr(message, "angular_velocity", None)
    if rate is None or message.angular_velocity_covariance[0] == _NOT_MEASURED:
        return None
    rate_rad_s = math.hypot(rate.x, rate.y, rate.z)
    return rate_rad_s if 0 < rate_rad_s < math.inf else None


def decode_heading(message: Any, config: HeadingConfig, sensor_to_hull: np.ndarray | None = None) -> float:
    """`sensor_to_hull` is the mount of a sensor that publishes an Imu."""
    is_imu = hasattr(message, "orientation")
    is_compass = config.convention == "compass" if config.convention else not is_imu
    if is_imu:
        angle_rad = _imu_yaw(message, np.eye(3) if is_compass or sensor_to_hull is None else sensor_to_hull)
    elif hasattr(message, "quaternion"):
        _, _, angle_rad = euler_angles(_rotation(message.quaternion, Role.HEADING))
    elif abs(message.data) <= 360:
        angle_rad = math.radians(message.data) if is_compass else message.data
    else:
        raise invalid(Role.HEADING, f"its value is {message.data:g}")
    return (angle_rad if is_compass else math.pi / 2 - angle_rad) % math.tau


def _imu_yaw(message: Any, sensor_to_hull: np.ndarray) -> float:
    roll_variance, _, yaw_variance = message.orientation_covariance[::4]  # The diagonal of a 3x3 matrix.
    if roll_variance == _NOT_MEASURED:
        raise invalid(Role.HEADING, "its Imu gives no orientation")
    # A u-blox that has no heading still publishes one, with a variance of 1000.
    if yaw_variance > _WORST_HEADING_RAD**2:
        raise invalid(Role.HEADING, f"it has no heading: its yaw's variance is {yaw_variance:g}")
    _, _, yaw_rad = euler_angles(_rotation(message.orientation, Role.HEADING) @ sensor_to_hull.T)
    return yaw_rad


def decode_fix(message: Any, config: GnssConfig) -> Fix:
    lat, lon = message.latitude, message.longitude
    if not on_earth(lat, lon) or lat == lon == 0:
        raise invalid(Role.FIX, f"there is no fix (latitude {lat:g}, longitude {lon:g})")
    if message.status.status == _NO_FIX and not config.ignore_status:
        raise invalid(Role.FIX, "its status is NO_FIX: if the positions are good all the same, set gnss.ignore_status")
    east_variance, north_variance, _ = message.position_covariance[::4]  # The diagonal of a 3x3 matrix.
    variance = max(east_variance, north_variance) if message.position_covariance_type else 0
    if not variance and (error_m := getattr(message, "err_horz", 0.0)) > 0:  # GPSFix's, at 95% confidence.
        variance = error_m * error_m / 4
    if variance > _WORST_FIX_M**2:
        raise invalid(Role.FIX, f"it states an error of {math.sqrt(variance):.0f} m")
    return Fix(float(lat), float(lon), math.sqrt(variance) if variance > 0 else 0.0)


def _rotation(quaternion: Any, role: Role) -> np.ndarray:
    parts = (quaternion.x, quaternion.y, quaternion.z, quaternion.w)
    if not 0.9 < math.hypot(*parts) < 1.1:
        raise invalid(role, f"its quaternion has length {math.hypot(*parts):.2g}, so it holds no orientation")
    return quaternion_matrix(*parts)
