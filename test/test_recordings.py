import json
import math
import shutil

import cv2
import pytest
import yaml
import zstandard
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore

from vision_chart_assoc.configuration.loader import config_for
from vision_chart_assoc.configuration.schema import CameraConfig, VesselConfig
from vision_chart_assoc.configuration.writer import write_config
from vision_chart_assoc.geometry.attitude import Attitude, quaternion_matrix
from vision_chart_assoc.messages import stamp_of
from vision_chart_assoc.recordings.bag import Bag
from vision_chart_assoc.recordings.nav_logs import read_log
from vision_chart_assoc.recordings.recording import Topic
from vision_chart_assoc.recordings.topics import choose_topics
from vision_chart_assoc.recordings.types import typestore
from vision_chart_assoc.sensors.images import decode_image
from vision_chart_assoc.sensors.roles import Role
from vision_chart_assoc.util.errors import InputError

MCAP, SQLITE = rosbag2.StoragePlugin.MCAP, rosbag2.StoragePlugin.SQLITE3


def contents(path):
    bag = Bag(path)
    return list(bag.raw_messages(bag.topics))


def rewrite(source, target, storage=MCAP, compression=None, keep=lambda index, topic: True):
    bag, connections = Bag(source), {}
    writer = rosbag2.Writer(target, version=9, storage_plugin=storage)
    if compression:
        writer.set_compression(compression, rosbag2.CompressionFormat.ZSTD)
    with writer:
        for index, (topic, time_ns, data) in enumerate(contents(source)):
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, bag.topics[topic].type, typestore=typestore())
            if keep(index, topic):
                writer.write(connections[topic], time_ns, data)
    return target


def results(folder):
    return [json.loads(line) for line in (folder / "results.jsonl").read_text().splitlines()]


def names(frames):
    return {
        (index, mark["name"])
        for index, frame in enumerate(frames)
        for mark in frame["marks"]
        if mark["status"] == "seen"
    }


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


def test_replay_needs_only_the_bag_and_repeats_itself(voyage, tmp_path, vca):
    assert "Channel" in vca("replay", voyage, "--out", tmp_path / "a")
    vca("replay", voyage, "--out", tmp_path / "b", "--chart", voyage / "marks.geojson", "--no-video")
    assert results(tmp_path / "a") == results(tmp_path / "b")
    scores = json.loads((tmp_path / "a/metrics.json").read_text())
    assert scores["wrong_names"] < 0.05 and len(names(results(tmp_path / "a"))) > 100
    assert min(scores["hota"], scores["idf1"]) > 0.3 and scores["mota"] > 0
    assert len((tmp_path / "a/tracks.txt").read_text().splitlines()) >= len(names(results(tmp_path / "a")))
    assert cv2.VideoCapture(str(tmp_path / "a/overlay.mp4")).get(cv2.CAP_PROP_FRAME_COUNT) == 30


def test_names_stay_text_in_the_report(voyage, tmp_path, vca):
    (tmp_path / "c.geojson").write_text((voyage / "marks.geojson").read_text().replace("Channel", "<script>&"))
    vca("replay", voyage, "--out", tmp_path, "--chart", tmp_path / "c.geojson", "--no-video")
    page = (tmp_path / "report.html").read_text()
    assert "&lt;script&gt;&amp;" in page and "<script" not in page


def test_a_missing_sensor_is_named_by_replay_and_by_the_doctor(voyage, tmp_path, vca, refusal, capsys):
    assert "No faults found" in vca("doctor", voyage)
    assert "has no sensor_msgs/msg/Imu" in refusal(
        "replay", rewrite(voyage, tmp_path / "a", keep=lambda _, topic: topic != "/imu"), "--out", tmp_path
    )
    refusal("doctor", rewrite(voyage, tmp_path / "b", keep=lambda index, topic: topic != "/imu" or index < 70))
    assert "imu: stale" in capsys.readouterr().out


def test_a_video_with_a_log_gives_the_same_names_as_the_bag(voyage, tmp_path, vca):
    video, rows, stamps = (
        cv2.VideoWriter(str(tmp_path / "run.avi"), cv2.VideoWriter.fourcc(*"FFV1"), 10, (960, 540)),
        [],
        [],
    )
    for topic, _, message in Bag(voyage).messages(["/imu", "/fix", "/image_raw/compressed"]):
        if topic == "/imu":
            turn = message.orientation
            roll, pitch, heading = Attitude.from_enu(quaternion_matrix(turn.x, turn.y, turn.z, turn.w)).to_aton()
            rows.append(f"{stamp_of(message):.3f};;;{heading};{-roll};{-pitch}")
        elif topic == "/fix":
            rows.append(f"{stamp_of(message):.3f};{message.latitude};{message.longitude};;;")
        else:
            video.write(decode_image(message))
            stamps.append(stamp_of(message))
    video.release()
    (tmp_path / "run.csv").write_text(
        "\n".join(["Time;Latitude;Longitude;Heading;Roll;Pitch", *sorted(rows)]).replace(".", ",")
    )
    config = yaml.safe_load((voyage / "vessel.yaml").read_text())
    focal = 480 / math.tan(math.radians(31))
    config["cameras"]["front"].update(intrinsics=[960, 540, focal, focal, 480, 270], distortion=[-0.06])
    (tmp_path / "v.yaml").write_text(yaml.safe_dump(config))
    shutil.copy(voyage / "demo_query_mlp.onnx", tmp_path)
    vca("replay", voyage, "--out", tmp_path / "bag", "--no-video")
    words = [
        "--config",
        tmp_path / "v.yaml",
        "--chart",
        voyage / "marks.geojson",
        "--video-start",
        stamps[0],
        "--no-video",
    ]
    vca("replay", tmp_path / "run.avi", "--out", tmp_path / "video", *words)
    from_bag, from_video = names(results(tmp_path / "bag")), names(results(tmp_path / "video"))
    assert len(from_bag & from_video) > 0.9 * len(from_bag | from_video)


def test_nmea_sentences_take_their_times_from_their_neighbours(tmp_path):
    lines = [
        "$GPRMC,235959,A,4218.75,N,07054.60,W,5,90,300626,,",
        "$SDHDG,100.0,2.0,E,14.0,W",
        "$IIXDR,C,,C,AIRTEMP,A,-1.5,D,HEEL,A,2.0,D,TRIM",
        "$IIXDR,A,0.5,D,HEEL,A,-1.-3,D,TRIM",
        "$SDHDG,111.0,,,14.0,W*00",
        "$GPHDT,,T",
        "$GPRMC,000000,A,4218.75,N,07054.59,W,5,90,010726,,",
    ]
    (tmp_path / "a.log").write_text("\r\n".join(lines))
    entries = [each for each in read_log(tmp_path / "a.log") if each.position or each.tilt or each.heading]
    assert [each.time_s - 1_782_863_999 for each in entries] == pytest.approx([0, 0.25, 0.5, 1])
    assert (entries[0].position, entries[1].heading) == (pytest.approx((42.3125, -70.91)), 88)
    assert entries[2].tilt == {"roll": -1.5, "pitch": 2.0}


def test_extract_and_the_way_back_through_coco(voyage, tmp_path, vca, refusal):
    folder, replay = (
        tmp_path / "frames",
        ["replay", voyage, "--out", tmp_path / "out", "--no-video", "--truth", tmp_path / "frames"],
    )
    assert vca("extract", voyage, "--out", folder, "--every", "1").startswith("3 frames")
    assert "no labels yet" in refusal(*replay)
    coco = json.loads((folder / "coco.json").read_text())
    boxes, moved = len(coco["annotations"]), coco["annotations"][0]
    moved["bbox"][1] += 100
    for image in coco["images"]:
        image["file_name"] = f"upload\\3fa9c1-{image['file_name'][7:]}"
    (tmp_path / "edited.json").write_text(json.dumps(coco))
    vca("extract", "--coco", tmp_path / "edited.json", "--out", folder)
    write_config(tmp_path / "untracked.yaml", config_for(voyage, None).untracked)
    vca(*replay, "--config", tmp_path / "untracked.yaml")
    assert json.loads((tmp_path / "out/metrics.json").read_text())["precision"] == pytest.approx(1 - 1 / boxes)
    assert json.loads(vca("eval", folder, "--json"))["recall"] > 0.4
    assert "already exists" in refusal("extract", voyage, "--out", folder)


def test_each_real_bag_gives_a_diagnosis(shared, refusal, capsys):
    bags = [
        *(shared / "inputs/bags").glob("*/*.bag"),
        *(shared / "inputs/bags").glob("*/*.db3"),
        *(shared / "inputs/bags").glob("*/metadata.yaml"),
    ]
    for bag in bags:
        message = refusal("doctor", bag) + capsys.readouterr().out
        assert any(cause in message for cause in (": missing", "holds no messages", "Several topics could be")), bag
    assert len(bags) == 19


@pytest.mark.parametrize(
    ("name", "has_heading", "has_tilt"),
    [
        ("gpsd/bundg_zeus_9.log", True, True),
        ("gpsd/rst39.log", True, True),
        ("gpsd/saab-r4.log", True, False),
        ("signalk/gofree-merrimac.log", True, False),
    ],
)
def test_real_nmea_logs(shared, name, has_heading, has_tilt):
    entries = list(read_log(shared / "inputs/nmea" / name))
    assert any(each.position for each in entries) and all(math.isfinite(each.time_s) for each in entries)
    assert (any(each.heading is not None for each in entries), any(each.tilt for each in entries)) == (
        has_heading,
        has_tilt,
    )
    assert all(abs(angle) < 30 for each in entries for angle in each.tilt.values())
