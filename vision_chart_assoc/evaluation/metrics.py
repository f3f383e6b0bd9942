"""The five scores of the MaCVi vision-to-chart challenge."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from vision_chart_assoc.geometry import boxes as box

_HIT_IOU = 0.5
_WRONG_OBJECT_IOU = 0.1


@dataclass
class MatchCounts:
    """Counts pooled over frames."""

    hits: int = 0
    named: int = 0
    labelled: int = 0
    named_and_labelled: int = 0
    wrong: int = 0
    """Names given to something other than their mark, as opposed to a loose box on the right one."""
    iou_sum: float = 0.0

    def add(self, named: np.ndarray, labelled: np.ndarray, iou: np.ndarray) -> None:
        """For each query: whether it was reported, whether it has a label, and the IoU of the two."""
        both = iou[named & labelled]
        self.hits += int((both >= _HIT_IOU).sum())
        self.named += int(named.sum())
        self.labelled += int(labelled.sum())
        self.named_and_labelled += len(both)
        self.wrong += int(named.sum() - (both >= _WRONG_OBJECT_IOU).sum())
        self.iou_sum += float(both.sum())

    def add_frame(self, named: Mapping[str, ArrayLike], labels: Mapping[str, ArrayLike]) -> None:
        """The boxes reported and the true ones, each by mark id."""
        ids = sorted({*named, *labels})
        overlaps = box.iou(boxes_in_order(named, ids), boxes_in_order(labels, ids))
        self.add(np.isin(ids, list(named)), np.isin(ids, list(labels)), overlaps)

    def __add__(self, other: "MatchCounts") -> "MatchCounts":
        return MatchCounts(*(a + b for a, b in zip(vars(self).values(), vars(other).values(), strict=True)))

    def __str__(self) -> str:
        return ", ".join(f"{name} {value:.3f}" for name, value in {**self.scores(), "wrong": self.wrong_share}.items())

    @property
    def wrong_share(self) -> float:
        return _ratio(self.wrong, self.named)

    @property
    def identity_accuracy(self) -> float:
        """The share of names that are on the right object, however loose the box."""
        return _ratio(self.named - self.wrong, self.named)

    def scores(self) -> dict[str, float]:
        f1 = _ratio(2 * self.hits, self.named + self.labelled)
        miou = _ratio(self.iou_sum, self.named_and_labelled)
        return {
            "precision": _ratio(self.hits, self.named),
            "recall": _ratio(self.hits, self.labelled),
            "f1": f1,
            "miou": miou,
            "overall": (f1 + miou) / 2,
        }


@dataclass(frozen=True)
class PixelErrors:
    median: float
    mean: float
    p90: float

    @classmethod
    def of(cls, offsets: np.ndarray) -> "PixelErrors":
        """An offset of NaN, for a point beyond the lens, counts as the worst of the others."""
        errors_px = np.hypot(*offsets.T)
        errors_px = np.nan_to_num(errors_px, nan=np.fmax.reduce(errors_px))
        return cls(float(np.median(errors_px)), float(errors_px.mean()), float(np.percentile(errors_px, 90)))

    def __str__(self) -> str:
        return f"median {self.median:.1f} px, mean {self.mean:.1f} px, 90th percentile {self.p90:.1f} px"


def boxes_in_order(boxes: Mapping[str, ArrayLike], ids: Iterable[str]) -> np.ndarray:
    """An id that has no box gets an empty one, which overlaps nothing."""
    return np.array([boxes.get(id_, (0, 0, 0, 0)) for id_ in ids], float).reshape(-1, 4)


def precision_recall(scores: np.ndarray, labelled: np.ndarray, iou: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """As the threshold falls past each query's score."""
    hits = np.cumsum((labelled & (iou >= _HIT_IOU))[np.argsort(-scores, kind="stable")])
    return hits / np.arange(1, len(hits) + 1), hits / max(1, labelled.sum())


def average_precision(scores: np.ndarray, labelled: np.ndarray, iou: np.ndarray) -> float:
    precision, recall = precision_recall(scores, labelled, iou)
    best_at_any_higher_recall = np.maximum.accumulate(precision[::-1])[::-1]
    return float(np.diff(recall, prepend=0) @ best_at_any_higher_recall)


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole else 0.0
