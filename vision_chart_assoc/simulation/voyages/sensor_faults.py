"""What the faults that act on finished messages add to each sensor's reading, at any time of a voyage."""

import math

import numpy as np

from vision_chart_assoc.geometry.geodesy import turn_to_east_north
from vision_chart_assoc.simulation.random_generator import RandomGenerator
from vision_chart_assoc.simulation.voyages.faults import Faults
from vision_chart_assoc.simulation.voyages.motion import Wobble

_WANDER_PERIODS_S = (60, 900)


class SensorFaults:
    def __init__(self, faults: Faults, seed: int, first_course_rad: float) -> None:
        self.faults = faults
        self.seed = seed
        self._direction = np.array(turn_to_east_north(1, 0, first_course_rad + math.radians(faults.gnss_direction)))
        # A generator of its own leaves the draws of the healthy voyage as they are.
        rng = RandomGenerator(f"{seed} gnss noise")
        self._wanders = [Wobble(rng, faults.gnss_noise, _WANDER_PERIODS_S) for _ in range(2)]

    def gnss_shift(self, time_s: float) -> np.ndarray:
        """Metres east and north."""
        if not self.faults.active_at(time_s):
            return np.zeros(2)
        shift_m = self.faults.gnss_jump + self.faults.gnss_drift * (time_s - self.faults.onset)
        return self._direction * shift_m + np.array([wander(time_s) for wander in self._wanders])

    def stated_gnss_sigma_m(self, time_s: float) -> float:
        """Zero if the receiver states none."""
        return self.faults.gnss_noise if self.faults.active_at(time_s) else 0.0

    def compass_rad(self, time_s: float) -> float:
        if not self.faults.active_at(time_s):
            return 0.0
        return math.radians(self.faults.compass_step + self.faults.compass_drift * (time_s - self.faults.onset))

    def tilt_rad(self, time_s: float) -> float:
        return math.radians(self.faults.tilt_step) if self.faults.active_at(time_s) else 0.0

    def stamp_shift_s(self, time_s: float) -> float:
        step_s = self.faults.clock_step if self.faults.active_at(time_s) else 0.0
        return self.faults.stamps_ahead + step_s
