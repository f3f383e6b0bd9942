"""What is wrong with a recording's files, as opposed to the sensors that it recorded."""

import logging
from dataclasses import dataclass
from pathlib import Path

from vision_chart_assoc.diagnostics.findings import Level

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Damage:
    level: Level
    text: str

    def __str__(self) -> str:
        return f"{self.level.name}: {self.text}"


class DamageLog:
    """Each kind once, however often the bag is played. It is logged when it is first met."""

    def __init__(self) -> None:
        self.found: list[Damage] = []
        self._cut: set[Path] = set()

    def warn(self, text: str) -> None:
        self._add(Damage(Level.WARN, text))

    def cut_short(self, path: Path) -> None:
        self._cut.add(path)
        self.warn(f"{path} is cut short or damaged. It is read as far as it goes.")

    def broken(self, path: Path) -> None:
        if path in self._cut:  # Its last messages were counted, and are only partly there.
            return
        cure = {
            ".mcap": "`mcap recover`",
            ".db3": "sqlite3's `.recover`",
            ".bag": "`rosbag reindex`",
        }[path.suffix]
        text = f"{path} is damaged in the middle, and messages are lost. Copy it again, or try {cure}."
        self._add(Damage(Level.ERROR, text))

    def _add(self, damage: Damage) -> None:
        if damage not in self.found:
            self.found.append(damage)
            _log.warning("%s", damage.text)
