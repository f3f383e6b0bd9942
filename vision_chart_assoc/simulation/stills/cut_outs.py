"""Things cut out of photographs, as sprites to place in any scene."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from vision_chart_assoc.chart.mark import Mark
from vision_chart_assoc.datasets.photographs import CutOut, LabelledPhotograph, read_picture
from vision_chart_assoc.simulation.random_generator import RandomGenerator
from vision_chart_assoc.simulation.rendering.paints import paint
from vision_chart_assoc.simulation.rendering.sprite import ALPHA, Sprite

_SIGNAL_COLOURS = ("red", "green", "yellow")
_SHORE_LENGTH = 14
"""In its own heights, like a drawn coast."""


class CutOuts:
    def __init__(self, photographs: Sequence[tuple[Path, LabelledPhotograph]]) -> None:
        self._by_what: dict[str, list[tuple[Path, CutOut]]] = defaultdict(list)
        for folder, photograph in photographs:
            for each in photograph.cut_outs:
                self._by_what[each.what].append((folder / each.file, each))

    def has(self, what: str) -> bool:
        return what in self._by_what

    def sprite(self, rng: RandomGenerator, what: str) -> Sprite:
        path, _ = rng.choice(self._by_what[what])
        return _sprite(path, what == "shore")

    def mark(self, rng: RandomGenerator) -> tuple[Mark, Sprite]:
        """There are few, so one of a single signal colour is often painted another."""
        path, cut_out = rng.choice(self._by_what["mark"])
        colours = tuple(cut_out.colours)
        sprite = _sprite(path, False)
        if len(colours) == 1 and colours[0] in _SIGNAL_COLOURS and rng.bernoulli(0.7):
            colours = (rng.choice([*_SIGNAL_COLOURS, *_SIGNAL_COLOURS, "white", "black"]),)
            sprite = _repainted(sprite, paint(rng, *colours))
        return Mark("", 0.0, 0.0, kind=cut_out.kind, colours=colours), sprite


@cache
def _sprite(path: Path, is_shore: bool) -> Sprite:
    rgba = cv2.cvtColor(read_picture(path, cv2.IMREAD_UNCHANGED), cv2.COLOR_BGRA2RGBA)
    if is_shore:
        rgba = _lengthened(rgba)
    return Sprite(cv2.cvtColor(rgba, cv2.COLOR_RGBA2mRGBA), len(rgba))


def _lengthened(shore: np.ndarray) -> np.ndarray:
    """Mirrored end to end, and sloping to the water at both ends."""
    rows, columns = shore.shape[:2]
    shore = cv2.copyMakeBorder(shore, 0, 0, 0, max(0, _SHORE_LENGTH * rows - columns), cv2.BORDER_REFLECT)
    from_end = np.minimum(np.arange(shore.shape[1]), np.arange(shore.shape[1])[::-1])
    shore[np.arange(rows)[::-1, None] > from_end * 1.5] = 0
    return shore


def _repainted(sprite: Sprite, colour: np.ndarray) -> Sprite:
    """Each texel is grey plus some paint. The grey stays, and the paint changes."""
    texture, _ = sprite.reduced(1)
    rgb = texture[..., :ALPHA].astype(np.float32)
    grey = rgb.min(axis=2, keepdims=True)
    amount = rgb.max(axis=2, keepdims=True) - grey
    amount *= 230 / max(np.percentile(amount[texture[..., ALPHA] > 0], 90), 60)
    repainted = np.minimum(grey * 0.8 + amount * colour, texture[..., ALPHA, None])
    return Sprite(np.dstack([repainted.astype(np.uint8), texture[..., ALPHA]]), sprite.unit_px)
