"""Frames of a recording as a folder to label, the way through COCO and back, and the labels as truth."""

import json
import math
import re
from pathlib import Path
from typing import Any

import numpy as np

from vision_chart_assoc.chart.mark import Mark
from vision_chart_assoc.datasets.aton import AtonFolder
from vision_chart_assoc.datasets.aton_writer import write_labels, write_sample
from vision_chart_assoc.datasets.frame_folder import read_index, write_camera, write_index
from vision_chart_assoc.geometry.view import View
from vision_chart_assoc.pipeline import Pipeline
from vision_chart_assoc.recordings.playback import Playback
from vision_chart_assoc.recordings.truth import FrameTruth, TrueMark
from vision_chart_assoc.util.errors import InputError
from vision_chart_assoc.util.files import new_folder, read_text, write_text

COCO_FILE = "coco.json"


def extract(playback: Playback, path: Path, every_s: float) -> int:
    """The model's own boxes go only into the COCO file, as suggestions: in labels/ they would pass for truth."""
    playback.require_inputs()
    pipeline = Pipeline(playback.config.untracked, playback.camera)
    frames: dict[str, Any] = {}
    categories: dict[str, dict[str, Any]] = {}
    images: list[dict[str, Any]] = []
    annotations: list[dict[str, Any]] = []
    first: View | None = None
    with new_folder(path) as folder:
        for _, result, workings in playback.usable_frames(pipeline, every_s):
            observation = workings.measurements.at
            first = first or observation.view
            stem = f"{len(frames):05}"
            queries = workings.measurements.queries
            queries = queries.take(np.flatnonzero(queries.physical()))
            write_sample(
                folder, stem, observation.image, observation.view.attitude, (observation.lat, observation.lon), queries
            )
            frames[stem] = {"stamp": result.stamp_s, "chart_ids": [mark.id for mark in queries.marks]}
            images.append(
                {
                    "id": len(frames),
                    "file_name": f"images/{stem}.png",
                    "width": first.camera.width,
                    "height": first.camera.height,
                }
            )
            for mark in queries.marks:
                categories.setdefault(mark.id, {"id": len(categories) + 1, "name": f"{mark.name} [{mark.id}]".strip()})
            for id_, (left, top, right, bottom) in result.boxes.items():
                where = {
                    "bbox": [left, top, right - left, bottom - top],
                    "area": (right - left) * (bottom - top),
                    "iscrowd": 0,
                }
                annotations.append(
                    {"id": len(annotations) + 1, "image_id": len(frames), "category_id": categories[id_]["id"], **where}
                )
        assert first
        write_camera(folder, first, pipeline.query_mlp_in_use, playback.config)
        write_index(folder, frames)
        info = {
            "description": "The boxes are model-labelled suggestions. Correct every frame before it is used as truth."
        }
        write_text(
            folder / COCO_FILE,
            json.dumps(
                {"info": info, "images": images, "annotations": annotations, "categories": list(categories.values())}
            ),
        )
    return len(frames)


def import_coco(coco: Path, folder: Path) -> int:
    """Writes labels/ for each image that the file lists. Tools renumber things, so only names are trusted."""
    frames = read_index(folder)
    labels: dict[str, dict[int, np.ndarray]] = {}
    try:
        content = json.loads(read_text(coco))
        images = {each["id"]: each for each in content["images"]}
        stems = {id_: _stem(each["file_name"], frames, coco) for id_, each in images.items()}
        names = {each["id"]: each["name"] for each in content["categories"]}
        labels = {stem: {} for stem in stems.values()}
        for each in content["annotations"]:
            stem, name = stems[each["image_id"]], names[each["category_id"]]
            query = next((row for row, id_ in enumerate(frames[stem]["chart_ids"]) if name.endswith(f"[{id_}]")), None)
            if query is None or query in labels[stem]:
                fault = "is not among the marks charted in" if query is None else "has two boxes in"
                raise InputError(f"{coco}: {name!r} {fault} frame {stem}.")
            left, top, width, height = map(float, each["bbox"])
            if not (width > 0 and height > 0 and math.isfinite(left + top + width + height)):
                raise InputError(f"{coco}: the box of {name!r} in frame {stem} is {each['bbox']}.")
            labels[stem][query] = np.array([left, top, left + width, top + height])
        sizes = {stems[id_]: (int(each["width"]), int(each["height"])) for id_, each in images.items()}
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise InputError(f"{coco} is not a COCO file ({error!r}).") from error
    for stem, boxes in labels.items():
        write_labels(folder, stem, sizes[stem], boxes)
    return len(labels)


def truth_by_stamp(folder: Path) -> dict[float, FrameTruth]:
    """Only the frames that have a file in labels/."""
    samples, truth = AtonFolder(folder, labelled=False), {}
    for stem, frame in read_index(folder).items():
        if (folder / "labels" / f"{stem}.txt").is_file() and stem in samples.stems:
            sample = samples.read(stem, with_labels=True)
            marks = (Mark(id_, 0.0, 0.0) for id_ in frame["chart_ids"])
            seen = [(mark, sample.labels[str(row)]) for row, mark in enumerate(marks) if str(row) in sample.labels]
            true_marks = tuple(TrueMark(mark, tuple(at)) for mark, at in seen)
            truth[frame["stamp"]] = FrameTruth(frame["stamp"], true_marks)
    if not truth:
        raise InputError(
            f"{folder} has no labels yet. Label its {COCO_FILE}, then run `vca extract --coco FILE --out {folder}`."
        )
    return truth


def _stem(file_name: str, frames: dict[str, Any], coco: Path) -> str:
    """Tools put the picture in folders of their own, and some add a hash to either end of its name."""
    words = re.split(r"[-_.]", re.split(r"[/\\]", file_name)[-1])
    if stem := next((word for word in words if word in frames), None):
        return stem
    raise InputError(f"{coco}: the image {file_name!r} is not one of the extracted frames.")
