"""Real vessels and receivers do what the simulator does not. None of it is a fault, and none may be called one."""

import functools
import math

import numpy as np
import pytest

from vision_chart_assoc.geometry.geodesy import displace
from vision_chart_assoc.results import Agreement, PositionSource
from vision_chart_assoc.sensors.roles import Role

from support.exact_detector import Sailing
from support.scenes import assert_not_misled


def warp_time(sailing, speed_share):
    """The vessel follows the same track at `speed_share(time_s)` of its speed."""
    motion = sailing.voyage.motion
    times_s = motion._times
    along_s = np.cumsum([speed_share(each) for each in times_s]) * (times_s[1] - times_s[0])
    for values in (motion._east_m, motion._north_m, motion._heading_rad):
        values[:] = np.interp(along_s, times_s, values)


def change_fixes(sailing, change):
    receive = sailing.pipeline.receive

    def changed(role, message, now_s):
        if role is Role.FIX:
            message.latitude, message.longitude = change(now_s, (message.latitude, message.longitude))
        receive(role, message, now_s)

    sailing.pipeline.receive = changed


def in_open_water(sailing):
    sailing.lay([sailing.buoy("far astern", -2500, 0)])


def crash_stop(sailing):
    warp_time(sailing, lambda time_s: np.interp(time_s, (10, 15, 24, 30), (1, 0, 0, 1)))


def surging(sailing):
    warp_time(sailing, lambda time_s: 0.8 + 0.15 * math.sin(time_s))


def crabbing(sailing):
    motion = sailing.voyage.motion
    motion._heading_rad += np.radians(np.interp(motion._times, (10, 14, 24, 26), (0, 18, 18, -10)))


def noisy_fixes(sailing):
    rng = np.random.default_rng(0)
    change_fixes(sailing, lambda _, position: displace(*position, *rng.normal(0, 2, 2)))


def repeated_fixes(sailing):
    """A driver that publishes each second's position five times."""
    held = {}
    change_fixes(sailing, lambda now_s, position: held.setdefault(int(now_s), position))


def steady(sailing):
    """No habit at all."""


HABITS = [crash_stop, surging, crabbing, noisy_fixes, repeated_fixes]
IN_LINE = pytest.mark.xfail(strict=True, raises=AssertionError, reason="it is 0.72: two marks in line stay in doubt")


@functools.cache
def sailed_with(habit, with_marks):
    sailing = Sailing(seconds=34 if with_marks else 90)
    habit(sailing)
    if not with_marks:
        in_open_water(sailing)
    return sailing.sail()


@pytest.mark.parametrize("with_marks", [True, False])
@pytest.mark.parametrize("habit", HABITS)
def test_no_sensor_is_accused(habit, with_marks):
    sailing = sailed_with(habit, with_marks)
    assert sailing.verdicts() <= {Agreement.AGREES, Agreement.UNCHECKED}
    assert {result.check.source for result in sailing.results} == {PositionSource.GNSS}
    assert_not_misled(sailing)


@pytest.mark.parametrize("habit", HABITS)
def test_marks_are_named_about_as_often_as_ever(habit):
    assert sailed_with(habit, True).recall(2) > 0.9 * sailed_with(steady, True).recall(2)


@pytest.mark.parametrize("habit", [pytest.param(each, marks=IN_LINE) for each in HABITS[:3]] + HABITS[3:])
def test_three_marks_in_four_are_named(habit):
    assert sailed_with(habit, True).recall(2) > 0.75


def test_a_receiver_that_holds_its_position_at_rest_is_not_frozen():
    sailing = Sailing(seconds=400)
    sailing.stop()
    in_open_water(sailing)
    held = {}
    change_fixes(sailing, lambda _, position: held.setdefault("position", position))
    sailing.sail()
    assert sailing.verdicts() == {Agreement.UNCHECKED}
    assert {result.check.source for result in sailing.results} == {PositionSource.GNSS}
