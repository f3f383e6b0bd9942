"""Whether a camera's frame follows REP-103's optical convention or its body convention. Drivers name either."""

import math

import numpy as np

from vision_chart_assoc.geometry.attitude import BODY_TO_OPTICAL, euler_angles

_QUARTER_TURN_RAD = math.pi / 2
_NOT_UPRIGHT_RAD = math.radians(20)
"""A camera on its side or upside down is as unusual as one that is this crooked."""
_LOOKING_DOWN_WEIGHT = 0.4
_ALONG_AN_AXIS = 0.9
"""A cosine."""


def guess_optical(axes: np.ndarray, frame: str, has_optical_child: bool) -> tuple[bool, bool]:
    """Whether the frame is optical, and whether that is sure. The columns of `axes` are its axes on the hull."""
    (x_forward, _, _), _, (_, y_up, z_up) = axes.tolist()
    if "optical" in frame.lower():  # No camera looks straight up: such a transform has left out the optical turn.
        return z_up < _ALONG_AN_AXIS, True
    if has_optical_child:
        return False, True
    # The body frame of a camera on its side that looks ahead is also the optical frame of one that looks abeam.
    if abs(x_forward) > _ALONG_AN_AXIS and abs(y_up) > _ALONG_AN_AXIS:
        return y_up < 0 and not frame.endswith("link"), False
    return _oddness_rad(axes @ BODY_TO_OPTICAL) < _oddness_rad(axes), True


def _oddness_rad(body_axes: np.ndarray) -> float:
    """Cameras are mounted square, mostly upright, and look at the horizon or somewhat below it."""
    roll_rad, pitch_rad, _ = euler_angles(body_axes)
    crooked_rad = abs(math.remainder(roll_rad, _QUARTER_TURN_RAD))
    turned_rad = _NOT_UPRIGHT_RAD if abs(roll_rad) > _QUARTER_TURN_RAD / 2 else 0.0
    return crooked_rad + turned_rad + max(-pitch_rad, _LOOKING_DOWN_WEIGHT * pitch_rad)
