"""HOTA, IDF1 and MOTA (Luiten et al., 2021; Ristani et al., 2016; Bernardin and Stiefelhagen, 2008)."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from vision_chart_assoc.geometry.boxes import iou

_ALPHAS = np.arange(1, 20) / 20
"""The IoU thresholds that HOTA is averaged over."""
_HIT_IOU = 0.5
_EPSILON = 1e-9
_CONTINUITY_BONUS = 1000
"""MOTA keeps the last frame's match while it holds, whatever overlaps better."""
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


class _Overlaps(NamedTuple):
    """One frame. True identities are numbered as rows, and tracks as columns."""

    rows: np.ndarray
    columns: np.ndarray
    iou: np.ndarray


def count_tracks(frames: Sequence[tuple[Boxes, Boxes]]) -> TrackCounts:
    """From the true boxes and the tracked ones of each frame."""
    true_lengths = Counter(key for true, _ in frames for key in true)
    track_lengths = Counter(key for _, tracked in frames for key in tracked)
    row_of = {key: row for row, key in enumerate(true_lengths)}
    column_of = {key: column for column, key in enumerate(track_lengths)}
    paired = [
        _Overlaps(
            np.array([row_of[key] for key in true]),
            np.array([column_of[key] for key in tracked]),
            iou(np.array(list(true.values()))[:, None], np.array(list(tracked.values()))),
        )
        for true, tracked in frames
        if true and tracked
    ]
    counts = TrackCounts(true_lengths.total(), track_lengths.total())
    if paired:
        summed_lengths = np.add.outer(list(true_lengths.values()), list(track_lengths.values()))
        _count_hota(counts, paired, summed_lengths)
        _count_identities(counts, paired, len(row_of), len(column_of))
    return counts


def _count_hota(counts: TrackCounts, paired: Sequence[_Overlaps], summed_lengths: np.ndarray) -> None:
    shared = np.zeros(summed_lengths.shape)
    for rows, columns, overlaps in paired:
        union = overlaps.sum(axis=0) + overlaps.sum(axis=1, keepdims=True) - overlaps
        shared[np.ix_(rows, columns)] += overlaps / np.maximum(union, _EPSILON)
    # The Jaccard index of each true identity with each track, over the whole sequence.
    alignment = shared / (summed_lengths - shared)
    matches = []
    for rows, columns, overlaps in paired:
        true, tracked = linear_sum_assignment(alignment[np.ix_(rows, columns)] * overlaps, maximize=True)
        pairs = np.ravel_multi_index((rows[true], columns[tracked]), shared.shape)
        matches.append((pairs, overlaps[true, tracked]))
    pairs, overlaps = (np.concatenate(each) for each in zip(*matches, strict=True))
    for level, alpha in enumerate(_ALPHAS):
        matched, hits = np.unique(pairs[overlaps >= alpha - _EPSILON], return_counts=True)
        counts.hits_by_alpha[level] = hits.sum()
        # The sum over the hits c of A(c) = TPA / (TPA + FNA + FPA).
        counts.association_by_alpha[level] = (hits**2 / (summed_lengths.flat[matched] - hits)).sum()


def _count_identities(counts: TrackCounts, paired: Sequence[_Overlaps], identities: int, tracks: int) -> None:
    shared = np.zeros((identities, tracks))
    # The track that each true identity was last matched to, or -1.
    last_ever = np.full(identities, -1)
    last_frame = np.full(identities, -1)
    for rows, columns, overlaps in paired:
        close = overlaps >= _HIT_IOU - _EPSILON
        shared[np.ix_(rows, columns)] += close
        continued = last_frame[rows, None] == columns
        true, tracked = linear_sum_assignment((_CONTINUITY_BONUS * continued + overlaps) * close, maximize=True)
        hit = close[true, tracked]
        hit_rows = rows[true[hit]]
        hit_columns = columns[tracked[hit]]
        counts.hits += len(hit_rows)
        counts.switches += int(((last_ever[hit_rows] >= 0) & (last_ever[hit_rows] != hit_columns)).sum())
        last_frame[:] = -1
        last_ever[hit_rows] = last_frame[hit_rows] = hit_columns
    counts.identity_hits = int(shared[linear_sum_assignment(shared, maximize=True)].sum())
