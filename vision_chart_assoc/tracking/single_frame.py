"""A frame's result when tracking is off."""

import math

import numpy as np

from vision_chart_assoc.association.horizon_model import best_matches
from vision_chart_assoc.association.queries import SensorSigmas
from vision_chart_assoc.results import Detection, FrameResult, Object, Status
from vision_chart_assoc.tracking.measurements import FrameMeasurements
from vision_chart_assoc.tracking.positions import Position, place


def judge_alone(
    measurements: FrameMeasurements, scores: np.ndarray, visible: np.ndarray, errors: SensorSigmas
) -> FrameResult:
    """Ranges come from how far below the horizon each waterline lies."""
    at, queries, objects = measurements.at, measurements.queries, measurements.objects
    eye_m, pixels = at.view.mount.height_m, measurements.prior.pixels
    doubt = np.full(len(objects), errors.tilt_rad / eye_m)
    positions = place(
        at, measurements.azimuth_rad, measurements.slope / eye_m, doubt, errors.position_m, errors.heading_rad
    )
    _, matches = best_matches(np.column_stack([measurements.votes, np.zeros(len(queries))]))

    def seen(row: int) -> tuple[tuple[float, ...], Position]:
        return tuple(objects.boxes[row].tolist()), positions[row]

    detections = []
    for row in np.flatnonzero(visible | at.view.camera.contains(pixels)).tolist():
        mark = queries.marks[row]
        expected = (
            float(queries.range_m[row]),
            float(queries.bearing_rad[row]),
            tuple(pixels[row].tolist()),
            float(scores[row]),
        )
        if visible[row]:
            edges, position = seen(matches[row])
            detections.append(Detection(mark, Status.SEEN, *expected, edges, position.lat_lon, position.covariance))
        else:
            detections.append(Detection(mark, Status.VIRTUAL if mark.virtual else Status.UNSEEN, *expected))
    obstacles = []
    for row in np.flatnonzero(measurements.is_craft).tolist():
        (edges, position), score = seen(row), 1 / (1 + math.exp(-objects.evidence[row, 0]))
        bearing_rad = math.remainder(at.view.attitude.heading_rad - position.azimuth_rad, math.tau)
        obstacles.append(Object(0, edges, score, bearing_rad, position.range_m, position.lat_lon, position.covariance))
    return FrameResult(0.0, detections=tuple(detections), obstacles=tuple(obstacles))
