"""HOTA, IDF1 and MOTA (Luiten et al., 2021; Ristani et al., 2016; Bernardin and Stiefelhagen, 2008)."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment

from vision_chart_assoc.geometry.boxes import iou

_ALPHAS = np.arange(1, 20) / 20
_HIT_IOU, _EPSILON = 0.5, 1e-9
Boxes = Mapping[Any, Sequence[float]]
"""By identity."""


@dataclass
class TrackCounts:
    """These add up over voyages."""

    true: int = 0
    tracked: int = 0
    hits: int = 0
    switches: int = 0
    identity_hits: int = 0
    hits_by_alpha: np.ndarray = field(default_factory=lambda: np.zeros(len(_ALPHAS)))
    association_by_alpha: np.ndarray = field(default_factory=lambda: np.zeros(len(_ALPHAS)))

    def __add__(self, other: "TrackCounts") -> "TrackCounts":
        return TrackCounts(*(a + b for a, b in zip(vars(self).values(), vars(other).values(), strict=True)))

    def scores(self) -> dict[str, float]:
        hota = np.sqrt(self.association_by_alpha / np.maximum(self.true + self.tracked - self.hits_by_alpha, 1))
        return {
            "hota": float(hota.mean()),
            "idf1": 2 * self.identity_hits / max(self.true + self.tracked, 1),
            "mota": (2 * self.hits - self.tracked - self.switches) / max(self.true, 1),
        }


def count_tracks(frames: Sequence[tuple[Boxes, Boxes]]) -> TrackCounts:
    """From the true boxes and the tracked ones of each frame."""
    true_lengths, lengths = (Counter(key for frame in frames for key in frame[side]) for side in (0, 1))
    true_rows, columns = ({key: row for row, key in enumerate(each)} for each in (true_lengths, lengths))
    counts, paired = TrackCounts(true_lengths.total(), lengths.total()), []
    for truth, found in frames:
        if truth and found:
            overlaps = iou(np.array(list(truth.values()))[:, None], np.array(list(found.values())))
            paired.append(
                (np.array([true_rows[key] for key in truth]), np.array([columns[key] for key in found]), overlaps)
            )
    if paired:
        together = np.add.outer(list(true_lengths.values()), list(lengths.values()))
        _count_hota(counts, paired, together)
        _count_identities(counts, paired, together.shape)
    return counts


def _count_hota(counts: TrackCounts, paired: Sequence[tuple[np.ndarray, ...]], together: np.ndarray) -> None:
    shared = np.zeros(together.shape)
    for rows, columns, overlaps in paired:
        union = overlaps.sum(axis=0) + overlaps.sum(axis=1, keepdims=True) - overlaps
        shared[np.ix_(rows, columns)] += overlaps / np.maximum(union, _EPSILON)
    alignment, matches = shared / (together - shared), []
    for rows, columns, overlaps in paired:
        a, b = linear_sum_assignment(alignment[np.ix_(rows, columns)] * overlaps, maximize=True)
        matches.append((rows[a] * together.shape[1] + columns[b], overlaps[a, b]))
    pairs, overlaps = (np.concatenate(each) for each in zip(*matches, strict=True))
    for level, alpha in enumerate(_ALPHAS):
        each, hits = np.unique(pairs[overlaps >= alpha - _EPSILON], return_counts=True)
        counts.hits_by_alpha[level] = hits.sum()
        counts.association_by_alpha[level] = (hits**2 / (together.flat[each] - hits)).sum()


def _count_identities(counts: TrackCounts, paired: Sequence[tuple[np.ndarray, ...]], shape: tuple[int, ...]) -> None:
    shared, last_ever, last_frame = np.zeros(shape), np.full(shape[0], -1), np.full(shape[0], -1)
    for rows, columns, overlaps in paired:
        close = overlaps >= _HIT_IOU - _EPSILON
        shared[np.ix_(rows, columns)] += close
        a, b = linear_sum_assignment((1000 * (last_frame[rows, None] == columns) + overlaps) * close, maximize=True)
        rows, columns = rows[a[close[a, b]]], columns[b[close[a, b]]]
        counts.hits += len(rows)
        counts.switches += int(((last_ever[rows] >= 0) & (last_ever[rows] != columns)).sum())
        last_frame[:] = -1
        last_ever[rows] = last_frame[rows] = columns
    counts.identity_hits = int(shared[linear_sum_assignment(shared, maximize=True)].sum())
