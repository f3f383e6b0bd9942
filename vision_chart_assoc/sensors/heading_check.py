"""Catching a heading that is in the wrong convention, by comparing it with the course over ground."""

import itertools
import math
from collections import deque
from dataclasses import dataclass

from vision_chart_assoc.geometry.geodesy import east_north

_STEP_S = 1.0
_BASELINE_STEPS = 3
"""The course is measured over this many steps."""
_WINDOW_STEPS = 30
_PERSIST_STEPS = 6
"""A verdict needs this many legs in a row."""
_LONGEST_ASTERN_STEPS = 300
_UNDER_WAY_M_S = 1.5
_FAST_M_S = 5.0
"""No vessel goes astern faster than this."""
_AGREES_DEG = 25
_ASTERN_DEG = 130
_TURN_DEG = 20
_SHARPEST_TURN_DEG = 60
_LEEWAY_DEG = 30
_CURRENT_M_S = 2.0
"""Heading and course may differ by _LEEWAY_DEG, or by what a cross current of this speed would explain."""


@dataclass(frozen=True)
class _Sample:
    stamp_s: float
    lat: float
    lon: float
    heading_deg: float


@dataclass(frozen=True)
class _Leg:
    """The run between two samples."""

    heading_deg: float
    course_deg: float
    speed_m_s: float

    @classmethod
    def between(cls, start: _Sample, end: _Sample) -> "_Leg":
        east_m, north_m = east_north(start.lat, start.lon, end.lat, end.lon)[0].tolist()
        return cls(
            heading_deg=start.heading_deg + _wrap(end.heading_deg - start.heading_deg) / 2,
            course_deg=math.degrees(math.atan2(east_m, north_m)),
            speed_m_s=math.hypot(east_m, north_m) / (end.stamp_s - start.stamp_s),
        )

    @property
    def apart_deg(self) -> float:
        return abs(_wrap(self.heading_deg - self.course_deg))

    @property
    def apart_if_mirrored_deg(self) -> float:
        """NED read as ENU, or the reverse, reflects a heading about north-east."""
        return abs(_wrap(90 - self.heading_deg - self.course_deg))

    @property
    def is_astern(self) -> bool:
        return self.apart_deg > _ASTERN_DEG

    @property
    def explicable_deg(self) -> float:
        return max(_LEEWAY_DEG, 10 + math.degrees(math.asin(min(1.0, _CURRENT_M_S / self.speed_m_s))))


class HeadingCheck:
    """`fault` says what is wrong. Once set, it stays until the heading is seen to be right, not merely plausible."""

    def __init__(self) -> None:
        self.verified = False
        self.fault = ""
        self._samples: deque[_Sample] = deque(maxlen=_BASELINE_STEPS + 1)
        self._legs: deque[_Leg] = deque(maxlen=_WINDOW_STEPS)
        self._astern_steps = 0

    @property
    def state(self) -> str:
        if self.fault:
            return "contradicted"
        return "verified" if self.verified else "unverified"

    def add(self, stamp_s: float, lat: float, lon: float, heading_rad: float) -> None:
        if self._samples:
            since_s = stamp_s - self._samples[-1].stamp_s
            if 0 <= since_s < _STEP_S * 0.9:
                return
            if not 0 < since_s < _STEP_S * 3:
                self._samples.clear()
                self._legs.clear()
        sample = _Sample(stamp_s, lat, lon, math.degrees(heading_rad))
        self._samples.append(sample)
        if len(self._samples) > _BASELINE_STEPS:
            self._judge(_Leg.between(self._samples[0], sample))

    def _judge(self, leg: _Leg) -> None:
        # A vessel that changes from ahead to astern passes through a stop, and its course flips without a turn.
        flipped = self._legs and abs(_wrap(leg.course_deg - self._legs[-1].course_deg)) > _SHARPEST_TURN_DEG
        if leg.speed_m_s < _UNDER_WAY_M_S or flipped:
            self._legs.clear()
            self._astern_steps = 0
            return
        self._legs.append(leg)
        self._astern_steps = self._astern_steps + 1 if leg.is_astern else 0
        recent = list(self._legs)[-_PERSIST_STEPS:]
        if len(recent) < _PERSIST_STEPS:
            return
        sense = self._sense_of_turn()
        mirrored = sense < 0
        sideways = all(each.apart_deg > each.explicable_deg and not each.is_astern for each in recent)
        fast_astern = all(each.is_astern and each.speed_m_s > _FAST_M_S for each in recent)
        agrees = all(each.apart_deg < _AGREES_DEG for each in recent)
        if mirrored or sideways or fast_astern or self._astern_steps > _LONGEST_ASTERN_STEPS:
            self.verified = False
            self.fault = _diagnose(leg, mirrored)
        elif agrees and (sense > 0 or all(map(_rules_out_mirror, recent))):
            self.verified = True
            self.fault = ""

    def _sense_of_turn(self) -> int:
        """1 if heading and course have lately turned together, -1 if as mirror images, and 0 if neither."""
        legs = list(self._legs)
        heading = sum(_wrap(b.heading_deg - a.heading_deg) for a, b in itertools.pairwise(legs))
        course = sum(_wrap(b.course_deg - a.course_deg) for a, b in itertools.pairwise(legs))
        if min(abs(heading), abs(course)) < _TURN_DEG or not 0.6 < abs(heading / course) < 1.7:
            return 0
        return 1 if heading * course > 0 else -1


def _rules_out_mirror(leg: _Leg) -> bool:
    could_be_astern = leg.apart_if_mirrored_deg > _ASTERN_DEG and leg.speed_m_s <= _FAST_M_S
    return leg.apart_if_mirrored_deg > max(2 * _AGREES_DEG, min(leg.explicable_deg, 70)) and not could_be_astern


def _diagnose(leg: _Leg, mirrored: bool) -> str:
    if leg.apart_if_mirrored_deg < _AGREES_DEG:
        cause = "it is NED (clockwise from north) read as ENU, or the reverse"
    elif mirrored or abs(_wrap(leg.heading_deg + leg.course_deg)) < 10:
        cause = "it runs the wrong way round, as a yaw does when read as a compass heading"
    else:
        cause = "it is a yaw relative to start-up, or the sensor is mounted turned"
    return (
        f"the heading is {leg.heading_deg % 360:03.0f} on a course of {leg.course_deg % 360:03.0f}; most likely {cause}"
    )


def _wrap(degrees: float) -> float:
    return (degrees + 180) % 360 - 180
