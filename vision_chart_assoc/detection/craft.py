"""Which of the proposer's boxes are craft."""

import numpy as np

from vision_chart_assoc.detection.candidates import first_of_each
from vision_chart_assoc.detection.columns import Proposal
from vision_chart_assoc.geometry import boxes as box

FAINTEST_CRAFT_LOGIT = -1.6
FEATURES = ("constant", "proposer", "size", "on water", "part of craft")
_WEIGHTS = (1.24, 2.4, 0.64, 0.04, 0.11)
"""Of FEATURES, in a logistic regression. Fitted by benchmarks/fit_craft.py."""
_LEAST_LOGIT = -0.4
_MOST_CRAFT = 32
_IS_MARK_IOU = 0.3
_SAME_CRAFT_OVERLAP = 0.65


def features(proposals: np.ndarray) -> np.ndarray:
    """A large craft has no sharp centre, so its peak is low. A building has one too, but the mask knows it for land."""
    log_size = np.log(box.sizes(proposals[:, Proposal.BOX]).max(axis=1).clip(4, 128) / 32)
    on_water, part_of_craft, _ = proposals[:, Proposal.SURROUNDINGS].clip(-4, 4).T
    return np.column_stack([np.ones(len(proposals)), proposals[:, Proposal.LOGIT], log_size, on_water, part_of_craft])


def select_craft(proposals: np.ndarray, mark_boxes: np.ndarray) -> np.ndarray:
    """Those that are likely enough, and repeat neither a mark nor a craft. Their logits are the fitted ones."""
    if not len(proposals):
        return proposals
    craft = proposals.copy()
    craft[:, Proposal.LOGIT] = features(proposals) @ _WEIGHTS
    is_mark = (box.iou(craft[:, None, Proposal.BOX], mark_boxes) > _IS_MARK_IOU).any(axis=1)
    return distinct(craft[(craft[:, Proposal.LOGIT] > _LEAST_LOGIT) & ~is_mark])


def distinct(craft: np.ndarray) -> np.ndarray:
    """Size counts, so that a whole ship wins over a part of it."""
    merit = craft[:, Proposal.LOGIT] + 0.5 * np.log(box.areas(craft[:, Proposal.BOX]))
    craft = craft[np.argsort(-merit)[:_MOST_CRAFT]]
    boxes = craft[:, Proposal.BOX]
    areas = box.areas(boxes)
    smaller = np.minimum(areas[:, None], areas)
    return craft[first_of_each(box.overlap(boxes[:, None], boxes) > _SAME_CRAFT_OVERLAP * smaller)]
