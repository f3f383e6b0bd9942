"""An existence filter for each mark in view: is it at its place?

It is a Bernoulli filter. A mark that is missed once tends to be missed again, because it is small or dull, or
lies just where something hides it. So the filter also carries how conspicuous the mark is, and where it lies.
"""

import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from vision_chart_assoc.detection.appearance import typical_height_m
from vision_chart_assoc.tracking.chart_association import ChartAssociation
from vision_chart_assoc.tracking.measurements import FrameMeasurements
from vision_chart_assoc.tracking.noise import DETECTION, station_sd_m, student
from vision_chart_assoc.tracking.visibility import PLACE_SHARES, open_water, visible_range_m

_CONSPICUITY = np.linspace(-4, 2, 7)
"""In standard deviations."""
_ABSENT = -1
_MOST_REMEMBERED = 2048
_SLENDER_SHAPES = ("stake", "pile", "spar")


@dataclass(frozen=True)
class ExistenceModel:
    """Chosen on the tuning voyages, for no false alert."""

    absent: float = 0.01
    """Before the mark has been looked for."""
    after_withdrawal: float = 0.1
    """When what was named as it has proved not to be at its place."""
    vanish_hz: float = 1e-5
    return_hz: float = 1e-4
    look_s: float = 1.0
    """Looks that are this far apart are independent, but for the conspicuity."""
    conspicuity_memory_s: float = 10.0
    """A mark passes before a shore, or close by another."""
    answered_share: float = 0.56
    """The fusion transformer answers for a mark about as often as one of this share of its height has a track."""
    support: tuple[float, float] = (0.5, 0.3)
    """A track vouches for a mark from the first probability of being it, and has proved not to be below the second."""
    plain_px: float = 10.0
    slender_share: float = 0.6
    """Only a mark of this height is plain to see. A stake, a pile or a spar counts as this share of its height."""
    benefit: float = 4.0
    """A doubtful box is this many times likelier to be the mark than the fusion transformer thinks."""
    least_answer: float = 0.05
    """A track that has no box in this frame still counts for this much."""
    stand_in: float = 0.03
    """The chance that something else at an absent mark's place is taken for it."""


EXISTENCE = ExistenceModel()
_CONSPICUITY_SHARES = student(_CONSPICUITY**2) / student(_CONSPICUITY**2).sum()
_PRESENT = np.outer(_CONSPICUITY_SHARES, PLACE_SHARES).ravel()
_PRIOR = np.append(_PRESENT * (1 - EXISTENCE.absent), EXISTENCE.absent)


class Existence:
    def __init__(self) -> None:
        self._beliefs: dict[str, np.ndarray] = {}
        """By mark id: the probability of each conspicuity at each place, and last that of its being absent."""
        self._vouchers: dict[str, int] = {}
        """By mark id: the track that was last taken for it."""
        self.hidden: set[str] = set()
        self.looked_for: set[str] = set()
        """Both in the last step."""

    def absent(self, mark_id: str) -> float:
        return float(self._beliefs.get(mark_id, _PRIOR)[_ABSENT])

    def absence_evidence(self, mark_id: str) -> float:
        """The likelihood ratio of all looks so far, for its being away from its place."""
        absent = self.absent(mark_id)
        return absent / (1 - absent + 1e-9) * (1 - EXISTENCE.absent) / EXISTENCE.absent

    def forget(self, mark_id: str) -> None:
        self._beliefs.pop(mark_id, None)

    def review(self, found: ChartAssociation) -> None:
        """Takes back what a track has said for a mark, once it proves to be somewhere else or something else."""
        from_, below = EXISTENCE.support
        rows = {track_id: row for row, track_id in enumerate(found.track_ids.tolist())}
        before, self._vouchers = self._vouchers, {}
        for mark, shares in zip(found.marks, found.on_station.T, strict=True):
            if shares.max(initial=0) > from_:
                self._vouchers[mark.id] = int(found.track_ids[shares.argmax()])
            elif (voucher := before.get(mark.id, 0)) not in rows:
                continue
            elif shares[rows[voucher]] >= below:
                self._vouchers[mark.id] = voucher
            elif self.absent(mark.id) < EXISTENCE.after_withdrawal:
                self._beliefs[mark.id] = np.append(
                    _PRESENT * (1 - EXISTENCE.after_withdrawal), EXISTENCE.after_withdrawal
                )

    def confirm(self, mark_ids: Iterable[str]) -> None:
        """They have just been named at their places."""
        for mark_id in mark_ids:
            belief = self._beliefs.setdefault(mark_id, _PRIOR.copy())
            belief[:_ABSENT] += belief[_ABSENT] * _PRESENT
            belief[_ABSENT] = 0

    def update(
        self,
        measurements: FrameMeasurements,
        claimed: Mapping[str, float],
        adrift_ids: Collection[str],
        pose_sd: tuple[float, float],
        is_sound: bool,
        elapsed_s: float,
    ) -> None:
        """`claimed` is the probability that each mark has a track at its place. Unsound sensors teach nothing."""
        queries = measurements.queries
        range_m = np.maximum(queries.range_m, 1)
        heights_m = np.array([typical_height_m(mark) for mark in queries.marks])
        log_height_px = np.log(heights_m * measurements.at.view.camera.fy / range_m)
        rows = np.flatnonzero(queries.physical() & (log_height_px > math.log(DETECTION.half_px)))
        if not len(rows) or not measurements.segmentation:
            self.hidden = set()
            self.looked_for = set()
            return
        marks = queries.take(rows).marks
        position_sd_m, heading_sd_rad = pose_sd
        station_m = np.hypot([station_sd_m(mark) for mark in marks], position_sd_m)
        open_, blocked = open_water(measurements, rows, np.hypot(station_m / range_m[rows], heading_sd_rad))
        self.hidden = {mark.id for mark, share in zip(marks, blocked @ PLACE_SHARES, strict=True) if share > 0.5}

        claim = np.minimum([claimed.get(mark.id, 0.0) for mark in marks], 1)
        answer = measurements.votes[rows].sum(axis=1) * [mark.id not in adrift_ids for mark in marks]
        # The fusion transformer decides, and a track at the place makes up for part of its doubt.
        there = np.minimum(np.maximum(answer, np.sqrt(np.maximum(answer, EXISTENCE.least_answer) * claim)), 1)
        tracked = EXISTENCE.benefit * there / (1 + (EXISTENCE.benefit - 1) * there)
        if ((tracked < 0.5) & open_.any(axis=1)).any():
            farthest_m = range_m[rows][there > 0.9].max(initial=0)
            open_ &= range_m[rows, None] < visible_range_m(measurements, farthest_m)
        is_slender = np.array([mark.shape in _SLENDER_SHAPES for mark in marks])
        log_size_px = log_height_px[rows] + is_slender * math.log(EXISTENCE.slender_share)
        is_telling = is_sound & (log_size_px > math.log(EXISTENCE.plain_px))
        in_sight = is_telling * (open_ @ PLACE_SHARES)
        self.looked_for = {mark.id for mark, share in zip(marks, in_sight.tolist(), strict=True) if share > 0.5}
        likelihood = _likelihood(tracked, log_size_px + math.log(EXISTENCE.answered_share), open_)

        beliefs = _predict(np.array([self._beliefs.pop(mark.id, _PRIOR) for mark in marks]), min(elapsed_s, 10.0))
        beliefs *= likelihood ** (is_telling[:, None] * min(elapsed_s / EXISTENCE.look_s, 1))
        self._beliefs.update(
            zip((mark.id for mark in marks), beliefs / beliefs.sum(axis=1, keepdims=True), strict=True)
        )
        while len(self._beliefs) > _MOST_REMEMBERED:
            del self._beliefs[next(iter(self._beliefs))]


def _predict(beliefs: np.ndarray, elapsed_s: float) -> np.ndarray:
    """A mark may vanish or return, and its conspicuity wanders."""
    present = beliefs[:, :_ABSENT].reshape(len(beliefs), len(_CONSPICUITY), -1)
    usual = present.sum(axis=1, keepdims=True) * _CONSPICUITY_SHARES[:, None]
    present = usual + (present - usual) * math.exp(-elapsed_s / EXISTENCE.conspicuity_memory_s)
    vanished = (EXISTENCE.vanish_hz - EXISTENCE.return_hz * beliefs[:, _ABSENT]) * elapsed_s
    returned = np.maximum(-vanished, 0)[:, None] * _PRESENT
    return np.column_stack([present.reshape(len(beliefs), -1) + returned, beliefs[:, _ABSENT] + vanished])


def _likelihood(tracked: np.ndarray, log_height_px: np.ndarray, is_open: np.ndarray) -> np.ndarray:
    """Of one look at each mark, for each entry of its belief. A mark that is out of sight is like an absent one."""
    detection = DETECTION.probability(log_height_px[:, None] + _CONSPICUITY * DETECTION.conspicuity_sd)[..., None]
    missed = np.where(is_open[:, None], 1 - detection, 1 - EXISTENCE.stand_in)
    present = tracked[:, None, None] * detection + (1 - tracked[:, None, None]) * missed
    absent = tracked * EXISTENCE.stand_in + (1 - tracked) * (1 - EXISTENCE.stand_in)
    return np.column_stack([present.reshape(len(tracked), -1), absent])
