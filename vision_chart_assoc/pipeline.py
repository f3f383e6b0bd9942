"""From messages to named marks. The live node and replay are both thin shells round this.

It is causal and reads no clock: the same messages in the same order give the same results.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from vision_chart_assoc.association.horizon_model import MOST_QUERIES
from vision_chart_assoc.association.models import open_model
from vision_chart_assoc.association.projection import QueryMlp, field_of_view, project
from vision_chart_assoc.association.queries import Errors, Queries
from vision_chart_assoc.association.ranging import observed_position
from vision_chart_assoc.association.runtime import Runtime
from vision_chart_assoc.configuration.schema import VesselConfig
from vision_chart_assoc.messages import stamp_of
from vision_chart_assoc.results import Detection, FrameResult, Status
from vision_chart_assoc.sensors.findings import Fault, Finding, UnusableError
from vision_chart_assoc.sensors.inputs import Inputs, Observation
from vision_chart_assoc.sensors.roles import Role


class Pipeline:
    def __init__(self, config: VesselConfig, camera: str = "") -> None:
        self._config = config
        self.inputs = Inputs(config, camera)
        self.model = open_model(config.model, Runtime(config.provider, config.threads))
        self._query_mlp = QueryMlp(self.inputs.camera.query_mlp) if self.inputs.camera.query_mlp else None
        self._query_mlp_fits = True

    @property
    def query_mlp_in_use(self) -> QueryMlp | None:
        return self._query_mlp if self._query_mlp_fits else None

    def facts(self) -> dict[str, str]:
        """What is in use, for diagnostics and reports."""
        corrected = f" + QueryMLP {self.query_mlp_in_use.name}" if self.query_mlp_in_use else ""
        return {
            "model": f"{self.model.folder.absolute().name} ({self.model.info.family} family)",
            "provider": self.model.provider,
            "projection": f"geometry{corrected}",
            "heading convention": self.inputs.heading_check.state,
        }

    def receive(self, role: Role, message: Any, now_s: float) -> None:
        """Any message but a frame. `now_s` is when it arrived, on any clock that all calls share."""
        self.inputs.receive(role, message, now_s)

    def process(self, frame: Any, now_s: float) -> FrameResult:
        """An Image or a CompressedImage."""
        return self.process_with_observation(frame, now_s)[0]

    def process_with_observation(self, frame: Any, now_s: float) -> tuple[FrameResult, Observation | None]:
        try:
            observation = self.inputs.observe(frame, now_s)
        except UnusableError as error:
            return FrameResult(stamp_of(frame), str(error.finding)), None
        view = observation.view
        starboard, port = (view.axis_bearing_rad + edge for edge in field_of_view(view))
        offset_m = view.mount.forward_m, view.mount.port_m
        return FrameResult(stamp_of(frame), "", self._detect(observation), offset_m, (starboard, port)), observation

    def findings(self, now_s: float) -> list[Finding]:
        """What is wrong just now, worst first."""
        findings = self.inputs.findings(now_s)
        if self._query_mlp and not self._query_mlp_fits:
            findings.append(
                Finding(Fault.QUERY_MLP, None, f"{self._query_mlp.name} was fitted to another lens or mount")
            )
        return findings

    def queries(self, observation: Observation) -> Queries:
        """The marks to ask the model about, nearest first."""
        view, errors = observation.view, Errors.of(self._config, observation.fix_error_m)
        reach_m = min(self._config.chart.range_m, self.model.reach_m(view))
        near = self.inputs.mark_lists.index.near(observation.lat, observation.lon, reach_m)
        queries = Queries.towards(near, observation.lat, observation.lon, view.attitude.heading_rad)
        return queries.take(np.flatnonzero(self.model.select(view, queries, errors))[:MOST_QUERIES])

    def _detect(self, observation: Observation) -> tuple[Detection, ...]:
        view, queries, errors = (
            observation.view,
            self.queries(observation),
            Errors.of(self._config, observation.fix_error_m),
        )
        self._query_mlp_fits = self._query_mlp is None or self._query_mlp.fits(view)
        prior = project(view, queries, self.query_mlp_in_use)
        found = self.model.associate(observation.image, view, queries, prior, errors)

        detections = []
        for index in np.flatnonzero(found.visible | view.camera.contains(prior.pixels)).tolist():
            mark, range_m, bearing_rad = (
                queries.marks[index],
                float(queries.range_m[index]),
                float(queries.bearing_rad[index]),
            )
            status = Status.VIRTUAL if mark.virtual else Status.SEEN if found.visible[index] else Status.UNSEEN
            detection = Detection(
                mark, status, range_m, bearing_rad, tuple(prior.pixels[index].tolist()), float(found.scores[index])
            )
            if status is Status.SEEN:
                # The QueryMLP's correction is a fault of the camera model, so it comes off what the camera saw.
                seen_rad = found.bearing_rad[index] - (prior.bearing_rad[index] - bearing_rad)
                slope = found.slope[index] - (prior.slope[index] - view.mount.height_m / max(range_m, 1))
                position, covariance = observed_position(
                    observation.lat, observation.lon, view, seen_rad, slope, errors
                )
                box = tuple(found.boxes[index].tolist())
                detection = replace(detection, box=box, observed=position, observed_covariance=covariance)
            detections.append(detection)
        return tuple(detections)
