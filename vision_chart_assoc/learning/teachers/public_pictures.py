"""The public photographs that the shipped model learns from. Its model card gives their terms."""

import io
import re
import subprocess
import tarfile
import tempfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

import cv2
import numpy as np

from vision_chart_assoc.datasets.photographs import INDEX
from vision_chart_assoc.learning.teachers.labelling import label_photographs
from vision_chart_assoc.learning.teachers.review import REVIEW
from vision_chart_assoc.util import resources
from vision_chart_assoc.util.errors import InputError
from vision_chart_assoc.util.files import new_folder

_SHIPS = (
    "https://github.com/corazonthedev/ship-recognition-classifier-yolov8",
    "a02289c11b7d4a0981d140c1f995109177288602",
)
_BUOY_CAMERAS = "https://github.com/grahamwaters/PySeas", "6104c0643f0294c01434539456ba02e177a0c130"
_VIEWS_IN_A_STRIP = 6
_VIEW_ROWS = 270
"""A caption bar is below."""
_DARKEST_VIEW = 25


def labelled_public_pictures(work: Path) -> Path:
    """Fetches and labels them inside `work`, unless that has been done, and returns the folder of labels."""
    labelled = work / "labelled"
    if not (labelled / INDEX).exists():
        _fetch(work / "pictures")
        label_photographs(work / "pictures", resources.MODELS / "horizon" / REVIEW, labelled, work / "labelled.work")
    return labelled


def _fetch(folder: Path) -> None:
    """Each source becomes a subfolder, unless that is there already."""
    for name, pictures in (("ships", _ships()), ("sea", _sea_views())):
        if not (folder / name).exists():
            with new_folder(folder / name) as made:
                for path, data in pictures:
                    (made / path).parent.mkdir(parents=True, exist_ok=True)
                    (made / path).write_bytes(data)


def _ships() -> Iterator[tuple[str, bytes]]:
    """Named by their kind and their number at Pixabay."""
    for path, data in _files(*_SHIPS, "dataset"):
        if path.suffix == ".jpg":
            yield f"{path.parent.name.split()[0]}/{re.split('[-_]', path.stem)[-1]}.jpg", data


def _sea_views() -> Iterator[tuple[str, bytes]]:
    """One view by day from every other strip, since they are much alike."""
    for index, (_, data) in enumerate(_files(*_BUOY_CAMERAS, "images/buoys")):
        strip = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR) if data and index % 2 else None
        if strip is not None:
            view = np.array_split(strip[:_VIEW_ROWS], _VIEWS_IN_A_STRIP, axis=1)[index // 2 % _VIEWS_IN_A_STRIP]
            if view.mean() > _DARKEST_VIEW:
                yield f"{index}.png", cv2.imencode(".png", view)[1].tobytes()


def _files(repository: str, commit: str, folder: str) -> Iterator[tuple[PurePosixPath, bytes]]:
    with tempfile.TemporaryDirectory() as clone:
        for words in (["init", "--bare"], ["fetch", "--depth", "1", repository, commit], ["archive", commit, folder]):
            run = subprocess.run(["git", "-C", clone, *words], capture_output=True)
            if run.returncode:
                raise InputError(f"{repository} could not be fetched: {run.stderr.decode(errors='replace').strip()}")
    with tarfile.open(fileobj=io.BytesIO(run.stdout)) as archive:
        for member in archive:
            if file := archive.extractfile(member):
                yield PurePosixPath(member.name), file.read()
