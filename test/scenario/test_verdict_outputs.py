"""That the messages, the records, the pictures and the doctor pass on what the pipeline concludes."""

from dataclasses import replace

import numpy as np
import pytest

from vision_chart_assoc import messages
from vision_chart_assoc.diagnostics.findings import Fault, Finding
from vision_chart_assoc.drawing.overlay import draw_overlay
from vision_chart_assoc.drawing.style import CRAFT, WARNING
from vision_chart_assoc.recordings import types
from vision_chart_assoc.recordings.bag import Bag
from vision_chart_assoc.recordings.bag_writer import writing_bag
from vision_chart_assoc.replay.records import result_record
from vision_chart_assoc.replay.timeline import Timeline
from vision_chart_assoc.results import (
    Agreement,
    CameraState,
    FrameResult,
    Object,
    PositionCheck,
    PositionSource,
    Status,
)
from vision_chart_assoc.sensors.roles import Role

from support.exact_detector import Sailing

NEAR = "channel-3"
HEADER = messages.header(types.make, 1.0)
STALE = Finding(Fault.STALE, Role.IMAGE, "nothing has arrived for 2 s")


def sightings(result):
    """What another camera's node takes from this result."""
    return messages.read_named_ids(messages.result_message(types.make, result, HEADER))


def losing_a_mark():
    sailing = Sailing()
    sailing.change = lambda time_s, props: [each for each in props if each.mark.id != NEAR or time_s < 4]
    return sailing


def ids_with(status, result):
    return {each.mark.id for each in result.reports if each.status is status}


@pytest.fixture(scope="module")
def alone():
    return losing_a_mark().sail()


def test_a_mark_that_is_only_remembered_is_no_sighting(alone):
    assert any(NEAR in sightings(result) for result in alone.results[:8])
    remembering = [result for result in alone.results[10:] if NEAR in ids_with(Status.SEEN, result)]
    assert remembering and not any(NEAR in sightings(result) for result in remembering)
    assert sightings(replace(remembering[0], reason="imu: stale")) == [] != sightings(remembering[0])


def test_a_second_camera_neither_keeps_a_lost_mark_confirmed_nor_hides_its_alert(alone):
    second = losing_a_mark()
    first_results = iter(alone.results)
    second.before_frame = lambda _: second.pipeline.seen_elsewhere(sightings(next(first_results)))
    second.sail()
    alerted = [[NEAR in ids_with(Status.MISSING, result) for result in each.results] for each in (alone, second)]
    assert any(alerted[0]) and alerted[1].index(True) <= alerted[0].index(True) + 2
    assert NEAR in ids_with(Status.MISSING, second.results[-1])


def test_a_withdrawn_result_keeps_only_its_alerts():
    sailing = losing_a_mark().sail()
    last = sailing.results[-1]
    assert last.check.agreement is Agreement.AGREES and ids_with(Status.SEEN, last)
    result = sailing.pipeline.invalidate(last.stamp_s + 2, STALE)
    status = messages.status_message(types.make, result, HEADER)
    assert (status.valid, status.reason) == (False, str(STALE))
    assert (status.position_check, status.position_source) == (status.UNCHECKED, status.SOURCE_NONE)
    assert [(each.buoy.id, each.status) for each in status.marks] == [(NEAR, Status.MISSING)]
    assert messages.visual_fix_message(types.make, result, HEADER).status.status == -1
    assert sailing.pipeline.facts()["position check"] == "unchecked"


@pytest.mark.parametrize("source", PositionSource)
def test_every_output_says_what_the_position_rests_on(source):
    result = FrameResult(1.0, view_rad=(-0.5, 0.5), check=PositionCheck(source=source))
    status = messages.status_message(types.make, result, HEADER)
    assert status.valid and status.position_source == getattr(status, f"SOURCE_{source.name}")
    assert result_record(result)["position_source"] == source.name.lower()
    timeline = Timeline()
    timeline.add(result, None, 0.0, 0.0)
    words = {PositionSource.MARKS: "by the marks", PositionSource.DEAD_RECKONING: "dead reckoning"}.get(source)
    assert [words in title for _, title in timeline.alerts] == ([True] if words else [])
    picture = draw_overlay(np.zeros((540, 960, 3), np.uint8), result)
    assert (abs(picture - np.array(WARNING)) < 60).all(axis=2).any() == bool(words)


def test_a_blind_camera_is_in_the_record_and_the_timeline():
    result = FrameResult(1.0, "camera_blind", camera=CameraState.BLIND)
    timeline = Timeline()
    timeline.add(result, None, 0.0, 0.0)
    assert result_record(result)["camera"] == "blind"
    assert [title for _, title in timeline.alerts] == ["camera blind", "inputs not valid"]


@pytest.mark.parametrize("has_bearings", [True, False])
def test_obstacles_are_drawn_without_a_position(has_bearings):
    boat = Object(1, (400, 300, 480, 340), 0.9, 0.1)
    result = FrameResult(1.0, "fix: missing", obstacles=(boat,), has_bearings=has_bearings)
    picture = draw_overlay(np.zeros((540, 960, 3), np.uint8), result)
    assert (picture == CRAFT).all(axis=2).any() == has_bearings


def test_the_doctor_blames_the_camera_for_stamps_that_are_ahead(voyage, tmp_path, vca):
    bag = Bag(voyage)
    with writing_bag(tmp_path / "ahead") as write:
        for topic, time_s, message in bag.messages(bag.topics):
            if topic in ("/image_raw/compressed", "/camera_info"):
                message.header = messages.header(types.make, messages.stamp_of(message) + 0.55, message.header.frame_id)
            write(topic, time_s, message)
    printed = vca("doctor", tmp_path / "ahead", "--config", voyage / "vessel.yaml")
    assert "image: stamps_ahead" in printed and "30 of 30 frames" in printed
    assert "imu:" not in printed and "cable" not in printed
