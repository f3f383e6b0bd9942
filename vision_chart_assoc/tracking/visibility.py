"""Whether a mark could have been seen: the state of the air, and what is in the way."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from vision_chart_assoc.detection.columns import Evidence
from vision_chart_assoc.detection.proposals import Surface
from vision_chart_assoc.tracking.measurements import FrameMeasurements

_SECTORS = 8
_COLUMNS_EACH = 10
_EDGE_PX = 3
_BELOW_FOOT_PX = 1.5
_ASIDE = np.linspace(-3.5, 3.5, 15)
"""The places where a mark may be, in standard deviations across the line of sight."""
PLACE_SHARES = np.exp(-(_ASIDE**2) / 2) / np.exp(-(_ASIDE**2) / 2).sum()


@dataclass(frozen=True)
class AirModel:
    """Chosen on rendered fog, dusk and night."""

    darkest: float = 70
    """The grey level at the horizon under which nothing is expected to show."""
    least_edge: float = 0.13
    """The contrast at the water's far edge in clear air."""
    seen_share: float = 0.5
    """In haze, a mark is expected to show up to this share of the range of the farthest that does."""


AIR = AirModel()


def visible_range_m(measurements: FrameMeasurements, farthest_m: float) -> float:
    """How far a mark would show. Fog takes the water's sharp edge away, and then the marks that are seen must tell."""
    assert measurements.segmentation
    horizon = measurements.segmentation.horizon
    reach_px = measurements.segmentation.margin_px + 10
    along = np.linspace(horizon.along[0], horizon.along[-1], _SECTORS * _COLUMNS_EACH, dtype=np.float32)
    x, y = horizon.to_frame(along, np.arange(-reach_px, reach_px, dtype=np.float32)[:, None])
    strip = cv2.remap(measurements.at.image, x, y, cv2.INTER_NEAREST, None, cv2.BORDER_REPLICATE)
    profiles = cv2.resize(strip, (_SECTORS, len(strip)), interpolation=cv2.INTER_AREA).astype(np.float32)
    brightness = profiles.max(axis=(0, 2))
    if np.median(brightness) <= AIR.darkest:
        return 0.0
    edges = abs(profiles[_EDGE_PX:] - profiles[:-_EDGE_PX]).max(axis=(0, 2))
    is_clear = (edges > AIR.least_edge * brightness).sum() >= _SECTORS / 2
    return math.inf if is_clear else AIR.seen_share * farthest_m


def open_water(
    measurements: FrameMeasurements, queries: np.ndarray, sd_rad: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each query and each of its places: whether that is water that the camera sees, and whether it is hidden."""
    assert measurements.segmentation
    view, prior = measurements.at.view, measurements.prior
    bearing_rad = prior.bearing_rad[queries, None] + sd_rad[:, None] * _ASIDE
    slope = np.broadcast_to(prior.slope[queries, None] + _BELOW_FOOT_PX / view.camera.fy, bearing_rad.shape)
    pixels = np.nan_to_num(view.pixels(bearing_rad, slope), nan=-1)
    surface = measurements.segmentation.at(pixels).argmax(axis=2)
    inside = view.camera.contains(pixels)
    blocked = inside & ((surface == Surface.FIXED) | (surface == Surface.CRAFT))
    return inside & (surface == Surface.WATER) & ~_covered(measurements, pixels), blocked


def _covered(measurements: FrameMeasurements, pixels: np.ndarray) -> np.ndarray:
    """Whether any part of each place is behind a nearer mark, which the segmentation takes for water."""
    objects = measurements.objects
    left, top, right, bottom = objects.boxes[objects.evidence[:, Evidence.REFINER] > 0].T
    x, y = pixels[..., :1], pixels[..., 1:]
    reach_px = abs(np.gradient(x, axis=1)) / 2
    return ((x + reach_px > left) & (x - reach_px < right) & (y > top) & (y < bottom + _BELOW_FOOT_PX)).any(axis=2)
