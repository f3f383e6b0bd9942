"""The fusion transformer's three inputs, built the same way in training and in use.

Bearings are from the camera's axis, so that they never wrap.
"""

import numpy as np

from vision_chart_assoc.association.queries import SensorSigmas
from vision_chart_assoc.detection.candidates import Candidates
from vision_chart_assoc.geometry.attitude import wrap
from vision_chart_assoc.geometry.view import View


def query_rows(
    view: View, bearing_rad: np.ndarray, slope: np.ndarray, range_m: np.ndarray, traits: np.ndarray
) -> np.ndarray:
    off_axis = wrap(bearing_rad - view.axis_bearing_rad)
    return np.column_stack([off_axis, slope, np.maximum(range_m, 1), traits]).astype(np.float32)


def candidate_rows(view: View, candidates: Candidates) -> np.ndarray:
    off_axis = wrap(candidates.bearing_rad - view.axis_bearing_rad)
    columns = (off_axis, candidates.slope, candidates.height_rad, candidates.size_px, candidates.evidence)
    return np.column_stack(columns).astype(np.float32)


def setting_row(view: View, errors: SensorSigmas) -> np.ndarray:
    row = (errors.heading_rad, errors.tilt_rad, errors.position_m, view.camera.fy, *view.sides_rad)
    return np.array(row, np.float32)
