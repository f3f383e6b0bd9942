"""Recordings as a model-labelled data set, with the last quarter of each kept for validation."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from vision_chart_assoc.datasets.aton_writer import write_boxes, write_labels, write_sample
from vision_chart_assoc.datasets.frame_folder import write_camera, write_index
from vision_chart_assoc.geometry import boxes as box
from vision_chart_assoc.labelling.contact_sheet import ContactSheet
from vision_chart_assoc.labelling.following import cut_patch, follow
from vision_chart_assoc.labelling.frame_cache import Entry, FrameCache, cache_frames
from vision_chart_assoc.labelling.tracklets import Tracklet, find_tracklets
from vision_chart_assoc.recordings.playback import Playback
from vision_chart_assoc.sensors.images import decode_image
from vision_chart_assoc.sensors.roles import Role
from vision_chart_assoc.tracking.bias import station_sd_m
from vision_chart_assoc.util.errors import InputError
from vision_chart_assoc.util.files import new_folder, write_text

_VALIDATION_SHARE, _MOST_FRAMES, _FEWEST_LABELS = 0.25, 600, {"train": 100, "val": 30}
_SMALLEST_PX = (4, 6)
"""Width and height. The box of anything thinner is mostly blur."""
_NOTE = "Model-labelled: the labels come from tracking and the chart, and nobody has checked them."


@dataclass
class LabelCounts:
    labels: dict[str, int] = field(default_factory=lambda: dict.fromkeys(_FEWEST_LABELS, 0))
    followed: int = 0
    """In frames where the detector had missed the mark."""
    marks: int = 0


def write_label_set(playbacks: Sequence[Playback], model: Path, path: Path) -> LabelCounts:
    counts, sheet, first = LabelCounts(), ContactSheet(), None
    frames: dict[str, dict[str, Any]] = defaultdict(dict)
    with new_folder(path) as folder:
        for number, playback in enumerate(playbacks):
            frame_cache = cache_frames(playback, model)
            first = first or frame_cache
            if (frame_cache.view.camera, frame_cache.view.mount) != (first.view.camera, first.view.mount):
                raise InputError(f"{playback.path} is from another camera or mount than {playbacks[0].path}.")
            tracklets, entries = find_tracklets(frame_cache.entries), frame_cache.entries
            labels, boundary = _labels(playback, frame_cache, tracklets), len(entries) * (1 - _VALIDATION_SHARE)
            counts.marks += len(tracklets)
            # A mark belongs to the split in which it is passed, and is left out of the other.
            own = {
                index: [each for each in found if (each[0].named[0] < boundary) == (index < boundary)]
                for index, found in labels.items()
            }
            chosen = [index for index in sorted(own) if own[index]]
            for index, image in _pictures(
                playback, frame_cache, chosen[:: 1 + len(chosen) * len(playbacks) // _MOST_FRAMES]
            ):
                split, stem = "train" if index < boundary else "val", f"{number:03}_{index:05}"
                followed = [tracklet.mark.id for tracklet, _ in own[index] if index not in tracklet.named]
                ids = _write_frame(
                    folder / split,
                    stem,
                    image,
                    entries[index],
                    {tracklet.mark.id: edges for tracklet, edges in own[index]},
                )
                frames[split][stem] = {"stamp": entries[index].stamp_s, "chart_ids": ids, "followed": followed}
                counts.labels[split] += len(own[index])
                counts.followed += len(followed)
                for tracklet, edges in own[index]:
                    sheet.offer(image, edges, tracklet.mark.label, index not in tracklet.named)
        if first is None or any(counts.labels[split] < fewest for split, fewest in _FEWEST_LABELS.items()):
            raise InputError(
                f"The recordings gave {counts.labels['train']} labels to train on and {counts.labels['val']} to "
                "validate on, which is too few. Record 5 minutes or more by day, passing charted marks within 200 m "
                "to the end, and run `vca calibrate` first."
            )
        for split, listed in frames.items():
            write_camera(folder / split, first.view, first.query_mlp, playbacks[0].config)
            write_index(folder / split, listed, note=_NOTE)
        write_text(folder / "dataset.yaml", f"# {_NOTE}\ntrain: train\nval: val\nlabels: model-labelled\n")
        sheet.write(folder / "contact_sheet.png", _NOTE)
    return counts


def _pictures(playback: Playback, frame_cache: FrameCache, indices: Sequence[int]) -> Iterator[tuple[int, np.ndarray]]:
    wanted = {frame_cache.entries[index].arrival_s: index for index in indices}
    for _, arrival_s, message in playback.recording.messages([playback.topics[Role.IMAGE]]):
        if arrival_s in wanted:
            yield wanted.pop(arrival_s), decode_image(message)


def _labels(
    playback: Playback, frame_cache: FrameCache, tracklets: list[Tracklet]
) -> dict[int, list[tuple[Tracklet, np.ndarray]]]:
    """By entry. Where two marks overlap, neither can be vouched for."""
    patches: list[dict[int, np.ndarray]] = [{} for _ in tracklets]
    for index, image in _pictures(playback, frame_cache, sorted({index for each in tracklets for index in each.spots})):
        for tracklet, cut in zip(tracklets, patches, strict=True):
            if index in tracklet.spots:
                cut[index] = cut_patch(image, tracklet.spots[index])
    found = defaultdict(list)
    for tracklet, cut in zip(tracklets, patches, strict=True):
        for index, edges in follow(tracklet, cut).items():
            if (box.sizes(edges) >= _SMALLEST_PX).all() and frame_cache.view.camera.contains(edges.reshape(2, 2)).all():
                found[index].append((tracklet, edges))
    labels = {}
    for index, rows in found.items():
        boxes = np.array([edges for _, edges in rows])
        alone = (box.overlap(boxes[:, None], boxes) > 0.2 * box.areas(boxes)[:, None]).sum(axis=1) == 1
        labels[index] = list(itertools.compress(rows, alone))
    return labels


def _write_frame(folder: Path, stem: str, image: np.ndarray, entry: Entry, boxes: dict[str, np.ndarray]) -> list[str]:
    """A mark that may be in the frame and has no label is not among the queries. Returns the ids of those that are."""
    measurements, at, size = entry.measurements, entry.measurements.at, image.shape[1::-1]
    queries = measurements.queries
    labelled = np.array([mark.id in boxes for mark in queries.marks], bool)
    reach_rad = 3 * np.hypot([station_sd_m(mark) for mark in queries.marks], 3) / np.maximum(queries.range_m, 1) + 0.01
    azimuth_rad = at.view.attitude.heading_rad - queries.bearing_rad
    doubtful = ~labelled & queries.physical() & (measurements.inside_rad(azimuth_rad) > -reach_rad)
    asked = queries.take(np.flatnonzero(~doubtful & queries.physical()))
    write_sample(folder, stem, image, at.view.attitude, (at.lat, at.lon), asked)
    write_labels(folder, stem, size, {row: boxes[mark.id] for row, mark in enumerate(asked.marks) if mark.id in boxes})

    # What is left as background is too far from every charted mark to be one, and never kept a mark's look for long.
    near = np.cos(measurements.azimuth_rad[:, None] - azimuth_rad[doubtful]) > np.cos(
        np.minimum(reach_rad[doubtful], 1)
    )
    height_px = 4 * at.view.camera.fy / np.maximum(queries.range_m[doubtful], 10)
    feet = measurements.prior.pixels[doubtful]
    places = box.from_centres(
        feet - np.outer(height_px, (0, 0.5)), np.column_stack([2 * reach_rad[doubtful] * at.view.camera.fx, height_px])
    )
    ignored = np.concatenate(
        [
            measurements.objects.boxes[near.any(axis=1) & ~measurements.is_craft],
            entry.unnamed,
            places[np.isfinite(feet).all(axis=1) & (height_px > 4)],
        ]
    )
    ignored = ignored[~(box.iou(ignored[:, None], np.array(list(boxes.values()))) > 0.1).any(axis=1)].clip(0, size * 2)
    write_boxes(folder, "ignore", stem, size, ((0, each) for each in ignored))
    return [mark.id for mark in asked.marks]
