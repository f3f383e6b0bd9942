import random
import shutil

import cv2
import numpy as np
import pytest
import yaml
import zstandard
from rosbags import rosbag2

from vision_chart_assoc.configuration.schema import CameraConfig, VesselConfig
from vision_chart_assoc.recordings.bag import Bag, damage_of
from vision_chart_assoc.recordings.jpeg_check import is_damaged_jpeg
from vision_chart_assoc.recordings.recording import Topic
from vision_chart_assoc.recordings.topics import choose_topics
from vision_chart_assoc.sensors.roles import Role
from vision_chart_assoc.util.errors import InputError

from support.bags import MCAP, ROS1_TOPICS, SQLITE, as_ros1, contents, rewrite


def test_the_simulated_bag_is_in_a_form_that_humble_reads(voyage):
    info = yaml.safe_load((voyage / "metadata.yaml").read_text())["rosbag2_bagfile_information"]
    assert (info["storage_identifier"], info["relative_file_paths"]) == ("sqlite3", ["bag.db3"])
    for topic in info["topics_with_message_count"]:
        assert yaml.safe_load(topic["topic_metadata"]["offered_qos_profiles"])[0]["reliability"] == 1


@pytest.mark.parametrize(
    ("storage", "compression"),
    [
        (MCAP, None),
        (MCAP, rosbag2.CompressionMode.STORAGE),
        (SQLITE, rosbag2.CompressionMode.FILE),
        (SQLITE, rosbag2.CompressionMode.MESSAGE),
    ],
)
def test_every_form_of_bag_holds_the_same(voyage, tmp_path, storage, compression):
    copy = rewrite(voyage, tmp_path / "copy", storage, compression)
    assert contents(copy) == contents(next(copy.glob("copy*"))) == contents(voyage)


@pytest.fixture(scope="module")
def parts(voyage, tmp_path_factory):
    folder = tmp_path_factory.mktemp("parts")
    for part in range(11):
        rewrite(voyage, folder / f"p{part}", keep=lambda index, _, part=part: min(index // 25, 10) == part)
    return [folder / f"p{part}/p{part}.mcap" for part in range(11)]


@pytest.mark.parametrize(
    "name", ["run_{0}", "rosbag2_2026_07_01-14_00_00_{0}", "{0}_run_2_2026_07_01-14_{0:02}_{1:02}"]
)
def test_a_split_bag_is_read_in_order(voyage, parts, tmp_path, name):
    files = [shutil.copy(part, tmp_path / f"{name.format(index, 59 - index)}.mcap") for index, part in enumerate(parts)]
    assert contents(tmp_path) == contents(voyage) and not damage_of(Bag(tmp_path))
    listing = {"rosbag2_bagfile_information": {"relative_file_paths": [file.name for file in files]}}
    (tmp_path / "metadata.yaml").write_text(yaml.safe_dump(listing))
    files[10].unlink()
    assert [each.text for each in damage_of(Bag(tmp_path))] == [f"{files[10].name} of {tmp_path} is missing."]
    files[3].unlink()
    assert [each.text for each in damage_of(Bag(tmp_path))] == [f"Part 3 of {tmp_path} is missing."]


@pytest.mark.parametrize("storage", [MCAP, SQLITE])
def test_a_bag_cut_short_gives_what_it_has(voyage, tmp_path, storage, caplog):
    copy = rewrite(voyage, tmp_path / "copy", storage)
    (copy / "metadata.yaml").unlink()
    file = next(copy.iterdir())
    file.write_bytes(file.read_bytes()[: file.stat().st_size * 4 // 5])
    found, whole = contents(copy), contents(voyage)
    assert len(whole) // 3 < len(found) < len(whole)
    assert found == whole[: len(found)]
    assert "cut short" in caplog.text


def test_a_ros1_bag(voyage, tmp_path):
    assert contents(as_ros1(voyage, tmp_path / "old.bag")) == list(Bag(voyage).raw_messages(ROS1_TOPICS))


def test_ros1_splits_have_a_time_in_each_name(voyage, parts, tmp_path):
    for index, part in enumerate(parts):
        as_ros1(part, tmp_path / f"run_2026-07-01-14-{index:02}-00_{index}.bag")
    assert contents(tmp_path) == list(Bag(voyage).raw_messages(ROS1_TOPICS))
    (tmp_path / "run_2026-07-01-14-11-00_11.bag.active").touch()
    assert "never finished" in str(*damage_of(Bag(tmp_path)))
    as_ros1(parts[0], tmp_path / "run_2026-07-02-09-00-00_0.bag")
    with pytest.raises(InputError, match="several bags"):
        Bag(tmp_path)


@pytest.mark.parametrize("form", ["sqlite3", "mcap", "ros1"])
def test_damage_in_the_middle_is_reported_or_changes_nothing(voyage, tmp_path, form):
    if form == "ros1":
        file = as_ros1(voyage, tmp_path / "old.bag")
    else:
        file = next(rewrite(voyage, tmp_path / "copy", SQLITE if form == "sqlite3" else MCAP).glob("copy*"))
    data, whole, rng, reported = file.read_bytes(), contents(file), random.Random(form), 0
    for _ in range(24):
        start = rng.randrange(4096, len(data) - 8192, 4096)
        page = rng.choice([bytes(4096), b"\xff" * 4096, rng.randbytes(4096)])
        file.write_bytes(data[:start] + page + data[start + 4096 :])
        try:
            bag = Bag(file)
        except InputError as error:
            assert "damaged" in str(error)
            continue
        list(bag.messages(bag.topics))
        reported += bool(damage_of(bag))
        assert damage_of(bag) or contents(file) == whole
        assert not any("cut short" in each.text for each in damage_of(bag))
    assert reported > 12


@pytest.mark.parametrize("options", [[], [cv2.IMWRITE_JPEG_OPTIMIZE, 1], [cv2.IMWRITE_JPEG_PROGRESSIVE, 1]])
def test_a_sound_jpeg_is_not_taken_for_damaged(options):
    for image in (np.zeros((1080, 1920), np.uint8), np.random.default_rng(1).integers(0, 256, (99, 99, 3), np.uint8)):
        for more in ([], [cv2.IMWRITE_JPEG_RST_INTERVAL, 2]):
            data = cv2.imencode(".jpg", image, options + more)[1].tobytes()
            assert not any(map(is_damaged_jpeg, (data, data + bytes(999), data[:-2] + bytes(999))))


def test_what_is_no_bag_says_so(tmp_path):
    (tmp_path / "a.mcap").write_bytes(b"junk" * 99)
    (tmp_path / "b.db3.zstd").write_bytes(zstandard.compress(b"junk" * 999))
    for name, cause in [
        ("a.mcap", "no messages"),
        ("b.db3.zstd", "no messages"),
        (".", "several bags"),
        ("c", "does not exist"),
    ]:
        with pytest.raises(InputError, match=cause):
            Bag(tmp_path / name)


def test_topics_are_found_by_type_and_a_real_ambiguity_lists_the_choices():
    kinds = {
        "/a/image": "Image",
        "/a/image/compressed": "CompressedImage",
        "/a/depth": "Image",
        "/a/camera_info": "CameraInfo",
    }
    kinds.update({"/imu/data": "Imu", "/imu/data_raw": "Imu", "/gps": "NavSatFix"})
    recorded = {name: Topic(f"sensor_msgs/msg/{kind}", 5) for name, kind in kinds.items()} | {
        "/rudder": Topic("std_msgs/msg/Float64", 5)
    }
    expected = {Role.IMAGE: "/a/image", Role.CAMERA_INFO: "/a/camera_info", Role.IMU: "/imu/data", Role.FIX: "/gps"}
    assert choose_topics(recorded, VesselConfig(), "front") == expected
    recorded.update({"/b/image": recorded["/a/image"], "/b/camera_info": recorded["/a/camera_info"]})
    with pytest.raises(InputError, match="/a/image, /b/image"):
        choose_topics(recorded, VesselConfig(), "front")
    config = VesselConfig(cameras={"a": CameraConfig("/a/image"), "b": CameraConfig("b/image")})
    assert choose_topics(recorded, config, "b")[Role.CAMERA_INFO] == "/b/camera_info"
