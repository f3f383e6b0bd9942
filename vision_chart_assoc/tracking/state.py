"""The navigation filter's state vector, and the fault hypotheses under which it is run."""

from enum import IntEnum

NORTH = 0
EAST = 1
POSITION = slice(0, 2)
"""Of the camera, in metres north and east of a reference point that follows the vessel."""
HEADING = 2
PITCH = 3
ROLL = 4
"""By how much each reads high, in radians."""
CLOCK = 5
"""By how many seconds the camera's stamps are late."""
ZOOM = 6
HEIGHT = 7
"""By what share the focal length and the camera's height are understated."""
HEADING_RATE = 8
"""How fast a faulty compass's error grows."""
VELOCITY = slice(9, 11)
GNSS_NOISE = slice(11, 13)
"""The slowly wandering error of a healthy receiver."""
GNSS_OFFSET = slice(13, 15)
GNSS_DRIFT = slice(15, 17)
"""The error of a faulty receiver, and how fast it grows."""
CORE = 17
"""After these come PER_MARK states for each mark in use."""
PER_MARK = 3
"""How far north and east of its charted place it lies, and how high above the water its foot is, in metres."""
POSE = slice(0, 3)
BIASES = slice(HEADING, HEIGHT + 1)


class Hypothesis(IntEnum):
    NOMINAL = 0
    GNSS_OFFSET = 1
    GNSS_DRIFT = 2
    GNSS_FROZEN = 3
    COMPASS_DRIFT = 4
    MANOEUVRE = 5
    """Every sensor is sound, and the vessel is changing her speed or is set sideways."""


SOUND = [Hypothesis.NOMINAL, Hypothesis.MANOEUVRE]
MONITOR = len(Hypothesis)
"""One more filter, which is never given the GNSS and never mixed. It is the visual fix, and checks the others."""
FILTERS = MONITOR + 1
