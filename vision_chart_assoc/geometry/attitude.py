"""Attitude, and its one conversion from each outside convention.

Axes are forward, port, up (REP-103). Roll is positive starboard side down, pitch positive bow down, and heading runs
clockwise from true north.

The conversions are written out because they run for every IMU message, and SciPy's `Rotation` takes at least eight
times as long for one rotation.
"""

import math
from dataclasses import dataclass

import numpy as np

BODY_TO_OPTICAL = np.array([[0, -1, 0], [0, 0, -1], [1, 0, 0]])
"""Takes a vector from forward, port, up to a camera's right, down, forward."""


@dataclass(frozen=True)
class Attitude:
    roll_rad: float = 0.0
    pitch_rad: float = 0.0
    heading_rad: float = 0.0

    @classmethod
    def from_enu(cls, hull_to_world: np.ndarray) -> "Attitude":
        """From the rotation that takes the hull's axes to east, north, up."""
        roll, pitch, yaw = euler_angles(hull_to_world)
        return cls(roll, pitch, (math.pi / 2 - yaw) % math.tau)

    @classmethod
    def from_aton(cls, roll_deg: float, pitch_deg: float, heading_deg: float) -> "Attitude":
        """From the columns of an ATON `imu` file, whose roll is positive port side down."""
        return cls(-math.radians(roll_deg), math.radians(pitch_deg), math.radians(heading_deg))

    def __add__(self, other: "Attitude") -> "Attitude":
        """Angle by angle, which suits rates and small angles."""
        return Attitude(
            self.roll_rad + other.roll_rad, self.pitch_rad + other.pitch_rad, self.heading_rad + other.heading_rad
        )

    def to_aton(self) -> tuple[float, float, float]:
        return -math.degrees(self.roll_rad), math.degrees(self.pitch_rad), math.degrees(self.heading_rad) % 360

    def enu_quaternion(self) -> tuple[float, float, float, float]:
        return quaternion(self.roll_rad, self.pitch_rad, math.pi / 2 - self.heading_rad)

    def tilt(self) -> np.ndarray:
        """The rotation from the hull's axes to level axes that point along the heading."""
        return rotation(self.roll_rad, self.pitch_rad, 0.0)


def rotation(roll_rad: float, pitch_rad: float, yaw_rad: float) -> np.ndarray:
    """The matrix that takes vectors from a frame, turned by these angles, to its parent."""
    cr, cp, cy = math.cos(roll_rad), math.cos(pitch_rad), math.cos(yaw_rad)
    sr, sp, sy = math.sin(roll_rad), math.sin(pitch_rad), math.sin(yaw_rad)
    return np.array(
        [
            [cy * cp, cy * sp * sr - sy * cr, cy * sp * cr + sy * sr],
            [sy * cp, sy * sp * sr + cy * cr, sy * sp * cr - cy * sr],
            [-sp, cp * sr, cp * cr],
        ]
    )


def wrap(angle_rad: np.ndarray | float) -> np.ndarray:
    """To [-pi, pi)."""
    return (np.asarray(angle_rad) + math.pi) % math.tau - math.pi


def quaternion_matrix(x: float, y: float, z: float, w: float) -> np.ndarray:
    """The quaternion need not be of unit length."""
    s = 2 / (x * x + y * y + z * z + w * w)
    return np.array(
        [
            [1 - s * (y * y + z * z), s * (x * y - z * w), s * (x * z + y * w)],
            [s * (x * y + z * w), 1 - s * (x * x + z * z), s * (y * z - x * w)],
            [s * (x * z - y * w), s * (y * z + x * w), 1 - s * (x * x + y * y)],
        ]
    )


def euler_angles(matrix: np.ndarray) -> tuple[float, float, float]:
    """The inverse of `rotation`."""
    (xx, _, _), (yx, _, _), (zx, zy, zz) = matrix.tolist()
    return math.atan2(zy, zz), math.atan2(-zx, math.hypot(zy, zz)), math.atan2(yx, xx)


def quaternion(roll_rad: float, pitch_rad: float, yaw_rad: float) -> tuple[float, float, float, float]:
    """The x, y, z and w of `rotation`."""
    halves = (roll_rad / 2, pitch_rad / 2, yaw_rad / 2)
    cr, cp, cy = map(math.cos, halves)
    sr, sp, sy = map(math.sin, halves)
    return (
        sr * cp * cy - cr * sp * sy,
        cr * sp * cy + sr * cp * sy,
        cr * cp * sy - sr * sp * cy,
        cr * cp * cy + sr * sp * sy,
    )
