"""What can be made to go wrong on a simulated voyage. `vca simulate --help` is made from this, so it imports little."""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from typing import Any

from vision_chart_assoc.util.errors import InputError

CONDITIONS = {"day": 68, "dusk": 4, "back-light": 5, "fog": 6, "rain": 5, "rough": 7, "night": 5}
"""The weathers, with how often each is trained on."""


def _fault(unit: str, low: float, high: float) -> Any:
    return field(default=0, metadata={"unit": unit, "limits": (low, high)})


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

    @classmethod
    def parse(cls, texts: Iterable[str]) -> "Faults":
        known = {each.name.replace("_", "-"): each for each in fields(cls)}
        values = {}
        for text in texts:
            name, _, value = (part.strip() for part in text.partition("="))
            if name not in known:
                raise InputError(f"There is no fault {name!r}. Give NAME=VALUE for any of: {cls.described()}.")
            fault = known[name]
            low, high = fault.metadata["limits"]
            try:
                number: Any = int(value) if fault.type is int else float(value)
            except ValueError:
                number = float("nan")
            if fault.name in values or not low <= number <= high:
                raise InputError(f"Give {name} once, as {name}=VALUE ({fault.metadata['unit']}) from {low} to {high}.")
            values[fault.name] = number
        return cls(**values)

    @classmethod
    def described(cls) -> str:
        return ", ".join(f"{each.name.replace('_', '-')} ({each.metadata['unit']})" for each in fields(cls))
