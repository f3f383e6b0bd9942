"""What can be made to go wrong on a simulated voyage. `vca simulate --help` is made from this, so it imports little."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from typing import Any

from vision_chart_assoc.util.errors import InputError

CONDITIONS = {"day": 68, "dusk": 4, "back-light": 5, "fog": 6, "rain": 5, "rough": 7, "night": 5}
"""The weathers, with how often each is trained on."""


def _fault(unit: str, low: float, high: float, default: float = 0) -> Any:
    return field(default=default, metadata={"unit": unit, "limits": (low, high)})


def _switch() -> Any:
    return _fault("no value", 0, 1)


@dataclass(frozen=True)
class Faults:
    heading_bias: float = _fault("degrees", -30, 30)
    clock_offset: float = _fault("s", -1, 1)
    """By which the camera's stamps are late."""
    gnss_offset: float = _fault("m", 0, 2000)
    """Ahead along the first course, where one pair of a channel's marks is most like the next."""
    missing_mark: int = _fault("count", 0, 100)
    boat_on_station: int = _fault("count", 0, 100)
    """Missing marks, each with a boat moored in its place."""
    off_station: float = _fault("m", 0, 1000)
    uncharted_mark: int = _fault("count", 0, 100)
    fog: float = _fault("visibility, m", 10, 100_000)
    lens_error: float = _fault("percent", -40, 40)
    """Of the field of view in the vessel's config. With it, there is no CameraInfo."""
    mount_error: float = _fault("degrees", -15, 15)
    """Of each of the camera's angles in the vessel's config."""
    slow_sensors: int = _switch()
    """Fixes at 1 Hz, and a separate compass that gives whole degrees at 1 Hz."""
    stamps_ahead: float = _fault("s", -86_400, 86_400)
    """Added to the camera's stamps. Unlike with `clock_offset`, the frames arrive when they did."""

    onset: float = _fault("s", 0, 86_400, default=20)
    until: float = _fault("s", 0, math.inf, default=math.inf)
    """The faults above last the whole voyage, and those below from `onset` until this."""
    compass_step: float = _fault("degrees", -360, 360)
    compass_drift: float = _fault("degrees/s", -360, 360)
    gnss_jump: float = _fault("m", -1_000_000, 1_000_000)
    gnss_drift: float = _fault("m/s", -1000, 1000)
    gnss_direction: float = _fault("degrees", -360, 360, default=45)
    """Of the jump and the drift, clockwise from the first course."""
    gnss_frozen: int = _switch()
    gnss_lost: int = _switch()
    gnss_noise: float = _fault("m", 0, 100_000)
    """The standard deviation, east and north, of a slowly wandering error that the receiver states."""
    clock_step: float = _fault("s", -86_400, 86_400)
    """As `stamps_ahead`."""
    tilt_step: float = _fault("degrees", -90, 90)
    """Added to both pitch and roll."""
    lens_covered: int = _switch()
    mirrored: int = _switch()

    def active_at(self, time_s: float) -> bool:
        return self.onset <= time_s < self.until

    @classmethod
    def parse(cls, texts: Iterable[str]) -> "Faults":
        known = {each.name.replace("_", "-"): each for each in fields(cls)}
        values = {}
        for text in texts:
            name, equals, value = (part.strip() for part in text.partition("="))
            if name not in known:
                raise InputError(f"There is no fault {name!r}. Give NAME=VALUE for any of: {cls.described()}.")
            fault = known[name]
            low, high = fault.metadata["limits"]
            is_switch = fault.type is int and high == 1
            if is_switch and not equals:
                value = "1"
            try:
                number: Any = int(value) if fault.type is int else float(value)
            except ValueError:
                number = float("nan")
            if fault.name in values or not low <= number <= high:
                form = f"as {name}=VALUE ({fault.metadata['unit']}) from {low} to {high}"
                raise InputError(f"Give {name} once, {'with no value' if is_switch else form}.")
            values[fault.name] = number
        faults = cls(**values)
        if faults.until <= faults.onset:
            raise InputError(f"until={faults.until:g} must be after the onset, which is at {faults.onset:g} s.")
        return faults

    @classmethod
    def described(cls) -> str:
        return ", ".join(f"{each.name.replace('_', '-')} ({each.metadata['unit']})" for each in fields(cls))
