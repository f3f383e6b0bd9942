"""The fusion transformer's three inputs, built the same way in training and in use.

Bearings are from the camera's axis, so that they never wrap. The classes name each input's last axis, as those of
`detection.columns` do.
"""

import numpy as np

from vision_chart_assoc.association.queries import SensorSigmas
from vision_chart_assoc.detection.appearance import TRAITS
from vision_chart_assoc.detection.candidates import Candidates
from vision_chart_assoc.detection.columns import Evidence
from vision_chart_assoc.geometry.attitude import wrap
from vision_chart_assoc.geometry.view import View


class QueryRow:
    BEARING = 0
    SLOPE = 1
    RANGE = 2
    GEOMETRY = slice(0, 3)
    """The three above."""
    TRAITS = slice(3, 3 + len(TRAITS))
    """As `appearance.traits` gives them: the colours, then whether it is a buoy."""
    COLUMNS = TRAITS.stop
    IS_BUOY = COLUMNS - 1
    COLOURS = slice(TRAITS.start, IS_BUOY)


class CandidateRow:
    BEARING = 0
    SLOPE = 1
    HEIGHT_RAD = 2
    SIZE_PX = slice(3, 5)
    EVIDENCE = slice(5, 5 + Evidence.COLUMNS)
    COLUMNS = EVIDENCE.stop


class SettingRow:
    HEADING_SD = 0
    TILT_SD = 1
    ANGLE_SDS = slice(0, 2)
    """The two above."""
    POSITION_SD = 2
    SDS = slice(0, 3)
    """All three standard deviations."""
    FOCAL_PX = 3
    STARBOARD_LIMIT = 4
    PORT_LIMIT = 5
    COLUMNS = 6


def query_rows(
    view: View, bearing_rad: np.ndarray, slope: np.ndarray, range_m: np.ndarray, traits: np.ndarray
) -> np.ndarray:
    rows = np.empty((len(range_m), QueryRow.COLUMNS), np.float32)
    rows[:, QueryRow.BEARING] = wrap(bearing_rad - view.axis_bearing_rad)
    rows[:, QueryRow.SLOPE] = slope
    rows[:, QueryRow.RANGE] = np.maximum(range_m, 1)
    rows[:, QueryRow.TRAITS] = traits
    return rows


def candidate_rows(view: View, candidates: Candidates) -> np.ndarray:
    rows = np.empty((len(candidates), CandidateRow.COLUMNS), np.float32)
    rows[:, CandidateRow.BEARING] = wrap(candidates.bearing_rad - view.axis_bearing_rad)
    rows[:, CandidateRow.SLOPE] = candidates.slope
    rows[:, CandidateRow.HEIGHT_RAD] = candidates.height_rad
    rows[:, CandidateRow.SIZE_PX] = candidates.size_px
    rows[:, CandidateRow.EVIDENCE] = candidates.evidence
    return rows


def setting_row(view: View, sigmas: SensorSigmas) -> np.ndarray:
    row = np.empty(SettingRow.COLUMNS, np.float32)
    row[SettingRow.HEADING_SD] = sigmas.heading_rad
    row[SettingRow.TILT_SD] = sigmas.tilt_rad
    row[SettingRow.POSITION_SD] = sigmas.position_m
    row[SettingRow.FOCAL_PX] = view.camera.fy
    row[SettingRow.STARBOARD_LIMIT], row[SettingRow.PORT_LIMIT] = view.sides_rad
    return row
