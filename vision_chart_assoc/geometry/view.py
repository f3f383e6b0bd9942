"""A camera in its place at one instant: directions over the water to pixels and back."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from vision_chart_assoc.geometry.attitude import Attitude, rotation, wrap
from vision_chart_assoc.geometry.camera import Camera
from vision_chart_assoc.geometry.geodesy import EARTH_RADIUS_M


@dataclass(frozen=True)
class Mount:
    """Where the camera is on the hull. Offsets are in the base frame; angles are as in `Attitude`, yaw to port."""

    height_m: float
    roll_rad: float = 0.0
    pitch_rad: float = 0.0
    yaw_rad: float = 0.0
    forward_m: float = 0.0
    port_m: float = 0.0

    @property
    def axes(self) -> np.ndarray:
        """The rotation from the camera's axes to the hull's."""
        return rotation(self.roll_rad, self.pitch_rad, self.yaw_rad)


@dataclass(frozen=True)
class View:
    """Bearings are to port of the vessel's heading. Slope is metres down for each metre out: the tangent of the dip."""

    camera: Camera
    mount: Mount
    attitude: Attitude

    @cached_property
    def to_level(self) -> np.ndarray:
        return self.attitude.tilt() @ self.mount.axes

    @cached_property
    def axis_bearing_rad(self) -> float:
        return math.atan2(self.to_level[1, 0], self.to_level[0, 0])

    @cached_property
    def border_directions(self) -> tuple[np.ndarray, np.ndarray]:
        """Of the camera's `border`: the bearings from the axis, and the slopes."""
        _, rays = self.camera.border
        bearings, slopes = self._level_directions(rays)
        return wrap(bearings - self.axis_bearing_rad), slopes

    @cached_property
    def sides_rad(self) -> tuple[float, float]:
        """The bearings of the frame's starboard and port limits, from the camera's axis."""
        off_axis, _ = self.border_directions
        return float(off_axis.min()), float(off_axis.max())

    def pixels(self, bearing_rad: np.ndarray, slope: np.ndarray) -> np.ndarray:
        rays = np.stack([np.cos(bearing_rad), np.sin(bearing_rad), -slope], axis=-1)
        return self.camera.project(rays @ self.to_level)

    def directions(self, pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Bearing and slope."""
        return self._level_directions(self.camera.unproject(pixels))

    def _level_directions(self, camera_rays: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        rays = camera_rays @ self.to_level.T
        forward, port, up = rays[..., 0], rays[..., 1], rays[..., 2]
        return np.arctan2(port, forward), -up / np.hypot(forward, port)

    @property
    def horizon_slope(self) -> float:
        return math.sqrt(2 * self.mount.height_m / EARTH_RADIUS_M)

    def waterline_slope(self, range_m: np.ndarray) -> np.ndarray:
        """h / r for a flat sea, plus r / 2R for the Earth's curve."""
        return self.mount.height_m / np.maximum(range_m, 1.0) + range_m / (2 * EARTH_RADIUS_M)
