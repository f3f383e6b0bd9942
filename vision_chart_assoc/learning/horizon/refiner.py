"""The network that takes a close look at each proposal: is it a mark, what is it like, and where are its edges?"""

from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional
from tqdm import tqdm

from vision_chart_assoc.detection.columns import Refinement
from vision_chart_assoc.detection.proposals import MARKS, decode_proposals
from vision_chart_assoc.detection.pyramid import PATCH_PX, Pyramid, patch_steps, to_patch
from vision_chart_assoc.geometry import boxes as box
from vision_chart_assoc.learning.horizon.crop_set import CropSet, recolour
from vision_chart_assoc.learning.horizon.layers import Residual, conv
from vision_chart_assoc.learning.horizon.proposer import Proposer
from vision_chart_assoc.learning.loop import Schedule, Step, fastest_precision, fit, to_device
from vision_chart_assoc.simulation.stills.crops import CLEAR_SHARE, HIDDEN_SHARE, LabelRow

_BATCH = 128
_SAME_OBJECT_IOU = 0.3
_OTHER_OBJECT_IOU = 0.1


class _ProposalRow:
    """The columns of the table that `collect_proposals` returns."""

    CROP = 0
    LABEL = 1
    """The row among the crop's marks, or -1 for a proposal that is no mark."""
    BOX = slice(2, 6)
    LOGIT = 6


class Refiner(nn.Module):
    """(N, 40, 40, 3) BGR bytes to the columns of `Refinement`."""

    def __init__(self) -> None:
        super().__init__()
        self.body = nn.Sequential(
            conv(3, 24, 2), conv(24, 24), conv(24, 48, 2), Residual(48), conv(48, 64, 2), Residual(64)
        )
        self.head = nn.Sequential(
            nn.Linear(64 * (PATCH_PX // 8) ** 2 + 4, 160),
            nn.LayerNorm(160),
            nn.ReLU(),
            nn.Linear(160, Refinement.COLUMNS),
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
        summary = torch.cat([features.flatten(1).float(), mean.flatten(1) * 4, contrast.flatten(1).log()], dim=1)
        # Half precision is too coarse for a box's edges.
        with torch.autocast(patches.device.type, enabled=False):
            return self.head(summary)


def collect_proposals(proposer: Proposer, crops: CropSet) -> np.ndarray:
    """A `_ProposalRow` for each proposal that is clearly a mark or clearly not."""
    rows = []
    for start in tqdm(range(0, len(crops), 50), "Collecting proposals", disable=None):
        indices = range(start, min(start + 50, len(crops)))
        (images,) = to_device(proposer, np.stack([crops.image(index) for index in indices]))
        with torch.no_grad(), fastest_precision(images.device):
            outputs = proposer(images).cpu().numpy()
        for index, output in zip(indices, outputs, strict=True):
            boxes, logits = decode_proposals(output[MARKS])
            labels = crops.marks[index]
            overlaps = box.iou(boxes[:, None], labels[:, LabelRow.BOX]) * (labels[:, LabelRow.SHOWN] >= HIDDEN_SHARE)
            best = overlaps.max(axis=1)
            match = overlaps.argmax(axis=1)
            is_mark = (best >= _SAME_OBJECT_IOU) & (labels[match, LabelRow.SHOWN] >= CLEAR_SHARE)
            table = np.column_stack([np.full(len(boxes), index), np.where(is_mark, match, -1), boxes, logits])
            rows.append(table[is_mark | (best < _OTHER_OBJECT_IOU)])
    return np.concatenate(rows)


def train_refiner(
    network: Refiner, crops: CropSet, proposals: np.ndarray, steps: int, checkpoint: Path, rate_share: float = 1.0
) -> list[float]:
    # Most proposals are faint and false. Half of each batch is marks, and the rest favours what fooled the proposer.
    marks = proposals[:, _ProposalRow.LABEL] >= 0
    weights = np.where(marks, 0, np.exp(2 * proposals[:, _ProposalRow.LOGIT].clip(max=-0.5)))
    shares = np.cumsum(marks / max(marks.sum(), 1) + weights / max(weights.sum(), 1e-9))

    def batch_loss(step: Step) -> torch.Tensor:
        chosen = proposals[shares.searchsorted(step.rng.uniform(0, shares[-1], _BATCH))]
        patches, *targets = to_device(network, *_batch(step.rng, crops, chosen))
        with fastest_precision(patches.device):
            output = network(patches)
        return _loss(output, *targets)

    return fit(network, batch_loss, Schedule(steps, 3e-3 * rate_share, 0.05), checkpoint)


def _batch(rng: np.random.Generator, crops: CropSet, chosen: np.ndarray) -> tuple[np.ndarray, ...]:
    """Patches, the true boxes as `to_patch` encodes them, the traits, and which are marks. Half are mirrored."""
    crop = chosen[:, _ProposalRow.CROP].astype(int)
    row = chosen[:, _ProposalRow.LABEL].astype(int)
    proposed = chosen[:, _ProposalRow.BOX]
    sizes = box.sizes(proposed)
    # Proposals on real pictures are less exact than those on the renders that the proposer learnt from.
    slack = rng.uniform(0, 1, (_BATCH, 1))
    centres = box.centres(proposed) + rng.normal(0, (0.06, 0.12), (_BATCH, 2)) * box.heights(proposed)[:, None] * slack
    boxes = box.from_centres(centres, sizes * np.exp(rng.normal(0, 0.28, (_BATCH, 1)) * slack))
    places = zip(crop, centres, patch_steps(boxes), strict=True)
    patches = np.stack([recolour(rng, Pyramid(crops.image(index)).patch(at, step, 0.0)) for index, at, step in places])
    labels = crops.marks[crop, row]
    is_mark = row >= 0
    true_boxes = to_patch(np.where(is_mark[:, None], labels[:, LabelRow.BOX], boxes), boxes)
    patches[::2] = patches[::2, :, ::-1].copy()
    true_boxes[::2, Refinement.OFFSET] *= (-1, 1)
    return patches, true_boxes.astype(np.float32), labels[:, LabelRow.TRAITS], is_mark


def _loss(output: torch.Tensor, true_boxes: torch.Tensor, traits: torch.Tensor, is_mark: torch.Tensor) -> torch.Tensor:
    cross_entropy = functional.binary_cross_entropy_with_logits
    loss = cross_entropy(output[:, Refinement.IS_MARK], is_mark.float())
    if not is_mark.any():
        return loss
    output = output[is_mark]
    true_boxes = true_boxes[is_mark]
    traits = traits[is_mark]

    log_size = output[:, Refinement.LOG_SIZE]
    true_log_size = true_boxes[:, Refinement.LOG_SIZE]
    size = log_size.clamp(max=2).exp()
    true_size = true_log_size.exp()
    offset = (output[:, Refinement.OFFSET] - true_boxes[:, Refinement.OFFSET]).abs()
    shared = torch.minimum((size + true_size) / 2 - offset, torch.minimum(size, true_size)).clamp(min=0).prod(dim=1)
    iou = shared / (size.prod(dim=1) + true_size.prod(dim=1) - shared)
    box_error = (offset / true_size).sum(dim=1) + (log_size - true_log_size).abs().sum(dim=1) / 2
    quality_loss = cross_entropy(output[:, Refinement.BOX_QUALITY], iou.detach())
    # A trait is 1 or -1, or 0 where it is unknown, which then has no weight.
    trait_loss = cross_entropy(output[:, Refinement.TRAITS], (traits + 1) / 2, weight=traits.abs())
    return loss + box_error.mean() + 1.5 * (1 - iou.mean()) + quality_loss + 0.5 * trait_loss
