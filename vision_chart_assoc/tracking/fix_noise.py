"""How rough a receiver's fixes are, and how lively the vessel is. Both are learnt, so neither passes for a fault."""

from collections import deque
from dataclasses import dataclass

import numpy as np

from vision_chart_assoc.geometry.geodesy import east_north
from vision_chart_assoc.sensors.inputs import CameraFix


@dataclass(frozen=True)
class RoughnessModel:
    """All assumed."""

    first_m: float = 1.5
    least_m: float = 0.35
    """The standard deviation of the part of a fix's error that is new in every fix."""
    fixes: int = 12
    """It is averaged over about this many."""
    most_growth: float = 6.0
    """One fix counts for at most this many times the variance so far, so that a jump is not taken for noise."""
    agility_memory_s: float = 1.5
    agility_share: float = 0.8
    """Under 1, or the estimate would sustain itself."""


ROUGHNESS = RoughnessModel()


class FixNoise:
    def __init__(self) -> None:
        self.white_m2 = ROUGHNESS.first_m**2
        self.acceleration_m2_s3 = 0.0
        """The density of the white acceleration that the velocity has lately shown."""
        self._fixes: deque[CameraFix] = deque(maxlen=3)
        self._samples = 0

    def add_fix(self, fix: CameraFix) -> None:
        """Sets each fix against the straight line between its neighbours."""
        self._fixes.append(fix)
        stamps_s = [each.stamp_s for each in self._fixes]
        if len(stamps_s) < 3 or not stamps_s[0] < stamps_s[1] < stamps_s[2] < stamps_s[0] + 3:
            return
        first, middle, last = self._fixes
        before, after = east_north(middle.lat, middle.lon, [first.lat, last.lat], [first.lon, last.lon])
        share = (stamps_s[1] - stamps_s[0]) / (stamps_s[2] - stamps_s[0])
        miss = before * (1 - share) + after * share
        # Along each axis, the miss has the variance of all three fixes, each by its weight.
        sample_m2 = min(miss @ miss / 2 / (1 + share**2 + (1 - share) ** 2), ROUGHNESS.most_growth * self.white_m2)
        self._samples += 1
        self.white_m2 += (sample_m2 - self.white_m2) / min(self._samples + 1, ROUGHNESS.fixes)
        self.white_m2 = max(self.white_m2, ROUGHNESS.least_m**2)

    def add_velocity_change(self, change: np.ndarray, elapsed_s: float) -> None:
        """Covariance matching: in a well-tuned filter, the square of an update is the noise that was added."""
        sample = ROUGHNESS.agility_share * change @ change / 2 / elapsed_s
        self.acceleration_m2_s3 += (sample - self.acceleration_m2_s3) * min(elapsed_s / ROUGHNESS.agility_memory_s, 0.7)
