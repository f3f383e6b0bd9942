"""Noticing that frames are lost on the way to the node."""

import itertools
from collections import deque

_WINDOW_S = 2.0


class FrameLoss:
    """CameraInfo is small enough to get through, and drivers send one with each frame."""

    def __init__(self) -> None:
        self._frames: deque[tuple[float, float, float]] = deque(maxlen=512)
        self._infos: deque[float] = deque(maxlen=512)

    def frame(self, now_s: float, stamp_s: float, busy_s: float) -> None:
        self._frames.append((now_s, stamp_s, busy_s))

    def info(self, now_s: float) -> None:
        self._infos.append(now_s)

    def rate_hz(self, now_s: float) -> float:
        return sum(0 <= now_s - at_s < _WINDOW_S for at_s, _, _ in self._frames) / _WINDOW_S

    def shortfall(self, now_s: float) -> str:
        """In words, or empty. Frames that were skipped because the node was busy are no loss."""
        frames = [each for each in self._frames if 0 <= now_s - each[0] < _WINDOW_S]
        sent = sum(0 <= now_s - at_s < _WINDOW_S for at_s in self._infos)
        gaps = sorted(b[1] - a[1] for a, b in itertools.pairwise(frames) if b[1] > a[1])
        if sent < 4 and len(gaps) >= 3:
            sent = round(sum(gaps) / gaps[len(gaps) // 4])
        if sent >= 6 and len(frames) < 0.6 * sent and sum(each[2] for each in frames) < 0.5 * _WINDOW_S:
            return f"{len(frames)} of about {sent} frames arrived in {_WINDOW_S:.0f} s"
        return ""
