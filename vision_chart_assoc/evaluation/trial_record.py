"""What the pipeline made of one simulated voyage, set against what the simulator did."""

import math
from dataclasses import dataclass, field

import numpy as np

from vision_chart_assoc.evaluation.scoring import Scorer
from vision_chart_assoc.geometry.geodesy import east_north
from vision_chart_assoc.recordings.truth import FrameTruth
from vision_chart_assoc.results import ALERTS, Agreement, FrameResult, MarkReport, Status
from vision_chart_assoc.simulation.voyages import vessel
from vision_chart_assoc.simulation.voyages.voyage import START, Voyage

LARGER_PX = 10
BIASES = ("heading_rad", "pitch_rad", "roll_rad", "clock_s")
_CHI2_95 = 5.991
_SAME_PLACE_M = 40.0
_DISAGREEMENTS = (Agreement.GNSS_WRONG, Agreement.COMPASS_WRONG, Agreement.CANNOT_TELL)


@dataclass
class TrialRecord:
    voyage: Voyage
    everything: Scorer = field(default_factory=Scorer)
    larger: Scorer = field(default_factory=lambda: Scorer(LARGER_PX))
    settled: Scorer = field(default_factory=Scorer)
    """From 15 s after two beacons were first visible."""
    times_s: list[float] = field(default_factory=list)
    errors: dict[str, list[float]] = field(default_factory=lambda: {name: [] for name in BIASES})
    held: dict[str, list[bool]] = field(
        default_factory=lambda: {name: [] for name in (*BIASES, "visual fix", "mark position")}
    )
    """For each interval that was published, whether the truth was in it."""
    beacons_s: dict[int, float] = field(default_factory=dict)
    """When so many beacons were first visible at once."""
    disagreements: list[tuple[float, Agreement]] = field(default_factory=list)
    alerts: dict[tuple[str, Status], MarkReport] = field(default_factory=dict)
    _agreement: Agreement = Agreement.UNCHECKED

    def add(self, result: FrameResult, truth: FrameTruth) -> None:
        self.everything.add(result, truth)
        self.larger.add(result, truth)
        if result.bias is None:
            return
        voyage, faults = self.voyage, self.voyage.plan.faults
        self.times_s.append(time_s := result.stamp_s - faults.clock_offset - START.timestamp())
        beacons = sum(each.mark.kind == "beacon" for each in truth.nameable)
        for count in range(1, beacons + 1):
            self.beacons_s.setdefault(count, time_s)
        if time_s >= self.beacons_s.get(2, math.inf) + 15:
            self.settled.add(result, truth)
        roll, pitch, heading = voyage.motion.drift(time_s, voyage.motion.attitude(time_s))
        for name, true in zip(
            BIASES, (heading + math.radians(faults.heading_bias), pitch, roll, faults.clock_offset), strict=True
        ):
            estimate = getattr(result.bias, name)
            self.errors[name].append(estimate.value - true if estimate.determined else math.inf)
            if estimate.determined:
                self.held[name].append(abs(estimate.value - true) <= 1.96 * estimate.deviation)
        if result.check.marks:
            place = east_north(*voyage.origin, *voyage.position(time_s, vessel.TRUE_MOUNT))[0]
            self.held["visual fix"].append(self._holds(result.check.position, result.check.covariance, place))
        if result.check.agreement in _DISAGREEMENTS and result.check.agreement is not self._agreement:
            self.disagreements.append((time_s, result.check.agreement))
        self._agreement = result.check.agreement
        self.alerts.update({(each.mark.id, each.status): each for each in result.reports if each.status in ALERTS})

    def finish(self) -> None:
        for report in self.alerts.values():
            if (place := self._true_place(report)) is not None:
                self.held["mark position"].append(self._holds(report.observed, report.observed_covariance, place))

    @property
    def fault_was_in_view(self) -> bool:
        """Whether the place of the faulty mark was in the frame, within 300 m, for 10 s in all."""
        voyage, charted = self.voyage, {mark.id: mark.position for mark in self.voyage.marks.marks}
        (key, place), *_ = voyage.world.faulted.items()
        place = east_north(*voyage.origin, *charted[key])[0] if place is None else place
        half_view_rad, seconds = math.atan2(vessel.stated_camera().cx, vessel.stated_camera().fx), 0
        for time_s in range(round(voyage.plan.seconds)):
            offset = place - voyage.motion.place(time_s)
            aside_rad = math.remainder(math.atan2(*offset) - voyage.motion.attitude(time_s).heading_rad, math.tau)
            seconds += abs(aside_rad) < half_view_rad and math.hypot(*offset) < 300
        return seconds >= 10

    def is_true(self, report: MarkReport) -> bool:
        faulted = self.voyage.world.faulted
        if report.status is Status.MISSING:
            return report.mark.id in faulted and faulted[report.mark.id] is None
        return self._true_place(report) is not None

    def _true_place(self, report: MarkReport) -> np.ndarray | None:
        faulted = self.voyage.world.faulted
        if report.status is not Status.UNCHARTED:
            return faulted.get(report.mark.id) if report.status is Status.OFF_STATION else None
        found = east_north(*self.voyage.origin, *report.observed)[0]
        places = faulted.values() if self.voyage.plan.faults.uncharted_mark else ()
        return next((each for each in places if each is not None and math.dist(each, found) < _SAME_PLACE_M), None)

    def _holds(self, lat_lon: tuple[float, ...], covariance: tuple[float, ...], place: np.ndarray) -> bool:
        miss = east_north(*self.voyage.origin, *lat_lon)[0] - place
        return bool(miss @ np.linalg.solve(np.reshape(covariance, (2, 2)), miss) <= _CHI2_95)
