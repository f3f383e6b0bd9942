"""What is concluded about each mark: confirmed, missing, off station or uncharted."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from vision_chart_assoc.chart.index import MarkIndex
from vision_chart_assoc.chart.mark import Mark
from vision_chart_assoc.detection.columns import Evidence
from vision_chart_assoc.geometry.geodesy import distance_m
from vision_chart_assoc.results import ALERTS, MarkReport, Status
from vision_chart_assoc.tracking.chart_association import ChartAssociation
from vision_chart_assoc.tracking.existence import Existence
from vision_chart_assoc.tracking.identity import Name
from vision_chart_assoc.tracking.looks import mark_logit
from vision_chart_assoc.tracking.measurements import FrameMeasurements
from vision_chart_assoc.tracking.positions import Position, locate
from vision_chart_assoc.tracking.public_ids import PublicIds
from vision_chart_assoc.tracking.tracks import AT_REST
from vision_chart_assoc.util.probability import sigmoid


@dataclass(frozen=True)
class AlertModel:
    """Chosen on the tuning voyages, for no false alert."""

    missing_from: float = 0.9
    adrift_from: float = 0.2
    off_station_from: float = 0.65
    uncharted_from: float = 0.65
    """Probabilities."""
    memory_s: float = 1.5
    """The last two are averaged over this long."""
    uncharted_odds: float = 0.15
    settling_s: float = 60.0
    worst_place_m: float = 25.0
    """An alert gives a place, and is not raised while that has a larger standard deviation."""
    lowest_mark_m: float = 1.2
    """What is lower is a float or a bird."""
    confirmed_for_s: float = 120.0
    stands_m: float = 3000.0


ALERT = AlertModel()


class MarkStatus:
    def __init__(self, station_radius_m: float) -> None:
        self._station_radius_m = station_radius_m
        self.existence = Existence()
        self.reports: dict[str, MarkReport] = {}
        self._named_s: dict[str, float] = {}
        """When this camera last named each. What another camera says is never passed on as our own."""
        self._suspicions: dict[tuple[int, str], float] = {}
        self._adrift: dict[str, float] = {}
        self._at_rest: dict[int, float] = {}
        self._index: MarkIndex | None = None

    def radius_m(self, mark: Mark) -> float:
        return self._station_radius_m + 2 * mark.accuracy_m

    def seen_elsewhere(self, mark_ids: Iterable[str]) -> None:
        mark_ids = list(mark_ids)
        self.existence.confirm(mark_ids)
        self._drop(mark_ids, Status.MISSING)

    def withdraw(self, mark_ids: Sequence[str]) -> None:
        """Their names were taken back. One that is off station is often lost on the way past, and is still off it."""
        named = [key for key in mark_ids if key in self.reports and self.reports[key].status is Status.SEEN]
        self.existence.doubt(named)
        self._drop(named, Status.SEEN)

    def forget(self) -> None:
        """All of it rested on a pose that has proved wrong."""
        self.existence = Existence()
        self.reports.clear()
        self._suspicions.clear()

    def update(
        self,
        measurements: FrameMeasurements,
        rows: np.ndarray,
        found: ChartAssociation,
        names: Sequence[Name],
        ids: PublicIds,
        pose_sd: tuple[float, float],
        trust: float,
        elapsed_s: float,
    ) -> None:
        """`trust` is the probability that the sensors are sound, without which nothing can be said against a mark."""
        at = measurements.at
        rows = rows[np.isin(rows["id"], found.track_ids) & (rows["object"] >= 0)]
        positions = dict(zip(rows["id"].tolist(), locate(at, rows, *pose_sd), strict=True))
        # A thing that has moved may seem at rest for a while, at another range.
        recovered = elapsed_s / ALERT.settling_s
        at_rest = zip(rows["id"].tolist(), rows["model"][:, AT_REST].tolist(), strict=True)
        self._at_rest = {key: each for key, each in self._at_rest.items() if key in found.track_ids}
        self._at_rest.update({key: min(each, self._at_rest.get(key, 1.0) + recovered) for key, each in at_rest})
        chances = self._judge_names(names, positions, ids, at.stamp_s)
        chances += self._judge_unnamed(measurements, rows, found, positions, ids)

        share = -math.expm1(-min(elapsed_s, 1.0) / ALERT.memory_s)
        self._suspicions = {key: each for key, each in self._suspicions.items() if key[0] in found.track_ids}
        for track_id, report, chance in chances:
            before = self._suspicions.get((track_id, report.mark.id), 0.0)
            suspicion = self._suspicions[track_id, report.mark.id] = before + share * (chance * trust - before)
            needed = ALERT.uncharted_from if report.status is Status.UNCHARTED else ALERT.off_station_from
            if suspicion > needed and chance > needed:
                self.reports[report.mark.id] = report

        mark_ids = [mark.id for mark in found.marks]
        on_station = dict(zip(mark_ids, found.on_station.sum(axis=0).tolist(), strict=True))
        adrift_ids = {name.mark.id for name in names if name.candidate.is_adrift}
        self.existence.update(measurements, on_station, adrift_ids, pose_sd, trust > 0.8, elapsed_s)
        # What may have been seen adrift is not missing.
        faded = math.exp(-elapsed_s / 10)
        adrift = zip(mark_ids, found.adrift.sum(axis=0).tolist(), strict=True)
        self._adrift = {key: max(each, self._adrift.get(key, 0.0) * faded) for key, each in adrift}
        for mark in measurements.queries.marks:
            self._judge_absence(mark)

    def prune(self, lat: float, lon: float, now_s: float, index: MarkIndex) -> None:
        """Lets go of what is old, far away, or no longer charted as it was."""
        self._named_s = {key: at_s for key, at_s in self._named_s.items() if now_s - at_s < ALERT.confirmed_for_s}
        for key, report in list(self.reports.items()):
            if report.status in ALERTS:
                is_current = not distance_m((lat, lon), report.mark.position) > ALERT.stands_m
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

    def _judge_names(
        self, names: Sequence[Name], positions: dict[int, Position], ids: PublicIds, now_s: float
    ) -> list[tuple[int, MarkReport, float]]:
        """Confirms the sure ones, and returns the chance that each is off station."""
        chances = []
        for name in (each for each in names if each.track_id in positions):
            mark, position, radius_m = name.mark, positions[name.track_id], self.radius_m(name.mark)
            report = MarkReport(
                mark, Status.SEEN, ids.of(name.track_id), position.lat_lon, position.covariance, radius_m
            )
            is_placed = position.along_sd_m < ALERT.worst_place_m
            outside = _normal_cdf(position.deviations_outside(mark.position, radius_m)) if is_placed else 0.0
            chance = name.probability * (1 - name.candidate.on_station) * outside * self._at_rest[name.track_id]
            chances.append((name.track_id, replace(report, status=Status.OFF_STATION), chance))
            if not name.is_given:
                continue
            self._named_s[mark.id] = now_s
            self._drop(
                [each.mark.id for each in self.reports.values() if each.track_id == report.track_id], Status.UNCHARTED
            )
            standing = self.reports.get(mark.id)
            is_back = is_placed and outside < 0.1
            if is_back or not (standing and standing.status is Status.OFF_STATION):
                self.reports[mark.id] = report
            if name.candidate.on_station > 0.5:
                self.existence.confirm([mark.id])
        return chances

    def _judge_unnamed(
        self,
        measurements: FrameMeasurements,
        rows: np.ndarray,
        found: ChartAssociation,
        positions: dict[int, Position],
        ids: PublicIds,
    ) -> list[tuple[int, MarkReport, float]]:
        """The chance that each is a mark at rest on the water, where the chart has none."""
        unclaimed = dict(
            zip(found.track_ids.tolist(), (1 - (found.on_station + found.adrift).sum(axis=1)).tolist(), strict=True)
        )
        is_mark = sigmoid(mark_logit(rows) + math.log(ALERT.uncharted_odds))
        afloat = sigmoid(2 * rows["evidence"][:, Evidence.ON_WATER] + 2)
        heights_rad = (rows["size_px"][:, 1] / measurements.at.view.camera.fy).tolist()
        by_looks = (is_mark * afloat * [self._at_rest[key] for key in rows["id"].tolist()]).tolist()
        chances = []
        for track_id, chance, height_rad in zip(rows["id"].tolist(), by_looks, heights_rad, strict=True):
            position = positions[track_id]
            is_fit = position.along_sd_m < ALERT.worst_place_m and height_rad * position.range_m > ALERT.lowest_mark_m
            if not is_fit or unclaimed[track_id] < 0.5:
                continue
            near = (
                mark for mark in found.marks if distance_m(mark.position, position.lat_lon) < 3 * self.radius_m(mark)
            )
            for mark in near:
                chance *= _normal_cdf(position.deviations_outside(mark.position, self.radius_m(mark)))
            chances.append((track_id, self._uncharted(ids.of(track_id), position), chance * unclaimed[track_id]))
        return chances

    def _judge_absence(self, mark: Mark) -> None:
        standing = self.reports.get(mark.id)
        absent = self.existence.absent(mark.id)
        if absent < 0.5:
            self._drop([mark.id], Status.MISSING)
        elif not (mark.seasonal or mark.off_position or (standing and standing.status is Status.OFF_STATION)):
            if (
                absent > ALERT.missing_from
                and self._adrift.get(mark.id, 0.0) < ALERT.adrift_from
                and mark.id in self.existence.looked_for
            ):
                self.reports[mark.id] = MarkReport(mark, Status.MISSING, station_radius_m=self.radius_m(mark))

    def _uncharted(self, public_id: int, position: Position) -> MarkReport:
        """One that was lost and found again keeps its id."""
        known = (each.mark for each in self.reports.values() if each.status is Status.UNCHARTED)
        same = next(
            (each for each in known if distance_m(each.position, position.lat_lon) < 2 * ALERT.worst_place_m), None
        )
        mark = Mark(same.id if same else _uncharted_id(public_id), *position.lat_lon, "Uncharted mark")
        return MarkReport(mark, Status.UNCHARTED, public_id, position.lat_lon, position.covariance)

    def _drop(self, mark_ids: Iterable[str], status: Status) -> None:
        for mark_id in mark_ids:
            if mark_id in self.reports and self.reports[mark_id].status is status:
                del self.reports[mark_id]


def _normal_cdf(deviations: float) -> float:
    return (1 + math.erf(deviations / math.sqrt(2))) / 2


def _uncharted_id(public_id: int) -> str:
    return f"uncharted/{public_id}"
