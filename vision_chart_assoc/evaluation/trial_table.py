"""Adding the sea trials up, as Markdown tables."""

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from vision_chart_assoc.evaluation.metrics import MatchCounts
from vision_chart_assoc.evaluation.reliability import EDGES, Reliability
from vision_chart_assoc.evaluation.tracking_metrics import TrackCounts
from vision_chart_assoc.evaluation.trial_remarks import ByTrial, remarks
from vision_chart_assoc.evaluation.trial_summary import LARGER_PX, Summary
from vision_chart_assoc.simulation.voyages.trials import LONG, OUTAGE, UNTRACKED

Row = dict[str, str]
"""Cells by heading."""


def table(summaries: Iterable[Summary]) -> Iterator[str]:
    """Lines of text. The trials are in the order in which they first come."""
    by_trial: dict[str, list[Summary]] = {}
    for each in summaries:
        by_trial.setdefault(each.trial, []).append(each)
    tracked = [each for name, trial in by_trial.items() if UNTRACKED not in name for each in trial]
    pools = {
        "all healthy or foggy": [each for each in tracked if each.is_healthy],
        "all faulty": [each for each in tracked if not each.is_healthy],
    }
    pools = {name: pool for name, pool in pools.items() if pool}
    groups = {**by_trial, **pools}
    yield from _markdown([_names_row(name, group) for name, group in groups.items()])
    yield from _markdown([_verdicts_row(name, group, name in pools) for name, group in groups.items()])
    yield from _markdown(_outage_rows(by_trial))
    yield from _markdown([row for name, pool in pools.items() for row in _reliability_rows(name, pool)])
    yield from remarks(by_trial)


def _names_row(name: str, group: Sequence[Summary]) -> Row:
    names = sum((each.names for each in group), MatchCounts())
    larger_names = sum((each.larger_names for each in group), MatchCounts())
    return {
        "Trial": name,
        "Hours": f"{sum(each.seconds for each in group) / 3600:.2f}",
        "Wrong names": f"{names.wrong} of {names.named} ({names.wrong_share:.2%})",
        "Recall": f"{names.scores()['recall']:.3f}",
        f"Recall from {LARGER_PX} px": f"{larger_names.scores()['recall']:.3f}",
        "F1": f"{names.scores()['f1']:.2f}",
        f"F1 from {LARGER_PX} px": f"{larger_names.scores()['f1']:.2f}",
        "HOTA, IDF1": _tracking_scores([each.tracks for each in group if each.tracks]),
        f"HOTA, IDF1 from {LARGER_PX} px": _tracking_scores(
            [each.larger_tracks for each in group if each.larger_tracks]
        ),
    }


def _tracking_scores(counts: Sequence[TrackCounts]) -> str:
    if not counts:
        return ""
    scores = sum(counts, TrackCounts()).scores()
    return f"{scores['hota']:.2f}, {scores['idf1']:.2f}"


def _verdicts_row(name: str, group: Sequence[Summary], pooled: bool) -> Row:
    verdicts = [each.verdicts for each in group]
    return {
        "Trial": name,
        "AGREES": _share(sum(each.agreeing_frames for each in verdicts), sum(each.frames for each in group)),
        "Frames with a false AGREES": str(sum(each.falsely_agreeing_frames for each in verdicts)),
        "False mark alerts": _by_kind(each.false_mark_alerts for each in group),
        "False verdicts": _by_kind(each.false for each in verdicts),
        "Right verdict": "" if pooled else "; ".join(_right_verdicts(group)),
        "Mark reported": "" if pooled else _marks_reported(group),
    }


def _by_kind(counters: Iterable[Counter[str]]) -> str:
    kinds = sum(counters, Counter[str]())
    listed = ", ".join(f"{count} {kind}" for kind, count in sorted(kinds.items()))
    return f"{kinds.total()} ({listed})" if kinds else "0"


def _right_verdicts(group: Sequence[Summary]) -> Iterator[str]:
    """A delay is from when the error passed its limit, and a verdict that came before that has none."""
    for kind in sorted({kind for each in group for kind in each.verdicts.due_s}):
        due = [each.verdicts for each in group if kind in each.verdicts.due_s]
        delays_s = [max(0.0, each.given_s[kind] - each.due_s[kind]) for each in due if kind in each.given_s]
        delay = f", after {np.median(delays_s):.1f} s (median), {max(delays_s):.1f} s (worst)" if delays_s else ""
        yield f"{kind} on {len(delays_s)} of {len(due)}{delay}"


def _marks_reported(group: Sequence[Summary]) -> str:
    reported = [each.mark_reported for each in group if each.mark_reported is not None]
    if not reported:
        return ""
    in_view = [bool(each.mark_reported) for each in group if each.mark_in_view]
    share = _share(sum(in_view), len(in_view))
    return f"{sum(reported)} of {len(reported)}; {sum(in_view)} of {len(in_view)} in view ({share})"


def _outage_rows(by_trial: ByTrial) -> list[Row]:
    outages = by_trial.get(OUTAGE, ())
    seeds = {each.seed for each in outages}
    twins = [each for each in by_trial.get(LONG, ()) if each.seed in seeds]
    groups = {OUTAGE: outages, f"{LONG}, the same frames": twins}
    return [_stretch_row(name, group, twins) for name, group in groups.items() if group]


def _stretch_row(name: str, group: Sequence[Summary], healthy: Sequence[Summary]) -> Row:
    recalls = [
        f"{recall:.3f} ({_share(recall, healthy_recall)} of healthy)" if healthy else f"{recall:.3f}"
        for recall, healthy_recall in zip(_stretch_recalls(group), _stretch_recalls(healthy), strict=True)
    ]
    errors_m = [error_m for each in group for error_m in each.stretch.fix_errors_m]
    return {
        "After the loss of the GNSS": name,
        "Voyages": str(len(group)),
        **dict(zip(("Recall", f"Recall from {LARGER_PX} px"), recalls, strict=True)),
        "Frames with a visual fix": _share(len(errors_m), sum(each.stretch.frames for each in group)),
        "Its median error": f"{np.median(errors_m):.1f} m" if errors_m else "-",
        "Inside its 95% region": _share(sum(each.stretch.fixes_in_region for each in group), len(errors_m)),
    }


def _stretch_recalls(group: Sequence[Summary]) -> tuple[float, float]:
    names = sum((each.stretch.names for each in group), MatchCounts())
    larger_names = sum((each.stretch.larger_names for each in group), MatchCounts())
    return names.scores()["recall"], larger_names.scores()["recall"]


def _reliability_rows(name: str, group: Sequence[Summary]) -> Iterator[Row]:
    sums = sum((each.reliability for each in group), Reliability())
    bins = zip(itertools.pairwise(EDGES), sums.named, sums.stated, sums.right, strict=True)
    for (low, high), named, stated, right in bins:
        if named:
            yield {
                "Voyages": name,
                "Stated probability": f"{low:g} to {high:g}",
                "Names": f"{named:.0f}",
                "Mean stated": f"{stated / named:.4f}",
                "Share right": f"{right / named:.4f}",
            }


def _share(part: float, whole: float) -> str:
    return f"{part / whole:.0%}" if whole else "-"


def _markdown(rows: Sequence[Row]) -> Iterator[str]:
    if not rows:
        return
    headings = list(rows[0])
    for cells in (headings, ["---"] * len(headings), *(row.values() for row in rows)):
        yield f"| {' | '.join(cells)} |"
    yield ""
