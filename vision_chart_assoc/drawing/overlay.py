"""The picture for the helm: each mark boxed and named, what is expected and not seen, and a plan."""

import textwrap

import cv2
import numpy as np
from anyascii import anyascii

from vision_chart_assoc.drawing.labels import Label, find_place, pixel, shorten
from vision_chart_assoc.drawing.style import ALARM, GREY, INK, WHITE, colour_of, whereabouts
from vision_chart_assoc.drawing.top_view import draw_top_view
from vision_chart_assoc.geometry import boxes as box
from vision_chart_assoc.results import Detection, FrameResult, Status

_MOST_NAMED, _MOST_UNSEEN_NAMED = 16, 3
_MOST_UNSEEN = 8
"""The farther ones would crowd the horizon, and are only in the plan."""


def draw_overlay(frame: np.ndarray, result: FrameResult, width: int | None = None) -> np.ndarray:
    """A new BGR picture, no wider than `width`. It is scaled before it is drawn on, so that its text can be read."""
    zoom = min(1.0, (width or frame.shape[1]) / frame.shape[1])
    image = frame.copy() if zoom == 1 else cv2.resize(frame, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    size = np.array(image.shape[1::-1], float)
    scale = max(0.8, size[0] / 1000)
    if not result.valid:
        lines = [
            "NO MARKS ARE BEING NAMED",
            *textwrap.wrap(anyascii(result.reason), max(10, int(size[0] / scale / 10))),
        ]
        Label([(line, WHITE) for line in lines], scale * 1.15).draw(image, np.zeros(2), ALARM)
        return image

    side = min(150 * scale, size.min() * 0.4)
    plan = np.concatenate([size - side - 6 * scale, size - 6 * scale])
    draw_top_view(image, result, plan, scale)
    physical = [each for each in result.detections if each.status is not Status.VIRTUAL]
    summary = Label([(f"{len(result.seen)} of {len(physical)} charted marks identified", WHITE)], scale)
    summary.draw(image, np.zeros(2))
    unseen = [each for each in result.detections if each.status is not Status.SEEN][:_MOST_UNSEEN]
    targets = {each: _draw_symbol(image, each, zoom, scale) for each in (*unseen, *result.seen)}
    taken = np.array([plan, (0, 0, *summary.size), *targets.values()])
    placed = []
    for each in (*result.seen[:_MOST_NAMED], *unseen[:_MOST_UNSEEN_NAMED]):
        label = _label(each, scale)
        place = find_place(label.size, targets[each], taken, size, 3 * scale)
        if place is not None:
            leader = _draw_leader(image, targets[each], place, label)
            taken = np.vstack([taken, np.array([place, leader]) + np.array([-2, -2, 2, 2]) * scale])
            placed.append((label, place))
    for label, place in placed:
        label.draw(image, place[:2])
    return image


def _label(detection: Detection, scale: float) -> Label:
    mark, name = detection.mark, shorten(detection.mark.label)
    note = "  off position" * mark.off_position
    if detection.status is Status.SEEN:
        return Label([(name, colour_of(mark)), (whereabouts(detection) + note, WHITE)], scale)
    state = "virtual" if detection.status is Status.VIRTUAL else "not seen"
    return Label([(name, GREY), (f"{state}  {whereabouts(detection)}{note}", GREY)], scale * 0.85)


def _draw_symbol(image: np.ndarray, detection: Detection, zoom: float, scale: float) -> np.ndarray:
    """A box round a mark that is seen, a ring where one is expected, a diamond for a virtual one. Returns its area."""
    colour, weight = colour_of(detection.mark), max(1, round(1.4 * scale))
    if detection.status is Status.SEEN:
        area = np.array(detection.box) * zoom + np.array([-3, -3, 3, 3]) * scale
        cv2.rectangle(image, pixel(area[:2] - weight), pixel(area[2:] + weight), INK, weight)
        cv2.rectangle(image, pixel(area[:2]), pixel(area[2:]), colour, weight)
        return area
    point, radius = np.array(detection.predicted) * zoom, round(4 * scale)
    if detection.status is Status.VIRTUAL:
        cv2.drawMarker(image, pixel(point), (255, 80, 255), cv2.MARKER_DIAMOND, radius * 4, weight, cv2.LINE_AA)
    else:
        cv2.circle(image, pixel(point), radius, colour, 1, cv2.LINE_AA)
    return box.from_centres(point, np.full(2, 2.0 * radius))


def _draw_leader(image: np.ndarray, target: np.ndarray, place: np.ndarray, label: Label) -> np.ndarray:
    x, above = (target[0] + target[2]) / 2, place[1] < target[1]
    end = (np.clip(x, place[0] + 4, place[2] - 4), place[3] if above else place[1])
    start = (x, target[1] if above else target[3])
    cv2.line(image, pixel(start), pixel(end), label.lines[0][1], 1, cv2.LINE_AA)
    return box.bounding(np.array([start, end]))
