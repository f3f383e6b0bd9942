"""From messages to named marks. The live node and replay are both thin shells round this.

It is causal and reads no clock: the same messages in the same order give the same results.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from vision_chart_assoc.association.answer import Association
from vision_chart_assoc.association.horizon_model import MOST_QUERIES
from vision_chart_assoc.association.models import open_model
from vision_chart_assoc.association.projection import QueryMlp, project
from vision_chart_assoc.association.queries import Queries, SensorSigmas
from vision_chart_assoc.configuration.schema import VesselConfig
from vision_chart_assoc.detection.segmentation import OBSTACLE, Segmentation
from vision_chart_assoc.diagnostics.alerts import alerts, camera_alert
from vision_chart_assoc.diagnostics.findings import Fault, Finding, Level, UnusableError
from vision_chart_assoc.geometry.view import View
from vision_chart_assoc.inference.runtime import Runtime
from vision_chart_assoc.messages import stamp_of
from vision_chart_assoc.results import ALERTS, NOWHERE, Agreement, FrameResult, PositionCheck, PositionSource
from vision_chart_assoc.sensors.health import SILENCE_S
from vision_chart_assoc.sensors.inputs import Inputs, Observation
from vision_chart_assoc.sensors.roles import Role
from vision_chart_assoc.tracking.identity import IDENTITY
from vision_chart_assoc.tracking.measurements import FrameMeasurements
from vision_chart_assoc.tracking.single_frame import judge_alone
from vision_chart_assoc.tracking.tracker import Estimated, Tracker

_JUMP_BACK_S = 1.0
_ADRIFT_M = 30.0
"""A mark that is charted outside the frame may have drifted into it."""


@dataclass(frozen=True)
class Workings:
    """The intermediate values of one frame, for calibration, labelling and reports."""

    uncorrected: Observation
    """As the sensors gave it. `measurements.at` has the estimated biases taken off."""
    measurements: FrameMeasurements
    sure: list[tuple[int, int]]
    """The query's row and the object's row for each mark whose name is fit to learn from. Empty with tracking off."""
    sure_whatever_its_look: list[tuple[int, int]]
    """The same, and also those whose box does not look like the mark in this frame."""
    estimated: Estimated | None = None


@dataclass(frozen=True)
class Step:
    result: FrameResult
    workings: Workings | None
    """None if the inputs were not valid."""


class Pipeline:
    def __init__(self, config: VesselConfig, camera: str = "") -> None:
        self._config = config
        self.inputs = Inputs(config, camera)
        self.model = open_model(config.model, Runtime.of(config))
        self._query_mlp = QueryMlp(self.inputs.camera.query_mlp) if self.inputs.camera.query_mlp else None
        self._query_mlp_fits = True
        self._segmentation: Segmentation | None = None
        self.reset()

    @property
    def query_mlp_in_use(self) -> QueryMlp | None:
        return self._query_mlp if self._query_mlp_fits else None

    def reset(self) -> None:
        """Forgets the tracks, the biases and the alerts."""
        tracking = self._config.tracking
        self._tracker = Tracker(tracking, SensorSigmas.of(self._config)) if tracking.enabled else None
        self._last = FrameResult(0.0)
        self._last_s = -math.inf
        self.inputs.trust_course(True)

    def facts(self) -> dict[str, str]:
        """What is in use, for diagnostics and reports."""
        corrected = f" + QueryMLP {self.query_mlp_in_use.path.stem}" if self.query_mlp_in_use else ""
        return {
            "model": f"{self.model.folder.absolute().name} ({self.model.info.family} family)",
            "provider": self.model.provider,
            "projection": f"geometry{corrected}",
            "heading convention": self.inputs.heading_check.state,
            "position check": self._last.check.agreement.name.lower().replace("_", " "),
            "position from": self._last.check.source.name.lower().replace("_", " "),
            **self.inputs.facts(),
        }

    def receive(self, role: Role, message: Any, now_s: float) -> None:
        """Any message but a frame. `now_s` is when it arrived, on any clock that all calls share."""
        self.inputs.receive(role, message, now_s)

    def seen_elsewhere(self, mark_ids: Iterable[str]) -> None:
        """Marks that another camera has just named, which are therefore not missing."""
        if self._tracker:
            self._tracker.status.seen_elsewhere(mark_ids)

    def process(self, frame: Any, now_s: float) -> FrameResult:
        """`frame` is an Image or a CompressedImage."""
        return self.step(frame, now_s).result

    def step(self, frame: Any, now_s: float) -> Step:
        """Like `process`, and also returns the workings."""
        self._segmentation = None
        self._last_s = now_s
        try:
            step = self._track(frame, now_s) if self._tracker else self._judge_alone(frame, now_s)
        except UnusableError as error:
            return Step(self.invalidate(stamp_of(frame), error.finding), None)
        self._last = replace(step.result, stamp_s=stamp_of(frame))
        return replace(step, result=self._last)

    def invalidate(self, stamp_s: float, cause: Finding) -> FrameResult:
        """Withdraws the last result, when no frame has come or one has crashed. Only the alerts still stand."""
        self._last = _without_names(FrameResult(stamp_s, reports=self._last.reports), str(cause), has_bearings=False)
        return self._last

    def mask(self) -> np.ndarray | None:
        """Of the last frame: 0 for an obstacle, 1 for water and 2 for sky. The paper family has none."""
        if not self._segmentation:
            return None
        mask = self._segmentation.mask()
        if self._tracker and (own := self._tracker.own_vessel.pixels(self._segmentation.size)) is not None:
            mask[own] = OBSTACLE
        return mask

    def findings(self, now_s: float) -> list[Finding]:
        """What is wrong just now, worst first."""
        findings = self.inputs.findings(now_s) + alerts(self._last)
        if self._tracker and self._last.valid and abs(now_s - self._last_s) < SILENCE_S:
            findings = _carrying_on(findings)
        if self._query_mlp and not self._query_mlp_fits:
            detail = f"{self._query_mlp.path.stem} was fitted to another lens or mount"
            findings.append(Finding(Fault.QUERY_MLP, None, detail))
        return self.inputs.worded(findings)

    def _judge_alone(self, frame: Any, now_s: float) -> Step:
        at = self.inputs.observe(frame, now_s)
        self._check_query_mlp(at.view)
        sigmas = SensorSigmas.of(self._config, at.fix_error_m)
        near = self._marks_near(at)
        queries = near.take(np.flatnonzero(self.model.select(at.view, near, sigmas))[:MOST_QUERIES])
        measurements, association = self._measure(at, queries, queries, sigmas)
        result = judge_alone(measurements, association.scores, association.visible, sigmas)
        result = replace(result, check=PositionCheck(source=PositionSource.GNSS))
        return Step(_with_view(result, at.view), Workings(at, measurements, [], []))

    def _track(self, frame: Any, now_s: float) -> Step:
        assert self._tracker
        raw = self.inputs.observe_anywhere(frame, now_s, self._tracker.lateness_s)
        if (behind_s := self._tracker.stamp_s - raw.stamp_s) > 0:
            if self._tracker.stamp_s - self.inputs.imu_stamp_s <= _JUMP_BACK_S:
                detail = f"it is {behind_s:.1f} s older than the last"
                raise self.inputs.refuse(Finding(Fault.OUT_OF_ORDER, Role.IMAGE, detail), now_s)
            self.reset()  # Every clock has gone back, as when a bag loops.
        self._check_query_mlp(raw.view)
        tracker = self._tracker
        at, sigmas = tracker.predict(raw)
        gap = raw.no_position if math.isnan(at.lat) else self.inputs.mark_lists.gap_at(at.lat, at.lon)

        near = Queries([], np.empty(0), np.empty(0)) if gap else self._marks_near(at)
        asked = tracker.relocate(near, at)
        wide = replace(sigmas, position_m=max(sigmas.position_m, _ADRIFT_M))
        rows = np.flatnonzero(self.model.select(at.view, near, wide) | self.model.select(at.view, asked, sigmas))
        measurements, _ = self._measure(at, near.take(rows[:MOST_QUERIES]), asked.take(rows[:MOST_QUERIES]), sigmas)
        estimated = tracker.update(measurements, None if gap else self.inputs.mark_lists.index)
        result = _with_view(estimated.result, at.view)
        self.inputs.trust_course(result.check.agreement is not Agreement.GNSS_WRONG)

        if result.check.source is PositionSource.NONE and not gap:
            cause = f" ({raw.no_position.detail})" if raw.no_position else ""
            gap = Finding(Fault.POSITION_LOST, None, f"there has been no usable fix for too long{cause}")
        if gap:
            gap = self.inputs.refuse(gap, now_s).finding
        blind = camera_alert(result.camera)
        if blind or gap:
            return Step(_without_names(result, str(blind or gap), has_bearings=not blind), None)
        if not self._config.tracking.feedback:
            result = self._uncorrected(result, raw)
        return Step(result, _workings(raw, estimated))

    def _check_query_mlp(self, view: View) -> None:
        self._query_mlp_fits = self._query_mlp is None or self._query_mlp.fits(view)

    def _marks_near(self, at: Observation) -> Queries:
        """Nearest first."""
        view = at.view
        reach_m = min(self._config.chart.range_m, self.model.reach_m(view))
        near = self.inputs.mark_lists.index.near(at.lat, at.lon, reach_m)
        return Queries.towards(near, at.lat, at.lon, view.attitude.heading_rad)

    def _measure(
        self, at: Observation, charted: Queries, asked: Queries, sigmas: SensorSigmas
    ) -> tuple[FrameMeasurements, Association]:
        """`asked` are the `charted` marks, in the places that the model is to look for them."""
        query_mlp = self.query_mlp_in_use
        prior = project(at.view, charted, query_mlp)
        asked_prior = prior if asked is charted else project(at.view, asked, query_mlp)
        association = self.model.associate(at.image, at.view, asked, asked_prior, sigmas)
        measurements = FrameMeasurements.of(at, charted, prior, association, query_mlp)
        self._segmentation = measurements.segmentation
        return measurements, association

    def _uncorrected(self, result: FrameResult, raw: Observation) -> FrameResult:
        """With each mark's range, bearing and predicted pixel as the sensors themselves give them."""
        if raw.no_position:
            return result
        marks = [each.mark for each in result.detections]
        queries = Queries.towards(marks, raw.lat, raw.lon, raw.view.attitude.heading_rad)
        pixels = project(raw.view, queries, self.query_mlp_in_use).pixels.tolist()
        columns = result.detections, queries.range_m.tolist(), queries.bearing_rad.tolist(), pixels
        detections = tuple(
            replace(each, range_m=range_m, bearing_rad=bearing_rad, predicted=tuple(pixel))
            for each, range_m, bearing_rad, pixel in zip(*columns, strict=True)
        )
        return replace(result, detections=detections)


def _carrying_on(findings: list[Finding]) -> list[Finding]:
    """While the tracker does without the fix, what is wrong with it is a warning and not an error."""
    causes = [each for each in findings if each.role is Role.FIX and each.fault.level is Level.ERROR]
    if not causes:
        return findings
    others = [each for each in findings if each not in causes and each.fault is not Fault.DEAD_RECKONING]
    return [*others, Finding(Fault.DEAD_RECKONING, None, f"{causes[0].key}: {causes[0].detail}")]


def _with_view(result: FrameResult, view: View) -> FrameResult:
    starboard_rad, port_rad = (view.axis_bearing_rad + side_rad for side_rad in view.sides_rad)
    offset_m = view.mount.forward_m, view.mount.port_m
    return replace(result, camera_offset_m=offset_m, view_rad=(starboard_rad, port_rad), has_bearings=True)


def _without_names(result: FrameResult, reason: str, has_bearings: bool) -> FrameResult:
    """Only what still holds: the alerts, any accusation of a sensor, and what needs no position."""
    check = replace(result.check, marks=0, position=NOWHERE[:2], covariance=NOWHERE)
    if check.agreement is Agreement.AGREES:
        check = replace(check, agreement=Agreement.UNCHECKED)
    return replace(
        result,
        reason=reason,
        detections=(),
        unnamed=result.unnamed if has_bearings else (),
        obstacles=result.obstacles if has_bearings else (),
        reports=tuple(each for each in result.reports if each.status in ALERTS),
        check=check,
        has_bearings=has_bearings,
    )


def _workings(raw: Observation, estimated: Estimated) -> Workings:
    check = estimated.result.check
    is_sound = (
        check.source is PositionSource.GNSS and check.agreement is not Agreement.CANNOT_TELL and not raw.no_position
    )
    placed = [name for name in estimated.names if is_sound and name.candidate.on_station >= IDENTITY.label_from]
    sure = [(name.query, name.row) for name in placed if name.is_given and name.is_sure(IDENTITY.label_from)]
    return Workings(raw, estimated.measurements, sure, [(name.query, name.row) for name in placed], estimated)
