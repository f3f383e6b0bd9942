"""What a navigation log says at one time, whatever its format."""

import math
from dataclasses import dataclass, field

AXES = ("roll", "pitch")


@dataclass(slots=True)
class LogEntry:
    """Angles are in degrees.

    Roll is positive starboard side down and pitch positive bow *up*, as marine instruments have them.
    """

    time_s: float = math.nan
    position: tuple[float, float] | None = None
    heading: float | None = None
    is_magnetic: bool = False
    """Of the heading."""
    tilt: dict[str, float] = field(default_factory=dict)
    """By axis."""
    ais: str = ""

    @property
    def is_empty(self) -> bool:
        return self.heading is None and not (self.position or self.tilt or self.ais)


@dataclass
class Log:
    entries: list[LogEntry]
    has_times_of_day: bool = False
    """The log has no dates, and its times count from the midnight before it began."""
