"""Ranges and bearings on the WGS84 ellipsoid."""

import numpy as np
from numpy.typing import ArrayLike
from pyproj import Geod

from vision_chart_assoc.geometry.attitude import wrap
from vision_chart_assoc.geometry.plane import rotate

EARTH_RADIUS_M = 6_371_000.0
_WGS84 = Geod(ellps="WGS84")


def range_and_bearing(
    lat: float, lon: float, heading_rad: float, lats: ArrayLike, lons: ArrayLike
) -> tuple[np.ndarray, np.ndarray]:
    """From one point to many, in metres and in radians to port of the heading."""
    # Lists, because pyproj takes an array of one element for a scalar.
    to_lats, to_lons = np.ravel(lats).tolist(), np.ravel(lons).tolist()
    azimuth_deg, _, range_m = _WGS84.inv([lon] * len(to_lats), [lat] * len(to_lats), to_lons, to_lats)
    return np.array(range_m, float), wrap(heading_rad - np.radians(azimuth_deg))


def displace(lat: float, lon: float, east_m: float, north_m: float) -> tuple[float, float]:
    """The latitude and longitude reached along the geodesic that starts in this direction."""
    lon, lat, _ = _WGS84.fwd(lon, lat, np.degrees(np.arctan2(east_m, north_m)), np.hypot(east_m, north_m))
    return float(lat), float(lon)


def displace_all(lat: float, lon: float, azimuth_rad: np.ndarray, range_m: np.ndarray) -> list[tuple[float, float]]:
    """A range of NaN gives a position of NaN."""
    count = len(range_m)
    lons, lats, _ = _WGS84.fwd([lon] * count, [lat] * count, np.degrees(azimuth_rad).tolist(), range_m.tolist())
    return list(zip(lats, lons, strict=True))


def east_north(lat: float, lon: float, lats: ArrayLike, lons: ArrayLike) -> np.ndarray:
    """The inverse of `displace`, for many points: (N, 2) metres."""
    range_m, bearing_rad = range_and_bearing(lat, lon, 0.0, lats, lons)
    return np.stack([-range_m * np.sin(bearing_rad), range_m * np.cos(bearing_rad)], axis=-1)


def turn_to_east_north(forward_m: float, port_m: float, heading_rad: float) -> tuple[float, float]:
    # Heading turns north towards east, as it does forward towards starboard.
    north_m, east_m = rotate(forward_m, -port_m, heading_rad)
    return float(east_m), float(north_m)


def on_earth(lat: float, lon: float) -> bool:
    """False for NaN too."""
    return abs(lat) <= 90 and abs(lon) <= 180


def distance_m(a: tuple[float, float], b: tuple[float, float]) -> float:
    """Between two (latitude, longitude) pairs."""
    a_lat, a_lon = a
    b_lat, b_lon = b
    _, _, range_m = _WGS84.inv(a_lon, a_lat, b_lon, b_lat)
    return float(range_m)
