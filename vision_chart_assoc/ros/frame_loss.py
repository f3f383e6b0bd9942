"""Noticing that frames are lost on the way to the node."""

import itertools
from collections import deque
from typing import NamedTuple

_WINDOW_S = 2.0


class _Frame(NamedTuple):
    arrived_s: float
    stamp_s: float
    busy_s: float


class FrameLoss:
    """CameraInfo is small enough to get through, and drivers send one with each frame."""

    def __init__(self) -> None:
        self._frames: deque[_Frame] = deque(maxlen=512)
        self._camera_info_arrivals_s: deque[float] = deque(maxlen=512)

    def add_frame(self, arrived_s: float, stamp_s: float, busy_s: float) -> None:
        self._frames.append(_Frame(arrived_s, stamp_s, busy_s))

    def add_camera_info(self, arrived_s: float) -> None:
        self._camera_info_arrivals_s.append(arrived_s)

    def rate_hz(self, now_s: float) -> float:
        return len(self._recent_frames(now_s)) / _WINDOW_S

    def shortfall(self, now_s: float) -> str:
        """Describes the loss, or is empty. Frames that were skipped because the node was busy are no loss."""
        frames = self._recent_frames(now_s)
        sent = sum(_is_recent(arrived_s, now_s) for arrived_s in self._camera_info_arrivals_s)
        gaps_s = sorted(b.stamp_s - a.stamp_s for a, b in itertools.pairwise(frames) if b.stamp_s > a.stamp_s)
        if sent < 4 and len(gaps_s) >= 3:
            # Without CameraInfo, the lower quartile of the gaps is taken for the camera's period.
            sent = round(sum(gaps_s) / gaps_s[len(gaps_s) // 4])
        mostly_idle = sum(frame.busy_s for frame in frames) < 0.5 * _WINDOW_S
        if sent >= 6 and len(frames) < 0.6 * sent and mostly_idle:
            return f"{len(frames)} of about {sent} frames arrived in {_WINDOW_S:.0f} s"
        return ""

    def _recent_frames(self, now_s: float) -> list[_Frame]:
        return [frame for frame in self._frames if _is_recent(frame.arrived_s, now_s)]


def _is_recent(arrived_s: float, now_s: float) -> bool:
    return 0 <= now_s - arrived_s < _WINDOW_S
