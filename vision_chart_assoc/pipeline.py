"""From messages to named marks. The live node and replay are both thin shells round this.

It is causal and reads no clock: the same messages in the same order give the same results.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from vision_chart_assoc.association.horizon_model import MOST_QUERIES
from vision_chart_assoc.association.models import open_model
from vision_chart_assoc.association.projection import QueryMlp, project
from vision_chart_assoc.association.queries import Queries, SensorSigmas
from vision_chart_assoc.configuration.schema import VesselConfig
from vision_chart_assoc.detection.segmentation import Segmentation
from vision_chart_assoc.diagnostics.alerts import alerts
from vision_chart_assoc.diagnostics.findings import Fault, Finding, UnusableError
from vision_chart_assoc.inference.runtime import Runtime
from vision_chart_assoc.messages import stamp_of
from vision_chart_assoc.results import FrameResult
from vision_chart_assoc.sensors.inputs import Inputs, Observation
from vision_chart_assoc.sensors.roles import Role
from vision_chart_assoc.tracking.measurements import FrameMeasurements
from vision_chart_assoc.tracking.single_frame import judge_alone
from vision_chart_assoc.tracking.tracker import Tracker

_JUMP_BACK_S = 1.0
"""A stamp this much earlier than the last means that a bag has looped."""
_ADRIFT_M = 30.0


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
        self._last_valid = FrameResult(0.0)

    def facts(self) -> dict[str, str]:
        """What is in use, for diagnostics and reports."""
        corrected = f" + QueryMLP {self.query_mlp_in_use.path.stem}" if self.query_mlp_in_use else ""
        return {
            "model": f"{self.model.folder.absolute().name} ({self.model.info.family} family)",
            "provider": self.model.provider,
            "projection": f"geometry{corrected}",
            "heading convention": self.inputs.heading_check.state,
            "position check": self._last_valid.check.agreement.name.lower().replace("_", " "),
        }

    def receive(self, role: Role, message: Any, now_s: float) -> None:
        """Any message but a frame. `now_s` is when it arrived, on any clock that all calls share."""
        self.inputs.receive(role, message, now_s)

    def seen_elsewhere(self, mark_ids: Iterable[str]) -> None:
        """Marks that another camera has just named, which are therefore not missing."""
        if self._tracker:
            self._tracker.ledger.vouch_for(mark_ids, self._tracker.stamp_s)

    def process(self, frame: Any, now_s: float) -> FrameResult:
        """`frame` is an Image or a CompressedImage."""
        return self.step(frame, now_s).result

    def step(self, frame: Any, now_s: float) -> Step:
        """Like `process`, and also returns the workings."""
        self._segmentation = None
        lateness_s = self._tracker.lateness_s if self._tracker else (0, 0)
        try:
            raw = self.inputs.observe(frame, now_s, lateness_s)
        except UnusableError as error:
            return Step(FrameResult(stamp_of(frame), str(error.finding), reports=self._last_valid.reports), None)
        if self._tracker and raw.stamp_s < self._tracker.stamp_s - _JUMP_BACK_S:
            self.reset()
        self._query_mlp_fits = self._query_mlp is None or self._query_mlp.fits(raw.view)

        if self._tracker:
            corrected, sigmas = self._tracker.correct(raw)
        else:
            corrected = raw
            sigmas = SensorSigmas.of(self._config, raw.fix_error_m)
        view = corrected.view
        queries = self._queries(corrected, sigmas)
        prior = project(view, queries, self.query_mlp_in_use)
        association = self.model.associate(corrected.image, view, queries, prior, sigmas)
        measurements = FrameMeasurements.of(corrected, queries, prior, association, self.query_mlp_in_use)
        self._segmentation = measurements.segmentation

        if self._tracker:
            result = self._tracker.update(raw, measurements, self.inputs.mark_lists.index)
            sure = self._tracker.sure_of(measurements)
            workings = Workings(raw, measurements, sure, self._tracker.sure_of(measurements, whatever_its_look=True))
        else:
            result = judge_alone(measurements, association.scores, association.visible, sigmas)
            workings = Workings(raw, measurements, [], [])
        starboard_rad, port_rad = (view.axis_bearing_rad + side_rad for side_rad in view.sides_rad)
        self._last_valid = replace(
            result,
            stamp_s=stamp_of(frame),
            camera_offset_m=(view.mount.forward_m, view.mount.port_m),
            view_rad=(starboard_rad, port_rad),
        )
        return Step(self._last_valid, workings)

    def mask(self) -> np.ndarray | None:
        """Of the last frame: 0 for an obstacle, 1 for water and 2 for sky. The paper family has none."""
        return self._segmentation.mask() if self._segmentation else None

    def findings(self, now_s: float) -> list[Finding]:
        """What is wrong just now, worst first."""
        findings = self.inputs.findings(now_s) + alerts(self._last_valid)
        if self._query_mlp and not self._query_mlp_fits:
            detail = f"{self._query_mlp.path.stem} was fitted to another lens or mount"
            findings.append(Finding(Fault.QUERY_MLP, None, detail))
        return findings

    def _queries(self, observation: Observation, sigmas: SensorSigmas) -> Queries:
        """The marks to ask the model about, nearest first."""
        view = observation.view
        reach_m = min(self._config.chart.range_m, self.model.reach_m(view))
        near = self.inputs.mark_lists.index.near(observation.lat, observation.lon, reach_m)
        queries = Queries.towards(near, observation.lat, observation.lon, view.attitude.heading_rad)
        if self._tracker:
            # A mark that is charted outside the frame may have drifted into it.
            sigmas = replace(sigmas, position_m=max(sigmas.position_m, _ADRIFT_M))
        return queries.take(np.flatnonzero(self.model.select(view, queries, sigmas))[:MOST_QUERIES])
