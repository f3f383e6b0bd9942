"""Bags as other people's drivers write them, through `vca doctor`."""

import math
from dataclasses import fields, replace

import numpy as np
import pytest
from rosbags import rosbag2

from vision_chart_assoc.chart.mark import Mark, MarkList
from vision_chart_assoc.configuration.loader import load_config
from vision_chart_assoc.configuration.schema import CameraConfig, HeadingConfig, VesselConfig
from vision_chart_assoc.geometry.attitude import Attitude
from vision_chart_assoc.geometry.view import Mount
from vision_chart_assoc.messages import header, mark_list_message
from vision_chart_assoc.pipeline import Pipeline
from vision_chart_assoc.recordings import types
from vision_chart_assoc.recordings.playback import Playback
from vision_chart_assoc.replay.doctor import examine
from vision_chart_assoc.sensors.inputs import Inputs
from vision_chart_assoc.sensors.roles import Role
from vision_chart_assoc.util.errors import InputError

T0, HOME = 1_780_000_000.0, (43.0, -69.5)
CONFIG = VesselConfig(cameras={"front": CameraConfig(field_of_view_deg=70, height_m=2)})
NOISE = np.random.default_rng(0)
USUAL = {
    "/imu": lambda stamp_s: types.imu_message(stamp_s, Attitude(heading_rad=1.0)),
    "/fix": lambda stamp_s: types.fix_message(stamp_s, *HOME),
    "/image_raw": lambda stamp_s: types.image_message(stamp_s, NOISE.integers(256, size=(24, 48, 3), dtype=np.uint8)),
}


@pytest.fixture
def bag(tmp_path):
    """Takes, by topic, what makes its message from a stamp. None leaves a topic or a message out."""

    def write(makers):
        marks = mark_list_message(types.make, MarkList("test", (Mark("a", *HOME),)), T0)
        arrivals = [("/chart/buoys", T0, marks)]
        # The frame comes last at each tick.
        ordered = sorted({**USUAL, **makers}.items(), key=lambda each: "image" in each[0])
        for stamp_s in T0 + np.arange(50) / 10:
            arrivals += [(topic, stamp_s, make(stamp_s)) for topic, make in ordered if make]
        connections = {}
        with rosbag2.Writer(tmp_path / "bag", version=9) as writer:
            for index, (topic, stamp_s, message) in enumerate(each for each in arrivals if each[2]):
                if topic not in connections:
                    connections[topic] = writer.add_connection(topic, message.__msgtype__, typestore=types.typestore())
                writer.write(connections[topic], round(stamp_s * 1e9) + index, types.serialise(message))
        return tmp_path / "bag"

    return write


def doctor(path, config=CONFIG):
    lines, is_healthy = examine(Playback(path, config))
    return "\n".join(lines), is_healthy


def observations(path, config=CONFIG):
    playback = Playback(path, config)
    inputs = Inputs(playback.config)
    return [inputs.observe(each.message, each.now_s) for each in playback.play(inputs) if each.role is Role.IMAGE]


def navheading(stamp_s, variance=1e-4):
    """As the u-blox driver fills it in."""
    message = types.imu_message(stamp_s, Attitude(heading_rad=math.radians(200)), "gps")
    message.orientation_covariance[::4] = 1000, 1000, variance
    return message


@pytest.mark.parametrize("topic", ["/navheading", "heading"], ids=["named", "found"])
def test_a_heading_that_is_an_imu_is_used(bag, topic):
    path = bag({"/imu": None, "/imu/data": USUAL["/imu"], "/navheading": navheading})
    seen = observations(path, replace(CONFIG, heading=HeadingConfig(topic=topic)))
    assert [math.degrees(each.view.attitude.heading_rad) for each in seen] == pytest.approx([200] * 50)


def test_one_imu_may_be_named_for_both_roles(bag):
    seen = observations(bag({}), replace(CONFIG, heading=HeadingConfig(topic="/imu")))
    assert seen[-1].view.attitude.heading_rad == pytest.approx(1.0)


def test_a_gnss_compass_without_a_solution_gives_no_heading(bag):
    path = bag({"/navheading": lambda stamp_s: navheading(stamp_s, 1000)})
    printed, is_healthy = doctor(path, replace(CONFIG, heading=HeadingConfig(topic="/navheading")))
    assert "heading: invalid: it has no heading" in printed and "0 of 50 frames" in printed and not is_healthy
    printed, is_healthy = doctor(path)
    assert "heading: unused: it has no heading" in printed and "50 of 50 frames" in printed and is_healthy


def gps_fix(stamp_s, package="gps_msgs", status=18):
    def filled(name, **values):
        kind = types.typestore().types[f"{package}/msg/{name}"]
        blank = {each.name: np.zeros(0, np.int32) if "ndarray" in each.type else 0 for each in fields(kind)[:-1]}
        blank = {key: value for key, value in blank.items() if not key.startswith("_")}
        return kind(**{**blank, "header": header(types.make, stamp_s, "gps"), **values})

    position = {"latitude": 43.001, "longitude": -69.5, "err_horz": 16.0, "position_covariance": np.zeros(9)}
    return filled("GPSFix", status=filled("GPSStatus", status=status), **position)


@pytest.mark.parametrize("package", ["gps_msgs", "gps_common"])
def test_a_gps_fix_gives_the_position_and_its_error(bag, package):
    seen = observations(bag({"/fix": None, "/gps": lambda stamp_s: gps_fix(stamp_s, package)}))[-1]
    assert (seen.lat, seen.lon, seen.fix_error_m) == pytest.approx((43.001, -69.5, 8))


def test_a_gps_fix_with_no_fix_is_refused(bag):
    assert "NO_FIX" in doctor(bag({"/fix": lambda stamp_s: gps_fix(stamp_s, status=-1)}))[0]


def test_a_nav_sat_fix_is_preferred_to_a_gps_fix(bag):
    path = bag({"/fix": None, "/gnss/fix": USUAL["/fix"], "/gnss/extended_fix": gps_fix})
    assert Playback(path, CONFIG).topics[Role.FIX] == "/gnss/fix"


def every(period_s, make):
    return lambda stamp_s: None if round((stamp_s - T0) * 10) % round(period_s * 10) else make(stamp_s)


@pytest.mark.parametrize(
    ("period_s", "words"), [(1, "too_slow: it arrives at only 1.0 Hz"), (0.5, "slow: it"), (0.2, "")]
)
def test_an_ardupilot_boat_is_told_to_raise_its_rate_and_its_unstamped_heading_is_not_used(bag, period_s, words):
    path = bag(
        {
            "/imu": None,
            "/fix": None,
            "/mavros/imu/data": every(period_s, USUAL["/imu"]),
            "/mavros/global_position/global": every(1, USUAL["/fix"]),
            "/mavros/global_position/compass_hdg": lambda _: types.make("std_msgs/msg/Float64", data=57.3),
        }
    )
    config = replace(load_config("mavros"), cameras=CONFIG.cameras)
    assert Role.HEADING not in Playback(path, config).topics
    printed, is_healthy = doctor(path, config)
    assert (f"imu: {words}" if words else "No faults found") in printed and is_healthy == (period_s < 1)
    assert ("EXTRA1" in printed) == bool(words) and "cable" not in printed and "times" not in printed


def test_a_recordings_cures_are_for_a_recording(bag):
    path = bag({"/fix": None, "/imu": lambda stamp_s: USUAL["/imu"](stamp_s) if stamp_s < T0 + 1 else None})
    printed, _ = doctor(path)
    assert "fix: missing" in printed and "imu: stale" in printed and "driver" not in printed
    playback = Playback(path, CONFIG)
    reasons = {step.result.reason for _, step, _ in playback.run(Pipeline(playback.config))}
    assert len(reasons) > 1 and not any("driver" in each for each in reasons)


def test_the_nmea_drivers_config_says_when_there_are_no_sentences(bag):
    heading = {"/heading": lambda stamp_s: types.heading_message(stamp_s, 1.0)}
    path = bag({"/imu": None, "/imu/data": USUAL["/imu"], **heading})
    printed, is_healthy = doctor(path, replace(load_config("nmea_navsat_driver"), cameras=CONFIG.cameras))
    assert "nmea: no_ais: the bag has no /nmea_sentence" in printed and is_healthy


def panning(stamp_s):
    return types.transforms_message(stamp_s, "base_link", {"camera": Mount(3, yaw_rad=0.2 * (stamp_s - T0))})


def test_a_bags_joints_are_followed_and_doctor_shows_every_mount(bag):
    path = bag({"/tf": panning})
    yaws_rad = [each.view.mount.yaw_rad for each in observations(path)]
    assert yaws_rad == pytest.approx(np.arange(50) * 0.02, abs=1e-5)
    printed, is_healthy = doctor(path)
    assert "from /tf (base_link to camera)" in printed and "imu mount" in printed and "antenna mount" in printed
    assert is_healthy and "No faults found" in printed


def test_calibration_and_extraction_refuse_a_camera_that_turns(bag):
    playback = Playback(bag({"/tf": panning}), CONFIG.untracked)
    with pytest.raises(InputError, match="The camera turns on its mount"):
        list(playback.usable_frames(Pipeline(playback.config), every_s=1.0))


def test_doctor_names_a_broken_chain(bag):
    printed, is_healthy = doctor(
        bag({"/tf_static": lambda _: types.transforms_message(T0, "mast", {"camera": Mount(1)})})
    )
    assert "image: broken_chain: TF does not join camera to base_link" in printed and not is_healthy
    assert "0 of 50 frames" in printed


def test_a_thermal_camera_whose_values_drift_is_not_frozen(bag):
    def thermal(stamp_s):
        counts = np.tile(np.linspace(30020, 30920, 48), (24, 1)).astype("<u2") + round((stamp_s - T0) * 10)
        return replace(USUAL["/image_raw"](stamp_s), encoding="mono16", step=96, data=counts.view(np.uint8).ravel())

    assert "No faults found" in doctor(bag({"/image_raw": thermal}))[0]
