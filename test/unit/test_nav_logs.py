import math

import cv2
import numpy as np
import pytest

from vision_chart_assoc.configuration.schema import CameraConfig, HeadingConfig, VesselConfig
from vision_chart_assoc.messages import stamp_of
from vision_chart_assoc.recordings.nav_logs import read_log
from vision_chart_assoc.recordings.playback import Playback
from vision_chart_assoc.recordings.video import VideoWithLog
from vision_chart_assoc.sensors.inputs import Inputs
from vision_chart_assoc.sensors.roles import Role
from vision_chart_assoc.util.errors import InputError

from support.nmea import START_S, each_second, rmc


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


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        (b"2026-07-01T14:00:00.000Z,2,127250,7,255,8,ff,10,b8,ff,7f,ff,7f,fd\n", "NMEA 2000 .* n2kd"),
        (b"14:00:00.107 R 09F11207 FF 10 B8 FF 7F FF 7F FD\n", "NMEA 2000"),
        (b"(1782914400.000000) can0 09F11207#FF10B8FF7FFF7FFD\n", "NMEA 2000"),
        (b"$PCDIN,01F112,00000000,07,FF10B8FF7FFF7FFD*58\n", "NMEA 2000"),
        (b"\xa3\x95\x80\x80YFMT\0BBnNZ\0", "ArduPilot .*mavlogdump"),
        (b"FMT, 128, 89, FMT, BBnNZ, Type,Length,Name,Format,Columns\n", "ArduPilot"),
        ((1_782_914_400_000_000).to_bytes(8, "big") + b"\xfd\x09\0\0", "MAVLink"),
        (b"ULog\x01\x12\x35\x01\0\0", "PX4 .*ulog2csv"),
    ],
)
def test_another_kind_of_log_is_named_with_the_way_to_convert_it(tmp_path, content, advice):
    (tmp_path / "log").write_bytes(content)
    with pytest.raises(InputError, match=advice):
        read_log(tmp_path / "log")


@pytest.fixture
def video(tmp_path):
    """It lasts 2 s."""
    writer = cv2.VideoWriter(str(tmp_path / "run.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 5, (64, 48))
    for _ in range(10):
        writer.write(np.zeros((48, 64, 3), np.uint8))
    writer.release()
    return tmp_path / "run.avi"


@pytest.mark.parametrize("start", ["2026-07-01T13:00:00Z", "2026-07-01T14:10:00Z"])
def test_a_video_from_another_time_is_refused_with_the_logs_own(tmp_path, video, start):
    log = each_second(tmp_path, lambda t: [rmc(t), "HEHDT,270,T"])
    with pytest.raises(InputError, match="runs from 2026-07-01T14:00:00Z to 2026-07-01T14:00:05Z"):
        VideoWithLog(video, log, start)


def test_an_angle_that_has_stopped_is_not_held_for_the_other(tmp_path, video):
    def bodies(t):
        return [rmc(t), "HEHDT,270,T", "IIXDR,A,5,D,ROLL", *(["IIXDR,A,2,D,PTCH"] if t == START_S else [])]

    recording = VideoWithLog(video, each_second(tmp_path, bodies), "2026-07-01T14:00:03Z")
    assert [int(stamp_of(message)) - START_S for _, _, message in recording.messages(["imu"])] == [0, 1, 2]


@pytest.mark.parametrize(
    ("name", "start", "remark"),
    [
        ("magnetic.csv", None, ""),
        ("radians.csv", None, ""),
        ("day_numbers.csv", "2026-07-01T14:00:00Z", ""),
        ("milliseconds.csv", None, ""),
        ("two_compasses.nmea", None, "taken from HEHDT, and not from GPHDT"),
        ("repeated_old_fix.nmea", None, ""),
        ("midnight.nmea", "2026-07-02T00:00:00Z", ""),
        ("two_days.nmea", "2026-07-01T14:00:01Z", ""),
        ("week_rollover.nmea", "2026-07-01T14:00:01Z", "1,024 weeks early"),
        ("psxn.nmea", None, ""),
        ("xdr_no_unit.nmea", None, ""),
        ("ths.nmea", None, ""),
    ],
)
def test_logs_as_boats_write_them_serve_every_frame(shared, vca, caplog, name, start, remark):
    folder = shared / "failing"
    words = ["--log", folder / name, "--config", folder / "camera.yaml", *(["--video-start", start] if start else [])]
    assert "50 of 50 frames" in vca("doctor", folder / "clip.mp4", *words)
    assert remark in caplog.text
    assert [each.heading for each in read_log(folder / name) if each.heading][-1] == pytest.approx(270, abs=0.1)


@pytest.mark.parametrize("heading", ["Heading", "Heading (magnetic)"])
def test_a_config_that_says_magnetic_corrects_a_log_once(tmp_path, video, heading):
    rows = [f"{START_S + second},43,-69.5,284.6" for second in range(4)]
    (tmp_path / "run.csv").write_text("\n".join([f"time,lat,lon,{heading}", *rows]))
    config = VesselConfig(cameras={"front": CameraConfig(field_of_view_deg=70)}, heading=HeadingConfig(magnetic=True))
    playback = Playback(video, config)
    inputs = Inputs(playback.config)
    event = next(each for each in playback.play(inputs) if each.role is Role.IMAGE)
    attitude = inputs.observe_anywhere(event.message, event.now_s).view.attitude
    assert math.degrees(attitude.heading_rad) == pytest.approx(270, abs=0.1)
