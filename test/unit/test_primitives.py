"""The small pieces that the whole package shares."""

import math

import numpy as np
import pytest
from scipy.special import expit

from vision_chart_assoc.geometry.boxes import cut_by_frame
from vision_chart_assoc.geometry.plane import rotate, rotation_2d
from vision_chart_assoc.util.probability import sigmoid


def test_a_positive_angle_turns_x_towards_y():
    assert rotate(2.0, 1.0, math.pi / 2) == pytest.approx((-1, 2))
    assert rotation_2d(0.3) @ (2, 1) == pytest.approx(rotate(2.0, 1.0, 0.3))


def test_sigmoid_is_exact_in_both_tails_and_never_overflows():
    logits = np.array([-np.inf, -1000, -40, -1, 0, 1, 40, 1000, np.inf])
    with np.errstate(over="raise", invalid="raise"):
        assert sigmoid(logits) == pytest.approx(expit(logits), rel=1e-12, abs=0)


def test_a_box_is_cut_by_any_edge_that_it_reaches():
    boxes = [[1, 1, 99, 49], [0, 1, 99, 49], [1, 0, 99, 49], [1, 1, 100, 49], [1, 1, 99, 50]]
    assert cut_by_frame(boxes, 100, 50).tolist() == [False, True, True, True, True]
    assert not cut_by_frame(boxes[0], 100, 50)
