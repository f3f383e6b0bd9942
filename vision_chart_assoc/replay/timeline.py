"""What a replay's report needs from each frame: the course, the timelines, and the best picture of each mark."""

import math
from dataclasses import dataclass, field

import cv2
import numpy as np

from vision_chart_assoc.diagnostics.alerts import camera_alert, position_alert
from vision_chart_assoc.geometry import boxes as box
from vision_chart_assoc.results import ALERTS, FrameResult, PositionSource, SensorBias
from vision_chart_assoc.sensors.inputs import Observation

_MOST_MOMENTS = 2000
_CROP_PX = 96
_SOURCES = {
    PositionSource.MARKS: "position by the marks, not the GNSS",
    PositionSource.DEAD_RECKONING: "position by dead reckoning",
}


@dataclass(frozen=True)
class Moment:
    time_s: float
    position: tuple[float, float]
    bias: SensorBias | None
    from_gnss_m: float
    slowest_ms: float


@dataclass
class Interval:
    start_s: float
    end_s: float


@dataclass(frozen=True)
class Crop:
    image: np.ndarray
    merit: float
    """Higher for a larger mark, and for one that the frame does not cut."""


@dataclass
class Timeline:
    """Times count from the first frame. The longer the voyage, the further apart the moments are kept."""

    moments: list[Moment] = field(default_factory=list)
    alerts: dict[tuple[str, str], list[Interval]] = field(default_factory=dict)
    """By id and title: from when to when each stood."""
    crops: dict[str, Crop] = field(default_factory=dict)
    """By mark id."""
    _start_s: float | None = None
    _last_s: float = 0.0
    _every_s: float = 0.2
    _slowest_ms: float = 0.0

    def add(self, result: FrameResult, observation: Observation | None, latency_s: float, now_s: float) -> None:
        if self._start_s is None:
            self._start_s = now_s
        time_s = now_s - self._start_s
        self._slowest_ms = max(self._slowest_ms, latency_s * 1000)
        self._extend_alerts(result, time_s)
        if observation is None:
            return
        if not self.moments or abs(time_s - self.moments[-1].time_s) >= self._every_s:
            position = observation.lat, observation.lon
            self.moments.append(Moment(time_s, position, result.bias, result.check.from_gnss_m, self._slowest_ms))
            self._slowest_ms = 0.0
            if len(self.moments) > _MOST_MOMENTS:
                self.moments = self.moments[::2]
                self._every_s *= 2
        self._keep_crops(result, observation.image)

    def _extend_alerts(self, result: FrameResult, time_s: float) -> None:
        for key in _standing_alerts(result):
            intervals = self.alerts.setdefault(key, [])
            if intervals and intervals[-1].end_s == self._last_s:
                intervals[-1].end_s = time_s
            else:
                intervals.append(Interval(time_s, time_s))
        self._last_s = time_s

    def _keep_crops(self, result: FrameResult, image: np.ndarray) -> None:
        alert_ids = {each.track_id: each.mark.id for each in result.reports if each.status in ALERTS}
        boxes = {alert_ids[each.track_id]: each.box for each in result.unnamed if each.uncharted}
        boxes.update(result.boxes)
        height, width = image.shape[:2]
        for mark_id, edges in boxes.items():
            left, top, right, bottom = edges
            extent_px = max(right - left, bottom - top, 8)
            merit = math.log(min(extent_px, _CROP_PX))
            if not box.cut_by_frame(edges, width, height):
                merit += 1
            if mark_id not in self.crops or merit > self.crops[mark_id].merit + 0.05:
                side = round(extent_px * 1.5)
                patch = cv2.getRectSubPix(image, (side, side), (box.centres(np.array(edges)) - 0.5).tolist())
                method = cv2.INTER_AREA if side > _CROP_PX else cv2.INTER_CUBIC
                self.crops[mark_id] = Crop(cv2.resize(patch, (_CROP_PX, _CROP_PX), interpolation=method), merit)


def _standing_alerts(result: FrameResult) -> list[tuple[str, str]]:
    """The mark's id, if it is about one, and the title."""
    alerts = [
        (each.mark.id, f"{each.mark.label}: {each.status.words}") for each in result.reports if each.status in ALERTS
    ]
    findings = camera_alert(result.camera), position_alert(result)
    alerts += [("", each.key.replace("_", " ")) for each in findings if each]
    if result.check.source in _SOURCES:
        alerts.append(("", _SOURCES[result.check.source]))
    if not result.valid:
        alerts.append(("", "inputs not valid"))
    return alerts
