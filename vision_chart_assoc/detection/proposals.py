"""Reading the proposer's output: a map of (channels, rows, columns), with a cell for every 4x4 pixels."""

from enum import IntEnum

import cv2
import numpy as np

from vision_chart_assoc.geometry.boxes import from_centres

STRIDE = 4
MARKS, CRAFT, SURFACES = slice(0, 5), slice(5, 10), slice(10, 14)
"""The map's channels: a `Head` for marks, a `Head` for craft, and a logit for each `Surface`."""
_LARGEST_LOG_SIZE = 5.5
_BELOW_BOX_CELLS = 0.7
_NEIGHBOURS = np.ones((3, 3), np.uint8)


class Head:
    """The channels within MARKS, and within CRAFT."""

    LOGIT = 0
    OFFSET = slice(1, 3)
    """From the middle of the cell to the middle of the box, in cells."""
    LOG_SIZE = slice(3, 5)
    """Of the width and the height in pixels."""


class Surface(IntEnum):
    FIXED = 0
    """Land, harbour works, marks, and the vessel's own fittings."""
    WATER = 1
    SKY = 2
    CRAFT = 3


def decode_proposals(output: np.ndarray, faintest_logit: float = -2.2) -> tuple[np.ndarray, np.ndarray]:
    """Boxes and logits at the local maxima of one head: the channels MARKS or CRAFT."""
    logits = output[Head.LOGIT]
    is_peak = (logits > faintest_logit) & (logits >= cv2.dilate(logits, _NEIGHBOURS))
    rows, columns = np.divmod(np.flatnonzero(is_peak), logits.shape[1])
    peaks = output[:, rows, columns].T
    centres = (np.column_stack([columns, rows]) + 0.5 + peaks[:, Head.OFFSET]) * STRIDE
    sizes = np.exp(peaks[:, Head.LOG_SIZE].clip(0, _LARGEST_LOG_SIZE))
    return from_centres(centres, sizes), peaks[:, Head.LOGIT]


def surroundings(output: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """The columns `Evidence.SURROUNDINGS` for each box, read from the cells just below it and at its middle."""
    _, row_count, column_count = output.shape
    left, top, right, bottom = boxes.T / STRIDE
    columns = _cell_index((left + right) / 2, column_count)
    below = output[:, _cell_index(bottom + _BELOW_BOX_CELLS, row_count), columns]
    middle = output[:, _cell_index((top + bottom) / 2, row_count), columns]
    on_water = _surface_logit(below, Surface.WATER)
    part_of_craft = _surface_logit(middle, Surface.CRAFT)
    whole_craft = middle[CRAFT][Head.LOGIT]
    return np.column_stack([on_water, part_of_craft, whole_craft])


def _cell_index(position: np.ndarray, count: int) -> np.ndarray:
    return np.minimum(np.maximum(position, 0).astype(int), count - 1)


def _surface_logit(cells: np.ndarray, surface: Surface) -> np.ndarray:
    """log(p / (1 - p)), where p is the softmax over the surfaces."""
    odds = np.exp(cells[SURFACES])
    own = odds[surface]
    return np.log((own + 1e-6) / (odds.sum(axis=0) - own + 1e-6))
