"""Playing a recording through a pipeline: the steps, the sampling and the truth."""

import numpy as np
import pytest

from vision_chart_assoc.chart.mark import Mark
from vision_chart_assoc.configuration.loader import config_for
from vision_chart_assoc.evaluation.scoring import Scorer
from vision_chart_assoc.geometry.boxes import iou, waterlines
from vision_chart_assoc.pipeline import Pipeline
from vision_chart_assoc.recordings.playback import Playback
from vision_chart_assoc.recordings.truth import FrameTruth, TrueMark, read_truth, truth_message
from vision_chart_assoc.results import Detection, FrameResult, Status
from vision_chart_assoc.util.errors import InputError

from support.bags import rewrite

BOX = (10.0, 20.0, 14.0, 28.0)


def test_each_frame_gives_its_truth_and_workings_that_agree_with_its_result(voyage):
    playback = Playback(voyage, config_for(voyage, None))
    arrivals_s = []
    played = list(playback.run(Pipeline(playback.config), with_truth=True, after_message=arrivals_s.append))
    assert len(played) == 30
    assert len(arrivals_s) == sum(playback.recording.topics[topic].count for topic in playback.topics.values())
    assert any(step.workings.sure for _, step, _ in played)
    for event, step, latency_s in played:
        assert event.truth.stamp_s == step.result.stamp_s and latency_s > 0
        workings = step.workings
        assert set(workings.sure) <= set(workings.sure_whatever_its_look)
        for query, row in workings.sure:
            mark_id = workings.measurements.queries.marks[query].id
            # A published box has its track's size, and this frame's waterline.
            published, detected = np.array(step.result.boxes[mark_id]), workings.measurements.objects.boxes
            assert iou(published, detected).argmax() == row
            assert waterlines(published) == pytest.approx(waterlines(detected[row]), abs=0.01)


def test_sampling_starts_at_the_first_valid_frame(voyage, tmp_path):
    config = config_for(voyage, None).untracked
    late_fix = rewrite(voyage, tmp_path / "bag", keep=lambda index, topic: topic != "/fix" or index > 90)
    playback = Playback(late_fix, config)
    played = list(playback.run(Pipeline(playback.config), every_s=1.0))
    first_valid = [step.result.valid for _, step, _ in played].index(True)
    assert first_valid > 1 and all(step.workings is None for _, step, _ in played[:first_valid])
    gaps_s = np.diff([event.now_s for event, _, _ in played]).tolist()
    assert gaps_s == pytest.approx([0.1] * first_valid + [1.0, 1.0], abs=1e-3)

    usable = list(playback.usable_frames(Pipeline(playback.config), every_s=1.0))
    assert [event.now_s for event, _, _ in usable] == [event.now_s for event, _, _ in played[first_valid:]]
    assert not any(workings.sure or workings.sure_whatever_its_look for _, _, workings in usable)


def test_a_recording_with_no_usable_frame_says_why(voyage, tmp_path):
    no_fix = rewrite(voyage, tmp_path / "bag", keep=lambda index, topic: topic != "/fix")
    playback = Playback(no_fix, config_for(voyage, None))
    with pytest.raises(InputError, match=r"No frame of .* has valid inputs\. .*fix"):
        list(playback.usable_frames(Pipeline(playback.config), every_s=1.0))


def test_truth_comes_back_from_its_message():
    statuses = (Status.SEEN, Status.UNSEEN, Status.UNCHARTED)
    marks = tuple(TrueMark(Mark(status.name, 43.0, -69.5), BOX, status, 120.0, 0.25, 0.5) for status in statuses)
    truth = FrameTruth(100.5, marks)
    assert read_truth(truth_message(truth)) == truth
    assert [each.mark.id for each in truth.nameable] == ["SEEN"]


def test_the_scores_take_in_frames_that_are_added_after_they_were_read():
    mark = Mark("buoy", 43.0, -69.5)
    truth = FrameTruth(1.0, (TrueMark(mark, BOX),))
    scorer = Scorer()
    scorer.add(FrameResult(1.0, detections=(Detection(mark, Status.SEEN, 120.0, 0.0, box=BOX),)), truth)
    assert scorer.scores()["mota"] == 1
    assert scorer.track_counts() is scorer.track_counts()
    scorer.add(FrameResult(1.0), truth)
    assert scorer.scores()["mota"] == 0.5
