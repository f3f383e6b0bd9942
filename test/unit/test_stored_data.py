"""That what version 1 wrote still opens, and means the same. `support/version_1/README.md` describes the files."""

import datetime
import json
import math
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace

import cv2
import mcap.writer
import numpy as np
import pytest
import zstandard

from vision_chart_assoc.association.models import open_model
from vision_chart_assoc.association.projection import QueryMlp, project
from vision_chart_assoc.association.queries import Queries, SensorSigmas
from vision_chart_assoc.chart.mark import Mark
from vision_chart_assoc.configuration import schema
from vision_chart_assoc.configuration.loader import load_config
from vision_chart_assoc.datasets.aton import AtonFolder
from vision_chart_assoc.geometry.attitude import Attitude
from vision_chart_assoc.geometry.camera import Camera
from vision_chart_assoc.geometry.view import Mount, View
from vision_chart_assoc.inference.runtime import ONE_CORE
from vision_chart_assoc.messages import read_mark_list, read_result, stamp_of
from vision_chart_assoc.recordings.bag import Bag
from vision_chart_assoc.results import Status
from vision_chart_assoc.sensors.images import decode_image

STAMP_S = 1782914401.25
RED = {
    "id": "red-2",
    "name": "Förde 2",
    "kind": "buoy",
    "shape": "conical",
    "colours": ["red"],
    "latitude": 54.5,
    "longitude": 10.25,
    "is_virtual": False,
    "mmsi": 0,
    "has_ais_position": False,
    "ais_latitude": math.nan,
    "ais_longitude": math.nan,
    "off_position": False,
    "seasonal": True,
    "accuracy_m": 12.5,
}
WRECK = {
    "id": "ais-1",
    "name": "Wreck",
    "kind": "beacon",
    "shape": "tower",
    "colours": ["black", "red", "black"],
    "latitude": 54.75,
    "longitude": 10.5,
    "is_virtual": True,
    "mmsi": 992110001,
    "has_ais_position": True,
    "ais_latitude": 54.875,
    "ais_longitude": 10.625,
    "off_position": True,
    "seasonal": False,
    "accuracy_m": 0,
}


def header(nanosec=250_000_000, frame_id="camera"):
    return {"stamp": {"sec": 1782914401, "nanosec": nanosec}, "frame_id": frame_id}


def observed(track_id, latitude=math.nan, longitude=math.nan, covariance=(math.nan,) * 4):
    return {
        "track_id": track_id,
        "observed_latitude": latitude,
        "observed_longitude": longitude,
        "observed_covariance": list(covariance),
    }


def tracked_object(box, score, bearing_rad, where, range_m=math.nan, uncharted=False):
    return {"box": box, "score": score, "bearing_rad": bearing_rad, "range_m": range_m, "uncharted": uncharted, **where}


def estimate(value, deviation, determined):
    return {"value": value, "deviation": deviation, "determined": determined}


RED_OBSERVED = observed(7, 54.501, 10.251, [4, 1, 1, 9])
OUTPUTS = {
    "/chart/buoys": [
        {
            "header": header(frame_id=""),
            "source": "harbour",
            "latitude": 54.625,
            "longitude": 10.375,
            "radius_m": 4500,
            "buoys": [RED, WRECK],
        }
    ],
    "/buoys/detections": [
        {
            "header": header(),
            "valid": True,
            "reason": "",
            "camera_forward_m": 2,
            "camera_port_m": -0.5,
            "view_starboard_rad": -0.5,
            "view_port_rad": 0.625,
            "detections": [
                {
                    "buoy": RED,
                    "status": 1,
                    "score": 0.875,
                    "box": [96, 110, 108, 130.5],
                    "predicted": [101.5, 131],
                    "range_m": 120.5,
                    "bearing_rad": -0.25,
                    **RED_OBSERVED,
                },
                {
                    "buoy": WRECK,
                    "status": 2,
                    "score": 0,
                    "box": [math.nan] * 4,
                    "predicted": [300, 120],
                    "range_m": 640,
                    "bearing_rad": 0.125,
                    **observed(0),
                },
            ],
            "unnamed": [
                tracked_object([10, 20, 14, 30], 0.75, 0.375, observed(8, 54.502, 10.252, [16, 2, 2, 25]), 210, True),
                tracked_object([1, 2, 3, 4], 0.5, -0.125, observed(9)),
            ],
        },
        {"header": header(350_000_000), "valid": False, "reason": "imu: stale", "detections": [], "unnamed": []},
    ],
    "/buoys/obstacles": [
        {
            "header": header(),
            "valid": True,
            "obstacles": [
                tracked_object([200, 100, 260, 125], 0.625, -0.0625, observed(11, 54.503, 10.253, [36, 3, 3, 49]), 330),
                tracked_object([5, 6, 7, 8], 0.25, 0.5, observed(12)),
            ],
        }
    ],
    "/buoys/status": [
        {
            "header": header(),
            "position_check": 2,
            "marks": [
                {"buoy": RED, "status": 6, "station_radius_m": 55, **RED_OBSERVED},
                {"buoy": WRECK, "status": 5, "station_radius_m": 30, **observed(0)},
            ],
        },
        {"header": header(350_000_000), "position_check": 0, "marks": []},
    ],
    "/buoys/sensor_bias": [
        {
            "header": header(),
            "heading_rad": estimate(0.05, 0.002, True),
            "pitch_rad": estimate(-0.01, 0.003, True),
            "roll_rad": estimate(0.02, 0.004, False),
            "clock_s": estimate(0.2, 0.01, True),
            "fed_back": True,
        }
    ],
}
"""By topic, the messages of the bag `outputs`. All ten message types are here, five of them inside the others."""


def assert_holds(found, expected, place):
    """Fields that were added after version 1 may have any value."""
    if isinstance(expected, dict):
        for name, value in expected.items():
            assert_holds(getattr(found, name), value, f"{place}.{name}")
    elif isinstance(expected, list):
        assert len(found) == len(expected), place
        for index, value in enumerate(expected):
            assert_holds(found[index], value, f"{place}[{index}]")
    elif isinstance(expected, float) and math.isnan(expected):
        assert math.isnan(found), place
    else:
        assert found == expected, place


@pytest.fixture(scope="module")
def stored(root, tmp_path_factory):
    folder = shutil.copytree(root / "test/support/version_1", tmp_path_factory.mktemp("stored") / "version_1")
    for packed in list(folder.glob("*/*.zstd")):
        packed.with_suffix("").write_bytes(zstandard.decompress(packed.read_bytes()))
        packed.unlink()
    frames = [message for _, _, message in Bag(folder / "voyage").messages(["/image_raw/compressed"])]
    (folder / "frames/images").mkdir()
    for stem, frame in {"00000": frames[0], "00001": frames[4]}.items():
        cv2.imwrite(str(folder / f"frames/images/{stem}.png"), decode_image(frame))
    return folder


@pytest.fixture(scope="module")
def released(shared):
    folder = shared / "released/01ffd0a"
    if not folder.is_dir():
        pytest.skip("../shared/released, with full-size files that version 1 wrote, is absent")
    return folder


def without_definitions(source, folder):
    """Humble's recorder stores the names of the types, and not their fields."""
    path = shutil.copyfile(source, folder / "humble.db3")
    with closing(sqlite3.connect(path)) as database:
        database.execute("DROP TABLE message_definitions")
        database.commit()
    return path


def as_mcap(source, folder):
    """With the stored definitions and the stored bytes."""
    path = folder / "jazzy.mcap"
    with closing(sqlite3.connect(source)) as database, path.open("wb") as file:
        writer = mcap.writer.Writer(file)
        writer.start("ros2")
        definitions = dict(database.execute("SELECT topic_type, encoded_message_definition FROM message_definitions"))
        channels = {}
        for topic_id, topic, type_name in database.execute("SELECT id, name, type FROM topics"):
            schema_id = writer.register_schema(type_name, "ros2msg", definitions[type_name].encode())
            channels[topic_id] = writer.register_channel(topic, "cdr", schema_id)
        for topic_id, time_ns, data in database.execute("SELECT topic_id, timestamp, data FROM messages"):
            writer.add_message(channels[topic_id], time_ns, data, time_ns)
        writer.finish()
    return path


def as_written(source, _):
    return source.parent


@pytest.mark.parametrize("form", [as_written, without_definitions, as_mcap])
@pytest.mark.parametrize("topic", OUTPUTS)
def test_every_message_is_read_with_its_values(stored, tmp_path, form, topic):
    bag = Bag(form(stored / "outputs/outputs.db3", tmp_path))
    assert_holds([message for _, _, message in bag.messages([topic])], OUTPUTS[topic], topic)


def test_a_status_of_version_1_reads_as_valid_and_from_the_gnss(stored):
    statuses = [message for _, _, message in Bag(stored / "outputs").messages(["/buoys/status"])]
    assert [(each.valid, each.reason, each.position_source == each.SOURCE_GNSS) for each in statuses] == [
        (True, "", True)
    ] * 2


def test_stored_messages_become_marks_and_results(stored):
    bag = Bag(stored / "outputs")
    (marks,) = (read_mark_list(message) for _, _, message in bag.messages(["/chart/buoys"]))
    valid, invalid = (read_result(message) for _, _, message in bag.messages(["/buoys/detections"]))
    assert [(mark.name, mark.position) for mark in marks.marks] == [
        ("Förde 2", (54.5, 10.25)),
        ("Wreck", (54.875, 10.625)),
    ]
    assert [each.mark for each in valid.detections] == list(marks.marks)
    assert [each.status for each in valid.detections] == [Status.SEEN, Status.VIRTUAL]
    assert (valid.stamp_s, valid.boxes) == (STAMP_S, {"red-2": (96, 110, 108, 130.5)})
    assert [each.uncharted for each in valid.unnamed] == [True, False]
    assert invalid.reason == "imu: stale"


def test_every_setting_of_a_config_keeps_its_meaning(stored):
    bow = schema.CameraConfig(
        topic="bow/image",
        info_topic="bow/info",
        intrinsics=(640, 360, 532.5, 533.5, 320.5, 180.5),
        distortion=(-0.06, 0.01, 0, 0),
        fisheye=True,
        height_m=3.5,
        roll_deg=0.5,
        pitch_deg=3,
        yaw_deg=1,
        forward_m=2,
        port_m=-0.25,
        clock_offset_s=-0.1,
        query_mlp=stored / "voyage/query_mlp.onnx",
    )
    assert load_config(stored / "every_setting.yaml") == schema.VesselConfig(
        model=str(stored / "horizon_model"),
        provider="cpu",
        threads=3,
        precision="fp32",
        base_frame="hull",
        cameras={"bow": bow, "stern": schema.CameraConfig(topic="aft/image", field_of_view_deg=90, yaw_deg=180)},
        imu=schema.ImuConfig(
            topic="imu/data", convention="ned", roll_deg=1, pitch_deg=2, yaw_deg=90, error_deg=0.5, clock_offset_s=0.01
        ),
        heading=schema.HeadingConfig(
            topic="compass",
            required=True,
            convention="enu",
            magnetic=True,
            offset_deg=-2.5,
            error_deg=3,
            clock_offset_s=0.02,
        ),
        gnss=schema.GnssConfig(
            topic="gps/fix", forward_m=-1, port_m=0.5, error_m=8, ignore_status=True, clock_offset_s=0.03
        ),
        chart=schema.ChartConfig(
            sources=(stored / "voyage/marks.geojson",),
            range_m=2000,
            date=datetime.date(2026, 6, 30),
            nmea_topic="ais",
            ais_feed="udp://127.0.0.1:10110",
        ),
        tracking=schema.TrackingConfig(enabled=False, feedback=False, station_radius_m=45),
        overlay=schema.OverlayConfig(marker_frame="map", radio_width_px=320, radio_rate_hz=1, radio_quality=42),
    )


def test_a_query_mlp_fits_its_camera_and_gives_the_same_correction(stored):
    mlp = QueryMlp(stored / "voyage/query_mlp.onnx")
    camera = replace(Camera.from_field_of_view(960, 540, math.radians(62)), distortion=(-0.06,))
    view = View(camera, Mount(height_m=3.5, pitch_rad=math.radians(3), forward_m=2), Attitude(0.03, -0.02))
    queries = Queries([Mark("a", 0, 0)] * 3, np.array([300.0, 100, 300]), np.array([0, 0.3, 2.5]))
    assert mlp.fits(view)
    assert mlp.correction(view, queries) == pytest.approx(
        np.array([[-0.019073, -0.010125], [-0.021815, -0.006289], [0, 0]]), abs=1e-6
    )


def ask(folder, image):
    """About a red mark, a green one in the same place, and a red one elsewhere."""
    view = View(Camera(480, 270, 289, 289, 240, 135), Mount(3), Attitude())
    marks = [Mark(str(row), 0, 0, kind="buoy", colours=(each,)) for row, each in enumerate(["red", "green", "red"])]
    queries = Queries(marks, np.array([68.0, 68, 300]), np.array([-0.205, -0.205, 0.3]))
    sigmas = SensorSigmas.of(schema.VesselConfig())
    return open_model(folder, ONE_CORE).associate(image, view, queries, project(view, queries), sigmas)


def test_a_horizon_model_folder_is_fed_and_read_as_before(stored):
    image = np.full((270, 480, 3), 200, np.uint8)
    image[135:] = 60
    image[124:148, 292:308] = (0, 0, 255)
    found = ask(stored / "horizon_model", image)
    assert found.visible.tolist() == [True, False, False]
    assert found.boxes[0] == pytest.approx([292, 124, 308, 148], abs=0.5)
    assert found.detections.segmentation.mask()[[100, 170], 100].tolist() == [2, 1]
    assert open_model(stored / "horizon_model", ONE_CORE).info.threshold == 0.75


def test_a_paper_model_folder_is_fed_and_read_as_before(stored):
    found = ask(stored / "paper_model", np.full((270, 480, 3), (0, 0, 255), np.uint8))
    assert found.scores == pytest.approx([0.943747, 0.943747, 0.622459], abs=1e-5)
    assert found.visible.tolist() == [True, True, False]
    assert found.boxes[0] == pytest.approx([284.379, 121.5, 308.379, 148.5], abs=0.01)


def test_an_extracted_folder_is_read_with_its_values(stored):
    folder = AtonFolder(stored / "frames", labelled=True)
    sample = folder.read("00001")
    assert folder.stems == ["00000", "00001"]
    assert sample.attitude.to_aton() == pytest.approx((0.03938187, 0.24891601, 246.5378186))
    assert (sample.queries.range_m[1], math.degrees(sample.queries.bearing_rad[1])) == pytest.approx(
        (118.2574, 17.4385)
    )
    assert list(sample.labels) == ["0", "1", "3"]
    assert sample.labels["0"] == pytest.approx([539.75, 145.39, 550.59, 164.71], abs=0.01)
    assert QueryMlp(folder.camera.query_mlp).fits(sample.view)


def test_an_extracted_folder_is_scored_and_takes_its_coco_file_back(stored, tmp_path, vca):
    assert json.loads(vca("eval", stored / "frames", "--json"))["f1"] > 0.6
    copy = shutil.copytree(stored / "frames", tmp_path / "frames", ignore=shutil.ignore_patterns("labels"))
    vca("extract", "--coco", copy / "coco.json", "--out", copy)
    for name in ("labels/00000.txt", "labels/00001.txt"):
        assert np.loadtxt(copy / name) == pytest.approx(np.loadtxt(stored / "frames" / name))


def assert_replays(bag, out, vca, *words):
    """Returns the scores."""
    vca("replay", bag, "--out", out, "--no-video", *words)
    frames = [json.loads(line) for line in (out / "results.jsonl").read_text().splitlines()]
    stamps_s = [stamp_of(message) for _, _, message in Bag(bag).messages(["/image_raw/compressed"])]
    assert [frame["stamp"] for frame in frames] == pytest.approx(stamps_s, rel=0, abs=1e-3)
    assert all(frame["valid"] for frame in frames)
    return json.loads((out / "metrics.json").read_text())


@pytest.mark.parametrize("truth", ["its own", "an extracted folder"])
def test_a_voyage_replays_and_is_scored(stored, tmp_path, vca, truth):
    words = [] if truth == "its own" else ["--truth", stored / "frames"]
    scores = assert_replays(stored / "voyage", tmp_path, vca, *words)
    assert scores["recall"] > 0.1 and scores["wrong_names"] == 0


def test_the_released_voyage_and_frames_open(released, tmp_path, vca):
    assert assert_replays(released / "voyage", tmp_path / "out", vca)["recall"] > 0.1
    frames = shutil.copytree(released / "frames", tmp_path / "frames", copy_function=shutil.copyfile)
    frames.chmod(0o755)
    vca("extract", "--coco", frames / "coco.json", "--out", frames)
    assert json.loads(vca("eval", frames, "--json"))["f1"] > 0.6


@pytest.mark.parametrize("samples", ["stored", "released"])
def test_the_python_example_of_version_1_runs(stored, samples, request, monkeypatch, capsys):
    monkeypatch.chdir(request.getfixturevalue(samples))
    exec((stored / "example.txt").read_text(), {})
    assert "Channel Lighted Buoy" in capsys.readouterr().out
