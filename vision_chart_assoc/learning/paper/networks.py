"""QueryMLP and the fusion DETR, as published. The names of the parts are those in the released checkpoints."""

import itertools
from collections import OrderedDict
from dataclasses import dataclass

import torch
from torch import nn
from torchvision.models import resnet50
from torchvision.ops import FrozenBatchNorm2d

from vision_chart_assoc.learning.horizon.layers import conv
from vision_chart_assoc.learning.paper.transformer import Transformer

LOGIT = 0
BOX = slice(1, 5)
"""The columns of the DETR's answer to a query."""
CENTRE = slice(0, 2)
SIZE = slice(2, 4)
"""The columns of a box, in shares of the frame."""


class PublishedQueryMlp(nn.Module):
    """(N, 2) distance and bearing and (N, 3) ATON `imu` columns, to the waterline point in shares of the frame."""

    def __init__(self) -> None:
        super().__init__()
        hidden = [(nn.Linear(inputs, 128), nn.BatchNorm1d(128), nn.ReLU(), nn.Dropout(0.2)) for inputs in (6, 128, 128)]
        self.net = nn.Sequential(*(part for layer in hidden for part in layer), nn.Linear(128, 2), nn.Sigmoid())

    def forward(self, queries: torch.Tensor, imu: torch.Tensor) -> torch.Tensor:
        distance_m, bearing_deg = queries.unbind(1)
        roll_deg, pitch_deg, heading_deg = imu.unbind(1)
        km = distance_m / 1000
        inverse_km = (1 / km.clamp(min=0.001)).clamp(0.0, 10.0)
        features = [km, inverse_km, bearing_deg / 180, roll_deg / 10, pitch_deg / 10, heading_deg / 180]
        return self.net(torch.stack(features, dim=1))


@dataclass(frozen=True)
class Architecture:
    baseline: bool = False
    """Queries are distance and bearing alone."""
    reduced: bool = False
    """A small network of the same form, on frames of half the size, that a CPU can train. Not the published one."""

    @property
    def frame_size(self) -> tuple[int, int]:
        return (480, 270) if self.reduced else (960, 540)


class _Mlp(nn.Module):
    def __init__(self, *widths: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList(nn.Linear(a, b) for a, b in itertools.pairwise(widths))

    def forward(self, values: torch.Tensor) -> torch.Tensor:
        for index, layer in enumerate(self.layers):
            values = layer(values.relu() if index else values)
        return values


class Detr(nn.Module):
    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        if architecture.reduced:
            body: nn.Module = nn.Sequential(
                conv(3, 16, 2), conv(16, 24, 2), conv(24, 48, 2), conv(48, 64, 2), conv(64, 64)
            )
            channels = 64
            width = 64
            self.transformer = Transformer(width, 4, 128, (1, 3), 0.0)
        else:
            body = nn.Sequential(OrderedDict(list(resnet50(norm_layer=FrozenBatchNorm2d).named_children())[:-2]))
            for name, parameter in body.named_parameters():
                parameter.requires_grad = name.startswith(("layer2", "layer3", "layer4"))
            channels = 2048
            width = 256
            self.transformer = Transformer(width, 8, 2048, (6, 6), 0.1)
        self.backbone = nn.Sequential(nn.Sequential(OrderedDict(body=body)))
        self.input_proj = nn.Conv2d(channels, width, 1)
        self.query_embed = _Mlp(2 if architecture.baseline else 4, 128, 128, width)
        self.class_embed = nn.Linear(width, 1)
        self.bbox_embed = _Mlp(width, width, width, 4)

    def forward(self, images: torch.Tensor, queries: torch.Tensor, real: torch.Tensor | None) -> torch.Tensor:
        """(layers, batch, queries, 5): a logit, then centre and size in shares of the frame."""
        states = self.transformer(self.input_proj(self.backbone(images)), self.query_embed(queries), real)
        return torch.cat([self.class_embed(states), self.bbox_embed(states).sigmoid()], dim=-1).float()


class PaperNetwork(nn.Module):
    """Both together: BGR bytes, distances and bearings, and `imu` rows in; the last layer's answer out."""

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        self.architecture = architecture
        self.detr = Detr(architecture)
        self.query_mlp = None if architecture.baseline else PublishedQueryMlp()

    def forward(
        self, frames: torch.Tensor, queries: torch.Tensor, imu: torch.Tensor, real: torch.Tensor | None = None
    ) -> torch.Tensor:
        return self.all_layers(frames, queries, self.priors(queries, imu), real)[-1]

    def priors(self, queries: torch.Tensor, imu: torch.Tensor) -> torch.Tensor | None:
        if self.query_mlp is None:
            return None
        rows = imu[:, None].expand(-1, queries.shape[1], -1)
        return self.query_mlp(queries.flatten(0, 1), rows.flatten(0, 1)).unflatten(0, queries.shape[:2])

    def all_layers(
        self, frames: torch.Tensor, queries: torch.Tensor, priors: torch.Tensor | None, real: torch.Tensor | None
    ) -> torch.Tensor:
        distance_m, bearing_deg = queries.split(1, dim=-1)
        scaled = [distance_m / 1000, bearing_deg / 180]
        images = frames.permute(0, 3, 1, 2).flip(1).float() / 255
        return self.detr(images, torch.cat(scaled if priors is None else [*scaled, priors], dim=-1), real)

    def train(self, mode: bool = True) -> "PaperNetwork":
        """QueryMLP's statistics and dropout stay fixed: a batch of frames has too few marks for them."""
        super().train(mode)
        if self.query_mlp:
            self.query_mlp.eval()
        return self
