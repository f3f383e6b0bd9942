"""Colours and words that the overlay, the markers and the report share."""

import math

from vision_chart_assoc.chart.mark import Mark
from vision_chart_assoc.results import Detection, Object

Colour = tuple[int, int, int]
"""Blue, green, red."""
WHITE = (255, 255, 255)
INK = (28, 22, 18)
GREY = (190, 190, 190)
ALARM = (30, 30, 190)
WARNING = (0, 170, 255)
CRAFT = (255, 220, 120)
VIRTUAL = (255, 80, 255)
_BY_NAME = {
    "red": (70, 70, 255),
    "green": (90, 220, 50),
    "yellow": (40, 220, 255),
    "orange": (30, 150, 255),
    "amber": (30, 190, 255),
    "blue": (255, 150, 60),
}


def colour_of(mark: Mark) -> Colour:
    """The first of its colours that shows against the sea."""
    return next((_BY_NAME[name] for name in mark.colours if name in _BY_NAME), WHITE)


def whereabouts(detection: Detection | Object) -> str:
    """Range and relative bearing, as a lookout would call them."""
    degrees = round(math.degrees(detection.bearing_rad))
    side = "ahead" if degrees == 0 else f"{'port' if degrees > 0 else 'stbd'} {abs(degrees)}"
    return side if math.isnan(detection.range_m) else f"{detection.range_m:.0f} m  {side}"
