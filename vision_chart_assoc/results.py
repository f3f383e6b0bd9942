"""What the pipeline says about a frame. The fields are those of the messages in `msg/`."""

import math
from dataclasses import dataclass
from enum import IntEnum

from vision_chart_assoc.chart.mark import Mark

NOWHERE = (math.nan,) * 4


class Status(IntEnum):
    UNSEEN = 0
    SEEN = 1
    VIRTUAL = 2


@dataclass(frozen=True)
class Detection:
    mark: Mark
    status: Status
    range_m: float
    bearing_rad: float
    predicted: tuple[float, ...] = NOWHERE[:2]
    score: float = 0.0
    box: tuple[float, ...] = NOWHERE
    observed: tuple[float, ...] = NOWHERE[:2]
    """Latitude and longitude."""
    observed_covariance: tuple[float, ...] = NOWHERE


@dataclass(frozen=True)
class FrameResult:
    stamp_s: float
    reason: str = ""
    """Why the inputs were not valid. Empty if they were."""
    detections: tuple[Detection, ...] = ()
    camera_offset_m: tuple[float, float] = (0.0, 0.0)
    view_rad: tuple[float, float] = (0.0, 0.0)

    @property
    def valid(self) -> bool:
        return not self.reason

    @property
    def seen(self) -> list[Detection]:
        return [each for each in self.detections if each.status is Status.SEEN]

    @property
    def boxes(self) -> dict[str, tuple[float, ...]]:
        return {each.mark.id: each.box for each in self.seen}
