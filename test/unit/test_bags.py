import pytest
import yaml
import zstandard
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore

from vision_chart_assoc.configuration.schema import CameraConfig, VesselConfig
from vision_chart_assoc.recordings.bag import Bag
from vision_chart_assoc.recordings.recording import Topic
from vision_chart_assoc.recordings.topics import choose_topics
from vision_chart_assoc.recordings.types import typestore
from vision_chart_assoc.sensors.roles import Role
from vision_chart_assoc.util.errors import InputError

from support.bags import MCAP, SQLITE, contents, rewrite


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


def test_a_split_bag_is_read_in_order(voyage, tmp_path):
    (tmp_path / "split").mkdir()
    for part in range(11):
        piece = rewrite(voyage, tmp_path / f"p{part}", keep=lambda index, _, part=part: min(index // 25, 10) == part)
        next(piece.glob("*.mcap")).rename(tmp_path / "split" / f"run_{part}.mcap")
    assert contents(tmp_path / "split") == contents(voyage)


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
    bag, topics = Bag(voyage), ["/imu", "/camera_info", "/image_raw/compressed"]
    with rosbag1.Writer(tmp_path / "old.bag") as writer:
        links = {
            topic: writer.add_connection(topic, bag.topics[topic].type, typestore=get_typestore(Stores.ROS1_NOETIC))
            for topic in topics
        }
        for topic, time_ns, data in bag.raw_messages(topics):
            writer.write(links[topic], time_ns, typestore().cdr_to_ros1(data, bag.topics[topic].type))
    assert contents(tmp_path / "old.bag") == list(bag.raw_messages(topics))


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
