"""The frames of a recording in which tracking is sure of some marks, and where those marks were seen."""

import math
from dataclasses import dataclass, replace

import numpy as np

from vision_chart_assoc.association.queries import Queries
from vision_chart_assoc.calibration.camera_fit import FrameWaterlines, Setup
from vision_chart_assoc.calibration.vessel_mlp import Sightings
from vision_chart_assoc.configuration.schema import VesselConfig
from vision_chart_assoc.detection.candidates import Candidates
from vision_chart_assoc.geometry import boxes as box
from vision_chart_assoc.geometry.attitude import Attitude
from vision_chart_assoc.geometry.view import View
from vision_chart_assoc.pipeline import Pipeline
from vision_chart_assoc.recordings.playback import Playback
from vision_chart_assoc.sensors.inputs import Observation

_EVERY_S = 0.45
_MOST_FRAMES = 1500


@dataclass(frozen=True)
class NamedFrame:
    observation: Observation
    """Uncorrected, and without its picture."""
    queries: Queries
    pixels: np.ndarray
    """The foot of each query's mark."""

    def only(self, mark_ids: set[str]) -> "NamedFrame":
        rows = np.flatnonzero([mark.id in mark_ids for mark in self.queries.marks])
        return NamedFrame(self.observation, self.queries.take(rows), self.pixels[rows])

    def waterlines(self) -> FrameWaterlines:
        observation = self.observation
        return FrameWaterlines(self.pixels, observation.view.attitude, observation.rates, observation.late_s)

    def seen_with(self, setup: Setup) -> Sightings:
        """With the attitude moved to when `setup` says that the frame was taken."""
        read = self.observation.view.attitude
        rates = self.observation.rates
        shift_s = setup.late_s - self.observation.late_s
        attitude = Attitude(
            read.roll_rad - rates.roll_rad * shift_s,
            read.pitch_rad - rates.pitch_rad * shift_s,
            read.heading_rad - rates.heading_rad * shift_s,
        )
        queries = replace(self.queries, bearing_rad=self.queries.bearing_rad + attitude.heading_rad - read.heading_rad)
        return Sightings(View(setup.camera, setup.mount, attitude), queries, self.pixels)


def named_frames(playback: Playback, config: VesselConfig, late_s: float) -> list[NamedFrame]:
    """`late_s` is how much more lateness `config` allows for than the recording's own config does."""
    pipeline = Pipeline(replace(config, tracking=VesselConfig().tracking), playback.camera)
    frames = []
    for _, _, workings in playback.usable_frames(pipeline, _EVERY_S):
        observation = workings.uncorrected
        view = observation.view
        objects = workings.measurements.objects
        cut = box.cut_by_frame(objects.boxes, view.camera.width, view.camera.height)
        pairs = [(query, row) for query, row in workings.sure if not cut[row]]
        if not pairs:
            continue
        marks = [workings.measurements.queries.marks[query] for query, _ in pairs]
        queries = Queries.towards(marks, observation.lat, observation.lon, view.attitude.heading_rad)
        feet = _feet(objects.take(np.array([row for _, row in pairs])), view)
        kept = replace(observation, image=np.empty(0), late_s=observation.late_s + late_s)
        frames.append(NamedFrame(kept, queries, feet))
        if len(frames) == _MOST_FRAMES:
            break
    return frames


def _feet(objects: Candidates, view: View) -> np.ndarray:
    """When the picture is rolled, a mark's foot is not the middle of its box's bottom edge."""
    _, _, vertical = view.to_level
    _, right, down = vertical
    return box.centres(objects.boxes) + np.outer(objects.height_px / 2, (right, down)) / math.hypot(right, down)
