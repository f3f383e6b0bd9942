"""Where on Earth the tracks are."""

import math
from typing import NamedTuple

import numpy as np

from vision_chart_assoc.geometry.geodesy import displace_all, east_north
from vision_chart_assoc.sensors.inputs import Observation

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
        sin, cos, along, across = (
            math.sin(self.azimuth_rad),
            math.cos(self.azimuth_rad),
            self.along_sd_m**2,
            self.across_sd_m**2,
        )
        shared = (along - across) * sin * cos
        return along * sin**2 + across * cos**2, shared, shared, along * cos**2 + across * sin**2

    def least_distance_m(self, lat_lon: tuple[float, float]) -> float:
        """From that point, less two standard deviations. NaN, like the rest, with no range."""
        apart = east_north(*self.lat_lon, *lat_lon)[0]
        distance_m = max(math.hypot(*apart), 1e-6)
        return distance_m - 2 * math.sqrt(apart @ np.reshape(self.covariance, (2, 2)) @ apart) / distance_m


def locate(at: Observation, rows: np.ndarray, position_sd_m: float, heading_sd_rad: float) -> list[Position]:
    state, covariance = rows["state"], rows["covariance"]
    return place(
        at, state[:, 0] + state[:, 2], state[:, 1], np.sqrt(covariance[:, 1, 1]), position_sd_m, heading_sd_rad
    )


def place(
    at: Observation,
    azimuth_rad: np.ndarray,
    nearness: np.ndarray,
    doubt: np.ndarray,
    position_sd_m: float,
    heading_sd_rad: float,
) -> list[Position]:
    """From inverse ranges and their standard deviations."""
    range_m = 1 / np.where(nearness > _LEAST_DEVIATIONS * doubt, nearness, np.nan)
    along = np.hypot(np.hypot(doubt * range_m / (1 - doubt * range_m), _SCALE_ERROR) * range_m, position_sd_m)
    across = np.hypot(heading_sd_rad * range_m, position_sd_m)
    places = displace_all(at.lat, at.lon, azimuth_rad, range_m)
    return list(map(Position, azimuth_rad.tolist(), range_m.tolist(), places, along.tolist(), across.tolist()))
