"""NMEA 0183 logs: which sentences count, which of two instruments is used, and when each sentence was sent."""

import math
import random

import pytest

from vision_chart_assoc.recordings.nav_logs import read_log

from support.nmea import START_S, checked, clock, each_second, gga, place, rmc, utc, write_log, zda

HDT = "HEHDT,270.0,T"
DAY_S = 86_400


def fix_times(entries, start_s=START_S):
    return [round(each.time_s - start_s, 3) for each in entries if each.position]


def headings(entries):
    return [each.heading for each in entries if each.heading is not None]


def heading_times(entries):
    return [each.time_s - START_S for each in entries if each.heading is not None]


@pytest.mark.parametrize(
    ("fix", "counts"),
    [
        (lambda t: rmc(t, "GN", tail="A,V"), True),
        (lambda t: rmc(t, tail=""), True),
        (lambda t: rmc(t, status="V"), False),
        (lambda t: rmc(t, tail="E"), False),
        (lambda t: gga(t, quality=9), True),
        (lambda t: gga(t, quality=0), False),
        (lambda t: gga(t, quality=6), False),
        (lambda t: f"GNGNS,{clock(t)},{place(t)},NDN,12,0.8,2.0,,,,V", True),
        (lambda t: f"GNGNS,{clock(t)},{place(t)},NNN,00,,,,,,V", False),
        (lambda t: f"GPGLL,{place(t)},{clock(t)},A,A", True),
        (lambda t: f"GPGLL,{place(t)},{clock(t)},V,N", False),
        (lambda t: f"GPGGA,{clock(t)},0000.0000,N,00000.0000,E,1,00,,,M,,M,,", False),
    ],
)
def test_which_fixes_count(tmp_path, fix, counts):
    entries = read_log(each_second(tmp_path, lambda t: [zda(t), fix(t), HDT]))
    assert fix_times(entries) == (list(range(6)) if counts else [])
    assert not counts or entries[0].position == (43.0, -69.5)


@pytest.mark.parametrize(
    ("bodies", "heading", "tilt"),
    [
        (["GNTHS,270.0,A"], 270, {}),
        (["GNTHS,270.0,V"], None, {}),
        (["HCHDM,284.6,M"], 270, {}),
        (["HCHDG,284.6,,,0.0,E"], 270, {}),
        (["HCHDG,280.0,2.0,E,12.0,W"], 270, {}),
        (["PSXN,20,0,0,0,0", "PSXN,23,5.00,2.00,270.00,0.10"], 270, {"roll": 5, "pitch": 2}),
        (["PSXN,20,0,0,2,0", "PSXN,23,5.00,2.00,0.00,0.10"], None, {"roll": 5, "pitch": 2}),
        (["PSXN,20,0,0,0,2", "PSXN,23,0.00,0.00,270.00,0.10"], 270, {}),
        (["IIXDR,A,5.000,,ROLL,A,2.000,,PTCH,"], None, {"roll": 5, "pitch": 2}),
        (["IIXDR,A,0.0873,R,Roll", "IIXDR,A,0.0349,R,Pitch"], None, {"roll": 5, "pitch": 2}),
        (["IIXDR,A,5.0,D,ROLL_RATE,A,4.0,D,RUDDER"], None, {}),
        (["PASHR,,,T,5.0,2.0,,,,,1,0"], None, {"roll": 5, "pitch": 2}),
        (["PASHR,,270.0,T,,2.0,,,,,1,0"], 270, {"pitch": 2}),
        (["PASHR,POS,0,09,140000.00"], None, {}),
    ],
)
def test_headings_and_tilts(tmp_path, bodies, heading, tilt, caplog):
    entries = read_log(each_second(tmp_path, lambda t: [rmc(t), *bodies]))
    assert headings(entries) == ([pytest.approx(heading, abs=0.1)] * 6 if heading else [])
    assert {axis: angle for each in entries for axis, angle in each.tilt.items()} == pytest.approx(tilt, abs=0.01)
    assert not caplog.text


def test_one_of_each_instrument_is_used_and_named(tmp_path, caplog):
    def bodies(t):
        other_fix = rmc(t + 0.5, "II").replace("4300.0000", "4300.0100")
        return [rmc(t), HDT, "IIXDR,A,5,D,HEEL", "GPHDT,273.0,T", other_fix, "IIXDR,A,7,D,ROLL", "HCHDM,200,M"]

    entries = read_log(each_second(tmp_path, bodies))
    assert headings(entries) == [270] * 6
    assert [each.position[0] for each in entries if each.position] == [43.0] * 6
    assert [each.tilt for each in entries if each.tilt] == [{"roll": 5}] * 6
    for choice in (
        "HEHDT, and not from GPHDT or HCHDM",
        "GPRMC, and not from IIRMC",
        "(HEEL), and not from IIXDR (ROLL)",
    ):
        assert choice in caplog.text


def test_a_better_compass_that_is_seldom_heard_is_passed_over(tmp_path):
    path = each_second(tmp_path, lambda t: [rmc(t), HDT if t == START_S else "HEHDT,,T", "HCHDG,280,,,12,W"])
    assert headings(read_log(path)) == [268] * 6


def test_two_compasses_with_one_talker(tmp_path, caplog):
    path = each_second(tmp_path, lambda t: [rmc(t), HDT, "HEHDT,273.0,T"])
    read_log(path)
    assert "as if two compasses" in caplog.text
    lines = path.read_text().splitlines()
    path.write_text("".join(f"\\s:port{index % 3}*00\\{line}\n" for index, line in enumerate(lines)))
    assert headings(read_log(path)) == [270] * 6


def test_a_receiver_may_change_its_talker(tmp_path):
    path = each_second(tmp_path, lambda t: [rmc(t, "GP" if t < START_S + 2 else "GN"), HDT])
    assert fix_times(read_log(path)) == list(range(6))


@pytest.mark.parametrize("talker", ["II", "GP"])
def test_an_old_fix_that_is_repeated_is_ignored(tmp_path, talker):
    entries = read_log(each_second(tmp_path, lambda t: [rmc(t), HDT, rmc(t - 2 - t % 2, talker), HDT]))
    assert fix_times(entries) == list(range(6))
    assert heading_times(entries) == pytest.approx([0.25 + 0.5 * index for index in range(12)])


@pytest.mark.parametrize("bodies_at", [lambda t: [rmc(t), HDT], lambda t: [gga(t), zda(t), HDT]])
@pytest.mark.parametrize("gap_s", [DAY_S - 3600, 3 * DAY_S + 5, -DAY_S + 10])
def test_each_day_has_its_own_date(tmp_path, bodies_at, gap_s):
    seconds = [0, 1, 2, gap_s, gap_s + 1, gap_s + 2]
    entries = read_log(write_log(tmp_path, [body for each in seconds for body in bodies_at(START_S + each)]))
    assert fix_times(entries) == sorted(seconds)
    assert [each_s // 1 for each_s in heading_times(entries)] == sorted(seconds)


@pytest.mark.parametrize("fix", [rmc, gga])
def test_a_date_from_after_midnight_does_not_move_the_fixes_before_it(tmp_path, fix):
    midnight_s = START_S + 10 * 3600
    path = write_log(tmp_path, [zda(midnight_s), *(fix(midnight_s + each) for each in (-1, 0, 1))])
    assert fix_times(read_log(path), midnight_s) == [-1, 0, 1]


def test_the_date_of_a_void_sentence_is_not_believed(tmp_path):
    bodies = [rmc(START_S - 1, status="V", date="060180"), HDT, gga(START_S), rmc(START_S), HDT, gga(START_S + 1)]
    entries = read_log(write_log(tmp_path, bodies))
    assert fix_times(entries) == [0, 1] and entries[0].time_s == START_S


def test_headings_keep_their_times_while_there_is_no_fix(tmp_path):
    path = each_second(tmp_path, lambda t: [rmc(t, status="V" if 1 < t - START_S < 8 else "A"), HDT], seconds=10)
    entries = read_log(path)
    assert fix_times(entries) == [0, 1, 8, 9]
    assert heading_times(entries) == pytest.approx([second + 0.25 for second in range(10)])


def test_headings_from_a_silence_of_the_receiver_are_not_squeezed_into_its_start(tmp_path):
    def bodies(t):
        return [*([] if 3 < t - START_S < 20 else [rmc(t)]), f"HEHDT,{t - START_S},T"]

    entries = read_log(each_second(tmp_path, bodies, seconds=24))
    assert headings(entries) == [0, 1, 2, 3, 20, 21, 22, 23]
    assert heading_times(entries) == pytest.approx([each + 0.25 for each in headings(entries)])


@pytest.mark.parametrize("rollovers", [1, 2])
def test_a_rolled_over_week_is_corrected_and_reported(tmp_path, rollovers, caplog):
    path = each_second(tmp_path, lambda t: [rmc(t), HDT], start_s=START_S - rollovers * 1024 * 7 * DAY_S)
    assert fix_times(read_log(path, start_s=START_S + 1)) == list(range(6))
    assert f"{rollovers * 1024:,} weeks early" in caplog.text


def test_a_log_without_dates_takes_the_date_of_the_video(tmp_path):
    midnight_s = START_S + 10 * 3600
    path = each_second(tmp_path, lambda t: [gga(t), HDT], start_s=midnight_s - 3)
    assert fix_times(read_log(path, start_s=midnight_s + 1), midnight_s) == [-3, -2, -1, 0, 1, 2]


PREFIXES = {
    "ISO": lambda t: utc(t, "%Y-%m-%dT%H:%M:%S.%fZ "),
    "seconds": lambda t: f"{t:.3f} ",
    "Signal K": lambda t: f"{t * 1000:.0f};N;",
    "month first": lambda t: utc(t, "%m/%d/%Y,%H:%M:%S.%f,"),
    "day of the year": lambda t: utc(t, "nav\t%Y:%j:%H:%M:%S.%f\t"),
    "time of day": lambda t: utc(t, "[%H:%M:%S.%f] "),
}


def logged(folder, prefix, ahead_s=0.0, fix=rmc):
    """The headings come unevenly, so their order says little about their times."""
    rows = [(START_S + second, fix(START_S + second)) for second in range(6)]
    rows += [(START_S + second + part, HDT) for second in range(6) for part in (0.8, 0.9)]
    (folder / "log.txt").write_text("".join(f"{prefix(t + ahead_s)}{checked(body)}\n" for t, body in sorted(rows)))
    return folder / "log.txt"


@pytest.mark.parametrize("prefix", PREFIXES)
@pytest.mark.parametrize("ahead_s", [0, 7200.4, -12.3])
def test_a_loggers_times_are_used_on_the_receivers_clock(tmp_path, prefix, ahead_s):
    entries = read_log(logged(tmp_path, PREFIXES[prefix], ahead_s))
    assert fix_times(entries) == list(range(6))
    expected_s = [second + part for second in range(6) for part in (0.8, 0.9)]
    assert heading_times(entries) == pytest.approx(expected_s, abs=2e-3)


@pytest.mark.parametrize("fix", [gga, lambda t: f"GPGLL,{place(t)}"])
def test_a_logger_gives_the_date_and_the_time_that_the_fixes_lack(tmp_path, fix):
    assert fix_times(read_log(logged(tmp_path, PREFIXES["ISO"], fix=fix))) == list(range(6))


def test_sentences_that_share_a_loggers_whole_second_are_spread_over_it(tmp_path):
    entries = read_log(logged(tmp_path, lambda t: f"\\c:{int(t)}*00\\"))
    assert heading_times(entries) == pytest.approx([second + part / 4 for second in range(6) for part in (1, 2)])


def test_noise_and_cut_sentences_are_dropped(tmp_path, caplog):
    path = each_second(tmp_path, lambda t: [rmc(t), HDT])
    whole = checked(HDT).encode()
    path.write_bytes(b"\xb5b\x01\x00\xff" + path.read_bytes().replace(whole + b"\r\n", whole[:9], 1))
    entries = read_log(path)
    assert fix_times(entries) == list(range(6)) and headings(entries) == [270] * 5
    assert "dropped 1 incomplete" in caplog.text


def test_another_datum_is_reported(tmp_path, caplog):
    read_log(each_second(tmp_path, lambda t: ["GPDTM,EUR,,0.05,N,0.08,E,0,W84", rmc(t), HDT]))
    assert "datum EUR" in caplog.text


@pytest.mark.parametrize("prefix", [lambda _: "", PREFIXES["ISO"], lambda t: utc(t, "%H:%M:%S ")])
def test_garbled_fields_never_give_an_entry_that_is_not_a_number(tmp_path, prefix):
    rng = random.Random(3)
    for _ in range(60):
        lines = []
        for t in range(START_S, START_S + rng.randint(1, 5)):
            for body in (rmc(t), gga(t), zda(t), HDT, f"PASHR,{clock(t)},270,T,5,2", "IIXDR,A,5,D,ROLL", "HCHDM,9,M"):
                fields = body.split(",")
                fields[rng.randrange(1, len(fields))] = rng.choice(["", "nan", "inf", "-1", "1e9", "x", "000000"])
                lines.append(prefix(t) + checked(",".join(fields) if rng.random() < 0.4 else body))
        if rng.random() < 0.2:
            rng.shuffle(lines)
        (tmp_path / "log.nmea").write_text("\n".join(lines))
        for each in read_log(tmp_path / "log.nmea"):
            assert math.isfinite(sum([each.time_s, each.heading or 0, *(each.position or ()), *each.tilt.values()]))
