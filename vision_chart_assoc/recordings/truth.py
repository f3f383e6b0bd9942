"""What is truly in a frame, from the simulator or from labels, and the topic that carries it in a bag."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from vision_chart_assoc.chart.mark import Mark
from vision_chart_assoc.messages import header, read_result, result_message
from vision_chart_assoc.recordings import types
from vision_chart_assoc.recordings.bag import Bag
from vision_chart_assoc.results import Detection, FrameResult, Status

TRUTH = "/truth/detections"


@dataclass(frozen=True)
class TrueMark:
    mark: Mark
    box: tuple[float, ...]
    status: Status = Status.SEEN
    """SEEN or UNCHARTED if it is visible. UNSEEN if it is in the picture, but too small or too hidden to count."""
    range_m: float = 0.0
    bearing_rad: float = 0.0
    visible_share: float = 0.0
    """Only the simulator knows these three."""

    @property
    def visible(self) -> bool:
        return self.status is not Status.UNSEEN

    @property
    def height_px(self) -> float:
        _, top, _, bottom = self.box
        return bottom - top


@dataclass(frozen=True)
class FrameTruth:
    stamp_s: float
    marks: tuple[TrueMark, ...]

    @property
    def nameable(self) -> list[TrueMark]:
        """The marks that are visible and charted."""
        return [each for each in self.marks if each.status is Status.SEEN]


def truth_message(truth: FrameTruth) -> Any:
    """It has the type of the associator's own output, so that the same tools show both."""
    detections = tuple(
        Detection(each.mark, each.status, each.range_m, each.bearing_rad, score=each.visible_share, box=each.box)
        for each in truth.marks
    )
    result = FrameResult(truth.stamp_s, detections=detections)
    return result_message(types.make, result, header(types.make, truth.stamp_s, "camera"))


def read_truth(message: Any) -> FrameTruth:
    result = read_result(message)
    marks = tuple(
        TrueMark(each.mark, each.box, each.status, each.range_m, each.bearing_rad, each.score)
        for each in result.detections
    )
    return FrameTruth(result.stamp_s, marks)


def recorded_truth(bag: Path) -> dict[float, FrameTruth]:
    """By the frame's stamp."""
    frames = (read_truth(message) for _, _, message in Bag(bag).messages([TRUTH]))
    return {truth.stamp_s: truth for truth in frames}
