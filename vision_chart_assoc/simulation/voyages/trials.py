"""Sea trials: for each seed, a set of voyages that are healthy or have faults."""

import math
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from vision_chart_assoc.chart.mark import Mark
from vision_chart_assoc.simulation.voyages.faults import Faults
from vision_chart_assoc.simulation.voyages.voyage import Plan, Voyage
from vision_chart_assoc.util.errors import InputError

HEALTHY = "healthy"
LONG = "healthy-long"
UNTRACKED = "untracked"
OUTAGE = "outage"
TRIALS = (
    HEALTHY,
    "heading-bias=5",
    "clock-offset=0.2",
    "gnss-offset=60",
    "gnss-offset=130",
    "compass-step=-28",
    "compass-step=6",
    "compass-drift=0.2",
    "gnss-jump=600",
    "gnss-jump=-40",
    "gnss-drift=1",
    "gnss-drift=-0.7,gnss-direction=0",
    "gnss-frozen",
    "gnss-noise=40",
    "slow-sensors",
    "stamps-ahead=0.55",
    "clock-step=-0.4",
    "tilt-step=2",
    "lens-covered",
    "mirrored",
    "missing-mark=1",
    "boat-on-station=1",
    "off-station=60",
    "uncharted-mark=1",
    "fog=300",
    LONG,
    OUTAGE,
)
OUTAGE_FROM_S = 30
OUTAGE_UNTIL_S = 330
_SECONDS = 75
_LONG_SEED_OFFSET = 1_000_000
"""The long voyage is on another day, so that no time is counted twice."""
_WORDS = (HEALTHY, LONG, UNTRACKED, OUTAGE)
_RENDERED = ("missing_mark", "boat_on_station", "off_station", "uncharted_mark", "fog", "lens_error", "mount_error")
"""These faults change the scene or the vessel's config, so they need a bag of their own."""


@dataclass(frozen=True)
class Trial:
    name: str
    seed: int
    plan: Plan
    chart: Sequence[Mark] = field(default=(), repr=False)
    tracked: bool = True
    end_s: float = math.inf
    """Later messages are not played."""

    @classmethod
    def named(
        cls, name: str, seed: int, chart: Sequence[Mark] = (), rate_hz: float = 2.0, long_s: float = 750.0
    ) -> "Trial":
        """A name is any of healthy, healthy-long, untracked, outage and the faults, joined by commas."""
        parts = [part.strip() for part in name.split(",")]
        texts = [part for part in parts if part not in _WORDS]
        if OUTAGE in parts:
            texts += ["gnss-lost", f"onset={OUTAGE_FROM_S}"]
        try:
            plan = Plan(_SECONDS, seed, rate_hz, faults=Faults.parse(texts))
        except InputError as error:
            raise InputError(f"There is no trial {name}. A trial is {', '.join(_WORDS)} or faults. {error}") from error
        if LONG in parts or OUTAGE in parts:
            plan = replace(plan, seconds=long_s, seed=seed + _LONG_SEED_OFFSET)
        return cls(name, seed, plan, chart, UNTRACKED not in parts, OUTAGE_UNTIL_S if OUTAGE in parts else math.inf)

    def voyage(self) -> Voyage:
        """Raises InputError if the voyage passes too few marks for its faults."""
        return Voyage(self.plan, self.chart)

    def as_rendered(self) -> "Trial":
        """With only the faults that are in its bag. The others are applied while the bag is played."""
        return replace(self, plan=replace(self.plan, faults=Faults(**self._rendered_faults())))

    def bag(self, folder: Path) -> Path:
        parts = [f"{name.replace('_', '-')}={value:g}" for name, value in self._rendered_faults().items()]
        if self.plan.seed != self.seed:
            parts.insert(0, LONG)
        # The same seed among other marks is another voyage.
        marks = repr([(mark.id, mark.position) for mark in self.chart]).encode()
        place = f"{self.seed}-{zlib.crc32(marks):08x}" if self.chart else str(self.seed)
        return folder / place / (",".join(parts) or HEALTHY)

    def _rendered_faults(self) -> dict:
        return {name: value for name, value in vars(self.plan.faults).items() if name in _RENDERED and value}


def plan_trials(
    names: Sequence[str], seeds: Sequence[int], charts: Sequence[Sequence[Mark]], rate_hz: float, long_s: float
) -> list[Trial]:
    """Odd seeds sail the charts in turn, and the others the built-in channel."""
    trials = []
    for seed in seeds:
        chart = charts[seed // 2 % len(charts)] if charts and seed % 2 else ()
        for name in dict.fromkeys(names):
            # Only the built-in channel is sure to be marked for the whole of an outage.
            if not (chart and name == OUTAGE):
                trials.append(Trial.named(name, seed, chart, rate_hz, long_s))
    return trials
