"""The published network as something to time."""

from collections.abc import Callable

import numpy as np
import torch

from vision_chart_assoc.association.paper_model import fit_frame
from vision_chart_assoc.learning.paper.networks import Architecture, PaperNetwork


def published_forward_pass(image: np.ndarray, queries: int, threads: int) -> Callable[[], object]:
    """With random weights, which cost the same as trained ones."""
    torch.set_num_threads(threads)
    network = PaperNetwork(Architecture()).eval()
    frame = torch.from_numpy(fit_frame(image, network.architecture.frame_size)[None])
    return torch.inference_mode()(lambda: network(frame, torch.full((1, queries, 2), 20.0), torch.zeros(1, 3)))
