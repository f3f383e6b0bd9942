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

    def draw(self, image: np.ndarray, corner: np.ndarray, ground: Colour = INK) -> None:
        shade(image, np.concatenate([corner, corner + self.size]), ground)
        for row, (text, colour) in enumerate(self.lines):
            at = pixel(corner + np.array([5, 14 + 15 * row]) * self.scale)
            cv2.putText(image, text, at, _FONT, 0.42 * self.scale, colour, self._weight, cv2.LINE_AA)


def shade(image: np.ndarray, area: np.ndarray, colour: Colour) -> None:
    x0, y0, x1, y1 = area.clip(0).astype(int)
    if (region := image[y0:y1, x0:x1]).size:
        region[:] = cv2.transform(region, np.column_stack([np.eye(3) * 0.25, np.array(colour) * 0.75]))


def pixel(point: np.ndarray | Sequence[float]) -> tuple[int, int]:
    return round(point[0]), round(point[1])


def find_place(
    size: np.ndarray, target: np.ndarray, taken: np.ndarray, frame: np.ndarray, gap: float
) -> np.ndarray | None:
    """The free box of this size that is nearest to `target`: above it for choice, where it hides only sky."""
    rows, shifts = (grid.ravel() for grid in np.meshgrid(np.arange(7), [0, -0.55, 0.55, -1.1, 1.1]))
    step = size[1] + gap
    x = ((target[0] + target[2] - size[0]) / 2 + shifts * size[0]).clip(0, max(0, frame[0] - size[0]))
    above = np.column_stack([x, target[1] - 3 * gap - step * (rows + 1)])
    below = np.column_stack([x, target[3] + 3 * gap + step * rows])
    cost = rows + 2.5 * abs(shifts)
    corners = np.vstack([above, below])[np.argsort(np.concatenate([cost, cost + 1.5]), kind="stable")]
    places = np.hstack([corners, corners + size])
    free = (places[:, 1] >= 0) & (places[:, 3] <= frame[1]) & ~box.overlap(places[:, None], taken).any(axis=1)
    return places[free][0] if free.any() else None
