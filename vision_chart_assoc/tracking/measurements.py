"""One frame's measurements, in the terms that tracking uses."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from vision_chart_assoc.association.answer import Association
from vision_chart_assoc.association.projection import Prior, QueryMlp, project
from vision_chart_assoc.association.queries import Queries
from vision_chart_assoc.detection.candidates import Candidates
from vision_chart_assoc.detection.columns import Evidence
from vision_chart_assoc.detection.segmentation import Segmentation
from vision_chart_assoc.geometry import boxes as box
from vision_chart_assoc.geometry.attitude import wrap
from vision_chart_assoc.geometry.view import View
from vision_chart_assoc.sensors.inputs import Observation
from vision_chart_assoc.tracking.noise import BOX_NOISE

_UNQUESTIONED_LOGIT = 2.0
_NOT_A_CRAFT = (0, -4, -4)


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
        cls, at: Observation, queries: Queries, prior: Prior, found: Association, query_mlp: QueryMlp | None
    ) -> "FrameMeasurements":
        if found.detections and found.probabilities is not None:
            objects = found.detections.objects
            segmentation = found.detections.segmentation
            votes = found.probabilities[:, :-1]
        else:  # The paper family offers only its answers.
            rows = np.flatnonzero(found.visible)
            objects = _as_candidates(found, rows, at.view)
            segmentation = None
            votes = np.eye(len(queries))[:, rows] * found.scores[:, None]
        bearing_rad, slope = objects.bearing_rad, objects.slope
        if query_mlp:
            bearing_rad, slope = query_mlp.undo(at.view, bearing_rad, slope)
        azimuth_rad = at.view.attitude.heading_rad - bearing_rad
        is_craft = np.arange(len(objects)) >= votes.shape[1]
        return cls(at, queries, prior, objects, azimuth_rad, slope, is_craft, votes, segmentation, query_mlp)

    @property
    def has_every_vote(self) -> bool:
        """The paper family, which has no segmentation either, votes only for each query's one box."""
        return self.segmentation is not None

    @cached_property
    def directions(self) -> np.ndarray:
        """(objects, 2): azimuth and slope."""
        return np.column_stack([self.azimuth_rad, self.slope])

    @cached_property
    def variance(self) -> np.ndarray:
        """Of `directions`."""
        return BOX_NOISE.variance(self.objects, self.is_craft, self.at.view.camera.fy)

    @cached_property
    def middle_rad(self) -> float:
        """The azimuth of the middle of the frame."""
        view = self.at.view
        return view.attitude.heading_rad - view.axis_bearing_rad - sum(view.sides_rad) / 2

    @property
    def half_view_rad(self) -> float:
        starboard_rad, port_rad = self.at.view.sides_rad
        return (port_rad - starboard_rad) / 2

    def inside_rad(self, azimuth_rad: np.ndarray) -> np.ndarray:
        """How far inside the nearer side of the frame. Negative outside."""
        return self.half_view_rad - abs(wrap(azimuth_rad - self.middle_rad))

    def without(self, dropped: np.ndarray) -> "FrameMeasurements":
        """`dropped` has a boolean for each object."""
        if not dropped.any():
            return self
        kept = ~dropped
        return replace(
            self,
            objects=self.objects.take(kept),
            azimuth_rad=self.azimuth_rad[kept],
            slope=self.slope[kept],
            is_craft=self.is_craft[kept],
            votes=self.votes[:, kept[~self.is_craft]],
        )

    def turned(self, by_rad: float) -> "FrameMeasurements":
        """As they would be with a heading that is this much higher."""
        view = self.at.view
        attitude = replace(view.attitude, heading_rad=view.attitude.heading_rad + by_rad)
        at = replace(self.at, view=replace(view, attitude=attitude))
        queries = replace(self.queries, bearing_rad=wrap(self.queries.bearing_rad + by_rad))
        prior = project(at.view, queries, self.query_mlp)
        return replace(self, at=at, queries=queries, prior=prior, azimuth_rad=self.azimuth_rad + by_rad)

    def sea_horizon(self) -> tuple[np.ndarray, np.ndarray]:
        """Bearings and slopes."""
        pixels = self.segmentation.sea_horizon() if self.segmentation else np.empty((0, 2))
        if not len(pixels):
            return np.empty(0), np.empty(0)
        bearing_rad, slope = self.at.view.directions(pixels)
        return self.query_mlp.undo(self.at.view, bearing_rad, slope) if self.query_mlp else (bearing_rad, slope)


def _as_candidates(found: Association, rows: np.ndarray, view: View) -> Candidates:
    sizes = np.maximum(box.sizes(found.boxes[rows]), 1)
    evidence = np.zeros((len(rows), Evidence.COLUMNS))
    evidence[:, Evidence.IS_MARK] = _UNQUESTIONED_LOGIT
    evidence[:, Evidence.SURROUNDINGS] = _NOT_A_CRAFT
    height_rad = sizes[:, 1] / view.camera.fy
    return Candidates(found.boxes[rows], found.bearing_rad[rows], found.slope[rows], height_rad, sizes, evidence)
