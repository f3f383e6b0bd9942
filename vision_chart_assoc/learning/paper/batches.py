"""ATON samples as training batches, with the paper's augmentation."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import cv2
import numpy as np

from vision_chart_assoc.association.paper_model import fit_frame
from vision_chart_assoc.datasets.aton import AtonFolder
from vision_chart_assoc.geometry import boxes as box
from vision_chart_assoc.learning.paper.networks import CENTRE, SIZE, Architecture


@dataclass(frozen=True)
class Example:
    frame: np.ndarray
    queries: np.ndarray
    """Distance, and bearing in degrees."""
    imu: np.ndarray
    boxes: np.ndarray
    """Centre and size in shares of the frame."""
    labelled: np.ndarray
    window: np.ndarray
    """Left, top and size of the crop that QueryMLP's point must be mapped through."""


class Examples:
    def __init__(self, folder: AtonFolder, architecture: Architecture) -> None:
        self._folder = folder
        self._architecture = architecture
        self.samples = [sample for sample in map(folder.read, folder.stems) if len(sample.queries)]
        self._pool = ThreadPoolExecutor(8)

    def __len__(self) -> int:
        return len(self.samples)

    def batch(
        self, indices: np.ndarray, rng: np.random.Generator | None = None, published: bool = False
    ) -> list[np.ndarray]:
        """The fields of Example, stacked and padded, then which queries are real. With `rng`, augmented."""

        def load(index: int, seed: int) -> Example:
            example = self._example(index)
            if rng is None:
                return example
            return augment(np.random.default_rng(seed), example, self._architecture.baseline, published)

        seeds = rng.integers(2**62, size=len(indices)) if rng else np.zeros_like(indices)
        examples = list(self._pool.map(load, indices, seeds))
        most = max(len(each.queries) for each in examples)

        def padded(tables: list[np.ndarray]) -> np.ndarray:
            return np.stack([np.pad(table, [(0, most - len(table))] + [(0, 0)] * (table.ndim - 1)) for table in tables])

        return [
            np.stack([each.frame for each in examples]),
            padded([each.queries for each in examples]).astype(np.float32),
            np.stack([each.imu for each in examples]).astype(np.float32),
            padded([each.boxes for each in examples]).astype(np.float32),
            padded([each.labelled for each in examples]),
            np.stack([each.window for each in examples]).astype(np.float32),
            padded([np.ones(len(each.queries), bool) for each in examples]),
        ]

    def _example(self, index: int) -> Example:
        sample = self.samples[index]
        queries = sample.queries
        corners = np.array([sample.labels.get(mark.id, np.zeros(4)) for mark in queries.marks]) / (sample.size * 2)
        return Example(
            fit_frame(self._folder.image(sample.stem), self._architecture.frame_size),
            np.column_stack([queries.range_m, np.degrees(queries.bearing_rad)]),
            np.array(sample.attitude.to_aton()),
            np.hstack([box.centres(corners), box.sizes(corners)]),
            np.array([mark.id in sample.labels for mark in queries.marks]),
            np.array([0.0, 0.0, 1.0]),
        )


def augment(rng: np.random.Generator, example: Example, baseline: bool, published: bool) -> Example:
    """The `published` code leaves roll as it was in a flip, and QueryMLP's point as it was in a crop."""
    if rng.random() < 0.5:
        example = _flip(rng, example, 10 if baseline else 30, published)
    if not baseline and rng.random() < 0.5:
        example = _crop(rng, example, published)
    if not baseline and rng.random() < 0.5:
        example = replace(example, frame=_jitter(rng, example.frame))
    return example


def _flip(rng: np.random.Generator, example: Example, across_m: float, published: bool) -> Example:
    distance_m, bearing_deg = example.queries.T
    along, across = rng.uniform(-1, 1, (2, len(distance_m))) * [[15], [across_m]]
    queries = np.column_stack(
        [np.maximum(distance_m + along, 1), -bearing_deg + np.degrees(np.arctan2(across, distance_m))]
    )
    centre_x, *others = example.boxes.T
    boxes = np.column_stack([1 - centre_x, *others])
    roll, pitch, heading = example.imu
    imu = np.array([roll if published else -roll, pitch, heading])
    return replace(example, frame=cv2.flip(example.frame, 1), queries=queries, boxes=boxes, imu=imu)


def _crop(rng: np.random.Generator, example: Example, published: bool) -> Example:
    share = rng.uniform(0.5, 1)
    corner = rng.uniform(0, 1 - share, 2)
    centres = (example.boxes[:, CENTRE] - corner) / share
    labelled = example.labelled & ((centres >= 0) & (centres <= 1)).all(axis=1)
    if example.labelled.any() and not labelled.any():
        return example
    corners = box.from_centres(centres, example.boxes[:, SIZE] / share).clip(0, 1)
    size = example.frame.shape[1::-1]
    to_source = np.column_stack([np.eye(2) * share, corner * size + (share - 1) / 2])
    frame = cv2.warpAffine(
        example.frame, to_source, size, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, borderMode=cv2.BORDER_REPLICATE
    )
    window = example.window if published else np.array([*corner, share])
    return replace(
        example,
        frame=frame,
        boxes=np.hstack([box.centres(corners), box.sizes(corners)]),
        labelled=labelled,
        window=window,
    )


def _jitter(rng: np.random.Generator, frame: np.ndarray) -> np.ndarray:
    brightness, contrast, saturation, hue = rng.uniform(-1, 1, 4) * (0.3, 0.3, 0.3, 36) * (rng.random(4) < 0.5)
    grey = np.tile([0.114, 0.587, 0.299], (3, 1))
    mix = (1 + brightness) * (1 + contrast) * (grey + (1 + saturation) * (np.eye(3) - grey))
    frame = cv2.transform(frame, np.column_stack([mix, -contrast * (1 + brightness) * grey @ cv2.mean(frame)[:3]]))
    if hue:
        hsv = cv2.cvtColor(frame, cv2.COLOR_BGR2HSV_FULL)
        hsv[..., 0] += np.uint8(round(hue / 360 * 256) % 256)
        frame = cv2.cvtColor(hsv, cv2.COLOR_HSV2BGR_FULL)
    return frame
