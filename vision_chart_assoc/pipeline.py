"""From messages to named marks. The live node and replay are both thin shells round this.

It is causal and reads no clock: the same messages in the same order give the same results.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from vision_chart_assoc.association.horizon_model import MOST_QUERIES
from vision_chart_assoc.association.models import open_model
from vision_chart_assoc.association.projection import QueryMlp, project
from vision_chart_assoc.association.queries import Queries, SensorSigmas
from vision_chart_assoc.configuration.schema import VesselConfig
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

_JUMP_BACK_S, _ADRIFT_M = 1.0, 30.0


class Pipeline:
    def __init__(self, config: VesselConfig, camera: str = "") -> None:
        self._config = config
        self.inputs = Inputs(config, camera)
        self.model = open_model(config.model, Runtime.of(config))
        self._query_mlp = QueryMlp(self.inputs.camera.query_mlp) if self.inputs.camera.query_mlp else None
        self._query_mlp_fits = True
        self.measurements: FrameMeasurements | None = None
        self.uncorrected: Observation | None = None
        """The workings of the last frame, if its inputs were valid."""
        self.reset()

    @property
    def query_mlp_in_use(self) -> QueryMlp | None:
        return self._query_mlp if self._query_mlp_fits else None

    def reset(self) -> None:
        """Forgets the tracks, the biases and the alerts."""
        tracking = self._config.tracking
        self.tracker = Tracker(tracking, SensorSigmas.of(self._config)) if tracking.enabled else None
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
        if self.tracker:
            self.tracker.ledger.vouch_for(mark_ids, self.tracker.stamp_s)

    def process(self, frame: Any, now_s: float) -> FrameResult:
        """An Image or a CompressedImage."""
        self.measurements = self.uncorrected = None
        try:
            raw = self.uncorrected = self.inputs.observe(
                frame, now_s, self.tracker.lateness_s if self.tracker else (0, 0)
            )
        except UnusableError as error:
            return FrameResult(stamp_of(frame), str(error.finding), reports=self._last_valid.reports)
        if self.tracker and raw.stamp_s < self.tracker.stamp_s - _JUMP_BACK_S:  # A bag has looped.
            self.reset()
        self._query_mlp_fits = self._query_mlp is None or self._query_mlp.fits(raw.view)
        at, errors = (
            self.tracker.correct(raw) if self.tracker else (raw, SensorSigmas.of(self._config, raw.fix_error_m))
        )
        view, queries = at.view, self._queries(at, errors)
        prior = project(view, queries, self.query_mlp_in_use)
        found = self.model.associate(at.image, view, queries, prior, errors)
        self.measurements = FrameMeasurements.of(at, queries, prior, found, self.query_mlp_in_use)
        if self.tracker:
            result = self.tracker.update(raw, self.measurements, self.inputs.mark_lists.index)
        else:
            result = judge_alone(self.measurements, found.scores, found.visible, errors)
        starboard, port = (view.axis_bearing_rad + edge for edge in view.sides_rad)
        offset_m = view.mount.forward_m, view.mount.port_m
        self._last_valid = replace(
            result, stamp_s=stamp_of(frame), camera_offset_m=offset_m, view_rad=(starboard, port)
        )
        return self._last_valid

    def mask(self) -> np.ndarray | None:
        """Of the last frame: 0 for an obstacle, 1 for water and 2 for sky. The paper family has none."""
        return self.measurements.segmentation.mask() if self.measurements and self.measurements.segmentation else None

    def findings(self, now_s: float) -> list[Finding]:
        """What is wrong just now, worst first."""
        findings = self.inputs.findings(now_s) + alerts(self._last_valid)
        if self._query_mlp and not self._query_mlp_fits:
            detail = f"{self._query_mlp.path.stem} was fitted to another lens or mount"
            findings.append(Finding(Fault.QUERY_MLP, None, detail))
        return findings

    def _queries(self, at: Observation, errors: SensorSigmas) -> Queries:
        """The marks to ask the model about, nearest first."""
        reach_m = min(self._config.chart.range_m, self.model.reach_m(at.view))
        near = self.inputs.mark_lists.index.near(at.lat, at.lon, reach_m)
        queries = Queries.towards(near, at.lat, at.lon, at.view.attitude.heading_rad)
        # A mark that is charted outside the frame may have drifted into it.
        errors = replace(errors, position_m=max(errors.position_m, _ADRIFT_M)) if self.tracker else errors
        return queries.take(np.flatnonzero(self.model.select(at.view, queries, errors))[:MOST_QUERIES])
