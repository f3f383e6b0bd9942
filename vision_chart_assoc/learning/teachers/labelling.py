"""From a folder of photographs to a folder of labels."""

import logging
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from tqdm import tqdm

from vision_chart_assoc.datasets.photographs import (
    INDEX,
    UNSURE,
    CutOut,
    LabelledPhotograph,
    Thing,
    read_picture,
    write_index,
    write_picture,
)
from vision_chart_assoc.detection.proposals import Surface
from vision_chart_assoc.geometry import boxes as box
from vision_chart_assoc.learning.teachers import cutting, networks
from vision_chart_assoc.learning.teachers.answers import SURE_BOAT, ask_teachers
from vision_chart_assoc.learning.teachers.review import Review, listed, read_review
from vision_chart_assoc.learning.teachers.sheets import write_sheets
from vision_chart_assoc.learning.teachers.surfaces import label_surfaces, rendered_probe, self_trained
from vision_chart_assoc.util.errors import InputError
from vision_chart_assoc.util.results_folder import results_folder

_log = logging.getLogger(__name__)
_SUFFIXES = (".jpg", ".jpeg", ".png", ".webp", ".bmp", ".tif", ".tiff")
_LONGEST_SIDE_PX = 960
_SHORTEST_SIDE_PX = 96
_SAMPLED_PATCHES = 60_000
_SAME_THING_IOU = 0.5
_LEAST_OPEN_HORIZON = 0.5
"""The share of the columns in which sky must meet water for the horizon's tilt to be measured."""


def label_photographs(pictures: Path, review_path: Path, out: Path, work: Path) -> list[LabelledPhotograph]:
    """`work` keeps the teachers' answers, so that only the first run is slow."""
    paths = _find_pictures(pictures, ours=(out, work))
    review = read_review(review_path, list(paths))
    with results_folder(out, [INDEX], others=_earlier_results(out)) as folder:
        cache = work / "answers"
        kept = {name: path for name, path in paths.items() if not listed(name, review.drop)}
        samples = _sample_features(kept, cache)
        if not samples:
            raise InputError(f"No picture in {pictures} is left to label.")
        probe = self_trained(rendered_probe(work / "probe.npy"), np.concatenate(list(samples.values())))
        photographs = [
            _label(name, _read_reduced(paths[name]), review, probe, folder, cache)
            for name in tqdm(samples, "Labelling", disable=None)
        ]
        write_index(folder, photographs, (networks.FEATURES, networks.BOXES, networks.OUTLINES))
        write_sheets(folder, photographs)
    return photographs


def _earlier_results(out: Path) -> list[str]:
    """They go if this run does not make them again, as when the review now drops their picture."""
    files = (path for name in ("images", "masks", "cut_outs", "sheets") for path in (out / name).rglob("*"))
    return [path.relative_to(out).as_posix() for path in files if path.is_file()]


def _find_pictures(pictures: Path, ours: tuple[Path, ...]) -> dict[str, Path]:
    """By name. Hidden files, such as those that macOS leaves beside pictures, are passed over."""
    paths = [
        path
        for path in sorted(pictures.rglob("*"))
        if path.suffix.lower() in _SUFFIXES
        and not any(part.startswith(".") for part in path.relative_to(pictures).parts)
        and not any(path.resolve().is_relative_to(each.resolve()) for each in ours)
    ]
    if not paths:
        raise InputError(f"{pictures} is not a folder with pictures in it ({', '.join(_SUFFIXES)}).")
    names = [path.relative_to(pictures).with_suffix("").as_posix() for path in paths]
    counts = Counter(names)
    return {name + path.suffix * (counts[name] > 1): path for name, path in zip(names, paths, strict=True)}


def _sample_features(paths: dict[str, Path], cache: Path) -> dict[str, np.ndarray]:
    """Some of the patches of each picture that can be read."""
    rng = np.random.default_rng(0)
    samples = {}
    for name, path in tqdm(paths.items(), "Asking the teachers", disable=None):
        try:
            features = ask_teachers(_read_reduced(path), cache).features
        except InputError as error:
            _log.warning("%s It is left out.", error)
        else:
            patches = features.reshape(-1, features.shape[-1])
            samples[name] = rng.permutation(patches)[: _SAMPLED_PATCHES // len(paths) + 1].astype(np.float32)
    return samples


def _read_reduced(path: Path) -> np.ndarray:
    image = read_picture(path)
    if (scale := _LONGEST_SIDE_PX / max(image.shape)) < 1 and min(image.shape[:2]) >= _SHORTEST_SIDE_PX:
        image = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    if min(image.shape[:2]) < _SHORTEST_SIDE_PX:
        raise InputError(f"{path} is too small or too narrow to learn from.")
    return image


def _label(
    name: str, image: np.ndarray, review: Review, probe: np.ndarray, folder: Path, cache: Path
) -> LabelledPhotograph:
    height, width = image.shape[:2]
    answers = ask_teachers(image, cache)
    mask = label_surfaces(image, answers.features, probe)
    horizon = _horizon(mask)
    # Glare on the water looks like the sky.
    below_horizon = np.arange(height)[:, None] > np.linspace(horizon[0], horizon[1], width) + height / 30
    mask[below_horizon & (mask == Surface.SKY)] = UNSURE
    pieces: list[tuple[CutOut, np.ndarray]] = []

    marks = [
        replace(each, box=(np.array(each.box) * ((width, height) * 2)).tolist()) for each in review.marks.get(name, ())
    ]
    for mark in marks:
        inside = cutting.mark_outline(image, np.array(mark.box))
        mask[inside] = Surface.FIXED
        if mark.sure and inside.any():
            pieces.append((CutOut("", "mark", mark.kind, mark.colours), cutting.cut_out(image, inside)))

    is_on_board = listed(name, review.on_board)
    mark_boxes = np.array([each.box for each in marks]).reshape(-1, 4)
    craft = []
    for index, edges in _distinct(answers.boxes):
        is_own = is_on_board and edges[3] > 0.97 * height
        is_mark = (box.overlap(edges, mark_boxes) > _SAME_THING_IOU * box.areas(edges)).any()
        if not (is_own or is_mark):
            craft.append(Thing(edges.round(1).tolist(), sure=bool(answers.scores[index] >= SURE_BOAT)))
        if index < len(answers.outlines) and not is_mark:
            inside = cutting.outline(answers.outlines[index], edges, (width, height))
            mask[inside] = Surface.FIXED if is_own else Surface.CRAFT
            others = np.delete(answers.boxes[: len(answers.outlines)], index, axis=0)
            if not is_own and cutting.is_whole_boat(inside, edges, others, mask):
                pieces.append((CutOut("", "craft"), cutting.cut_out(image, inside)))

    # DETR misses many kayaks, which must not then be taught as no boat.
    known = np.array([each.box for each in (*craft, *marks)]).reshape(-1, 4)
    craft += [Thing(each.tolist(), sure=False) for each in cutting.islands(mask) if not box.overlap(each, known).any()]

    if is_on_board and (bow := cutting.own_bow(mask, max(horizon))).any():
        pieces.append((CutOut("", "bow"), cutting.cut_out(image, bow)))
    if not marks and (shore := cutting.cut_shore(image, mask)) is not None:
        pieces.append((CutOut("", "shore"), shore))

    cut_outs = []
    for number, (cut_out, pixels) in enumerate([] if listed(name, review.no_cut_outs) else pieces):
        cut_outs.append(replace(cut_out, file=f"cut_outs/{name}-{number}.png"))
        write_picture(folder / cut_outs[-1].file, pixels)
    photograph = LabelledPhotograph(name, horizon, craft, marks, not listed(name, review.unlisted_marks), cut_outs)
    write_picture(photograph.image_path(folder), image)
    write_picture(photograph.mask_path(folder), mask)
    return photograph


def _distinct(boxes: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    """Those that repeat no likelier one."""
    for index, edges in enumerate(boxes):
        if not (box.iou(edges, boxes[:index]) > _SAME_THING_IOU).any():
            yield index, edges


def _horizon(mask: np.ndarray) -> list[float]:
    height, width = mask.shape
    is_water = mask == Surface.WATER
    columns = np.flatnonzero(is_water.any(axis=0))
    if not len(columns):
        return [height * 0.7] * 2
    rows = is_water.argmax(axis=0)[columns]
    is_open = mask[np.maximum(rows - max(2, height // 60), 0), columns] == Surface.SKY
    if is_open.sum() < _LEAST_OPEN_HORIZON * width:
        return [float(np.percentile(rows, 15)) - 2] * 2
    points = np.column_stack([columns, rows])[is_open].astype(np.float32)
    run, rise, x, y = cv2.fitLine(points, cv2.DIST_HUBER, 0, 0.01, 0.01).ravel().tolist()
    return [round(y + (edge - x) * rise / run, 1) for edge in (0, width)]
