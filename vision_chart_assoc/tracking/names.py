"""Which mark each track is. The chart's fit to the tracks and the model's votes, frame by frame, decide together."""

import math
from dataclasses import dataclass

import numpy as np

from vision_chart_assoc.chart.mark import Mark
from vision_chart_assoc.detection.appearance import typical_height_m
from vision_chart_assoc.detection.columns import Evidence
from vision_chart_assoc.tracking.measurements import FrameMeasurements
from vision_chart_assoc.tracking.review import Review, is_plainly_a_mark

_GIVE, _GIVE_ADRIFT, _KEEP, _SURE, _POSSIBLE = 0.93, 0.85, 0.75, 0.97, 0.25
_VOTE_MEMORY_S, _BORNE_OUT, _TRUSTED = 2.0, 0.6, 0.98
_MOST_REMEMBERED = 512


@dataclass(frozen=True)
class Name:
    mark: Mark
    probability: float
    sure: bool
    """Fit to learn the sensors' errors from."""
    at_its_place: bool
    reviewed_s: float


class Names:
    def __init__(self) -> None:
        self.by_track: dict[int, Name] = {}
        self.borne_out: dict[int, Name] = {}
        """Those of `by_track` that may be published in this frame."""
        self.possible: dict[str, float] = {}
        """By mark id: the probability that some track is that mark."""
        self._votes: dict[int, dict[str, float]] = {}
        self._public_ids: dict[int, int] = {}
        self._ids_of_marks: dict[str, int] = {}
        self._last_id = 0

    def in_frame(self, measurements: FrameMeasurements, rows: np.ndarray) -> dict[int, Name]:
        """By track id. What turns up after a track was lost to sight has no name until a review has had a look."""
        asked = {mark.id for mark in measurements.queries.marks}
        return {
            track_id: name
            for track_id, at, found_s in zip(*(rows[key].tolist() for key in ("id", "object", "found_s")), strict=True)
            if at >= 0 and (name := self.by_track.get(track_id)) and name.reviewed_s > found_s and name.mark.id in asked
        }

    def bear_out(self, measurements: FrameMeasurements, rows: np.ndarray) -> None:
        """Keeps the names whose boxes in this frame look the part. A track can slip onto a ship that passes."""
        queries, objects, self.borne_out = measurements.queries, measurements.objects, {}
        ranges_m = dict(zip((mark.id for mark in queries.marks), queries.range_m.tolist(), strict=True))
        places = {track_id: row for row, track_id in enumerate(rows["id"].tolist())}
        for track_id, name in self.in_frame(measurements, rows).items():
            mark, at = name.mark, rows["object"][places[track_id]]
            range_m = ranges_m[mark.id] if name.at_its_place else 1 / rows["state"][places[track_id], 1]
            oversize = abs(math.log(objects.height_rad[at] * max(range_m, 1) / typical_height_m(mark)))
            vote, evidence = self._vote(track_id, mark) if name.at_its_place else 0.7, objects.evidence[at].tolist()
            doubt = 3.5 * max(oversize - (0.25 if mark.shape else 0.55), 0) + 0.75 * max(
                evidence[Evidence.PART_OF_CRAFT] + 3, 0
            )
            if 0.55 * evidence[1] + 2.5 * vote - doubt > _BORNE_OUT:
                self.borne_out[track_id] = name

    def public_id(self, track_id: int) -> int:
        """A mark that was lost and is found again has the id that it had."""
        if track_id not in self._public_ids:
            self._public_ids[track_id] = self._last_id = self._last_id + 1
        return self._public_ids[track_id]

    def is_ambiguous(self, mark: Mark) -> bool:
        return self.possible.get(mark.id, 0) > _POSSIBLE

    def hear(self, measurements: FrameMeasurements, rows: np.ndarray, elapsed_s: float) -> None:
        heard: dict[int, dict[str, float]] = {}
        queries, objects = np.nonzero(measurements.votes > 0.05)
        for query, at, vote in zip(
            queries.tolist(), objects.tolist(), measurements.votes[queries, objects].tolist(), strict=True
        ):
            heard.setdefault(at, {})[measurements.queries.marks[query].id] = vote
        least = 1 - math.exp(-elapsed_s / _VOTE_MEMORY_S)
        for track_id, at, hits in zip(rows["id"].tolist(), rows["object"].tolist(), rows["hits"].tolist(), strict=True):
            if at >= 0:
                old, new, share = self._votes.get(track_id, {}), heard.get(at, {}), max(least, 1 / hits)
                votes = {key: old.get(key, 0) * (1 - share) + new.get(key, 0) * share for key in (*old, *new)}
                self._votes[track_id] = {key: vote for key, vote in votes.items() if vote > 1e-3}

    def settle(self, review: Review | None, rows: np.ndarray, now_s: float) -> list[str]:
        """Returns the ids of the marks whose names were taken back."""
        alive = set(rows["id"].tolist())
        for table in (self._votes, self._public_ids, self.by_track):
            for key in table.keys() - alive:
                del table[key]
        if review is None:
            self.possible = {}
            return []
        on_station, either = review.found.on_station, review.found.on_station + review.found.adrift
        self.possible = dict(zip((mark.id for mark in review.marks), either.sum(axis=0).tolist(), strict=True))
        # A name that rests on another story about the sensors waits until that story has won.
        trusted = review.found.believed >= _TRUSTED
        withdrawn, plain = [], is_plainly_a_mark(review.rows).tolist()
        for row, (track_id, best) in enumerate(
            zip(review.rows["id"].tolist(), either.argmax(axis=1).tolist(), strict=True)
        ):
            mark, before = review.marks[best], self.by_track.pop(track_id, None)
            vote = self._vote(track_id, mark)
            at_its_place, anywhere = (
                _with_vote(on_station[row, best], vote, review.found.believed),
                float(either[row, best]),
            )
            kept = before is not None and before.mark.id == mark.id
            adrift = anywhere * (plain[row] and on_station[row, best] < 0.5)
            probability = max(at_its_place, anywhere * plain[row])
            if trusted and (probability >= (_KEEP if kept else _GIVE) or adrift >= _GIVE_ADRIFT):
                self._give(
                    track_id,
                    Name(mark, probability, kept and at_its_place >= _SURE, on_station[row, best] > 0.5, now_s),
                )
            if before and not (kept and track_id in self.by_track):
                withdrawn.append(before.mark.id)
        return withdrawn

    def forget_votes(self) -> None:
        """They were cast with corrections that have proved wrong."""
        self._votes = {}

    def _vote(self, track_id: int, mark: Mark) -> float:
        return self._votes.get(track_id, {}).get(mark.id, 0.0)

    def _give(self, track_id: int, name: Name) -> None:
        mark_id, public_id = name.mark.id, self.public_id(track_id)
        self.by_track = {key: other for key, other in self.by_track.items() if other.mark.id != mark_id}
        self.by_track[track_id] = name
        if mark_id not in self._ids_of_marks and public_id in self._ids_of_marks.values():
            del self._public_ids[track_id]  # It has slipped off another mark, which keeps the id.
        own_id = self._ids_of_marks.setdefault(mark_id, self.public_id(track_id))
        if own_id != self._public_ids[track_id]:
            self._public_ids = {key: each for key, each in self._public_ids.items() if each != own_id}
            self._public_ids[track_id] = own_id
        if len(self._ids_of_marks) > _MOST_REMEMBERED:
            del self._ids_of_marks[next(iter(self._ids_of_marks))]


def _with_vote(probability: float, vote: float, believed: float) -> float:
    """The model knows nothing of a GNSS or a compass that is far out, so its vote cannot settle that doubt."""
    weight = (vote + 0.1) / (1.03 - vote)
    combined = probability * weight / (probability * weight + 1 - probability)
    return float(min(combined, max(probability, believed)))
