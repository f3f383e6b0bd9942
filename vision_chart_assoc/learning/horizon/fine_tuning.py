"""Fine-tuning a `horizon` detector on a labelled folder, mixed with rendered crops so that it forgets less."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from tqdm import tqdm

from vision_chart_assoc.association.queries import SensorSigmas
from vision_chart_assoc.datasets.aton import AtonFolder
from vision_chart_assoc.detection.bands import Band, Horizon, plan_bands
from vision_chart_assoc.detection.pyramid import Pyramid
from vision_chart_assoc.geometry import boxes as box
from vision_chart_assoc.inference.model_folder import ModelInfo
from vision_chart_assoc.learning import loop
from vision_chart_assoc.learning.export import HorizonNetworks
from vision_chart_assoc.learning.horizon.crop_set import CropSet, rendered_chunks, stored_chunks
from vision_chart_assoc.learning.horizon.proposer import train_proposer
from vision_chart_assoc.learning.horizon.refiner import collect_proposals, train_refiner
from vision_chart_assoc.simulation.stills.crops import CROP_COLUMNS, CROP_ROWS, DOUBTFUL_SHARE, TALLEST_PX, Crop
from vision_chart_assoc.util.errors import InputError

_CROP_SIZE = np.array([CROP_COLUMNS, CROP_ROWS])
_RATE_SHARE = 0.15
_FIRST_SEED = 3_000_000
_RENDERED_EACH = 3


def tunable(start: Path) -> ModelInfo:
    info = ModelInfo.read(start)
    if info.family != "horizon":
        raise InputError(f"{start} is a {info.family} model. Train that family with `vca train detr`.")
    return info


def fine_tune(
    folder: AtonFolder, start: Path, out: Path, work: Path, steps: int, photographs: Sequence[Path] = ()
) -> None:
    folder.require_camera()
    info = tunable(start)
    networks = HorizonNetworks.load(start).to(loop.start_workers())
    own = stored_chunks(work / "own", _crops(folder))
    rendered_count = min(max(_RENDERED_EACH * len(CropSet(own)), 50), steps * 16)
    crops = CropSet(own + rendered_chunks(work / "crops", rendered_count, _FIRST_SEED, photographs))
    train_proposer(networks.proposer, crops, steps, work / "proposer.pt", _RATE_SHARE)
    proposals = collect_proposals(networks.proposer, crops)
    train_refiner(networks.refiner, crops, proposals, steps, work / "refiner.pt", _RATE_SHARE)
    if loop.is_leader():
        trained_on = f"{info.trained_on}; then {len(folder.stems)} frames of {folder.path.absolute().name}"
        networks.write(out, replace(info, trained_on=trained_on))


def _crops(folder: AtonFolder) -> Iterator[Crop]:
    """From the bands as they are in use: a crop round each mark in each band that should find it, and one more."""
    rng = np.random.default_rng(0)
    tilt_rad = SensorSigmas.of(folder.config).tilt_rad
    for sample in tqdm([folder.read(stem) for stem in folder.stems], "Cutting crops", disable=None, leave=False):
        assert sample.view
        pyramid = Pyramid(folder.image(sample.stem))
        horizon, bands = plan_bands(sample.view, tilt_rad)
        _, labelled = sample.labelled()
        ignored = folder.boxes("ignore", sample)
        boxes = labelled if ignored is None else np.concatenate([labelled, ignored])
        is_labelled = np.arange(len(boxes)) < len(labelled)
        for band in bands[:3]:
            strip = band.sample(pyramid, horizon)[..., :3]
            yield from _band_crops(rng, band, strip, _in_band(boxes, horizon, band), is_labelled)


def _band_crops(
    rng: np.random.Generator, band: Band, strip: np.ndarray, boxes: np.ndarray, is_labelled: np.ndarray
) -> Iterator[Crop]:
    """`strip` is the band's pixels, and `boxes` are in them. Those that are not labelled are to be ignored."""
    extra_rows = max(0, CROP_ROWS - band.rows)
    extra_columns = max(0, CROP_COLUMNS - band.columns)
    strip = cv2.copyMakeBorder(strip, 0, extra_rows, 0, extra_columns, cv2.BORDER_REPLICATE)
    room = np.array(strip.shape[1::-1]) - _CROP_SIZE
    heights = box.heights(boxes)
    shortest_px = 7 if band.level else 4
    centres = box.centres(boxes)[(heights > shortest_px) & (heights < TALLEST_PX) & is_labelled]
    centres = rng.permutation(centres)[:2]
    corners = list(centres - rng.uniform(0.1, 0.9, centres.shape) * _CROP_SIZE)
    anywhere = rng.uniform(0, room)
    if band.level == 0:
        corners.append(anywhere)
    fits = heights < TALLEST_PX * 1.25
    for corner in corners:
        left, top = corner.clip(0, room).astype(int)
        labels = _label_rows(boxes[fits] - (left, top, left, top), is_labelled[fits])
        yield Crop(strip[top : top + CROP_ROWS, left : left + CROP_COLUMNS], labels)


def _label_rows(boxes: np.ndarray, is_labelled: np.ndarray) -> np.ndarray:
    """A `LabelRow`, without traits, for each box in a crop. An ignored or a tiny one is doubtful."""
    inside = box.clip_to_frame(boxes, CROP_COLUMNS, CROP_ROWS)
    shown = box.areas(inside) / np.maximum(box.areas(boxes), 1e-6)
    shown = np.where(~is_labelled & (shown > 0), DOUBTFUL_SHARE, shown)
    shown = np.where(box.heights(boxes) < 4, np.minimum(shown, DOUBTFUL_SHARE), shown)
    return np.column_stack([inside, shown])


def _in_band(boxes: np.ndarray, horizon: Horizon, band: Band) -> np.ndarray:
    along, below = horizon.from_frame(box.centres(boxes))
    centres = np.column_stack([along - band.left_px, below - band.top_px])
    # A tilted mark's box in the frame is wider than its level one.
    widths, heights = box.sizes(boxes).T
    widths = np.maximum(widths - 0.3 * heights * abs(math.sin(horizon.tilt_rad)), widths / 2)
    return box.from_centres(centres, np.column_stack([widths, heights])) / 2**band.level
