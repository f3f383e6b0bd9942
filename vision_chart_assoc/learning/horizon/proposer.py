"""The network that scans a horizon band for marks, craft, water and sky, and its loss."""

import copy
from pathlib import Path

import torch
from torch import nn
from torch.nn import functional

from vision_chart_assoc.detection.proposals import CRAFT, MARKS, STRIDE, SURFACES
from vision_chart_assoc.learning.horizon.crop_set import CropSet
from vision_chart_assoc.learning.horizon.layers import Residual, conv
from vision_chart_assoc.learning.loop import Schedule, Step, fit, to_device
from vision_chart_assoc.simulation.stills.crops import CLEAR_SHARE, HIDDEN_SHARE

MID_GREY, GREY_SPREAD = 115, 60


class Proposer(nn.Module):
    """(N, rows, columns, 3) BGR bytes to (N, 14, rows / 4, columns / 4), as `association.proposals` reads it."""

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(conv(3, 16, 2), conv(16, 24, 2), Residual(24))
        self.middle = nn.Sequential(conv(24, 48, 2), Residual(48))
        self.coarse = nn.Sequential(
            conv(48, 64, 2), Residual(64), Residual(64, 2), Residual(64), conv(64, 48, kernel=1)
        )
        self.merge_middle = conv(48, 24)
        self.merge_fine = conv(24, 24)
        self.head = nn.Conv2d(24, 5, 1)
        self.head.bias = nn.Parameter(torch.tensor([-4.5, 0.0, 0.0, 2.1, 2.9]))
        self.scene_middle, self.scene_fine = conv(48, 24), conv(24, 24, kernel=1)
        self.scene_head = nn.Conv2d(24, 9, 1)
        self.scene_head.bias = nn.Parameter(torch.tensor([-4.5, 0.0, 0.0, 3.0, 2.7, 0.0, 0.0, 0.0, -1.0]))
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def forward(self, band: torch.Tensor) -> torch.Tensor:
        return self.read(scale_pixels(band.permute(0, 3, 1, 2).float()))

    def read(self, scaled: torch.Tensor) -> torch.Tensor:
        fine = self.fine(scaled)
        middle = self.middle(fine)
        middle = middle + _doubled(self.coarse(middle))
        fine = self.merge_fine(fine + _doubled(self.merge_middle(middle)))
        scene = self.scene_fine(fine + _doubled(self.scene_middle(middle)))
        return torch.cat([self.head(fine), self.scene_head(scene)], dim=1)


def scale_pixels(pixels: torch.Tensor) -> torch.Tensor:
    return (pixels - MID_GREY) / GREY_SPREAD


def for_bgra(proposer: Proposer) -> Proposer:
    """A copy that takes a fourth channel, and ignores it."""
    wide = copy.deepcopy(proposer)
    first = next(each for each in wide.modules() if isinstance(each, nn.Conv2d))
    first.weight = nn.Parameter(functional.pad(first.weight.detach(), (0, 0, 0, 0, 0, 1)))
    return wide


def _doubled(features: torch.Tensor) -> torch.Tensor:
    return functional.interpolate(features, scale_factor=2.0)


def proposer_loss(
    output: torch.Tensor, marks: torch.Tensor, craft: torch.Tensor, segmentation: torch.Tensor
) -> torch.Tensor:
    shares, labelled = segmentation.permute(0, 3, 1, 2) / 255, segmentation.flatten(1).any(dim=1).bool()
    loss = _box_loss(output[:, MARKS], marks) + functional.cross_entropy(output[:, SURFACES], shares) * 1.5
    return loss + 0.35 * _box_loss(output[labelled, CRAFT], craft[labelled]) if labelled.any() else loss


def _box_loss(output: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
    """A focal loss on the cell that holds each object's centre, and a box loss on the cells round it."""
    count, _, rows, columns = output.shape
    centre = (labels[..., :2] + labels[..., 2:4]) / 2
    size = (labels[..., 2:4] - labels[..., :2]).clamp(min=1)
    clear, doubtful = labels[..., 4] >= CLEAR_SHARE, labels[..., 4] >= HIDDEN_SHARE
    cell = (centre / STRIDE).floor()
    spread = (size * 0.17 / STRIDE).clamp(min=0.55)
    xs, ys = torch.arange(columns, device=output.device), torch.arange(rows, device=output.device)
    across = torch.exp(-0.5 * ((xs - cell[..., :1]) / spread[..., :1]) ** 2) * doubtful[..., None]
    down = torch.exp(-0.5 * ((ys - cell[..., 1:]) / spread[..., 1:]) ** 2)
    nearness, owner = (down[..., None] * across[:, :, None]).max(dim=1)
    image = torch.arange(count, device=output.device)[:, None, None]
    wanted = clear[image, owner]

    logit, peak = output[:, 0], (nearness > 0.9999) & wanted
    chance = logit.sigmoid()
    missed = (1 - chance) ** 2 * functional.softplus(-logit) * peak
    invented = chance**2 * functional.softplus(logit) * (1 - nearness) ** 4

    near, row, column = torch.nonzero((nearness > 0.25) & wanted, as_tuple=True)
    mark, guess = owner[near, row, column], output[near, 1:, row, column]
    guessed_centre = (torch.stack([column, row], dim=-1) + 0.5 + guess[:, :2]) * STRIDE
    error = 2 * (guessed_centre - centre[near, mark]).abs() / size[near, mark].clamp(min=3)
    error = (error + (guess[:, 2:] - size[near, mark].log()).abs()).sum(dim=-1)
    weight = nearness[near, row, column] / spread[near, mark].prod(dim=-1).sqrt()
    return (missed + invented).sum() / peak.sum().clamp(min=1) + (error * weight).sum() / weight.sum().clamp(min=1)


def train_proposer(
    network: Proposer, crops: CropSet, steps: int, checkpoint: Path, rate_share: float = 1.0
) -> list[float]:
    def batch_loss(step: Step) -> torch.Tensor:
        images, *labels = to_device(network, *crops.batch(step.rng, 32))
        return proposer_loss(network(images), *labels)

    return fit(network, batch_loss, Schedule(steps, 4e-3 * rate_share), checkpoint)
