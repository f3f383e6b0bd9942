"""Reading the proposer's output."""

import cv2
import numpy as np

from vision_chart_assoc.geometry.boxes import from_centres

STRIDE = 4
_FAINTEST_LOGIT = -2.2


def decode_proposals(output: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Boxes and logits at the peaks of a (5, rows, columns) map: logit, centre offset in cells, log size in pixels."""
    logits = output[0]
    rows, columns = np.nonzero((logits > _FAINTEST_LOGIT) & (logits >= cv2.dilate(logits, np.ones((3, 3), np.uint8))))
    found = output[:, rows, columns].T
    centre = (np.stack([columns, rows], axis=-1) + 0.5 + found[:, 1:3]) * STRIDE
    return from_centres(centre, np.exp(found[:, 3:].clip(0, 5))), found[:, 0]
