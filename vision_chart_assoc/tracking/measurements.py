"""One frame's findings, in the terms that tracking uses."""

from dataclasses import dataclass

import numpy as np

from vision_chart_assoc.association.answer import Association
from vision_chart_assoc.association.projection import Prior, QueryMlp
from vision_chart_assoc.association.queries import Queries
from vision_chart_assoc.detection.candidates import Candidates
from vision_chart_assoc.detection.columns import Evidence
from vision_chart_assoc.detection.segmentation import Segmentation
from vision_chart_assoc.geometry import boxes as box
from vision_chart_assoc.geometry.attitude import wrap
from vision_chart_assoc.geometry.view import View
from vision_chart_assoc.sensors.inputs import Observation

_UNQUESTIONED_LOGIT, _NOT_A_CRAFT = 2.0, (0, -4, -4)


@dataclass(frozen=True)
class FrameMeasurements:
    """`at` has the corrections applied. The objects are the marks' candidates and then the craft."""

    at: Observation
    queries: Queries
    prior: Prior
    objects: Candidates
    azimuth_rad: np.ndarray
    slope: np.ndarray
    """Of each object, with what the QueryMLP knows of the camera taken off."""
    is_craft: np.ndarray
    votes: np.ndarray
    """The model's probability for each query and each mark's candidate."""
    segmentation: Segmentation | None
    query_mlp: QueryMlp | None

    @classmethod
    def of(
        cls,
        at: Observation,
        queries: Queries,
        prior: Prior,
        found: Association,
        query_mlp: QueryMlp | None,
    ) -> "FrameMeasurements":
        if found.detections and found.probabilities is not None:
            objects, votes, segmentation = (
                found.detections.objects,
                found.probabilities[:, :-1],
                found.detections.segmentation,
            )
        else:  # The paper family offers only its answers.
            rows = np.flatnonzero(found.visible)
            objects, segmentation = _as_candidates(found, rows, at.view), None
            votes = np.eye(len(queries))[:, rows] * found.scores[:, None]
        bearing_rad, slope = objects.bearing_rad, objects.slope
        if query_mlp:
            bearing_rad, slope = query_mlp.undo(at.view, bearing_rad, slope)
        azimuth_rad, is_craft = at.view.attitude.heading_rad - bearing_rad, np.arange(len(objects)) >= votes.shape[1]
        return cls(at, queries, prior, objects, azimuth_rad, slope, is_craft, votes, segmentation, query_mlp)

    @property
    def axis_azimuth_rad(self) -> float:
        return self.at.view.attitude.heading_rad - self.at.view.axis_bearing_rad

    def inside_rad(self, azimuth_rad: np.ndarray) -> np.ndarray:
        """How far inside the nearer side of the frame. Negative outside."""
        starboard, port = self.at.view.sides_rad
        middle = self.axis_azimuth_rad - (starboard + port) / 2
        return (port - starboard) / 2 - abs(wrap(azimuth_rad - middle))

    def sea_horizon(self) -> tuple[np.ndarray, np.ndarray]:
        """Bearings and slopes."""
        if not self.segmentation or not len(pixels := self.segmentation.sea_horizon()):
            return np.empty(0), np.empty(0)
        bearing_rad, slope = self.at.view.directions(pixels)
        return self.query_mlp.undo(self.at.view, bearing_rad, slope) if self.query_mlp else (bearing_rad, slope)


def _as_candidates(found: Association, rows: np.ndarray, view: View) -> Candidates:
    sizes, evidence = np.maximum(box.sizes(found.boxes[rows]), 1), np.zeros((len(rows), Evidence.COLUMNS))
    evidence[:, :2], evidence[:, Evidence.SURROUNDINGS] = _UNQUESTIONED_LOGIT, _NOT_A_CRAFT
    return Candidates(
        found.boxes[rows], found.bearing_rad[rows], found.slope[rows], sizes[:, 1] / view.camera.fy, sizes, evidence
    )
