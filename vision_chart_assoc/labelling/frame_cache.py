"""A first pass over a recording: what was found in each frame, and which of it tracking was sure of."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from vision_chart_assoc.association.projection import QueryMlp
from vision_chart_assoc.configuration.schema import VesselConfig
from vision_chart_assoc.geometry.view import View
from vision_chart_assoc.pipeline import Pipeline
from vision_chart_assoc.recordings.playback import Playback
from vision_chart_assoc.tracking.measurements import FrameMeasurements
from vision_chart_assoc.util.errors import InputError

_EVERY_S = 0.45
_MOST_FRAMES = 8000


@dataclass(frozen=True)
class Entry:
    arrival_s: float
    stamp_s: float
    measurements: FrameMeasurements
    """Without its picture."""
    named: dict[str, int]
    """The object of each mark whose name was sure."""
    unnamed: np.ndarray
    """The boxes of what looked like a mark frame after frame, and had no name."""


@dataclass(frozen=True)
class FrameCache:
    entries: list[Entry]
    view: View
    """The camera and mount, as configured."""
    query_mlp: QueryMlp | None


def cache_frames(playback: Playback, model: Path) -> FrameCache:
    pipeline = Pipeline(replace(playback.config, model=str(model), tracking=VesselConfig().tracking), playback.camera)
    entries: list[Entry] = []
    view = None
    for event, result, workings in playback.usable_frames(pipeline, _EVERY_S):
        if len(entries) == _MOST_FRAMES:
            raise InputError(f"{playback.path} is longer than the limit of an hour. Split it into several bags.")
        view = view or workings.uncorrected.view
        measurements = workings.measurements
        named = {measurements.queries.marks[query].id: row for query, row in workings.sure_whatever_its_look}
        without_picture = replace(measurements, at=replace(measurements.at, image=np.empty(0)), segmentation=None)
        unnamed = np.reshape([each.box for each in result.unnamed], (-1, 4))
        entries.append(Entry(event.now_s, result.stamp_s, without_picture, named, unnamed))
    assert view
    return FrameCache(entries, view, pipeline.query_mlp_in_use)
