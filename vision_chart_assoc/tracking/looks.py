"""What a track's looks say: whether it is a mark at all, and how well its colours suit a charted one."""

from dataclasses import dataclass

import numpy as np

from vision_chart_assoc.detection.columns import Evidence
from vision_chart_assoc.util.probability import sigmoid

FEATURES = ("constant", "proposer", "refiner", "part of craft", "whole craft", "height", "age", "detection rate")


@dataclass(frozen=True)
class LooksModel:
    weights: tuple[float, ...] = (-1.87, 0.18, 1.02, -0.05, 0.02, -2.22, 0.37, 2.64)
    """Of FEATURES, in a logistic regression. Fitted."""
    craft_margin: float = 4.0
    """Makes `craft_logit` negative for about nine marks in ten. Chosen on rendered voyages."""
    craft_from_px: tuple[float, float] = (16.0, 24.0)
    """Under the first height it counts for nothing, since a small mark takes on the looks of a boat behind it."""
    usual_traits: tuple[float, ...] = (0.3, 0.3, 0.2, 0.2, 0.12, 0.5)
    """The share of marks that have each of `appearance.TRAITS`. Assumed."""
    trait_error: float = 0.15
    """How often a trait is misjudged or wrongly charted, however sure the refiner is. Assumed."""
    trait_weight: float = 0.7
    """The traits are not independent: what is red is not green."""


LOOKS = LooksModel()


def features(rows: np.ndarray) -> np.ndarray:
    evidence = rows["evidence"]
    watched_s = np.minimum(rows["seen_s"] - rows["born_s"], rows["hits"])
    return np.column_stack(
        [
            np.ones(len(rows)),
            evidence[:, Evidence.PROPOSER],
            np.minimum(evidence[:, Evidence.REFINER], 5),
            np.maximum(evidence[:, Evidence.PART_OF_CRAFT] + 3, 0),
            np.maximum(evidence[:, Evidence.WHOLE_CRAFT] + 3, 0),
            np.log(np.clip(rows["size_px"][:, 1], 4, 24) / 10),
            np.log(0.3 + np.minimum(watched_s, 10)),
            rows["detection_rate"],
        ]
    )


def mark_logit(rows: np.ndarray) -> np.ndarray:
    """The log-odds that each track is a mark, with no help from the chart."""
    return features(rows) @ LOOKS.weights


def craft_logit(rows: np.ndarray) -> np.ndarray:
    """How much more each track has looked like a craft than like a mark. It is above 0 for few marks."""
    evidence = rows["evidence"]
    as_craft = evidence[:, Evidence.WHOLE_CRAFT] + evidence[:, Evidence.PART_OF_CRAFT]
    telling = np.interp(rows["size_px"][:, 1], LOOKS.craft_from_px, (0, 1))
    return telling * (as_craft - evidence[:, Evidence.REFINER] + LOOKS.craft_margin)


def trait_odds(rows: np.ndarray, traits: np.ndarray) -> np.ndarray:
    """For each track and each mark, against the track's being some other mark."""
    usual = np.array(LOOKS.usual_traits)
    chance = (1 - LOOKS.trait_error) * sigmoid(rows["evidence"][:, Evidence.TRAITS]) + LOOKS.trait_error * usual
    has, lacks = np.log(chance / usual), np.log((1 - chance) / (1 - usual))
    return np.exp(LOOKS.trait_weight * (has @ (traits.T > 0) + lacks @ (traits.T < 0)))
