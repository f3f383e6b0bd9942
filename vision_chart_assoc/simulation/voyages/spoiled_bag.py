"""The bag of a voyage, played with sensor faults that it was not rendered with."""

import itertools
import math
from collections.abc import Collection, Iterator
from functools import lru_cache
from pathlib import Path

from vision_chart_assoc.recordings.bag import Bag
from vision_chart_assoc.recordings.recording import Arrival, Topic, arrival_time
from vision_chart_assoc.simulation.voyages.spoiling import FRAMES, HEADING
from vision_chart_assoc.simulation.voyages.voyage import START, Voyage
from vision_chart_assoc.simulation.voyages.voyage_bag import read_film
from vision_chart_assoc.util.errors import InputError

_MOST_KEPT_FRAMES = 1000
"""The messages of a bag up to this long stay in memory for the next trial, which often plays the same one."""


class SpoiledBag:
    """A Recording. The counts of its topics are those of the whole bag."""

    def __init__(self, path: Path, voyage: Voyage, end_s: float = math.inf) -> None:
        self._bag = Bag(path)
        self._voyage = voyage
        self._end_s = START.timestamp() + end_s
        self.topics = dict(self._bag.topics)
        plan = voyage.plan
        frames = self.topics[FRAMES].count if FRAMES in self.topics else 0
        if frames != len(voyage.frame_times()):
            raise InputError(
                f"{path} has {frames} frames, which is not {plan.seconds:g} s at {plan.rate_hz:g} Hz. "
                "Give the --rate and --long that it was rendered with, or another folder."
            )
        if plan.faults.slow_sensors:
            self.topics[HEADING] = Topic("geometry_msgs/msg/QuaternionStamped", math.ceil(plan.seconds))

    def messages(self, topics: Collection[str]) -> Iterator[Arrival]:
        faults = self._voyage.plan.faults
        if faults.heading_bias or faults.clock_offset or faults.gnss_offset:
            # The voyage puts these in as it makes the messages, so only the frames can be reused.
            arrivals = self._voyage.messages(read_film(self._bag.path))
        elif self.topics[FRAMES].count <= _MOST_KEPT_FRAMES:
            arrivals = self._voyage.spoil(_kept_messages(self._bag.path, self._bag.path.stat().st_mtime_ns))
        else:
            arrivals = self._voyage.spoil(self._bag.messages(self._bag.topics))
        in_time = itertools.takewhile(lambda arrival: arrival_time(arrival) < self._end_s, arrivals)
        return ((topic, time_s, message) for topic, time_s, message in in_time if topic in topics)


@lru_cache(maxsize=1)
def _kept_messages(path: Path, _modified_ns: int) -> tuple[Arrival, ...]:
    bag = Bag(path)
    return tuple(bag.messages(bag.topics))
