"""Chart queries: where each mark lies from the camera, and so where it should appear."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vision_chart_assoc.chart.mark import Mark
from vision_chart_assoc.configuration.schema import VesselConfig
from vision_chart_assoc.detection.appearance import TRAITS, traits
from vision_chart_assoc.geometry.geodesy import range_and_bearing


@dataclass(frozen=True)
class SensorSigmas:
    """One standard deviation of what the sensors and the chart get wrong."""

    heading_rad: float
    tilt_rad: float
    position_m: float

    @classmethod
    def of(cls, config: VesselConfig, fix_error_m: float = 0.0) -> "SensorSigmas":
        return cls(
            heading_rad=math.radians(config.heading.error_deg),
            tilt_rad=math.radians(config.imu.error_deg),
            position_m=max(config.gnss.error_m, fix_error_m),
        )


@dataclass(frozen=True)
class Queries:
    marks: Sequence[Mark]
    range_m: np.ndarray
    bearing_rad: np.ndarray

    @classmethod
    def towards(cls, marks: Sequence[Mark], lat: float, lon: float, heading_rad: float) -> "Queries":
        lats, lons = np.array([mark.position for mark in marks]).reshape(-1, 2).T
        return cls(marks, *range_and_bearing(lat, lon, heading_rad, lats, lons))

    def __len__(self) -> int:
        return len(self.marks)

    def take(self, indices: np.ndarray) -> "Queries":
        return Queries([self.marks[index] for index in indices], self.range_m[indices], self.bearing_rad[indices])

    def physical(self) -> np.ndarray:
        return np.array([not mark.virtual for mark in self.marks], bool)

    def traits(self) -> np.ndarray:
        return np.array([traits(mark) for mark in self.marks]).reshape(-1, len(TRAITS))
