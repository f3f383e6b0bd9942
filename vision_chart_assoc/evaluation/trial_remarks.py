"""The lines under the tables of the sea trials: how well the biases were estimated, and how true the intervals are."""

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from vision_chart_assoc.evaluation.metrics import MatchCounts
from vision_chart_assoc.evaluation.trial_summary import MARK_POSITION, Summary
from vision_chart_assoc.evaluation.verdict_record import GNSS_WRONG
from vision_chart_assoc.simulation.voyages.trials import HEALTHY, LONG

ByTrial = Mapping[str, Sequence[Summary]]
"""One for each seed."""


def remarks(by_trial: ByTrial) -> Iterator[str]:
    for name, trial in by_trial.items():
        faults = trial[0].faults
        lines: list[str] = []
        if faults.heading_bias:
            lines += _of_heading(trial, by_trial.get(HEALTHY, ()))
        if faults.clock_offset:
            lines += _of_clock(trial)
        if faults.gnss_offset:
            lines.append(_of_gnss(trial))
        yield from (f"{name}: {line}" for line in lines)
    yield from _of_intervals(by_trial)


def _of_heading(trial: Sequence[Summary], healthy: Sequence[Summary]) -> Iterator[str]:
    errors_rad = [each.settled_heading_error_rad for each in trial if each.settled_heading_error_rad is not None]
    if errors_rad:
        yield f"15 s after two beacons were visible, {_within(np.degrees(errors_rad), 0.3, 'degrees')}"
    if healthy:
        yield f"F1 from then on is {_settled_f1(trial):.3f}, and {_settled_f1(healthy):.3f} with no bias"


def _settled_f1(trial: Sequence[Summary]) -> float:
    return sum((each.settled_names for each in trial), MatchCounts()).scores()["f1"]


def _of_clock(trial: Sequence[Summary]) -> Iterator[str]:
    errors_s = [each.last_clock_error_s for each in trial if each.last_clock_error_s is not None]
    if errors_s:
        yield f"rolling 3 degrees or more, {_within(1000 * np.array(errors_s), 30, 'ms')}"


def _of_gnss(trial: Sequence[Summary]) -> str:
    delays_s = [
        each.verdicts.given_s.get(GNSS_WRONG, math.inf) - each.three_beacons_s
        for each in trial
        if each.three_beacons_s is not None
    ]
    blamed = sum(GNSS_WRONG in each.verdicts.given_s for each in trial)
    return (
        f"warned within 30 s of three visible beacons on {sum(each <= 30 for each in delays_s)} of {len(delays_s)} "
        f"voyages; of all {len(trial)}, {blamed} blamed the GNSS and "
        f"{sum(each.verdicts.warned for each in trial)} gave some warning"
    )


def _of_intervals(by_trial: ByTrial) -> Iterator[str]:
    everything = [each for trial in by_trial.values() for each in trial]
    healthy = [each for name in (HEALTHY, LONG) for each in by_trial.get(name, ())]
    for name in dict.fromkeys(name for each in everything for name in each.coverage):
        voyages = everything if name == MARK_POSITION else healthy
        counts = [each.coverage[name] for each in voyages if each.coverage[name].published]
        if counts:
            share = sum(each.held for each in counts) / sum(each.published for each in counts)
            yield (
                f"95% intervals of {name}: held in {share:.0%} of all cases, "
                f"and at the end of {sum(each.last_held for each in counts)} of {len(counts)} voyages"
            )


def _within(errors: np.ndarray, limit: float, unit: str) -> str:
    return (
        f"within {limit} {unit} on {(errors <= limit).sum()} of {len(errors)} voyages; median {np.median(errors):.2g}"
    )
