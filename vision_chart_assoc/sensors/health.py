"""Monitoring each input for silence, bad values and stray clocks."""

import zlib
from dataclasses import dataclass

import numpy as np

from vision_chart_assoc.diagnostics.findings import Fault, Finding
from vision_chart_assoc.sensors.roles import Role

SILENCE_S = 2.0
CLOCKS_APART_S = 2.0
_FROZEN_S = 1.5
_REMEMBERED_S = 1.5
"""A fault is still reported for this long after a good message, so that an intermittent one shows."""
_CHECKSUM_ROWS = 24
_CLOCK_TICK_S = 0.15
"""A simulated clock moves in steps, so an arrival can seem this early."""


@dataclass
class _Input:
    arrived_s: float
    lag_s: float = 0.0
    """Arrival less stamp."""
    unstamped: bool = False
    fault: Finding | None = None
    fault_s: float = 0.0
    recovered: bool = True
    """A message has arrived since the one that had the fault."""


@dataclass
class _Repeating:
    """The latest of a series of values, and when it first arrived."""

    value: float = 0
    since_s: float = 0.0

    def update(self, value: float, now_s: float) -> None:
        if value != self.value or now_s < self.since_s:
            self.value = value
            self.since_s = now_s


class Health:
    """All times are on the receiver's clock, which stands still while a bag is paused."""

    def __init__(self) -> None:
        self._inputs: dict[Role, _Input] = {}
        self._picture_checksum = _Repeating()
        self._picture_stamp = _Repeating()

    def arrived(self, role: Role, now_s: float, stamp_s: float | None) -> float:
        """Returns the stamp to use. Where there is none, it is the arrival, put on the clock of the other sensors."""
        state = self._inputs.setdefault(role, _Input(now_s))
        state.arrived_s = now_s
        state.unstamped = stamp_s is None
        state.recovered = True
        if stamp_s is None:
            stamp_s = now_s - self._sensor_clock_lag_s()
        state.lag_s = now_s - stamp_s
        return stamp_s

    def rejected(self, finding: Finding, now_s: float) -> None:
        assert finding.role
        state = self._inputs.setdefault(finding.role, _Input(now_s))
        state.fault = finding
        state.fault_s = now_s
        state.recovered = False

    def rejection(self, role: Role) -> Finding | None:
        """Why the last message on `role` was refused, if it was."""
        state = self._inputs.get(role)
        return state.fault if state and not state.recovered else None

    def saw_picture(self, samples: np.ndarray, stamp_s: float, now_s: float) -> None:
        # Sensor noise changes some of these pixels in any live picture.
        rows = np.ascontiguousarray(samples[:: max(1, len(samples) // _CHECKSUM_ROWS)])
        self._picture_checksum.update(zlib.crc32(rows.data), now_s)
        self._picture_stamp.update(stamp_s, now_s)

    def picture_age_s(self) -> float:
        """For how long frames have been arriving with the same picture in them."""
        return self._inputs[Role.IMAGE].arrived_s - self._picture_checksum.since_s

    def stamp_ahead_s(self) -> float:
        """By how much the last frame's stamp is ahead of its own arrival, as no frame's can be; or zero.

        If the IMU's stamps are ahead too, that much is the receiver's own clock being slow.
        """
        imu = self._inputs.get(Role.IMU)
        ahead_s = min(imu.lag_s, 0.0) - self._inputs[Role.IMAGE].lag_s if imu else 0.0
        return ahead_s if _CLOCK_TICK_S < ahead_s <= CLOCKS_APART_S else 0.0

    def clocks_apart(self, role: Role) -> Finding | None:
        if role not in self._inputs or Role.IMAGE not in self._inputs:
            return None
        ahead_s = self._inputs[Role.IMAGE].lag_s - self._inputs[role].lag_s
        if abs(ahead_s) <= CLOCKS_APART_S:
            return None
        side = "ahead of" if ahead_s > 0 else "behind"
        return Finding(Fault.CLOCKS, role, f"its stamps are {abs(ahead_s):.1f} s {side} the camera's")

    def finding(self, role: Role, now_s: float, latched: bool = False) -> Finding | None:
        """The worst thing wrong with one input. A `latched` one need only arrive once."""
        state = self._inputs.get(role)
        if state is None:
            return Finding(Fault.MISSING, role, "nothing has arrived")
        silent_s = now_s - state.arrived_s
        if not latched and silent_s > SILENCE_S:
            return Finding(Fault.STALE, role, f"nothing has arrived for {silent_s:.0f} s")
        if state.fault and (not state.recovered or 0 <= now_s - state.fault_s < _REMEMBERED_S):
            return state.fault
        frozen = self._frozen_camera() if role is Role.IMAGE else None
        if frozen or latched:
            return frozen
        if state.unstamped and role is not Role.HEADING:  # A Float64 heading has no stamp to give.
            return Finding(Fault.UNSTAMPED, role, "its stamps are zero")
        return self.clocks_apart(role)

    def _sensor_clock_lag_s(self) -> float:
        """How far the stamped sensors' clock is behind the receiver's. Zero if that is no more than latency."""
        lag_s = next((each.lag_s for each in self._inputs.values() if not each.unstamped and each.lag_s), 0.0)
        return lag_s if abs(lag_s) > CLOCKS_APART_S else 0.0

    def _frozen_camera(self) -> Finding | None:
        picture_age_s = self.picture_age_s()
        stamp_age_s = self._inputs[Role.IMAGE].arrived_s - self._picture_stamp.since_s
        age_s = max(picture_age_s, stamp_age_s)
        if age_s <= _FROZEN_S:
            return None
        what = "picture" if picture_age_s > _FROZEN_S else "stamp"
        return Finding(Fault.FROZEN, Role.IMAGE, f"the {what} has not changed for {age_s:.0f} s")
