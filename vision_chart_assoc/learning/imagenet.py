"""The input that networks pretrained on ImageNet expect."""

import torch

MEAN = (0.485, 0.456, 0.406)
DEVIATION = (0.229, 0.224, 0.225)
"""For red, green and blue."""


def normalised(images: torch.Tensor) -> torch.Tensor:
    """(N, rows, columns, 3) BGR bytes to (N, 3, rows, columns) RGB."""
    mean, deviation = (torch.tensor(each, device=images.device) for each in (MEAN, DEVIATION))
    return ((images.flip(-1) / 255 - mean) / deviation).permute(0, 3, 1, 2)
