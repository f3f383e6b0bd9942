"""Watching each input for silence, bad values and stray clocks."""

import zlib
from dataclasses import dataclass

import numpy as np

from vision_chart_assoc.diagnostics.findings import Fault, Finding
from vision_chart_assoc.sensors.roles import Role

SILENCE_S, CLOCKS_APART_S = 2.0, 2.0
_FROZEN_S, _REMEMBERED_S = 1.5, 1.5


@dataclass
class _Input:
    arrived_s: float
    lag_s: float = 0.0
    """Arrival less stamp."""
    unstamped: bool = False
    fault: Finding | None = None
    fault_s: float = 0.0
    recovered: bool = True


class Health:
    """All times are on the receiver's clock, which stands still while a bag is paused."""

    def __init__(self) -> None:
        self._inputs: dict[Role, _Input] = {}
        self._picture = (0, 0.0)
        self._picture_since_s = self._stamp_since_s = 0.0

    def arrived(self, role: Role, now_s: float, stamp_s: float | None) -> float:
        """Returns the stamp to use. Where there is none, it is the arrival, put on the clock of the other sensors."""
        seen = self._inputs.setdefault(role, _Input(now_s))
        seen.arrived_s, seen.unstamped, seen.recovered = now_s, stamp_s is None, True
        if stamp_s is None:
            lag_s = next((each.lag_s for each in self._inputs.values() if not each.unstamped and each.lag_s), 0.0)
            stamp_s = now_s - (lag_s if abs(lag_s) > CLOCKS_APART_S else 0.0)
        seen.lag_s = now_s - stamp_s
        return stamp_s

    def rejected(self, finding: Finding, now_s: float) -> None:
        assert finding.role
        seen = self._inputs.setdefault(finding.role, _Input(now_s))
        seen.fault, seen.fault_s, seen.recovered = finding, now_s, False

    def rejection(self, role: Role) -> Finding | None:
        """Why the last message on `role` was refused, if it was."""
        seen = self._inputs.get(role)
        return seen.fault if seen and not seen.recovered else None

    def saw_picture(self, image: np.ndarray, stamp_s: float, now_s: float) -> None:
        # Sensor noise changes some of these pixels in any live picture.
        checksum = zlib.crc32(np.ascontiguousarray(image[:: max(1, len(image) // 24)]).data)
        if checksum != self._picture[0] or now_s < self._picture_since_s:
            self._picture_since_s = now_s
        if stamp_s != self._picture[1] or now_s < self._stamp_since_s:
            self._stamp_since_s = now_s
        self._picture = checksum, stamp_s

    def picture_age_s(self) -> float:
        """For how long frames have been arriving with the same picture in them."""
        return self._inputs[Role.IMAGE].arrived_s - self._picture_since_s

    def clocks_apart(self, role: Role) -> Finding | None:
        seen, camera = self._inputs.get(role), self._inputs.get(Role.IMAGE)
        if not seen or not camera or abs(apart_s := camera.lag_s - seen.lag_s) <= CLOCKS_APART_S:
            return None
        return Finding(
            Fault.CLOCKS,
            role,
            f"its stamps are {abs(apart_s):.1f} s {'ahead of' if apart_s > 0 else 'behind'} the camera's",
        )

    def finding(self, role: Role, now_s: float, latched: bool = False) -> Finding | None:
        """The worst thing wrong with one input. A `latched` one need only arrive once."""
        if (seen := self._inputs.get(role)) is None:
            return Finding(Fault.MISSING, role, "nothing has arrived")
        if not latched and (silent_s := now_s - seen.arrived_s) > SILENCE_S:
            return Finding(Fault.STALE, role, f"nothing has arrived for {silent_s:.0f} s")
        if seen.fault and (not seen.recovered or 0 <= now_s - seen.fault_s < _REMEMBERED_S):
            return seen.fault
        if (
            role is Role.IMAGE
            and (same_s := seen.arrived_s - min(self._picture_since_s, self._stamp_since_s)) > _FROZEN_S
        ):
            what = "picture" if self.picture_age_s() > _FROZEN_S else "stamp"
            return Finding(Fault.FROZEN, role, f"the {what} has not changed for {same_s:.0f} s")
        if latched:
            return None
        if seen.unstamped and role is not Role.HEADING:
            return Finding(Fault.UNSTAMPED, role, "its stamps are zero")
        return self.clocks_apart(role)
