"""The picture for the helm: each mark boxed and named, what is expected and not seen, and a plan."""

import textwrap

import cv2
import numpy as np
from anyascii import anyascii

from vision_chart_assoc.drawing.labels import Label, find_place, pixel, shorten
from vision_chart_assoc.drawing.style import ALARM, CRAFT, GREY, INK, WARNING, WHITE, Colour, colour_of, whereabouts
from vision_chart_assoc.drawing.top_view import draw_top_view
from vision_chart_assoc.geometry import boxes as box
from vision_chart_assoc.results import ALERTS, Agreement, Detection, FrameResult, Object, Status

_MOST_NAMED, _MOST_UNSEEN_NAMED = 16, 3
_MOST_UNSEEN = 8
"""The farther ones would crowd the horizon, and are only in the plan."""
_STATES = {Status.UNSEEN: "not seen", Status.AMBIGUOUS: "cannot tell which"}
_DISAGREEMENTS = {
    Agreement.GNSS_WRONG: "GNSS DISAGREES WITH THE MARKS",
    Agreement.COMPASS_WRONG: "COMPASS DISAGREES WITH THE MARKS",
    Agreement.CANNOT_TELL: "THE MARKS DO NOT FIT THE CHART",
}


def draw_overlay(frame: np.ndarray, result: FrameResult, width: int | None = None) -> np.ndarray:
    """A new BGR picture, no wider than `width`. It is scaled before it is drawn on, so that its text can be read."""
    zoom = min(1.0, (width or frame.shape[1]) / frame.shape[1])
    image = frame.copy() if zoom == 1 else cv2.resize(frame, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    size = np.array(image.shape[1::-1], float)
    scale = max(0.8, size[0] / 1000)
    if not result.valid:
        alarm = [
            "NO MARKS ARE BEING NAMED",
            *textwrap.wrap(anyascii(result.reason), max(10, int(size[0] / scale / 10))),
        ]
        Label([(line, WHITE) for line in alarm], scale * 1.15).draw(image, np.zeros(2), ALARM)
        return image

    side = min(150 * scale, size.min() * 0.4)
    plan = np.concatenate([size - side - 6 * scale, size - 6 * scale])
    draw_top_view(image, result, plan, scale)
    physical = [each for each in result.detections if each.status is not Status.VIRTUAL]
    lines = [(f"{len(result.seen)} of {len(physical)} charted marks identified", WHITE)]
    summary = Label(lines + [(text, WARNING) for text in _warnings(result)], scale)
    summary.draw(image, np.zeros(2))
    boxless = sorted(
        (each for each in result.detections if not each.has_box), key=lambda each: each.status not in ALERTS
    )
    unseen, uncharted = boxless[:_MOST_UNSEEN], [each for each in result.unnamed if each.uncharted]
    for thing, colour in (*((each, GREY) for each in result.unnamed), *((each, CRAFT) for each in result.obstacles)):
        _draw_corners(image, np.array(thing.box) * zoom + np.array([-2, -2, 2, 2]) * scale, colour, scale)
    targets: dict[Detection | Object, np.ndarray] = {
        **{each: _draw_symbol(image, each, zoom, scale) for each in (*unseen, *result.seen)},
        **{each: _draw_box(image, each.box, zoom, scale, WARNING) for each in uncharted},
    }
    taken = np.array([plan, (0, 0, *summary.size), *targets.values()])
    wanted: list[Detection | Object] = [*uncharted, *result.seen[:_MOST_NAMED], *unseen[:_MOST_UNSEEN_NAMED]]
    placed = []
    for each in sorted(wanted, key=lambda each: isinstance(each, Detection) and each.status not in ALERTS):
        label = _label(each, scale)
        place = find_place(label.size, targets[each], taken, size, 3 * scale)
        if place is not None:
            leader = _draw_leader(image, targets[each], place, label)
            taken = np.vstack([taken, np.array([place, leader]) + np.array([-2, -2, 2, 2]) * scale])
            placed.append((label, place))
    for label, place in placed:
        label.draw(image, place[:2])
    return image


def _warnings(result: FrameResult) -> list[str]:
    return [_DISAGREEMENTS[result.check.agreement]] if result.check.agreement in _DISAGREEMENTS else []


def _label(thing: Detection | Object, scale: float) -> Label:
    if isinstance(thing, Object):
        return Label([("UNCHARTED", WARNING), (whereabouts(thing), WHITE)], scale)
    name, where = shorten(thing.mark.label), whereabouts(thing) + "  off position" * thing.mark.off_position
    if thing.status in ALERTS:
        return Label([(name, colour_of(thing.mark)), (f"{thing.status.words.upper()}  {where}", WARNING)], scale)
    if thing.status is Status.SEEN:
        return Label([(name, colour_of(thing.mark)), (where, WHITE)], scale)
    return Label([(name, GREY), (f"{_STATES.get(thing.status, thing.status.words)}  {where}", GREY)], scale * 0.85)


def _draw_symbol(image: np.ndarray, detection: Detection, zoom: float, scale: float) -> np.ndarray:
    """A box if it is seen, a ring if expected, a cross if missing, a diamond if virtual. Returns its area."""
    colour, weight = WARNING if detection.status in ALERTS else colour_of(detection.mark), max(1, round(1.4 * scale))
    if detection.has_box:
        return _draw_box(image, detection.box, zoom, scale, colour)
    point, radius = np.array(detection.predicted) * zoom, round(4 * scale)
    if detection.status is Status.VIRTUAL:
        cv2.drawMarker(image, pixel(point), (255, 80, 255), cv2.MARKER_DIAMOND, radius * 4, weight, cv2.LINE_AA)
    elif detection.status is Status.MISSING:
        cv2.drawMarker(image, pixel(point), colour, cv2.MARKER_TILTED_CROSS, radius * 3, weight + 1, cv2.LINE_AA)
    else:
        cv2.circle(image, pixel(point), radius, colour, 1, cv2.LINE_AA)
    return box.from_centres(point, np.full(2, 2.0 * radius))


def _draw_box(image: np.ndarray, edges: tuple[float, ...], zoom: float, scale: float, colour: Colour) -> np.ndarray:
    area, weight = np.array(edges) * zoom + np.array([-3, -3, 3, 3]) * scale, max(1, round(1.4 * scale))
    cv2.rectangle(image, pixel(area[:2] - weight), pixel(area[2:] + weight), INK, weight)
    cv2.rectangle(image, pixel(area[:2]), pixel(area[2:]), colour, weight)
    return area


def _draw_corners(image: np.ndarray, area: np.ndarray, colour: Colour, scale: float) -> None:
    """For what has no name, so that it is never taken for a named mark."""
    corners, arm = area[[[0, 1], [2, 1], [2, 3], [0, 3]]], min(6 * scale, box.sizes(area).min() / 3)
    inwards = np.sign(box.centres(area) - corners) * arm
    lines = np.stack([corners + inwards * (1, 0), corners, corners + inwards * (0, 1)], axis=1)
    cv2.polylines(image, list(lines.round().astype(np.int32)), False, colour, max(1, round(scale)))


def _draw_leader(image: np.ndarray, target: np.ndarray, place: np.ndarray, label: Label) -> np.ndarray:
    x, above = (target[0] + target[2]) / 2, place[1] < target[1]
    end = (np.clip(x, place[0] + 4, place[2] - 4), place[3] if above else place[1])
    start = (x, target[1] if above else target[3])
    cv2.line(image, pixel(start), pixel(end), label.lines[0][1], 1, cv2.LINE_AA)
    return box.bounding(np.array([start, end]))
