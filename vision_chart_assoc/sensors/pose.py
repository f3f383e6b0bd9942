"""The vessel's pose at any recent instant, from sensors that report at their own rates."""

import math
from dataclasses import dataclass

from vision_chart_assoc.configuration.schema import HeadingConfig
from vision_chart_assoc.diagnostics.findings import UnusableError, invalid
from vision_chart_assoc.geometry.attitude import Attitude
from vision_chart_assoc.geometry.geodesy import displace, east_north
from vision_chart_assoc.geometry.magnetism import declination_rad
from vision_chart_assoc.geometry.plane import rotation_2d
from vision_chart_assoc.sensors.readings import Fix, date_of
from vision_chart_assoc.sensors.roles import Role
from vision_chart_assoc.sensors.series import Series

_FASTEST_M_S, _RATE_SPAN_S = 60.0, 0.1
_LONGEST_SWING = 3.0
"""Roll is carried forward by at most this many baselines: it soon turns round."""


@dataclass(frozen=True)
class Pose:
    """Of the GNSS antenna."""

    lat: float
    lon: float
    attitude: Attitude
    error_m: float = 0.0


class PoseHistory:
    def __init__(self, config: HeadingConfig) -> None:
        self._config = config
        self.attitudes: Series[Attitude] = Series(Role.IMU, reach_s=0.6, baseline_s=0.05)
        self.headings: Series[float] = Series(Role.HEADING, reach_s=1.5, baseline_s=0.3)
        self.fixes: Series[Fix] = Series(Role.FIX, reach_s=2.0, baseline_s=0.8)
        self.heading_is_separate = config.required or config.topic != HeadingConfig.topic
        """Once it is, it stays so: an IMU's yaw beside a compass is often relative to start-up."""

    def at(self, stamp_s: float) -> Pose:
        tilt, (lat, lon, error_m) = self._tilt(stamp_s), self._position(stamp_s)
        return Pose(lat, lon, Attitude(*tilt, self.true_heading(stamp_s, lat, lon)), error_m)

    def rates(self, stamp_s: float) -> Attitude:
        """How fast each angle was changing, in radians a second. Zero where that is not known."""
        try:
            before, after = (
                (*self._tilt(at_s), self._heading(at_s))
                for at_s in (stamp_s - _RATE_SPAN_S / 2, stamp_s + _RATE_SPAN_S / 2)
            )
        except UnusableError:
            return Attitude()
        return Attitude(*((_between(a, b, 1) - a) / _RATE_SPAN_S for a, b in zip(before, after, strict=True)))

    def _tilt(self, stamp_s: float) -> tuple[float, float]:
        first, second, share = self.attitudes.around(stamp_s)
        a, b, share = self.attitudes.values[first], self.attitudes.values[second], min(share, 1 + _LONGEST_SWING)
        return _between(a.roll_rad, b.roll_rad, share), _between(a.pitch_rad, b.pitch_rad, share)

    def true_heading(self, stamp_s: float, lat: float, lon: float) -> float:
        heading_rad = self._heading(stamp_s) + math.radians(self._config.offset_deg)
        if self._config.magnetic:
            heading_rad += declination_rad(lat, lon, date_of(stamp_s))
        return heading_rad % math.tau

    def _heading(self, stamp_s: float) -> float:
        if self.heading_is_separate:
            first, second, share = self.headings.around(stamp_s)
            return _between(self.headings.values[first], self.headings.values[second], share)
        first, second, share = self.attitudes.around(stamp_s)
        return _between(self.attitudes.values[first].heading_rad, self.attitudes.values[second].heading_rad, share)

    def _position(self, stamp_s: float) -> tuple[float, float, float]:
        first, second, share = self.fixes.around(stamp_s)
        (a, a_s), (b, b_s) = ((self.fixes.values[index], self.fixes.stamps[index]) for index in (first, second))
        run = -east_north(b.lat, b.lon, a.lat, a.lon)[0]
        if math.hypot(*run) > _FASTEST_M_S * (b_s - a_s) + 30:
            raise invalid(Role.FIX, f"the position jumped {math.hypot(*run):.0f} m in {b_s - a_s:.1f} s")
        if share > 1:  # Carried forward: the course has turned as the heading has.
            try:
                turn = self._heading((b_s + stamp_s) / 2) - self._heading((a_s + b_s) / 2)
            except UnusableError:
                turn = 0.0
            run = rotation_2d(-turn) @ run
        return (*displace(b.lat, b.lon, *(run * (share - 1))), b.error_m)


def _between(a_rad: float, b_rad: float, share: float) -> float:
    return a_rad + math.remainder(b_rad - a_rad, math.tau) * share
