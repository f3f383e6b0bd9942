"""The lens: rays to pixels and back.

Rays are forward, port, up. Pixels count from the top left *corner* of the frame, so a box that fills it is
(0, 0, width, height).
"""

import math
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

_WIDEST_RAD = math.radians(85)
_WIDEST_FISHEYE_RAD = math.radians(110)
_UNDISTORT_ITERATIONS = 6


@dataclass(frozen=True)
class Camera:
    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float
    distortion: tuple[float, ...] = ()
    """OpenCV's k1, k2, p1, p2, k3, k4, k5, k6, or a fisheye's k1 to k4. Those left out are zero."""
    fisheye: bool = False

    @classmethod
    def from_field_of_view(cls, width: int, height: int, horizontal_rad: float) -> "Camera":
        focal = width / 2 / math.tan(horizontal_rad / 2)
        return cls(width, height, focal, focal, width / 2, height / 2)

    def resized(self, width: int, height: int) -> "Camera":
        x, y = width / self.width, height / self.height
        return replace(self, width=width, height=height, fx=self.fx * x, fy=self.fy * y, cx=self.cx * x, cy=self.cy * y)

    def project(self, rays: np.ndarray) -> np.ndarray:
        """(..., 3) rays to (..., 2) pixels. NaN for a ray beyond what the lens model describes."""
        angles, radii = _radial_profile(self.distortion, self.fisheye)
        right, down = -rays[..., 1], -rays[..., 2]
        across = np.maximum(np.hypot(right, down), 1e-12)
        angle = np.arctan2(across, rays[..., 0])
        radius = np.interp(angle, angles, radii, right=np.nan)
        x, y = right / across, down / across
        dx, dy = self._tangential(x, y, angle)
        return np.stack([(x * radius + dx) * self.fx + self.cx, (y * radius + dy) * self.fy + self.cy], axis=-1)

    def unproject(self, pixels: np.ndarray) -> np.ndarray:
        """(..., 2) pixels to (..., 3) unit rays."""
        angles, radii = _radial_profile(self.distortion, self.fisheye)
        seen_x, seen_y = (pixels[..., 0] - self.cx) / self.fx, (pixels[..., 1] - self.cy) / self.fy
        dx = dy = np.zeros_like(seen_x)
        # The tangential shift depends on the ray that is sought, so it is found by fixed-point iteration.
        for _ in range(_UNDISTORT_ITERATIONS if self._has_tangential else 1):
            radius = np.maximum(np.hypot(seen_x - dx, seen_y - dy), 1e-12)
            x, y = (seen_x - dx) / radius, (seen_y - dy) / radius
            angle = np.interp(radius, radii, angles)
            dx, dy = self._tangential(x, y, angle)
        return np.stack([np.cos(angle), -x * np.sin(angle), -y * np.sin(angle)], axis=-1)

    @property
    def border(self) -> tuple[np.ndarray, np.ndarray]:
        """Pixels and rays: the corners, the middles of the top and the bottom, and last those of the sides."""
        return _border(self)

    def contains(self, pixels: np.ndarray) -> np.ndarray:
        return np.all((pixels >= 0) & (pixels <= (self.width, self.height)), axis=-1)

    @property
    def _has_tangential(self) -> bool:
        return not self.fisheye and any(self.distortion[2:4])

    def _tangential(self, x: np.ndarray, y: np.ndarray, angle: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The shift of a ray at `angle` off the axis, in the unit direction (x, y)."""
        if not self._has_tangential:
            return np.zeros_like(x), np.zeros_like(y)
        p1, p2 = (*self.distortion, 0.0)[2:4]
        r2 = np.tan(angle) ** 2
        return r2 * (2 * p1 * x * y + p2 * (1 + 2 * x * x)), r2 * (p1 * (1 + 2 * y * y) + 2 * p2 * x * y)


@lru_cache(maxsize=16)
def _border(camera: Camera) -> tuple[np.ndarray, np.ndarray]:
    shares = np.array([[0, 0], [1, 0], [0, 1], [1, 1], [0.5, 0], [0.5, 1], [0, 0.5], [1, 0.5]])
    pixels = shares * (camera.width, camera.height)
    return pixels, camera.unproject(pixels)


@lru_cache(maxsize=16)
def _radial_profile(distortion: tuple[float, ...], fisheye: bool) -> tuple[np.ndarray, np.ndarray]:
    """Image radius by angle off the axis, up to where the polynomial folds back and would show ghosts."""
    angles = np.linspace(0, _WIDEST_FISHEYE_RAD if fisheye else _WIDEST_RAD, 8192)
    coefficients = (*distortion, *[0.0] * 8)
    if fisheye:
        # a (1 + k1 a^2 + k2 a^4 + k3 a^6 + k4 a^8)
        k1, k2, k3, k4 = coefficients[:4]
        radii = angles * np.polyval([k4, k3, k2, k1, 1], angles**2)
    else:
        # r (1 + k1 r^2 + k2 r^4 + k3 r^6) / (1 + k4 r^2 + k5 r^4 + k6 r^6)
        k1, k2, _, _, k3, k4, k5, k6 = coefficients[:8]
        r = np.tan(angles)
        radii = r * np.polyval([k3, k2, k1, 1], r**2) / np.polyval([k6, k5, k4, 1], r**2)
    is_rising = np.append(np.diff(radii) > 0, False)
    end = int(np.argmin(is_rising)) + 1
    return angles[:end], radii[:end]
