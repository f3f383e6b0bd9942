"""Scoring a voyage's results against its truth."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from vision_chart_assoc.evaluation.metrics import MatchCounts
from vision_chart_assoc.evaluation.tracking_metrics import Boxes, TrackCounts, count_tracks
from vision_chart_assoc.geometry.boxes import iou
from vision_chart_assoc.recordings.truth import FrameTruth
from vision_chart_assoc.results import Detection, FrameResult, Object, Status

_SAME_OBJECT_IOU = 0.1


def tracked_boxes(result: FrameResult) -> dict[int, tuple[tuple[float, ...], float]]:
    """The box and the score of each mark that is tracked, named or not, by track id."""
    tracked: list[Detection | Object] = [*result.seen, *result.unnamed]
    return {each.track_id: (each.box, each.score) for each in tracked if each.track_id}


@dataclass
class Scorer:
    """A mark that is in the picture but too small or too hidden to count need not be found, and may be."""

    smallest_px: float = 0.0
    """Marks under this height do not count either, nor do false tracks."""
    match_counts: MatchCounts = field(default_factory=MatchCounts)
    frames: list[tuple[Boxes, Boxes]] = field(default_factory=list)
    """The true boxes and the tracked ones."""
    _track_counts: TrackCounts | None = field(default=None, init=False)

    def add(self, result: FrameResult, truth: FrameTruth) -> None:
        counted = [each for each in truth.marks if each.visible and each.height_px >= self.smallest_px]
        true = {each.mark.id: each.box for each in counted}
        ignored = {each.mark.id: each.box for each in truth.marks if each.mark.id not in true}
        named = {
            mark_id: edges
            for mark_id, edges in result.boxes.items()
            if mark_id not in ignored or iou(np.array(edges), np.array(ignored[mark_id])) < _SAME_OBJECT_IOU
        }
        self.match_counts.add_frame(named, {each.mark.id: each.box for each in counted if each.status is Status.SEEN})
        # With tracking off, a name is the only identity.
        tracked: Boxes = {track_id: edges for track_id, (edges, _) in tracked_boxes(result).items()} or result.boxes
        tracked = {key: edges for key, edges in tracked.items() if not self._is_ignored(edges, ignored, true)}
        self.frames.append((true, tracked))
        self._track_counts = None

    def track_counts(self) -> TrackCounts:
        """Kept until another frame is added, since it takes two assignments for every frame."""
        if self._track_counts is None:
            self._track_counts = count_tracks(self.frames)
        return self._track_counts

    def scores(self) -> dict[str, float]:
        counts = self.match_counts
        return {**counts.scores(), **self.track_counts().scores(), "wrong_names": counts.wrong_share}

    def _is_ignored(self, edges: Sequence[float], ignored: Boxes, true: Boxes) -> bool:
        """Whether a track is on a mark that does not count, or is on none and too small to count."""
        overlaps = iou(np.array(edges), np.reshape([*ignored.values(), *true.values()], (-1, 4)))
        if overlaps.max(initial=0) >= _SAME_OBJECT_IOU:
            return bool(overlaps.argmax() < len(ignored))
        _, top, _, bottom = edges
        return bottom - top < self.smallest_px
