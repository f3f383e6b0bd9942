"""Steps in the heading that no vessel could have made. They need no chart to be noticed."""

import math
from collections import deque

_FASTEST_RAD_S = math.radians(60)
"""The turn that is allowed for where there is no gyro."""
_GYRO_MARGIN = 2.0
_GYRO_MEMORY_S = 2.0
"""A compass lags, so it may still be turning this long after the gyro has stopped."""
_LEAST_RAD = math.radians(2.5)
_LONGEST_HOLD_S = 1.2
"""A driver may repeat a slow compass's value for this long."""
_NOISE_MARGIN = 6.0
_NOISE_SAMPLES = 20


class HeadingJumps:
    def __init__(self) -> None:
        self._totals: deque[tuple[float, float]] = deque([(-math.inf, 0.0)], maxlen=64)
        """The sum of all jumps, from each stamp on."""
        self._heading_rad = math.nan
        self._stamp_s = self._changed_s = self._gyro_s = -math.inf
        self._gyro_rad_s = 0.0
        self._usual_step_rad = _LEAST_RAD

    def total_rad(self, stamp_s: float) -> float:
        return next((total for since_s, total in reversed(self._totals) if since_s <= stamp_s), self._totals[0][1])

    def add_gyro(self, stamp_s: float, rate_rad_s: float) -> None:
        faded_rad_s = self._gyro_rad_s * math.exp(-abs(stamp_s - self._gyro_s) / _GYRO_MEMORY_S)
        self._gyro_rad_s = max(rate_rad_s, faded_rad_s)
        self._gyro_s = stamp_s

    def remove(self, stamp_s: float, heading_rad: float) -> float:
        """This sample less all the jumps so far, which is smooth enough to interpolate."""
        if stamp_s < self._totals[-1][0]:  # The bag has looped, or the clock was set back.
            self._totals = deque([(-math.inf, self._totals[-1][1])], maxlen=self._totals.maxlen)
        step_rad = math.remainder(heading_rad - self._heading_rad, math.tau)
        elapsed_s = max(stamp_s - self._stamp_s, min(stamp_s - self._changed_s, _LONGEST_HOLD_S))
        has_gyro = abs(stamp_s - self._gyro_s) < _GYRO_MEMORY_S
        fastest_rad_s = _GYRO_MARGIN * self._gyro_rad_s if has_gyro else _FASTEST_RAD_S
        possible_rad = max(_LEAST_RAD, _NOISE_MARGIN * self._usual_step_rad) + fastest_rad_s * elapsed_s
        if stamp_s > self._stamp_s and abs(step_rad) > possible_rad:
            self._totals.append((stamp_s, self._totals[-1][1] + step_rad))
        if abs(step_rad) > 0:
            self._usual_step_rad += (min(abs(step_rad), possible_rad) - self._usual_step_rad) / _NOISE_SAMPLES
        if step_rad != 0:
            self._changed_s = stamp_s
        self._heading_rad = heading_rad
        self._stamp_s = stamp_s
        return heading_rad - self.total_rad(stamp_s)
