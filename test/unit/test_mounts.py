"""Mounts from TF: broken chains, joints, and the two conventions of a camera's frame."""

import math
from dataclasses import astuple

import numpy as np
import pytest

from vision_chart_assoc.configuration.schema import CameraConfig, GnssConfig, ImuConfig
from vision_chart_assoc.diagnostics.findings import Fault, UnusableError
from vision_chart_assoc.geometry.attitude import BODY_TO_OPTICAL, euler_angles
from vision_chart_assoc.geometry.view import Mount
from vision_chart_assoc.recordings import types
from vision_chart_assoc.sensors.mounts import Mounts
from vision_chart_assoc.sensors.roles import Role
from vision_chart_assoc.sensors.routes import hull_pose

T0 = 1_780_000_000.0
UNSET = CameraConfig()
AFT = Mount(4, 0, 0.1, 3.0, -5, 1)
TO_OPTICAL = Mount(0, *euler_angles(BODY_TO_OPTICAL.T))


def mounts_with(*links, base="base_link"):
    """Each link is a parent, a child and a Mount."""
    mounts = Mounts(base)
    for parent, child, mount in links:
        mounts.tree.add(Role.TRANSFORMS, types.transforms_message(T0, parent, {child: mount}), T0)
    return mounts


def move(mounts, time_s, parent, child, mount):
    mounts.tree.add(Role.JOINTS, types.transforms_message(T0 + time_s, parent, {child: mount}), T0 + time_s)


def optical(mount):
    return Mount(mount.height_m, *euler_angles(mount.axes @ BODY_TO_OPTICAL.T), mount.forward_m, mount.port_m)


@pytest.mark.parametrize(
    ("links", "cause"),
    [
        ([("base_link", "mast", AFT), ("head", "camera", AFT)], "its chain is head > camera"),
        ([("hull", "camera", AFT)], "no transform has the base_frame base_link"),
        ([("base_link", "camera_link", AFT)], "though TF has camera_link"),
        ([("head", "camera", AFT), ("camera", "head", AFT)], "does not join camera to base_link"),
    ],
    ids=["a missing link", "another base", "another name", "a loop"],
)
def test_a_broken_chain_is_named_unless_the_config_gives_the_mount(links, cause):
    mounts = mounts_with(*links)
    with pytest.raises(UnusableError, match=f"image: broken_chain: .*{cause}"):
        mounts.camera("camera", UNSET)
    assert cause in mounts.facts()["camera mount"]

    mounts.camera("camera", CameraConfig(pitch_deg=3))
    (finding,) = mounts.findings()
    assert finding.fault is Fault.MOUNT and "0 is used for roll_deg, yaw_deg" in finding.detail
    mount, _ = mounts.camera("camera", CameraConfig(roll_deg=0, pitch_deg=3, yaw_deg=90))
    assert mount.yaw_rad == pytest.approx(math.pi / 2) and mounts.findings() == []


def test_a_camera_that_tf_leaves_out_is_warned_of_only_if_there_is_tf():
    for links, doubts in (([], 0), ([("base_link", "base_link_frd", Mount(0, math.pi))], 1)):
        mounts = mounts_with(*links)
        assert mounts.camera("usb_cam", CameraConfig(height_m=2)) == (Mount(2), True)
        assert len(mounts.findings()) == doubts and "assumed" in mounts.facts()["camera mount"]
        mounts.camera("usb_cam", CameraConfig(yaw_deg=0))
        assert mounts.findings() == []


def test_the_imu_and_the_antenna_name_their_broken_chains():
    mounts = mounts_with(("box", "imu", Mount(0, math.pi)), ("pole", "gps", Mount(2, forward_m=4)))
    assert (mounts.imu("imu", ImuConfig(), T0) == np.eye(3)).all()
    assert mounts.antenna("gps", GnssConfig(), T0) == (0, 0)
    assert [each.key for each in mounts.findings()] == ["imu: mount", "fix: mount"]
    assert "box > imu" in mounts.facts()["imu mount"] and "pole > gps" in mounts.facts()["antenna mount"]


def test_an_imu_drivers_own_transform_is_never_taken_for_its_mount():
    mounts = mounts_with()
    move(mounts, 0, "odom", "base_link", Mount(0, yaw_rad=1))
    move(mounts, 0, "odom", "imu", Mount(0, 0.2, 0.1, 2))
    assert (mounts.imu("imu", ImuConfig(), T0) == np.eye(3)).all()
    assert "only through odom" in mounts.findings()[0].detail

    mounts = mounts_with(("base_link", "imu", Mount(0, yaw_rad=1)))
    move(mounts, 0, "world", "imu", Mount(0, 0.2, 0.1, 2))
    assert euler_angles(mounts.imu("imu", ImuConfig(), T0)) == pytest.approx((0, 0, 1))


@pytest.mark.parametrize(
    ("links", "frame", "base"),
    [
        ([("base_link", "camera", AFT)], "/camera", "/base_link"),
        ([("boat/base_link", "camera", AFT), ("map", "boat/base_link", AFT)], "camera", "base_link"),
        ([("keel", "base_link", Mount(1)), ("keel", "camera", Mount(5, 0, 0.1, 3.0, -5, 1))], "camera", "base_link"),
    ],
    ids=["ROS 1 slashes", "a prefix", "siblings"],
)
def test_other_ways_to_join_a_frame(links, frame, base):
    mounts = mounts_with(*links, base=base)
    move(mounts, -100, "earth", "map", AFT)
    mount, _ = mounts.camera(frame, UNSET, T0)
    assert astuple(mount) == pytest.approx(astuple(AFT)) and mounts.findings() == [] and not mounts.need_joints


def test_a_height_from_tf_is_said_to_be_above_the_water():
    mounts = mounts_with(("base_link", "camera", AFT))
    mounts.camera("camera", UNSET)
    assert mounts.facts()["camera mount"].startswith("height_m 4, roll_deg 0, pitch_deg 5.73, yaw_deg 171.89")
    assert "taken as its height above the water" in mounts.facts()["camera mount"]
    mounts.camera("camera", CameraConfig(height_m=6))
    assert mounts.facts()["camera mount"].startswith("height_m 6 from the config; roll_deg 0")
    assert "above the water" not in mounts.facts()["camera mount"]
    with pytest.raises(UnusableError, match="cannot be metres"):
        mounts_with(("base_link", "camera", Mount(3500))).camera("camera", UNSET)


def pan_tilt_head():
    """It pans through astern at 1 rad/s, and is published at 10 Hz for a second."""
    mounts = mounts_with(("base_link", "mast", Mount(4, forward_m=1)), ("tilted", "camera", TO_OPTICAL))
    for time_s in np.arange(11) / 10:
        move(mounts, time_s, "mast", "panned", Mount(0, yaw_rad=2.6 + time_s))
        move(mounts, time_s, "panned", "tilted", Mount(0, pitch_rad=0.1 * time_s, forward_m=0.2))
    return mounts


@pytest.mark.parametrize("time_s", [0.0, 0.53, 0.57, 1.0, 1.08])
def test_joints_are_followed_to_the_frames_stamp(time_s):
    mounts, yaw_rad = pan_tilt_head(), 2.6 + time_s
    mount, _ = mounts.camera("camera", UNSET, T0 + time_s)
    expected = Mount(4, 0, 0.1 * time_s, yaw_rad, 1 + 0.2 * math.cos(yaw_rad), 0.2 * math.sin(yaw_rad))
    assert mount.axes == pytest.approx(expected.axes, abs=1e-5)
    assert (mount.forward_m, mount.port_m) == pytest.approx((expected.forward_m, expected.port_m), abs=1e-5)
    assert mounts.camera_rates(UNSET, T0 + time_s).heading_rad == pytest.approx(-1, abs=0.01) or not time_s
    assert mounts.need_joints and "from /tf (" in mounts.facts()["camera mount"]


def test_a_joint_that_falls_silent_is_carried_on_only_while_it_is_at_rest():
    mounts = pan_tilt_head()
    with pytest.raises(UnusableError, match=r"tf: joint: from panned to tilted, it is turning .* 0\.5 s"):
        mounts.camera("camera", UNSET, T0 + 1.5)
    for time_s in (1.1, 1.2):
        move(mounts, time_s, "mast", "panned", Mount(0, yaw_rad=1))
        move(mounts, time_s, "panned", "tilted", Mount(0))
    assert mounts.camera("camera", UNSET, T0 + 2.5)[0].yaw_rad == pytest.approx(1)
    with pytest.raises(UnusableError, match=r"3\.8 s older than the frame"):
        mounts.camera("camera", UNSET, T0 + 5)


def test_an_angle_in_the_config_may_not_hold_a_turning_camera_still():
    mounts = pan_tilt_head()
    for time_s in (0, 0.5):
        assert mounts.camera("camera", CameraConfig(roll_deg=1), T0 + time_s)[0].roll_rad == math.radians(1)
    with pytest.raises(UnusableError, match="the config fixes its yaw_deg"):
        mounts.camera("camera", CameraConfig(yaw_deg=150), T0 + 0.5)


@pytest.mark.parametrize("roll_deg", [0, 90, -90, 180])
def test_any_square_mount_is_read_rightly_or_doubted(roll_deg):
    rng = np.random.default_rng(3)
    for _ in range(100):
        angles_deg = roll_deg + rng.normal(0, 1), rng.uniform(-3, 25), rng.choice([0, 45, 90, 180, -90]) + rng.normal()
        true = Mount(3, *np.radians(angles_deg))
        cases = [("eye_optical", [("base_link", "eye_optical", optical(true))], UNSET)]
        cases.append(("eye", [("base_link", "eye", true), ("eye", "eye_optical", TO_OPTICAL)], UNSET))
        cases.append(("eye", [("base_link", "eye", true)], CameraConfig(frame_convention="body")))
        cases.append(("eye", [("base_link", "eye", optical(true))], CameraConfig(frame_convention="optical")))
        for frame, links, config in cases:
            mounts = mounts_with(*links)
            assert mounts.camera(frame, config)[0].axes == pytest.approx(true.axes, abs=1e-6)
            assert mounts.findings() == []


@pytest.mark.parametrize(
    ("true", "as_optical", "frame", "is_doubted"),
    [
        (Mount(3, math.pi / 2, 0.05), True, "camera", False),
        (Mount(3, -math.pi / 2), True, "camera", False),
        (Mount(3, math.pi, 0.05), True, "camera", False),
        (Mount(3, math.pi), False, "camera", False),
        (Mount(3, 0, 1.0), True, "camera", False),
        (Mount(3, 0, 1.0), False, "camera", False),
        (Mount(3), False, "camera_optical_frame", False),
        (Mount(3, math.pi / 2, 0.05), False, "camera", True),
        (Mount(3, -math.pi / 2, 0.05), False, "camera_link", True),
        (Mount(3, yaw_rad=math.pi / 2), True, "camera", True),
    ],
)
def test_a_frame_whose_name_says_nothing_is_judged_by_its_axes(true, as_optical, frame, is_doubted):
    mounts = mounts_with(("base_link", frame, optical(true) if as_optical else true))
    assert mounts.camera(frame, UNSET)[0].axes == pytest.approx(true.axes, abs=1e-6)
    assert ["frame_convention" in each.detail for each in mounts.findings()] == [True] * is_doubted


def test_a_camera_that_pans_abeam_keeps_its_convention():
    mounts = mounts_with(("panned", "camera_link", TO_OPTICAL))
    for time_s in np.arange(20) / 10:
        move(mounts, time_s, "base_link", "panned", Mount(3, yaw_rad=time_s))
        assert mounts.camera("camera_link", UNSET, T0 + time_s)[0].yaw_rad == pytest.approx(time_s, abs=1e-5)
        assert mounts.findings() == []


def test_the_markers_axes_stay_level_in_a_frame_that_the_hull_moves_in():
    mounts = mounts_with(("base_link", "mast", Mount(4, pitch_rad=math.pi / 2)), ("map", "map_ned", Mount(0, math.pi)))
    move(mounts, 0, "map", "base_link", Mount(0, 0.2, 0.1, math.pi / 2, 1000, 2000))
    ahead_and_to_port = (100, 10, 0, 1)
    for frame, expected in {"map": (990, 2100, 0), "map_ned": (990, -2100, 0), "mast": (4, 10, 100)}.items():
        assert hull_pose(mounts.tree, "base_link", frame, T0)[:3] @ ahead_and_to_port == pytest.approx(
            expected, abs=1e-6
        )
    with pytest.raises(UnusableError, match="marker_frame odom to base_link"):
        hull_pose(mounts.tree, "base_link", "odom", T0)
