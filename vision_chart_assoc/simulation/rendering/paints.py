"""Surface colours, as red, green and blue from 0 to 1 in full daylight."""

import colorsys

import numpy as np

from vision_chart_assoc.simulation.random_generator import RandomGenerator

_PAINTS = {
    "red": ((0.78, 0.1, 0.09), (0.8, 0.16, 0.26), (0.55, 0.12, 0.1), (0.88, 0.25, 0.14)),
    "green": ((0.07, 0.5, 0.27), (0.1, 0.68, 0.48), (0.06, 0.3, 0.18), (0.2, 0.62, 0.25)),
    "yellow": ((0.88, 0.72, 0.1), (0.75, 0.55, 0.12), (0.92, 0.85, 0.4)),
    "black": ((0.07, 0.07, 0.08), (0.14, 0.13, 0.13)),
    "white": ((0.9, 0.9, 0.88), (0.75, 0.74, 0.7)),
    "orange": ((0.92, 0.4, 0.1),),
    "blue": ((0.1, 0.22, 0.55), (0.08, 0.12, 0.26), (0.2, 0.5, 0.7)),
    "grey": ((0.45, 0.46, 0.48), (0.28, 0.28, 0.29), (0.58, 0.55, 0.5)),
    "brown": ((0.22, 0.16, 0.12), (0.3, 0.15, 0.1), (0.4, 0.33, 0.25)),
    "leaf": ((0.15, 0.23, 0.11), (0.1, 0.14, 0.1), (0.27, 0.33, 0.14), (0.2, 0.25, 0.2), (0.33, 0.29, 0.16)),
    "sand": ((0.7, 0.63, 0.5), (0.5, 0.46, 0.38)),
}


def paint(rng: RandomGenerator, *names: str) -> np.ndarray:
    """A shade of one of the named colours. A name that is not known gives grey."""
    return rng.vary(rng.choice(_PAINTS.get(rng.choice(names), _PAINTS["grey"])), 0.06, 0.12)


def any_paint(rng: RandomGenerator) -> np.ndarray:
    """The mostly dull colours of hulls and walls."""
    if rng.bernoulli(0.8):
        return paint(rng, "white", "white", "white", "grey", "grey", "black", "brown", "sand", "blue", "red")
    return np.array(colorsys.hsv_to_rgb(rng.random(), rng.uniform(0.1, 0.8), rng.uniform(0.2, 0.9)))
