"""Lights at night: the lanterns of marks, and the lamps of ships and shores that can be taken for them."""

import numpy as np

from vision_chart_assoc.chart.mark import Mark

_LANTERNS = {"red": (1.0, 0.15, 0.1), "green": (0.15, 1.0, 0.55), "yellow": (1.0, 0.8, 0.2)}
_WHITE = (1.0, 0.95, 0.85)
_SODIUM = (1.0, 0.6, 0.2)
_LAMPS = (_WHITE, _SODIUM, _WHITE, _SODIUM, _LANTERNS["red"])
_LAMP_SPACING_PX = 45


def light_mark(picture: np.ndarray, mark: Mark, outline: np.ndarray, clarity: float) -> None:
    """A steady lantern at its top, and the streak of that on the water. Flashing is not modelled."""
    _, rows = outline.T
    x, top = outline[rows.argmin()]
    foot = rows.max()
    colour = np.multiply(_LANTERNS.get(mark.colours[0] if mark.colours else "", _WHITE), clarity)
    radius = 0.7 + (foot - top) * 0.03
    _glow(picture, (x, top + radius), (radius, radius), colour * 2.5)
    _glow(picture, (x, top + radius), (radius * 4, radius * 4), colour * 0.12)
    _glow(picture, (x, foot + (foot - top) * 0.9), (radius * 1.2, (foot - top) * 0.55), colour * 0.2)


def light_lamps(picture: np.ndarray, solid: np.ndarray, seed: int, clarity: float) -> None:
    """On the `solid` pixels of a ship or a shore."""
    rng = np.random.default_rng(seed)
    rows, columns = np.nonzero(solid)
    for share, size, kind in rng.random((1 + solid.shape[1] // _LAMP_SPACING_PX, 3)):
        at = int(share * len(rows))
        colour = _LAMPS[int(kind * len(_LAMPS))]
        _glow(picture, (columns[at], rows[at]), (0.6 + size,) * 2, np.multiply(colour, 2 * size * clarity))


def _glow(picture: np.ndarray, centre: tuple[float, ...], radii: tuple[float, ...], colour: np.ndarray) -> None:
    """Adds a Gaussian spot, whose standard deviations across and down are `radii`."""
    height, width = picture.shape[:2]
    x, y = centre
    radius_x, radius_y = radii
    columns, across = _profile(x, radius_x, width)
    rows, down = _profile(y, radius_y, height)
    if len(across) and len(down):
        picture[rows, columns] += np.outer(down, across)[..., None] * colour


def _profile(centre: float, radius: float, extent: int) -> tuple[slice, np.ndarray]:
    """The pixels within three radii of the centre along one axis, and the Gaussian's value at each."""
    start = max(0, int(centre - 3 * radius))
    stop = min(extent, int(centre + 3 * radius) + 1)
    return slice(start, stop), np.exp(-0.5 * ((np.arange(start, stop) + 0.5 - centre) / radius) ** 2)
