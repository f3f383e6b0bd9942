"""What a navigation log says at one time, whatever its format."""

import datetime
import math
import re
from dataclasses import dataclass, field

from vision_chart_assoc.util.errors import InputError


@dataclass
class LogEntry:
    """Angles are in degrees, and the heading is true.

    Roll is positive starboard side down and pitch positive bow *up*, as marine instruments have them.
    """

    time_s: float = math.nan
    position: tuple[float, float] | None = None
    heading: float | None = None
    tilt: dict[str, float] = field(default_factory=dict)
    ais: str = ""


def parse_time(text: str, place: str) -> float:
    """Seconds, or an ISO date and time, which is UTC unless it says otherwise."""
    try:
        if re.fullmatch(r"-?\d+([.,]\d*)?", text.strip()):
            return float(text.replace(",", "."))
        # Python 3.10 takes neither a Z nor a fraction of any length.
        plain = re.sub(r"[.,](\d+)", lambda found: f".{found[1]:0<6.6}", text.strip().replace("Z", "+00:00"))
        time = datetime.datetime.fromisoformat(plain)
    except ValueError:
        raise InputError(
            f"{place}: {text[:40]!r} is neither seconds nor a time such as 2026-06-30T14:05:09.25Z."
        ) from None
    return time.replace(tzinfo=time.tzinfo or datetime.timezone.utc).timestamp()
