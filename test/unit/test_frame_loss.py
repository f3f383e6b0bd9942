import numpy as np
import pytest

from vision_chart_assoc.ros.frame_loss import FrameLoss

TICKS = np.arange(900)
"""Of a 30 Hz camera, whose CameraInfo always arrives."""


def share_warned(arrives, busy_s=0.005):
    loss, warned = FrameLoss(), []
    jitter_s = np.random.default_rng(1).normal(0, 0.002, len(TICKS))
    for time_s, has_frame in zip(100 + TICKS / 30 + jitter_s, arrives, strict=True):
        loss.add_camera_info(time_s)
        if has_frame:
            loss.add_frame(time_s, time_s, busy_s)
        warned.append(bool(loss.shortfall(time_s)))
    return np.mean(warned)


@pytest.mark.parametrize(
    "arrives",
    [
        TICKS >= 0,
        TICKS > 90,
        TICKS % 6 == 0,
        TICKS % 30 == 0,
        np.diff(TICKS * 7 // 30, prepend=-1) > 0,
        TICKS % 300 > 45,
    ],
    ids=["all", "a late start", "5 Hz", "1 Hz", "throttled to 7 Hz", "pauses"],
)
def test_a_slow_or_late_camera_is_no_loss(arrives):
    assert share_warned(arrives) == 0


def test_frames_that_a_busy_node_skips_are_no_loss():
    assert share_warned(np.random.default_rng(0).random(len(TICKS)) < 0.3, busy_s=0.3) == 0


@pytest.mark.parametrize("share", [0.3, 0.1, 0.03, 0])
def test_frames_that_go_missing_at_random_are_a_loss(share):
    assert share_warned(np.random.default_rng(0).random(len(TICKS)) < share) > 0.6
