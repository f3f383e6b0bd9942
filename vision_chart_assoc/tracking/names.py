"""Which mark each track is. The chart's fit to the tracks and the model's votes, frame by frame, decide together."""

import math
from dataclasses import dataclass

import numpy as np

from vision_chart_assoc.chart.mark import Mark
from vision_chart_assoc.tracking.glimpse import Glimpse
from vision_chart_assoc.tracking.review import Review, is_plainly_a_mark

_GIVE, _KEEP, _SURE, _POSSIBLE = 0.96, 0.8, 0.97, 0.25
_VOTE_MEMORY_S = 2.0
_MOST_REMEMBERED = 512


@dataclass(frozen=True)
class Name:
    mark: Mark
    probability: float
    sure: bool
    """Fit to learn the sensors' errors from."""
    reviewed_s: float


class Names:
    def __init__(self) -> None:
        self.by_track: dict[int, Name] = {}
        self.possible: dict[str, float] = {}
        """By mark id: the probability that some track is that mark."""
        self._votes: dict[int, dict[str, float]] = {}
        self._first_tracks: dict[str, int] = {}
        self._aliases: dict[int, int] = {}

    def of(self, track_id: int, found_s: float) -> Name | None:
        """What turns up after a track was lost to sight may be something else, until a review has had a look."""
        name = self.by_track.get(track_id)
        return name if name and name.reviewed_s > found_s else None

    def public_id(self, track_id: int) -> int:
        """A mark that was lost and is found again has the id that it had."""
        return self._aliases.get(track_id, track_id)

    def is_ambiguous(self, mark: Mark) -> bool:
        return self.possible.get(mark.id, 0) > _POSSIBLE

    def hear(self, glimpse: Glimpse, rows: np.ndarray, elapsed_s: float) -> None:
        heard: dict[int, dict[str, float]] = {}
        queries, objects = np.nonzero(glimpse.votes > 0.05)
        for query, at, vote in zip(
            queries.tolist(), objects.tolist(), glimpse.votes[queries, objects].tolist(), strict=True
        ):
            heard.setdefault(at, {})[glimpse.queries.marks[query].id] = vote
        least = 1 - math.exp(-elapsed_s / _VOTE_MEMORY_S)
        for track_id, at, hits in zip(rows["id"].tolist(), rows["object"].tolist(), rows["hits"].tolist(), strict=True):
            if at >= 0:
                old, new, share = self._votes.get(track_id, {}), heard.get(at, {}), max(least, 1 / hits)
                votes = {key: old.get(key, 0) * (1 - share) + new.get(key, 0) * share for key in (*old, *new)}
                self._votes[track_id] = {key: vote for key, vote in votes.items() if vote > 1e-3}

    def settle(self, review: Review | None, rows: np.ndarray, now_s: float) -> list[str]:
        """Returns the ids of the marks whose names were taken back."""
        alive = set(rows["id"].tolist())
        for table in (self._votes, self._aliases, self.by_track):
            for key in table.keys() - alive:
                del table[key]
        if review is None:
            self.possible = {}
            return []
        on_station, either = review.found.on_station, review.found.on_station + review.found.adrift
        self.possible = dict(zip((mark.id for mark in review.marks), either.sum(axis=0).tolist(), strict=True))
        withdrawn, plain = [], is_plainly_a_mark(review.rows).tolist()
        for row, (track_id, best) in enumerate(
            zip(review.rows["id"].tolist(), either.argmax(axis=1).tolist(), strict=True)
        ):
            mark, before = review.marks[best], self.by_track.pop(track_id, None)
            vote = self._votes.get(track_id, {}).get(mark.id, 0.0)
            at_its_place, anywhere = _with_vote(on_station[row, best], vote), float(either[row, best])
            kept = before is not None and before.mark.id == mark.id
            probability = max(at_its_place, anywhere * plain[row])
            if probability >= (_KEEP if kept else _GIVE):
                self._give(track_id, Name(mark, probability, kept and at_its_place >= _SURE, now_s), alive)
            if before and not (kept and track_id in self.by_track):
                withdrawn.append(before.mark.id)
                if self._first_tracks.get(before.mark.id) == track_id:
                    del self._first_tracks[before.mark.id]
        return withdrawn

    def _give(self, track_id: int, name: Name, alive: set[int]) -> None:
        earlier = [key for key, other in self.by_track.items() if other.mark.id == name.mark.id]
        for key in earlier:
            del self.by_track[key]
        self.by_track[track_id] = name
        first = self._first_tracks.setdefault(name.mark.id, self.public_id(track_id))
        if first != self.public_id(track_id):
            for other in (key for key in alive if self.public_id(key) == first):
                self._aliases[other] = self.public_id(track_id)
            self._aliases[track_id] = first
        if len(self._first_tracks) > _MOST_REMEMBERED:
            del self._first_tracks[next(iter(self._first_tracks))]


def _with_vote(probability: float, vote: float) -> float:
    """The two share most of their evidence, so the vote only tips the scales."""
    weight = math.sqrt((vote + 0.08) / (1.08 - vote))
    return float(probability * weight / (probability * weight + 1 - probability))
