"""Which mark each track is, and whether its box in this frame may be given that name.

The track-to-chart association says which marks a track could be, over time and under every fault hypothesis. The fusion
transformer says in every frame which box is which mark. A fitted model joins the two into one probability.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from vision_chart_assoc.association.queries import Queries
from vision_chart_assoc.chart.mark import Mark
from vision_chart_assoc.detection.appearance import typical_height_m
from vision_chart_assoc.geometry import boxes as box
from vision_chart_assoc.geometry.attitude import wrap
from vision_chart_assoc.tracking.chart_association import ChartAssociation
from vision_chart_assoc.tracking.looks import craft_logit
from vision_chart_assoc.tracking.measurements import FrameMeasurements
from vision_chart_assoc.tracking.tracks import INVERSE_RANGE, apparent_azimuth_rad

FEATURES = (
    "constant",
    "chart, against other marks",
    "chart, against an uncharted mark",
    "chart, against none",
    "fusion lately",
    "fusion now",
    "fusion now, against other marks",
    "same object",
    "fusion lately, against other marks",
    "the track looks unlike a craft",
    "the height that the mark should have, if it is a speck",
)
"""Each is the log of a ratio."""
_LEAST_FEATURES = (1, -6, -6, -6, -14, -14, -6, -6, -6, -4, -3)
_MOST_FEATURES = (1, 10, 10, 10, 7, 7, 10, 6, 7, 0, 0)
_SPECK = -1
_FAINTEST_ANSWER = 0.005
_SLIVER_SHARE = 0.5
Ratio = tuple[float, float]
"""The two probabilities that make up some odds."""


@dataclass(frozen=True)
class IdentityModel:
    weights: tuple[tuple[float, ...], ...] = (
        (-0.94, 0.73, 0.03, 0.08, 0.0, 0.0, 0.39, 0.0, 0.23, 0.0, 0.0),
        (2.31, 0.06, 0.17, 0.0, 0.88, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0),
        (1.56, 0.0, 0.0, 0.18, 0.46, 0.42, 0.0, 0.14, 0.0, 1.6, 0.9),
    )
    """Of FEATURES, in the log-odds of the name against another charted mark, an uncharted one, and no mark. Fitted."""
    publish_from: float = 0.97
    keep_from: float = 0.935
    """The probability at which a name is given, and that down to which it is kept, so that it does not flicker."""
    speck_px: float = 10.0
    speck_caution: float = 2.0
    """A speck is far off, and its name can wait. The doubt that is allowed falls with this power of its height."""
    learn_from: float = 0.9
    withdraw_below: float = 0.3
    """The navigation filter uses a name from the first probability on, and unlearns it below the second."""
    label_from: float = 0.97
    """Calibration and labelling use a name from this on."""
    candidate_from: float = 0.15
    asked_within_m: float = 3.0
    """The fusion transformer knows nothing of faults, so it is asked about a candidate no farther than this aside."""
    fusion_memory_s: float = 2.0
    doubt_memory_s: float = 1.0
    """A doubt about the pose fades no faster than this, so that one lucky fit of the chart gives no name."""


IDENTITY = IdentityModel()


@dataclass(frozen=True)
class Candidate:
    """The likeliest mark for a track. The rest are probabilities, by the track-to-chart association."""

    mark: Mark
    on_station: float
    adrift: float
    other_marks: float
    uncharted: float
    other_pose: float
    """That the camera is somewhere else, where the track is not this mark."""

    @property
    def anywhere(self) -> float:
        return self.on_station + self.adrift

    @property
    def is_adrift(self) -> bool:
        return self.adrift > self.on_station


@dataclass(frozen=True)
class Name:
    """A candidate whose track has a box in this frame."""

    candidate: Candidate
    track_id: int
    query: int
    row: int
    """Among the frame's objects."""
    probability: float
    is_given: bool
    features: np.ndarray

    @property
    def mark(self) -> Mark:
        return self.candidate.mark

    def is_sure(self, probability: float) -> bool:
        """That it is the mark, and at its charted place."""
        return min(self.probability, self.candidate.on_station) >= probability


class Identities:
    def __init__(self) -> None:
        self.candidates: dict[int, Candidate] = {}
        """By track id."""
        self.claimed: dict[str, float] = {}
        """By mark id: the probability that some track is that mark."""
        self._given: dict[int, str] = {}
        """By track id: the id of the mark whose name it had when it last had a box."""
        self._answers: dict[int, dict[str, float]] = {}
        """By track id and mark id: the fusion transformer's mean answer."""

    def relocate(self, queries: Queries, rows: np.ndarray, heading_rad: float) -> Queries:
        """With each candidate near its track's direction, and at its track's range too if it is adrift."""
        if not self.candidates:
            return queries
        bearing_rad, range_m = queries.bearing_rad.copy(), queries.range_m.copy()
        query_rows = {mark.id: row for row, mark in enumerate(queries.marks)}
        bearings_rad = wrap(heading_rad - apparent_azimuth_rad(rows)).tolist()
        ranges_m = (1 / (rows["mean"][..., INVERSE_RANGE] * rows["model"]).sum(axis=1)).tolist()
        for row, track_id in enumerate(rows["id"].tolist()):
            candidate = self.candidates.get(track_id)
            if candidate is None or candidate.anywhere < 0.5 or candidate.mark.id not in query_rows:
                continue
            query = query_rows[candidate.mark.id]
            if candidate.is_adrift:
                range_m[query] = ranges_m[row]
            aside_rad = math.remainder(bearing_rad[query] - bearings_rad[row], math.tau)
            limit_rad = IDENTITY.asked_within_m / max(range_m[query], 1)
            bearing_rad[query] = bearings_rad[row] + max(-limit_rad, min(limit_rad, aside_rad))
        return replace(queries, bearing_rad=bearing_rad, range_m=range_m)

    def listen(self, measurements: FrameMeasurements, rows: np.ndarray, elapsed_s: float) -> None:
        """Averages the fusion transformer's answers along each track."""
        queries, objects = np.nonzero(measurements.votes > _FAINTEST_ANSWER)
        heard: dict[int, dict[str, float]] = {}
        answers = measurements.votes[queries, objects].tolist()
        for query, row, answer in zip(queries.tolist(), objects.tolist(), answers, strict=True):
            heard.setdefault(row, {})[measurements.queries.marks[query].id] = answer
        least_share = -math.expm1(-elapsed_s / IDENTITY.fusion_memory_s)
        before, self._answers = self._answers, {}
        for track_id, row, hits in zip(
            rows["id"].tolist(), rows["object"].tolist(), rows["hits"].tolist(), strict=True
        ):
            old, new = before.get(track_id, {}), heard.get(row, {})
            if row >= 0 and (old or new):
                share = max(least_share, 1 / hits)
                means = {key: old.get(key, 0) * (1 - share) + new.get(key, 0) * share for key in old | new}
                old = {key: each for key, each in means.items() if each > 1e-4}
            if old:
                self._answers[track_id] = old

    def revise(self, found: ChartAssociation, elapsed_s: float) -> list[str]:
        """Chooses each track's candidate afresh. Returns the ids of the marks whose tracks are no longer at them."""
        either = found.on_station + found.adrift
        self.claimed = dict(zip((mark.id for mark in found.marks), either.sum(axis=0).tolist(), strict=True))
        track_ids = found.track_ids.tolist()
        merits = np.zeros(either.shape)
        for row, column in np.argwhere(either > IDENTITY.candidate_from).tolist():
            answer = self._answers.get(track_ids[row], {}).get(found.marks[column].id, 0.0)
            merits[row, column] = either[row, column] * (answer + 0.1)
        before, self.candidates = self.candidates, {}
        faded = math.exp(-elapsed_s / IDENTITY.doubt_memory_s)
        for row in np.flatnonzero(merits.any(axis=1)).tolist():
            best = int(merits[row].argmax())
            if merits[:, best].argmax() == row:
                doubt = before[track_ids[row]].other_pose * faded if track_ids[row] in before else 0.0
                self.candidates[track_ids[row]] = Candidate(
                    found.marks[best],
                    float(found.on_station[row, best]),
                    float(found.adrift[row, best]),
                    float(either[row].sum() - either[row, best]),
                    float(found.uncharted[row]),
                    max(float(found.other_pose[row, best]), doubt),
                )
        self._given = {key: each for key, each in self._given.items() if key in self.candidates}
        columns = {mark.id: column for column, mark in enumerate(found.marks)}
        return [
            before[track_id].mark.id
            for row, track_id in enumerate(track_ids)
            if track_id in before
            and before[track_id].mark.id in columns
            and found.on_station[row, columns[before[track_id].mark.id]] < IDENTITY.withdraw_below
        ]

    def name(self, measurements: FrameMeasurements, rows: np.ndarray, camera_works: float) -> list[Name]:
        """Every candidate that has a box, however unlikely. `camera_works` is a probability."""
        query_rows = {mark.id: row for row, mark in enumerate(measurements.queries.marks)}
        # A model that offers only its answers may have given all the rest to other marks.
        answered = np.maximum(measurements.votes.sum(axis=0), not measurements.has_every_vote).tolist()
        focal_px = measurements.at.view.camera.fy
        found, ratios = [], []
        rows = rows[rows["object"] >= 0]
        rows = rows[~_is_sliver(measurements, rows)]
        columns = *(rows[key].tolist() for key in ("id", "object", "match")), np.exp(craft_logit(rows)).tolist()
        for track_id, row, match, craft_odds in zip(*columns, strict=True):
            candidate = self.candidates.get(track_id)
            if candidate is None or candidate.mark.id not in query_rows:
                continue
            query = query_rows[candidate.mark.id]
            now = float(measurements.votes[query, row])
            answers = self._answers.get(track_id, {})
            lately = answers.get(candidate.mark.id, 0.0)
            answered_lately = sum(answers.values()) if measurements.has_every_vote else 1.0
            expected_px = typical_height_m(candidate.mark) * focal_px / max(measurements.queries.range_m[query], 1)
            found.append((candidate, track_id, query, row))
            fusion = (lately, answered_lately - lately), (now, answered[row] - now)
            ratios.append(_ratios(candidate, *fusion, match, craft_odds, expected_px))
        logs = np.log(np.maximum(np.reshape(ratios, (-1, len(FEATURES), 2)), 1e-9))
        features = np.minimum(np.maximum(logs[..., 0] - logs[..., 1], _LEAST_FEATURES), _MOST_FEATURES)
        wrong_odds = np.exp(-features @ np.transpose(IDENTITY.weights)).sum(axis=1).tolist()
        names = []
        for (candidate, track_id, query, row), odds, each in zip(found, wrong_odds, features, strict=True):
            # The fusion transformer takes the camera and its pose on trust, so it cannot dispel these doubts.
            probability = camera_works / (1 + odds + candidate.other_pose / candidate.anywhere)
            was_given = self._given.pop(track_id, None) == candidate.mark.id
            allowed = 1 - (IDENTITY.keep_from if was_given else IDENTITY.publish_from)
            allowed *= math.exp(each[_SPECK] * IDENTITY.speck_caution)
            is_given = 1 - probability <= allowed
            if is_given:
                self._given[track_id] = candidate.mark.id
            names.append(Name(candidate, track_id, query, row, probability, is_given, each))
        return names


def _is_sliver(measurements: FrameMeasurements, rows: np.ndarray) -> np.ndarray:
    """Whether most of each track's object has left the frame, so that its box no longer shows where it is."""
    camera = measurements.at.view.camera
    boxes = measurements.objects.boxes[rows["object"]]
    is_narrow = box.sizes(boxes)[:, 0] < _SLIVER_SHARE * rows["size_px"][:, 0]
    return is_narrow & box.cut_by_frame(boxes, camera.width, camera.height)


def _ratios(
    candidate: Candidate, lately: Ratio, now: Ratio, match: float, craft_odds: float, expected_px: float
) -> Sequence[Ratio]:
    """For each of FEATURES. `lately` and `now` are the fusion transformer's answers for this mark and for the rest."""
    chart = candidate.anywhere
    return (
        (math.e, 1.0),
        (chart, candidate.other_marks),
        (chart, candidate.uncharted),
        (chart, 1 - chart - candidate.other_marks),
        (lately[0], 1 - lately[0]),
        (now[0], 1 - now[0]),
        now,
        (match, 1 - match),
        lately,
        (1.0, craft_odds),
        (expected_px, IDENTITY.speck_px),
    )
