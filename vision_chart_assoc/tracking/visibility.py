"""Whether a mark could have been seen: the state of the air, and what is in the way."""

import cv2
import numpy as np

from vision_chart_assoc.detection.proposals import Surface
from vision_chart_assoc.geometry.view import View
from vision_chart_assoc.tracking.measurements import FrameMeasurements

_SECTORS, _COLUMNS_EACH, _EDGE_PX = 8, 10, 3
_DARKEST, _LEAST_EDGE = 70, 0.13
_ASIDE = np.linspace(-2, 2, 9)
_WEIGHTS = np.exp(-(_ASIDE**2) / 2) / np.exp(-(_ASIDE**2) / 2).sum()


def state_of_the_air(measurements: FrameMeasurements) -> tuple[bool, bool]:
    """Whether it is light, and whether the water ends at a sharp edge. Fog and a blinded camera take that away."""
    assert measurements.segmentation
    horizon, reach_px = measurements.segmentation.horizon, measurements.segmentation.margin_px + 10
    along = np.linspace(horizon.along[0], horizon.along[-1], _SECTORS * _COLUMNS_EACH, dtype=np.float32)
    x, y = horizon.to_frame(along, np.arange(-reach_px, reach_px, dtype=np.float32)[:, None])
    strip = cv2.remap(measurements.at.image, x, y, cv2.INTER_NEAREST, None, cv2.BORDER_REPLICATE)
    profiles = cv2.resize(strip, (_SECTORS, len(strip)), interpolation=cv2.INTER_AREA).astype(np.float32)
    brightness = profiles.max(axis=(0, 2))
    edges = abs(profiles[_EDGE_PX:] - profiles[:-_EDGE_PX]).max(axis=(0, 2))
    return bool(np.median(brightness) > _DARKEST), bool((edges > _LEAST_EDGE * brightness).sum() >= _SECTORS / 2)


def open_water(
    measurements: FrameMeasurements, queries: np.ndarray, spread_rad: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each query, the chances that its foot is on water that the camera sees, and that it is behind something."""
    assert measurements.segmentation
    view: View = measurements.at.view
    bearing_rad = measurements.prior.bearing_rad[queries, None] + spread_rad[:, None] * _ASIDE
    slope = np.broadcast_to(measurements.prior.slope[queries, None] + 1.5 / view.camera.fy, bearing_rad.shape)
    pixels = np.nan_to_num(view.pixels(bearing_rad, slope), nan=-1)
    surface, inside = measurements.segmentation.at(pixels).argmax(axis=2), view.camera.contains(pixels)
    blocked = (surface == Surface.FIXED) | (surface == Surface.CRAFT)
    return (inside & (surface == Surface.WATER)) @ _WEIGHTS, (inside & blocked) @ _WEIGHTS
