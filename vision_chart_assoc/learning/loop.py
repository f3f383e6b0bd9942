"""The training loop that every network shares."""

import atexit
import copy
import math
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch
from matplotlib.figure import Figure
from torch import distributed, nn
from torch.nn.parallel import DistributedDataParallel
from tqdm import tqdm

from vision_chart_assoc.util.errors import InputError
from vision_chart_assoc.util.files import replacing

_CHECKPOINT_STEPS = 250


def warm_cosine(done: float) -> float:
    return min(done / 0.04, cosine(done))


def cosine(done: float) -> float:
    return (1 + math.cos(math.pi * done)) / 2


@dataclass(frozen=True)
class Schedule:
    steps: int
    learning_rate: float
    weight_decay: float = 0.03
    shape: Callable[[float], float] = warm_cosine
    """The share of the learning rate, by the share of the steps done."""
    clip: float = 5.0
    decay_biases: bool = False
    slower: dict[str, float] = field(default_factory=dict)
    """The share of the learning rate for the parameters whose names start so."""
    mixed_precision: bool = False


@dataclass(frozen=True)
class Validation:
    """Training ends with the weights that had the highest score, and stops early after `patience` worse ones."""

    score: Callable[[], float]
    every_steps: int
    patience: float = math.inf


@dataclass(frozen=True)
class Step:
    index: int
    rng: np.random.Generator
    rank: int
    workers: int

    def share_of_epoch(self, count: int, batch: int) -> np.ndarray:
        """This worker's part of the batch, in a pass without repeats over `count` samples."""
        epoch, position = divmod(self.index, steps_per_epoch(count, batch))
        chosen = np.random.default_rng(epoch).permutation(count)[position * batch : (position + 1) * batch]
        return chosen[self.rank % len(chosen) :: self.workers]


class _Objective(nn.Module):
    """A network with its loss. DistributedDataParallel only averages gradients that come through its own `forward`."""

    def __init__(self, network: nn.Module, batch_loss: Callable[[Step], torch.Tensor]) -> None:
        super().__init__()
        self.network = network
        self._batch_loss = batch_loss

    def forward(self, step: Step) -> torch.Tensor:
        return self._batch_loss(step)


def steps_per_epoch(count: int, batch: int) -> int:
    return max(1, count // batch)


def start_workers() -> torch.device:
    """Joins the other processes if torchrun started this one, and returns the device to train on."""
    local_rank = int(os.environ.get("LOCAL_RANK", 0))
    device = torch.device("cuda", local_rank) if torch.cuda.is_available() else torch.device("cpu")
    if int(os.environ.get("WORLD_SIZE", 1)) > 1 and not distributed.is_initialized():
        if device.type == "cuda":
            torch.cuda.set_device(device)
        distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
        # Otherwise its threads outlive the interpreter, and a worker that has finished may abort.
        atexit.register(distributed.destroy_process_group)
    torch.manual_seed(0)
    return device


def fastest_precision(device: torch.device) -> torch.autocast:
    """bfloat16, where the device has instructions for it. Without them it is many times slower than fp32."""
    if device.type == "cuda":
        is_fast = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        is_fast = torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(device.type, torch.bfloat16, enabled=is_fast)


def is_leader() -> bool:
    """Only this process writes files."""
    return not distributed.is_initialized() or distributed.get_rank() == 0


def fit(
    network: nn.Module,
    batch_loss: Callable[[Step], torch.Tensor],
    schedule: Schedule,
    checkpoint: Path | None = None,
    validation: Validation | None = None,
) -> list[float]:
    """Trains, going on from `checkpoint` if it exists, and returns the loss of every step.

    All randomness is seeded with the step, so a resumed run equals an unbroken one. Curves go beside the checkpoint.
    """
    rank = distributed.get_rank() if distributed.is_initialized() else 0
    workers = distributed.get_world_size() if distributed.is_initialized() else 1
    device = next(network.parameters()).device
    optimiser = _optimiser(network, schedule)
    scaler = torch.amp.GradScaler(device.type, enabled=schedule.mixed_precision and device.type == "cuda")
    parts: dict[str, Any] = {"network": network, "optimiser": optimiser, "scaler": scaler}
    history: dict[str, Any] = {"steps": schedule.steps, "losses": [], "scores": [], "best": None}
    if saved := _load(checkpoint):
        if saved["steps"] != schedule.steps:
            raise InputError(
                f"{checkpoint} is from a run of {saved['steps']} steps, not {schedule.steps}. Delete it to start again."
            )
        for name, part in parts.items():
            part.load_state_dict(saved[name])
        history = {name: saved[name] for name in history}
    losses = history["losses"]
    scores = history["scores"]
    objective: nn.Module = _Objective(network, batch_loss)
    if workers > 1:
        objective = DistributedDataParallel(objective, find_unused_parameters=True)

    def out_of_patience() -> bool:
        if not (validation and scores):
            return False
        since_best = len(scores) - 1 - int(np.argmax(scores))
        return since_best >= validation.patience

    steps = range(len(losses), 0 if out_of_patience() else schedule.steps)
    progress = tqdm(
        steps, type(network).__name__, schedule.steps, initial=len(losses), disable=None if rank == 0 else True
    )
    saved_at = len(losses)
    for index in progress:
        network.train()
        torch.manual_seed(index * workers + rank)
        for group in optimiser.param_groups:
            group["lr"] = schedule.learning_rate * group["share"] * schedule.shape((index + 0.5) / schedule.steps)
        with torch.autocast(device.type, enabled=schedule.mixed_precision):
            loss = objective(Step(index, np.random.default_rng([index, rank]), rank, workers))
        optimiser.zero_grad()
        scaler.scale(loss).backward()
        scaler.unscale_(optimiser)
        nn.utils.clip_grad_norm_(network.parameters(), schedule.clip)
        scaler.step(optimiser)
        scaler.update()
        losses.append(loss.item())
        if validation and len(losses) % validation.every_steps == 0:
            network.eval()
            with torch.no_grad():
                scores.append(_from_leader(validation.score()))
            if scores[-1] >= max(scores):
                history["best"] = copy.deepcopy(network.state_dict())
        best = f", best {max(scores):.4f}" if scores else ""
        progress.set_postfix_str(f"loss {np.mean(losses[-100:]):.3f}{best}", refresh=False)
        done = len(losses) == schedule.steps or out_of_patience()
        if checkpoint and rank == 0 and (done or len(losses) - saved_at >= _CHECKPOINT_STEPS):
            saved_at = len(losses)
            with replacing(checkpoint) as scratch:
                torch.save({**history, **{name: part.state_dict() for name, part in parts.items()}}, scratch)
            _plot(losses, scores, checkpoint.with_suffix(".png"))
        if done:
            break
    progress.close()
    if history["best"]:
        network.load_state_dict(history["best"])
    if workers > 1:
        # BatchNorm's statistics are shared before each step, so the last step leaves each worker with its own.
        for buffer in network.buffers():
            distributed.broadcast(buffer, src=0)
        # A worker that exits while gloo still holds the last step's gradients aborts.
        distributed.barrier()
    network.eval()
    return losses


def to_device(network: nn.Module, *arrays: np.ndarray) -> list[torch.Tensor]:
    device = next(network.parameters()).device
    return [torch.from_numpy(array).to(device) for array in arrays]


def _optimiser(network: nn.Module, schedule: Schedule) -> torch.optim.Optimizer:
    groups: dict[tuple[bool, float], list[nn.Parameter]] = {}
    for name, parameter in network.named_parameters():
        if parameter.requires_grad:
            share = next((share for prefix, share in schedule.slower.items() if name.startswith(prefix)), 1.0)
            decays = parameter.ndim > 1 or schedule.decay_biases
            groups.setdefault((decays, share), []).append(parameter)
    settings = [
        {"params": each, "weight_decay": schedule.weight_decay if decays else 0.0, "share": share}
        for (decays, share), each in groups.items()
    ]
    return torch.optim.AdamW(settings, fused=True)


def _load(checkpoint: Path | None) -> dict[str, Any] | None:
    """Through the leader, since other machines need not see its disk."""
    saved = None
    if checkpoint and is_leader() and checkpoint.exists():
        saved = torch.load(checkpoint, map_location="cpu", weights_only=True)
    return _from_leader(saved)


def _from_leader(value: Any) -> Any:
    holder = [value]
    if distributed.is_initialized():
        distributed.broadcast_object_list(holder)
    return holder[0]


def _plot(losses: list[float], scores: list[float], path: Path) -> None:
    figure = Figure((9, 3.5), layout="tight")
    window = max(1, len(losses) // 100)
    axes = figure.add_subplot(1, 2 if scores else 1, 1, xlabel="Step", title="Training loss")
    axes.plot(np.arange(window, len(losses) + 1), np.convolve(losses, np.full(window, 1 / window), "valid"))
    if scores:
        axes = figure.add_subplot(1, 2, 2, xlabel="Epoch", title="Validation score (higher is better)")
        axes.plot(range(1, len(scores) + 1), scores)
    with replacing(path) as scratch:
        figure.savefig(scratch)
