import json
import random

import numpy as np
import pytest

from vision_chart_assoc.evaluation.mask_quality import QualityCounts
from vision_chart_assoc.evaluation.metrics import MatchCounts, average_precision
from vision_chart_assoc.evaluation.scene_metrics import SceneCounts
from vision_chart_assoc.evaluation.tracking_metrics import count_tracks
from vision_chart_assoc.geometry.boxes import from_centres


def test_scores_agree_with_the_official_script(shared):
    def corners(box):
        return from_centres(np.array(box[:2]), np.array(box[2:]))

    for case in json.loads((shared / "golden/metric_cases.json").read_text()):
        tally, expected = MatchCounts(), case["expected"]
        for frame in case["frames"]:
            named = {str(id_): corners(box) for id_, box in enumerate(frame["box"]) if frame["score"][id_] >= 0.9}
            tally.add_frame(named, {str(id_): corners(box) for id_, box in enumerate(frame["label"]) if box})
        assert (tally.hits, tally.named - tally.hits, tally.labelled - tally.hits) == (
            expected["tp"],
            expected["fp"],
            expected["fn"],
        )
        ours = [tally.scores()[name] for name in ("precision", "recall", "f1", "miou")]
        assert ours == pytest.approx([expected[name] for name in ("precision", "recall", "f1", "mean_IoU")], abs=1e-4)


def test_a_loose_box_is_both_a_false_positive_and_a_miss_but_no_wrong_name():
    tally, square = MatchCounts(), (0, 0, 10, 10)
    tally.add_frame(
        {"hit": square, "loose": (0, 0, 10, 4), "invented": square},
        dict.fromkeys(("hit", "loose", "missed", "too"), square),
    )
    assert tally.scores() == pytest.approx(
        {"precision": 1 / 3, "recall": 1 / 4, "f1": 2 / 7, "miou": 0.7, "overall": (2 / 7 + 0.7) / 2}
    )
    assert tally.identity_accuracy == pytest.approx(2 / 3)


def test_nothing_scores_zero():
    assert set(MatchCounts().scores().values()) == {0}


def test_average_precision():
    scores, labelled = np.array([0.9, 0.8, 0.7, 0.1]), np.array([True, False, True, True])
    assert average_precision(scores, labelled, np.array([1, 0, 1, 0.2])) == pytest.approx((1 + 2 / 3) / 3)


def shuffled_tracks(seed):
    """Five drifting objects, followed with loose boxes, gaps, false tracks and changes of id."""
    rng, frames, ids = random.Random(seed), [], list(range(5))
    for frame in range(80):
        truth = {key: [30 * key + frame, 0, 30 * key + frame + 20, 40] for key in range(5) if rng.random() < 0.9}
        ids = [rng.randrange(5, 10**6) if rng.random() < 0.03 else each for each in ids]
        found = {
            ids[key]: [edge + rng.uniform(-6, 6) for edge in at] for key, at in truth.items() if rng.random() < 0.85
        }
        frames.append((truth, {**found, -1: [frame, 0, frame + 22, 44]} if rng.random() < 0.3 else found))
    return frames


def test_the_tracking_scores_are_those_of_trackeval():
    # From TrackEval 1.3.0: HOTA, Identity and CLEAR, combined over the two sequences.
    scores = (count_tracks(shuffled_tracks(1)) + count_tracks(shuffled_tracks(2))).scores()
    assert scores == pytest.approx({"hota": 0.4053751282, "idf1": 0.5862815884, "mota": 0.6601941748}, abs=1e-9)


def test_a_false_obstacle_on_land_is_not_counted():
    mask, scenes = np.ones((100, 100), np.uint8), SceneCounts()
    mask[:20], mask[20:40], mask[60:70, 10:20] = 2, 0, 0
    boat, speck = [10, 60, 20, 70], [80, 80, 82, 82]
    found = [[13, 60, 23, 70], [50, 22, 60, 38], [50, 60, 60, 70], [11, 61, 15, 65]]
    scenes.add_boxes(np.array(found, float), np.array([boat, speck], float), mask)
    scenes.add_mask(np.where(mask == 2, 2, 1).astype(np.uint8), mask)
    miou = (0 + 5900 / 8000 + 1) / 3
    assert (scenes.scores()["obstacle_f1"], scenes.scores()["mask_miou"]) == pytest.approx((2 / 4, miou))


def test_q_counts_covered_obstacles_and_false_blobs_in_the_mask():
    true, scenes = np.ones((120, 200), np.uint8), QualityCounts()
    true[:10], true[10:20] = 2, 0
    obstacles = np.array([[20, 50, 30, 60], [60, 50, 70, 60], [100, 50, 110, 60]])
    for left, top, right, bottom in obstacles:
        true[top:bottom, left:right] = 0
    found = true.copy()
    found[50:52, 20:30] = 1  # 80% is covered.
    found[50:53, 60:70] = 1  # 70% is not enough.
    found[50:55, 100:110], found[60:63, 100:110] = 1, 0  # What spills three pixels over counts.
    found[20:30] = 0  # The shore is ten pixels out.
    found[90:92, 20:22], found[80:110, 120:190] = 0, 0  # Each blob counts once, whatever its size.
    scenes.add_mask(found, true)
    scenes.add_boxes(obstacles.astype(float), obstacles.astype(float), true)
    scenes.add_outlines(found, true, obstacles.astype(float))
    scores = scenes.scores()
    assert scores["obstacle_f1"] == 1 and scores["mask_f1"] == pytest.approx(4 / (4 + 1 + 2))
    assert scores["q"] == pytest.approx(scores["mask_f1"] * scores["mask_miou"])
