"""Navigation logs as CSV, and the parsers of times."""

import datetime
import random

import pytest

from vision_chart_assoc.recordings.logs.times import parse_time
from vision_chart_assoc.recordings.nav_logs import read_log
from vision_chart_assoc.util.errors import InputError

from support.nmea import START_S, utc

DAY_S = 86_400


def table(folder, header, row_at, seconds=range(8)):
    (folder / "log.csv").write_text("\n".join([header, *map(row_at, seconds)]))
    return folder / "log.csv"


def times(entries, start_s=START_S):
    return [each.time_s - start_s for each in entries]


@pytest.mark.parametrize(
    ("heading", "value", "magnetic"),
    [
        ("Heading (degrees Magnetic)", "284.6", False),
        ("Heading (degrees Magnetic)", "284.6", True),
        ("Heading (°M)", "284.6", False),
        ("HDM", "284.6", False),
        ("hdg_mag_rad", "4.9672", False),
        ("Heading", "284.6", True),
        ("Heading", "270", False),
        ("Heading (°T)", "270", True),
        ("HDT", "270", True),
        ("hdg (cdeg)", "27000", False),
        ("Heading (M),Heading (T)", "100,270", False),
        ("Heading (M),Heading (T)", "284.6,", False),
    ],
)
def test_the_heading_is_true_and_in_degrees(tmp_path, heading, value, magnetic):
    path = table(tmp_path, f"time,lat,lon,{heading}", lambda t: f"{START_S + t},43,-69.5,{value}")
    assert [each.heading for each in read_log(path, magnetic)] == pytest.approx([270] * 8, abs=0.1)


def test_radians_and_hemispheres(tmp_path):
    header = "Time (s),Lat (S),Longitude (W),Heading (deg),Roll (rad),pitch_rad"
    entry = read_log(table(tmp_path, header, lambda t: f"{t},43,69.5,270,0.0873,0.0349"))[0]
    assert entry.position == (-43, -69.5) and entry.tilt == pytest.approx({"roll": 5, "pitch": 2}, abs=0.01)


@pytest.mark.parametrize(
    ("header", "cause"),
    [
        ("time,lat,lon,Heading (grid),roll", "'grid' in the heading"),
        ("time,lat,lon,Heading (true/magnetic),roll", "true or magnetic"),
        ("time,lat,lon,heading,Roll (port down)", "'down port' in the heading"),
        ("time,lat,lon,heading,Roll (deg/s)", "'s' in the heading"),
        ("Time (ticks),lat,lon,heading,roll", "'ticks' in the heading"),
        ("Time (local),lat,lon,heading,roll", "'local' in the heading"),
        ("time,lat,lon,cog,roll", "lacks heading"),
    ],
)
def test_a_heading_that_is_not_understood_is_refused(tmp_path, header, cause):
    with pytest.raises(InputError, match=cause):
        read_log(table(tmp_path, header, lambda t: f"{t},43,-69.5,270,1"))


COLUMNS = [
    ("time", lambda t: f"{t:.1f}"),
    ("Time (ms)", lambda t: f"{t * 1000:.0f}"),
    ("timestamp", lambda t: f"{t * 1000:.0f}"),
    ("timestamp", lambda t: f"{t * 1e6:.0f}"),
    ("%time", lambda t: f"{t * 1e9:.0f}"),
    ("Utc", lambda t: f"{t / DAY_S + 25569:.6f}"),
    ("Utc", lambda t: f"{(t + 11_644_473_600) * 10**7:.0f}"),
    ("Time (UTC+2)", lambda t: utc(t + 7200, "%Y-%m-%d %H:%M:%S")),
    ("Time (GMT -03:30)", lambda t: f"{(t - 12_600) / DAY_S + 25569:.8f}"),
    ("Time (UTC+2)", lambda t: utc(t, "%Y-%m-%dT%H:%M:%SZ")),
    ("Date,Time", lambda t: utc(t, "%Y/%m/%d,%H:%M:%S")),
    ("Date (dd/mm/yyyy),Time", lambda t: utc(t, "%d/%m/%Y,%H:%M:%S")),
    ("Date (mm/dd/yy),UTC (hhmmss)", lambda t: utc(t, "%m/%d/%y,%H%M%S")),
    ("Date,Time", lambda t: f"{t // DAY_S + 25569},{t % DAY_S / DAY_S:.8f}"),
    ("Date", lambda t: utc(t, "%d.%m.%Y %H:%M:%S")),
    ("Time (local),Time (UTC)", lambda t: utc(t, "1:00:00,%d-%b-%Y %I:%M:%S %p")),
    ("time", lambda t: f'"{t:,.2f}"'),
    ("time", lambda t: f'"{t:,}"'.replace(",", ".")),
    ("timestamp,TimeUS", lambda t: f"{t},5"),
]


@pytest.mark.parametrize(("header", "write"), COLUMNS)
def test_any_time_comes_back_from_each_kind_of_column(tmp_path, header, write):
    rng = random.Random(header)
    for start_s in (START_S + 10 * 3600 - 3, *(rng.randrange(1_200_000_000, 2_500_000_000) for _ in range(8))):
        path = table(
            tmp_path, f"{header},lat,lon,hdg", lambda t: f"{write(t)},43,-69.5,270", range(start_s, start_s + 8)
        )
        assert times(read_log(path, start_s=start_s), start_s) == pytest.approx(range(8), abs=1e-3)


@pytest.mark.parametrize("layout", ["%H:%M:%S", "%H%M%S.00"])
def test_times_of_day_run_past_midnight_and_take_the_date_of_the_video(tmp_path, layout):
    midnight_s = START_S + 10 * 3600
    path = table(tmp_path, "UTC,lat,lon,hdg", lambda t: f"{utc(midnight_s + t, layout)},43,-69.5,270", range(-70, 9))
    assert times(read_log(path, start_s=midnight_s), midnight_s) == list(range(-70, 9))


def test_milliseconds_from_start_up_must_be_named(tmp_path):
    assert times(read_log(table(tmp_path, "Time (ms),lat,lon,hdg", lambda t: f"{t * 1000},43,-69.5,270")), 0)[-1] == 7
    for header in ("Time,lat,lon,hdg", "Time (s),lat,lon,hdg"):
        with pytest.raises(InputError, match=r"as in 'time \(ms\)'"):
            read_log(table(tmp_path, header, lambda t: f"{t * 1000},43,-69.5,270"))


def test_the_log_starts_at_its_first_row_though_that_has_no_values(tmp_path):
    path = table(tmp_path, "time,lat,lon,hdg", lambda t: f"{t},43,-69.5,270" if t > 2 else f"{t},,,")
    assert times(read_log(path), 0) == [0, 3, 4, 5, 6, 7]


def test_the_day_is_told_from_the_month_or_the_log_is_refused(tmp_path):
    def log(layout, start_s):
        return table(tmp_path, "time,lat,lon,hdg", lambda t: f"{utc(start_s + t, layout)},43,-69.5,270")

    twelfth_s = START_S + 11 * DAY_S + 10 * 3600 - 4
    for layout in ("%d/%m/%Y %H:%M:%S", "%m/%d/%Y %H:%M:%S"):
        assert times(read_log(log(layout, twelfth_s)), twelfth_s) == list(range(8))
        with pytest.raises(InputError, match="day or the month first"):
            read_log(log(layout, START_S))


def test_a_few_bad_rows_are_skipped_by_line_and_the_rest_sorted(tmp_path, caplog):
    bad = {3: "0,43,-69.5,270", 5: f"{START_S + 5},43,-69.5,north", 7: f"{START_S + 7},430,-69.5,270", 9: "noon,1,1,1"}
    order = [1, 0, *range(2, 20)]
    path = table(tmp_path, "time,lat,lon,hdg", lambda t: bad.get(t, f"{START_S + t},43,-69.5,270"), order)
    assert times(read_log(path)) == [t for t in range(20) if t not in bad]
    assert all(f"log.csv:{t + 2}: " in caplog.text for t in bad) and "log.csv:3: the time goes backwards" in caplog.text


def test_two_runs_on_one_clock_are_not_shuffled_together(tmp_path):
    path = table(tmp_path, "time,lat,lon,hdg", lambda t: f"{t % 30},43,{-69.5 - t * 5e-5},270", range(60))
    with pytest.raises(InputError, match=r"log\.csv:32: the time starts again"):
        read_log(path)


EXPEDITION = {
    "columns": """Boat,Utc,BSP,HDG,Heel,Trim,Lat,Lon,Mk Lat,Mk Lon,GPS time
0,46204.583333,6,270,5,2,43.0,-69.5,1,1,46204.5
2,46204.583333,6,10,,,44.0,-60.0,,,
0,46204.583345,6,,,,,,,,
0,46204.583356,,271,,,,,,,
0,46204.583368,,,,,43.0,-69.6,,,
""",
    "channels": """!Boat,Utc,BSP,HDG,Heel,Trim,Lat,Lon,Mk Lat,Mk Lon
!boat,0,1,13,18,19,48,49,161,162
!v12.7.16
0,46204.583333,1,6,13,270,18,5,19,2,48,43.0,49,-69.5,161,1,162,1
2,46204.583333,13,10,48,44.0,49,-60.0
0,46204.583345,1,13
!Boat,Utc,AWA,BSP,HDG,Lat,Lon
!boat,0,2,1,13,48,49
0,46204.583356,2,48,13,271
0,46204.583368,48,43.0,49,-69.6
""",
}


@pytest.mark.parametrize("form", EXPEDITION)
def test_expeditions_logs(tmp_path, form, caplog):
    (tmp_path / "log.csv").write_text(EXPEDITION[form])
    assert [
        (each.time_s - START_S, each.position, each.heading, each.tilt) for each in read_log(tmp_path / "log.csv")
    ] == [
        (0, (43, -69.5), 270, {"roll": 5, "pitch": 2}),
        (2, None, 271, {}),
        (3, (43, -69.6), None, {}),
    ]
    assert not caplog.text


def test_any_time_comes_back_from_how_it_is_written():
    rng = random.Random(1)
    layouts = [
        "%Y-%m-%dT%H:%M:%S.%f%z",
        "%Y%m%dT%H%M%S.%f%z",
        "%a, %d %B %Y %I:%M:%S.%f %p %z",
        "%d.%m.%Y %H:%M:%S,%f%z",
    ]
    for _ in range(500):
        time_s = rng.randrange(10**12, 4 * 10**12) / 1000
        zone = datetime.timezone(datetime.timedelta(minutes=15 * rng.randint(-48, 56)))
        written = datetime.datetime.fromtimestamp(time_s, zone)
        for text in (written.strftime(rng.choice(layouts)), written.isoformat(" "), f" {time_s} "):
            assert parse_time(text, "") == pytest.approx(time_s, abs=1e-5), text


def test_a_mistyped_time_is_refused_or_is_what_python_makes_of_it():
    rng = random.Random(2)
    refused = 0
    for _ in range(3000):
        letters = list(utc(rng.randrange(10**9, 4 * 10**9), "%Y-%m-%dT%H:%M:%S+00:00"))
        letters[rng.randrange(1, len(letters))] = rng.choice("0123456789" if rng.random() < 0.7 else "x:-./ ٣\0")
        text = "".join(letters)
        try:
            time_s = parse_time(text, "here")
        except InputError as error:
            refused += 1
            assert str(error).startswith("here: ")
            continue
        if text.isascii() and [each for each in text if not each.isdigit()] == list("--T::+:"):
            assert time_s == datetime.datetime.fromisoformat(text).timestamp() or text[17:19] == "60", text
    assert 500 < refused < 2500
