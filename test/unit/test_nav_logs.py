import math

import pytest

from vision_chart_assoc.recordings.nav_logs import read_log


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
