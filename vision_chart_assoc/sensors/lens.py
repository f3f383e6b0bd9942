"""The lens in use for each frame: the config's, or else the last CameraInfo's."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from vision_chart_assoc.configuration.schema import CameraConfig
from vision_chart_assoc.diagnostics.findings import Fault, UnusableError
from vision_chart_assoc.geometry.attitude import Attitude, euler_angles
from vision_chart_assoc.geometry.camera import Camera
from vision_chart_assoc.geometry.view import Mount, View
from vision_chart_assoc.sensors import camera_info
from vision_chart_assoc.sensors.roles import Role, is_rectified


class Lens:
    def __init__(self, config: CameraConfig) -> None:
        self._config = config
        self.topic = config.topic
        """Of the frames, after any remapping."""
        self._camera: Camera | None = None
        self._is_rectified = False
        self._rectification: np.ndarray | None = None

    def receive(self, message: Any) -> None:
        """A CameraInfo. One that is refused also withdraws the one before."""
        if self._config.has_lens:
            return
        self._camera = None
        is_marked = message.distortion_model == camera_info.RECTIFIED_MODEL
        self._is_rectified = is_marked or is_rectified(self._config, self.topic)
        self._rectification = camera_info.decode_rectification(message) if self._is_rectified else None
        self._camera = camera_info.decode_camera(message, self._is_rectified)

    def view(self, width: int, height: int, mount: Mount, attitude: Attitude) -> View:
        if self._config.has_lens:
            return View(camera_info.configured_camera(self._config, width, height), mount, attitude)
        if self._camera is None:
            raise UnusableError(Fault.MISSING, Role.CAMERA_INFO, "without it, set field_of_view_deg for the camera")
        if self._rectification is not None:
            roll_rad, pitch_rad, yaw_rad = euler_angles(mount.axes @ self._rectification)
            mount = replace(mount, roll_rad=roll_rad, pitch_rad=pitch_rad, yaw_rad=yaw_rad)
        return View(camera_info.fit_to_frame(self._camera, width, height), mount, attitude)

    def facts(self) -> dict[str, str]:
        if self._config.has_lens:
            return {"lens": f"from the config's {'intrinsics' if self._config.intrinsics else 'field_of_view_deg'}."}
        if self._camera is None:
            return {}
        matrices = "P and R, for a rectified picture" if self._is_rectified else "K and D, for a raw picture"
        guessed = " That is judged by the topic's name: set rectified if it is wrong."
        degrees = math.degrees(2 * math.atan2(self._camera.width / 2, self._camera.fx))
        return {
            "lens": f"about {degrees:.0f} degrees wide, from CameraInfo's {matrices}."
            + (guessed if self._config.rectified is None else "")
        }
