"""What lies behind a folder's score: the breakdown by distance, a precision-recall plot and the worst frames."""

import json
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from matplotlib.figure import Figure

from vision_chart_assoc.chart.mark import Mark
from vision_chart_assoc.datasets.aton import AtonFolder
from vision_chart_assoc.drawing.labels import Label, pixel
from vision_chart_assoc.drawing.overlay import draw_overlay
from vision_chart_assoc.drawing.style import WHITE
from vision_chart_assoc.evaluation.folders import DISTANCE_BIN_M, Outcome, tally, tally_by_distance
from vision_chart_assoc.evaluation.metrics import precision_recall
from vision_chart_assoc.results import NOWHERE, Detection, FrameResult, Status
from vision_chart_assoc.util.files import replacing, write_text

_WORST_FRAMES = 12
_TRUTH_COLOUR = (0, 220, 255)
_HALF_VIEW_RAD, _PICTURE_WIDTH_PX = 0.96, 960


def write_report(folder: AtonFolder, outcomes: list[Outcome], out: Path) -> None:
    total = tally(outcomes)
    details: dict[str, Any] = {**total.scores(), "identity_accuracy": total.identity_accuracy}
    details["by_distance"] = [
        {"from_m": edge, "to_m": edge + DISTANCE_BIN_M, "labels": each.labelled, **each.scores()}
        for edge, each in tally_by_distance(outcomes).items()
    ]
    write_text(out / "scores.json", json.dumps(details, indent=2) + "\n")
    _plot(outcomes, total.scores(), out / "precision_recall.png")
    faults = {
        each.sample.stem: (one := tally([each])).named + one.labelled - 2 * one.hits + one.wrong for each in outcomes
    }
    for rank, each in enumerate(sorted(outcomes, key=lambda each: -faults[each.sample.stem])[:_WORST_FRAMES], start=1):
        with replacing(out / f"worst_{rank:02}.png") as scratch:
            if faults[each.sample.stem]:
                scratch.write_bytes(cv2.imencode(".png", _picture(folder.image(each.sample.stem), each))[1].tobytes())


def _plot(outcomes: list[Outcome], shipped: dict[str, float], path: Path) -> None:
    columns = zip(*((each.found.scores, each.labelled, each.iou) for each in outcomes), strict=True)
    precision, recall = precision_recall(*map(np.concatenate, columns))
    figure = Figure((5.5, 4.5), layout="tight")
    axes = figure.add_subplot(xlabel="Recall", ylabel="Precision", xlim=(0, 1), ylim=(0, 1.02), title="At IoU 0.5")
    axes.plot(recall, precision)
    axes.plot(shipped["recall"], shipped["precision"], "o", label="The model's threshold")
    axes.legend(loc="lower left")
    axes.grid(alpha=0.3)
    with replacing(path) as scratch:
        figure.savefig(scratch)


def _picture(image: np.ndarray, outcome: Outcome) -> np.ndarray:
    sample, found, zoom = outcome.sample, outcome.found, _PICTURE_WIDTH_PX / image.shape[1]
    image = cv2.resize(image, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC)
    detections = []
    for index, mark in enumerate(sample.queries.marks):
        truth = sample.labels.get(mark.id)
        if truth is not None:
            cv2.rectangle(image, pixel(truth[:2] * zoom), pixel(truth[2:] * zoom), _TRUTH_COLOUR)
        if found.visible[index] or truth is not None:
            at = (found.boxes[index] if found.visible[index] or truth is None else truth) * zoom
            note = "no label" if truth is None else f"IoU {outcome.iou[index] * found.visible[index]:.2f}"
            named = Mark(mark.id, mark.lat, mark.lon, f"#{mark.id} score {found.scores[index]:.2f}, {note}")
            where = sample.queries.range_m[index], sample.queries.bearing_rad[index], ((at[0] + at[2]) / 2, at[3])
            detections.append(
                Detection(
                    named,
                    Status.SEEN if found.visible[index] else Status.UNSEEN,
                    *where,
                    box=tuple(at) if found.visible[index] else NOWHERE,
                )
            )
    picture = draw_overlay(image, FrameResult(0.0, "", tuple(detections), view_rad=(-_HALF_VIEW_RAD, _HALF_VIEW_RAD)))
    key = Label([(f"Sample {sample.stem}", WHITE), ("Truth", _TRUTH_COLOUR), ("Prediction", WHITE)], 1.0)
    key.draw(picture, np.array([0, len(picture) - key.size[1]]))
    return picture
