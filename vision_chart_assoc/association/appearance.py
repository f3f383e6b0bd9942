"""What a chart and a picture can both say about a mark's looks."""

import numpy as np

from vision_chart_assoc.chart.mark import Mark

TRAITS = ("red", "green", "yellow", "black", "white", "buoy")
_SEEN_AS = {"orange": "red", "amber": "yellow", "brown": "black"}


def traits(mark: Mark) -> np.ndarray:
    """For each of TRAITS: 1 if the mark has it, -1 if not, 0 if the chart does not say."""
    colours = {_SEEN_AS.get(colour, colour) for colour in mark.colours}
    has_colour = [(1 if name in colours else -1) if colours else 0 for name in TRAITS[:-1]]
    return np.array([*has_colour, {"buoy": 1, "beacon": -1}.get(mark.kind, 0)], np.float32)
