"""Fits the weights in vision_chart_assoc/detection/craft.py to crops that the model was not trained on.

python benchmarks/fit_craft.py MODEL LABELLED_PHOTOGRAPHS
"""

import sys
from pathlib import Path

import cv2
import numpy as np
from scipy.optimize import minimize

from vision_chart_assoc.detection import craft
from vision_chart_assoc.detection.columns import Proposal
from vision_chart_assoc.detection.proposals import CRAFT, decode_proposals, surroundings
from vision_chart_assoc.geometry.boxes import iou
from vision_chart_assoc.inference.model_folder import find_model
from vision_chart_assoc.inference.runtime import ONE_CORE, Network
from vision_chart_assoc.simulation.random_generator import RandomGenerator
from vision_chart_assoc.simulation.stills.crops import CLEAR_SHARE, HIDDEN_SHARE, LabelRow, render_crop
from vision_chart_assoc.simulation.stills.scenery import Scenery

_SEED = 9_000_000
_CROPS = 4000
_HIT_IOU = 0.3


def main(model: str, photographs: str) -> None:
    proposer = Network(ONE_CORE.choose(find_model(model) / "proposer.onnx"), ONE_CORE)
    scenery = Scenery(RandomGenerator(_SEED), [Path(photographs)])
    features, outcomes = [], []
    for crop in (render_crop(scenery) for _ in range(_CROPS)):
        output = proposer(cv2.cvtColor(crop.image, cv2.COLOR_BGR2BGRA)[None])[0]
        boxes, logits = decode_proposals(output[CRAFT], craft.FAINTEST_CRAFT_LOGIT)
        proposals = craft.distinct(np.column_stack([boxes, logits, surroundings(output, boxes)]))
        labels = crop.craft.reshape(-1, LabelRow.CRAFT_COLUMNS)
        hits = iou(proposals[:, None, Proposal.BOX], labels[:, LabelRow.BOX]) >= _HIT_IOU
        shown = (hits * labels[:, LabelRow.SHOWN]).max(axis=1, initial=0)
        is_judged = (shown < HIDDEN_SHARE) | (shown >= CLEAR_SHARE)
        features.append(craft.features(proposals[is_judged]))
        outcomes.append(shown[is_judged] >= CLEAR_SHARE)
    signed = np.concatenate(features) * np.where(np.concatenate(outcomes), 1, -1)[:, None]
    fit = minimize(lambda weights: np.logaddexp(0, -signed @ weights).mean(), np.zeros(len(craft.FEATURES)))
    print(f"_WEIGHTS, of {craft.FEATURES}, from {len(signed)} proposals:", tuple(fit.x.round(2).tolist()))


if __name__ == "__main__":
    main(*sys.argv[1:])
