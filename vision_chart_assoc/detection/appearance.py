"""What a chart and a picture can both say about a mark's appearance."""

from functools import lru_cache

import numpy as np

from vision_chart_assoc.chart.mark import Mark

_COLOURS = ("red", "green", "yellow", "black", "white")
TRAITS = (*_COLOURS, "buoy")
UNKNOWN_HEIGHT_M = 3.0
"""Of a mark of which nothing is known."""
_SEEN_AS = {"orange": "red", "amber": "yellow", "brown": "black"}
_HEIGHTS_M = {"can": 2.0, "conical": 2.0, "spherical": 1.5, "barrel": 1.2, "spar": 3.0, "tower": 9.0, "lattice": 8.0}


def typical_height_m(mark: Mark) -> float:
    return _HEIGHTS_M.get(mark.shape, 4.5 if mark.shape else UNKNOWN_HEIGHT_M)


def traits(mark: Mark) -> np.ndarray:
    """For each of TRAITS: 1 if the mark has it, -1 if not, 0 if the chart does not say."""
    return _traits(mark.colours, mark.kind)


@lru_cache(maxsize=1024)
def _traits(charted: tuple[str, ...], kind: str) -> np.ndarray:
    colours = {_SEEN_AS.get(colour, colour) for colour in charted}
    absent = -1 if colours else 0
    has_colour = [1 if name in colours else absent for name in _COLOURS]
    is_buoy = {"buoy": 1, "beacon": -1}.get(kind, 0)
    return np.array([*has_colour, is_buoy], np.float32)
