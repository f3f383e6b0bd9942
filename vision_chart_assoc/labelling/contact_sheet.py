"""A page of labels, drawn at random, to check by eye."""

import random
from pathlib import Path

import cv2
import numpy as np

from vision_chart_assoc.drawing.labels import Label, pixel, shorten
from vision_chart_assoc.drawing.style import CRAFT, WARNING, WHITE
from vision_chart_assoc.geometry import boxes as box

_COLUMNS, _ROWS_EACH, _TILE_PX = 10, 4, 120


class ContactSheet:
    """The upper rows are the detector's, and the lower ones were followed into frames where it had missed them."""

    def __init__(self) -> None:
        self._tiles: tuple[list[np.ndarray], ...] = ([], [])
        self._offered, self._random = [0, 0], random.Random(0)

    def offer(self, image: np.ndarray, edges: np.ndarray, name: str, followed: bool) -> None:
        self._offered[followed] += 1
        tiles, place = self._tiles[followed], self._random.randrange(self._offered[followed])
        if place < _COLUMNS * _ROWS_EACH:
            zoom = _TILE_PX / 2 / box.sizes(edges).max()
            shift = _TILE_PX / 2 - box.centres(edges) * zoom
            tile = cv2.warpAffine(
                image, np.column_stack([np.eye(2) * zoom, shift + (zoom - 1) / 2]), (_TILE_PX, _TILE_PX)
            )
            cv2.rectangle(
                tile, pixel(edges[:2] * zoom + shift), pixel(edges[2:] * zoom + shift), WARNING if followed else CRAFT
            )
            Label([(shorten(name)[-18:], WHITE)], 0.8).draw(tile, np.zeros(2))
            tiles.insert(place, tile)
            del tiles[_COLUMNS * _ROWS_EACH :]

    def write(self, path: Path, note: str) -> None:
        parts = []
        for tiles, title in zip(
            self._tiles, (f"{note} Detected:", "Followed, where the detector missed:"), strict=True
        ):
            parts.append(banner := np.zeros((24, _COLUMNS * _TILE_PX, 3), np.uint8))
            Label([(title, WHITE)], 1.1).draw(banner, np.zeros(2))
            padded = tiles + [np.zeros((_TILE_PX, _TILE_PX, 3), np.uint8)] * (-len(tiles) % _COLUMNS)
            parts += [np.hstack(padded[start : start + _COLUMNS]) for start in range(0, len(padded), _COLUMNS)]
        path.write_bytes(cv2.imencode(".png", np.vstack(parts))[1].tobytes())
