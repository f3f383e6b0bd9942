"""The network that looks at a whole frame, small, and tells water from sky and obstacles.

A band is too narrow to tell a bank from its reflection, or a deck from the sea.
"""

from pathlib import Path

import cv2
import numpy as np
import timm
import torch
from torch import nn
from torch.nn import functional

from vision_chart_assoc.detection.proposals import Surface
from vision_chart_assoc.learning.horizon.crop_set import CropSet
from vision_chart_assoc.learning.horizon.layers import Residual, conv
from vision_chart_assoc.learning.horizon.proposer import surface_loss
from vision_chart_assoc.learning.imagenet import normalised
from vision_chart_assoc.learning.loop import Schedule, Step, fit, to_device

BACKBONE = "mobilenetv3_large_100.ra_in1k"
_STAGES = 5
"""Down to a sixteenth. The rest would triple its size."""
_BATCH = 16
_WIDE_LENS_SHARE = 0.6


class Segmenter(nn.Module):
    """(N, rows, columns, 3) BGR bytes to (N, Surface, rows / 4, columns / 4) logits."""

    def __init__(self, pretrained: bool = False) -> None:
        super().__init__()
        self.backbone = timm.create_model(BACKBONE, pretrained, features_only=True, out_indices=(1, 2, 3))
        self.backbone.blocks = self.backbone.blocks[:_STAGES]  # type: ignore[index]
        self.context = nn.Sequential(conv(112, 64, kernel=1), Residual(64, 2), Residual(64, 4), conv(64, 40, kernel=1))
        self.merge_middle = conv(40, 24)
        self.merge_fine = conv(24, 16)
        self.head = nn.Conv2d(16, len(Surface), 1)
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def forward(self, view: torch.Tensor) -> torch.Tensor:
        fine, middle, coarse = self.backbone(normalised(view))
        middle = self.merge_middle(middle + _upsampled(self.context(coarse)))
        return self.head(self.merge_fine(fine + _upsampled(middle)))


def _upsampled(features: torch.Tensor) -> torch.Tensor:
    return functional.interpolate(features, scale_factor=2.0, mode="bilinear")


def _through_wide_lens(rng: np.random.Generator, image: np.ndarray, shares: np.ndarray) -> tuple[np.ndarray, ...]:
    """A wide lens that looks down bends the waves into arcs, and darkens the corners. Rendered waves all lie level."""
    bend = rng.uniform(-0.1, 0.35)
    bend_below = rng.uniform(0, 0.6)
    tilt = rng.normal(0, 0.12)
    middle = rng.uniform(-0.3, 0.3)
    vignette = rng.uniform(0, 0.45)

    def warped(picture: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        rows, columns = picture.shape[:2]
        x, y = np.meshgrid(np.linspace(-1, 1, columns), np.linspace(-1, 1, rows))
        drop = (bend + bend_below * (y + 1) / 2) * (x - middle) ** 2 + tilt * x - bend * 0.7
        source = np.dstack([(x + 1) * (columns - 1), (y - drop + 1) * (rows - 1)]).astype(np.float32) / 2
        return cv2.remap(
            picture, source[..., 0], source[..., 1], cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE
        ), x**2 + y**2

    image, radius2 = warped(image)
    return image * (1 - vignette * radius2 / 2)[..., None], warped(shares)[0]


def train_segmenter(network: Segmenter, views: CropSet, steps: int, checkpoint: Path) -> list[float]:
    def batch_loss(step: Step) -> torch.Tensor:
        images, _, _, segmentations = views.batch(step.rng, _BATCH)
        for row in np.flatnonzero(step.rng.random(_BATCH) < _WIDE_LENS_SHARE):
            images[row], segmentations[row] = _through_wide_lens(step.rng, images[row], segmentations[row])
        pixels, shares = to_device(network, images, segmentations)
        return surface_loss(network(pixels), shares)

    # The backbone moves slowly, so that it keeps what it knows of real things.
    return fit(network, batch_loss, Schedule(steps, 3e-3, slower={"backbone": 0.1}), checkpoint)
