"""Where the camera, the IMU and the antenna are on the hull: from the config, or else from `/tf_static`."""

import math
from typing import Any

import numpy as np

from vision_chart_assoc.configuration.schema import CameraConfig, GnssConfig, ImuConfig
from vision_chart_assoc.geometry.attitude import euler_angles, quaternion_matrix, rotation
from vision_chart_assoc.geometry.view import Mount

ASSUMED_HEIGHT_M = 3.0
_LOWEST_HEIGHT_M = 0.3
_DEEPEST_CHAIN = 32
_BODY_TO_OPTICAL = np.array([[0, -1, 0], [0, 0, -1], [1, 0, 0]])
_UPSIDE_DOWN = np.diag([1, -1, -1])


class Mounts:
    def __init__(self, base_frame: str) -> None:
        self._base = base_frame
        self._links: dict[str, tuple[str, np.ndarray]] = {}
        """By frame: its parent, and its 4x4 pose in the parent."""

    def add(self, message: Any) -> None:
        """A TFMessage."""
        for link in message.transforms:
            shift = link.transform.translation
            turn = link.transform.rotation
            quaternion = (turn.x, turn.y, turn.z, turn.w)
            if 0.5 < math.hypot(*quaternion) < 2 and math.isfinite(shift.x + shift.y + shift.z):
                pose = np.eye(4)
                pose[:3, :3] = quaternion_matrix(*quaternion)
                pose[:3, 3] = shift.x, shift.y, shift.z
                self._links[link.child_frame_id.lstrip("/")] = link.header.frame_id.lstrip("/"), pose

    def camera(self, frame: str, config: CameraConfig) -> tuple[Mount, bool]:
        """The mount, and whether its height is known."""
        pose = self._pose(frame)
        axes = pose[:3, :3]
        forward_m, port_m, up_m = pose[:3, 3].tolist()
        # Many drivers name a body frame where REP-103 asks for an optical one. Only in the latter is y upright.
        _, y_up, z_up = axes[2]
        if abs(y_up) > abs(z_up):
            axes = axes @ _BODY_TO_OPTICAL
        height_m = config.height_m or (up_m if up_m >= _LOWEST_HEIGHT_M else None)
        roll, pitch, yaw = _angles(config, axes)
        offsets = _given(config.forward_m, forward_m), _given(config.port_m, port_m)
        return Mount(height_m or ASSUMED_HEIGHT_M, roll, pitch, yaw, *offsets), height_m is not None

    def imu(self, frame: str, config: ImuConfig) -> np.ndarray:
        """The rotation from the IMU's axes to the hull's."""
        axes = rotation(*_angles(config, self._pose(frame)[:3, :3]))
        # A NED unit's z points down. A transform may or may not have said so already.
        _, _, z_up = axes[2]
        return axes @ _UPSIDE_DOWN if config.convention == "ned" and z_up > 0 else axes

    def antenna(self, frame: str, config: GnssConfig) -> tuple[float, float]:
        forward_m, port_m = self._pose(frame)[:2, 3].tolist()
        return _given(config.forward_m, forward_m), _given(config.port_m, port_m)

    def _pose(self, frame: str) -> np.ndarray:
        """In the base frame, or the identity if no chain of transforms joins the two."""
        root, pose = self._from_root(frame.lstrip("/"))
        base_root, base_pose = self._from_root(self._base)
        if root == base_root:
            return np.linalg.solve(base_pose, pose) if self._base != root else pose
        return pose if root.endswith(f"/{self._base}") else np.eye(4)

    def _from_root(self, frame: str) -> tuple[str, np.ndarray]:
        pose = np.eye(4)
        for _ in range(_DEEPEST_CHAIN):
            if frame not in self._links:
                break
            frame, link = self._links[frame]
            pose = link @ pose
        return frame, pose


def _given(value: float | None, otherwise: float) -> float:
    return otherwise if value is None else value


def _angles(config: CameraConfig | ImuConfig, axes: np.ndarray) -> tuple[float, ...]:
    given = (config.roll_deg, config.pitch_deg, config.yaw_deg)
    return tuple(
        found if degrees is None else math.radians(degrees)
        for degrees, found in zip(given, euler_angles(axes), strict=True)
    )
