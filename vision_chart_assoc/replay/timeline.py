"""What a replay's report needs from each frame: the course, the timelines, and the best picture of each mark."""

import math
from dataclasses import dataclass, field

import cv2
import numpy as np

from vision_chart_assoc.diagnostics.alerts import position_alert
from vision_chart_assoc.geometry import boxes as box
from vision_chart_assoc.geometry.boxes import cut_by_frame
from vision_chart_assoc.results import ALERTS, FrameResult, SensorBias
from vision_chart_assoc.sensors.inputs import Observation

_MOST_MOMENTS, _CROP_PX = 2000, 96


@dataclass(frozen=True)
class Moment:
    time_s: float
    position: tuple[float, float]
    bias: SensorBias | None
    from_gnss_m: float
    slowest_ms: float


@dataclass
class Timeline:
    """Times count from the first frame. The longer the voyage, the further apart the moments are kept."""

    moments: list[Moment] = field(default_factory=list)
    alerts: dict[tuple[str, str], list[list[float]]] = field(default_factory=dict)
    """By id and title: from when to when each stood."""
    crops: dict[str, tuple[float, np.ndarray]] = field(default_factory=dict)
    """By mark id: a merit, and a small picture."""
    _start_s: float | None = None
    _last_s: float = 0.0
    _every_s: float = 0.2
    _slowest_ms: float = 0.0

    def add(self, result: FrameResult, at: Observation | None, latency_s: float, now_s: float) -> None:
        self._start_s = now_s if self._start_s is None else self._start_s
        time_s, self._slowest_ms = now_s - self._start_s, max(self._slowest_ms, latency_s * 1000)
        standing = [
            (each.mark.id, f"{each.mark.label}: {each.status.words}")
            for each in result.reports
            if each.status in ALERTS
        ]
        if finding := position_alert(result):
            standing.append(("", finding.key.replace("_", " ")))
        for key in standing if result.valid else [("", "inputs not valid")]:
            spells = self.alerts.setdefault(key, [])
            if not spells or spells[-1][1] != self._last_s:
                spells.append([time_s, time_s])
            spells[-1][1] = time_s
        self._last_s = time_s
        if at is None:
            return
        if not self.moments or abs(time_s - self.moments[-1].time_s) >= self._every_s:
            self.moments.append(
                Moment(time_s, (at.lat, at.lon), result.bias, result.check.from_gnss_m, self._slowest_ms)
            )
            self._slowest_ms = 0.0
            if len(self.moments) > _MOST_MOMENTS:
                self.moments, self._every_s = self.moments[::2], self._every_s * 2
        self._keep_crops(result, at.image)

    def _keep_crops(self, result: FrameResult, image: np.ndarray) -> None:
        uncharted = {each.track_id: each.mark.id for each in result.reports if each.status in ALERTS}
        boxes = {**{uncharted[each.track_id]: each.box for each in result.unnamed if each.uncharted}, **result.boxes}
        for mark_id, edges in boxes.items():
            whole = not cut_by_frame(edges, image.shape[1], image.shape[0])
            extent = max(edges[2] - edges[0], edges[3] - edges[1], 8)
            merit = math.log(min(extent, _CROP_PX)) + whole
            if merit > self.crops.get(mark_id, (0.0,))[0] + 0.05:
                side = round(extent * 1.5)
                patch = cv2.getRectSubPix(image, (side, side), (box.centres(np.array(edges)) - 0.5).tolist())
                method = cv2.INTER_AREA if side > _CROP_PX else cv2.INTER_CUBIC
                self.crops[mark_id] = merit, cv2.resize(patch, (_CROP_PX, _CROP_PX), interpolation=method)
