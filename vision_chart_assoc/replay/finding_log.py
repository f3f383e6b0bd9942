"""What was wrong during a recording, and when."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from vision_chart_assoc.diagnostics.findings import Finding
from vision_chart_assoc.sensors.health import SILENCE_S

_CHECK_EVERY_S = 0.25


@dataclass
class FindingSpan:
    """When one kind of finding first and last held, and how many separate times."""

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
    """Each kind of finding once. Times count from the first message."""

    def __init__(self, findings_at: Callable[[float], Iterable[Finding]]) -> None:
        self.spans: dict[str, FindingSpan] = {}
        self._findings_at = findings_at
        self._start_s: float | None = None
        self._checked_s = 0.0

    def check_if_due(self, now_s: float) -> None:
        """To be called after every message. Nothing is checked at first, since sensors start one after another."""
        elapsed_s = self._elapsed_s(now_s)
        if abs(elapsed_s) > SILENCE_S and abs(elapsed_s - self._checked_s) >= _CHECK_EVERY_S:
            self.check(now_s)

    def check(self, now_s: float) -> None:
        elapsed_s = self._elapsed_s(now_s)
        for finding in self._findings_at(now_s):
            span = self.spans.setdefault(finding.key, FindingSpan(finding, elapsed_s, self._checked_s))
            if span.last_s != self._checked_s:  # It did not hold at the last check.
                span.times += 1
            span.finding = finding
            span.last_s = elapsed_s
        self._checked_s = elapsed_s

    def _elapsed_s(self, now_s: float) -> float:
        if self._start_s is None:
            self._start_s = now_s
        return now_s - self._start_s
