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
from vision_chart_assoc.evaluation.folders import DISTANCE_BIN_M, Outcome, count_matches, matches_by_distance
from vision_chart_assoc.evaluation.metrics import precision_recall
from vision_chart_assoc.geometry import boxes as box
from vision_chart_assoc.results import NOWHERE, Detection, FrameResult, Status
from vision_chart_assoc.util.files import write_text
from vision_chart_assoc.util.results_folder import json_keys, results_folder

_SCORES = "scores.json"
_PLOT = "precision_recall.png"
_WORST = [f"worst_{rank:02}.png" for rank in range(1, 13)]
_TRUTH_COLOUR = (0, 220, 255)
_HALF_VIEW_RAD = 0.96
_PICTURE_WIDTH_PX = 960


def write_report(folder: AtonFolder, outcomes: list[Outcome], out: Path) -> None:
    total = count_matches(outcomes)
    details: dict[str, Any] = {**total.scores(), "identity_accuracy": total.identity_accuracy}
    details["by_distance"] = [
        {"from_m": edge, "to_m": edge + DISTANCE_BIN_M, "labels": each.labelled, **each.scores()}
        for edge, each in matches_by_distance(outcomes).items()
    ]
    worst = sorted(filter(_mistakes, outcomes), key=_mistakes, reverse=True)
    with results_folder(out, (_SCORES, _PLOT), _WORST, _recognise) as scratch:
        write_text(scratch / _SCORES, json.dumps(details, indent=2) + "\n")
        _plot(outcomes, total.scores(), scratch / _PLOT)
        for name, outcome in zip(_WORST, worst, strict=False):
            _, png = cv2.imencode(".png", _picture(folder.image(outcome.sample.stem), outcome))
            (scratch / name).write_bytes(png.tobytes())


def _recognise(out: Path) -> list[str]:
    if not json_keys(out / _SCORES) >= {"overall", "identity_accuracy", "by_distance"}:
        return []
    return [name for name in (_SCORES, _PLOT, *_WORST) if (out / name).is_file()]


def _mistakes(outcome: Outcome) -> int:
    """False positives and false negatives, and once more for each wrong name."""
    counts = count_matches([outcome])
    return (counts.named - counts.hits) + (counts.labelled - counts.hits) + counts.wrong


def _plot(outcomes: list[Outcome], shipped: dict[str, float], path: Path) -> None:
    precision, recall = precision_recall(
        np.concatenate([each.found.scores for each in outcomes]),
        np.concatenate([each.labelled for each in outcomes]),
        np.concatenate([each.iou for each in outcomes]),
    )
    figure = Figure((5.5, 4.5), layout="tight")
    axes = figure.add_subplot(xlabel="Recall", ylabel="Precision", xlim=(0, 1), ylim=(0, 1.02), title="At IoU 0.5")
    axes.plot(recall, precision)
    axes.plot(shipped["recall"], shipped["precision"], "o", label="The model's threshold")
    axes.legend(loc="lower left")
    axes.grid(alpha=0.3)
    figure.savefig(path)


def _picture(image: np.ndarray, outcome: Outcome) -> np.ndarray:
    zoom = _PICTURE_WIDTH_PX / image.shape[1]
    image = cv2.resize(image, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC)
    for label in outcome.labels[outcome.labelled]:
        top_left, bottom_right = label.reshape(2, 2) * zoom
        cv2.rectangle(image, pixel(top_left), pixel(bottom_right), _TRUTH_COLOUR)
    shown = np.flatnonzero(outcome.found.visible | outcome.labelled)
    detections = tuple(_detection(outcome, query, zoom) for query in shown.tolist())
    picture = draw_overlay(image, FrameResult(0.0, detections=detections, view_rad=(-_HALF_VIEW_RAD, _HALF_VIEW_RAD)))
    key = Label([(f"Sample {outcome.sample.stem}", WHITE), ("Truth", _TRUTH_COLOUR), ("Prediction", WHITE)], 1.0)
    _, key_height = key.size
    key.draw(picture, np.array([0, len(picture) - key_height]))
    return picture


def _detection(outcome: Outcome, query: int, zoom: float) -> Detection:
    """For the overlay to draw, with the score and the IoU in place of a name."""
    queries = outcome.sample.queries
    mark = queries.marks[query]
    named = outcome.found.visible[query]
    edges = (outcome.found.boxes if named else outcome.labels)[query] * zoom
    iou = outcome.iou[query] if named else 0.0
    note = f"IoU {iou:.2f}" if outcome.labelled[query] else "no label"
    return Detection(
        Mark(mark.id, mark.lat, mark.lon, f"#{mark.id} score {outcome.found.scores[query]:.2f}, {note}"),
        Status.SEEN if named else Status.UNSEEN,
        queries.range_m[query],
        queries.bearing_rad[query],
        predicted=tuple(box.waterlines(edges)),
        box=tuple(edges) if named else NOWHERE,
    )
