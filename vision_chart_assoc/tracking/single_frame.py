"""A frame's result when tracking is off."""

import math

import numpy as np

from vision_chart_assoc.association.horizon_model import best_matches
from vision_chart_assoc.association.queries import SensorSigmas
from vision_chart_assoc.detection.columns import Evidence
from vision_chart_assoc.results import Detection, FrameResult, Object, Status
from vision_chart_assoc.tracking.measurements import FrameMeasurements
from vision_chart_assoc.tracking.positions import place
from vision_chart_assoc.util.probability import sigmoid


def judge_alone(
    measurements: FrameMeasurements, scores: np.ndarray, visible: np.ndarray, sigmas: SensorSigmas
) -> FrameResult:
    """Ranges come from how far below the horizon each waterline lies."""
    at, queries, objects = measurements.at, measurements.queries, measurements.objects
    height_m = at.view.mount.height_m
    inverse_range = measurements.slope / height_m
    inverse_range_sd = np.full(len(objects), sigmas.tilt_rad / height_m)
    positions = place(
        at, measurements.azimuth_rad, inverse_range, inverse_range_sd, sigmas.position_m, sigmas.heading_rad
    )
    boxes = [tuple(each) for each in objects.boxes.tolist()]
    _, matches = best_matches(np.column_stack([measurements.votes, np.zeros(len(queries))]))

    detections = []
    pixels = measurements.prior.pixels
    for query in np.flatnonzero(visible | at.view.camera.contains(pixels)).tolist():
        mark = queries.marks[query]
        range_m, bearing_rad = float(queries.range_m[query]), float(queries.bearing_rad[query])
        expected = range_m, bearing_rad, tuple(pixels[query].tolist()), float(scores[query])
        if visible[query]:
            position = positions[matches[query]]
            found = boxes[matches[query]], position.lat_lon, position.covariance
            detections.append(Detection(mark, Status.SEEN, *expected, *found))
        else:
            detections.append(Detection(mark, Status.VIRTUAL if mark.virtual else Status.UNSEEN, *expected))
    obstacles = []
    for row in np.flatnonzero(measurements.is_craft).tolist():
        position = positions[row]
        score = float(sigmoid(objects.evidence[row, Evidence.PROPOSER]))
        bearing_rad = math.remainder(at.view.attitude.heading_rad - position.azimuth_rad, math.tau)
        obstacles.append(
            Object(0, boxes[row], score, bearing_rad, position.range_m, position.lat_lon, position.covariance)
        )
    return FrameResult(0.0, detections=tuple(detections), obstacles=tuple(obstacles))
