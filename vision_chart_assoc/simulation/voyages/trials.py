"""Sea trials: for each seed, a set of voyages that are healthy or have one fault."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from vision_chart_assoc.chart.mark import Mark
from vision_chart_assoc.simulation.voyages.faults import Faults
from vision_chart_assoc.simulation.voyages.voyage import Plan, Voyage
from vision_chart_assoc.simulation.voyages.voyage_bag import read_film, write_voyage
from vision_chart_assoc.util.errors import InputError

_log = logging.getLogger(__name__)
HEALTHY, LONG = "healthy", "healthy-long"
TRIALS = (
    HEALTHY,
    "heading-bias=5",
    "clock-offset=0.2",
    "gnss-offset=60",
    "gnss-offset=130",
    "missing-mark=1",
    "boat-on-station=1",
    "off-station=60",
    "uncharted-mark=1",
    "fog=300",
    LONG,
)
_SECONDS, _LONG_SECONDS, _RATE_HZ = 75, 465, 2
_OF_SENSORS = ("heading-bias", "clock-offset", "gnss-offset")
"""These leave the frames as they are on the healthy voyage."""


def trial_voyages(
    folder: Path, seed: int, chart: Sequence[Mark], names: Sequence[str] = TRIALS
) -> Iterator[tuple[str, Voyage, Path]]:
    """Each with its name and its bag, which is rendered unless it is there already."""
    plan = Plan(_SECONDS, seed, _RATE_HZ)
    for name in names:
        if name == LONG:  # On another day, so that no time is counted twice.
            own = replace(plan, seconds=_LONG_SECONDS, seed=seed + 1_000_000)
        else:
            own = replace(plan, faults=Faults.parse([name] * (name != HEALTHY)))
        try:
            voyage = Voyage(own, chart)
        except InputError as error:
            _log.warning("Seed %d has no trial %s. %s", seed, name, error)
            continue
        if not (bag := folder / str(seed) / name).exists():
            healthy = bag.with_name(HEALTHY)
            write_voyage(voyage, bag, read_film(healthy) if name.startswith(_OF_SENSORS) and healthy.exists() else None)
        yield name, voyage, bag
