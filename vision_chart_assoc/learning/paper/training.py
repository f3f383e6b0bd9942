"""The paper's recipes for QueryMLP and for the fusion DETR."""

import logging
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional
from torchvision.ops import box_convert, generalized_box_iou_loss

from vision_chart_assoc.association.paper_model import ATON_CAMERA, biased_scores
from vision_chart_assoc.datasets.aton import AtonFolder
from vision_chart_assoc.evaluation.metrics import MatchCounts, PixelErrors, average_precision
from vision_chart_assoc.geometry import boxes as box
from vision_chart_assoc.learning import loop
from vision_chart_assoc.learning.paper.batches import Examples
from vision_chart_assoc.learning.paper.checkpoints import THRESHOLD, start_from_coco, write_model
from vision_chart_assoc.learning.paper.networks import (
    BOX,
    CENTRE,
    LOGIT,
    SIZE,
    Architecture,
    PaperNetwork,
    PublishedQueryMlp,
)
from vision_chart_assoc.util.errors import InputError

_log = logging.getLogger(__name__)
_QUERY_MLP_BATCH = 256
_RATE_DROP = 135 / 183
_WATERLINE_WEIGHT = 5.0


@dataclass(frozen=True)
class DetrRecipe:
    architecture: Architecture
    epochs: int = 183
    batch: int = 16
    published: bool = False
    """Augment as the published code does, slips and all."""
    joint: bool = False
    """Go on training QueryMLP with the decoder."""
    mixed_precision: bool | None = None
    """None is on for a GPU."""


def train_query_mlp(
    train: AtonFolder, val: AtonFolder, checkpoint: Path, epochs: int = 1000
) -> tuple[PublishedQueryMlp, PixelErrors]:
    """The errors are on `val`."""
    device = loop.start_workers()
    network = PublishedQueryMlp().to(device)
    queries, imu, points, _ = loop.to_device(network, *_waterlines(train))
    *val_inputs, val_points, val_sizes = loop.to_device(network, *_waterlines(val))

    def batch_loss(step: loop.Step) -> torch.Tensor:
        chosen = step.share_of_epoch(len(points), _QUERY_MLP_BATCH)
        return functional.smooth_l1_loss(network(queries[chosen], imu[chosen]), points[chosen])

    epoch = loop.steps_per_epoch(len(points), _QUERY_MLP_BATCH)
    validation = loop.Validation(
        lambda: -functional.smooth_l1_loss(network(*val_inputs), val_points).item(), epoch, patience=60
    )
    schedule = loop.Schedule(epochs * epoch, 1e-3, 1e-4, loop.cosine, clip=np.inf, decay_biases=True)
    loop.fit(network, batch_loss, schedule, checkpoint, validation)
    with torch.no_grad():
        return network, PixelErrors.of(((network(*val_inputs) - val_points) * val_sizes).cpu().numpy())


def train_detr(
    train: AtonFolder,
    val: AtonFolder,
    recipe: DetrRecipe,
    query_mlp: PublishedQueryMlp | None,
    out: Path,
    checkpoint: Path,
) -> MatchCounts:
    """Writes the model folder, and returns the validation score at the best logit bias."""
    device = loop.start_workers()
    architecture = recipe.architecture
    examples = Examples(train, architecture)
    val_examples = Examples(val, architecture)
    if not len(examples) or not len(val_examples):
        raise InputError(f"{val.path if len(examples) else train.path} has no sample with a query.")
    network = PaperNetwork(architecture)
    if not architecture.reduced:
        start_from_coco(network.detr)
    if network.query_mlp and query_mlp:
        network.query_mlp.load_state_dict(query_mlp.state_dict())
        network.query_mlp.requires_grad_(recipe.joint)
    network.to(device)

    def batch_loss(step: loop.Step) -> torch.Tensor:
        batch = examples.batch(step.share_of_epoch(len(examples), recipe.batch), step.rng, recipe.published)
        frames, queries, imu, boxes, labelled, window, real = loop.to_device(network, *batch)
        with torch.autocast(device.type, enabled=False):  # Half precision is coarser than a pixel.
            priors = network.priors(queries, imu)
        if priors is not None:
            crop_corner, crop_size = window[:, None].split([2, 1], dim=-1)
            priors = (priors - crop_corner) / crop_size
        loss = detr_loss(network.all_layers(frames, queries, priors, real), boxes, labelled, real)
        if recipe.joint and priors is not None:
            waterline = boxes[..., CENTRE] + boxes[..., SIZE] * boxes.new_tensor([0, 0.5])
            loss = loss + _WATERLINE_WEIGHT * (priors - waterline).abs()[labelled].sum() / labelled.sum().clamp(min=1)
        return loss

    def validate() -> float:
        return average_precision(*_predict(network, val_examples, recipe.batch))

    epoch = loop.steps_per_epoch(len(examples), recipe.batch)
    schedule = loop.Schedule(
        recipe.epochs * epoch,
        # The reduced network starts from nothing, so all of it must learn fast.
        learning_rate=1e-3 if architecture.reduced else 1e-4,
        weight_decay=1e-3,
        shape=lambda done: 1.0 if done < _RATE_DROP else 0.1,
        clip=0.1,
        decay_biases=True,
        slower={"query_mlp": 0.1, **({} if architecture.reduced else {"detr.backbone": 0.1})},
        mixed_precision=device.type == "cuda" if recipe.mixed_precision is None else recipe.mixed_precision,
    )
    loop.fit(network, batch_loss, schedule, checkpoint, loop.Validation(validate, epoch))
    bias, counts = sweep_bias(*_predict(network, val_examples, recipe.batch))
    if loop.is_leader():
        _log.info("Logit bias %+.2f: %s", bias, counts)
        view = examples.samples[0].view
        camera = (view.camera if view and not train.camera.query_mlp else ATON_CAMERA).resized(*architecture.frame_size)
        trained_on = f"{len(examples)} frames of {train.path.absolute().name}, {recipe.epochs} epochs"
        write_model(network.cpu(), camera, bias, trained_on, out)
    return counts


def detr_loss(layers: torch.Tensor, boxes: torch.Tensor, labelled: torch.Tensor, real: torch.Tensor) -> torch.Tensor:
    """Query i answers for label i, at every decoder layer."""
    loss = layers.new_zeros(())
    truth = boxes[labelled]
    for layer in layers:
        predicted = layer[labelled][:, BOX]
        giou_loss = generalized_box_iou_loss(
            *(box_convert(each, "cxcywh", "xyxy") for each in (predicted, truth)), reduction="sum"
        )
        loss = loss + functional.binary_cross_entropy_with_logits(layer[real][:, LOGIT], labelled[real].float())
        loss = loss + (3 * (predicted - truth).abs().sum() + 7 * giou_loss) / max(1, len(truth))
    return loss


def sweep_bias(logits: np.ndarray, labelled: np.ndarray, iou: np.ndarray) -> tuple[float, MatchCounts]:
    counts_at = {float(bias): MatchCounts() for bias in np.arange(-3, 3.1, 0.25)}
    for bias, counts in counts_at.items():
        counts.add(biased_scores(logits, bias) >= THRESHOLD, labelled, iou)
    best = max(counts_at, key=lambda bias: counts_at[bias].scores()["overall"])
    return best, counts_at[best]


def _predict(network: PaperNetwork, examples: Examples, batch: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The logit, the presence of a label, and the IoU of every query."""
    rows = []
    for start in range(0, len(examples), batch):
        indices = np.arange(start, min(start + batch, len(examples)))
        frames, queries, imu, boxes, labelled, _, real = examples.batch(indices)
        with torch.no_grad():
            output = network(*loop.to_device(network, frames, queries, imu, real)).cpu().numpy()[real]
        predicted, truth = (box.from_centres(each[:, CENTRE], each[:, SIZE]) for each in (output[:, BOX], boxes[real]))
        rows.append((output[:, LOGIT], labelled[real], box.iou(predicted, truth)))
    logits, labelled, iou = map(np.concatenate, zip(*rows, strict=True))
    return logits, labelled, iou


def _waterlines(folder: AtonFolder) -> list[np.ndarray]:
    """For every label: its query, the `imu` row, the waterline point in shares of the frame, and the frame's size."""
    rows = []
    for sample in map(folder.read, folder.stems):
        queries, boxes = sample.labelled()
        for range_m, bearing_rad, point in zip(
            queries.range_m, queries.bearing_rad, box.waterlines(boxes), strict=True
        ):
            query = (range_m, np.degrees(bearing_rad))
            rows.append((query, sample.attitude.to_aton(), point / sample.size, sample.size))
    if len(rows) < 8:
        raise InputError(f"{folder.path} has {len(rows)} labels, and QueryMLP needs at least 8.")
    return [np.array(column, np.float32) for column in zip(*rows, strict=True)]
