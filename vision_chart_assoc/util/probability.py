"""From logits to probabilities."""

import numpy as np


def sigmoid(logits: np.ndarray | float) -> np.ndarray:
    """1 / (1 + exp(-x)), without overflow. SciPy's `expit` would add a third to the time that a node takes to load."""
    return np.exp(-np.logaddexp(0, -logits))
