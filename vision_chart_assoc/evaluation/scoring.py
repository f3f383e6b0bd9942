"""Scoring a voyage's results against its truth."""

from dataclasses import dataclass, field

import numpy as np

from vision_chart_assoc.evaluation.metrics import MatchCounts
from vision_chart_assoc.evaluation.tracking_metrics import Boxes, TrackCounts, count_tracks
from vision_chart_assoc.geometry.boxes import iou
from vision_chart_assoc.recordings.truth import FrameTruth
from vision_chart_assoc.results import Detection, FrameResult, Object, Status

_SAME_OBJECT_IOU = 0.1


def tracked_boxes(result: FrameResult) -> dict[int, tuple[tuple[float, ...], float]]:
    """The box and the score of each mark that is followed, named or not, by track id."""
    followed: list[Detection | Object] = [*result.seen, *result.unnamed]
    return {each.track_id: (each.box, each.score) for each in followed if each.track_id}


@dataclass
class Scorer:
    """A mark that is in the picture but too small or too hidden to count need not be found, and may be."""

    smallest_px: float = 0.0
    """Marks under this height do not count either, nor do false tracks."""
    tally: MatchCounts = field(default_factory=MatchCounts)
    frames: list[tuple[Boxes, Boxes]] = field(default_factory=list)

    def add(self, result: FrameResult, truth: FrameTruth) -> None:
        counted = [each for each in truth.marks if each.visible and each.height_px >= self.smallest_px]
        true = {each.mark.id: each.box for each in counted}
        lesser = {each.mark.id: each.box for each in truth.marks if each.mark.id not in true}
        named = {
            key: at
            for key, at in result.boxes.items()
            if key not in lesser or iou(np.array(at), np.array(lesser[key])) < _SAME_OBJECT_IOU
        }
        self.tally.add_frame(named, {each.mark.id: each.box for each in counted if each.status is Status.SEEN})
        # With tracking off, a name is the only identity.
        found: dict = {key: at for key, (at, _) in tracked_boxes(result).items()} or result.boxes
        found = {key: at for key, at in found.items() if not self._is_excused(at, lesser, true)}
        self.frames.append((true, found))

    def _is_excused(self, edges: tuple[float, ...], lesser: Boxes, true: Boxes) -> bool:
        overlaps = iou(np.array(edges), np.reshape([*lesser.values(), *true.values()], (-1, 4)))
        if overlaps.max(initial=0) >= _SAME_OBJECT_IOU:
            return bool(overlaps.argmax() < len(lesser))
        return edges[3] - edges[1] < self.smallest_px

    def track_counts(self) -> TrackCounts:
        return count_tracks(self.frames)

    def scores(self) -> dict[str, float]:
        return {**self.tally.scores(), **self.track_counts().scores(), "wrong_names": self.tally.wrong_share}
