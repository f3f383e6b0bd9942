"""How rough a receiver's fixes are. It is learnt, so that it does not pass for a fault."""

from collections import deque
from dataclasses import dataclass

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


ROUGHNESS = RoughnessModel()


class FixNoise:
    def __init__(self) -> None:
        self.white_m2 = ROUGHNESS.first_m**2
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
