"""What every kind of recording offers."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any, Protocol

Arrival = tuple[str, float, Any]
"""Topic, time of arrival and message."""


@dataclass(frozen=True)
class Topic:
    type: str
    count: int


class Recording(Protocol):
    topics: dict[str, Topic]

    def messages(self, topics: Collection[str]) -> Iterator[Arrival]:
        """In order of arrival."""


def arrival_time(arrival: Arrival) -> float:
    _, time_s, _ = arrival
    return time_s
