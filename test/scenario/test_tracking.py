import math
from dataclasses import replace

import numpy as np
import pytest

from vision_chart_assoc.association.projection import project
from vision_chart_assoc.association.queries import Queries
from vision_chart_assoc.detection.proposals import Surface
from vision_chart_assoc.diagnostics.findings import Fault
from vision_chart_assoc.geometry.geodesy import distance_m, east_north
from vision_chart_assoc.results import ALERTS, Agreement, Status
from vision_chart_assoc.simulation.voyages import vessel

from support.exact_detector import BLINDED, FOG, NIGHT, Sailing
from support.scenes import NEAR, editing, moving, sailed, sailed_with_a_chart_update, without


def twinned(marks):
    (mark,) = (each for each in marks if each.id == NEAR)
    return [*marks, replace(mark, id="twin")]


def statuses(sailing, mark_id):
    return [each.status for result in sailing.results for each in result.detections if each.mark.id == mark_id]


def faults_found(sailing):
    return {each.fault for each in sailing.pipeline.findings(sailing.results[-1].stamp_s)}


def heading_error_deg(sailing):
    motion, time_s = sailing.voyage.motion, sailing.voyage.frame_times()[-1]
    true = math.degrees(motion.drift(time_s, motion.attitude(time_s))[2]) + sailing.voyage.plan.faults.heading_bias
    return math.degrees(sailing.results[-1].bias.heading_rad.value) - true


def test_a_healthy_voyage_keeps_its_ids_through_a_turn_and_raises_nothing():
    sailing = sailed(seconds=100)
    ids = {}
    for each in (each for result in sailing.results for each in result.seen):
        ids.setdefault(each.mark.id, set()).add(each.track_id)
    assert len(ids) >= 10 and sum(len(each) > 1 for each in ids.values()) <= 1
    assert not sailing.wrong_names and not any(map(sailing.alerts, ALERTS))
    assert {result.check.agreement for result in sailing.results[10:]} == {Agreement.AGREES}
    assert sum(len(result.seen) for result in sailing.results) > 0.8 * sum(map(len, sailing.truths))
    assert len(sailing.pipeline._tracker._tracks.rows) < 30


def test_a_mark_that_passes_behind_a_ship_keeps_its_id_and_a_blip_gets_no_name():
    sailing = sailed(change=without(NEAR, 8, 18), surface=Surface.CRAFT)
    assert len({each.track_id for result in sailing.results for each in result.seen if each.mark.id == NEAR}) == 1
    assert statuses(sailing, NEAR)[24] is Status.HIDDEN and Status.SEEN in statuses(sailing, NEAR)[38:42]
    blip = sailed(change=lambda time_s, props: props if 5 < time_s < 5.5 else [], seconds=8)
    assert blip.truths[8] and not any(result.seen or result.unnamed for result in blip.results)


def test_a_mark_that_has_all_but_left_the_frame_has_no_name():
    sailing = Sailing(seconds=8)
    find = sailing.pipeline.model._detector.find

    def cut_by_the_edge(*inputs):
        detections = find(*inputs)
        if len(sailing.results) == 12:
            detections.objects.boxes[list(sailing.truths[-1]).index(NEAR), ::2] = 0, 2
        return detections

    sailing.pipeline.model._detector.find = cut_by_the_edge
    assert [NEAR in result.boxes for result in sailing.sail().results[11:14]] == [True, False, True]


def test_two_marks_that_cannot_be_told_apart_say_so():
    sailing = sailed(rechart=twinned, seconds=12)
    assert statuses(sailing, NEAR)[-1] is statuses(sailing, "twin")[-1] is Status.AMBIGUOUS
    assert Status.SEEN not in statuses(sailing, NEAR) + statuses(sailing, "twin")


def test_a_model_that_offers_only_its_answers_is_tracked_too():
    sailing = Sailing(seconds=15)
    associate = sailing.pipeline.model.associate
    sailing.pipeline.model.associate = lambda *inputs: replace(associate(*inputs), detections=None, probabilities=None)
    assert len(sailing.sail().results[-1].seen) >= 4 and not sailing.wrong_names
    assert sailing.results[-1].bias.pitch_rad.determined and sailing.pipeline.mask() is None


def test_a_wrong_name_is_taken_back():
    # Both marks are charted in view throughout, so a name cannot lapse merely because its mark is no longer asked for.
    def corrected(marks):
        (mark,) = (each for each in moving(NEAR, 25, 25)(marks) if each.id == NEAR)
        return [*marks, replace(mark, id="neighbour")]

    def swapped(marks):
        other_id = {NEAR: "neighbour", "neighbour": NEAR}
        return [replace(each, id=other_id.get(each.id, each.id)) for each in corrected(marks)]

    sailing, before, after = sailed_with_a_chart_update(swapped, corrected, at_s=10, seconds=20)
    assert "neighbour" in before[-1].boxes and NEAR not in before[-1].boxes
    for result in after[-8:]:
        assert "neighbour" in {each.mark.id for each in result.detections}
        assert "neighbour" not in result.boxes and NEAR in result.boxes
    assert after[-1].boxes[NEAR] == pytest.approx(sailing.truths[-1][NEAR], abs=3)


def test_a_name_in_doubt_is_taken_back_with_none_in_its_place():
    sailing, before, after = sailed_with_a_chart_update(list, twinned, at_s=10, seconds=20)
    assert NEAR in before[-1].boxes
    assert not any(result.boxes.keys() & {NEAR, "twin"} for result in after[-8:])
    assert statuses(sailing, NEAR)[-1] is statuses(sailing, "twin")[-1] is Status.AMBIGUOUS


def test_a_mark_whose_id_changes_in_the_chart_gets_the_new_one():
    _, before, after = sailed_with_a_chart_update(list, editing(NEAR, id="corrected"), at_s=10, seconds=14)
    assert NEAR in before[15].boxes and NEAR not in after[-1].boxes
    assert "corrected" in after[-1].boxes


@pytest.mark.parametrize("feedback", [True, False])
def test_a_heading_bias_and_a_late_clock_are_found(feedback):
    sailing = sailed("heading-bias=5", "clock-offset=0.2", tracking={"feedback": feedback})
    result = sailing.results[-1]
    bias = result.bias
    assert abs(heading_error_deg(sailing)) < min(0.5, 1.96 * math.degrees(bias.heading_rad.deviation))
    assert bias.clock_s.value == pytest.approx(0.2, abs=0.03)
    assert abs(bias.clock_s.value - 0.2) < 1.96 * bias.clock_s.deviation
    assert bias.clock_s.determined
    assert bias.fed_back == feedback

    at = sailing.workings.measurements.at if feedback else sailing.workings.uncorrected
    queries = Queries.towards([each.mark for each in result.seen], at.lat, at.lon, at.view.attitude.heading_rad)
    pixels = project(at.view, queries, sailing.pipeline.query_mlp_in_use).pixels
    assert len(queries) >= 3
    assert [each.range_m for each in result.seen] == pytest.approx(queries.range_m)
    assert [each.bearing_rad for each in result.seen] == pytest.approx(queries.bearing_rad)
    assert np.array([each.predicted for each in result.seen]) == pytest.approx(pixels)
    # Five degrees are 70 pixels.
    aside_px = np.median([abs(each.predicted[0] - (each.box[0] + each.box[2]) / 2) for each in result.seen])
    assert aside_px < 20 if feedback else aside_px > 50

    assert Fault.COMPASS_DISAGREES in faults_found(sailing) and not any(map(sailing.alerts, ALERTS))
    sailing.pipeline.reset()
    assert not faults_found(sailing)
    afresh = sailing.sail(until_s=1.1).results[-1].bias
    assert afresh.clock_s.value == afresh.heading_rad.value == 0
    assert not afresh.clock_s.determined and sailing.workings.uncorrected.late_s == 0


def test_with_nothing_in_view_nothing_is_determined():
    result = sailed(change=lambda *_: [], greys=FOG, seconds=5).results[-1]
    assert not any(
        getattr(result.bias, name).determined for name in ("heading_rad", "pitch_rad", "roll_rad", "clock_s")
    )
    assert result.check.agreement is Agreement.UNCHECKED and math.isnan(result.check.position[0])


@pytest.mark.parametrize("offset_m", [60, 130])
def test_a_gnss_offset_is_warned_of_and_gives_no_wrong_name(offset_m):
    sailing = sailed(f"gnss-offset={offset_m}", seconds=25)
    check, true = (
        sailing.results[-1].check,
        sailing.voyage.position(sailing.voyage.frame_times()[-1], vessel.TRUE_MOUNT),
    )
    assert Fault.GNSS_DISAGREES in faults_found(sailing) and check.from_gnss_m == pytest.approx(offset_m, abs=20)
    miss = east_north(*true, *check.position)[0]
    assert miss @ np.linalg.solve(np.reshape(check.covariance, (2, 2)), miss) < 6
    assert not sailing.wrong_names
    assert len(sailing.results[-1].seen) >= 3 and not any(map(sailing.alerts, ALERTS))


def test_a_gnss_that_jumps_and_recovers_is_followed_both_ways():
    sailing, offset = Sailing(seconds=44), np.array([50.0, 40.0])
    sailing.before_frame = lambda time_s: setattr(sailing.voyage, "_gnss_offset", offset * (8 < time_s < 26))
    verdicts = [result.check.agreement for result in sailing.sail().results]
    assert (verdicts[12], verdicts[48], verdicts[-1]) == (Agreement.AGREES, Agreement.GNSS_WRONG, Agreement.AGREES)
    assert len(sailing.wrong_names) < 0.01 * sum(len(result.seen) for result in sailing.results)
    assert not any(map(sailing.alerts, ALERTS))


def test_a_beacon_on_a_wall_is_named():
    def raised(_, props):
        return [replace(each, lift_m=3.0) if each.mark.id == NEAR else each for each in props]

    sailing = sailed(change=raised, rechart=editing(NEAR, kind="beacon"), seconds=25)
    assert statuses(sailing, NEAR).count(Status.SEEN) > 0.7 * len(statuses(sailing, NEAR))
    assert not any(map(sailing.alerts, ALERTS))


def test_one_mark_in_the_wrong_place_cannot_say_what_is_wrong():
    def alone(marks):
        return [each for each in moving(NEAR, 45, 45)(marks) if each.id == NEAR]

    sailing = sailed(change=lambda _, props: [each for each in props if each.mark.id == NEAR], rechart=alone)
    verdicts = {result.check.agreement for result in sailing.results}
    assert Agreement.CANNOT_TELL in verdicts and not verdicts & {Agreement.GNSS_WRONG, Agreement.COMPASS_WRONG}
    assert not any(map(sailing.alerts, ALERTS))


def test_a_missing_mark_is_reported():
    sailing = sailed(change=without(NEAR))
    assert list(sailing.alerts(Status.MISSING)) == [NEAR] and Status.MISSING in statuses(sailing, NEAR)
    assert Fault.MARK_MISSING in faults_found(sailing) and not sailing.wrong_names


@pytest.mark.parametrize(
    "excuse",
    [
        {"greys": FOG, "change": lambda *_: []},
        {"greys": NIGHT},
        {"greys": BLINDED, "change": lambda *_: []},
        {"surface": Surface.CRAFT},
        {"rechart": editing(NEAR, virtual=True)},
        {"rechart": editing(NEAR, seasonal=True)},
    ],
    ids=["fog", "night", "blinded", "hidden", "virtual", "seasonal"],
)
def test_a_mark_with_an_excuse_is_not_missing(excuse):
    assert not sailed(**{"change": without(NEAR), **excuse}).alerts(Status.MISSING)


def test_a_mark_that_another_camera_sees_is_not_missing():
    sailing = Sailing()
    sailing.change, sailing.before_frame = without(NEAR), lambda _: sailing.pipeline.seen_elsewhere([NEAR])
    assert not sailing.sail().alerts(Status.MISSING)


def test_a_mark_off_station_is_placed_unless_its_source_is_inexact():
    true = next(each.position for each in Sailing().voyage.marks.marks if each.id == NEAR)
    sailing = sailed(rechart=moving(NEAR, 45, 45))
    (report,) = sailing.alerts(Status.OFF_STATION).values()
    assert report.mark.id == NEAR and distance_m(report.observed, true) < 20 and report.station_radius_m == 30
    assert not sailing.alerts(Status.MISSING) and not sailing.alerts(Status.UNCHARTED)
    assert not any(map(sailed(rechart=moving(NEAR, 45, 45, accuracy_m=25)).alerts, ALERTS))


def test_an_uncharted_mark_is_placed_and_one_that_moves_is_not():
    def unlisted(marks):
        return [each for each in marks if each.id != NEAR]

    def under_way(time_s, props):
        return [
            replace(each, azimuth_rad=each.azimuth_rad + time_s * 0.012) if each.mark.id == NEAR else each
            for each in props
        ]

    true = next(each.position for each in Sailing().voyage.marks.marks if each.id == NEAR)
    sailing = sailed(rechart=unlisted)
    (report,) = sailing.alerts(Status.UNCHARTED).values()
    assert distance_m(report.observed, true) < 20 and any(
        each.uncharted for result in sailing.results for each in result.unnamed
    )
    assert not sailed(rechart=unlisted, change=under_way).alerts(Status.UNCHARTED)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [("fgo=3", "no fault 'fgo'"), ("fog", "from 10"), ("missing-mark=1.5", "count"), ("missing-mark=9", "passes")],
)
def test_a_bad_fault_is_refused(fault, cause, refusal, tmp_path):
    assert cause in refusal("simulate", tmp_path / "bag", "--seconds", "20", "--fault", fault)
    assert not list(tmp_path.iterdir())
