"""Fits a line with the shared loop and saves it, alone or under torchrun."""

import sys
from pathlib import Path

import torch

from vision_chart_assoc.learning import loop
from vision_chart_assoc.learning.weights import save_weights


def fit_line(path):
    loop.start_workers()
    network, points = torch.nn.Linear(3, 1), torch.rand(32, 3)

    def batch_loss(step):
        chosen = points[step.share_of_epoch(len(points), 8)]
        return (network(chosen) - chosen[:, :1]).square().mean()

    loop.fit(network, batch_loss, loop.Schedule(40, 0.05))
    if loop.is_leader():
        save_weights(network, path)


if __name__ == "__main__":
    fit_line(Path(sys.argv[1]))
