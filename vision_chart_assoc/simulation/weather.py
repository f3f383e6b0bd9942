"""The light, the sky and the state of the sea."""

from dataclasses import dataclass

import numpy as np

from vision_chart_assoc.simulation.chance import Chance

_SKIES = {  # at the horizon, and overhead
    "clear": ((0.72, 0.82, 0.93), (0.33, 0.52, 0.88)),
    "deep": ((0.45, 0.58, 0.82), (0.25, 0.4, 0.8)),
    "overcast": ((0.7, 0.72, 0.75), (0.5, 0.53, 0.58)),
    "glare": ((0.95, 0.96, 1.0), (1.0, 1.0, 1.1)),
    "storm": ((0.42, 0.45, 0.52), (0.27, 0.3, 0.38)),
    "dusk": ((0.85, 0.66, 0.52), (0.35, 0.38, 0.55)),
}
_WATERS = (
    (0.1, 0.19, 0.38),
    (0.16, 0.28, 0.42),
    (0.3, 0.33, 0.37),
    (0.1, 0.2, 0.22),
    (0.33, 0.33, 0.28),
    (0.2, 0.42, 0.42),
)


@dataclass(frozen=True)
class Weather:
    air: np.ndarray
    zenith: np.ndarray
    cloud: np.ndarray
    cloud_cover: float
    """From -2, for none, to 2, for all."""
    cloud_grain: float
    light: np.ndarray
    """What falls on the side of an object that faces the camera."""
    visibility_m: float
    water: np.ndarray
    sheen: float
    """How much of the sky the water reflects."""
    wave_m: float
    wave_contrast: float
    wave_stretch: float
    streaks: float
    mirror: float
    glitter: float
    glitter_azimuth_rad: float
    glitter_width_rad: float
    origin: tuple[float, float]
    """Where in the noise this day's clouds and waves lie."""


def random_weather(chance: Chance) -> Weather:
    sky = chance.weighted({"clear": 30, "deep": 10, "overcast": 30, "glare": 12, "storm": 10, "dusk": 8})
    air, zenith = (chance.vary(colour, 0.03, 0.1) for colour in _SKIES[sky])
    calm = chance.odds(0.2)
    light = chance.scale(0.6, 1.3) if sky in ("clear", "deep") and chance.odds(0.75) else chance.scale(0.2, 1.1)
    return Weather(
        air=air,
        zenith=zenith,
        cloud=chance.vary((float(air.mean()),) * 3, 0.03, 0.2),
        cloud_cover=chance.uniform(-2, 1.5),
        cloud_grain=chance.scale(0.6, 3),
        light=chance.vary((light,) * 3, 0.05, 0.0),
        visibility_m=chance.scale(8_000, 60_000) if chance.odds(0.8) else chance.scale(1_500, 8_000),
        water=chance.vary(chance.choice(_WATERS), 0.07, 0.3),
        sheen=chance.uniform(0.35, 0.95) if calm else chance.uniform(0, 0.8) ** 2,
        wave_m=chance.scale(0.04, 0.5),
        wave_contrast=chance.scale(0.02, 0.1) if calm else chance.scale(0.04, 0.25),
        wave_stretch=chance.scale(2.5, 8),
        streaks=chance.scale(0.02, 0.16),
        mirror=chance.uniform(0.3, 0.85) if calm else chance.uniform(0, 0.35),
        glitter=chance.uniform(0.2, 1) if chance.odds(0.3) else 0.0,
        glitter_azimuth_rad=chance.gauss(0, 0.3),
        glitter_width_rad=chance.scale(0.1, 3),
        origin=(chance.uniform(0, 1e4), chance.uniform(0, 1e4)),
    )
