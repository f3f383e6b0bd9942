"""Reading the proposer's output: a map with a cell for every 4x4 pixels."""

from enum import IntEnum

import cv2
import numpy as np

from vision_chart_assoc.geometry.boxes import from_centres

STRIDE = 4
MARKS, CRAFT, SURFACES = slice(0, 5), slice(5, 10), slice(10, 14)
"""The map's channels. Marks and craft each have a logit, the centre's offset in cells, and the log size in pixels."""
SURROUNDINGS = 3
"""How many numbers `surroundings` gives for a box."""
_NEIGHBOURS = np.ones((3, 3), np.uint8)


class Surface(IntEnum):
    FIXED = 0
    """Land, harbour works, marks, and the vessel's own fittings."""
    WATER = 1
    SKY = 2
    CRAFT = 3


def decode_proposals(output: np.ndarray, faintest_logit: float = -2.2) -> tuple[np.ndarray, np.ndarray]:
    """Boxes and logits at the peaks of the five channels of MARKS or CRAFT."""
    logits = output[0]
    peaks = np.flatnonzero((logits > faintest_logit) & (logits >= cv2.dilate(logits, _NEIGHBOURS)))
    rows, columns = np.divmod(peaks, logits.shape[1])
    found = output[:, rows, columns].T
    centre = (np.column_stack([columns, rows]) + 0.5 + found[:, 1:3]) * STRIDE
    return from_centres(centre, np.exp(found[:, 3:].clip(0, 5.5))), found[:, 0]


def surroundings(output: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """Logits for each box: that there is water under it, that it is part of a craft, and that it is a whole one."""
    x0, y0, x1, y1 = boxes.T / STRIDE
    columns = np.minimum(np.maximum((x0 + x1) / 2, 0).astype(int), output.shape[2] - 1)
    rows = np.minimum(np.maximum([y1 + 0.7, (y0 + y1) / 2], 0).astype(int), output.shape[1] - 1)
    cells = output[:, rows, columns]
    odds = np.exp(cells[SURFACES])
    own = odds[[Surface.WATER, Surface.CRAFT], [0, 1]]
    return np.column_stack([*np.log((own + 1e-6) / (odds.sum(axis=0) - own + 1e-6)), cells[CRAFT][0, 1]])
