"""Labels that are still the model's own suggestions. A score against them says only that it agrees with itself."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from vision_chart_assoc.datasets.aton import AtonFolder
from vision_chart_assoc.datasets.coco import COCO_FILE, read_coco
from vision_chart_assoc.datasets.frame_folder import read_index
from vision_chart_assoc.util.errors import InputError

_log = logging.getLogger(__name__)
_ROUNDING_PX = 1.0
"""Some tools round a box's corner and its size to whole pixels."""
Boxes = Mapping[str, Any]
"""By query id."""


def warn_if_uncorrected(folder: AtonFolder) -> None:
    suggestions = _suggestions(folder.path)
    stems = [stem for stem in folder.stems if stem in suggestions and folder.has_labels(stem)]
    same = sum(_are_same(folder.read(stem, with_labels=True).labels, suggestions[stem]) for stem in stems)
    if same > len(stems) / 2:
        _log.warning(
            "Warning: %d of the %d labelled frames of %s are uncorrected: their boxes are the model's own suggestions. "
            "Unless you have checked each, they are not truth, and scores against them are too high.",
            same,
            len(stems),
            folder.path,
        )


def _suggestions(folder: Path) -> dict[str, Boxes]:
    """By stem. There are none in a folder that `vca extract` did not write."""
    try:
        index = read_index(folder)
        if all("suggested" in frame for frame in index.values()):
            return {stem: frame["suggested"] for stem, frame in index.items()}
        frames = read_coco(folder / COCO_FILE, index)
    except (InputError, OSError):
        return {}
    return {stem: {str(query): edges for query, edges in frame.boxes.items()} for stem, frame in frames.items()}


def _are_same(labels: Boxes, suggested: Boxes) -> bool:
    if labels.keys() != suggested.keys():
        return False
    return all(np.abs(labels[query] - suggested[query]).max() <= _ROUNDING_PX for query in labels)
