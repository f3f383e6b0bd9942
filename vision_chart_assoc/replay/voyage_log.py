"""Adding up a voyage as it is played: what was named, how well, and how fast."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from vision_chart_assoc.chart.mark import Mark
from vision_chart_assoc.evaluation.scoring import Scorer
from vision_chart_assoc.results import ALERTS, FrameResult, MarkReport, Status

_MOST_LISTED = 20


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
    """The latest report on each mark that was confirmed or raised an alert."""
    _tenths_of_ms: Counter[int] = field(default_factory=Counter)
    """A histogram of the latency, so that a long voyage needs no more memory."""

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
        if not self.frames:
            return 0.0
        tenths = sorted(self._tenths_of_ms)
        totals = np.cumsum([self._tenths_of_ms[each] for each in tenths])
        return tenths[int(np.searchsorted(totals, self.frames * percentile / 100))] / 10

    def latency_summary(self) -> str:
        return f"median {self.latency_ms(50):.1f} ms, 99th percentile {self.latency_ms(99):.1f} ms"

    def summary(self) -> str:
        named = sorted((each for each in self.marks.values() if each.seen), key=lambda each: -each.seen)
        lines = [f"Identified {len(named)} of the {len(self.marks)} marks that came into view:"]
        lines += [
            f"  {each.mark.label:<44} {each.seen:>5} of {each.expected:<5} frames, from {each.farthest_seen_m:4.0f} m"
            for each in named[:_MOST_LISTED]
        ]
        if len(named) > _MOST_LISTED:
            lines.append(f"  and {len(named) - _MOST_LISTED} more")
        lines.append(f"{self.valid_frames} of {self.frames} frames had valid inputs.")
        if self.scored_frames:
            scores = ", ".join(f"{name} {value:.3f}" for name, value in self.scorer.scores().items())
            lines.append(f"Against the truth of {self.scored_frames} frames: {scores}")
        lines.append(f"Latency: {self.latency_summary()}")
        return "\n".join(lines)
