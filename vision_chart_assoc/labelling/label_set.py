"""Recordings as a model-labelled data set, with the last quarter of each kept for validation."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from vision_chart_assoc.datasets.frame_folder import write_camera, write_index
from vision_chart_assoc.geometry import boxes as box
from vision_chart_assoc.labelling.contact_sheet import ContactSheet
from vision_chart_assoc.labelling.following import cut_patch, follow
from vision_chart_assoc.labelling.frame_cache import FrameCache, cache_frames
from vision_chart_assoc.labelling.frame_writer import write_frame
from vision_chart_assoc.labelling.tracklets import Tracklet, find_tracklets
from vision_chart_assoc.recordings.playback import Playback
from vision_chart_assoc.sensors.images import decode_image
from vision_chart_assoc.sensors.roles import Role
from vision_chart_assoc.util.errors import InputError
from vision_chart_assoc.util.files import new_folder, write_text

_VALIDATION_SHARE = 0.25
_MOST_FRAMES = 600
_FEWEST_LABELS = {"train": 100, "val": 30}
_SMALLEST_PX = (4, 6)
"""Width and height. The box of anything thinner is mostly blur."""
_NOTE = "Model-labelled: the labels come from tracking and the chart, and nobody has checked them."


@dataclass
class LabelCounts:
    labels: dict[str, int] = field(default_factory=lambda: dict.fromkeys(_FEWEST_LABELS, 0))
    followed: int = 0
    """In frames where the detector had missed the mark."""
    marks: int = 0


class _Label(NamedTuple):
    tracklet: Tracklet
    box: np.ndarray
    followed: bool
    """Whether the detector had missed the mark in this frame."""


class _Frame(NamedTuple):
    split: str
    labels: list[_Label]


def write_label_set(playbacks: Sequence[Playback], model: Path, path: Path) -> LabelCounts:
    counts = LabelCounts()
    sheet = ContactSheet()
    first = None
    indexes: dict[str, dict[str, Any]] = defaultdict(dict)
    with new_folder(path) as folder:
        for number, playback in enumerate(playbacks):
            cache = cache_frames(playback, model)
            first = first or cache
            if (cache.view.camera, cache.view.mount) != (first.view.camera, first.view.mount):
                raise InputError(f"{playback.path} is from another camera or mount than {playbacks[0].path}.")
            tracklets = find_tracklets(cache.entries)
            counts.marks += len(tracklets)
            frames = _split(_labels(playback, cache, tracklets), len(cache.entries))
            stride = 1 + len(frames) * len(playbacks) // _MOST_FRAMES
            for index, image in _pictures(playback, cache, sorted(frames)[::stride]):
                split, labels = frames[index]
                entry = cache.entries[index]
                stem = f"{number:03}_{index:05}"
                boxes = {label.tracklet.mark.id: label.box for label in labels}
                chart_ids = write_frame(folder / split, stem, image, entry, boxes)
                followed = [label.tracklet.mark.id for label in labels if label.followed]
                indexes[split][stem] = {"stamp": entry.stamp_s, "chart_ids": chart_ids, "followed": followed}
                counts.labels[split] += len(labels)
                counts.followed += len(followed)
                for label in labels:
                    sheet.offer(image, label.box, label.tracklet.mark.label, label.followed)
        if first is None or any(counts.labels[split] < fewest for split, fewest in _FEWEST_LABELS.items()):
            raise InputError(
                f"The recordings gave {counts.labels['train']} labels to train on and {counts.labels['val']} to "
                "validate on, which is too few. Record 5 minutes or more by day, passing charted marks within 200 m "
                "to the end, and run `vca calibrate` first."
            )
        for split, listed in indexes.items():
            write_camera(folder / split, first.view, first.query_mlp, playbacks[0].config)
            write_index(folder / split, listed, note=_NOTE)
        write_text(folder / "dataset.yaml", f"# {_NOTE}\ntrain: train\nval: val\nlabels: model-labelled\n")
        sheet.write(folder / "contact_sheet.png", _NOTE)
    return counts


def _pictures(playback: Playback, cache: FrameCache, indices: Sequence[int]) -> Iterator[tuple[int, np.ndarray]]:
    wanted = {cache.entries[index].arrival_s: index for index in indices}
    for _, arrival_s, message in playback.recording.messages([playback.topics[Role.IMAGE]]):
        if arrival_s in wanted:
            yield wanted.pop(arrival_s), decode_image(message)


def _labels(playback: Playback, cache: FrameCache, tracklets: list[Tracklet]) -> dict[int, list[_Label]]:
    """By entry."""
    patches_by_tracklet: list[dict[int, np.ndarray]] = [{} for _ in tracklets]
    indices = sorted({index for tracklet in tracklets for index in tracklet.spots})
    for index, image in _pictures(playback, cache, indices):
        for tracklet, patches in zip(tracklets, patches_by_tracklet, strict=True):
            if index in tracklet.spots:
                patches[index] = cut_patch(image, tracklet.spots[index])
    found = defaultdict(list)
    for tracklet, patches in zip(tracklets, patches_by_tracklet, strict=True):
        for index, edges in follow(tracklet, patches).items():
            if (box.sizes(edges) >= _SMALLEST_PX).all() and cache.view.camera.contains(edges.reshape(2, 2)).all():
                found[index].append(_Label(tracklet, edges, followed=index not in tracklet.named))
    return {index: _without_overlaps(labels) for index, labels in found.items()}


def _without_overlaps(labels: list[_Label]) -> list[_Label]:
    """Where two marks overlap, neither box can be trusted."""
    boxes = np.array([label.box for label in labels])
    overlapped = box.overlap(boxes[:, None], boxes) > 0.2 * box.areas(boxes)[:, None]
    only_by_itself = overlapped.sum(axis=1) == 1
    return list(itertools.compress(labels, only_by_itself))


def _split(labels: dict[int, list[_Label]], entries: int) -> dict[int, _Frame]:
    """A mark belongs to the split in which it is nearest, and is left out of the other."""

    def split_of(index: int) -> str:
        return "train" if index < entries * (1 - _VALIDATION_SHARE) else "val"

    frames = {}
    for index, found in labels.items():
        own = [label for label in found if split_of(label.tracklet.named[0]) == split_of(index)]
        if own:
            frames[index] = _Frame(split_of(index), own)
    return frames
