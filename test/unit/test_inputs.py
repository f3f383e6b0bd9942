import math
from dataclasses import astuple, replace

import numpy as np
import pytest

from vision_chart_assoc.chart.mark import Mark, MarkList
from vision_chart_assoc.configuration.schema import CameraConfig, HeadingConfig, ImuConfig, VesselConfig
from vision_chart_assoc.diagnostics.findings import Fault, UnusableError
from vision_chart_assoc.geometry.attitude import Attitude, euler_angles, quaternion, rotation
from vision_chart_assoc.geometry.geodesy import displace, distance_m
from vision_chart_assoc.geometry.view import Mount
from vision_chart_assoc.recordings import types
from vision_chart_assoc.sensors.heading_check import HeadingCheck
from vision_chart_assoc.sensors.inputs import Inputs
from vision_chart_assoc.sensors.roles import Role

T0, HOME, HULL = 1_780_000_000.0, (42.35, -71.0), Attitude(0.1, -0.05, 1.0)
CAMERA = CameraConfig(field_of_view_deg=60, height_m=3)


def inputs_with(camera=CAMERA, **sections):
    inputs = Inputs(VesselConfig(cameras={"front": camera}, **sections))
    inputs.mark_lists.put(MarkList("test", (Mark("a", *HOME),)))
    return inputs


def feed(inputs, time_s, attitude=HULL, position=HOME):
    inputs.receive(Role.IMU, types.imu_message(T0 + time_s, attitude), T0 + time_s)
    inputs.receive(Role.FIX, types.fix_message(T0 + time_s, *position), T0 + time_s)


def look(inputs, time_s):
    image = np.random.default_rng(round(time_s * 1000)).integers(256, size=(16, 16, 3), dtype=np.uint8)
    return inputs.observe(types.image_message(T0 + time_s, image), T0 + time_s)


def oriented(parts):
    message = types.imu_message(T0, HULL)
    message.orientation.x, message.orientation.y, message.orientation.z, message.orientation.w = parts
    return message


def test_the_pose_is_interpolated_through_north():
    inputs = inputs_with()
    feed(inputs, 0, Attitude(0.0, 0.1, math.tau - 0.1))
    feed(inputs, 0.2, Attitude(0.2, 0.1, 0.3), displace(*HOME, 2, 0))
    seen = look(inputs, 0.1)
    assert astuple(seen.view.attitude) == pytest.approx((0.1, 0.1, 0.1), abs=1e-5)
    assert distance_m((seen.lat, seen.lon), displace(*HOME, 1, 0)) < 0.01


@pytest.mark.parametrize("turn_deg_s", [0.01, 8])
def test_one_hertz_fixes_are_carried_forward_at_thirty_knots(turn_deg_s):
    inputs, rate = inputs_with(), math.radians(turn_deg_s)

    def place(time_s):
        return displace(*HOME, 15.4 / rate * (1 - math.cos(rate * time_s)), 15.4 / rate * math.sin(rate * time_s))

    for tick in range(80):
        inputs.receive(Role.IMU, types.imu_message(T0 + tick / 20, Attitude(0, 0, rate * tick / 20)), T0 + tick / 20)
        if tick % 20 == 0:
            inputs.receive(Role.FIX, types.fix_message(T0 + tick / 20, *place(tick / 20)), T0 + tick / 20)
    seen = look(inputs, 3.95)
    assert distance_m((seen.lat, seen.lon), place(3.95)) < 0.1


def test_a_ned_unit_gives_the_same_attitude():
    inputs = inputs_with(imu=ImuConfig(convention="ned"))
    feed(inputs, 0)
    inputs.receive(Role.IMU, oriented(quaternion(HULL.roll_rad, -HULL.pitch_rad, HULL.heading_rad)), T0)
    assert astuple(look(inputs, 0).view.attitude) == pytest.approx(astuple(HULL))


@pytest.mark.parametrize("optical", [False, True])
def test_mounts_come_from_static_transforms(optical):
    inputs, aft, imu = (
        inputs_with(CameraConfig(field_of_view_deg=60)),
        Mount(4, 0.02, 0.1, 3.0, -5, 1),
        Mount(0, math.pi, 0, math.pi / 2),
    )
    links = {"lens" if optical else "camera": aft, "imu": imu, "gnss": Mount(6, forward_m=2, port_m=1)}
    inputs.receive(Role.TRANSFORMS, types.transforms_message(T0, "base_link", links), T0)
    if optical:
        inputs.receive(
            Role.TRANSFORMS,
            types.transforms_message(T0, "lens", {"camera": Mount(0, -math.pi / 2, 0, -math.pi / 2)}),
            T0,
        )
    feed(inputs, 0)
    hull = rotation(HULL.roll_rad, HULL.pitch_rad, math.pi / 2 - HULL.heading_rad)
    inputs.receive(Role.IMU, oriented(quaternion(*euler_angles(hull @ rotation(math.pi, 0, math.pi / 2)))), T0)
    seen = look(inputs, 0)
    assert astuple(seen.view.mount) == pytest.approx(astuple(aft))
    assert astuple(seen.view.attitude) == pytest.approx(astuple(HULL))
    assert distance_m((seen.lat, seen.lon), displace(*HOME, -7 * math.sin(1), -7 * math.cos(1))) < 0.01


@pytest.mark.parametrize(
    ("config", "message", "expected_deg"),
    [
        (HeadingConfig(), types.heading_message(T0, math.radians(200)), 200),
        (HeadingConfig(), types.make("std_msgs/msg/Float64", data=200.0), 200),
        (HeadingConfig(convention="enu"), types.heading_message(T0, math.radians(30)), 60),
        (HeadingConfig(magnetic=True), types.make("std_msgs/msg/Float64", data=10.0), 356.1),
    ],
)
def test_a_separate_heading(config, message, expected_deg):
    inputs = inputs_with(heading=config)
    feed(inputs, 0)
    inputs.receive(Role.HEADING, message, T0)
    assert math.degrees(look(inputs, 0).view.attitude.heading_rad) == pytest.approx(expected_deg, abs=0.3)
    feed(inputs, 5)
    with pytest.raises(UnusableError, match="heading: stale"):
        look(inputs, 5)


def test_a_heading_topic_that_the_config_names_is_waited_for():
    inputs = inputs_with(heading=HeadingConfig(topic="/compass"))
    feed(inputs, 0)
    with pytest.raises(UnusableError, match="heading: missing"):
        look(inputs, 0)


def test_a_clock_offset_moves_the_frame_in_time():
    inputs = inputs_with(replace(CAMERA, clock_offset_s=-0.2))
    for tick in range(5):
        feed(inputs, tick / 10, Attitude(tick / 10))
    assert look(inputs, 0.35).view.attitude.roll_rad == pytest.approx(0.15, abs=1e-5)


def test_a_camera_whose_clock_is_seconds_slow_gets_no_pose_from_the_history():
    inputs = inputs_with()
    for tick in range(60):
        feed(inputs, tick / 10)
    with pytest.raises(UnusableError, match=r"clocks: its stamps are 3\.0 s ahead"):
        look(inputs, 2.9)


def test_a_jump_back_in_time_forgets_the_future():
    inputs = inputs_with()
    feed(inputs, 100, position=(10, 10))
    feed(inputs, 0)
    assert look(inputs, 0).lat == pytest.approx(HOME[0])
    assert inputs.findings(T0) == []


def test_nothing_is_named_outside_the_list_of_marks():
    inputs = inputs_with()
    inputs.mark_lists.put(MarkList("test", (), *HOME, radius_m=1000))
    feed(inputs, 0, position=displace(*HOME, 0, 950))
    with pytest.raises(UnusableError):
        look(inputs, 0)
    assert inputs.findings(T0)[0].fault is Fault.OFF_CHART


def sail(legs, report=lambda heading: heading, current=(0, 0)):
    """Legs are a heading, a turn, a speed and seconds. Returns the check, and each state that it passed through."""
    check, place, time_s, states, rng = HeadingCheck(), np.zeros(2), 0, [], np.random.default_rng(6)
    for start, turn, speed, seconds in legs:
        for second in range(seconds):
            heading = start + turn * second / seconds
            place += speed * np.array([math.sin(math.radians(heading)), math.cos(math.radians(heading))]) + current
            time_s += 1
            check.add(time_s, *displace(*HOME, *(place + rng.normal(0, 0.15, 2))), math.radians(report(heading)))
            states += [check.state] * (check.state not in states[-1:])
    return check, states


def mirrored(heading):
    return 90 - heading


@pytest.mark.parametrize("course", [0, 90, 180, 270, 20, 250])
def test_ned_read_as_enu_is_caught_and_a_right_heading_verified(course):
    assert "NED" in sail([(course, 0, 6, 15)], mirrored)[0].fault
    assert sail([(course, 0, 6, 15)])[0].state != "contradicted"


@pytest.mark.parametrize("course", [45, 135, 225, 315])
def test_where_the_mistake_cannot_show_only_a_turn_settles_it(course):
    straight, turn = (course, 0, 3, 60), (course, 35, 3, 14)
    for report in (mirrored, lambda heading: heading):
        assert sail([straight], report)[1] == ["unverified"]
    assert sail([straight, turn], mirrored)[1] == ["unverified", "contradicted"]
    assert sail([straight, turn])[1] == ["unverified", "verified"]


def test_a_contradiction_outlasts_a_course_on_which_it_cannot_show():
    assert sail([(0, 0, 6, 15), (0, 0, 0, 10), (45, 0, 6, 60)], mirrored)[1] == ["unverified", "contradicted"]


def test_a_yaw_relative_to_start_up_is_named():
    assert "start-up" in sail([(200, 0, 6, 15)], lambda heading: heading - 100)[0].fault


@pytest.mark.parametrize(
    ("legs", "current"),
    [
        ([(0, 0, 1.5, 120)], (1.5, 0)),
        ([(0, 720, 2.5, 240)], (1.5, 0)),
        ([(0, 0, 4, 30), (0, 0, 0, 5), (0, 90, -2, 120), (90, 0, 4, 30)], (0, 0)),
    ],
    ids=["cross current", "circling in a current", "astern"],
)
def test_seamanlike_disagreement_is_no_fault(legs, current):
    assert "contradicted" not in sail(legs, current=current)[1]
