"""Text on a picture, and finding it a place where it covers nothing."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from anyascii import anyascii

from vision_chart_assoc.drawing.style import INK, Colour
from vision_chart_assoc.geometry import boxes as box

_FONT = cv2.FONT_HERSHEY_SIMPLEX
_LONGEST = 34


def shorten(name: str) -> str:
    """The end of a mark's name is what tells it from its neighbours. OpenCV 4 draws only ASCII."""
    name = " ".join(anyascii(name).split())
    return name if len(name) <= _LONGEST else f"{name[:12]}..{name[14 - _LONGEST :]}"


@dataclass(frozen=True)
class Label:
    lines: Sequence[tuple[str, Colour]]
    scale: float

    @property
    def size(self) -> np.ndarray:
        widths = [cv2.getTextSize(text, _FONT, 0.42 * self.scale, self._weight)[0][0] for text, _ in self.lines]
        return np.array([max(widths) + 10 * self.scale, (15 * len(self.lines) + 4) * self.scale])

    @property
    def _weight(self) -> int:
        return max(1, int(self.scale))

    def draw(self, image: np.ndarray, corner: np.ndarray, background: Colour = INK) -> None:
        shade(image, np.concatenate([corner, corner + self.size]), background)
        for row, (text, colour) in enumerate(self.lines):
            at = pixel(corner + np.array([5, 14 + 15 * row]) * self.scale)
            cv2.putText(image, text, at, _FONT, 0.42 * self.scale, colour, self._weight, cv2.LINE_AA)


def shade(image: np.ndarray, area: np.ndarray, colour: Colour) -> None:
    x0, y0, x1, y1 = area.clip(0).astype(int)
    region = image[y0:y1, x0:x1]
    if region.size:
        region[:] = cv2.transform(region, np.column_stack([np.eye(3) * 0.25, np.array(colour) * 0.75]))


def pixel(point: np.ndarray | Sequence[float]) -> tuple[int, int]:
    return round(point[0]), round(point[1])


def find_place(
    size: np.ndarray, target: np.ndarray, taken: np.ndarray, frame: np.ndarray, gap: float
) -> np.ndarray | None:
    """The free box of this size that is nearest to `target`: above it for choice, where it hides only sky."""
    width, height = size
    frame_width, frame_height = frame
    left, top, right, bottom = target
    rows, shifts = (grid.ravel() for grid in np.meshgrid(np.arange(7), [0, -0.55, 0.55, -1.1, 1.1]))
    step = height + gap
    x = ((left + right - width) / 2 + shifts * width).clip(0, max(0, frame_width - width))
    above = np.column_stack([x, top - 3 * gap - step * (rows + 1)])
    below = np.column_stack([x, bottom + 3 * gap + step * rows])
    cost = rows + 2.5 * abs(shifts)
    corners = np.vstack([above, below])[np.argsort(np.concatenate([cost, cost + 1.5]), kind="stable")]
    places = np.hstack([corners, corners + size])
    _, tops, _, bottoms = places.T
    in_frame = (tops >= 0) & (bottoms <= frame_height)
    free = in_frame & ~box.overlap(places[:, None], taken).any(axis=1)
    return places[free][0] if free.any() else None
