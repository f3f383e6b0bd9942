"""COCO files, which take extracted frames to a labelling tool and bring the corrected boxes back.

Each charted mark is a category, whose name ends with its chart id in square brackets.
"""

import hashlib
import json
import math
import re
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from vision_chart_assoc.chart.mark import Mark
from vision_chart_assoc.datasets.aton_writer import write_labels
from vision_chart_assoc.datasets.frame_folder import read_index
from vision_chart_assoc.geometry.camera import Camera
from vision_chart_assoc.util.errors import InputError
from vision_chart_assoc.util.files import write_text
from vision_chart_assoc.util.results_folder import results_folder
from vision_chart_assoc.util.text import read_text

COCO_FILE = "coco.json"
_CVAT_LABELS_FILE = "cvat_labels.json"
_NOTE = "The boxes are model-labelled suggestions. Correct every frame before it is used as truth."
_LONGEST_NAME = 64
"""CVAT's limit for a label."""
_LONGEST_ID = 32


class CocoSuggestions:
    def __init__(self) -> None:
        self._images: list[dict[str, Any]] = []
        self._annotations: list[dict[str, Any]] = []
        self._categories: dict[str, dict[str, Any]] = {}

    def add(self, stem: str, camera: Camera, marks: Iterable[Mark], boxes: Mapping[str, tuple[float, ...]]) -> None:
        """One frame: the marks that may be in it, and the boxes of those that were named, by mark id."""
        image_id = len(self._images) + 1
        self._images.append(
            {"id": image_id, "file_name": f"images/{stem}.png", "width": camera.width, "height": camera.height}
        )
        for mark in marks:
            category = {"id": len(self._categories) + 1, "name": _category_name(mark), "supercategory": ""}
            self._categories.setdefault(mark.id, category)
        for mark_id, (left, top, right, bottom) in boxes.items():
            self._annotations.append(
                {
                    "id": len(self._annotations) + 1,
                    "image_id": image_id,
                    "category_id": self._categories[mark_id]["id"],
                    "segmentation": [],
                    "bbox": [left, top, right - left, bottom - top],
                    "area": (right - left) * (bottom - top),
                    "iscrowd": 0,
                }
            )

    def write(self, folder: Path) -> None:
        categories = list(self._categories.values())
        content = {
            "info": {"description": _NOTE},
            "licenses": [],
            "images": self._images,
            "annotations": self._annotations,
            "categories": categories,
        }
        write_text(folder / COCO_FILE, json.dumps(content))
        # A CVAT task takes no box whose label it does not have yet.
        labels = [{"name": each["name"], "type": "rectangle", "attributes": []} for each in categories]
        write_text(folder / _CVAT_LABELS_FILE, json.dumps(labels, indent=1))


def _category_name(mark: Mark) -> str:
    tag = _tag(mark.id)
    name = " ".join(mark.name.split())[: _LONGEST_NAME - len(tag) - 1]
    return f"{name.rstrip()} {tag}".lstrip()


def _tag(mark_id: str) -> str:
    """An id that would leave no room for the name is replaced by a hash."""
    return f"[{mark_id if len(mark_id) <= _LONGEST_ID else hashlib.sha256(mark_id.encode()).hexdigest()[:12]}]"


@dataclass
class CocoFrame:
    size: tuple[int, int]
    boxes: dict[int, np.ndarray] = field(default_factory=dict)
    """In pixels, by query id."""


def import_coco(coco: Path, folder: Path) -> int:
    """Writes labels/ for each image that the file lists."""
    frames = read_coco(coco, read_index(folder))
    with results_folder(folder) as scratch:
        for stem, frame in frames.items():
            write_labels(scratch, stem, frame.size, frame.boxes)
    return len(frames)


def read_coco(coco: Path, index: Mapping[str, Any]) -> dict[str, CocoFrame]:
    """By stem. `index` is the extracted folder's. Tools renumber things, so only names are trusted."""
    try:
        content = json.loads(read_text(coco))
        stems = {each["id"]: _stem(each["file_name"], index, coco) for each in content["images"]}
        frames = {stems[each["id"]]: CocoFrame(_size(each, coco)) for each in content["images"]}
        names = {each["id"]: each["name"].strip() for each in content["categories"]}
        for annotation in content["annotations"]:
            stem = stems[annotation["image_id"]]
            name = names[annotation["category_id"]]
            endings = [(_tag(id_), f"[{id_}]") for id_ in index[stem]["chart_ids"]]
            query = next((row for row, ending in enumerate(endings) if name.endswith(ending)), None)
            if query is None:
                raise InputError(f"{coco}: {name!r} is not among the marks charted in frame {stem}.")
            if query in frames[stem].boxes:
                raise InputError(f"{coco}: {name!r} has two boxes in frame {stem}.")
            frames[stem].boxes[query] = _edges(annotation["bbox"], f"{coco}: the box of {name!r} in frame {stem}")
    except json.JSONDecodeError as error:
        raise InputError(f"{coco}:{error.lineno} is not JSON: {error.msg}, at column {error.colno}.") from error
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise InputError(f"{coco} is not a COCO file ({error!r}).") from error
    return frames


def _edges(bbox: Any, place: str) -> np.ndarray:
    with suppress(TypeError, ValueError):
        left, top, width, height = map(float, bbox)
        if width > 0 and height > 0 and math.isfinite(left + top + width + height):
            return np.array([left, top, left + width, top + height])
    raise InputError(f"{place} is {bbox}, which is not a left, a top, a width and a height in pixels.")


def _size(image: Mapping[str, Any], coco: Path) -> tuple[int, int]:
    size = int(image["width"]), int(image["height"])
    if min(size) < 1:
        raise InputError(f"{coco}: the image {image['file_name']!r} has no size.")
    return size


def _stem(file_name: str, stems: Collection[str], coco: Path) -> str:
    """Tools put the picture in folders of their own, and some add a hash to either end of its name."""
    base_name = re.split(r"[/\\]", file_name)[-1]
    for word in re.split(r"[-_.]", base_name):
        if word in stems:
            return word
    raise InputError(f"{coco}: the image {file_name!r} is not one of the extracted frames.")
