"""The watch: everything that is learnt from one frame to the next."""

import math
from dataclasses import replace

import numpy as np

from vision_chart_assoc.association.queries import Errors
from vision_chart_assoc.chart.index import MarkIndex
from vision_chart_assoc.configuration.schema import TrackingConfig
from vision_chart_assoc.geometry.geodesy import east_north
from vision_chart_assoc.results import FrameResult
from vision_chart_assoc.sensors.inputs import Observation
from vision_chart_assoc.tracking.bias import CLOCK, EAST, HEADING, NORTH, PITCH, ROLL, BiasEstimator
from vision_chart_assoc.tracking.ledger import Ledger
from vision_chart_assoc.tracking.measurements import Glimpse
from vision_chart_assoc.tracking.names import Names
from vision_chart_assoc.tracking.position_check import PositionChecker
from vision_chart_assoc.tracking.review import review
from vision_chart_assoc.tracking.summary import summarise
from vision_chart_assoc.tracking.tracks import Tracks

_REVIEW_S, _FIRST_REVIEWS_S, _EAGER_FOR_S, _LEARN_S = 0.95, 0.19, 1.0, 0.45
_JUMP_M, _ACCELERATION = 12.0, 3.0
_LEAST_RAD = np.radians([0.15, 0.06])
"""Of what is left of the heading's and the tilt's errors."""


class Watch:
    def __init__(self, config: TrackingConfig, stated: Errors) -> None:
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

    def sure_of(self, glimpse: Glimpse, whatever_its_look: bool = False) -> list[tuple[int, int]]:
        """The query and the object of each mark in the last frame whose name is fit to learn from."""
        queries, rows = {mark.id: row for row, mark in enumerate(glimpse.queries.marks)}, self._tracks.rows
        objects = dict(zip(rows["id"].tolist(), rows["object"].tolist(), strict=True))
        names = self._names.in_frame(glimpse, rows) if whatever_its_look else self._names.borne_out
        return [
            (queries[name.mark.id], objects[key])
            for key, name in names.items()
            if name.sure and self._checker.undisputed
        ]

    def correct(self, raw: Observation) -> tuple[Observation, Errors]:
        """With the errors that are then left."""
        stated, (heading_rad, tilt_rad) = self._stated, np.sqrt(self._left_rad2 + self._tracks.jitter_rad2).tolist()
        position_m = math.hypot(max(stated.position_m, raw.fix_error_m), max(0.0, self._pose_sd[0] - stated.position_m))
        # The estimator knows nothing of a sensor's sudden errors, so the model is told of more than it believes.
        errors = Errors(min(2 * heading_rad, stated.heading_rad), min(1.5 * tilt_rad, stated.tilt_rad), position_m)
        return self._bias.correct(raw), errors

    def update(self, raw: Observation, glimpse: Glimpse, index: MarkIndex) -> FrameResult:
        tracks, now_s = self._tracks, raw.stamp_s
        if math.isinf(self.stamp_s):
            self._began_s = self._reviewed_s = self._learnt_s = now_s
        elapsed_s = min(max(now_s - self.stamp_s, 1e-3), 1e3)
        if math.isfinite(self.stamp_s):
            self._move(raw, elapsed_s)
        self.stamp_s, self._position, self._corrected_rad = now_s, (raw.lat, raw.lon), np.zeros(2)
        tracks.observe(glimpse, elapsed_s, self._left_rad2)
        self._names.hear(glimpse, tracks.rows, elapsed_s)

        self._names.bear_out(glimpse, tracks.rows)
        adopted = False
        if now_s - self._reviewed_s >= (_FIRST_REVIEWS_S if now_s - self._began_s < _EAGER_FOR_S else _REVIEW_S):
            adopted = self._review(glimpse, index)
        result = summarise(glimpse, tracks, self._names, self.ledger, self._pose_sd)
        if now_s - self._learnt_s >= _LEARN_S and not adopted:
            self._learn(glimpse)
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

    def _review(self, glimpse: Glimpse, index: MarkIndex) -> bool:
        """Returns whether the corrections have jumped, so that this frame was seen with the wrong ones."""
        now_s, bias, checker = glimpse.at.stamp_s, self._bias, self._checker
        elapsed_s, self._reviewed_s, heading_rad = now_s - self._reviewed_s, now_s, bias.applied[HEADING]
        reviewed = review(glimpse, self._tracks, bias, index, checker.wide_odds(now_s))
        for mark_id in self._names.settle(reviewed, self._tracks.rows, now_s):
            bias.forget(mark_id)
            self.ledger.withdraw(mark_id)
        self._names.bear_out(glimpse, self._tracks.rows)
        if checker.judge(reviewed.found if reviewed else None, bias, now_s):
            self._tracks.turn(heading_rad - bias.applied[HEADING])
            self._names.forget_votes()
            self.ledger.withdraw_alerts()
            self._assess()
            return True
        self.ledger.note(glimpse, self._tracks, self._names, reviewed, self._pose_sd, checker.undisputed, elapsed_s)
        return False

    def _learn(self, glimpse: Glimpse) -> None:
        bias, now_s = self._bias, glimpse.at.stamp_s
        elapsed_s, self._learnt_s, before = now_s - self._learnt_s, now_s, bias.applied
        bias.advance(elapsed_s, glimpse.at.view.attitude.heading_rad)
        bias.learn(glimpse, self.sure_of(glimpse), self._tracks.jitter_rad2, elapsed_s)
        change = (bias.applied - before).tolist()
        self._corrected_rad = np.array([change[HEADING], math.hypot(change[PITCH], change[ROLL] / 3)])
        self._assess()

    def _assess(self) -> None:
        left = self._bias.unresolved.tolist()
        self._left_rad2 = np.array([left[HEADING], left[PITCH] + left[ROLL] / 9]) + _LEAST_RAD**2
        self._pose_sd = math.sqrt((left[NORTH] + left[EAST]) / 2), math.sqrt(self._left_rad2[0])
