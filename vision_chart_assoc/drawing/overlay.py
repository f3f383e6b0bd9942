"""The picture for the helm: each mark boxed and named, what is expected and not seen, and a top view."""

import textwrap

import cv2
import numpy as np
from anyascii import anyascii

from vision_chart_assoc.drawing.labels import Label, find_place, pixel, shorten
from vision_chart_assoc.drawing.style import (
    ALARM,
    CRAFT,
    GREY,
    INK,
    VIRTUAL,
    WARNING,
    WHITE,
    Colour,
    colour_of,
    whereabouts,
)
from vision_chart_assoc.drawing.top_view import draw_top_view
from vision_chart_assoc.geometry import boxes as box
from vision_chart_assoc.results import ALERTS, Agreement, Detection, FrameResult, Object, PositionSource, Status

_OUTWARDS = np.array([-1, -1, 1, 1])
"""Added to a box's left, top, right and bottom, it grows the box by a pixel."""
_FARTHEST_PX = 30_000
"""OpenCV draws in fixed point, which overflows beyond this."""
_MOST_NAMED = 16
_MOST_UNSEEN_NAMED = 3
_MOST_UNSEEN = 8
"""The farther ones would crowd the horizon, and are only in the top view."""
_STATES = {Status.UNSEEN: "not seen", Status.AMBIGUOUS: "cannot tell which"}
_DISAGREEMENTS = {
    Agreement.GNSS_WRONG: "GNSS DISAGREES WITH THE MARKS",
    Agreement.COMPASS_WRONG: "COMPASS DISAGREES WITH THE MARKS",
    Agreement.CANNOT_TELL: "THE MARKS DO NOT FIT THE CHART",
}
_SOURCES = {
    PositionSource.MARKS: "POSITION BY THE MARKS, NOT THE GNSS",
    PositionSource.DEAD_RECKONING: "POSITION BY DEAD RECKONING",
}


def draw_overlay(frame: np.ndarray, result: FrameResult, width: int | None = None) -> np.ndarray:
    """A new BGR picture, no wider than `width`. It is scaled before it is drawn on, so that its text can be read."""
    zoom = min(1.0, (width or frame.shape[1]) / frame.shape[1])
    image = frame.copy() if zoom == 1 else cv2.resize(frame, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    size = np.array(image.shape[1::-1], float)
    scale = max(0.8, size[0] / 1000)
    if not result.valid:
        if result.has_bearings:
            _draw_objects(image, result, zoom, scale)
        _draw_alarm(image, result.reason, scale)
        return image

    side = min(150 * scale, size.min() * 0.4)
    top_view = np.concatenate([size - side - 6 * scale, size - 6 * scale])
    draw_top_view(image, result, top_view, scale)
    summary = _summary(result, scale)
    summary.draw(image, np.zeros(2))

    _draw_objects(image, result, zoom, scale)
    boxless = [each for each in result.detections if not each.has_box and _is_drawable(each.predicted)]
    unseen = sorted(boxless, key=_alerts_first)[:_MOST_UNSEEN]
    uncharted = [each for each in result.unnamed if each.uncharted and _is_drawable(each.box)]
    seen = [each for each in result.seen if _is_drawable(each.box)]
    areas: dict[Detection | Object, np.ndarray] = {
        **{each: _draw_symbol(image, each, zoom, scale) for each in (*unseen, *seen)},
        **{each: _draw_box(image, each.box, zoom, scale, WARNING) for each in uncharted},
    }

    to_label: list[Detection | Object] = [*uncharted, *seen[:_MOST_NAMED], *unseen[:_MOST_UNSEEN_NAMED]]
    labels = [(_label(each, scale), areas[each]) for each in sorted(to_label, key=_alerts_first)]
    taken = np.array([top_view, (0, 0, *summary.size), *areas.values()])
    _draw_labels(image, labels, taken, scale)
    return image


def _is_drawable(coordinates: tuple[float, ...]) -> bool:
    return all(abs(each) < _FARTHEST_PX for each in coordinates)


def _alerts_first(thing: Detection | Object) -> bool:
    """A sort key. The only objects that get a label are uncharted ones, which are alerts."""
    return isinstance(thing, Detection) and thing.status not in ALERTS


def _draw_objects(image: np.ndarray, result: FrameResult, zoom: float, scale: float) -> None:
    for objects, colour in ((result.unnamed, GREY), (result.obstacles, CRAFT)):
        for each in objects:
            if _is_drawable(each.box):
                _draw_corners(image, np.array(each.box) * zoom + 2 * _OUTWARDS * scale, colour, scale)


def _draw_alarm(image: np.ndarray, reason: str, scale: float) -> None:
    columns = max(10, int(image.shape[1] / scale / 10))
    lines = ["NO MARKS ARE BEING NAMED", *textwrap.wrap(anyascii(reason), columns)]
    Label([(line, WHITE) for line in lines], scale * 1.15).draw(image, np.zeros(2), ALARM)


def _summary(result: FrameResult, scale: float) -> Label:
    physical = [each for each in result.detections if each.status is not Status.VIRTUAL]
    lines = [(f"{len(result.seen)} of {len(physical)} charted marks identified", WHITE)]
    if result.check.agreement in _DISAGREEMENTS:
        lines.append((_DISAGREEMENTS[result.check.agreement], WARNING))
    if result.check.source in _SOURCES:
        lines.append((_SOURCES[result.check.source], WARNING))
    return Label(lines, scale)


def _draw_labels(image: np.ndarray, labels: list[tuple[Label, np.ndarray]], taken: np.ndarray, scale: float) -> None:
    """Puts each label in turn beside its area, clear of the `taken` boxes. One that finds no room is left out."""
    frame_size = np.array(image.shape[1::-1], float)
    placed = []
    for label, area in labels:
        place = find_place(label.size, area, taken, frame_size, 3 * scale)
        if place is not None:
            leader = _draw_leader(image, area, place, label)
            taken = np.vstack([taken, np.array([place, leader]) + 2 * _OUTWARDS * scale])
            placed.append((label, place))
    for label, place in placed:  # Last, so that no leader crosses a label.
        label.draw(image, place[:2])


def _label(thing: Detection | Object, scale: float) -> Label:
    if isinstance(thing, Object):
        return Label([("UNCHARTED", WARNING), (whereabouts(thing), WHITE)], scale)
    name = shorten(thing.mark.label)
    where = whereabouts(thing)
    if thing.mark.off_position:
        where += "  off position"
    if thing.status in ALERTS:
        return Label([(name, colour_of(thing.mark)), (f"{thing.status.words.upper()}  {where}", WARNING)], scale)
    if thing.status is Status.SEEN:
        return Label([(name, colour_of(thing.mark)), (where, WHITE)], scale)
    return Label([(name, GREY), (f"{_STATES.get(thing.status, thing.status.words)}  {where}", GREY)], scale * 0.85)


def _draw_symbol(image: np.ndarray, detection: Detection, zoom: float, scale: float) -> np.ndarray:
    """A box if it is seen, a ring if expected, a cross if missing, a diamond if virtual. Returns its area."""
    colour = WARNING if detection.status in ALERTS else colour_of(detection.mark)
    if detection.has_box:
        return _draw_box(image, detection.box, zoom, scale, colour)
    point = np.array(detection.predicted) * zoom
    radius = round(4 * scale)
    weight = _line_weight(scale)
    if detection.status is Status.VIRTUAL:
        cv2.drawMarker(image, pixel(point), VIRTUAL, cv2.MARKER_DIAMOND, radius * 4, weight, cv2.LINE_AA)
    elif detection.status is Status.MISSING:
        cv2.drawMarker(image, pixel(point), colour, cv2.MARKER_TILTED_CROSS, radius * 3, weight + 1, cv2.LINE_AA)
    else:
        cv2.circle(image, pixel(point), radius, colour, 1, cv2.LINE_AA)
    return box.from_centres(point, np.full(2, 2.0 * radius))


def _draw_box(image: np.ndarray, edges: tuple[float, ...], zoom: float, scale: float, colour: Colour) -> np.ndarray:
    area = np.array(edges) * zoom + 3 * _OUTWARDS * scale
    weight = _line_weight(scale)
    cv2.rectangle(image, pixel(area[:2] - weight), pixel(area[2:] + weight), INK, weight)
    cv2.rectangle(image, pixel(area[:2]), pixel(area[2:]), colour, weight)
    return area


def _line_weight(scale: float) -> int:
    return max(1, round(1.4 * scale))


def _draw_corners(image: np.ndarray, area: np.ndarray, colour: Colour, scale: float) -> None:
    """For what has no name, so that it is never taken for a named mark."""
    left, top, right, bottom = area
    corners = np.array([(left, top), (right, top), (right, bottom), (left, bottom)])
    arm = min(6 * scale, box.sizes(area).min() / 3)
    inwards = np.sign(box.centres(area) - corners) * arm
    lines = np.stack([corners + inwards * (1, 0), corners, corners + inwards * (0, 1)], axis=1)
    cv2.polylines(image, list(lines.round().astype(np.int32)), False, colour, max(1, round(scale)))


def _draw_leader(image: np.ndarray, target: np.ndarray, place: np.ndarray, label: Label) -> np.ndarray:
    """A line from the target to its label. Returns the line's bounding box."""
    left, top, right, bottom = target
    label_left, label_top, label_right, label_bottom = place
    x = (left + right) / 2
    above = label_top < top
    start = (x, top if above else bottom)
    end = (np.clip(x, label_left + 4, label_right - 4), label_bottom if above else label_top)
    _, colour = label.lines[0]
    cv2.line(image, pixel(start), pixel(end), colour, 1, cv2.LINE_AA)
    return box.bounding(np.array([start, end]))
