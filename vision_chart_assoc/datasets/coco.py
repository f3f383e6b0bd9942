"""COCO files, which take extracted frames to a labelling tool and bring the corrected boxes back.

Each charted mark is a category, whose name ends with its chart id in square brackets.
"""

import json
import math
import re
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from vision_chart_assoc.chart.mark import Mark
from vision_chart_assoc.datasets.aton_writer import write_labels
from vision_chart_assoc.datasets.frame_folder import read_index
from vision_chart_assoc.geometry.camera import Camera
from vision_chart_assoc.util.errors import InputError
from vision_chart_assoc.util.files import write_text
from vision_chart_assoc.util.text import read_text

COCO_FILE = "coco.json"
_NOTE = "The boxes are model-labelled suggestions. Correct every frame before it is used as truth."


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
            category = {"id": len(self._categories) + 1, "name": f"{mark.name} [{mark.id}]".strip()}
            self._categories.setdefault(mark.id, category)
        for mark_id, (left, top, right, bottom) in boxes.items():
            self._annotations.append(
                {
                    "id": len(self._annotations) + 1,
                    "image_id": image_id,
                    "category_id": self._categories[mark_id]["id"],
                    "bbox": [left, top, right - left, bottom - top],
                    "area": (right - left) * (bottom - top),
                    "iscrowd": 0,
                }
            )

    def write(self, path: Path) -> None:
        content = {
            "info": {"description": _NOTE},
            "images": self._images,
            "annotations": self._annotations,
            "categories": list(self._categories.values()),
        }
        write_text(path, json.dumps(content))


def import_coco(coco: Path, folder: Path) -> int:
    """Writes labels/ for each image that the file lists. Tools renumber things, so only names are trusted."""
    frames = read_index(folder)
    try:
        content = json.loads(read_text(coco))
        images = {each["id"]: each for each in content["images"]}
        stems = {id_: _stem(each["file_name"], frames, coco) for id_, each in images.items()}
        names = {each["id"]: each["name"] for each in content["categories"]}
        labels: dict[str, dict[int, np.ndarray]] = {stem: {} for stem in stems.values()}
        for annotation in content["annotations"]:
            stem = stems[annotation["image_id"]]
            name = names[annotation["category_id"]]
            query = next((row for row, id_ in enumerate(frames[stem]["chart_ids"]) if name.endswith(f"[{id_}]")), None)
            if query is None:
                raise InputError(f"{coco}: {name!r} is not among the marks charted in frame {stem}.")
            if query in labels[stem]:
                raise InputError(f"{coco}: {name!r} has two boxes in frame {stem}.")
            left, top, width, height = map(float, annotation["bbox"])
            if not (width > 0 and height > 0 and math.isfinite(left + top + width + height)):
                raise InputError(f"{coco}: the box of {name!r} in frame {stem} is {annotation['bbox']}.")
            labels[stem][query] = np.array([left, top, left + width, top + height])
        sizes = {stems[id_]: (int(each["width"]), int(each["height"])) for id_, each in images.items()}
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise InputError(f"{coco} is not a COCO file ({error!r}).") from error
    for stem, boxes in labels.items():
        write_labels(folder, stem, sizes[stem], boxes)
    return len(labels)


def _stem(file_name: str, stems: Collection[str], coco: Path) -> str:
    """Tools put the picture in folders of their own, and some add a hash to either end of its name."""
    base_name = re.split(r"[/\\]", file_name)[-1]
    for word in re.split(r"[-_.]", base_name):
        if word in stems:
            return word
    raise InputError(f"{coco}: the image {file_name!r} is not one of the extracted frames.")
