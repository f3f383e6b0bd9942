"""A page of labels, drawn at random, to check by eye."""

import random
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np

from vision_chart_assoc.drawing.labels import Label, pixel, shorten
from vision_chart_assoc.drawing.style import CRAFT, WARNING, WHITE
from vision_chart_assoc.geometry import boxes as box

_COLUMNS = 10
_MOST_TILES = 4 * _COLUMNS
_TILE_PX = 120


class ContactSheet:
    """The upper rows are the detector's, and the lower ones were followed into frames where it had missed them."""

    def __init__(self) -> None:
        self._detected = _Section()
        self._followed = _Section()
        self._random = random.Random(0)

    def offer(self, image: np.ndarray, edges: np.ndarray, name: str, followed: bool) -> None:
        """Reservoir sampling: every label has the same probability of being shown."""
        section = self._followed if followed else self._detected
        section.offered += 1
        place = self._random.randrange(section.offered)
        if place < _MOST_TILES:
            section.tiles.insert(place, _tile(image, edges, name, WARNING if followed else CRAFT))
            del section.tiles[_MOST_TILES:]

    def write(self, path: Path, note: str) -> None:
        rows = self._detected.rows(f"{note} Detected:") + self._followed.rows("Followed, where the detector missed:")
        _, png = cv2.imencode(".png", np.vstack(rows))
        path.write_bytes(png.tobytes())


@dataclass
class _Section:
    tiles: list[np.ndarray] = field(default_factory=list)
    offered: int = 0

    def rows(self, title: str) -> list[np.ndarray]:
        banner = np.zeros((24, _COLUMNS * _TILE_PX, 3), np.uint8)
        Label([(title, WHITE)], 1.1).draw(banner, np.zeros(2))
        blank = np.zeros((_TILE_PX, _TILE_PX, 3), np.uint8)
        padded = self.tiles + [blank] * (-len(self.tiles) % _COLUMNS)
        return [banner, *(np.hstack(padded[start : start + _COLUMNS]) for start in range(0, len(padded), _COLUMNS))]


def _tile(image: np.ndarray, edges: np.ndarray, name: str, colour: tuple[int, ...]) -> np.ndarray:
    zoom = _TILE_PX / 2 / box.sizes(edges).max()
    shift = _TILE_PX / 2 - box.centres(edges) * zoom
    transform = np.column_stack([np.eye(2) * zoom, shift + (zoom - 1) / 2])
    tile = cv2.warpAffine(image, transform, (_TILE_PX, _TILE_PX))
    top_left, bottom_right = edges.reshape(2, 2) * zoom + shift
    cv2.rectangle(tile, pixel(top_left), pixel(bottom_right), colour)
    Label([(shorten(name)[-18:], WHITE)], 0.8).draw(tile, np.zeros(2))
    return tile
