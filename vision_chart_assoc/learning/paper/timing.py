"""The published network as something to time. Its weights are random, which cost the same as trained ones."""

import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch

from vision_chart_assoc.association.paper_model import fit_frame
from vision_chart_assoc.inference.runtime import Network, Runtime
from vision_chart_assoc.learning.paper.checkpoints import export_paper
from vision_chart_assoc.learning.paper.networks import Architecture, PaperNetwork


def published_forward_passes(
    image: np.ndarray, queries: int, threads: int, exported: bool
) -> dict[str, Callable[[], object]]:
    torch.set_num_threads(threads)
    network = PaperNetwork(Architecture()).eval()
    inputs = (
        fit_frame(image, network.architecture.frame_size)[None],
        np.full((1, queries, 2), 20, np.float32),
        np.zeros((1, 3), np.float32),
    )
    passes = {"PyTorch": torch.inference_mode()(lambda: network(*map(torch.from_numpy, inputs)))}
    if exported:
        with tempfile.TemporaryDirectory() as folder:
            export_paper(network, Path(folder))
            session = Network(Path(folder) / "paper.onnx", Runtime("cpu", threads))
        passes["ONNX Runtime"] = lambda: session(*inputs)
    return passes
