"""The last few seconds of one sensor."""

import bisect
from typing import Generic, TypeVar

from vision_chart_assoc.diagnostics.findings import Fault, UnusableError
from vision_chart_assoc.sensors.roles import Role

T = TypeVar("T")
_KEPT_S, _JUMP_S, _MOST = 8.0, 1.0, 8192


class Series(Generic[T]):
    def __init__(self, role: Role, reach_s: float, baseline_s: float) -> None:
        """A value is carried at most `reach_s` from a sample, at the rate that it changed over `baseline_s`."""
        self.role, self._reach_s, self._baseline_s = role, reach_s, baseline_s
        self.stamps: list[float] = []
        self.values: list[T] = []

    def add(self, stamp_s: float, value: T) -> None:
        if self.stamps and stamp_s < self.stamps[-1] - _JUMP_S:  # The bag has looped, or the clock was set back.
            self.stamps, self.values = [], []
        index = bisect.bisect_left(self.stamps, stamp_s)
        end = index + (self.stamps[index : index + 1] == [stamp_s])
        self.stamps[index:end], self.values[index:end] = [stamp_s], [value]
        old = max(bisect.bisect_left(self.stamps, self.stamps[-1] - _KEPT_S), len(self.stamps) - _MOST)
        del self.stamps[:old], self.values[:old]

    def around(self, stamp_s: float) -> tuple[int, int, float]:
        """Two samples, and how far from the first to the second `stamp_s` is: above 1 when carried forward."""
        stamps = self.stamps
        if not stamps:
            raise UnusableError(Fault.MISSING, self.role, "there is no usable message yet")
        after = bisect.bisect_right(stamps, stamp_s)
        if 0 < after < len(stamps) and stamps[after] - stamps[after - 1] <= 2 * self._reach_s:
            first, second = after - 1, after
        else:
            second = max(after - 1, 0)
            if abs(age_s := stamp_s - stamps[second]) > self._reach_s:
                side = "older" if age_s > 0 else "newer"
                raise UnusableError(
                    Fault.STALE, self.role, f"its nearest sample is {abs(age_s):.1f} s {side} than the frame"
                )
            first = bisect.bisect_right(stamps, stamps[second] - self._baseline_s) - 1
            if first < 0 or stamps[second] - stamps[first] > self._baseline_s + 2 * self._reach_s:
                return second, second, 0.0
        return first, second, (stamp_s - stamps[first]) / (stamps[second] - stamps[first])
