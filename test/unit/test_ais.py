import json
import socket
import time

import pytest

from vision_chart_assoc.chart.ais import EXPIRY_S, AisAids
from vision_chart_assoc.chart.ais_feed import AisFeed
from vision_chart_assoc.chart.sources import Chart
from vision_chart_assoc.util.errors import InputError

from support.ais import report


def sentence(body):
    checksum = 0
    for byte in body.encode():
        checksum ^= byte
    return f"!{body}*{checksum:02X}"


def heard(text):
    aids = AisAids()
    aids.read(text.encode(), 0)
    return aids


def test_a_report_in_fragments_among_tag_blocks():
    payload, fill = report().split("*")[0].split(",")[5:]
    first, second = sentence(f"BSVDM,2,1,7,A,{payload[:20]},0"), sentence(f"BSVDM,2,2,7,A,{payload[20:]},{fill}")
    (mark,) = heard(f"\\s:base,c:1418171722*55\\{first}\r\n$GPHDT,1,T\r\n{second},station,1272672016").marks(0)
    assert (mark.name, mark.mmsi, mark.kind, mark.lat, mark.lon) == ("FAIRWAY 2", 992110001, "buoy", 54.5, 10.25)
    assert heard(f"{second}\n{first}\n{first}").counts == {"broken fragments": 2}


def test_damage_is_counted_and_dropped():
    aids = heard(
        "\n".join(
            [report().replace(",E", ",F"), sentence("AIVDM,1,1,,A,E>j,0"), sentence("AIVDM,x"), report(lat=91, lon=181)]
        )
    )
    assert aids.marks(0) == ()
    assert aids.counts == {"bad checksums": 1, "malformed sentences": 2, "reports without a position": 1}


@pytest.mark.parametrize(("second", "expected"), [(59, True), (61, False)])
def test_the_off_position_flag_needs_a_real_second(second, expected):
    assert heard(report(off_position=True, second=second)).marks(0)[0].off_position is expected


def test_an_aid_outlasts_missed_reports_and_then_expires():
    aids = heard(report(virtual_aid=True))
    assert aids.marks(10 * 60)[0].virtual
    assert aids.marks(EXPIRY_S + 1) == ()


def test_a_drifted_aid_keeps_both_positions(tmp_path):
    (tmp_path / "a.csv").write_text("name,lat,lon\nFairway Lighted Buoy 2,54.503,10.25")
    (tmp_path / "ais.log").write_text(report(off_position=True, second=5))
    (mark,) = Chart([tmp_path]).marks_on(None)
    assert (mark.name, mark.lat, mark.position, mark.off_position) == (
        "Fairway Lighted Buoy 2",
        54.503,
        (54.5, 10.25),
        True,
    )


def until(condition):
    deadline_s = time.monotonic() + 20
    while not (value := condition()) and time.monotonic() < deadline_s:
        time.sleep(0.02)
    return value


def test_a_udp_feed():
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        address = probe.getsockname()
    feed = AisFeed(f"udp://127.0.0.1:{address[1]}")
    with socket.socket(type=socket.SOCK_DGRAM) as sender:
        assert until(lambda: sender.sendto(report().encode(), address) and feed.take()).startswith(report().encode())
    feed.close()


def test_a_tcp_feed_joins_split_lines_and_reconnects():
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(20)
        feed, line = AisFeed(f"tcp://127.0.0.1:{server.getsockname()[1]}"), report().encode()
        for _ in range(2):
            with server.accept()[0] as connection:
                connection.sendall(line[:9])
                time.sleep(0.05)
                connection.sendall(line[9:] + b"\n")
                assert until(feed.take) == line
            assert "closed" in until(lambda: feed.fault)
        feed.close()


def test_a_bad_feed_address_is_refused():
    with pytest.raises(InputError, match="udp://"):
        AisFeed("10110")


def test_every_report_agrees_with_gpsd(shared):
    log, aids, ours = shared / "inputs/ais/gpsd/ais-nmea-type6-fid55.log", AisAids(), []
    theirs = [json.loads(line) for line in log.with_suffix(".log.chk").read_text().splitlines() if '"type":21,' in line]
    for line in log.read_bytes().splitlines():
        aids.read(line, 0)
        if aids.counts["aid reports"] > len(ours):
            ours.append(next(mark for mark in aids.marks(0) if mark.mmsi == theirs[len(ours)]["mmsi"]))
    assert len(ours) == len(theirs) == 133
    for mark, other in zip(ours, theirs, strict=True):
        assert (mark.name, mark.virtual) == (other["name"].strip(), other["virtual_aid"])
        assert mark.off_position == (other["off_position"] and other["second"] < 60)
        assert mark.position == pytest.approx((other["lat"] / 600_000, other["lon"] / 600_000), abs=1e-6)


def test_miami_m_is_one_buoy(shared):
    marks = Chart([shared / "inputs/ais/gpsd/ais-nmea-type6-fid55.log", shared / "inputs/enc/US4FL34M"]).marks_on(None)
    assert [(mark.name, mark.kind) for mark in marks if mark.mmsi == 993672000] == [("Miami Lighted Buoy M", "buoy")]
