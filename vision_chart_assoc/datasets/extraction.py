"""Frames of a recording as a folder to label, and that folder's labels as truth."""

from pathlib import Path
from typing import Any

import numpy as np

from vision_chart_assoc.chart.mark import Mark
from vision_chart_assoc.datasets.aton import AtonFolder
from vision_chart_assoc.datasets.aton_writer import write_sample
from vision_chart_assoc.datasets.coco import COCO_FILE, CocoSuggestions
from vision_chart_assoc.datasets.frame_folder import read_index, write_camera, write_index
from vision_chart_assoc.datasets.uncorrected import warn_if_uncorrected
from vision_chart_assoc.pipeline import Pipeline
from vision_chart_assoc.recordings.playback import Playback
from vision_chart_assoc.recordings.truth import FrameTruth, TrueMark
from vision_chart_assoc.util.errors import InputError
from vision_chart_assoc.util.files import new_folder


def extract(playback: Playback, path: Path, every_s: float) -> int:
    """The model's own boxes go only into the COCO file, as suggestions: in labels/ they would pass for truth."""
    playback.require_inputs()
    pipeline = Pipeline(playback.config.untracked, playback.camera)
    frames: dict[str, Any] = {}
    suggestions = CocoSuggestions()
    first_view = None
    with new_folder(path) as folder:
        for _, result, workings in playback.usable_frames(pipeline, every_s):
            observation = workings.measurements.at
            view = observation.view
            first_view = first_view or view
            stem = f"{len(frames):05}"
            queries = workings.measurements.queries
            queries = queries.take(np.flatnonzero(queries.physical()))
            write_sample(folder, stem, observation.image, view.attitude, (observation.lat, observation.lon), queries)
            ids = [mark.id for mark in queries.marks]
            suggested = {query: result.boxes[id_] for query, id_ in enumerate(ids) if id_ in result.boxes}
            frames[stem] = {"stamp": result.stamp_s, "chart_ids": ids, "suggested": suggested}
            suggestions.add(stem, view.camera, queries.marks, result.boxes)
        assert first_view
        write_camera(folder, first_view, pipeline.query_mlp_in_use, playback.config)
        write_index(folder, frames)
        suggestions.write(folder)
    return len(frames)


def truth_by_stamp(path: Path) -> dict[float, FrameTruth]:
    """Only the frames that have a file in labels/."""
    folder = AtonFolder(path, labelled=False)
    truth = {}
    for stem, frame in read_index(path).items():
        if folder.has_labels(stem) and stem in folder.stems:
            labels = folder.read(stem, with_labels=True).labels
            true_marks = tuple(
                TrueMark(Mark(chart_id, 0.0, 0.0), tuple(labels[str(query)]))
                for query, chart_id in enumerate(frame["chart_ids"])
                if str(query) in labels
            )
            truth[frame["stamp"]] = FrameTruth(frame["stamp"], true_marks)
    if not truth:
        raise InputError(
            f"{path} has no labels yet. Label its {COCO_FILE}, then run `vca extract --coco FILE --out {path}`."
        )
    warn_if_uncorrected(folder)
    return truth
