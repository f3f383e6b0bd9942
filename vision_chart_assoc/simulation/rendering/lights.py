"""Lights at night: the lanterns of marks, and the lamps of ships and shores that can be taken for them."""

import numpy as np

from vision_chart_assoc.chart.mark import Mark

_LANTERNS = {"red": (1.0, 0.15, 0.1), "green": (0.15, 1.0, 0.55), "yellow": (1.0, 0.8, 0.2)}
_WHITE, _SODIUM = (1.0, 0.95, 0.85), (1.0, 0.6, 0.2)
_LAMP_SPACING_PX = 45


def light_mark(picture: np.ndarray, mark: Mark, outline: np.ndarray, clarity: float) -> None:
    """A steady lantern at its top, and the streak of that on the water. Flashing is not modelled."""
    (x, top), foot = outline[outline[:, 1].argmin()], outline[:, 1].max()
    colour = np.multiply(_LANTERNS.get(mark.colours[0] if mark.colours else "", _WHITE), clarity)
    radius = 0.7 + (foot - top) * 0.03
    _glow(picture, (x, top + radius), (radius, radius), colour * 2.5)
    _glow(picture, (x, top + radius), (radius * 4, radius * 4), colour * 0.12)
    _glow(picture, (x, foot + (foot - top) * 0.9), (radius * 1.2, (foot - top) * 0.55), colour * 0.2)


def light_lamps(picture: np.ndarray, solid: np.ndarray, seed: int, clarity: float) -> None:
    """On the `solid` pixels of a ship or a shore."""
    rng, (rows, columns) = np.random.default_rng(seed), np.nonzero(solid)
    for share, size, kind in rng.random((1 + solid.shape[1] // _LAMP_SPACING_PX, 3)):
        at, colour = int(share * len(rows)), (_WHITE, _SODIUM, _WHITE, _SODIUM, _LANTERNS["red"])[int(kind * 5)]
        _glow(picture, (columns[at], rows[at]), (0.6 + size,) * 2, np.multiply(colour, 2 * size * clarity))


def _glow(picture: np.ndarray, centre: tuple[float, ...], radii: tuple[float, ...], colour: np.ndarray) -> None:
    xs, ys = (
        np.arange(max(0, int(at - 3 * radius)), min(extent, int(at + 3 * radius) + 1))
        for at, radius, extent in zip(centre, radii, picture.shape[1::-1], strict=True)
    )
    if len(xs) and len(ys):
        across, down = (
            np.exp(-0.5 * ((at + 0.5 - c) / r) ** 2) for at, c, r in zip((xs, ys), centre, radii, strict=True)
        )
        picture[ys[0] : ys[-1] + 1, xs[0] : xs[-1] + 1] += np.outer(down, across)[..., None] * colour
