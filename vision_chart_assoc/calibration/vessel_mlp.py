"""Fitting a vessel's QueryMLP: the small, bounded correction to what its camera geometry says."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import nn

from vision_chart_assoc.association.projection import QUERY_MLP_FORMAT, QueryMlp, calibration, project, query_mlp_inputs
from vision_chart_assoc.association.queries import Queries
from vision_chart_assoc.evaluation.metrics import PixelErrors
from vision_chart_assoc.geometry.attitude import wrap
from vision_chart_assoc.geometry.view import View
from vision_chart_assoc.learning import loop
from vision_chart_assoc.learning.export import export

BOUND_RAD = math.radians(4)
_FADE_SHARE = 0.15
"""Of an input's training range: this far outside it, the correction has fallen to a third."""
_STEPS = 2500
_RUNS = 20


@dataclass(frozen=True)
class Sightings:
    """The marks known in one frame, and the pixels of their waterlines."""

    view: View
    queries: Queries
    pixels: np.ndarray


class VesselMlp(nn.Module):
    low: torch.Tensor
    span: torch.Tensor

    def __init__(self, inputs: np.ndarray) -> None:
        super().__init__()
        low, high = np.percentile(inputs, [0.2, 99.8], axis=0)
        slack = np.maximum(0.02 - (high - low), 0) / 2
        self.register_buffer("low", torch.tensor(low - slack, dtype=torch.float32))
        self.register_buffer("span", torch.tensor(high - low + 2 * slack, dtype=torch.float32))
        last = nn.Linear(32, 2)
        nn.init.zeros_(last.weight)
        nn.init.zeros_(last.bias)
        self.net = nn.Sequential(nn.Linear(4, 32), nn.SiLU(), nn.Linear(32, 32), nn.SiLU(), last)

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        place = (inputs - self.low) / self.span
        inside = place.clamp(0.0, 1.0)
        fade = torch.exp(-(((place - inside) / _FADE_SHARE) ** 2).sum(dim=1, keepdim=True))
        return BOUND_RAD * torch.tanh(self.net(inside * 4 - 2)) * fade


def hold_out(frames: Sequence[Sightings]) -> tuple[list[Sightings], list[Sightings]]:
    """Four fifths and a fifth, in runs, since neighbouring frames share their errors."""
    fitted, held = [], []
    for index, frame in enumerate(frames):
        run = index * _RUNS // len(frames)
        if run % 5 == 2:
            held.append(frame)
        else:
            fitted.append(frame)
    return fitted, held


def fit_vessel_mlp(frames: Sequence[Sightings], path: Path) -> None:
    """Every frame must be from the same camera and mount."""
    torch.manual_seed(0)
    inputs = np.concatenate(
        [
            query_mlp_inputs(each.view, each.queries.bearing_rad, each.view.waterline_slope(each.queries.range_m))
            for each in frames
        ]
    )
    residuals = np.concatenate([angular_residuals(each) for each in frames]).astype(np.float32)
    # A near mark's residual is mostly error in its position, which says nothing about the camera.
    range_m = np.concatenate([each.queries.range_m for each in frames])
    weights = (1 / np.hypot(1, 150 / range_m)).astype(np.float32)
    network = VesselMlp(inputs)
    x, y, weight = loop.to_device(network, inputs, residuals, weights[:, None])

    def batch_loss(step: loop.Step) -> torch.Tensor:
        chosen = step.rng.integers(len(x), size=256)
        error = (network(x[chosen]) - y[chosen]) / 0.01
        # Charbonnier's loss is close to the absolute error, so it follows the median, and wrong labels do not pull it.
        return (torch.sqrt(error**2 + 0.01) * weight[chosen]).mean()

    loop.fit(network, batch_loss, loop.Schedule(_STEPS, 5e-3, weight_decay=0.2))
    metadata = {"query_mlp_format": QUERY_MLP_FORMAT, "calibration": json.dumps(calibration(frames[0].view))}
    export(network, {"queries": (x[:5], (0,))}, path, metadata)


def angular_residuals(frame: Sightings, query_mlp: QueryMlp | None = None) -> np.ndarray:
    """Bearing and slope: what was seen less what was expected."""
    bearing_rad, slope = frame.view.directions(frame.pixels)
    prior = project(frame.view, frame.queries, query_mlp)
    return np.column_stack([wrap(bearing_rad - prior.bearing_rad), slope - prior.slope])


def pixel_errors(frames: Sequence[Sightings], query_mlp: QueryMlp | None = None) -> PixelErrors:
    return PixelErrors.of(
        np.concatenate([project(each.view, each.queries, query_mlp).pixels - each.pixels for each in frames])
    )
