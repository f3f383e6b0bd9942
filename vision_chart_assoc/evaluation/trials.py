"""Running the sea trials, and adding them up as a table."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from vision_chart_assoc.chart.mark import Mark
from vision_chart_assoc.configuration.schema import VesselConfig
from vision_chart_assoc.evaluation.metrics import MatchCounts
from vision_chart_assoc.evaluation.scoring import Scorer
from vision_chart_assoc.evaluation.tracking_metrics import TrackCounts
from vision_chart_assoc.evaluation.trial_record import LARGER_PX, TrialRecord
from vision_chart_assoc.pipeline import Pipeline
from vision_chart_assoc.recordings.playback import Playback
from vision_chart_assoc.results import Agreement
from vision_chart_assoc.simulation.voyages.trials import HEALTHY, LONG, trial_voyages
from vision_chart_assoc.simulation.voyages.voyage import Voyage
from vision_chart_assoc.util.parallel import in_parallel

UNTRACKED = "healthy, tracking off"
Records = Mapping[str, Sequence[TrialRecord]]
"""By trial, one for each seed."""


def run_trials(
    folder: Path, seeds: range, charts: Sequence[Sequence[Mark]], names: Sequence[str], config: VesselConfig
) -> Records:
    jobs = [
        (folder, seed, charts[seed // 2 % len(charts)] if charts and seed % 2 else (), names, config) for seed in seeds
    ]
    by_seed = in_parallel(_run_seed, jobs, "Sailing")
    return {
        name: [each[name] for each in by_seed if name in each]
        for name in {name: 0 for each in by_seed for name in each}
    }


def _run_seed(
    folder: Path, seed: int, chart: Sequence[Mark], names: Sequence[str], config: VesselConfig
) -> dict[str, TrialRecord]:
    records, config = {}, replace(config, threads=1)
    for name, voyage, bag in trial_voyages(folder, seed, chart, names):
        records[name] = _run(voyage, bag, config)
        if name == HEALTHY:
            records[UNTRACKED] = _run(voyage, bag, config.untracked)
    return records


def _run(voyage: Voyage, bag: Path, config: VesselConfig) -> TrialRecord:
    playback, record = Playback(bag, config), TrialRecord(voyage)
    for event, step, _ in playback.run(Pipeline(playback.config), with_truth=True):
        if event.truth:
            record.add(step.result, event.truth)
    record.finish()
    return record


def table(records: Records) -> Iterator[str]:
    yield (
        f"| Trial | Hours | Recall | F1 | Wrong names | HOTA | IDF1 | From {LARGER_PX} px: recall, F1, HOTA, IDF1 "
        "| Reported | False alerts |"
    )
    yield "| --- " * 10 + "|"
    for name, trial in records.items():
        (tally, small), (_, large) = (
            _pooled([getattr(each, part) for each in trial]) for part in ("everything", "larger")
        )
        faulted = [each for each in trial if each.voyage.world.faulted]
        reported = [any(map(each.is_true, each.alerts.values())) for each in faulted]
        in_view = [found for each, found in zip(faulted, reported, strict=True) if each.fault_was_in_view]
        cells = (
            name,
            f"{sum(each.voyage.plan.seconds for each in trial) / 3600:.2f}",
            *(f"{small[key]:.2f}" for key in ("recall", "f1")),
            f"{tally.wrong_share:.2%}",
            *(f"{small[key]:.2f}" for key in ("hota", "idf1")),
            ", ".join(f"{large[key]:.2f}" for key in ("recall", "f1", "hota", "idf1")),
            f"{sum(reported)} of {len(faulted)}; {sum(in_view)} of {len(in_view)} in view" if faulted else "",
            str(sum(map(_false_alerts, trial))),
        )
        yield f"| {' | '.join(cells)} |"
    yield ""
    for name, trial in records.items():
        yield from (f"{name}: {line}" for line in _remarks(trial))
        if trial[0].voyage.plan.faults.heading_bias and HEALTHY in records:
            biased, unbiased = (_pooled([each.settled for each in one])[1]["f1"] for one in (trial, records[HEALTHY]))
            yield f"{name}: F1 from then on is {biased:.3f}, and {unbiased:.3f} with no bias"
    healthy = [each for name in (HEALTHY, LONG) for each in records.get(name, ())]
    for name in healthy[0].held if healthy else ():
        held = [
            each.held[name]
            for each in (healthy if name != "mark position" else itertools.chain(*records.values()))
            if each.held[name]
        ]
        if held:
            yield (
                f"95% intervals of {name}: held in {np.concatenate(held).mean():.0%} of all cases, "
                f"and at the end of {sum(each[-1] for each in held)} of {len(held)} voyages"
            )


def _pooled(scorers: Sequence[Scorer]) -> tuple[MatchCounts, dict[str, float]]:
    tally = sum((each.match_counts for each in scorers), MatchCounts())
    return tally, {**tally.scores(), **sum((each.track_counts() for each in scorers), TrackCounts()).scores()}


def _false_alerts(record: TrialRecord) -> int:
    """To say that it cannot tell is false only if nothing is wrong."""
    faults = record.voyage.plan.faults
    wrong = {Agreement.GNSS_WRONG: faults.gnss_offset, Agreement.COMPASS_WRONG: faults.heading_bias}
    wrong[Agreement.CANNOT_TELL] = any(wrong.values()) or bool(record.voyage.world.faulted)
    return sum(not record.is_true(each) for each in record.alerts.values()) + sum(
        not wrong[kind] for _, kind in record.disagreements
    )


def _within(errors: np.ndarray, limit: float, unit: str) -> str:
    return (
        f"within {limit} {unit} on {(errors <= limit).sum()} of {len(errors)} voyages; median {np.median(errors):.2g}"
    )


def _remarks(trial: Sequence[TrialRecord]) -> Iterator[str]:
    faults = trial[0].voyage.plan.faults
    if faults.heading_bias:
        due = [
            (each, each.beacons_s[2] + 15) for each in trial if each.beacons_s.get(2, math.inf) + 15 < each.times_s[-1]
        ]
        errors = np.degrees(
            [abs(each.errors["heading_rad"][np.searchsorted(each.times_s, at_s)]) for each, at_s in due]
        )
        if due:
            yield f"15 s after two beacons were visible, {_within(errors, 0.3, 'degrees')}"
    if faults.clock_offset:
        # A sine of 3 degrees has this standard deviation.
        rolling = [each for each in trial if each.voyage.motion.roll_sd_rad >= math.radians(3 / math.sqrt(2))]
        errors = 1000 * np.abs([each.errors["clock_s"][-1] for each in rolling])
        if rolling:
            yield f"rolling 3 degrees or more, {_within(errors, 30, 'ms')}"
    if faults.gnss_offset:
        warned_s = [
            next((at_s for at_s, kind in each.disagreements if kind is Agreement.GNSS_WRONG), math.inf)
            for each in trial
        ]
        delays = [
            at_s - each.beacons_s[3]
            for each, at_s in zip(trial, warned_s, strict=True)
            if each.beacons_s.get(3, math.inf) + 30 < each.times_s[-1]
        ]
        yield (
            f"warned within 30 s of three visible beacons on {sum(each <= 30 for each in delays)} of {len(delays)} "
            f"voyages; of all {len(trial)}, {sum(map(math.isfinite, warned_s))} blamed the GNSS and "
            f"{sum(bool(each.disagreements) for each in trial)} gave some warning"
        )
