"""The real nodes, as separate processes, over DDS on loopback."""

import json
import math
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import replace

import cv2
import numpy as np
import pytest
from rosbags import rosbag1
from rosbags.typesys import Stores, get_typestore

from vision_chart_assoc.cli.options import has_ros

from support import FAIR_SEED
from support.ais import report

if not has_ros():
    pytest.skip(
        "ROS or the built workspace is absent: run `make test` on x86-64 Linux, or source a ROS",
        allow_module_level=True,
    )

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.publisher import Publisher

from vision_chart_assoc.chart.mark import Mark, MarkList
from vision_chart_assoc.chart.readers.geojson import write_geojson
from vision_chart_assoc.chart.sources import Chart
from vision_chart_assoc.configuration.schema import VesselConfig
from vision_chart_assoc.evaluation import benchmark
from vision_chart_assoc.geometry.attitude import Attitude
from vision_chart_assoc.geometry.boxes import iou
from vision_chart_assoc.geometry.geodesy import displace, distance_m
from vision_chart_assoc.geometry.view import Mount
from vision_chart_assoc.messages import mark_list_message, stamp_of
from vision_chart_assoc.recordings import types
from vision_chart_assoc.replay.records import result_record
from vision_chart_assoc.results import Agreement, PositionSource, Status
from vision_chart_assoc.ros.base_node import LATCHED, drain, make, message_type
from vision_chart_assoc.ros.harness.live_replay import play_live
from vision_chart_assoc.ros.harness.node_harness import NodeHarness
from vision_chart_assoc.ros.launching import NodePlan, loopback_environment, vessel_plan
from vision_chart_assoc.ros.player import Player
from vision_chart_assoc.sensors.images import decode_image
from vision_chart_assoc.simulation.voyages.voyage import Plan, Voyage

from support.rig import BEST_EFFORT, PATIENCE_S, Rig


@pytest.fixture(scope="module")
def shot():
    return benchmark.render_shots(Plan(), 8, voyages=1, frames=1)[0]


@pytest.fixture(scope="module")
def chart(shot, tmp_path_factory):
    path = tmp_path_factory.mktemp("chart") / "marks.geojson"
    write_geojson(path, shot.marks.marks)
    return path


@contextmanager
def launched(shot, log, **given):
    with log.open("w") as file, NodeHarness(file) as harness:
        rig = Rig(harness, shot, sim_time="use_sim_time" in given)
        rig.log = log
        plans = vessel_plan(given)
        try:
            for plan in plans:
                harness.start(plan)
            yield rig
        finally:
            rig.close()
        assert [harness.stop(name) for name in list(harness.processes)] == [0] * len(plans)
    assert "Traceback" not in log.read_text()


def ahead(shot, range_m, aside_rad):
    azimuth = shot.attitude.heading_rad + aside_rad
    return displace(*shot.position, range_m * math.sin(azimuth), range_m * math.cos(azimuth))


def spoiling(path, value):
    def spoil(message):
        *parents, name = path.split(".")
        for parent in parents:
            message = getattr(message, parent)
        setattr(message, name, value(getattr(message, name)) if callable(value) else value)

    return spoil


@contextmanager
def own_list(rig, *marks):
    """Gives a function that sends the list. It is emptied afterwards, since an absent mark raises an alert."""

    def send(listed=marks):
        rig.send("chart/buoys", mark_list_message(types.make, MarkList("mine", listed), 0))
        time.sleep(0.2)

    def is_gone():
        result = rig.results[-1]
        return result.valid and not {mark.id for mark in marks} & {each.mark.id for each in result.detections}

    try:
        yield send
    finally:
        rig.mend()
        rig.wait(lambda: send(()) or is_gone())


def withhold(_):
    return False


DETECTIONS = "vision_chart_assoc/msg/BuoyDetectionArray"
STATUS = "vision_chart_assoc/msg/MarkStatusArray"
ZERO_QUATERNION = types.make("geometry_msgs/msg/Quaternion", x=0.0, y=0.0, z=0.0, w=0.0)
ZERO_STAMP = types.make("builtin_interfaces/msg/Time", sec=0, nanosec=0)


class TestOneVessel:
    @pytest.fixture(scope="class")
    @classmethod
    def running(cls, shot, chart, tmp_path_factory):
        with launched(shot, tmp_path_factory.mktemp("log") / "nodes.log", config="demo", chart=str(chart)) as rig:
            yield rig

    @pytest.fixture
    def rig(self, running):
        """Every test starts healthy, and must recover unaided."""
        running.wait_healthy()
        yield running
        running.mend()
        running.next_results()
        running.wait_healthy()

    def test_marks_are_named_and_the_diagnostics_say_with_what(self, rig):
        (result,) = rig.wait_for_results(lambda result: len(result.seen) >= 2)
        assert {each.mark.name for each in result.seen} <= {mark.name for mark in rig.shot.marks.marks}
        _, truth = Voyage(Plan(seconds=30, seed=benchmark._FIRST_SEED)).frame(rig.shot.time_s)
        true_boxes = {each.mark.id: np.array(each.box) for each in truth}
        assert all(iou(np.array(each.box), true_boxes[each.mark.id]) > 0.5 for each in result.seen[:2])
        assert rig.facts()["model"].startswith("horizon") and "QueryMLP" in rig.facts()["projection"]
        assert rig.facts()["heading convention"] == "unverified"
        assert rig.facts()["camera mount"].startswith("height_m 3.5, pitch_deg 3, forward_m 2 from the config")

    @pytest.mark.parametrize(
        ("topic", "spoil", "words"),
        [
            ("imu", withhold, "imu: stale"),
            ("imu", spoiling("orientation", ZERO_QUATERNION), "imu: invalid: its quaternion"),
            ("imu", spoiling("header.stamp.sec", lambda sec: sec - 86_400), "imu: clocks: its stamps are 864"),
            ("image_raw", spoiling("data", lambda data: data[:1000]), "only 1000 bytes"),
            ("camera_info", spoiling("height", 720), "camera_info: invalid"),
        ],
    )
    def test_a_bad_input_is_named_and_nothing_else_is(self, rig, topic, spoil, words):
        rig.spoil[topic] = spoil
        rig.wait(lambda: words in rig.message() and rig.results[-1].reason.startswith(topic.removesuffix("_raw")))
        assert [(result.valid, result.detections) for result in rig.next_results()] == [(False, ())] * 3
        assert words in rig.log.read_text()

    @pytest.mark.parametrize(
        ("spoil", "words"),
        [
            (withhold, "fix: stale"),
            (spoiling("latitude", math.nan), "there is no fix"),
            (spoiling("status.status", -1), "NO_FIX"),
        ],
    )
    def test_the_same_marks_are_named_without_the_gnss_and_that_is_said(self, rig, spoil, words):
        statuses = rig.listen("buoys/status", STATUS)
        fixes = rig.listen("buoys/visual_fix", "sensor_msgs/msg/NavSatFix")
        (before,) = rig.wait_for_results(lambda result: len(result.seen) >= 2)
        rig.spoil["fix"] = spoil
        rig.wait(lambda: rig.message().startswith("dead_reckoning") and words in rig.message())
        assert rig.statuses["associator_node"].level == bytes([1])
        for result in rig.wait_for_results(lambda result: result.valid and len(result.seen) >= 2, 3):
            for each in before.seen[:2]:
                assert iou(np.array(result.boxes[each.mark.id]), np.array(each.box)) > 0.5
        status, *_ = rig.wait(lambda: [each for each in statuses if each.position_source == PositionSource.MARKS])
        assert status.valid and not status.reason
        fix, *_ = rig.wait(
            lambda: [each for each in fixes if stamp_of(each) > stamp_of(status) and each.status.status == 0]
        )
        assert distance_m((fix.latitude, fix.longitude), rig.position) < 15
        rig.wait(lambda: rig.facts()["position from"] == "marks")
        assert words in rig.log.read_text()
        rig.spoil = {}
        rig.wait(lambda: statuses[-1].position_source == PositionSource.GNSS)

    @pytest.mark.parametrize(("topic", "reason"), [("image_raw", "image: stale"), ("imu", "imu: stale")])
    def test_no_verdict_outlives_its_inputs(self, rig, topic, reason):
        statuses = rig.listen("buoys/status", STATUS)
        fixes = rig.listen("buoys/visual_fix", "sensor_msgs/msg/NavSatFix")
        rig.wait(lambda: statuses and statuses[-1].position_check == Agreement.AGREES and statuses[-1].marks)
        rig.wait(lambda: fixes and fixes[-1].status.status == 0)
        rig.spoil[topic] = withhold
        rig.wait(lambda: reason in rig.message() and all(each.reason.startswith(reason) for each in statuses[-3:]))
        latched = rig.listen("buoys/status", STATUS, LATCHED)
        rig.wait(lambda: len(latched) >= 3)
        for status in latched[:3]:
            assert (status.valid, status.position_check, list(status.marks)) == (False, Agreement.UNCHECKED, [])
        assert [fix.status.status for fix in fixes[-2:]] == [-1, -1]
        assert (rig.facts()["position check"], rig.facts()["marks identified"]) == ("unchecked", "0 of 0")

    def test_the_rig_outlives_a_failed_publish_and_a_broken_test(self, rig, monkeypatch, caplog):
        def refuse(*_):
            raise rclpy_implementation.RCLError("Failed to publish")

        with monkeypatch.context() as patch:
            patch.setattr(Publisher, "publish", refuse)
            rig.wait(lambda: "was lost" in caplog.text)
        rig.spoil["imu"] = spoiling("no_such_field.x", 0)
        with pytest.raises(AttributeError, match="no_such_field"):
            rig.wait(lambda: False)
        rig.mend()
        assert rig.wait_for_results(lambda result: result.seen, 3)

    def test_a_camera_on_another_topic_is_pointed_out(self, rig):
        rig.republish("image_raw", "/usb_cam/image")
        rig.wait(lambda: "image: stale" in rig.message() and "could be /usb_cam/image" in rig.message())

    def test_a_frozen_camera_names_nothing_once_the_vessel_has_moved(self, rig):
        rig.frozen = True
        rig.wait(lambda: "image: frozen" in rig.message())
        rig.move(6, 0)
        rig.wait(lambda: "the vessel has moved" in rig.results[-1].reason)

    def test_zero_stamps_are_survived(self, rig):
        rig.spoil = dict.fromkeys(("imu", "fix", "image_raw"), spoiling("header.stamp", ZERO_STAMP))
        rig.wait(lambda: "image: unstamped" in rig.message())
        assert rig.wait_for_results(lambda result: result.seen and not result.stamp_s)

    def test_a_change_of_resolution_scales_the_boxes(self, rig):
        nearest = rig.wait_for_results(lambda result: result.seen)[0].seen[0]
        rig.image = cv2.resize(rig.image, (1280, 720))
        rig.wait(
            lambda: np.allclose(rig.results[-1].boxes.get(nearest.mark.id, 0), np.array(nearest.box) * 4 / 3, atol=6)
        )

    def test_a_best_effort_publisher_is_followed_and_its_loss_diagnosed(self, rig):
        rig.image, rng = cv2.resize(rig.image, (96, 54)), np.random.default_rng(0)
        rig.republish("image_raw", qos=BEST_EFFORT)
        rig.republish("imu", qos=BEST_EFFORT)
        rig.spoil["image_raw"] = lambda _: bool(rng.random() < 0.4)
        rig.wait(
            lambda: (
                "image: loss" in rig.message()
                and "frames arrived" in rig.message()
                and "shared_memory.xml" in rig.message()
            )
        )
        assert rig.wait_for_results(lambda result: result.valid)

    def test_a_subscriber_that_cannot_match_is_pointed_out(self, rig):
        rig.listen("buoys/detections", DETECTIONS, LATCHED)
        rig.wait(lambda: f"qos: {rig.harness.node.get_name()} asks for transient-local" in rig.message())

    def test_an_optional_input_of_the_wrong_type_is_pointed_out(self, rig):
        rig.wait(
            lambda: (
                rig.send("nmea", types.make("std_msgs/msg/Int32", data=1))
                or "nmea: ignored" in rig.message("chart_node")
            )
        )
        rig.republish("nmea")

    def test_the_overlay_works_only_while_listened_to(self, rig):
        assert rig.facts("overlay_node")["drawing"] == "False" and rig.harness.node.count_subscribers("image_raw") == 1
        began_s = time.monotonic()
        full = rig.listen("buoys/overlay", "sensor_msgs/msg/Image")
        radio = rig.listen("buoys/overlay/compressed", "sensor_msgs/msg/CompressedImage")
        rig.wait(lambda: len(full) >= 20 and radio)
        rig.stop_listening()
        assert len(radio) <= 1 + (time.monotonic() - began_s) * VesselConfig().overlay.radio_rate_hz
        assert (decode_image(full[-1]) != rig.image).any(axis=2).sum() > 10_000
        assert decode_image(radio[-1]).shape == (360, 640, 3)
        rig.wait(lambda: rig.harness.node.count_subscribers("image_raw") == 1)

    def test_the_markers_and_the_points_are_the_named_marks(self, rig):
        arrays = rig.listen("buoys/markers", "visualization_msgs/msg/MarkerArray")
        clouds = rig.listen("buoys/points", "sensor_msgs/msg/PointCloud2")

        def all_of_one_frame():
            results_at = {result.stamp_s: result for result in rig.results[-50:] if result.seen}
            markers_at = {stamp_of(array.markers[-1]): array.markers for array in arrays if array.markers}
            clouds_at = {stamp_of(cloud): cloud for cloud in clouds}
            stamps_s = results_at.keys() & markers_at.keys() & clouds_at.keys()
            return [(results_at[stamp_s], markers_at[stamp_s], clouds_at[stamp_s]) for stamp_s in stamps_s]

        result, markers, cloud = rig.wait(all_of_one_frame)[0]
        assert {each.mark.name for each in result.seen} <= {marker.text for marker in markers}
        assert {marker.header.frame_id for marker in markers} == {cloud.header.frame_id} == {"base_link"}
        x, y = np.frombuffer(cloud.data, "<f4")[:2]
        assert (math.hypot(x - 2, y), math.atan2(y, x - 2)) == pytest.approx(
            (result.seen[0].range_m, result.seen[0].bearing_rad), rel=1e-3
        )

    def test_what_the_tracker_knows_is_published(self, rig):
        statuses = rig.listen("buoys/status", STATUS)
        biases = rig.listen("buoys/sensor_bias", "vision_chart_assoc/msg/SensorBias")
        obstacles = rig.listen("buoys/obstacles", "vision_chart_assoc/msg/ObstacleArray")
        fixes = rig.listen("buoys/visual_fix", "sensor_msgs/msg/NavSatFix")
        masks = rig.listen("buoys/mask", "sensor_msgs/msg/Image")
        rig.wait(lambda: obstacles and masks and statuses and biases and biases[-1].pitch_rad.determined)
        rig.wait(lambda: any(each.status == Status.SEEN and each.track_id for each in statuses[-1].marks))
        fix = rig.wait(lambda: [each for each in fixes if each.status.status == 0])[-1]
        variance_m2 = fix.position_covariance.reshape(3, 3)[:2, :2].trace()
        assert distance_m((fix.latitude, fix.longitude), rig.position) < 3 * math.sqrt(variance_m2)
        mask = decode_image(masks[-1])[..., 0]
        assert (mask[20, 480], mask[380, 200]) == (2, 1)

    def test_a_reset_forgets_the_marks_and_the_biases(self, rig, shot):
        statuses = rig.listen("buoys/status", STATUS)
        biases = rig.listen("buoys/sensor_bias", "vision_chart_assoc/msg/SensorBias")
        rig.wait(lambda: biases and biases[-1].heading_rad.determined)
        rig.wait(lambda: statuses and any(each.track_id for each in statuses[-1].marks))
        with own_list(rig, Mark("absent", *ahead(shot, 60, -0.1), kind="buoy")) as send_own:
            rig.wait(lambda: send_own() or "mark_missing: absent" in rig.message())

            # While the frames are refused, an alert stands and nothing else does, however long that lasts.
            rig.spoil["camera_info"] = spoiling("height", 720)
            (refused,) = rig.wait_for_results(lambda result: result.reason.startswith("camera_info"))
            rig.wait(lambda: statuses and stamp_of(statuses[-1]) > refused.stamp_s)
            assert [(each.buoy.id, each.status) for each in statuses[-1].marks] == [("absent", Status.MISSING)]
            rig.wait(lambda: rig.send("buoys/reset", types.make("std_msgs/msg/Empty")) or not statuses[-1].marks)
            rig.wait(lambda: "are reset" in rig.log.read_text())

            # A blank picture teaches nothing, so the first bias is what the reset left.
            rig.image = np.full_like(rig.image, 128)
            blank_since_s = time.time()
            rig.wait_for_results(lambda result: result.stamp_s > blank_since_s)
            rig.spoil = {}
            first, *_ = rig.wait(lambda: [each for each in biases if stamp_of(each) > blank_since_s])
            assert not first.heading_rad.determined
            assert first.pitch_rad.value == first.heading_rad.value == 0

    def test_ais_and_a_users_own_list_join_the_chart(self, rig, shot):
        lat, lon = ahead(shot, 300, 0.4)
        sentence = types.make("std_msgs/msg/String", data=report(name="WRECK", lat=lat, lon=lon, virtual_aid=True))
        own = Mark("m1", *ahead(shot, 60, -0.1), "My Mooring"), replace(shot.marks.marks[0], id="again")

        def arrived():
            rig.send("nmea", sentence)
            send_own()
            detections = rig.results[-1].detections
            return detections if {"WRECK", "My Mooring"} <= {each.mark.name for each in detections} else None

        with own_list(rig, *own) as send_own:
            detections = rig.wait(arrived)
        statuses = {each.mark.name: each.status for each in detections}
        assert (statuses["WRECK"], statuses["My Mooring"]) == (Status.VIRTUAL, Status.UNSEEN)
        assert [each.mark.name for each in detections].count(shot.marks.marks[0].name) == 1

    def test_a_restarted_chart_node_is_heard_again(self, rig, tmp_path, shot):
        write_geojson(tmp_path / "new.geojson", [replace(mark, name=f"New {mark.name}") for mark in shot.marks.marks])
        assert rig.harness.stop("chart_node") == 0
        assert rig.wait_for_results(lambda result: result.seen, 3)
        rig.harness.start(NodePlan("chart_node", "chart_node", {"chart": str(tmp_path / "new.geojson")}))
        rig.wait(lambda: any(each.mark.name.startswith("New") for each in rig.results[-1].seen))


def test_a_pause_is_no_fault_a_loop_is_survived_and_a_wrong_heading_is_caught(shot, chart, tmp_path):
    with launched(shot, tmp_path / "nodes.log", config="demo", chart=str(chart), use_sim_time="true") as rig:
        rig.wait_healthy()
        rig.wait(lambda: [each.message for each in rig.statuses.values()] == ["OK"] * 3)
        rig.pause()
        time.sleep(3)  # Longer than the silence after which an input is stale.
        rig.statuses = {}
        rig.wait(lambda: len(rig.statuses) == 3)
        assert {each.message for each in rig.statuses.values()} == {"OK"}

        rig.resume(jump_s=-600)
        rig.wait(lambda: rig.results[-1].stamp_s < rig.results[0].stamp_s and rig.results[-1].seen)
        rig.wait_healthy()

        # Marks that stood still while the fix sailed on would rightly put the blame on the GNSS.
        rig.image = cv2.medianBlur(shot.image, 61)
        rig.shot = replace(shot, attitude=replace(shot.attitude, heading_rad=0.0))
        rig.course_rad, rig.speed_m_s = math.pi / 2, 6.0
        rig.wait(lambda: "NED" in rig.message())
        assert all("NED" in result.reason and not result.detections for result in rig.next_results())
        rig.course_rad = 0.0
        rig.wait(lambda: rig.facts()["heading convention"] == "verified" and rig.results[-1].valid)


def test_with_tracking_off_nothing_is_named_without_a_fix(shot, chart, tmp_path):
    config = tmp_path / "untracked.yaml"
    config.write_text("cameras: {bow: {height_m: 3.5, pitch_deg: 3.6, yaw_deg: 1}}\ntracking: {enabled: false}")
    with launched(shot, tmp_path / "nodes.log", config=str(config), chart=str(chart)) as rig:
        for spoil, words in (
            (withhold, "fix: stale"),
            (spoiling("latitude", math.nan), "fix: invalid: there is no fix"),
            (spoiling("status.status", -1), "NO_FIX"),
        ):
            rig.mend()
            rig.wait_healthy()
            rig.spoil["fix"] = spoil
            rig.wait(lambda words=words: words in rig.message() and rig.results[-1].reason.startswith("fix"))
            assert [(result.valid, result.detections) for result in rig.next_results()] == [(False, ())] * 3
            assert words in rig.log.read_text()


def test_markers_are_transformed_into_their_frame_or_withheld_and_a_joint_is_followed(shot, chart, tmp_path):
    config = tmp_path / "map.yaml"
    config.write_text("cameras: {bow: {height_m: 3.5}}\noverlay: {marker_frame: map}\ntracking: {enabled: false}")
    with launched(shot, tmp_path / "nodes.log", config=str(config), chart=str(chart)) as rig:
        clouds = rig.listen("buoys/points", "sensor_msgs/msg/PointCloud2")
        rig.wait(lambda: "broken_chain: TF does not join overlay.marker_frame map" in rig.message("overlay_node"))
        rig.next_results()
        assert clouds == []
        if not message_type("tf2_msgs/msg/TFMessage"):  # The wheels lack it.
            return

        joint = Mount(3.5, pitch_rad=math.radians(3.6), yaw_rad=math.radians(1))
        hull = Mount(0, 0.1, 0.1, math.pi / 2, 1000, 2000)

        def send_transforms(imu):
            rig.send("/tf", types.transforms_message(stamp_of(imu), "map", {"base_link": hull}))
            rig.send("/tf", types.transforms_message(stamp_of(imu), "base_link", {"camera": joint}))

        rig.spoil["imu"] = send_transforms
        rig.wait(lambda: "pitch_deg 3.6, yaw_deg 1," in rig.facts().get("camera mount", ""))
        rig.next_results()
        clouds.clear()
        cloud, *_ = rig.wait(lambda: [each for each in clouds if each.width])
        mark = next(each for each in rig.results if each.stamp_s == stamp_of(cloud)).seen[0]
        expected = 1000 - mark.range_m * math.sin(mark.bearing_rad), 2000 + mark.range_m * math.cos(mark.bearing_rad), 0
        assert cloud.header.frame_id == "map"
        assert np.frombuffer(cloud.data, "<f4")[:3] == pytest.approx(expected, abs=0.01)
        rig.spoil = {}
        rig.wait(lambda: "tf: joint" in rig.message() and not rig.results[-1].valid)


def test_two_cameras_share_one_chart_and_its_ais_feed(shot, chart, tmp_path):
    config = (
        "cameras:\n  bow: {height_m: 3.5, pitch_deg: 3.6, yaw_deg: 1}\n"
        "  stern: {topic: aft/image_raw, height_m: 3, yaw_deg: 180, field_of_view_deg: 90}"
    )
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    (tmp_path / "two.yaml").write_text(f"{config}\nchart: {{ais_feed: 'udp://127.0.0.1:{port}', nmea_topic: ais}}")
    with launched(shot, tmp_path / "nodes.log", config=str(tmp_path / "two.yaml"), chart=str(chart)) as rig:
        heard = {camera: rig.listen(f"{camera}/buoys/detections", DETECTIONS) for camera in ("bow", "stern")}
        rig.wait(lambda: "image: missing" in rig.message("stern_associator_node"))
        rig.wait(lambda: "no_ais: /ais has no publisher" in rig.message("chart_node"))
        rig.spoil["image_raw"] = lambda frame: rig.send("aft/image_raw", frame)
        rig.wait(lambda: all(results and results[-1].valid for results in heard.values()))
        rig.wait(lambda: any(each.status == each.SEEN for each in heard["bow"][-1].detections))
        assert not heard["stern"][-1].detections
        lat, lon = ahead(shot, 200, math.pi)
        with socket.socket(type=socket.SOCK_DGRAM) as receiver:
            receiver.sendto(report(name="ASTERN", lat=lat, lon=lon).encode(), ("127.0.0.1", port))
        rig.wait(lambda: [each.buoy.name for each in heard["stern"][-1].detections] == ["ASTERN"])


@pytest.mark.parametrize(
    ("node", "parameter", "cause"),
    [
        ("associator_node", "modle:=x", "Did you mean model"),
        ("associator_node", "model:=7", "7 is not a model"),
        ("chart_node", "chart:=[nowhere.000]", "nowhere.000 does not exist"),
        ("overlay_node", "camera:=aft", "has no camera 'aft'"),
    ],
)
def test_a_bad_parameter_is_refused_at_start(node, parameter, cause, monkeypatch):
    for name, value in loopback_environment(59).items():
        monkeypatch.setenv(name, value)
    command = [sys.executable, "-m", f"vision_chart_assoc.ros.{node}", "--ros-args", "-p", parameter]
    done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_S)
    assert done.returncode == 2 and cause in done.stderr and "Traceback" not in done.stderr


def test_every_message_is_built(root):
    names = [path.stem for path in (root / "msg").glob("*.msg")]
    assert len(names) >= 10 and all(message_type(f"vision_chart_assoc/msg/{name}") for name in names)


def test_a_backlog_of_samples_is_cleared_before_the_next_frame(monkeypatch):
    monkeypatch.setattr("vision_chart_assoc.ros.base_node._DRAIN_S", 60)
    with NodeHarness() as harness:
        node, executor = (
            rclpy.create_node("slow", context=harness.node.context),
            SingleThreadedExecutor(context=harness.node.context),
        )
        executor.add_node(node)
        heard, kind = [], message_type("std_msgs/msg/Float64")
        node.create_subscription(kind, "samples", heard.append, 100)
        publisher = node.create_publisher(kind, "samples", 100)
        assert harness.wait_until(publisher.get_subscription_count, PATIENCE_S)
        for index in range(50):
            publisher.publish(make("std_msgs/msg/Float64", data=float(index)))
        assert publisher.wait_for_all_acked()
        drain(executor, 5)
        assert len(heard) == 50


def test_the_player_starts_a_ros1_bag_that_opens_with_an_unknown_type(tmp_path):
    imu, store = types.imu_message(2, Attitude()), get_typestore(Stores.ROS1_NOETIC)
    with rosbag1.Writer(tmp_path / "old.bag") as writer:
        writer.write(writer.add_connection("/helm", "boat/msg/Helm", msgdef="int8 order", md5sum="0" * 32), 1, b"\0")
        data = types.typestore().cdr_to_ros1(types.serialise(imu), imu.__msgtype__)
        writer.write(writer.add_connection("/imu", imu.__msgtype__, typestore=store), 2, data)
    with NodeHarness() as harness:
        player = Player(harness.node, tmp_path / "old.bag", VesselConfig())
        assert next(player.wait_for_nodes(30))
        assert [topic for _, topic, _ in player.play(1.0)] == ["/imu"]


def assert_live_equals_replay(bag, chart, folder, vca):
    vca("replay", bag, "--chart", chart, "--out", folder, "--no-video")
    with NodeHarness() as harness:
        live = [result_record(result) for result, _ in play_live(harness, bag, chart, lockstep=True)]
    replayed = [json.loads(line) for line in (folder / "results.jsonl").read_text().splitlines()]
    assert [(frame["stamp"], frame["valid"]) for frame in live] == [(frame["stamp"], True) for frame in replayed]
    for ours, theirs in zip(live, replayed, strict=True):
        # The messages hold 32-bit floats.
        assert ours["marks"] == [
            {
                name: pytest.approx(value, rel=1e-6) if value and not isinstance(value, str) else value
                for name, value in mark.items()
            }
            for mark in theirs["marks"]
        ]
    return {mark["name"] for frame in live for mark in frame["marks"] if mark["status"] == "seen"}


def test_the_nodes_give_what_replay_gives(voyage, tmp_path, vca):
    assert len(assert_live_equals_replay(voyage, voyage / "marks.geojson", tmp_path, vca)) >= 4


def test_a_voyage_in_boston_harbour_carries_the_charts_names(shared, tmp_path, vca):
    cell = shared / "inputs/enc/US5MA12M"
    vca("simulate", tmp_path / "bag", "--chart", cell, "--seconds", "4", "--seed", FAIR_SEED)
    named = assert_live_equals_replay(tmp_path / "bag", cell, tmp_path, vca)
    assert len(named) >= 2 and named <= {mark.name for mark in Chart([cell]).marks_on(None)}


def test_the_demo(tmp_path, vca, refusal):
    (tmp_path / "overlay.mp4").write_text("the user's own")
    assert "Nothing is replaced" in refusal("demo", "--seconds", "1", "--out", tmp_path)
    assert (tmp_path / "overlay.mp4").read_text() == "the user's own"
    (tmp_path / "nodes.log").write_text("[INFO] [associator_node]: as an earlier demo left it")
    printed = vca("demo", "--seconds", "2", "--out", tmp_path)
    assert "associator_node" in printed and "Channel" in printed and "overall" in printed
    assert cv2.VideoCapture(str(tmp_path / "overlay.mp4")).read()[0]
