"""What is concluded about each mark: confirmed, missing, off station or uncharted."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from vision_chart_assoc.chart.index import MarkIndex
from vision_chart_assoc.chart.mark import Mark
from vision_chart_assoc.geometry.geodesy import distance_m
from vision_chart_assoc.results import ALERTS, MarkReport, Status
from vision_chart_assoc.tracking.chart_association import ChartAssociation
from vision_chart_assoc.tracking.existence import Existence
from vision_chart_assoc.tracking.identity import Name
from vision_chart_assoc.tracking.measurements import FrameMeasurements
from vision_chart_assoc.tracking.positions import Position, locate
from vision_chart_assoc.tracking.public_ids import PublicIds
from vision_chart_assoc.tracking.suspicions import SUSPICION, Suspicions


@dataclass(frozen=True)
class StatusModel:
    """The probabilities were chosen on the tuning voyages, for no false alert."""

    sound_from: float = 0.8
    """That the sensors are sound, under which a mark's absence means nothing."""
    missing_from: float = 0.9
    present_below: float = 0.5
    """That a mark is absent."""
    adrift_from: float = 0.45
    uncleared_adrift_from: float = 0.15
    adrift_memory_s: float = 10.0
    """A mark that may lately have been seen adrift is not called missing. Less will do if the GNSS is unchecked."""
    mistaken_within_m: float = 250.0
    """Under an error of the GNSS, a charted mark this far from something uncharted could be that very thing."""
    disputed_for_s: float = 10.0
    back_below: float = 0.1
    """That a mark which was off station is still outside its radius."""
    confirmed_for_s: float = 120.0
    stands_m: float = 3000.0


STATUS = StatusModel()


class Soundness(NamedTuple):
    probability: float
    """That every sensor is sound, without which nothing can be said against a mark."""
    is_cleared: bool
    """Whether the marks have lately borne the GNSS and the compass out."""


class MarkStatus:
    def __init__(self, station_radius_m: float) -> None:
        self._station_radius_m = station_radius_m
        self._named_s: dict[str, float] = {}
        """When this camera last named each. What another camera says is never passed on as our own."""
        self._index: MarkIndex | None = None
        self.forget()

    def forget(self) -> None:
        """For when all of it rested on a pose that has proved wrong."""
        self.existence = Existence()
        self.reports: dict[str, MarkReport] = {}
        self._suspicions = Suspicions(self.radius_m)
        self._adrift: dict[str, float] = {}
        self._undisputed_s = math.inf

    @property
    def is_disputed(self) -> bool:
        """A mark is out of place, and too few others are in view to show that the fault is its own."""
        return self._undisputed_s < STATUS.disputed_for_s

    def radius_m(self, mark: Mark) -> float:
        return self._station_radius_m + 2 * mark.accuracy_m

    def seen_elsewhere(self, mark_ids: Iterable[str]) -> None:
        mark_ids = list(mark_ids)
        self.existence.confirm(mark_ids)
        self._drop(mark_ids, Status.MISSING)

    def withdraw(self, mark_ids: Sequence[str]) -> None:
        """Their names were taken back. One that is off station is often lost on the way past, and is still off it."""
        self._drop(mark_ids, Status.SEEN)

    def update(
        self,
        measurements: FrameMeasurements,
        rows: np.ndarray,
        found: ChartAssociation,
        names: Sequence[Name],
        ids: PublicIds,
        pose_sd: tuple[float, float],
        soundness: Soundness,
        elapsed_s: float,
    ) -> None:
        at, trust = measurements.at, soundness.probability
        rows = rows[np.isin(rows["id"], found.track_ids) & (rows["object"] >= 0)]
        positions = dict(zip(rows["id"].tolist(), locate(at, rows, *pose_sd), strict=True))
        names = [name for name in names if name.track_id in positions]
        for name in names:
            if name.is_given:
                self._confirm(name, ids.of(name.track_id), positions[name.track_id], at.stamp_s)
        self._undisputed_s += elapsed_s
        suspects = self._suspicions.update(rows, positions, found, names, at.view.camera.fy, trust, elapsed_s)
        for track_id, mark in suspects:
            is_new = not any(
                each.track_id == ids.of(track_id) and each.status in ALERTS for each in self.reports.values()
            )
            if is_new and not soundness.is_cleared and (mark or _could_be_charted(positions[track_id], found)):
                self._undisputed_s = 0.0
            elif mark:
                self._report(mark, Status.OFF_STATION, ids.of(track_id), positions[track_id])
            else:
                self._report_uncharted(ids.of(track_id), positions[track_id])

        mark_ids = [mark.id for mark in found.marks]
        on_station = dict(zip(mark_ids, found.on_station.sum(axis=0).tolist(), strict=True))
        adrift_ids = {name.mark.id for name in names if name.candidate.is_adrift}
        self.existence.review(found)
        self.existence.update(measurements, on_station, adrift_ids, pose_sd, trust > STATUS.sound_from, elapsed_s)
        faded = math.exp(-elapsed_s / STATUS.adrift_memory_s)
        adrift = zip(mark_ids, found.adrift.sum(axis=0).tolist(), strict=True)
        self._adrift = {key: max(each, self._adrift.get(key, 0.0) * faded) for key, each in adrift}
        for mark in measurements.queries.marks:
            self._judge_absence(mark, STATUS.adrift_from if soundness.is_cleared else STATUS.uncleared_adrift_from)

    def prune(self, lat: float, lon: float, now_s: float, index: MarkIndex) -> None:
        """Lets go of what is old, far away, or no longer charted as it was."""
        self._named_s = {key: at_s for key, at_s in self._named_s.items() if now_s - at_s < STATUS.confirmed_for_s}
        for key, report in list(self.reports.items()):
            if report.status in ALERTS:
                is_current = distance_m((lat, lon), report.mark.position) < STATUS.stands_m
            else:
                is_current = key in self._named_s
            if not is_current or (index is not self._index and not self._suits_chart(report, index)):
                del self.reports[key]
                self.existence.forget(key)
        self._index = index

    def _suits_chart(self, report: MarkReport, index: MarkIndex) -> bool:
        near = [mark for mark in index.near(*report.mark.position, self._station_radius_m) if not mark.virtual]
        if report.status is Status.UNCHARTED:
            return not near
        same = [mark for mark in near if mark.id == report.mark.id]
        return any(distance_m(mark.position, report.mark.position) < self._station_radius_m / 2 for mark in same)

    def _confirm(self, name: Name, public_id: int, position: Position, now_s: float) -> None:
        mark = name.mark
        self._named_s[mark.id] = now_s
        self._drop([each.mark.id for each in self.reports.values() if each.track_id == public_id], Status.UNCHARTED)
        is_back = self._suspicions.outside(position, mark) < STATUS.back_below
        if is_back or self._status(mark.id) is not Status.OFF_STATION:
            self._report(mark, Status.SEEN, public_id, position)
        if not name.candidate.is_adrift:
            self.existence.confirm([mark.id])

    def _judge_absence(self, mark: Mark, adrift_from: float) -> None:
        absent = self.existence.absent(mark.id)
        if absent < STATUS.present_below:
            self._drop([mark.id], Status.MISSING)
        if absent <= STATUS.missing_from or mark.id not in self.existence.looked_for:
            return
        is_elsewhere = self._status(mark.id) is Status.OFF_STATION or self._adrift.get(mark.id, 0) >= adrift_from
        if not (mark.seasonal or mark.off_position or is_elsewhere):
            self.reports[mark.id] = MarkReport(mark, Status.MISSING, station_radius_m=self.radius_m(mark))

    def _report(self, mark: Mark, status: Status, public_id: int, position: Position) -> None:
        radius_m = 0.0 if status is Status.UNCHARTED else self.radius_m(mark)
        self.reports[mark.id] = MarkReport(mark, status, public_id, position.lat_lon, position.covariance, radius_m)

    def _report_uncharted(self, public_id: int, position: Position) -> None:
        """One that was lost and found again keeps its id."""
        known = [each.mark for each in self.reports.values() if each.status is Status.UNCHARTED]
        same = [mark.id for mark in known if distance_m(mark.position, position.lat_lon) < 2 * SUSPICION.worst_place_m]
        mark = Mark(same[0] if same else f"uncharted/{public_id}", *position.lat_lon, "Uncharted mark")
        self._report(mark, Status.UNCHARTED, public_id, position)

    def _status(self, mark_id: str) -> Status | None:
        return self.reports[mark_id].status if mark_id in self.reports else None

    def _drop(self, mark_ids: Iterable[str], status: Status) -> None:
        for mark_id in mark_ids:
            if self._status(mark_id) is status:
                del self.reports[mark_id]


def _could_be_charted(position: Position, found: ChartAssociation) -> bool:
    """Whether a mark that has no track of its own is charted nearby."""
    unclaimed = (mark for mark, claim in zip(found.marks, found.on_station.sum(axis=0), strict=True) if claim < 0.5)
    return any(distance_m(mark.position, position.lat_lon) < STATUS.mistaken_within_m for mark in unclaimed)
