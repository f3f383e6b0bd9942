"""Where an object is, from how far below the horizon its waterline lies."""

import math

import numpy as np

from vision_chart_assoc.association.queries import Errors
from vision_chart_assoc.geometry.geodesy import displace
from vision_chart_assoc.geometry.view import View

_LEAST_DEVIATIONS = 3.0
"""Any nearer the horizon than this, and the range has no upper bound."""


def observed_position(
    lat: float, lon: float, view: View, bearing_rad: float, slope: float, errors: Errors
) -> tuple[tuple[float, ...], tuple[float, ...]]:
    """Latitude and longitude, and the east-north covariance row by row. All NaN where the range is unbounded."""
    if slope < _LEAST_DEVIATIONS * errors.tilt_rad:
        return (math.nan,) * 2, (math.nan,) * 4
    range_m, azimuth = view.mount.height_m / slope, view.attitude.heading_rad - bearing_rad
    along, across = np.array([math.sin(azimuth), math.cos(azimuth)]), np.array([math.cos(azimuth), -math.sin(azimuth)])
    covariance = (
        np.outer(along, along) * (range_m * errors.tilt_rad / (slope - errors.tilt_rad)) ** 2
        + np.outer(across, across) * (range_m * errors.heading_rad) ** 2
        + np.eye(2) * errors.position_m**2
    )
    return displace(lat, lon, *(along * range_m)), tuple(covariance.ravel().tolist())
