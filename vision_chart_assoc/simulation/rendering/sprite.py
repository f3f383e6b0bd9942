"""Flat cut-outs: drawn once, large, then placed in scenes at any size."""

import math
from collections.abc import Sequence
from functools import cached_property

import cv2
import numpy as np

from vision_chart_assoc.simulation.random_generator import RandomGenerator
from vision_chart_assoc.simulation.rendering.noise import any_noise

Point = tuple[float, float]
ALPHA = 3
"""The last channel of a texture."""


class Sprite:
    """Premultiplied RGBA. Its foot is the middle of the bottom edge, and `unit_px` texels make one unit of size."""

    def __init__(self, texture: np.ndarray, unit_px: float) -> None:
        self.unit_px = unit_px
        self._mipmaps = [texture]
        self.height, self.width = texture.shape[:2]

    def reduced(self, scale: float) -> tuple[np.ndarray, int]:
        """The texture to sample when drawing at `scale` pixels a texel, and by how much it is reduced."""
        level = min(max(0, math.floor(0.25 - math.log2(scale))), 7)
        while len(self._mipmaps) <= level:
            last = self._mipmaps[-1]
            even = cv2.copyMakeBorder(last, 0, last.shape[0] % 2, 0, last.shape[1] % 2, cv2.BORDER_CONSTANT)
            self._mipmaps.append(cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
        return self._mipmaps[level], 2**level

    @cached_property
    def outline(self) -> np.ndarray:
        """The convex hull of what is drawn, in texels."""
        contours, _ = cv2.findContours(self._mipmaps[0][..., ALPHA].copy(), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        texels = cv2.convexHull(np.concatenate(contours))
        return (texels + np.array([[0.0, 0.0], [1, 0], [0, 1], [1, 1]])).reshape(-1, 2)


class Sketch:
    """A drawing surface with x across from the foot and y up from the waterline, in units of `unit_px` texels."""

    def __init__(self, rng: RandomGenerator, width: float, height: float, unit_px: float) -> None:
        self.rng = rng
        self.unit_px = unit_px
        self.texture: np.ndarray = np.zeros((math.ceil(height * unit_px), math.ceil(width * unit_px), 4), np.uint8)
        sun = rng.uniform(-1.6, 1.6)
        depth = rng.uniform(0.1, 0.65)
        self._facet_light = [1.1 - depth * (1 - max(0.0, math.cos(normal - sun))) for normal in (-1, -0.3, 0.3, 1)]

    def polygon(self, points: Sequence[Point], colour: np.ndarray) -> None:
        cv2.fillPoly(self.texture, [np.array([self._texel(p) for p in points], np.int32)], _ink(colour))

    def block(self, x0: float, x1: float, y0: float, y1: float, colour: np.ndarray) -> None:
        cv2.rectangle(self.texture, self._texel((x0, y0)), self._texel((x1, y1)), _ink(colour), -1)

    def strut(self, start: Point, end: Point, thickness: float, colour: np.ndarray) -> None:
        thickness_px = max(1, round(thickness * self.unit_px * 0.8))
        cv2.line(self.texture, self._texel(start), self._texel(end), _ink(colour), thickness_px)

    def blob(self, x: float, y: float, rx: float, ry: float, colour: np.ndarray) -> None:
        axes = (round(rx * self.unit_px), round(ry * self.unit_px))
        cv2.ellipse(self.texture, self._texel((x, y)), axes, 0, 0, 360, _ink(colour), -1)

    def drum(self, y0: float, y1: float, r0: float, r1: float, colour: np.ndarray, x: float = 0.0) -> None:
        """A cylinder or cone, shaded from one side."""
        for left, light in zip((-1, -0.55, 0, 0.55), self._facet_light, strict=True):
            self.polygon([(x + left * r0, y0), (x + r0, y0), (x + r1, y1), (x + left * r1, y1)], colour * light)

    def railing(self, x0: float, x1: float, y: float, height: float, thickness: float, colour: np.ndarray) -> None:
        for level in (0.5, 1.0):
            self.strut((x0, y + height * level), (x1, y + height * level), thickness, colour)
        for x in np.linspace(x0, x1, 2 + min(60, int(abs(x1 - x0) / height * self.rng.uniform(0.5, 2)))):
            self.strut((x, y), (x, y + height), thickness, colour)

    def lattice(self, foot: Point, top: Point, r0: float, r1: float, thickness: float, colour: np.ndarray) -> None:
        """An open tower or boom, `r0` and `r1` from its axis at either end."""

        def at(along: float, side: float) -> Point:
            radius = r0 + (r1 - r0) * along
            return foot[0] + (top[0] - foot[0]) * along + side * radius, foot[1] + (top[1] - foot[1]) * along

        for side in (-1, 1, *(self.rng.uniform(-0.6, 0.6) for _ in range(self.rng.randint(0, 2)))):
            self.strut(at(0, side), at(1, side), thickness, colour * self.rng.uniform(0.7, 1.1))
        bays = self.rng.randint(2, 6)
        braced = self.rng.bernoulli(0.5)
        for bay in range(1, bays + 1):
            self.strut(at(bay / bays, -1), at(bay / bays, 1), thickness * 0.8, colour)
            if braced:
                side = -1 if bay % 2 else 1
                self.strut(at((bay - 1) / bays, side), at(bay / bays, -side), thickness * 0.6, colour)

    def band(self, y0: float, y1: float, colour: np.ndarray, strength: float = 1.0) -> None:
        """Repaints whatever is already drawn between two heights."""
        _, top_row = self._texel((0, y1))
        _, bottom_row = self._texel((0, y0))
        rows = self.texture[max(0, top_row) : max(0, bottom_row + 1)]
        if rows.size:
            mix = np.eye(4, dtype=np.float32) * (1 - strength)
            mix[:, ALPHA] = (*(np.minimum(colour, 1) * strength), 1)
            rows[:] = cv2.transform(rows, mix)

    def mottle(self, strength: float, roughness: float, grain: tuple[float, float]) -> None:
        gain = cv2.exp(strength * any_noise(self.rng, self.texture.shape, roughness, grain))
        gains = cv2.merge([gain, gain, gain, np.ones_like(gain)])
        self.texture = cv2.multiply(self.texture, gains, dtype=cv2.CV_8U)

    def sprite(self) -> Sprite:
        return Sprite(self.texture, self.unit_px)

    def _texel(self, point: Point) -> tuple[int, int]:
        rows, columns = self.texture.shape[:2]
        return int(columns / 2 + point[0] * self.unit_px), int(rows - point[1] * self.unit_px)


def _ink(colour: np.ndarray) -> tuple[float, ...]:
    red, green, blue = colour.tolist()
    return red * 255, green * 255, blue * 255, 255.0
