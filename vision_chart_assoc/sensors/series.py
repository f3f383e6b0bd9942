"""The last few seconds of one sensor."""

import bisect
import itertools
import statistics
from typing import Generic, TypeVar

from vision_chart_assoc.diagnostics.findings import Fault, Finding, UnusableError
from vision_chart_assoc.sensors.roles import Role

T = TypeVar("T")
_KEPT_S = 8.0
_JUMP_S = 1.0
_MOST_SAMPLES = 8192
_PERIOD_SAMPLES = 6
_JITTER = 1.3
"""A sample is overdue after this many periods."""


class Series(Generic[T]):
    def __init__(self, role: Role, reach_s: float, baseline_s: float) -> None:
        """A value is extrapolated at most `reach_s` from a sample, at the rate that it changed over `baseline_s`."""
        self.role = role
        self._reach_s = reach_s
        self._baseline_s = baseline_s
        self.stamps: list[float] = []
        self.values: list[T] = []

    @property
    def period_s(self) -> float:
        """The usual gap between the latest samples. Zero until there are two."""
        gaps_s = [b - a for a, b in itertools.pairwise(self.stamps[-_PERIOD_SAMPLES:])]
        return statistics.median_low(gaps_s) if gaps_s else 0.0

    def slowness(self) -> Finding:
        fault = Fault.TOO_SLOW if self.period_s > self._reach_s else Fault.SLOW
        return Finding(fault, self.role, f"it arrives at only {1 / self.period_s:.1f} Hz")

    def add(self, stamp_s: float, value: T) -> None:
        if self.stamps and stamp_s < self.stamps[-1] - _JUMP_S:  # The bag has looped, or the clock was set back.
            self.stamps.clear()
            self.values.clear()
        index = bisect.bisect_left(self.stamps, stamp_s)
        if index < len(self.stamps) and self.stamps[index] == stamp_s:
            self.values[index] = value
        else:
            self.stamps.insert(index, stamp_s)
            self.values.insert(index, value)
        expired = bisect.bisect_left(self.stamps, self.stamps[-1] - _KEPT_S)
        dropped = max(expired, len(self.stamps) - _MOST_SAMPLES)
        del self.stamps[:dropped], self.values[:dropped]

    def around(self, stamp_s: float) -> tuple[int, int, float]:
        """Two samples by index, and where `stamp_s` is from the first (0) to the second (1), or beyond it."""
        stamps = self.stamps
        if not stamps:
            raise UnusableError(Fault.MISSING, self.role, "there is no usable message yet")
        after = bisect.bisect_right(stamps, stamp_s)
        if 0 < after < len(stamps) and stamps[after] - stamps[after - 1] <= 2 * self._reach_s:
            first, second = after - 1, after
        else:
            second = max(after - 1, 0)
            age_s = stamp_s - stamps[second]
            if age_s > self._reach_s and self.period_s > max(self._reach_s, age_s / _JITTER):
                raise UnusableError(Fault.TOO_SLOW, self.role, self.slowness().detail)
            if abs(age_s) > self._reach_s:
                side = "older" if age_s > 0 else "newer"
                raise UnusableError(
                    Fault.STALE, self.role, f"its nearest sample is {abs(age_s):.1f} s {side} than the frame"
                )
            first = bisect.bisect_right(stamps, stamps[second] - self._baseline_s) - 1
            if first < 0 or stamps[second] - stamps[first] > self._baseline_s + 2 * self._reach_s:
                return second, second, 0.0
        return first, second, (stamp_s - stamps[first]) / (stamps[second] - stamps[first])
