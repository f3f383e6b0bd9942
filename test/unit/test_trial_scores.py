"""The scores of the sea trials, on results that are made up so that the right counts are known."""

import pickle
from dataclasses import replace
from pathlib import Path

import pytest

from vision_chart_assoc.chart.mark import Mark
from vision_chart_assoc.configuration.schema import VesselConfig
from vision_chart_assoc.evaluation.trial_record import summarise
from vision_chart_assoc.evaluation.trial_table import table
from vision_chart_assoc.geometry.geodesy import displace
from vision_chart_assoc.recordings.truth import FrameTruth, TrueMark
from vision_chart_assoc.results import Agreement, Detection, FrameResult, MarkReport, PositionCheck, Status
from vision_chart_assoc.simulation.voyages import vessel
from vision_chart_assoc.simulation.voyages.trials import TRIALS, Trial, plan_trials
from vision_chart_assoc.simulation.voyages.voyage import START
from vision_chart_assoc.util.errors import InputError

MARK = Mark("one", 1.0, 2.0)
BOX = (10.0, 10.0, 20.0, 30.0)
ELSEWHERE = (50.0, 10.0, 60.0, 30.0)


def scored(name, answer):
    """One frame a second, from 1 s to 75 s, each with the one mark. `answer` takes the voyage and the time."""
    voyage = Trial.named(name, 14, rate_hz=1, long_s=75).voyage()
    frames = []
    for time_s in voyage.frame_times():
        stamp_s = START.timestamp() + time_s + voyage.stamp_error_s(time_s)
        result = FrameResult(stamp_s, **answer(voyage, time_s))
        frames.append((result, FrameTruth(stamp_s, (TrueMark(MARK, BOX),))))
    return summarise(name, voyage, frames, VesselConfig())


def says(agreement, from_s=0):
    return lambda _, time_s: {"check": PositionCheck(agreement if time_s >= from_s else Agreement.UNCHECKED)}


def named(box, score):
    return {"detections": (Detection(MARK, Status.SEEN, 100, 0, score=score, box=box),)}


@pytest.mark.parametrize(
    ("name", "frames"),
    [
        ("healthy", 0),
        ("gnss-jump=10", 0),
        ("gnss-noise=40", 0),
        ("gnss-jump=-600", 40),
        ("gnss-jump=600,until=50", 14),
        ("gnss-jump=600,clock-step=-1", 40),
        ("compass-step=-28", 40),
        ("gnss-lost", 40),
        ("mirrored", 40),
        ("lens-covered", 10),
    ],
)
def test_agreeing_is_false_once_a_fault_has_been_past_its_limit_for_long(name, frames):
    verdicts = scored(name, says(Agreement.AGREES)).verdicts
    assert (verdicts.agreeing_frames, verdicts.falsely_agreeing_frames) == (75, frames)


@pytest.mark.parametrize(
    ("name", "agreement", "false"),
    [
        ("healthy", Agreement.CANNOT_TELL, True),
        ("gnss-jump=600", Agreement.CANNOT_TELL, False),
        ("gnss-jump=600", Agreement.GNSS_WRONG, False),
        ("gnss-jump=600,onset=40", Agreement.GNSS_WRONG, True),
        ("gnss-jump=600", Agreement.COMPASS_WRONG, True),
        ("gnss-jump=3", Agreement.GNSS_WRONG, True),
        ("gnss-noise=40", Agreement.GNSS_WRONG, True),
        ("compass-step=6", Agreement.COMPASS_WRONG, False),
    ],
)
def test_a_verdict_is_false_unless_that_sensor_is_well_out(name, agreement, false):
    assert scored(name, says(agreement, from_s=24)).verdicts.false == ({agreement.name: 1} if false else {})


def test_the_table_gives_the_delay_of_the_right_verdict():
    summaries = [scored("gnss-jump=600", says(Agreement.GNSS_WRONG, from_s)) for from_s in (22, 24, 32, 99)]
    text = "\n".join(table(pickle.loads(pickle.dumps(summaries))))
    assert "GNSS_WRONG on 3 of 4, after 4.0 s (median), 12.0 s (worst)" in text


def test_names_are_counted_and_binned_by_their_score():
    def answer(_, time_s):
        if time_s > 61:
            return {**named(BOX, 1.0), "reason": "not valid", "reports": (MarkReport(MARK, Status.MISSING),)}
        return named(BOX, 1.0) if time_s > 11 else named(ELSEWHERE, 0.6)

    summary = scored("healthy", answer)
    assert (summary.names.named, summary.names.wrong, summary.names.labelled) == (60, 10, 75)
    assert summary.false_mark_alerts == {"MISSING": 1}
    lines = list(table([summary]))
    assert "| all healthy or foggy | 0.5 to 0.9 | 10 | 0.6000 | 0.0000 |" in lines
    assert "| all healthy or foggy | 0.999 to 1 | 50 | 1.0000 | 1.0000 |" in lines


def test_a_missing_mark_is_reported_only_by_its_own_name():
    def answer(voyage, _):
        (mark_id,) = voyage.world.faulted
        return {"reports": (MarkReport(replace(MARK, id=mark_id), Status.MISSING),)}

    right = scored("missing-mark=1", answer)
    assert right.mark_reported and not right.false_mark_alerts
    wrong = scored("missing-mark=1", lambda *_: {"reports": (MarkReport(MARK, Status.MISSING),)})
    assert wrong.mark_reported is False and wrong.false_mark_alerts == {"MISSING": 1}


def test_an_outage_is_set_against_the_same_frames_of_the_long_voyage():
    def answer(voyage, time_s):
        if time_s > 53:
            return {}
        position = displace(*voyage.position(time_s, vessel.TRUE_MOUNT), 12, 0)
        variance = 100 if time_s > 36 else 1
        return {**named(BOX, 1.0), "check": PositionCheck(position=position, covariance=(variance, 0, 0, variance))}

    lines = list(table([scored("outage", answer), scored("healthy-long", lambda *_: named(BOX, 1.0))]))
    assert "| outage | 1 | 0.500 (50% of healthy) | 0.500 (50% of healthy) | 50% | 12.0 m | 74% |" in lines


def test_trials_share_a_bag_unless_the_scene_differs():
    bags = {each.bag(Path()).name for each in plan_trials(TRIALS, [2], [], 2, 750)}
    marks = {"missing-mark=1", "boat-on-station=1", "off-station=60", "uncharted-mark=1"}
    assert bags == {"healthy", "healthy-long", "fog=300", *marks}
    assert Trial.named("gnss-jump=5,fog=300.0", 2).bag(Path()) == Path("2/fog=300")
    charts = [(), [Mark("a", 42.0, -70.0)], [Mark("a", 43.0, -70.0)]]
    assert len({Trial.named("healthy", 3, chart).bag(Path()) for chart in charts}) == 3
    assert [each.seed for each in plan_trials(["outage"], range(4), [[MARK]], 2, 750)] == [0, 2]
    with pytest.raises(InputError, match="There is no trial helthy"):
        Trial.named("helthy", 2)
