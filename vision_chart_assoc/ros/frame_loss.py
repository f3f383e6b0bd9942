"""Noticing that frames are lost on the way to the node."""

import itertools
from collections import deque
from typing import NamedTuple

_RATE_WINDOW_S = 2.0
_MOST_GAPS = 24
_FEWEST_GAPS = 6
_LONG_GAP = 1.75
"""In periods of the camera. A frame is missing from such a gap."""
_LONG_SHARE = 0.3
_ARRIVING_SHARE = 0.6
_SILENCE_S = 5.0
"""Of the frames, while CameraInfo goes on. It is longer than discovery takes."""


class _Frame(NamedTuple):
    arrived_s: float
    stamp_s: float
    busy_s: float


class FrameLoss:
    """A transport loses frames at random, so the gaps between their stamps are uneven. A slow camera's are even."""

    def __init__(self) -> None:
        self._frames: deque[_Frame] = deque(maxlen=512)
        self._infos_since_frame_s: tuple[float, float] | None = None
        """The arrivals of the first and the last CameraInfo since the last frame."""

    def add_frame(self, arrived_s: float, stamp_s: float, busy_s: float) -> None:
        self._frames.append(_Frame(arrived_s, stamp_s or arrived_s, busy_s))
        self._infos_since_frame_s = None

    def add_camera_info(self, arrived_s: float) -> None:
        first_s, last_s = self._infos_since_frame_s or (arrived_s, arrived_s)
        is_unbroken = 0 <= arrived_s - last_s < _RATE_WINDOW_S
        self._infos_since_frame_s = (first_s if is_unbroken else arrived_s), arrived_s

    def rate_hz(self, now_s: float) -> float:
        return sum(0 <= now_s - frame.arrived_s < _RATE_WINDOW_S for frame in self._frames) / _RATE_WINDOW_S

    def shortfall(self, now_s: float) -> str:
        """Describes the loss, or is empty. Frames that were skipped because the node was busy are no loss."""
        if self._infos_since_frame_s:
            first_s, last_s = self._infos_since_frame_s
            if last_s - first_s > _SILENCE_S and abs(now_s - last_s) < _RATE_WINDOW_S:
                return "CameraInfo is arriving and no frame is"
        frames = list(self._frames)[-_MOST_GAPS - 1 :]
        gaps = [(b.stamp_s - a.stamp_s, a.busy_s) for a, b in itertools.pairwise(frames) if b.stamp_s > a.stamp_s]
        if len(gaps) < _FEWEST_GAPS or abs(now_s - frames[-1].arrived_s) > _SILENCE_S:
            return ""
        gaps_s = sorted(gap_s for gap_s, _ in gaps)
        period_s = gaps_s[len(gaps_s) // 8]
        long_gaps = sum(gap_s - busy_s > _LONG_GAP * period_s for gap_s, busy_s in gaps)
        sent = round(sum(gaps_s) / period_s)
        if long_gaps >= _LONG_SHARE * len(gaps) and len(gaps) < _ARRIVING_SHARE * sent:
            return f"{len(gaps)} of at least {sent} frames arrived in {sum(gaps_s):.0f} s"
        return ""
