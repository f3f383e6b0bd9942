"""The chance that a track is a mark off its station, or a mark that the chart lacks."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from vision_chart_assoc.chart.mark import Mark
from vision_chart_assoc.detection.columns import Evidence
from vision_chart_assoc.geometry.geodesy import distance_m
from vision_chart_assoc.tracking.chart_association import ChartAssociation
from vision_chart_assoc.tracking.identity import Name
from vision_chart_assoc.tracking.looks import mark_logit
from vision_chart_assoc.tracking.positions import Position
from vision_chart_assoc.tracking.tracks import AT_REST
from vision_chart_assoc.util.probability import sigmoid


@dataclass(frozen=True)
class SuspicionModel:
    """Chosen on the tuning voyages, for no false alert."""

    alert_from: float = 0.65
    memory_s: float = 1.5
    """The chance must exceed `alert_from` both now and on average over this long."""
    uncharted_odds: float = 0.15
    """That something which the chart lacks is a mark, over the odds that its looks alone give."""
    settling_s: float = 60.0
    """A thing that has moved may seem at rest at another range, so it counts as at rest only after this long."""
    worst_place_m: float = 25.0
    """An alert gives a place, and is not raised while that has a larger standard deviation."""
    lowest_mark_m: float = 1.2
    """What is lower is a float or a bird."""


SUSPICION = SuspicionModel()
Suspect = tuple[int, Mark | None]
"""A track's id, and the mark that it is if it is off station. None if it is uncharted."""


class Suspicions:
    def __init__(self, radius_m: Callable[[Mark], float]) -> None:
        self._radius_m = radius_m
        self._means: dict[Suspect, float] = {}
        self._at_rest: dict[int, float] = {}

    def update(
        self,
        rows: np.ndarray,
        positions: dict[int, Position],
        found: ChartAssociation,
        names: Sequence[Name],
        focal_px: float,
        trust: float,
        elapsed_s: float,
    ) -> list[Suspect]:
        """Returns those that call for an alert. `rows` are the tracks that have `positions`."""
        alive = set(found.track_ids.tolist())
        self._means = {key: each for key, each in self._means.items() if key[0] in alive}
        self._at_rest = {key: each for key, each in self._at_rest.items() if key in alive}
        for track_id, at_rest in zip(rows["id"].tolist(), rows["model"][:, AT_REST].tolist(), strict=True):
            self._at_rest[track_id] = min(at_rest, self._at_rest.get(track_id, 1.0) + elapsed_s / SUSPICION.settling_s)

        chances = self._off_station(names, positions, found) | self._uncharted(rows, positions, found, focal_px)
        share = -math.expm1(-min(elapsed_s, 1.0) / SUSPICION.memory_s)
        alerts = []
        for suspect, chance in chances.items():
            chance *= self._at_rest[suspect[0]]
            before = self._means.get(suspect, 0.0)
            self._means[suspect] = before + share * (chance * trust - before)
            if min(chance, self._means[suspect]) > SUSPICION.alert_from:
                alerts.append(suspect)
        return alerts

    def outside(self, position: Position, mark: Mark) -> float:
        """The probability that this is outside the mark's station radius. NaN if it is too vaguely placed."""
        if not position.along_sd_m < SUSPICION.worst_place_m:
            return math.nan
        return (1 + math.erf(position.deviations_outside(mark.position, self._radius_m(mark)) / math.sqrt(2))) / 2

    def _off_station(
        self, names: Sequence[Name], positions: dict[int, Position], found: ChartAssociation
    ) -> dict[Suspect, float]:
        on_station = dict(zip((mark.id for mark in found.marks), found.on_station.sum(axis=0).tolist(), strict=True))
        chances: dict[Suspect, float] = {}
        for name in names:
            outside = self.outside(positions[name.track_id], name.mark)
            if not math.isnan(outside):
                chances[name.track_id, name.mark] = name.probability * (1 - on_station[name.mark.id]) * outside
        return chances

    def _uncharted(
        self, rows: np.ndarray, positions: dict[int, Position], found: ChartAssociation, focal_px: float
    ) -> dict[Suspect, float]:
        claims = (found.on_station + found.adrift).sum(axis=1)
        unclaimed = dict(zip(found.track_ids.tolist(), (1 - claims).tolist(), strict=True))
        is_mark = sigmoid(mark_logit(rows) + math.log(SUSPICION.uncharted_odds))
        afloat = sigmoid(2 * rows["evidence"][:, Evidence.ON_WATER] + 2)
        heights_rad = rows["size_px"][:, 1] / focal_px
        chances: dict[Suspect, float] = {}
        for track_id, by_looks, height_rad in zip(rows["id"].tolist(), is_mark * afloat, heights_rad, strict=True):
            position = positions[track_id]
            is_placed = position.along_sd_m < SUSPICION.worst_place_m
            if not (is_placed and height_rad * position.range_m > SUSPICION.lowest_mark_m):
                continue
            chance = float(by_looks * unclaimed[track_id])
            for mark in found.marks if chance > 0.1 else ():
                if distance_m(mark.position, position.lat_lon) < 3 * self._radius_m(mark):
                    chance *= self.outside(position, mark)
            chances[track_id, None] = chance
        return chances
