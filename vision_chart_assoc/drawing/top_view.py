"""A small head-up top view of the marks in view."""

import math

import cv2
import numpy as np

from vision_chart_assoc.drawing.labels import Label, pixel, shade
from vision_chart_assoc.drawing.style import GREY, INK, WHITE, colour_of
from vision_chart_assoc.results import FrameResult

_SCALES_M = (100, 250, 500, 1000, 2000, 5000, 20_000)


def draw_top_view(image: np.ndarray, result: FrameResult, area: np.ndarray, scale: float) -> None:
    """Filled dots are marks identified, and rings are marks expected."""
    shade(image, area, INK)
    left, _, right, bottom = area
    side = right - left
    farthest_m = max((each.range_m for each in result.seen or result.detections), default=0)
    reach_m = next((each for each in _SCALES_M if each >= farthest_m), _SCALES_M[-1])
    starboard, port = result.view_rad

    def towards(bearing_rad: float) -> np.ndarray:
        return np.array([-math.sin(bearing_rad), -math.cos(bearing_rad)])

    half_view_rad = min((port - starboard) / 2, math.pi / 2)
    radius = side * 0.46 / max(math.sin(half_view_rad), 0.46 / 0.76)
    vessel = (area[:2] + area[2:]) / 2 - towards((starboard + port) / 2) * radius / 2
    for share in (1.0, 0.5):
        arc = [vessel + towards(bearing) * radius * share for bearing in np.linspace(starboard, port, 16)]
        cv2.polylines(
            image, [np.array([pixel(point) for point in (vessel, *arc)])], True, (120, 110, 100), 1, cv2.LINE_AA
        )
    hull = vessel + np.array([[0, -7], [4, 5], [-4, 5]]) * scale
    cv2.fillConvexPoly(image, np.round(hull).astype(np.int32), WHITE, cv2.LINE_AA)
    for each in reversed(result.detections):
        if each.range_m <= reach_m:
            at = pixel(vessel + towards(each.bearing_rad) * radius * each.range_m / reach_m)
            cv2.circle(image, at, round(3 * scale), colour_of(each.mark), -1 if each.has_box else 1, cv2.LINE_AA)
    label = Label([(f"{reach_m} m", GREY)], scale * 0.85)
    _, label_height = label.size
    label.draw(image, np.array([left, bottom - label_height]))
