"""A folder of model-labelled photographs, as `vca label` writes it."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

import cv2
import numpy as np

from vision_chart_assoc.util.errors import InputError
from vision_chart_assoc.util.files import write_text
from vision_chart_assoc.util.text import read_text

FORMAT = 1
INDEX = "labels.json"
UNSURE = 255
"""In a mask, where the teacher could not tell. Every other value is a `Surface`."""


@dataclass(frozen=True)
class Thing:
    """A boat or a mark in a photograph."""

    box: list[float]
    sure: bool = True
    kind: str = ""
    colours: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class CutOut:
    file: str
    what: str
    """`craft`, `mark`, `shore` or `bow`."""
    kind: str = ""
    colours: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class LabelledPhotograph:
    name: str
    horizon: list[float]
    """Its row at the left edge and at the right. Where land hides it, the top of the water."""
    craft: list[Thing]
    marks: list[Thing]
    all_marks_listed: bool
    cut_outs: list[CutOut]

    def image_path(self, folder: Path) -> Path:
        return folder / "images" / f"{self.name}.jpg"

    def mask_path(self, folder: Path) -> Path:
        return folder / "masks" / f"{self.name}.png"


def write_index(folder: Path, photographs: Sequence[LabelledPhotograph], teachers: Sequence[str]) -> None:
    content = {"format_version": FORMAT, "model_labelled_by": teachers, "photographs": list(map(asdict, photographs))}
    write_text(folder / INDEX, json.dumps(content, ensure_ascii=False))


def read_index(folder: Path) -> list[LabelledPhotograph]:
    path = folder / INDEX
    if not path.is_file():
        raise InputError(f"{folder} has no {INDEX}. Label the photographs first, with `vca label`.")
    try:
        content = json.loads(read_text(path))
        if content["format_version"] != FORMAT:
            raise InputError(f"{path} has format_version {content['format_version']}, and this release reads {FORMAT}.")
        parts = {"craft": Thing, "marks": Thing, "cut_outs": CutOut}
        return [
            LabelledPhotograph(**entry | {name: [kind(**each) for each in entry[name]] for name, kind in parts.items()})
            for entry in content["photographs"]
        ]
    except (json.JSONDecodeError, KeyError, TypeError) as error:
        raise InputError(f"{path} is damaged. Make it again with `vca label`.") from error


def read_picture(path: Path, flags: int = cv2.IMREAD_COLOR) -> np.ndarray:
    """A colour picture is turned upright, as its EXIF says."""
    data = np.fromfile(path, np.uint8)
    picture = cv2.imdecode(data, flags) if data.size else None
    if picture is None:
        raise InputError(f"{path} is not a picture, or is damaged.")
    return picture


def write_picture(path: Path, picture: np.ndarray) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    cv2.imencode(path.suffix, picture)[1].tofile(path)
