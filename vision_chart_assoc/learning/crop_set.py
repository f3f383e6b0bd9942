"""The crops that the proposer and the refiner learn from, kept on disk in chunks."""

import itertools
from collections.abc import Iterable, Sequence
from pathlib import Path

import cv2
import numpy as np

from vision_chart_assoc.association.appearance import TRAITS, traits
from vision_chart_assoc.files import replacing
from vision_chart_assoc.learning.workers import in_parallel
from vision_chart_assoc.simulation.chance import Chance
from vision_chart_assoc.simulation.crops import CROP_COLUMNS, render_crop
from vision_chart_assoc.simulation.scenery import Scenery

CLEAR_SHARE, HIDDEN_SHARE = 0.6, 0.2
"""A mark must be found if more of it shows than the first, and is background if less shows than the second."""
_CHUNK, _MOST_MARKS = 1000, 21
_LEVELS = np.arange(256, dtype=np.float32)[:, None] / 255
LabelledCrop = tuple[np.ndarray, np.ndarray]
"""A picture, and a row for each mark: its box, the share of it that shows, then its traits if they are known."""


class CropSet:
    def __init__(self, chunks: Sequence[Path]) -> None:
        self._chunks = [np.load(path, mmap_mode="r") for path in chunks]
        self._places = [(chunk, row) for chunk, images in enumerate(self._chunks) for row in range(len(images))]
        self.labels = np.concatenate([np.load(path.with_suffix(".labels.npy")) for path in chunks])
        self._counts = (self.labels[..., 4] > 0).sum(axis=1)

    def __len__(self) -> int:
        return len(self.labels)

    def image(self, index: int) -> np.ndarray:
        chunk, row = self._places[index]
        return np.asarray(self._chunks[chunk][row])

    def batch(self, rng: np.random.Generator, size: int) -> tuple[np.ndarray, np.ndarray]:
        chosen = rng.integers(len(self), size=size)
        images = [recolour(rng, self.image(index)) for index in chosen]
        labels = self.labels[chosen, : max(1, *self._counts[chosen])]
        for index in range(0, size, 2):
            images[index] = cv2.flip(images[index], 1)
        labels[::2, :, [0, 2]] = CROP_COLUMNS - labels[::2, :, [2, 0]]
        return np.stack(images), labels


def rendered_chunks(folder: Path, count: int, first_seed: int) -> list[Path]:
    """Renders only those that are not there yet."""
    sizes = [min(_CHUNK, count - start) for start in range(0, count, _CHUNK)]
    jobs = [(folder / f"{seed}-{size}.npy", seed, size) for seed, size in enumerate(sizes, start=first_seed)]
    in_parallel(_render_chunk, [job for job in jobs if not job[0].exists()], "Rendering crops")
    return [path for path, _, _ in jobs]


def stored_chunks(folder: Path, crops: Iterable[LabelledCrop]) -> list[Path]:
    paths: list[Path] = []
    remaining = iter(crops)
    while chunk := list(itertools.islice(remaining, _CHUNK)):
        paths.append(folder / f"{len(paths)}.npy")
        _store(paths[-1], chunk)
    return paths


def recolour(rng: np.random.Generator, image: np.ndarray) -> np.ndarray:
    """Another exposure, gamma and white balance."""
    gamma, exposure, veil, *cast = rng.standard_normal(6).tolist()
    gains = np.exp(0.22 * exposure - 0.05 + 0.06 * np.array(cast, np.float32))
    table = (_LEVELS ** np.exp(0.22 * gamma) * gains + 0.04 * veil).clip(0, 1) * 255
    return cv2.LUT(image, table.astype(np.uint8)[None])


def _render_chunk(path: Path, seed: int, count: int) -> None:
    scenery = Scenery(Chance(seed))
    rendered = (render_crop(scenery) for _ in range(count))
    _store(
        path,
        [(image, np.array([(*box, shown, *traits(mark)) for mark, box, shown in marks])) for image, marks in rendered],
    )


def _store(path: Path, crops: Sequence[LabelledCrop]) -> None:
    labels = np.zeros((len(crops), _MOST_MARKS, 5 + len(TRAITS)), np.float32)
    for table, (_, rows) in zip(labels, crops, strict=True):
        for place, row in zip(table, (row for row in rows if row[4] > 0), strict=False):
            place[: len(row)] = row
    with replacing(path) as scratch, replacing(path.with_suffix(".labels.npy")) as label_scratch:
        np.save(label_scratch, labels)
        np.save(scratch, np.stack([image for image, _ in crops]))
