"""Adding up a voyage as it is played: what was named, how well, how fast, and what was wrong."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from vision_chart_assoc.chart.mark import Mark
from vision_chart_assoc.diagnostics.findings import Finding
from vision_chart_assoc.evaluation.scoring import Scorer
from vision_chart_assoc.results import ALERTS, FrameResult, MarkReport, Status
from vision_chart_assoc.sensors.health import SILENCE_S


@dataclass
class MarkRecord:
    mark: Mark
    expected: int = 0
    seen: int = 0
    farthest_seen_m: float = 0.0


@dataclass
class VoyageLog:
    frames: int = 0
    valid_frames: int = 0
    last_reason: str = ""
    marks: dict[str, MarkRecord] = field(default_factory=dict)
    scorer: Scorer = field(default_factory=Scorer)
    reports: dict[str, MarkReport] = field(default_factory=dict)
    """The last word on each mark that was confirmed or raised an alert."""
    _tenths_of_ms: Counter[int] = field(default_factory=Counter)

    def add(self, result: FrameResult, latency_s: float) -> None:
        self.frames += 1
        self.valid_frames += result.valid
        self.last_reason = result.reason or self.last_reason
        self._tenths_of_ms[round(latency_s * 1e4)] += 1
        for each in result.detections:
            record = self.marks.setdefault(each.mark.id, MarkRecord(each.mark))
            record.expected += 1
            if each.has_box:
                record.seen += 1
                record.farthest_seen_m = max(record.farthest_seen_m, each.range_m)
        self.reports.update({each.mark.id: each for each in result.reports if each.status in (Status.SEEN, *ALERTS)})

    @property
    def scored_frames(self) -> int:
        return len(self.scorer.frames)

    def latency_ms(self, percentile: float) -> float:
        tenths = sorted(self._tenths_of_ms)
        totals = np.cumsum([self._tenths_of_ms[each] for each in tenths])
        return tenths[int(np.searchsorted(totals, self.frames * percentile / 100))] / 10 if tenths else 0.0

    def summary(self) -> str:
        named = sorted((each for each in self.marks.values() if each.seen), key=lambda each: -each.seen)
        lines = [f"Identified {len(named)} of the {len(self.marks)} marks that came into view:"]
        lines += [
            f"  {each.mark.label:<44} {each.seen:>5} of {each.expected:<5} frames, from {each.farthest_seen_m:4.0f} m"
            for each in named[:20]
        ]
        lines += [f"  and {len(named) - 20} more"] * (len(named) > 20)
        lines.append(f"{self.valid_frames} of {self.frames} frames had valid inputs.")
        if self.scored_frames:
            scores = ", ".join(f"{name} {value:.3f}" for name, value in self.scorer.scores().items())
            lines.append(f"Against the truth of {self.scored_frames} frames: {scores}")
        lines.append(f"Latency: median {self.latency_ms(50):.1f} ms, 99th percentile {self.latency_ms(99):.1f} ms")
        return "\n".join(lines)


@dataclass
class Spell:
    finding: Finding
    first_s: float
    last_s: float
    times: int = 1

    def __str__(self) -> str:
        again = f", {self.times} times" if self.times > 1 else ""
        return (
            f"{self.finding.fault.level.name} from {self.first_s:.1f} s to {self.last_s:.1f} s{again}: {self.finding}"
        )


class FindingLog:
    """Each kind of finding once, with when it held. Times count from the first message."""

    def __init__(self) -> None:
        self.spells: dict[str, Spell] = {}
        self._start_s: float | None = None
        self._checked_s = 0.0

    def due(self, now_s: float) -> bool:
        """Not at once, since sensors start one after another."""
        self._start_s = now_s if self._start_s is None else self._start_s
        return abs(now_s - self._start_s) > SILENCE_S and abs(now_s - self._start_s - self._checked_s) >= 0.25

    def add(self, findings: Iterable[Finding], now_s: float) -> None:
        elapsed_s = now_s - (now_s if self._start_s is None else self._start_s)
        for finding in findings:
            spell = self.spells.setdefault(finding.key, Spell(finding, elapsed_s, self._checked_s))
            spell.times += spell.last_s != self._checked_s
            spell.finding, spell.last_s = finding, elapsed_s
        self._checked_s = elapsed_s
