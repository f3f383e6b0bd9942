"""What the pipeline made of one simulated voyage, set against what the simulator did."""

import math
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from vision_chart_assoc.configuration.schema import VesselConfig
from vision_chart_assoc.evaluation import mark_alerts
from vision_chart_assoc.evaluation.metrics import MatchCounts
from vision_chart_assoc.evaluation.scoring import Scorer
from vision_chart_assoc.evaluation.trial_summary import LARGER_PX, MARK_POSITION, Coverage, Summary
from vision_chart_assoc.evaluation.verdict_record import VerdictRecord
from vision_chart_assoc.geometry.geodesy import east_north
from vision_chart_assoc.recordings.truth import FrameTruth
from vision_chart_assoc.results import ALERTS, FrameResult, MarkReport, PositionCheck, SensorBias, Status
from vision_chart_assoc.simulation.voyages import vessel
from vision_chart_assoc.simulation.voyages.trials import OUTAGE_FROM_S, OUTAGE_UNTIL_S
from vision_chart_assoc.simulation.voyages.voyage import START, Voyage

_VISUAL_FIX = "visual fix"
_INTERVALS = ("heading_rad", "pitch_rad", "roll_rad", "clock_s", _VISUAL_FIX, MARK_POSITION)
_NORMAL_95 = 1.96
_CHI2_95 = 5.991
_SETTLING_S = 15
_WARNING_S = 30
_ROLLING_SD_RAD = math.radians(3 / math.sqrt(2))
"""That of a sine of 3 degrees."""


def summarise(
    trial: str, voyage: Voyage, frames: Iterable[tuple[FrameResult, FrameTruth]], config: VesselConfig
) -> Summary:
    """`frames` are in the order in which they were taken. `config` gives the limits of the sensors' errors."""
    record = _TrialRecord(trial, voyage, config)
    start_s = START.timestamp()
    # A clock that steps back repeats stamps, so a frame's time is the next one that has its stamp.
    clock = ((time_s, start_s + time_s + voyage.stamp_error_s(time_s)) for time_s in voyage.frame_times())
    for result, truth in frames:
        taken_s = next((time_s for time_s, stamp_s in clock if abs(stamp_s - truth.stamp_s) < 1e-4), None)
        if taken_s is None:
            raise ValueError(f"The frame stamped {truth.stamp_s} is out of order, or of another voyage.")
        record.add(result, truth, taken_s)
    return record.finish()


class _TrialRecord:
    def __init__(self, trial: str, voyage: Voyage, config: VesselConfig) -> None:
        self._voyage = voyage
        self._verdicts = VerdictRecord(voyage, config)
        coverage = {name: Coverage() for name in _INTERVALS}
        plan = voyage.plan
        self._summary = Summary(trial, plan.seed, plan.faults, verdicts=self._verdicts.verdicts, coverage=coverage)
        self._everything = Scorer()
        self._larger = Scorer(LARGER_PX)
        self._beacons_s: dict[int, float] = {}
        """When so many beacons were first visible at once."""
        self._alerts: dict[tuple[str, Status], MarkReport] = {}

    def add(self, result: FrameResult, truth: FrameTruth, time_s: float) -> None:
        summary = self._summary
        summary.frames += 1
        beacons = sum(each.mark.kind == "beacon" for each in truth.nameable)
        for count in range(1, beacons + 1):
            self._beacons_s.setdefault(count, time_s)
        if time_s > self._beacons_s.get(3, math.inf) + _WARNING_S:
            summary.three_beacons_s = self._beacons_s[3]
        settled = time_s >= self._beacons_s.get(2, math.inf) + _SETTLING_S
        in_stretch = OUTAGE_FROM_S <= time_s < OUTAGE_UNTIL_S

        self._add_names(result if result.valid else FrameResult(result.stamp_s), truth, settled, in_stretch)
        if result.bias:
            self._add_bias(result.bias, time_s, settled)
        self._add_fix(result.check, time_s, in_stretch)
        self._verdicts.add(result, time_s)
        self._alerts.update({(each.mark.id, each.status): each for each in result.reports if each.status in ALERTS})

    def finish(self) -> Summary:
        summary = self._summary
        voyage = self._voyage
        summary.seconds = summary.frames / voyage.plan.rate_hz
        if summary.is_healthy:
            summary.tracks = self._everything.track_counts()
            summary.larger_tracks = self._larger.track_counts()
        for alert in self._alerts.values():
            if not mark_alerts.is_true(voyage, alert):
                summary.false_mark_alerts[alert.status.name] += 1
            place = mark_alerts.true_place(voyage, alert)
            if place is not None:
                miss = east_north(*voyage.origin, *alert.observed)[0] - place
                summary.coverage[MARK_POSITION].add(_in_region(miss, alert.observed_covariance))
        if voyage.world.faulted:
            summary.mark_reported = len(self._alerts) > summary.false_mark_alerts.total()
            summary.mark_in_view = mark_alerts.fault_was_in_view(voyage)
        return summary

    def _add_names(self, result: FrameResult, truth: FrameTruth, settled: bool, in_stretch: bool) -> None:
        summary = self._summary
        if not summary.is_healthy:  # Its tracks are not scored, so those with no name need not be matched.
            result = replace(result, unnamed=())
        names = _score_frame(self._everything, result, truth)
        larger_names = _score_frame(self._larger, result, truth)
        summary.names += names
        summary.larger_names += larger_names
        summary.reliability.add_frame(result, truth)
        if settled:
            summary.settled_names += names
        if in_stretch:
            summary.stretch.frames += 1
            summary.stretch.names += names
            summary.stretch.larger_names += larger_names

    def _add_bias(self, bias: SensorBias, time_s: float, settled: bool) -> None:
        summary = self._summary
        true_biases = {**vars(self._voyage.attitude_error(time_s)), "clock_s": self._voyage.stamp_error_s(time_s)}
        errors = {}
        for name, true in true_biases.items():
            estimate = getattr(bias, name)
            errors[name] = abs(estimate.value - true) if estimate.determined else math.inf
            if estimate.determined:
                summary.coverage[name].add(bool(errors[name] <= _NORMAL_95 * estimate.deviation))
        if settled and summary.settled_heading_error_rad is None:
            summary.settled_heading_error_rad = errors["heading_rad"]
        if self._voyage.motion.roll_sd_rad >= _ROLLING_SD_RAD:
            summary.last_clock_error_s = errors["clock_s"]

    def _add_fix(self, check: PositionCheck, time_s: float, in_stretch: bool) -> None:
        fixed = not np.isnan(check.position).any()
        if not (fixed or check.marks):
            return
        miss = east_north(*self._voyage.position(time_s, vessel.TRUE_MOUNT), *check.position)[0]
        held = _in_region(miss, check.covariance)
        self._summary.coverage[_VISUAL_FIX].add(held)
        if fixed and in_stretch:
            self._summary.stretch.fix_errors_m.append(math.hypot(*miss))
            self._summary.stretch.fixes_in_region += held


def _score_frame(scorer: Scorer, result: FrameResult, truth: FrameTruth) -> MatchCounts:
    """The counts of this frame alone. The scorer keeps the boxes for the tracking scores."""
    scorer.match_counts = MatchCounts()
    scorer.add(result, truth)
    return scorer.match_counts


def _in_region(miss: np.ndarray, covariance: tuple[float, ...]) -> bool:
    return bool(miss @ np.linalg.solve(np.reshape(covariance, (2, 2)), miss) <= _CHI2_95)
