"""What can happen to the vessel and its sensors between two steps of the navigation filter, and how often.

Each event is a branch from one fault hypothesis to another. The filter follows all branches through a measurement, and
then merges those that end in one hypothesis.
"""

import math
from dataclasses import dataclass

import numpy as np

from vision_chart_assoc.tracking import kalman, state
from vision_chart_assoc.tracking.state import MONITOR, Hypothesis


@dataclass(frozen=True)
class FaultModel:
    """All assumed. The rates are far above those of real sensors, so that a fault is followed within seconds."""

    at_start: tuple[float, ...] = (1, 1e-6, 1e-3, 1e-3, 1e-3, 0.03)
    with_gnss_out: tuple[float, ...] = (1e-6, 1, 0.3, 0.1, 1e-6, 1e-6)
    with_compass_out: tuple[float, ...] = (1, 1e-3, 1e-3, 1e-3, 0.1, 0.03)
    """The odds of each Hypothesis: at the start, and when a pose is adopted that the fix or the heading is far from."""
    onset_hz: float = 1e-4
    """Of each kind of fault."""
    recovery_hz: float = 1e-2
    unseen_recovery_hz: float = 1 / 200
    """How often the GNSS is right after all, and the error is in the filter's own position."""
    manoeuvre_hz: float = 0.015
    manoeuvre_m_s: float = 1.2
    manoeuvre_age_s: float = 1.5
    steadying_hz: float = 0.25
    """With sound sensors a manoeuvre is a hypothesis, which ends at this rate. Under a fault it is a single step."""
    multipath_hz: float = 0.005
    multipath_m: float = 3.0
    """A small step, which a healthy receiver makes as satellites come and go."""
    least_jump_m: float = 10.0
    drift_m_s: float = 1.0
    compass_drift_rad_s: float = math.radians(0.4)
    attitude_step_hz: float = 3e-4
    doubted_step_hz: float = 0.1
    """More, while the picture does not fit."""
    steps_from_doubt: float = 0.2
    """With less doubt than this, steps are tried only when a measurement is surprising."""
    heading_step_rad: float = math.radians(3)
    tilt_step_rad: float = math.radians(1.5)
    clock_step_s: float = 0.3
    """The camera is knocked, or its clock is set."""


FAULTS = FaultModel()


@dataclass(frozen=True)
class Branches:
    source: np.ndarray
    target: np.ndarray
    probability: np.ndarray
    transition: np.ndarray | None
    """Of the core states."""
    added: np.ndarray
    """The covariance that each adds to the core states."""


def _into(hypothesis: Hypothesis) -> np.ndarray:
    """Clears the errors that the hypothesis does not have."""
    kept = np.ones(state.CORE)
    kept[state.HEADING_RATE] = hypothesis is Hypothesis.COMPASS_DRIFT
    kept[state.GNSS_DRIFT] = hypothesis is Hypothesis.GNSS_DRIFT
    kept[state.GNSS_OFFSET] = hypothesis in (Hypothesis.GNSS_OFFSET, Hypothesis.GNSS_DRIFT)
    return np.diag(kept)


def _variance(*parts: tuple[int | slice, float]) -> np.ndarray:
    added = np.zeros(state.CORE)
    for where, deviation in parts:
        added[where] = deviation**2
    return np.diag(added)


def _manoeuvre() -> np.ndarray:
    """It shows in the fixes only once it has moved the vessel, so it is taken to have begun a little earlier."""
    effect = np.zeros((state.CORE, 2))
    effect[state.VELOCITY] = np.eye(2) * FAULTS.manoeuvre_m_s
    effect[state.POSITION] = effect[state.VELOCITY] * FAULTS.manoeuvre_age_s
    return effect @ effect.T


def _table() -> tuple[Branches, np.ndarray]:
    """With rates for probabilities; and which states of which branch jump by as much as the fix has."""
    nominal, offset, drift, frozen, compass, manoeuvre = Hypothesis
    relocate = _into(nominal)
    relocate[state.POSITION, state.GNSS_OFFSET] = relocate[state.VELOCITY, state.GNSS_DRIFT] = np.eye(2)
    nothing = _variance()
    fix_jumps, vessel_jumps = _variance((state.GNSS_OFFSET, 1)), _variance((state.POSITION, 1))
    drifting = _variance((state.GNSS_DRIFT, FAULTS.drift_m_s))
    swinging = _variance((state.HEADING_RATE, FAULTS.compass_drift_rad_s))
    rows = [(each, each, 0.0, _into(each), nothing, nothing) for each in Hypothesis]
    for each in Hypothesis:
        lively = manoeuvre if each is nominal else each
        rows += [
            (each, lively, FAULTS.manoeuvre_hz, _into(each), _manoeuvre(), nothing),
            (each, each, FAULTS.multipath_hz, _into(each), _variance((state.GNSS_NOISE, FAULTS.multipath_m)), nothing),
            (each, offset, FAULTS.onset_hz, _into(offset), nothing, fix_jumps),
        ]
    rows += [(each, drift, FAULTS.onset_hz, _into(drift), drifting, nothing) for each in (nominal, offset, drift)]
    rows += [(each, compass, FAULTS.onset_hz, _into(compass), swinging, nothing) for each in (nominal, compass)]
    rows += [(each, frozen, FAULTS.onset_hz, _into(frozen), nothing, nothing) for each in (nominal, offset, manoeuvre)]
    rows += [
        (each, nominal, FAULTS.recovery_hz, _into(nominal), nothing, nothing)
        for each in (offset, drift, frozen, compass)
    ]
    rows += [(each, nominal, FAULTS.unseen_recovery_hz, relocate, nothing, nothing) for each in (offset, drift)]
    rows.append((manoeuvre, nominal, FAULTS.steadying_hz, _into(nominal), nothing, nothing))
    rows.append((drift, offset, FAULTS.recovery_hz, _into(offset), nothing, nothing))
    rows.append((frozen, nominal, FAULTS.recovery_hz / 10, _into(nominal), nothing, vessel_jumps))
    rows.append((nominal, nominal, FAULTS.recovery_hz, _into(nominal), nothing, vessel_jumps))
    *columns, jumps = map(np.array, zip(*rows, strict=True))
    return Branches(*columns), jumps


_RATES, _JUMPS = _table()
_STAYS = np.arange(len(Hypothesis))
_FIRST_FIX_WAS_WRONG = -1
_LONGEST_STEP_S = 3.0
"""Rates are taken for probabilities, which holds only for so long."""


def before_a_fix(elapsed_s: float, jump_m: np.ndarray, doubt: float) -> Branches:
    """`jump_m` is the fix's innovation under each hypothesis, and `doubt` the chance that none of them was right.

    A jump is given the variance of its own size, which makes all sizes equally likely on a log scale.
    """
    probability = _RATES.probability * min(elapsed_s, _LONGEST_STEP_S)
    probability[_FIRST_FIX_WAS_WRONG] *= doubt
    probability[_STAYS] = 1 - np.bincount(_RATES.source, probability)
    jump_m2 = np.maximum(jump_m**2 / 2, FAULTS.least_jump_m**2)[_RATES.source, None, None]
    return Branches(_RATES.source, _RATES.target, probability, _RATES.transition, _RATES.added + _JUMPS * jump_m2)


def before_a_frame(elapsed_s: float, with_steps: bool, doubt: float) -> Branches:
    """For every filter: nothing happens, the heading steps, or the camera's tilt or clock does."""
    steps = [
        _variance((state.HEADING, FAULTS.heading_step_rad)),
        _variance((state.PITCH, FAULTS.tilt_step_rad), (state.ROLL, FAULTS.tilt_step_rad)),
        _variance((state.CLOCK, FAULTS.clock_step_s)),
    ]
    added = np.array([_variance(), *steps] if with_steps else [_variance()])
    probability = np.full(
        len(added), (FAULTS.attitude_step_hz + FAULTS.doubted_step_hz * doubt**2) * min(elapsed_s, 2.0)
    )
    probability[0] = 1 - probability[1:].sum()
    filters, events = np.divmod(np.arange((MONITOR + 1) * len(added)), len(added))
    return Branches(filters, filters, probability[events], None, added[events])


def follow(branches: Branches, mean: np.ndarray, covariance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each branch's own mean and covariance, from those of the filters."""
    mean, covariance = mean[branches.source], covariance[branches.source]
    core = slice(state.CORE)
    if branches.transition is not None:
        mean[:, core] = kalman.apply(branches.transition, mean[:, core])
        covariance[:, core] = branches.transition @ covariance[:, core]
        covariance[:, :, core] = covariance[:, :, core] @ kalman.transpose(branches.transition)
    covariance[:, core, core] += branches.added
    return mean, covariance
