"""What the watch has concluded about each mark: confirmed, hidden, missing, off station or uncharted."""

import itertools
import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from vision_chart_assoc.chart.mark import Mark
from vision_chart_assoc.detection.columns import Evidence
from vision_chart_assoc.geometry.geodesy import distance_m
from vision_chart_assoc.results import ALERTS, MarkReport, Status
from vision_chart_assoc.tracking.absence import look_for_the_unseen
from vision_chart_assoc.tracking.measurements import FrameMeasurements
from vision_chart_assoc.tracking.names import Names
from vision_chart_assoc.tracking.positions import Position, locate
from vision_chart_assoc.tracking.review import Review, is_plainly_a_mark, mark_logit
from vision_chart_assoc.tracking.tracks import Tracks

_STEADY_REVIEWS, _ABSENT_S, _ADRIFT_EXCUSES_S = 3, 4.0, 30.0
_UNCHARTED_LOGIT, _UNCHARTED_WATCH_S, _UNCHARTED_SD_M, _UNCHARTED_PX, _LOWEST_MARK_M = 3.0, 6.0, 22.0, 11.0, 1.2
_CONFIRMED_FOR_S, _ALERT_STANDS_M = 120.0, 3000.0


class Ledger:
    def __init__(self, station_radius_m: float) -> None:
        self._station_radius_m = station_radius_m
        self.reports: dict[str, MarkReport] = {}
        self.hidden: set[str] = set()
        self._seen_s: dict[str, float] = {}
        self._absent_s: dict[str, float] = {}
        self._suspicions: Counter[tuple[int, str]] = Counter()

    def radius_m(self, mark: Mark) -> float:
        return self._station_radius_m + 2 * mark.accuracy_m

    def vouch_for(self, mark_ids: Iterable[str], now_s: float) -> None:
        for mark_id in mark_ids:
            self._seen_s[mark_id], self._absent_s[mark_id] = now_s, min(-_ABSENT_S, self._absent_s.get(mark_id, 0))
            if mark_id in self.reports and self.reports[mark_id].status is Status.MISSING:
                del self.reports[mark_id]

    def withdraw(self, mark_id: str) -> None:
        """Its name was taken back. A mark that is off station is often lost on the way past, and is still off it."""
        if mark_id in self.reports and self.reports[mark_id].status is Status.SEEN:
            del self.reports[mark_id]

    def withdraw_alerts(self) -> None:
        """They rested on a position or a heading that has proved wrong."""
        self.reports, self._absent_s = {}, {}

    def note(
        self,
        measurements: FrameMeasurements,
        tracks: Tracks,
        names: Names,
        review: Review | None,
        pose_sd: tuple[float, float],
        undisputed: bool,
        elapsed_s: float,
    ) -> None:
        """`pose_sd` is of the position and of the heading."""
        now_s, suspicions = measurements.at.stamp_s, Counter[tuple[int, str]]()
        rows = tracks.rows[
            tracks.established & ~tracks.rows["is_craft"] & (tracks.rows["seen_s"] > now_s - max(1.0, elapsed_s))
        ]
        settled = is_plainly_a_mark(rows) & undisputed
        for row, position, steady, odd in zip(
            rows, locate(measurements.at, rows, *pose_sd), settled, _could_be_uncharted(rows, measurements), strict=True
        ):
            track_id = int(row["id"])
            if name := names.borne_out.get(track_id):
                report = self._named(name.mark, names.public_id(track_id), position, now_s)
                if steady and position.least_distance_m(name.mark.position) > self.radius_m(name.mark):
                    suspect = replace(report, status=Status.OFF_STATION)
                else:
                    continue
            elif steady and odd and track_id not in names.by_track and self._is_uncharted(track_id, position, review):
                suspect = self._uncharted(names.public_id(track_id), position)
            else:
                continue
            key = track_id, suspect.mark.id
            suspicions[key] = self._suspicions[key] + 1
            if suspicions[key] >= _STEADY_REVIEWS:
                self.reports[suspect.mark.id] = suspect
        self._suspicions = suspicions
        if review:  # What may have been seen adrift is not missing.
            adrift = review.found.adrift[is_plainly_a_mark(review.rows)].sum(axis=0) > 0.5
            self._absent_s.update({mark.id: -_ADRIFT_EXCUSES_S for mark in itertools.compress(review.marks, adrift)})
        seen_ids = {key for key, seen_s in self._seen_s.items() if seen_s == now_s}
        self.hidden, absent = look_for_the_unseen(measurements, tracks, names, seen_ids, pose_sd)
        for mark in absent if undisputed else ():
            self._note_absent(mark, min(elapsed_s, 1.5))
        self._forget(measurements)

    def _named(self, mark: Mark, track_id: int, position: Position, now_s: float) -> MarkReport:
        self.vouch_for([mark.id], now_s)
        self.reports.pop(_uncharted_id(track_id), None)
        report = MarkReport(mark, Status.SEEN, track_id, position.lat_lon, position.covariance, self.radius_m(mark))
        before = self.reports.get(mark.id)
        if before and before.status is Status.OFF_STATION:
            if math.isnan(position.range_m):
                return before
            if distance_m(mark.position, position.lat_lon) > 0.8 * self.radius_m(mark):
                report = replace(report, status=Status.OFF_STATION)
        self.reports[mark.id] = report
        return report

    def _is_uncharted(self, track_id: int, position: Position, review: Review | None) -> bool:
        if not position.along_sd_m < _UNCHARTED_SD_M:
            return False
        if review is None:
            return True
        row = np.flatnonzero(review.rows["id"] == track_id)
        place = position.range_m * np.exp(1j * position.azimuth_rad)
        clearance_m = abs(review.places - place) - [self.radius_m(mark) for mark in review.marks]
        claimed = (review.found.on_station + review.found.adrift)[row].sum()
        return bool(len(row) and claimed < 0.1 and clearance_m.min() > position.along_sd_m)

    def _uncharted(self, track_id: int, position: Position) -> MarkReport:
        """One that was lost and found again keeps its id."""
        known = (each.mark for each in self.reports.values() if each.status is Status.UNCHARTED)
        same = next((mark for mark in known if distance_m(mark.position, position.lat_lon) < 2 * _UNCHARTED_SD_M), None)
        mark = Mark(same.id if same else _uncharted_id(track_id), *position.lat_lon, "Uncharted mark")
        return MarkReport(mark, Status.UNCHARTED, track_id, position.lat_lon, position.covariance)

    def _note_absent(self, mark: Mark, watched_s: float) -> None:
        self._absent_s[mark.id], standing = self._absent_s.get(mark.id, 0) + watched_s, self.reports.get(mark.id)
        if self._absent_s[mark.id] >= _ABSENT_S and not (standing and standing.status is Status.OFF_STATION):
            self.reports[mark.id] = MarkReport(mark, Status.MISSING, station_radius_m=self.radius_m(mark))

    def _forget(self, measurements: FrameMeasurements) -> None:
        at = measurements.at
        self._seen_s = {key: seen_s for key, seen_s in self._seen_s.items() if at.stamp_s - seen_s < _CONFIRMED_FOR_S}
        self.reports = {
            key: each
            for key, each in self.reports.items()
            if (
                distance_m((at.lat, at.lon), each.mark.position) < _ALERT_STANDS_M
                if each.status in ALERTS
                else key in self._seen_s
            )
        }
        current = {mark.id for mark in measurements.queries.marks} | self._seen_s.keys()
        self._absent_s = {key: value for key, value in self._absent_s.items() if key in current}


def _could_be_uncharted(rows: np.ndarray, measurements: FrameMeasurements) -> np.ndarray:
    height_px, (water, _, craft) = rows["size_px"][:, 1], rows["evidence"][:, Evidence.SURROUNDINGS].T
    tall = (height_px > _UNCHARTED_PX) & (
        height_px / measurements.at.view.camera.fy > _LOWEST_MARK_M * rows["state"][:, 1]
    )
    watched = (rows["seen_s"] - rows["born_s"] > _UNCHARTED_WATCH_S) & (mark_logit(rows) > _UNCHARTED_LOGIT)
    at_rest = (rows["unrest"] < 1.5) & (abs(rows["misfit"]) < 0.15)
    return tall & watched & at_rest & (water > 0) & (craft < -2)


def _uncharted_id(track_id: int) -> str:
    return f"uncharted/{track_id}"
