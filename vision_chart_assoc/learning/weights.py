"""Files of PyTorch weights."""

import argparse
from pathlib import Path

import torch
from torch import nn

from vision_chart_assoc.util.errors import InputError
from vision_chart_assoc.util.files import replacing

WEIGHTS = "weights.pt"
"""In a model folder, for further training and for exporting again."""


def read_state(path: Path) -> dict[str, torch.Tensor]:
    """Weights only: a file that would run code is refused."""
    try:
        with torch.serialization.safe_globals([argparse.Namespace]):
            content = torch.load(path, map_location="cpu", weights_only=True)
        return {name.removeprefix("module."): value for name, value in content.get("model", content).items()}
    except FileNotFoundError:
        raise
    except Exception as error:  # A damaged file fails in torch, pickle or zipfile, each in its own way.
        raise InputError(
            f"{path} is not a PyTorch file of plain weights. One that holds code is not loaded."
        ) from error


def load_weights(network: nn.Module, state: dict[str, torch.Tensor], source: Path) -> None:
    for name, wanted in network.state_dict().items():
        if getattr(state.get(name), "shape", None) != wanted.shape:
            raise InputError(
                f"{source} is not a {type(network).__name__}: its {name} is missing, or is not {tuple(wanted.shape)}."
            )
    network.load_state_dict(state, strict=False)


def save_weights(network: nn.Module, path: Path) -> None:
    # Through a file object, since torch would otherwise put the scratch file's name inside.
    with replacing(path) as scratch, scratch.open("wb") as file:
        torch.save({name: value.cpu() for name, value in network.state_dict().items()}, file)
