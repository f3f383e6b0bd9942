"""When marks are named, and when alerts about them are raised, kept and dropped."""

from dataclasses import replace

import numpy as np
import pytest

from vision_chart_assoc.diagnostics.findings import Fault
from vision_chart_assoc.geometry.geodesy import distance_m
from vision_chart_assoc.messages import mark_list_message
from vision_chart_assoc.recordings import types
from vision_chart_assoc.results import Agreement, Status
from vision_chart_assoc.sensors.roles import Role

from support.exact_detector import FOG, Sailing
from support.scenes import NEAR, alerts_in, editing, moving, sailed, without

NEAR_IS_MISSING = {(NEAR, Status.MISSING)}


def test_a_healthy_voyage_has_few_wrong_names_and_no_alert():
    sailing = sailed(seed=1, seconds=120)
    assert not alerts_in(*sailing.results) and not sailing.ever_found()
    assert sailing.wrong_share <= 0.002 and sailing.recall() >= 0.88


def test_an_off_station_alert_waits_until_the_place_is_clear():
    sailing = sailed(rechart=moving(NEAR, 45, 45))
    reports = [each for result in sailing.results for each in result.reports if each.status is Status.OFF_STATION]
    assert reports
    for report in reports:
        worst_sd_m = np.sqrt(np.linalg.eigvalsh(np.reshape(report.observed_covariance, (2, 2))).max())
        assert distance_m(report.observed, report.mark.position) > 2 * worst_sd_m


def test_a_lone_mark_out_of_place_blames_neither_itself_nor_a_sensor():
    sailing = Sailing(seconds=30)
    sailing.lay([sailing.buoy("lone", 230, -15)])
    sailing.chart([sailing.buoy("lone", 230, 40)])
    sailing.sail()
    assert not alerts_in(*sailing.results)
    assert sailing.verdicts() == {Agreement.UNCHECKED, Agreement.CANNOT_TELL}
    assert sailing.verdicts(25) == {Agreement.CANNOT_TELL}


def test_a_mark_that_is_behind_a_nearer_one_is_not_missing():
    sailing = Sailing(seconds=40)
    sailing.stop()
    far = editing("far", kind="beacon", shape="stake")([sailing.buoy("far", 170, 0)])
    sailing.lay([*far, sailing.buoy("near", 25, 0, "green"), sailing.buoy("port", 200, 70, "green")])

    def in_line(_, props):
        by_id = {each.mark.id: each for each in props}
        return [replace(by_id["near"], azimuth_rad=by_id["far"].azimuth_rad, height_m=5.0), by_id["port"]]

    sailing.change = in_line
    assert ("far", Status.MISSING) not in alerts_in(*sailing.sail().results)


@pytest.mark.parametrize(
    ("shape", "range_m", "is_missing"), [("pillar", 250, True), ("stake", 250, False), ("pillar", 500, False)]
)
def test_only_a_mark_that_would_be_plain_to_see_is_missing(shape, range_m, is_missing):
    sailing = Sailing(seconds=60)
    sailing.stop()
    present = [sailing.buoy("port", 150, 50, "green"), sailing.buoy("starboard", 150, -50)]
    sailing.lay(present)
    sailing.chart(editing("absent", shape=shape)([*present, sailing.buoy("absent", range_m, 0)]))
    assert alerts_in(*sailing.sail().results) == ({("absent", Status.MISSING)} if is_missing else set())


def test_marks_that_fog_hides_raise_no_doubt():
    sailing = sailed(change=lambda *_: [], greys=FOG)
    assert sailing.verdicts() == {Agreement.UNCHECKED} and not alerts_in(*sailing.results)


def test_a_far_beacon_whose_range_is_vague_is_not_off_station():
    """Its foot is a metre above the water, so that its waterline puts it 140 m too far away."""

    def raised(_, props):
        return [replace(each, lift_m=1.0, height_m=6.0) if each.mark.id == "far" else each for each in props]

    sailing = Sailing(seconds=30)
    sailing.stop()
    beacon = editing("far", kind="beacon", shape="lattice")([sailing.buoy("far", 350, 0, "white")])
    sailing.lay([*beacon, sailing.buoy("port", 120, 40, "green"), sailing.buoy("starboard", 140, -45)])
    sailing.change = raised
    sailing.sail()
    assert all("far" in truth for truth in sailing.truths)
    assert not alerts_in(*sailing.results)


@pytest.mark.parametrize("others_in_view", [True, False])
def test_an_absent_buoy_60_m_ahead_of_a_stopped_vessel_is_missing(others_in_view):
    sailing = Sailing(seconds=45)
    sailing.stop()
    absent = sailing.buoy("absent", 60, 0)
    if others_in_view:
        sailing.chart([*sailing.voyage.marks.marks, absent])
    else:
        sailing.chart([absent])
        sailing.change = lambda *_: []
    sailing.sail()
    assert alerts_in(*sailing.results) == alerts_in(sailing.results[-1]) == {("absent", Status.MISSING)}
    assert Fault.MARK_MISSING in sailing.faults[-1]


def test_one_late_frame_keeps_the_alerts_and_the_tracks():
    sailing = sailed(change=without(NEAR), delay_s=lambda time_s: 1.6 if 20 < time_s < 20.5 else 0.0, seconds=24)
    (late,) = np.flatnonzero(np.diff(sailing.times_s) < 0) + 1
    assert sailing.times_s[late - 1] - sailing.times_s[late] == pytest.approx(1.5)
    assert all(alerts_in(result) == NEAR_IS_MISSING for result in sailing.results[late - 1 :])
    assert not sailing.results[late].valid and Fault.OUT_OF_ORDER in sailing.faults[late]
    before, _, after = sailing.results[late - 1 : late + 2]
    assert len(before.boxes.keys() & after.boxes.keys()) >= 3


def test_one_frame_that_is_stamped_ahead_keeps_the_alerts():
    sailing = sailed("clock-step=1.5", "onset=20", "until=20.5", change=without(NEAR), seconds=22)
    assert all(alerts_in(result) == NEAR_IS_MISSING for result in sailing.between(19))


def test_a_bag_that_loops_starts_afresh():
    sailing = sailed(change=without(NEAR), seconds=20)
    assert alerts_in(sailing.results[-1]) == NEAR_IS_MISSING
    first_pass = len(sailing.results)
    sailing.change = lambda _, props: props
    again = sailing.sail(until_s=8).results[first_pass:]
    assert all(result.valid for result in again) and not alerts_in(*again)
    assert NEAR in again[-1].boxes


@pytest.mark.parametrize("status", [Status.MISSING, Status.OFF_STATION], ids=lambda each: each.words)
def test_an_alert_goes_when_its_mark_leaves_the_chart(status):
    sailing = Sailing(seconds=40)
    others = [each for each in sailing.voyage.marks.marks if each.id != NEAR]
    if status is Status.MISSING:
        sailing.chart(sailing.voyage.marks.marks)
        sailing.change = without(NEAR)
    else:
        sailing.chart(moving(NEAR, 45, 45)(sailing.voyage.marks.marks))
    update = mark_list_message(types.make, replace(sailing.voyage.marks, marks=tuple(others)), 0)

    def send_update(time_s):
        if 38 < time_s < 38.5:
            sailing.pipeline.receive(Role.MARKS, update, sailing.results[-1].stamp_s)

    sailing.before_frame = send_update
    sailing.sail()
    assert alerts_in(sailing.between(0, 38)[-1]) == {(NEAR, status)}
    assert not any(each.mark.id == NEAR for result in sailing.between(39) for each in result.reports)
    assert not sailing.ever_found(39) & {Fault.MARK_MISSING, Fault.OFF_STATION}


def test_36_visible_marks_are_all_named():
    sailing = Sailing(seconds=12)
    sailing.stop()
    marks = []
    for number, bearing_rad in enumerate(np.radians(np.linspace(-26, 26, 36))):
        range_m = (90, 135, 200)[number % 3]
        colour = ("red", "green", "yellow", "white")[number % 4]
        marks.append(
            sailing.buoy(f"mark-{number}", range_m * np.cos(bearing_rad), range_m * np.sin(bearing_rad), colour)
        )
    sailing.lay(marks)
    sailing.sail()
    assert len(sailing.truths[-1]) == 36 and not sailing.wrong_names
    assert max(len(result.seen) for result in sailing.results) == 36


@pytest.mark.parametrize("channel_in_view", [True, False])
def test_5000_charted_marks_with_nothing_there_do_not_accuse_the_gnss(channel_in_view):
    sailing = Sailing(seconds=15)
    places = np.random.default_rng(0).uniform(-2000, 2000, (5000, 2))
    phantoms = [sailing.buoy(f"phantom-{row}", *place, ("red", "green")[row % 2]) for row, place in enumerate(places)]
    sailing.chart([*sailing.voyage.marks.marks, *phantoms])
    if not channel_in_view:
        sailing.change = lambda *_: []
    assert not sailing.sail().verdicts() & {Agreement.GNSS_WRONG, Agreement.COMPASS_WRONG}
    assert all(result.valid for result in sailing.results)


@pytest.mark.parametrize("from_s", [0, 8])
def test_no_name_remains_when_the_fusion_transformer_answers_none(from_s):
    sailing = Sailing(seconds=14)

    def none_of_them(queries, candidates, setting):
        probabilities = np.zeros((1, queries.shape[1], candidates.shape[1] + 1), np.float32)
        probabilities[..., -1] = 1
        return probabilities

    def force(time_s):
        if time_s > from_s:
            sailing.pipeline.model._fusion = none_of_them

    sailing.before_frame = force
    sailing.sail()
    assert not any(result.seen for result in sailing.between(from_s))
    assert len(sailing.results[-1].unnamed) >= 3
    assert not from_s or sailing.between(0, from_s)[-1].seen
