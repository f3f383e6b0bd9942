"""The network that scans a horizon band for marks, craft, water and sky, and its loss."""

import copy
from pathlib import Path

import torch
from torch import nn
from torch.nn import functional

from vision_chart_assoc.detection.proposals import CRAFT, MARKS, STRIDE, SURFACES, Head
from vision_chart_assoc.learning.horizon.crop_set import CropSet
from vision_chart_assoc.learning.horizon.layers import Residual, conv
from vision_chart_assoc.learning.loop import Schedule, Step, fastest_precision, fit, to_device
from vision_chart_assoc.simulation.stills.crops import CLEAR_SHARE, HIDDEN_SHARE, LabelRow

MID_GREY = 115
GREY_SPREAD = 60


class Proposer(nn.Module):
    """(N, rows, columns, 3) BGR bytes to (N, 14, rows / 4, columns / 4), as `detection.proposals` reads it."""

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
        self.scene_middle = conv(48, 24)
        self.scene_fine = conv(24, 24, kernel=1)
        self.scene_head = nn.Conv2d(24, 9, 1)
        self.scene_head.bias = nn.Parameter(torch.tensor([-4.5, 0.0, 0.0, 3.0, 2.7, 0.0, 0.0, 0.0, -1.0]))
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def forward(self, band: torch.Tensor) -> torch.Tensor:
        return self.read(scale_pixels(band.permute(0, 3, 1, 2).float()))

    def read(self, scaled: torch.Tensor) -> torch.Tensor:
        fine = self.fine(scaled)
        middle = self.middle(fine)
        middle = middle + _upsampled(self.coarse(middle))
        fine = self.merge_fine(fine + _upsampled(self.merge_middle(middle)))
        scene = self.scene_fine(fine + _upsampled(self.scene_middle(middle)))
        # Half precision is too coarse for a box's size.
        with torch.autocast(scaled.device.type, enabled=False):
            return torch.cat([self.head(fine.float()), self.scene_head(scene.float())], dim=1)


def scale_pixels(pixels: torch.Tensor) -> torch.Tensor:
    return (pixels - MID_GREY) / GREY_SPREAD


def for_bgra(proposer: Proposer) -> Proposer:
    """A copy that takes a fourth channel, and ignores it."""
    wide = copy.deepcopy(proposer)
    first = next(each for each in wide.modules() if isinstance(each, nn.Conv2d))
    first.weight = nn.Parameter(functional.pad(first.weight.detach(), (0, 0, 0, 0, 0, 1)))
    return wide


def _upsampled(features: torch.Tensor) -> torch.Tensor:
    return functional.interpolate(features, scale_factor=2.0)


def proposer_loss(
    output: torch.Tensor, marks: torch.Tensor, craft: torch.Tensor, segmentation: torch.Tensor
) -> torch.Tensor:
    labelled = segmentation.flatten(1).any(dim=1).bool()
    loss = _box_loss(output[:, MARKS], marks) + surface_loss(output[:, SURFACES], segmentation) * 1.5
    if labelled.any():
        loss = loss + 0.35 * _box_loss(output[labelled, CRAFT], craft[labelled])
    return loss


def surface_loss(logits: torch.Tensor, segmentation: torch.Tensor) -> torch.Tensor:
    return functional.cross_entropy(logits, segmentation.permute(0, 3, 1, 2) / 255)


def _box_loss(output: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
    """A focal loss on the cell that holds each object's centre, and a box loss on the cells round it."""
    count, _, rows, columns = output.shape
    top_left = labels[..., LabelRow.TOP_LEFT]
    bottom_right = labels[..., LabelRow.BOTTOM_RIGHT]
    centre = (top_left + bottom_right) / 2
    size = (bottom_right - top_left).clamp(min=1)
    clear = labels[..., LabelRow.SHOWN] >= CLEAR_SHARE
    present = labels[..., LabelRow.SHOWN] >= HIDDEN_SHARE

    # As in CenterNet, the target is a Gaussian round each centre. `owner` is the label that is highest at each cell.
    cell_x, cell_y = (centre / STRIDE).floor().split(1, dim=-1)
    sigma = (size * 0.17 / STRIDE).clamp(min=0.55)
    sigma_x, sigma_y = sigma.split(1, dim=-1)
    xs = torch.arange(columns, device=output.device)
    ys = torch.arange(rows, device=output.device)
    across = torch.exp(-0.5 * ((xs - cell_x) / sigma_x) ** 2) * present[..., None]
    down = torch.exp(-0.5 * ((ys - cell_y) / sigma_y) ** 2)
    heatmap, owner = (down[..., None] * across[:, :, None]).max(dim=1)
    wanted = clear[torch.arange(count, device=output.device)[:, None, None], owner]

    # -(1 - p)^2 log(p) at a peak, and -(1 - heatmap)^4 p^2 log(1 - p) elsewhere.
    logit = output[:, Head.LOGIT]
    peak = (heatmap > 0.9999) & wanted
    probability = logit.sigmoid()
    positive = (1 - probability) ** 2 * functional.softplus(-logit) * peak
    negative = probability**2 * functional.softplus(logit) * (1 - heatmap) ** 4
    focal_loss = (positive + negative).sum() / peak.sum().clamp(min=1)

    image, row, column = torch.nonzero((heatmap > 0.25) & wanted, as_tuple=True)
    label = owner[image, row, column]
    predicted = output[image, :, row, column]
    predicted_centre = (torch.stack([column, row], dim=-1) + 0.5 + predicted[:, Head.OFFSET]) * STRIDE
    centre_error = 2 * (predicted_centre - centre[image, label]).abs() / size[image, label].clamp(min=3)
    size_error = (predicted[:, Head.LOG_SIZE] - size[image, label].log()).abs()
    error = (centre_error + size_error).sum(dim=-1)
    weight = heatmap[image, row, column] / sigma[image, label].prod(dim=-1).sqrt()
    return focal_loss + (error * weight).sum() / weight.sum().clamp(min=1)


def train_proposer(
    network: Proposer, crops: CropSet, steps: int, checkpoint: Path, rate_share: float = 1.0
) -> list[float]:
    def batch_loss(step: Step) -> torch.Tensor:
        images, *labels = to_device(network, *crops.batch(step.rng, 32))
        with fastest_precision(images.device):
            output = network(images)
        return proposer_loss(output, *labels)

    return fit(network, batch_loss, Schedule(steps, 4e-3 * rate_share), checkpoint)
