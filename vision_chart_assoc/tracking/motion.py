"""The navigation filter's motion model: how the vessel moves, and how each sensor's error wanders."""

import math
from dataclasses import dataclass

import numpy as np

from vision_chart_assoc.geometry.plane import rotation_2d
from vision_chart_assoc.tracking import kalman, state
from vision_chart_assoc.tracking.state import MONITOR, Hypothesis
from vision_chart_assoc.tracking.transitions import FAULTS


@dataclass(frozen=True)
class NavigationModel:
    """All assumed, from the ordinary behaviour of small vessels and their sensors."""

    speed_m_s: float = 5.0
    acceleration_m_s_root_s: float = 0.08
    manoeuvring_m_s_root_s: float = 0.9
    """On a steady course, and in a manoeuvre."""
    slip_share: float = 0.25
    slip_memory_s: float = 4.0
    """The velocity turns with the heading, give or take this share of the turn."""
    gnss_share: float = 0.5
    """Of `gnss.error_m`, which is for the fix and the chart together."""
    gnss_memory_s: float = 100.0
    gnss_white_share: float = 0.15
    """Of the fix's error, the part that is new in every fix."""
    frozen_handicap: float = 0.03
    """In log-likelihood for each fix. Some receivers hold their position while they are at rest."""
    offset_m_root_s: float = 0.25
    drift_m_s_root_s: float = 0.01
    """How fast a faulty receiver's offset and drift wander."""
    drift_rad_root_s: tuple[float, float] = (math.radians(0.1), math.radians(0.06))
    """How fast the errors of a healthy heading and tilt wander."""
    compass_rate_root_s: float = math.radians(0.02)
    compass_trust_s: float = 8.0
    """How soon a heading that is in more doubt than its stated error returns to that."""
    deviation_rad2_per_rad: float = 2e-4
    """A compass's deviation changes as the vessel turns."""
    yawing_rad: float = 0.04
    """Yawing this far about a course adds up to no turn."""
    camera_root_s: tuple[float, float, float] = (1e-3, 1e-4, 1e-3)
    """How fast the clock, the focal length and the height wander."""
    clock_s: float = 0.15
    zoom: float = 0.01
    height: float = 0.12
    """The standard deviations at the start."""
    swing_memory_s: float = 300.0
    """How long a buoy lies on one side of its mooring."""
    monitor_m: float = 100.0
    monitor_m_s: float = 1.5
    """What the monitor is told of the position and the velocity when it starts."""


NAVIGATION = NavigationModel()


def transition_matrix(size: int, elapsed_s: float, turn_rad: float) -> np.ndarray:
    """F, the same for every filter. The velocity turns with the heading."""
    turn = rotation_2d(turn_rad)
    transition = np.eye(size)
    transition[state.POSITION, state.VELOCITY] = (np.eye(2) + turn) / 2 * elapsed_s
    transition[state.VELOCITY, state.VELOCITY] = turn
    transition[state.GNSS_OFFSET, state.GNSS_DRIFT] = np.eye(2) * elapsed_s
    transition[state.HEADING, state.HEADING_RATE] = elapsed_s
    kept = kalman.diagonal(transition)
    kept[state.GNSS_NOISE] = math.exp(-elapsed_s / NAVIGATION.gnss_memory_s)
    kept[state.CORE :] = math.exp(-elapsed_s / NAVIGATION.swing_memory_s)
    return transition


def process_noise(
    mean: np.ndarray,
    transition: np.ndarray,
    settled: np.ndarray,
    elapsed_s: float,
    turn_rad: float,
) -> np.ndarray:
    """Q for each filter, apart from the biases'. `settled` is the variance that each decaying state tends to."""
    noise = np.zeros((*mean.shape, mean.shape[1]))
    variance = kalman.diagonal(noise)
    variance[:] = settled * (1 - transition.diagonal() ** 2)
    faulty = [Hypothesis.GNSS_OFFSET, Hypothesis.GNSS_DRIFT]
    variance[faulty, state.GNSS_OFFSET] = NAVIGATION.offset_m_root_s**2 * elapsed_s
    variance[Hypothesis.GNSS_DRIFT, state.GNSS_DRIFT] = NAVIGATION.drift_m_s_root_s**2 * elapsed_s
    variance[Hypothesis.COMPASS_DRIFT, state.HEADING_RATE] = NAVIGATION.compass_rate_root_s**2 * elapsed_s

    # White acceleration of density q adds q t**3 / 3 to the position, q t to the velocity and q t**2 / 2 between.
    speed_m_s = np.hypot(*mean[:, state.VELOCITY].T)
    slip_m_s2 = NAVIGATION.slip_share * (speed_m_s + 1) * turn_rad / elapsed_s
    density = NAVIGATION.acceleration_m_s_root_s**2 + slip_m_s2**2 * max(NAVIGATION.slip_memory_s, elapsed_s)
    density[Hypothesis.MANOEUVRE] += NAVIGATION.manoeuvring_m_s_root_s**2
    # The monitor has no branches, so it is given the mean effect of manoeuvres.
    density[MONITOR] += FAULTS.manoeuvre_hz * FAULTS.manoeuvre_m_s**2
    unit = density[:, None, None] * np.eye(2)
    noise[:, state.POSITION, state.POSITION] = unit * elapsed_s**3 / 3
    noise[:, state.VELOCITY, state.VELOCITY] = unit * elapsed_s
    noise[:, state.POSITION, state.VELOCITY] = noise[:, state.VELOCITY, state.POSITION] = unit * elapsed_s**2 / 2
    return noise


def bias_noise(elapsed_s: float, course_change_rad: float) -> np.ndarray:
    """The variance that each of BIASES gains."""
    heading_rad, tilt_rad = NAVIGATION.drift_rad_root_s
    deviation_rad2 = NAVIGATION.deviation_rad2_per_rad * abs(course_change_rad)
    others = np.square([tilt_rad, tilt_rad, *NAVIGATION.camera_root_s]) * elapsed_s
    return np.array([heading_rad**2 * elapsed_s + deviation_rad2, *others])
