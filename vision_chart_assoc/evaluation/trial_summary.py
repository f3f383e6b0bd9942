"""The counts that one sea trial comes to. They are small, and can be pickled."""

from collections import Counter
from dataclasses import dataclass, field

from vision_chart_assoc.evaluation.metrics import MatchCounts
from vision_chart_assoc.evaluation.reliability import Reliability
from vision_chart_assoc.evaluation.tracking_metrics import TrackCounts
from vision_chart_assoc.simulation.voyages.faults import Faults

LARGER_PX = 10
MARK_POSITION = "mark position"


@dataclass
class Verdicts:
    """Of the position check, and the findings about sensors. Each is known by the name of its Agreement or Fault."""

    agreeing_frames: int = 0
    falsely_agreeing_frames: int = 0
    """Those that come too long after a fault passed its limit."""
    false: Counter[str] = field(default_factory=Counter)
    """An unbroken run of frames counts once."""
    due_s: dict[str, float] = field(default_factory=dict)
    """When each was first called for."""
    given_s: dict[str, float] = field(default_factory=dict)
    """When each was first given, and not falsely."""
    warned: bool = False
    """Whether the position check ever disagreed, rightly or not."""


@dataclass
class Stretch:
    """The frames of the time that an outage lasts, whether this voyage has one or not."""

    frames: int = 0
    names: MatchCounts = field(default_factory=MatchCounts)
    larger_names: MatchCounts = field(default_factory=MatchCounts)
    fix_errors_m: list[float] = field(default_factory=list)
    """One for each frame with a visual fix."""
    fixes_in_region: int = 0


@dataclass
class Coverage:
    """Of the 95% intervals that were published."""

    published: int = 0
    held: int = 0
    last_held: bool = False

    def add(self, held: bool) -> None:
        self.published += 1
        self.held += held
        self.last_held = held


@dataclass
class Summary:
    trial: str
    seed: int
    """The plan's."""
    faults: Faults
    frames: int = 0
    seconds: float = 0.0
    names: MatchCounts = field(default_factory=MatchCounts)
    larger_names: MatchCounts = field(default_factory=MatchCounts)
    settled_names: MatchCounts = field(default_factory=MatchCounts)
    """From 15 s after two beacons were first visible."""
    tracks: TrackCounts | None = None
    larger_tracks: TrackCounts | None = None
    """Only for a voyage that is healthy or foggy."""
    reliability: Reliability = field(default_factory=Reliability)
    verdicts: Verdicts = field(default_factory=Verdicts)
    false_mark_alerts: Counter[str] = field(default_factory=Counter)
    """By the name of the Status."""
    mark_reported: bool | None = None
    """None if no mark is at fault."""
    mark_in_view: bool = False
    stretch: Stretch = field(default_factory=Stretch)
    coverage: dict[str, Coverage] = field(default_factory=dict)
    settled_heading_error_rad: float | None = None
    """Of the estimated bias, 15 s after two beacons were first visible."""
    last_clock_error_s: float | None = None
    """Of the estimated bias, if the vessel rolls by 3 degrees or more."""
    three_beacons_s: float | None = None
    """When three beacons were first visible at once, if the voyage went on for 30 s more."""

    @property
    def is_healthy(self) -> bool:
        """Fog is weather, not a fault."""
        return self.faults == Faults(fog=self.faults.fog)
