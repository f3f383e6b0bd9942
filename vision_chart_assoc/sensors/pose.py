"""The vessel's pose at any recent instant, from sensors that report at their own rates."""

import bisect
import math
from dataclasses import replace

from vision_chart_assoc.configuration.schema import HeadingConfig
from vision_chart_assoc.diagnostics.findings import Finding, UnusableError, invalid
from vision_chart_assoc.geometry.attitude import Attitude
from vision_chart_assoc.geometry.geodesy import displace, east_north
from vision_chart_assoc.geometry.magnetism import declination_rad
from vision_chart_assoc.geometry.plane import rotation_2d
from vision_chart_assoc.sensors.heading_jumps import HeadingJumps
from vision_chart_assoc.sensors.readings import Fix, date_of
from vision_chart_assoc.sensors.roles import Role
from vision_chart_assoc.sensors.series import Series

_FASTEST_M_S = 60.0
_FIX_JITTER_M = 30.0
_RATE_SPAN_S = 0.1
_SLOW_S = 0.3
"""Roll and pitch that are extrapolated by more than this cost names."""
_SLOW_REMEMBERED_S = 3.0
_LONGEST_SWING = 3.0
"""Roll and pitch are extrapolated by at most this many baselines, since they soon swing back."""


class PoseHistory:
    def __init__(self, config: HeadingConfig) -> None:
        self._config = config
        self.attitudes: Series[Attitude] = Series(Role.IMU, reach_s=0.6, baseline_s=0.05)
        self.headings: Series[float] = Series(Role.HEADING, reach_s=1.5, baseline_s=0.3)
        self.fixes: Series[Fix] = Series(Role.FIX, reach_s=2.0, baseline_s=0.8)
        self.heading_is_separate = config.required or config.topic != HeadingConfig.topic
        """Once it is, it stays so: an IMU's yaw beside a compass is often relative to start-up."""
        self.jumps = HeadingJumps()
        """The headings in the series have these taken off."""
        self._far_extrapolated_s = -math.inf

    def add_attitude(self, stamp_s: float, attitude: Attitude) -> None:
        if not self.heading_is_separate:
            attitude = replace(attitude, heading_rad=self.jumps.remove(stamp_s, attitude.heading_rad))
        self.attitudes.add(stamp_s, attitude)

    def add_heading(self, stamp_s: float, heading_rad: float) -> None:
        if not self.heading_is_separate:
            self.heading_is_separate = True
            self.jumps = HeadingJumps()
        self.headings.add(stamp_s, self.jumps.remove(stamp_s, heading_rad))

    def attitude(self, stamp_s: float) -> Attitude:
        if self.attitudes.stamps and stamp_s - self.attitudes.stamps[-1] > _SLOW_S:
            self._far_extrapolated_s = stamp_s
        return Attitude(*self._tilt(stamp_s), self.true_heading(stamp_s))

    def slowness(self) -> Finding | None:
        """A slow IMU is no fault where its samples come before the frames, as a log's do, and are interpolated."""
        if self.attitudes.period_s <= _SLOW_S:
            return None
        is_recent = abs(self.attitudes.stamps[-1] - self._far_extrapolated_s) < _SLOW_REMEMBERED_S
        return self.attitudes.slowness() if is_recent else None

    def last_fix(self, stamp_s: float) -> tuple[float, Fix]:
        """The stamp and the value of the fix that is newest at this time. It is never interpolated."""
        self.fixes.around(stamp_s)  # Raises if there is none near.
        index = max(bisect.bisect_right(self.fixes.stamps, stamp_s) - 1, 0)
        return self.fixes.stamps[index], self.fixes.values[index]

    def rates(self, stamp_s: float) -> Attitude:
        """How fast each angle was changing, in radians a second. Zero where that is not known."""
        try:
            before = self._angles(stamp_s - _RATE_SPAN_S / 2)
            after = self._angles(stamp_s + _RATE_SPAN_S / 2)
        except UnusableError:
            return Attitude()
        changes = (_interpolate_angle(a, b, 1) - a for a, b in zip(before, after, strict=True))
        return Attitude(*(change / _RATE_SPAN_S for change in changes))

    def _angles(self, stamp_s: float) -> tuple[float, float, float]:
        return (*self._tilt(stamp_s), self._heading(stamp_s))

    def _tilt(self, stamp_s: float) -> tuple[float, float]:
        first, second, share = self.attitudes.around(stamp_s)
        a, b = self.attitudes.values[first], self.attitudes.values[second]
        share = min(share, 1 + _LONGEST_SWING)
        return _interpolate_angle(a.roll_rad, b.roll_rad, share), _interpolate_angle(a.pitch_rad, b.pitch_rad, share)

    def true_heading(self, stamp_s: float) -> float:
        heading_rad = self._heading(stamp_s) + self.jumps.total_rad(stamp_s) + math.radians(self._config.offset_deg)
        if self._config.magnetic and self.fixes.values:
            last = self.fixes.values[-1]
            heading_rad += declination_rad(last.lat, last.lon, date_of(stamp_s))
        return heading_rad % math.tau

    def _heading(self, stamp_s: float) -> float:
        if self.heading_is_separate:
            first, second, share = self.headings.around(stamp_s)
            return _interpolate_angle(self.headings.values[first], self.headings.values[second], share)
        first, second, share = self.attitudes.around(stamp_s)
        return _interpolate_angle(
            self.attitudes.values[first].heading_rad, self.attitudes.values[second].heading_rad, share
        )

    def position(self, stamp_s: float) -> Fix:
        """Of the antenna."""
        first, second, share = self.fixes.around(stamp_s)
        a, b = self.fixes.values[first], self.fixes.values[second]
        a_s, b_s = self.fixes.stamps[first], self.fixes.stamps[second]
        run = -east_north(b.lat, b.lon, a.lat, a.lon)[0]
        run_m = math.hypot(*run)
        if run_m > _FASTEST_M_S * (b_s - a_s) + _FIX_JITTER_M:
            raise invalid(Role.FIX, f"the position jumped {run_m:.0f} m in {b_s - a_s:.1f} s")
        if share > 1:  # Extrapolated: the course has turned as the heading has.
            try:
                clockwise_rad = self._heading((b_s + stamp_s) / 2) - self._heading((a_s + b_s) / 2)
            except UnusableError:
                clockwise_rad = 0.0
            run = rotation_2d(-clockwise_rad) @ run
        east_m, north_m = run * (share - 1)
        return Fix(*displace(b.lat, b.lon, east_m, north_m), b.error_m)


def _interpolate_angle(a_rad: float, b_rad: float, share: float) -> float:
    """The short way round. A share above 1 extrapolates."""
    return a_rad + math.remainder(b_rad - a_rad, math.tau) * share
