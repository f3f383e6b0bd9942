"""Where on Earth the tracks are."""

import math
from typing import NamedTuple

import numpy as np

from vision_chart_assoc.geometry.geodesy import displace_all, east_north
from vision_chart_assoc.sensors.inputs import Observation
from vision_chart_assoc.tracking.tracks import INVERSE_RANGE, apparent_azimuth_rad, mixture

_LEAST_DEVIATIONS = 3.0
"""With an inverse range any nearer zero than this, the range has no upper bound."""
_SCALE_ERROR = 0.06


class Position(NamedTuple):
    """All but the azimuth is NaN where the range is unbounded."""

    azimuth_rad: float
    range_m: float
    lat_lon: tuple[float, float]
    along_sd_m: float
    across_sd_m: float

    @property
    def covariance(self) -> tuple[float, ...]:
        """East and north, row by row."""
        sin, cos = math.sin(self.azimuth_rad), math.cos(self.azimuth_rad)
        along, across = self.along_sd_m**2, self.across_sd_m**2
        shared = (along - across) * sin * cos
        return along * sin**2 + across * cos**2, shared, shared, along * cos**2 + across * sin**2

    def deviations_outside(self, lat_lon: tuple[float, float], radius_m: float) -> float:
        """By how many standard deviations it is outside a circle: negative inside, and NaN with no range."""
        apart = east_north(*self.lat_lon, *lat_lon)[0]
        distance_m = max(math.hypot(*apart), 1e-6)
        sd_m = math.sqrt(apart @ np.reshape(self.covariance, (2, 2)) @ apart) / distance_m
        return (distance_m - radius_m) / max(sd_m, 1e-6)


def locate(at: Observation, rows: np.ndarray, position_sd_m: float, heading_sd_rad: float) -> list[Position]:
    mean, covariance = mixture(rows)
    inverse_range_sd = np.sqrt(covariance[:, INVERSE_RANGE, INVERSE_RANGE])
    return place(
        at, apparent_azimuth_rad(rows), mean[:, INVERSE_RANGE], inverse_range_sd, position_sd_m, heading_sd_rad
    )


def place(
    at: Observation,
    azimuth_rad: np.ndarray,
    inverse_range: np.ndarray,
    inverse_range_sd: np.ndarray,
    position_sd_m: float,
    heading_sd_rad: float,
) -> list[Position]:
    range_m = 1 / np.where(inverse_range > _LEAST_DEVIATIONS * inverse_range_sd, inverse_range, np.nan)
    share = inverse_range_sd * range_m
    along = np.hypot(np.hypot(share / (1 - share), _SCALE_ERROR) * range_m, position_sd_m)
    across = np.hypot(heading_sd_rad * range_m, position_sd_m)
    places = displace_all(at.lat, at.lon, azimuth_rad, range_m)
    return list(map(Position, azimuth_rad.tolist(), range_m.tolist(), places, along.tolist(), across.tolist()))
