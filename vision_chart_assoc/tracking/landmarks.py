"""The navigation filter's measurement equations for named marks and for the sea horizon."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vision_chart_assoc.chart.mark import Mark
from vision_chart_assoc.detection.appearance import UNKNOWN_HEIGHT_M
from vision_chart_assoc.detection.columns import Evidence
from vision_chart_assoc.geometry.attitude import wrap
from vision_chart_assoc.geometry.geodesy import EARTH_RADIUS_M
from vision_chart_assoc.sensors.inputs import Observation
from vision_chart_assoc.tracking import kalman, state
from vision_chart_assoc.tracking.looks import mark_logit
from vision_chart_assoc.tracking.measurements import FrameMeasurements
from vision_chart_assoc.tracking.noise import BOX_NOISE
from vision_chart_assoc.tracking.pair_odds import SCENE
from vision_chart_assoc.tracking.state import MONITOR
from vision_chart_assoc.tracking.transitions import FAULTS

_NEAREST_M = 5.0
_HORIZON_SD_PX = 1.5
"""Of a frame's whole horizon, however many points it has."""
_OUTLIER = 6.0
"""A squared normalised innovation."""
_MOST_FEET = 12
_SIZE_MEMORY_S = 5.0
"""A mark that is taller than most stays so, which no second look averages out."""
_HEAVE_SHARE = 0.04
"""Of the camera's height."""


@dataclass(frozen=True)
class Sighting:
    """A mark whose name is sure, and its row among this frame's objects."""

    mark: Mark
    row: int


@dataclass(frozen=True)
class TiltWitnesses:
    """Points whose slope is known with no chart."""

    bearing_rad: np.ndarray
    slope: np.ndarray
    expected_slope: np.ndarray
    variance: np.ndarray


@dataclass(frozen=True)
class Linearised:
    """For each filter. The rows are the marks' azimuths, the marks' slopes, and the horizon's slopes."""

    innovation: np.ndarray
    jacobian: np.ndarray
    noise: np.ndarray
    """The part that is each measurement's own, as a vector."""
    shared_noise: np.ndarray
    """The part that they share, from the attitude's jitter and the heave, as a matrix."""


def tilt_witnesses(measurements: FrameMeasurements, tracks: np.ndarray, elapsed_s: float) -> TiltWitnesses:
    """The sea horizon; and the feet of these tracks, which lie about as far below it as a mark of their size would."""
    view, objects = measurements.at.view, measurements.objects
    horizon_bearing_rad, horizon_slope = measurements.sea_horizon()
    points = len(horizon_slope)
    tracks = tracks[(tracks["object"] >= 0) & ~tracks["is_craft"] & (tracks["evidence"][:, Evidence.ON_WATER] > 0)]
    rows = tracks["object"][mark_logit(tracks) > 0][:_MOST_FEET]
    by_size = view.mount.height_m * objects.height_rad[rows] / UNKNOWN_HEIGHT_M
    feet_rad2 = (SCENE.range_by_size_sd * by_size) ** 2 * (1 + _SIZE_MEMORY_S / elapsed_s)
    return TiltWitnesses(
        np.concatenate([horizon_bearing_rad, objects.bearing_rad[rows]]),
        np.concatenate([horizon_slope, measurements.slope[rows]]),
        np.concatenate([np.full(points, view.horizon_slope), by_size]),
        np.concatenate([np.full(points, points * (_HORIZON_SD_PX / view.camera.fy) ** 2), feet_rad2]),
    )


def linearise(
    mean: np.ndarray,
    leader: int,
    applied: np.ndarray,
    measurements: FrameMeasurements,
    rows: Sequence[int],
    places: np.ndarray,
    columns: np.ndarray,
    witnesses: TiltWitnesses,
    jitter_rad2: np.ndarray,
    elapsed_s: float,
) -> Linearised:
    """`applied` are the biases that the frame was corrected by. Each mark has a row, a place and a first state."""
    at, marks = measurements.at, len(rows)
    bearing_rad = measurements.objects.bearing_rad[rows]
    off_axis_rad = wrap(at.view.axis_bearing_rad - bearing_rad)
    # A Jacobian made of measured slopes would share their noise, and bias the height upwards.
    range_m = np.maximum(abs(places - complex(*mean[leader, state.POSITION])), _NEAREST_M)
    slope = np.concatenate([at.view.waterline_slope(range_m), witnesses.expected_slope])
    across, down = np.arange(marks), marks + np.arange(marks)

    # Each bias moves what is measured by the same amount in every filter.
    by_bias = np.zeros((marks + len(slope), mean.shape[1]))
    by_bias[across, state.HEADING] = 1
    by_bias[across, state.CLOCK] = at.rates.heading_rad
    by_bias[across, state.ZOOM] = np.sin(2 * off_axis_rad) / 2
    by_bias[marks:, : state.CORE] = _slope_rows(at, np.concatenate([bearing_rad, witnesses.bearing_rad]), slope)
    by_bias[down, state.HEIGHT] = slope[:marks]
    residual_bias = mean[:, state.BIASES] - applied
    predicted = residual_bias @ by_bias[:, state.BIASES].T

    # azimuth = angle(mark - camera);  slope = (camera height - foot height) / range + range / (2 Earth radii)
    north, east, foot = columns, columns + 1, columns + 2
    camera = mean[:, [state.NORTH]] + 1j * mean[:, [state.EAST]]
    sight = places + mean[:, north] + 1j * mean[:, east] - camera
    range_m = np.maximum(abs(sight), _NEAREST_M)
    dip = (at.view.mount.height_m - mean[:, foot]) / range_m
    predicted[:, across] += np.angle(sight)
    predicted[:, down] += dip + range_m / (2 * EARTH_RADIUS_M)
    predicted[:, 2 * marks :] += witnesses.expected_slope

    jacobian = np.tile(by_bias, (len(mean), 1, 1))
    along = sight / range_m**2
    for measured, by_place in ((across, 1j * along), (down, -dip * along)):
        jacobian[:, measured, north], jacobian[:, measured, east] = by_place.real, by_place.imag
        jacobian[:, measured, state.NORTH], jacobian[:, measured, state.EAST] = -by_place.real, -by_place.imag
    jacobian[:, down, foot] = -1 / range_m

    box_rad2 = measurements.variance[rows]
    # What the lens and a foot get wrong lasts much longer than a box's noise does.
    lasting_rad2 = np.concatenate(
        [BOX_NOISE.lens_rad2(off_axis_rad), np.full(marks, (BOX_NOISE.foot_px / at.view.camera.fy) ** 2)]
    )
    noise = np.concatenate([box_rad2[:, 0], box_rad2[:, 1], witnesses.variance])
    shared = by_bias[:, [state.HEADING, state.PITCH, state.ROLL, state.HEIGHT]]
    shared_variance = (*jitter_rad2, jitter_rad2[1], _HEAVE_SHARE**2)
    innovation = wrap(
        np.concatenate([measurements.azimuth_rad[rows], measurements.slope[rows], witnesses.slope]) - predicted
    )
    repeats = BOX_NOISE.repeats(elapsed_s)
    noise *= repeats
    noise[: 2 * marks] += lasting_rad2 * (1 + BOX_NOISE.lasting_s / elapsed_s)
    return Linearised(innovation, jacobian, noise, (shared * shared_variance) @ shared.T * repeats)


def _slope_rows(at: Observation, bearing_rad: np.ndarray, slope: np.ndarray) -> np.ndarray:
    rows = np.zeros((len(slope), state.CORE))
    rows[:, state.PITCH] = np.cos(bearing_rad)
    rows[:, state.ROLL] = -np.sin(bearing_rad)
    rows[:, state.CLOCK] = rows[:, state.PITCH] * at.rates.pitch_rad + rows[:, state.ROLL] * at.rates.roll_rad
    rows[:, state.ZOOM] = slope + at.view.to_level[2, 0] * np.cos(bearing_rad - at.view.axis_bearing_rad)
    return rows


def robust_noise(model: Linearised, covariance: np.ndarray, leader: int) -> tuple[np.ndarray, bool]:
    """The noise, raised for each measurement that the others contradict; and whether the leader is surprised.

    The monitor is the judge, and is allowed any attitude, so that no sensor fault makes a mark seem an outlier.
    """
    judges = [leader, MONITOR]
    jacobian, innovation = model.jacobian[judges], model.innovation[judges]
    spread = jacobian @ covariance[judges] @ kalman.transpose(jacobian)
    spread += model.shared_noise + np.diag(model.noise)
    angles = jacobian[1, :, state.HEADING : state.CLOCK]
    spread[1] += angles @ angles.T * FAULTS.tilt_step_rad**2
    information = np.linalg.inv(spread)
    precision = kalman.diagonal(information)
    left_out2 = kalman.apply(information, innovation) ** 2 / precision
    # With the others known, a measurement's innovation is (inv(S) y)[i] / inv(S)[i, i], of variance 1 / inv(S)[i, i].
    excess = np.maximum(left_out2.min(axis=0) / _OUTLIER - 1, 0) ** 2 * 4 / precision[1]
    surprise = kalman.mahalanobis2(innovation, information)
    return model.shared_noise + np.diag(model.noise + excess), bool(surprise[0] > surprise[1] + _OUTLIER)
