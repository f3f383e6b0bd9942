"""The network that takes a close look at each proposal: is it a mark, what is it like, and where are its edges?"""

from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional
from tqdm import tqdm

from vision_chart_assoc.detection.appearance import TRAITS
from vision_chart_assoc.detection.proposals import MARKS, decode_proposals
from vision_chart_assoc.detection.pyramid import PATCH_PX, Pyramid, patch_steps, to_patch
from vision_chart_assoc.geometry import boxes as box
from vision_chart_assoc.learning.horizon.crop_set import CropSet, recolour
from vision_chart_assoc.learning.horizon.layers import Residual, conv
from vision_chart_assoc.learning.horizon.proposer import Proposer
from vision_chart_assoc.learning.loop import Schedule, Step, fit, to_device
from vision_chart_assoc.simulation.stills.crops import CLEAR_SHARE, HIDDEN_SHARE

_BATCH = 128
_SAME_OBJECT_IOU, _OTHER_OBJECT_IOU = 0.3, 0.1


class Refiner(nn.Module):
    """(N, 40, 40, 3) BGR bytes to a box as `to_patch` states it, then logits: a mark, the box's IoU, and TRAITS."""

    def __init__(self) -> None:
        super().__init__()
        self.body = nn.Sequential(
            conv(3, 24, 2), conv(24, 24), conv(24, 48, 2), Residual(48), conv(48, 64, 2), Residual(64)
        )
        self.head = nn.Sequential(
            nn.Linear(64 * (PATCH_PX // 8) ** 2 + 4, 160), nn.LayerNorm(160), nn.ReLU(), nn.Linear(160, 6 + len(TRAITS))
        )
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def forward(self, patches: torch.Tensor) -> torch.Tensor:
        # By whole rows, since ONNX Runtime is slow to broadcast over three channels.
        rows = patches.flatten(2).float() / 255
        mean = rows.mean(dim=1).unflatten(1, (PATCH_PX, 3)).mean(dim=1)
        rows = rows - mean.repeat(1, PATCH_PX)[:, None]
        # Dividing by the contrast makes a faint mark in haze look like a bold one.
        contrast = (rows * rows).mean(dim=(1, 2), keepdim=True).sqrt() + 0.02
        features = self.body((rows / contrast).unflatten(2, (PATCH_PX, 3)).permute(0, 3, 1, 2))
        return self.head(torch.cat([features.flatten(1), mean.flatten(1) * 4, contrast.flatten(1).log()], dim=1))


def collect_proposals(proposer: Proposer, crops: CropSet) -> np.ndarray:
    """A row for each proposal that is clearly a mark or clearly not: crop, label row (-1 for none), box, logit."""
    rows = []
    for start in tqdm(range(0, len(crops), 50), "Collecting proposals", disable=None):
        indices = range(start, min(start + 50, len(crops)))
        with torch.no_grad():
            outputs = proposer(*to_device(proposer, np.stack([crops.image(index) for index in indices]))).cpu().numpy()
        for index, output in zip(indices, outputs, strict=True):
            (boxes, logits), labels = decode_proposals(output[MARKS]), crops.marks[index]
            overlaps = box.iou(boxes[:, None], labels[:, :4]) * (labels[:, 4] >= HIDDEN_SHARE)
            best, match = overlaps.max(axis=1), overlaps.argmax(axis=1)
            is_mark = (best >= _SAME_OBJECT_IOU) & (labels[match, 4] >= CLEAR_SHARE)
            table = np.column_stack([np.full(len(boxes), index), np.where(is_mark, match, -1), boxes, logits])
            rows.append(table[is_mark | (best < _OTHER_OBJECT_IOU)])
    return np.concatenate(rows)


def train_refiner(
    network: Refiner, crops: CropSet, proposals: np.ndarray, steps: int, checkpoint: Path, rate_share: float = 1.0
) -> list[float]:
    # Most proposals are faint and false. Half of each batch is marks, and the rest favours what fooled the proposer.
    marks = proposals[:, 1] >= 0
    weights = np.where(marks, 0, np.exp(2 * proposals[:, 6].clip(max=-0.5)))
    shares = np.cumsum(marks / max(marks.sum(), 1) + weights / max(weights.sum(), 1e-9))

    def batch_loss(step: Step) -> torch.Tensor:
        chosen = proposals[shares.searchsorted(step.rng.uniform(0, shares[-1], _BATCH)), :6]
        patches, targets, is_mark = to_device(network, *_batch(step.rng, crops, chosen))
        return _loss(network(patches), targets, is_mark)

    return fit(network, batch_loss, Schedule(steps, 3e-3 * rate_share, 0.05), checkpoint)


def _batch(rng: np.random.Generator, crops: CropSet, chosen: np.ndarray) -> tuple[np.ndarray, ...]:
    crop, row, sizes = chosen[:, 0].astype(int), chosen[:, 1].astype(int), box.sizes(chosen[:, 2:])
    # Proposals on real pictures are less exact than those on the renders that the proposer learnt from.
    slack = rng.uniform(0, 1, (_BATCH, 1))
    centres = box.centres(chosen[:, 2:]) + rng.normal(0, (0.06, 0.12), (_BATCH, 2)) * sizes[:, 1:] * slack
    boxes = box.from_centres(centres, sizes * np.exp(rng.normal(0, 0.28, (_BATCH, 1)) * slack))
    places = zip(crop, centres, patch_steps(boxes), strict=True)
    patches = np.stack([recolour(rng, Pyramid(crops.image(index)).patch(at, step, 0.0)) for index, at, step in places])
    labels, is_mark = crops.marks[crop, row], row >= 0
    stated = to_patch(np.where(is_mark[:, None], labels[:, :4], boxes), boxes)
    patches[::2] = patches[::2, :, ::-1].copy()
    stated[::2, 0] *= -1
    return patches, np.column_stack([stated, labels[:, 5:]]).astype(np.float32), is_mark


def _loss(output: torch.Tensor, targets: torch.Tensor, is_mark: torch.Tensor) -> torch.Tensor:
    logistic = functional.binary_cross_entropy_with_logits
    loss = logistic(output[:, 4], is_mark.float())
    if not is_mark.any():
        return loss
    output, targets = output[is_mark], targets[is_mark]
    size, true_size = output[:, 2:4].clamp(max=2).exp(), targets[:, 2:4].exp()
    offset = (output[:, :2] - targets[:, :2]).abs()
    shared = torch.minimum((size + true_size) / 2 - offset, torch.minimum(size, true_size)).clamp(min=0).prod(dim=1)
    iou = shared / (size.prod(dim=1) + true_size.prod(dim=1) - shared)
    error = (offset / true_size).sum(dim=1) + (output[:, 2:4] - targets[:, 2:4]).abs().sum(dim=1) / 2
    looks = logistic(output[:, 6:], (targets[:, 4:] + 1) / 2, weight=targets[:, 4:].abs())
    return loss + error.mean() + 1.5 * (1 - iou.mean()) + logistic(output[:, 5], iou.detach()) + 0.5 * looks
