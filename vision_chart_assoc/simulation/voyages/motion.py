"""A vessel that follows a route, rolling and pitching, and what its sensors make of that."""

import math

import numpy as np

from vision_chart_assoc.geometry.attitude import Attitude, wrap
from vision_chart_assoc.simulation.random_generator import RandomGenerator

_STEP_S = 0.1
_TURN_RATE_RAD_S = math.radians(5)
_ARRIVED_M = 45
_FIRST_TURN_S = (35, 60)
_TURN_EVERY_S = 180
_TURN_S = 14
_TURN_RAD = math.radians(70)


class Wobble:
    """A smooth random signal with a given standard deviation, made of periods in a given range."""

    def __init__(self, rng: RandomGenerator, deviation: float, periods_s: tuple[float, float]) -> None:
        self._terms = [(math.tau / rng.log_uniform(*periods_s), rng.uniform(0, math.tau)) for _ in range(4)]
        self._amplitude = deviation * math.sqrt(2 / len(self._terms))

    def __call__(self, time_s: float) -> float:
        return self._amplitude * sum(math.sin(rate * time_s + phase) for rate, phase in self._terms)


class Motion:
    """Positions are metres east and north of the route's first point."""

    def __init__(
        self, rng: RandomGenerator, route: np.ndarray, speed_m_s: float, seconds: float, error_share: float
    ) -> None:
        self._error_share = error_share
        self.heel_rad = 0.0
        self._times = np.arange(0, seconds + 2, _STEP_S)
        self._east_m, self._north_m, self._heading_rad = _steer(route, speed_m_s, self._turns_away(rng))
        self.roll_sd_rad = math.radians(rng.uniform(1.5, 3.5))
        self._roll = Wobble(rng, self.roll_sd_rad, (3.5, 7))
        self._pitch = Wobble(rng, math.radians(rng.uniform(0.6, 1.5)), (2.5, 5))
        self._yaw = Wobble(rng, math.radians(1.0), (6, 20))
        self.heave_m = Wobble(rng, 0.12 * error_share, (3, 7))
        self._tilt_errors = [Wobble(rng, math.radians(0.25), (20, 200)) for _ in range(2)]
        self._compass_drift = Wobble(rng, math.radians(0.5), (30, 300))
        self._deviation_phase = rng.uniform(0, math.tau)
        self._fix_errors = [Wobble(rng, 2.1, (60, 900)) for _ in range(2)]
        self._noise_rng = RandomGenerator(rng.getrandbits(32))

    def place(self, time_s: float) -> np.ndarray:
        return np.array([np.interp(time_s, self._times, values) for values in (self._east_m, self._north_m)])

    def attitude(self, time_s: float) -> Attitude:
        heading_rad = float(np.interp(time_s, self._times, self._heading_rad)) + self._yaw(time_s)
        return Attitude(self.heel_rad + self._roll(time_s), self._pitch(time_s), heading_rad % math.tau)

    def measured_attitude(self, time_s: float) -> Attitude:
        true = self.attitude(time_s)
        noise_rad = math.radians(0.04) * self._error_share
        parts = zip((true.roll_rad, true.pitch_rad, true.heading_rad), self.drift(time_s, true), strict=True)
        return Attitude(*(part + drift + self._noise_rng.gauss(0, noise_rad) for part, drift in parts))

    def drift(self, time_s: float, true: Attitude) -> list[float]:
        """By how much roll, pitch and heading read high, apart from noise."""
        deviation_rad = math.radians(1.0) * math.sin(true.heading_rad + self._deviation_phase)
        errors = (*(error(time_s) for error in self._tilt_errors), deviation_rad + self._compass_drift(time_s))
        return [error * self._error_share for error in errors]

    def fix_error(self, time_s: float) -> np.ndarray:
        return (
            np.array([error(time_s) + self._noise_rng.gauss(0, 0.15) for error in self._fix_errors]) * self._error_share
        )

    def _turns_away(self, rng: RandomGenerator) -> np.ndarray:
        """For each step, how far off its course the helm holds the vessel."""
        turn, into_s = np.divmod(self._times - rng.uniform(*_FIRST_TURN_S), _TURN_EVERY_S)
        turning = (turn >= 0) & (into_s < _TURN_S)
        first_side = rng.choice([-1, 1])
        side = np.where(turn % 2 == 0, first_side, -first_side)
        return np.where(turning, side * _TURN_RAD, 0.0)


def _steer(route: np.ndarray, speed_m_s: float, away_rad: np.ndarray) -> np.ndarray:
    """Rows of east, north and an unwrapped heading. After the last waypoint the vessel holds its course."""
    place = route[0].copy()
    waypoint = 1
    rate = 0.0
    heading = math.atan2(*(route[1] - route[0]))
    track = np.empty((3, len(away_rad)))
    for step, away in enumerate(away_rad.tolist()):
        track[:, step] = (*place, heading)
        error = 0.0
        if waypoint < len(route):
            to_go = route[waypoint] - place
            error = float(wrap(math.atan2(*to_go) - heading))
            # One that is inside the turning circle would be circled for ever.
            reach_m = _ARRIVED_M if abs(error) < 1 else 2 * speed_m_s / _TURN_RATE_RAD_S
            if math.hypot(*to_go) < reach_m:
                waypoint += 1
        # A proportional helm, whose order the rate of turn follows with a time constant of 1 s.
        ordered_rate = min(max((error + away) * 0.3, -_TURN_RATE_RAD_S), _TURN_RATE_RAD_S)
        rate += (ordered_rate - rate) * _STEP_S
        heading += rate * _STEP_S
        place += (math.sin(heading) * speed_m_s * _STEP_S, math.cos(heading) * speed_m_s * _STEP_S)
    return track
