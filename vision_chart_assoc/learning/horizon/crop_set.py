"""The crops that the proposer and the refiner learn from, kept on disk in chunks."""

import itertools
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import cv2
import numpy as np

from vision_chart_assoc.simulation.random_generator import RandomGenerator
from vision_chart_assoc.simulation.stills.crops import CROP_COLUMNS, Crop, LabelRow, render_crop
from vision_chart_assoc.simulation.stills.scenery import Scenery
from vision_chart_assoc.util.files import replacing
from vision_chart_assoc.util.parallel import in_parallel

_CHUNK = 1000
_MOST_OBJECTS = 21
_LINEAR_CAMERA_SHARE = 0.08
"""Many machine-vision cameras apply no gamma, so their pictures are dark."""
_LEVELS = np.arange(256, dtype=np.float32)[:, None] / 255


class CropSet:
    def __init__(self, chunks: Sequence[Path]) -> None:
        self._images = [np.load(path, mmap_mode="r") for path in chunks]
        self._segmentations = [np.load(path.with_suffix(".surfaces.npy"), mmap_mode="r") for path in chunks]
        self._places = [(chunk, row) for chunk, images in enumerate(self._images) for row in range(len(images))]
        self.marks = np.concatenate([np.load(path.with_suffix(".marks.npy")) for path in chunks])
        self._craft = np.concatenate([np.load(path.with_suffix(".craft.npy")) for path in chunks])

    def __len__(self) -> int:
        return len(self.marks)

    def image(self, index: int) -> np.ndarray:
        chunk, row = self._places[index]
        return np.asarray(self._images[chunk][row])

    def batch(self, rng: np.random.Generator, size: int) -> tuple[np.ndarray, ...]:
        """Images, marks, craft and segmentations, as in a Crop. Every other one is mirrored."""
        chosen = rng.integers(len(self), size=size)
        images = [recolour(rng, self.image(index)) for index in chosen]
        places = [self._places[index] for index in chosen]
        segmentation = np.stack([self._segmentations[chunk][row] for chunk, row in places])
        tables = [_trimmed(self.marks[chosen]), _trimmed(self._craft[chosen])]
        images[::2] = [cv2.flip(image, 1) for image in images[::2]]
        segmentation[::2] = segmentation[::2, :, ::-1].copy()
        for table in tables:
            table[::2, :, [LabelRow.LEFT, LabelRow.RIGHT]] = (
                CROP_COLUMNS - table[::2, :, [LabelRow.RIGHT, LabelRow.LEFT]]
            )
        return np.stack(images), *tables, segmentation


def rendered_chunks(
    folder: Path,
    count: int,
    first_seed: int,
    photographs: Sequence[Path] = (),
    render: Callable[[Scenery], Crop] = render_crop,
) -> list[Path]:
    """Renders only those that are not there yet. `photographs` are labelled folders to mix in."""
    sizes = [min(_CHUNK, count - start) for start in range(0, count, _CHUNK)]
    jobs = [(folder / f"{seed}-{size}.npy", seed, size) for seed, size in enumerate(sizes, start=first_seed)]
    missing = [(path, seed, size, photographs, render) for path, seed, size in jobs if not path.exists()]
    in_parallel(_render_chunk, missing, "Rendering crops")
    return [path for path, _, _ in jobs]


def stored_chunks(folder: Path, crops: Iterable[Crop]) -> list[Path]:
    paths: list[Path] = []
    remaining = iter(crops)
    while chunk := list(itertools.islice(remaining, _CHUNK)):
        paths.append(folder / f"{len(paths)}.npy")
        _store(paths[-1], chunk)
    return paths


def recolour(rng: np.random.Generator, image: np.ndarray) -> np.ndarray:
    """Another exposure, gamma and white balance."""
    gamma, exposure, veil, *cast = rng.standard_normal(6).tolist()
    if rng.random() < _LINEAR_CAMERA_SHARE:
        gamma = rng.uniform(2, 3.6)
        veil = abs(veil) / 3
    gains = np.exp(0.22 * exposure - 0.05 + 0.06 * np.array(cast, np.float32))
    table = (_LEVELS ** np.exp(0.22 * gamma) * gains + 0.04 * veil).clip(0, 1) * 255
    return cv2.LUT(image, table.astype(np.uint8)[None])


def _render_chunk(
    path: Path, seed: int, count: int, photographs: Sequence[Path], render: Callable[[Scenery], Crop]
) -> None:
    scenery = Scenery(RandomGenerator(seed), photographs)
    _store(path, [render(scenery) for _ in range(count)])


def _store(path: Path, crops: Sequence[Crop]) -> None:
    """The images go last, since they are the sign that a chunk is whole."""
    for suffix, array in (
        (".marks.npy", _padded([crop.marks for crop in crops], LabelRow.COLUMNS)),
        (".craft.npy", _padded([crop.craft for crop in crops], LabelRow.CRAFT_COLUMNS)),
        (".surfaces.npy", np.stack([crop.segmentation for crop in crops])),
        (".npy", np.stack([crop.image for crop in crops])),
    ):
        with replacing(path.with_suffix(suffix)) as scratch:
            np.save(scratch, array)


def _padded(tables: Sequence[np.ndarray], columns: int) -> np.ndarray:
    padded = np.zeros((len(tables), _MOST_OBJECTS, columns), np.float32)
    for places, rows in zip(padded, tables, strict=True):
        for place, row in zip(places, (row for row in rows if row[LabelRow.SHOWN] > 0), strict=False):
            place[: len(row)] = row
    return padded


def _trimmed(padded: np.ndarray) -> np.ndarray:
    """Without the rows that are padding in every crop. At least one row is kept."""
    counts = (padded[..., LabelRow.SHOWN] > 0).sum(axis=1)
    return padded[:, : max(1, counts.max())]
