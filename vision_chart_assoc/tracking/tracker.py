"""The watch: everything that is learnt from one frame to the next."""

import math
from dataclasses import replace

import numpy as np

from vision_chart_assoc.association.queries import SensorSigmas
from vision_chart_assoc.chart.index import MarkIndex
from vision_chart_assoc.configuration.schema import TrackingConfig
from vision_chart_assoc.geometry.geodesy import east_north
from vision_chart_assoc.results import FrameResult
from vision_chart_assoc.sensors.inputs import Observation
from vision_chart_assoc.tracking.bias import CLOCK, EAST, HEADING, NORTH, PITCH, ROLL, BiasEstimator
from vision_chart_assoc.tracking.ledger import Ledger
from vision_chart_assoc.tracking.measurements import FrameMeasurements
from vision_chart_assoc.tracking.names import Names
from vision_chart_assoc.tracking.position_check import PositionChecker
from vision_chart_assoc.tracking.review import review
from vision_chart_assoc.tracking.summary import summarise
from vision_chart_assoc.tracking.tracks import Tracks

_REVIEW_S, _FIRST_REVIEWS_S, _EAGER_FOR_S, _LEARN_S = 0.95, 0.19, 1.0, 0.45
_JUMP_M, _ACCELERATION = 12.0, 3.0
_LEAST_RAD = np.radians([0.15, 0.06])
"""Of what is left of the heading's and the tilt's errors."""


class Tracker:
    def __init__(self, config: TrackingConfig, stated: SensorSigmas) -> None:
        self._stated = stated
        self._tracks, self._names, self._checker = Tracks(stated), Names(), PositionChecker()
        self._bias, self.ledger = BiasEstimator(stated, config.feedback), Ledger(config.station_radius_m)
        self.stamp_s = -math.inf
        self._position = (0.0, 0.0)
        self._velocity: complex | None = None
        self._began_s = self._reviewed_s = self._learnt_s = -math.inf
        self._corrected_rad = np.zeros(2)
        self._assess()

    @property
    def lateness_s(self) -> tuple[float, float]:
        """Of the camera's stamps: what is corrected, and what is estimated."""
        return float(self._bias.applied[CLOCK]), float(self._bias.mean[CLOCK])

    def sure_of(self, measurements: FrameMeasurements, whatever_its_look: bool = False) -> list[tuple[int, int]]:
        """The query and the object of each mark in the last frame whose name is fit to learn from."""
        queries, rows = {mark.id: row for row, mark in enumerate(measurements.queries.marks)}, self._tracks.rows
        objects = dict(zip(rows["id"].tolist(), rows["object"].tolist(), strict=True))
        names = self._names.in_frame(measurements, rows) if whatever_its_look else self._names.borne_out
        return [
            (queries[name.mark.id], objects[key])
            for key, name in names.items()
            if name.sure and self._checker.undisputed
        ]

    def correct(self, raw: Observation) -> tuple[Observation, SensorSigmas]:
        """With the errors that are then left."""
        stated, (heading_rad, tilt_rad) = self._stated, np.sqrt(self._left_rad2 + self._tracks.jitter_rad2).tolist()
        position_m = math.hypot(max(stated.position_m, raw.fix_error_m), max(0.0, self._pose_sd[0] - stated.position_m))
        # The estimator knows nothing of a sensor's sudden errors, so the model is told of more than it believes.
        errors = SensorSigmas(
            min(2 * heading_rad, stated.heading_rad), min(1.5 * tilt_rad, stated.tilt_rad), position_m
        )
        return self._bias.correct(raw), errors

    def update(self, raw: Observation, measurements: FrameMeasurements, index: MarkIndex) -> FrameResult:
        tracks, now_s = self._tracks, raw.stamp_s
        if math.isinf(self.stamp_s):
            self._began_s = self._reviewed_s = self._learnt_s = now_s
        elapsed_s = min(max(now_s - self.stamp_s, 1e-3), 1e3)
        if math.isfinite(self.stamp_s):
            self._move(raw, elapsed_s)
        self.stamp_s, self._position, self._corrected_rad = now_s, (raw.lat, raw.lon), np.zeros(2)
        tracks.observe(measurements, elapsed_s, self._left_rad2)
        self._names.hear(measurements, tracks.rows, elapsed_s)

        self._names.bear_out(measurements, tracks.rows)
        adopted = False
        if now_s - self._reviewed_s >= (_FIRST_REVIEWS_S if now_s - self._began_s < _EAGER_FOR_S else _REVIEW_S):
            adopted = self._review(measurements, index)
        result = summarise(measurements, tracks, self._names, self.ledger, self._pose_sd)
        if now_s - self._learnt_s >= _LEARN_S and not adopted:
            self._learn(measurements)
        return replace(result, bias=self._bias.published(), check=self._checker.published(raw.lat, raw.lon))

    def _move(self, raw: Observation, elapsed_s: float) -> None:
        east, north = east_north(*self._position, raw.lat, raw.lon)[0].tolist()
        moved, velocity = complex(north, east), self._velocity
        self._velocity = moved / max(elapsed_s, 1e-2)
        if velocity is not None and abs(moved - velocity * elapsed_s) > _JUMP_M + _ACCELERATION * elapsed_s**2 / 2:
            # No vessel moves so. The tracks would go with the GNSS, and then seem to bear it out.
            self._tracks.rows, self._velocity = self._tracks.rows[:0], None
            self._checker.suspect_gnss()
        self._tracks.advance(moved, elapsed_s, self._left_rad2, self._corrected_rad)

    def _review(self, measurements: FrameMeasurements, index: MarkIndex) -> bool:
        """Returns whether the corrections have jumped, so that this frame was seen with the wrong ones."""
        now_s, bias, checker = measurements.at.stamp_s, self._bias, self._checker
        elapsed_s, self._reviewed_s, heading_rad = now_s - self._reviewed_s, now_s, bias.applied[HEADING]
        reviewed = review(measurements, self._tracks, bias, index, checker.wide_odds(now_s))
        for mark_id in self._names.settle(reviewed, self._tracks.rows, now_s):
            bias.forget(mark_id)
            self.ledger.withdraw(mark_id)
        self._names.bear_out(measurements, self._tracks.rows)
        if checker.judge(reviewed.found if reviewed else None, bias, now_s):
            self._tracks.turn(heading_rad - bias.applied[HEADING])
            self._names.forget_votes()
            self.ledger.withdraw_alerts()
            self._assess()
            return True
        self.ledger.note(
            measurements, self._tracks, self._names, reviewed, self._pose_sd, checker.undisputed, elapsed_s
        )
        return False

    def _learn(self, measurements: FrameMeasurements) -> None:
        bias, now_s = self._bias, measurements.at.stamp_s
        elapsed_s, self._learnt_s, before = now_s - self._learnt_s, now_s, bias.applied
        bias.advance(elapsed_s, measurements.at.view.attitude.heading_rad)
        bias.learn(measurements, self.sure_of(measurements), self._tracks.jitter_rad2, elapsed_s)
        change = (bias.applied - before).tolist()
        self._corrected_rad = np.array([change[HEADING], math.hypot(change[PITCH], change[ROLL] / 3)])
        self._assess()

    def _assess(self) -> None:
        left = self._bias.unresolved.tolist()
        self._left_rad2 = np.array([left[HEADING], left[PITCH] + left[ROLL] / 9]) + _LEAST_RAD**2
        self._pose_sd = math.sqrt((left[NORTH] + left[EAST]) / 2), math.sqrt(self._left_rad2[0])
