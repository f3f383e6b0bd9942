"""The proposer as a segmenter under MaCVi's embedded rules: a static graph, one 768x384 input, INT8."""

import copy
import tempfile
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import nn
from torch.nn import functional

from vision_chart_assoc.detection.proposals import STRIDE, SURFACES, Surface
from vision_chart_assoc.learning import imagenet
from vision_chart_assoc.learning.export import export
from vision_chart_assoc.learning.horizon.proposer import Proposer, scale_pixels
from vision_chart_assoc.learning.horizon.quantising import quantise
from vision_chart_assoc.simulation.random_generator import RandomGenerator
from vision_chart_assoc.simulation.stills.frames import random_view, render_still
from vision_chart_assoc.simulation.stills.scenery import Scenery

SIZE = 768, 384
_MEAN = np.array(imagenet.MEAN, np.float32)
_DEVIATION = np.array(imagenet.DEVIATION, np.float32)
_SEED = 5_000_000
_FRAMES = 16


class _Segmenter(nn.Module):
    """(1, 3, 384, 768) normalised RGB to logits of the same size: obstacle, water, sky."""

    def __init__(self, proposer: Proposer) -> None:
        super().__init__()
        self.proposer = copy.deepcopy(proposer)
        # The first layer takes in the change of scale and of channel order, which then costs nothing.
        first = next(each for each in self.proposer.modules() if isinstance(each, nn.Conv2d))
        norm = next(each for each in self.proposer.modules() if isinstance(each, nn.BatchNorm2d))
        state = first.state_dict()
        statistics = norm.state_dict()
        # The scaled pixels that normalised inputs of 0 and 1 stand for.
        at_zero = scale_pixels(torch.tensor(_MEAN * 255))[:, None, None]
        at_one = scale_pixels(torch.tensor((_MEAN + _DEVIATION) * 255))[:, None, None]
        weight = state["weight"].flip(1)
        statistics["running_mean"] -= (weight * at_zero).sum(dim=(1, 2, 3))
        state["weight"].copy_(weight * (at_one - at_zero))

    def forward(self, image: torch.Tensor) -> torch.Tensor:
        logits = self.proposer.read(image)[:, SURFACES]
        obstacle = torch.maximum(logits[:, Surface.FIXED, None], logits[:, Surface.CRAFT, None])
        logits = torch.cat([obstacle, logits[:, Surface.WATER : Surface.SKY + 1]], dim=1)
        return functional.interpolate(logits, scale_factor=float(STRIDE), mode="bilinear")


def embedded_input(image: np.ndarray) -> np.ndarray:
    """From BGR bytes of any size."""
    rgb = cv2.resize(image, SIZE, interpolation=cv2.INTER_AREA)[..., ::-1].astype(np.float32) / 255
    return np.ascontiguousarray(((rgb - _MEAN) / _DEVIATION).transpose(2, 0, 1)[None])


def export_embedded(proposer: Proposer, path: Path) -> None:
    scenery = Scenery(RandomGenerator(_SEED))
    examples = [embedded_input(render_still(scenery, random_view(scenery.rng)).picture) for _ in range(_FRAMES)]
    with tempfile.TemporaryDirectory() as folder:
        fp32_path = Path(folder) / path.name
        export(_Segmenter(proposer), {"image": (torch.from_numpy(examples[0]), ())}, fp32_path)
        quantise(fp32_path, path, examples)
