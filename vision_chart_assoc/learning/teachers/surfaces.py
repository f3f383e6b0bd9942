"""Water, sky and land from DINOv2's features, by a linear probe that is fitted to rendered scenes."""

from pathlib import Path

import cv2
import numpy as np
import torch
from scipy.special import softmax
from torch.nn import functional
from tqdm import tqdm

from vision_chart_assoc.datasets.photographs import UNSURE
from vision_chart_assoc.detection.proposals import Surface
from vision_chart_assoc.learning.teachers.networks import patch_features
from vision_chart_assoc.simulation.random_generator import RandomGenerator
from vision_chart_assoc.simulation.stills.crops import surface_shares
from vision_chart_assoc.simulation.stills.frames import render_scene
from vision_chart_assoc.simulation.stills.scenery import Scenery
from vision_chart_assoc.util.files import replacing

_SEED = 6_000_000
_SCENES = 200
_SCENE_SIZE = 448, 266
_WEIGHT_DECAY = 0.03
"""Strong, so that the probe keeps to the features that rendered and real water share."""
_SELF_TRAINING_ROUNDS = 2
_SURE_PATCH = 0.8
_FEWEST_PATCHES = 2000
"""Of each surface. With fewer, the probe would forget more than it learnt."""
_COLOUR_LEVELS = 16
_COLOUR_FLOOR = 0.03
"""So that colour alone never overrules a patch that is sure."""
_LEAST_PROBABILITY = 0.65
_EDGE_REACH = 1 / 100
"""Of the picture's size."""
_EDGE_VARIANCE = 0.03**2


def rendered_probe(path: Path) -> np.ndarray:
    """(channels + 1, 3) weights, the last row being the bias, for land, water and sky. They are kept at `path`."""
    if not path.exists():
        with replacing(path) as scratch:
            np.save(scratch, _fit(*_rendered_patches()))
    return np.load(path)


def self_trained(probe: np.ndarray, features: np.ndarray) -> np.ndarray:
    """The probe, fitted again to the real patches that it is sure of. That teaches it real rocks and walls."""
    for _ in range(_SELF_TRAINING_ROUNDS):
        probabilities = softmax(features @ probe[:-1] + probe[-1], axis=1)
        is_sure = probabilities.max(axis=1) > _SURE_PATCH
        shares = np.eye(len(probe.T), dtype=np.float32)[probabilities[is_sure].argmax(axis=1)]
        if shares.sum(axis=0).min() < _FEWEST_PATCHES:
            break
        probe = _fit(torch.from_numpy(features[is_sure]), torch.from_numpy(shares))
    return probe


def label_surfaces(image: np.ndarray, features: np.ndarray, probe: np.ndarray) -> np.ndarray:
    """FIXED, WATER, SKY or UNSURE for each pixel."""
    half = cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    of_patches = softmax(features.astype(np.float32) @ probe[:-1] + probe[-1], axis=2)
    prior = cv2.resize(cv2.GaussianBlur(of_patches**2, (0, 0), 1.1), half.shape[1::-1])
    # A patch is much coarser than an edge. Near one, the picture's own colours decide.
    posterior = prior * _colour_likelihoods(half, prior)
    posterior /= posterior.sum(axis=2, keepdims=True)
    grey = cv2.cvtColor(half, cv2.COLOR_BGR2GRAY) / np.float32(255)
    probabilities = cv2.resize(_guided_filter(grey, posterior), image.shape[1::-1])
    mask = np.where(probabilities.max(axis=2) < _LEAST_PROBABILITY, UNSURE, probabilities.argmax(axis=2))
    # The sky does not lie under the water, so one of the two is wrong.
    under_water = np.cumsum(mask == Surface.WATER, axis=0) > len(mask) * _EDGE_REACH
    return np.where(under_water & (mask == Surface.SKY), UNSURE, mask).astype(np.uint8)


def _colour_likelihoods(image: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """For each pixel and surface, how common that colour is among the surface's pixels."""
    bins = np.ravel_multi_index(tuple(cv2.split(image // (256 // _COLOUR_LEVELS))), (_COLOUR_LEVELS,) * 3)
    weights = probabilities.reshape(bins.size, -1).T ** 4
    counts = np.column_stack([np.bincount(bins.ravel(), each, _COLOUR_LEVELS**3) for each in weights])
    shares = counts / np.maximum(counts.sum(axis=0), bins.size / 20)
    return (shares + _COLOUR_FLOOR * shares.sum(axis=1, keepdims=True) + 1e-9).astype(np.float32)[bins]


def _rendered_patches() -> tuple[torch.Tensor, torch.Tensor]:
    scenery = Scenery(RandomGenerator(_SEED))
    features, shares = [], []
    for _ in tqdm(range(_SCENES), "Teaching the teacher", disable=None):
        # The features also tell where a patch is, and the probe must not learn that water is what lies low.
        image, segmentation = render_scene(scenery, _SCENE_SIZE, horizon=scenery.rng.triangular(-0.5, 1.0, 1.0))
        segmentation[segmentation == Surface.CRAFT] = Surface.FIXED
        features.append(patch_features(image))
        shares.append(surface_shares(segmentation, features[-1].shape[1::-1])[..., : Surface.CRAFT] / 255)
    return torch.tensor(np.stack(features)).flatten(0, 2).float(), torch.tensor(np.stack(shares)).flatten(0, 2).float()


def _fit(features: torch.Tensor, shares: torch.Tensor) -> np.ndarray:
    shares = shares / shares.mean(dim=0) / shares.shape[1]  # Each surface counts alike, however rare.
    weights = torch.zeros(features.shape[1] + 1, shares.shape[1], requires_grad=True)
    optimiser = torch.optim.LBFGS([weights], max_iter=60, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        value = functional.cross_entropy(features @ weights[:-1] + weights[-1], shares)
        value = value + _WEIGHT_DECAY * weights[:-1].square().sum()
        value.backward()
        return value

    optimiser.step(loss)
    return weights.detach().numpy()


def _guided_filter(guide: np.ndarray, values: np.ndarray) -> np.ndarray:
    """He, Sun and Tang's: moves the edges of `values` to those of the guide, by a local linear model."""
    window = (2 * round(guide.shape[1] * _EDGE_REACH) + 1,) * 2
    guide = cv2.merge([guide] * values.shape[2])
    mean_guide = cv2.blur(guide, window)
    mean_values = cv2.blur(values, window)
    # values = a guide + b, where a = cov(guide, values) / (var(guide) + epsilon).
    variance = cv2.blur(guide * guide, window) - mean_guide**2
    a = (cv2.blur(guide * values, window) - mean_guide * mean_values) / (variance + _EDGE_VARIANCE)
    b = mean_values - a * mean_guide
    return cv2.blur(a, window) * guide + cv2.blur(b, window)
