"""Cutting boats, marks, shores and bows out of a photograph. Each is BGRA, with its waterline at the bottom."""

import cv2
import numpy as np
from scipy import ndimage

from vision_chart_assoc.detection.proposals import Surface
from vision_chart_assoc.geometry import boxes as box
from vision_chart_assoc.learning.teachers.networks import outline_logits

_TALLEST_PX = 200
_SMALLEST_BOAT_PX = 24
_LEAST_BOAT_FILL = 0.2
"""Of its box."""
_LEAST_WATER_BELOW = 0.35
_SHORTEST_SHORE_PX = 14
_LEAST_SHORE_WIDTH = 0.3
"""Of the picture's."""
_SHORE_TEXTURE = 4.0
"""The least mean change in grey from one pixel to the next but one. Haze and silhouettes have less."""


def outline(logits: np.ndarray, edges: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Which pixels of a picture are the object in a box, from SAM's answer."""
    inside = np.zeros(size[::-1], bool)
    left, top, right, bottom = edges.round().astype(int).clip(0)
    inside[top:bottom, left:right] = True
    return inside & (cv2.resize(logits.astype(np.float32), size) > 0)


def mark_outline(image: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """SAM is shown only the mark's surroundings, so that it sees the struts."""
    height, width = image.shape[:2]
    around = box.from_centres(box.centres(edges), np.full(2, box.sizes(edges).max() * 1.3 + 8))
    left, top, right, bottom = box.clip_to_frame(around, width, height).astype(int).tolist()
    local = edges - (left, top, left, top)
    (logits,) = outline_logits(image[top:bottom, left:right], local[None])
    found = np.zeros((height, width), bool)
    found[top:bottom, left:right] = outline(logits, local, (right - left, bottom - top))
    return found


def cut_out(image: np.ndarray, inside: np.ndarray) -> np.ndarray:
    left, top, width, height = cv2.boundingRect(inside.astype(np.uint8))
    bgra = np.dstack([image, inside * np.uint8(255)])[top : top + height, left : left + width]
    scale = min(1.0, _TALLEST_PX / height)
    return cv2.resize(bgra, (max(1, round(width * scale)), round(height * scale)), interpolation=cv2.INTER_AREA)


def is_whole_boat(inside: np.ndarray, edges: np.ndarray, other_boxes: np.ndarray, mask: np.ndarray) -> bool:
    """Large enough, afloat, and neither cut by the frame nor partly hidden by another boat."""
    height, width = mask.shape
    left, top, right, bottom = edges.astype(int).tolist()
    if min(left, top, width - right, height - bottom) < 3 or (box.sizes(edges) * (0.7, 1)).min() < _SMALLEST_BOAT_PX:
        return False
    is_clear = not (box.overlap(edges, other_boxes) > 0.1 * box.areas(edges)).any()
    is_afloat = (mask[bottom : bottom + height // 20, left:right] == Surface.WATER).mean() > _LEAST_WATER_BELOW
    return bool(is_clear and is_afloat and inside.sum() > _LEAST_BOAT_FILL * box.areas(edges))


def islands(mask: np.ndarray) -> np.ndarray:
    """The boxes of solid things that have water on every side."""
    parts, _ = ndimage.label(mask != Surface.WATER)
    height, width = mask.shape
    found = [
        (columns.start, rows.start, columns.stop, rows.stop)
        for rows, columns in ndimage.find_objects(parts)
        if (mask[rows, columns] == Surface.FIXED).any()
    ]
    boxes = np.array(found, float).reshape(-1, 4)
    return boxes[~box.cut_by_frame(boxes, width, height)]


def own_bow(mask: np.ndarray, horizon_row: float) -> np.ndarray:
    """The largest thing that is not water, rises from the bottom edge, and stays below the horizon."""
    solid = (mask == Surface.FIXED) | (mask == Surface.CRAFT)
    solid[: max(0, round(horizon_row + len(mask) * 0.06))] = False
    parts, _ = ndimage.label(solid)
    at_bottom = np.bincount(parts[-1], minlength=2)
    return parts == at_bottom[1:].argmax() + 1


def cut_shore(image: np.ndarray, mask: np.ndarray) -> np.ndarray | None:
    """The longest stretch of land between the water and the sky, with no boat before it and its waterline levelled."""
    height, width = mask.shape
    is_water = mask == Surface.WATER
    waterline = is_water.argmax(axis=0)
    above = np.arange(height)[:, None] < waterline
    is_land = above & (mask != Surface.SKY)
    is_open = is_water.any(axis=0) & ~(is_land & (mask == Surface.CRAFT)).any(axis=0)
    stretches, count = ndimage.label(is_open & ((is_land & (mask == Surface.FIXED)).sum(axis=0) > _SHORTEST_SHORE_PX))
    columns = np.flatnonzero(stretches == np.bincount(stretches)[1:].argmax() + 1) if count else np.empty(0, int)
    if len(columns) < _LEAST_SHORE_WIDTH * width:
        return None
    # A straight waterline, so that the land above is sheared and not bent.
    slope, intercept = np.polyfit(columns, waterline[columns], 1)
    if np.std(waterline[columns] - slope * columns) > height / 40:
        return None
    levelling = np.array([[1, 0, columns[0]], [slope, 1, intercept + slope * columns[0] - height]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    pixels = cv2.warpAffine(image, levelling, (len(columns), height), flags=flags)
    not_sky = cv2.warpAffine((mask != Surface.SKY).astype(np.uint8), levelling, (len(columns), height), flags=flags)
    parts, _ = ndimage.label(not_sky)
    inside = np.isin(parts, parts[-1][parts[-1] > 0])
    grey = pixels.mean(axis=2)
    if not inside.any() or np.abs(grey[:, 2:] - grey[:, :-2])[inside[:, 2:]].mean() < _SHORE_TEXTURE:
        return None
    return cut_out(pixels, inside)
