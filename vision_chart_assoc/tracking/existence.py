"""An existence filter for each mark in view: is it at its place?

It is a Bernoulli filter. A mark that is missed once tends to be missed again, because it is small or dull, so the
filter also carries how conspicuous the mark is.
"""

import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from vision_chart_assoc.detection.appearance import typical_height_m
from vision_chart_assoc.tracking.measurements import FrameMeasurements
from vision_chart_assoc.tracking.noise import DETECTION, station_sd_m, student
from vision_chart_assoc.tracking.visibility import open_water, visible_range_m

_CONSPICUITY = np.linspace(-4, 2, 7)
"""In standard deviations."""
_ABSENT = -1
_MOST_REMEMBERED = 2048


@dataclass(frozen=True)
class ExistenceModel:
    """All assumed."""

    absent: float = 0.01
    """Before the mark has been looked for."""
    after_withdrawal: float = 0.1
    """When what was named as it has proved not to be at its place."""
    vanish_hz: float = 1e-5
    return_hz: float = 1e-4
    look_s: float = 2.0
    """Looks that are this far apart are independent."""
    open_shares: tuple[float, float] = (0.7, 0.9)
    """Of a mark's possible places that are open water: a look counts for nothing at the first, fully at the second."""
    benefit: float = 4.0
    """A doubtful box is this many times likelier to be the mark than the fusion transformer thinks."""
    least_answer: float = 0.05
    """A track that has no box in this frame still counts for this much."""
    stand_in: float = 0.03
    """The chance that something else at an absent mark's place is taken for it."""


EXISTENCE = ExistenceModel()
_PRESENT = student(_CONSPICUITY**2) / student(_CONSPICUITY**2).sum()
_PRIOR = np.append(_PRESENT * (1 - EXISTENCE.absent), EXISTENCE.absent)


class Existence:
    def __init__(self) -> None:
        self._beliefs: dict[str, np.ndarray] = {}
        """By mark id: the probability of each conspicuity, and last that of its being absent."""
        self.hidden: set[str] = set()
        self.looked_for: set[str] = set()
        """Both in the last step."""

    def absent(self, mark_id: str) -> float:
        return float(self._beliefs.get(mark_id, _PRIOR)[_ABSENT])

    def forget(self, mark_id: str) -> None:
        self._beliefs.pop(mark_id, None)

    def doubt(self, mark_ids: Iterable[str]) -> None:
        """What was taken for each of these has proved to be somewhere else, or something else."""
        for mark_id in mark_ids:
            self._beliefs[mark_id] = np.append(_PRESENT * (1 - EXISTENCE.after_withdrawal), EXISTENCE.after_withdrawal)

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
        self.hidden = {mark.id for mark, share in zip(marks, blocked.tolist(), strict=True) if share > 0.5}

        claim = np.minimum([claimed.get(mark.id, 0.0) for mark in marks], 1)
        answer = measurements.votes[rows].sum(axis=1) * [mark.id not in adrift_ids for mark in marks]
        # The fusion transformer decides, and a track at the place makes up for part of its doubt.
        there = np.minimum(np.maximum(answer, np.sqrt(np.maximum(answer, EXISTENCE.least_answer) * claim)), 1)
        tracked = EXISTENCE.benefit * there / (1 + (EXISTENCE.benefit - 1) * there)
        # A mark that could be out of sight for a good reason will stay so, and no number of looks tells anything.
        in_sight = np.interp(open_, EXISTENCE.open_shares, (0, 1))
        if ((tracked < 0.5) & (in_sight > 0)).any():
            farthest_m = range_m[rows][there > 0.9].max(initial=0)
            in_sight *= range_m[rows] < visible_range_m(measurements, farthest_m)
        looks = is_sound * min(elapsed_s / EXISTENCE.look_s, 1) * np.maximum(in_sight, tracked > 0.5)
        self.looked_for = {mark.id for mark, look in zip(marks, looks.tolist(), strict=True) if look > 0}
        detection = np.full((len(rows), len(_PRIOR)), EXISTENCE.stand_in)
        detection[:, :_ABSENT] = DETECTION.probability(
            log_height_px[rows, None] + _CONSPICUITY * DETECTION.conspicuity_sd
        )
        likelihood = tracked[:, None] * detection + (1 - tracked[:, None]) * (1 - detection)

        beliefs = np.array([self._beliefs.pop(mark.id, _PRIOR) for mark in marks])
        flow = (EXISTENCE.vanish_hz - EXISTENCE.return_hz * beliefs[:, _ABSENT]) * min(elapsed_s, 10.0)
        beliefs[:, _ABSENT] += flow
        beliefs[:, :_ABSENT] += np.maximum(-flow, 0)[:, None] * _PRESENT
        beliefs *= likelihood ** looks[:, None]
        self._beliefs.update(
            zip((mark.id for mark in marks), beliefs / beliefs.sum(axis=1, keepdims=True), strict=True)
        )
        while len(self._beliefs) > _MOST_REMEMBERED:
            del self._beliefs[next(iter(self._beliefs))]
