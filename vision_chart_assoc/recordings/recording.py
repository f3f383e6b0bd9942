"""What every kind of recording offers."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any, Protocol


@dataclass(frozen=True)
class Topic:
    type: str
    count: int


class Recording(Protocol):
    topics: dict[str, Topic]

    def messages(self, topics: Collection[str]) -> Iterator[tuple[str, float, Any]]:
        """Topic, time of arrival and message, in order of arrival."""
