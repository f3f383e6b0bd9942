import json

import numpy as np
import pytest

from vision_chart_assoc.evaluation.metrics import Tally, average_precision
from vision_chart_assoc.geometry.boxes import from_centres


def test_scores_agree_with_the_official_script(shared):
    def corners(box):
        return from_centres(np.array(box[:2]), np.array(box[2:]))

    for case in json.loads((shared / "golden/metric_cases.json").read_text()):
        tally, expected = Tally(), case["expected"]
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
    tally, square = Tally(), (0, 0, 10, 10)
    tally.add_frame(
        {"hit": square, "loose": (0, 0, 10, 4), "invented": square},
        dict.fromkeys(("hit", "loose", "missed", "too"), square),
    )
    assert tally.scores() == pytest.approx(
        {"precision": 1 / 3, "recall": 1 / 4, "f1": 2 / 7, "miou": 0.7, "overall": (2 / 7 + 0.7) / 2}
    )
    assert tally.identity_accuracy == pytest.approx(2 / 3)


def test_nothing_scores_zero():
    assert set(Tally().scores().values()) == {0}


def test_average_precision():
    scores, labelled = np.array([0.9, 0.8, 0.7, 0.1]), np.array([True, False, True, True])
    assert average_precision(scores, labelled, np.array([1, 0, 1, 0.2])) == pytest.approx((1 + 2 / 3) / 3)
