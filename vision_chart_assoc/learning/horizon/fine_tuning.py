"""Fine-tuning a `horizon` detector on a labelled folder, mixed with rendered crops so that it forgets less."""

import math
from collections.abc import Iterator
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

_RATE_SHARE = 0.15
_FIRST_SEED, _RENDERED_EACH = 3_000_000, 3


def tunable(start: Path) -> ModelInfo:
    if (info := ModelInfo.read(start)).family != "horizon":
        raise InputError(f"{start} is a {info.family} model. Train that family with `vca train detr`.")
    return info


def fine_tune(folder: AtonFolder, start: Path, out: Path, work: Path, steps: int) -> None:
    folder.require_camera()
    info = tunable(start)
    networks = HorizonNetworks.load(start).to(loop.start_workers())
    own = stored_chunks(work / "own", _crops(folder))
    crops = CropSet(
        own + rendered_chunks(work / "crops", min(max(_RENDERED_EACH * len(CropSet(own)), 50), steps * 16), _FIRST_SEED)
    )
    train_proposer(networks.proposer, crops, steps, work / "proposer.pt", _RATE_SHARE)
    train_refiner(
        networks.refiner, crops, collect_proposals(networks.proposer, crops), steps, work / "refiner.pt", _RATE_SHARE
    )
    if loop.is_leader():
        trained_on = f"{info.trained_on}; then {len(folder.stems)} frames of {folder.path.absolute().name}"
        networks.write(out, replace(info, trained_on=trained_on))


def _crops(folder: AtonFolder) -> Iterator[Crop]:
    """From the bands as they are in use: a crop round each mark in each band that should find it, and one more."""
    rng, tilt_rad = np.random.default_rng(0), SensorSigmas.of(folder.config).tilt_rad
    for sample in tqdm([folder.read(stem) for stem in folder.stems], "Cutting crops", disable=None, leave=False):
        assert sample.view
        pyramid, (horizon, bands) = Pyramid(folder.image(sample.stem)), plan_bands(sample.view, tilt_rad)
        labelled, ignored = sample.labelled()[1], folder.boxes("ignore", sample)
        everything = labelled if ignored is None else np.concatenate([labelled, ignored])
        most_shown = np.where(np.arange(len(everything)) < len(labelled), 1, DOUBTFUL_SHARE)
        for band in bands[:3]:
            boxes = _in_band(everything, horizon, band)
            heights = box.sizes(boxes)[:, 1]
            strip = band.sample(pyramid, horizon)[..., :3]
            strip = cv2.copyMakeBorder(
                strip, 0, max(0, CROP_ROWS - band.rows), 0, max(0, CROP_COLUMNS - band.columns), cv2.BORDER_REPLICATE
            )
            size, room = np.array([CROP_COLUMNS, CROP_ROWS]), np.array(strip.shape[1::-1]) - (CROP_COLUMNS, CROP_ROWS)
            wanted = box.centres(boxes)[
                (heights > (7 if band.level else 4)) & (heights < TALLEST_PX) & (most_shown == 1)
            ]
            wanted = rng.permutation(wanted)[:2]
            for corner in [
                *(wanted - rng.uniform(0.1, 0.9, wanted.shape) * size),
                *[rng.uniform(0, room)] * (band.level == 0),
            ]:
                left, top = corner.clip(0, room).astype(int)
                whole = (boxes - (left, top) * 2)[heights < TALLEST_PX * 1.25]
                inside = whole.clip(0, np.tile(size, 2))
                shown = box.areas(inside) / np.maximum(box.areas(whole), 1e-6)
                shown = np.where(most_shown[heights < TALLEST_PX * 1.25] < 1, (shown > 0) * DOUBTFUL_SHARE, shown)
                shown = np.where(box.sizes(whole)[:, 1] < 4, np.minimum(shown, DOUBTFUL_SHARE), shown)
                yield Crop(strip[top : top + CROP_ROWS, left : left + CROP_COLUMNS], np.column_stack([inside, shown]))


def _in_band(boxes: np.ndarray, horizon: Horizon, band: Band) -> np.ndarray:
    along, below = horizon.from_frame(box.centres(boxes))
    centres = np.column_stack([along - band.left_px, below - band.top_px])
    # A tilted mark's box in the frame is wider than its level one.
    sizes = box.sizes(boxes)
    sizes[:, 0] = np.maximum(sizes[:, 0] - 0.3 * sizes[:, 1] * abs(math.sin(horizon.tilt_rad)), sizes[:, 0] / 2)
    return box.from_centres(centres, sizes) / 2**band.level
