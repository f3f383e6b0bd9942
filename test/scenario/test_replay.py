"""The commands that play a recording: `vca replay`, `vca doctor` and `vca extract`."""

import json
import math
import shutil

import cv2
import pytest
import yaml

from vision_chart_assoc.cli.main import main
from vision_chart_assoc.configuration.loader import config_for
from vision_chart_assoc.configuration.writer import write_config
from vision_chart_assoc.geometry.attitude import Attitude, quaternion_matrix
from vision_chart_assoc.messages import stamp_of
from vision_chart_assoc.recordings.bag import Bag
from vision_chart_assoc.sensors.images import decode_image
from vision_chart_assoc.util.results_folder import RECORD

from support.bags import rewrite


def results(folder):
    return [json.loads(line) for line in (folder / "results.jsonl").read_text().splitlines()]


def names(frames):
    return {
        (index, mark["name"])
        for index, frame in enumerate(frames)
        for mark in frame["marks"]
        if mark["status"] == "seen"
    }


def test_replay_needs_only_the_bag_and_repeats_itself(voyage, tmp_path, vca):
    assert "Channel" in vca("replay", voyage, "--out", tmp_path / "a")
    vca("replay", voyage, "--out", tmp_path / "b", "--chart", voyage / "marks.geojson", "--no-video")
    assert results(tmp_path / "a") == results(tmp_path / "b")
    scores = json.loads((tmp_path / "a/metrics.json").read_text())
    assert scores["wrong_names"] < 0.05 and len(names(results(tmp_path / "a"))) > 100
    assert min(scores["hota"], scores["idf1"]) > 0.3 and scores["mota"] > 0
    assert len((tmp_path / "a/tracks.txt").read_text().splitlines()) >= len(names(results(tmp_path / "a")))
    assert cv2.VideoCapture(str(tmp_path / "a/overlay.mp4")).get(cv2.CAP_PROP_FRAME_COUNT) == 30


@pytest.fixture(scope="module")
def voyage_scores(voyage, tmp_path_factory):
    out = tmp_path_factory.mktemp("replay")
    main(["replay", str(voyage), "--out", str(out), "--no-video"])
    return json.loads((out / "metrics.json").read_text())


@pytest.mark.xfail(strict=True, raises=AssertionError, reason="its MOTA is 0.24")
def test_a_short_voyage_has_a_mota_over_0_3(voyage_scores):
    assert voyage_scores["mota"] > 0.3


def test_a_short_voyage_has_a_precision_over_0_8(voyage_scores):
    assert voyage_scores["precision"] > 0.8


def test_names_stay_text_in_the_report(voyage, tmp_path, vca):
    (tmp_path / "c.geojson").write_text((voyage / "marks.geojson").read_text().replace("Channel", "<script>&"))
    vca("replay", voyage, "--out", tmp_path, "--chart", tmp_path / "c.geojson", "--no-video")
    page = (tmp_path / "report.html").read_text()
    assert "&lt;script&gt;&amp;" in page and "<script" not in page


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if not path.name.startswith(".")}


def test_replay_replaces_only_its_own_results(voyage, tmp_path, vca, refusal):
    short = rewrite(voyage, tmp_path / "short", keep=lambda index, topic: index < 90)
    untrue = rewrite(short, tmp_path / "untrue", keep=lambda _, topic: "truth" not in topic)
    out = tmp_path / "out"
    out.mkdir()
    theirs = {"overlay.mp4": b"holiday", "notes.txt": b"mine"}
    for name, content in theirs.items():
        (out / name).write_bytes(content)
    assert "holds overlay.mp4" in refusal("replay", short, "--out", out) and files(out) == theirs
    vca("replay", short, "--out", out, "--no-video")
    assert files(out).items() >= theirs.items()

    (out / "overlay.mp4").unlink()
    vca("replay", short, "--out", out)
    (out / RECORD).unlink()  # As when the visible files are copied.
    vca("replay", untrue, "--out", out, "--no-video")
    assert files(out).keys() == {"results.jsonl", "report.html", "tracks.txt", "notes.txt"}

    (out / "report.html").write_bytes(files(out)["report.html"] + b"<p>My remarks</p>")
    before = files(out)
    assert "holds report.html" in refusal("replay", short, "--out", out) and files(out) == before


def test_a_bag_damaged_in_the_middle_is_never_said_to_have_no_faults(voyage, tmp_path, refusal, capsys):
    bag = shutil.copytree(voyage, tmp_path / "bag")
    data = (bag / "bag.db3").read_bytes()
    start = len(data) // 3 // 4096 * 4096
    (bag / "bag.db3").write_bytes(data[:start] + bytes(65536) + data[start + 65536 :])
    refusal("doctor", bag)
    printed = capsys.readouterr().out
    assert "damaged in the middle" in printed and "No faults" not in printed
    assert "damaged in the middle" in refusal("replay", bag, "--out", tmp_path / "out", "--no-video")
    assert "damaged in the middle" in (tmp_path / "out/report.html").read_text()
    assert "Nothing was written" in refusal("migrate", bag, "--out", tmp_path / "copy")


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
