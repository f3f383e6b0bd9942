"""The light, the sky and the state of the sea."""

from dataclasses import dataclass, replace

import numpy as np

from vision_chart_assoc.simulation.random_generator import RandomGenerator
from vision_chart_assoc.simulation.voyages.faults import CONDITIONS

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
_RIVERS = ((0.25, 0.3, 0.12), (0.36, 0.33, 0.2), (0.06, 0.07, 0.06))
_FLAT_CALM_SHARE = 0.2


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
    swell_m: float = 0.0
    """How much of a floating thing the waves in front of it can hide."""
    whitecaps: float = 0.0
    lens_drops: float = 0.0
    night: bool = False
    glassy: float = 0.0
    """In a flat calm, the share of the water's colour that is a mirror image, however tall the thing mirrored."""
    ripple: float = 0.0
    """How far ripples bend that image, as a share of the distance below the horizon."""


def random_weather(rng: RandomGenerator) -> Weather:
    sky = rng.weighted({"clear": 30, "deep": 10, "overcast": 30, "glare": 12, "storm": 10, "dusk": 8})
    air, zenith = (rng.vary(colour, 0.03, 0.1) for colour in _SKIES[sky])
    calm = rng.bernoulli(0.2)
    light = rng.log_uniform(0.6, 1.3) if sky in ("clear", "deep") and rng.bernoulli(0.75) else rng.log_uniform(0.2, 1.1)
    return Weather(
        air=air,
        zenith=zenith,
        cloud=rng.vary((float(air.mean()),) * 3, 0.03, 0.2),
        cloud_cover=rng.uniform(-2, 1.5),
        cloud_grain=rng.log_uniform(0.6, 3),
        light=rng.vary((light,) * 3, 0.05, 0.0),
        visibility_m=rng.log_uniform(8_000, 60_000) if rng.bernoulli(0.8) else rng.log_uniform(1_500, 8_000),
        water=rng.vary(rng.choice(_WATERS), 0.07, 0.3),
        sheen=rng.uniform(0.35, 0.95) if calm else rng.uniform(0, 0.8) ** 2,
        wave_m=rng.log_uniform(0.04, 0.5),
        wave_contrast=rng.log_uniform(0.02, 0.1) if calm else rng.log_uniform(0.04, 0.25),
        wave_stretch=rng.log_uniform(2.5, 8),
        streaks=rng.log_uniform(0.02, 0.16),
        mirror=rng.uniform(0.3, 0.85) if calm else rng.uniform(0, 0.35),
        glitter=rng.uniform(0.2, 1) if rng.bernoulli(0.3) else 0.0,
        glitter_azimuth_rad=rng.gauss(0, 0.3),
        glitter_width_rad=rng.log_uniform(0.1, 3),
        origin=(rng.uniform(0, 1e4), rng.uniform(0, 1e4)),
    )


def any_weather(rng: RandomGenerator) -> Weather:
    weather = in_condition(rng, random_weather(rng), rng.weighted(CONDITIONS))
    if weather.swell_m or not rng.bernoulli(_FLAT_CALM_SHARE):
        return weather
    return replace(
        weather,
        water=rng.vary(rng.choice([*_WATERS, *_RIVERS, *_RIVERS]), 0.1, 0.3) * min(1.0, weather.air.mean() * 1.5),
        sheen=rng.uniform(0, 0.2),
        wave_contrast=rng.log_uniform(0.01, 0.08),
        mirror=1.0,
        glassy=rng.uniform(0.4, 0.92),
        ripple=rng.log_uniform(0.004, 0.12),
    )


def in_condition(rng: RandomGenerator, weather: Weather, condition: str) -> Weather:
    if condition == "dusk":
        air, zenith = (rng.vary(colour, 0.1, 0.1) for colour in _SKIES["dusk"])
        return _dimmed(replace(weather, air=air, zenith=zenith, light=weather.light * 0.5), rng.uniform(0.3, 0.8))
    if condition == "back-light":
        air, zenith = (rng.vary(colour, 0.04, 0.1) for colour in _SKIES["glare"])
        light = rng.vary((0.15,) * 3, 0.05, 0.4)
        glitter = rng.uniform(0.6, 1.3)
        return replace(weather, air=air, zenith=zenith, cloud=air, light=light, glitter=glitter)
    if condition == "fog":
        return in_fog(weather, rng.log_uniform(250, 1500))
    if condition == "rain":
        return replace(in_fog(weather, rng.log_uniform(1500, 6000)), lens_drops=rng.uniform(0.3, 1), mirror=0.0)
    if condition == "rough":
        return replace(
            weather,
            wave_m=rng.log_uniform(0.4, 1.2),
            wave_contrast=rng.uniform(0.15, 0.35),
            swell_m=rng.uniform(0.4, 1.4),
            whitecaps=rng.uniform(0.3, 1),
            mirror=0.0,
        )
    if condition == "night":
        return replace(_dimmed(weather, rng.log_uniform(0.06, 0.25)), night=True, glitter=0.0)
    return weather


def in_fog(weather: Weather, visibility_m: float) -> Weather:
    grey = weather.air * 0.25 + float(weather.air.mean()) * 0.75
    return replace(weather, air=grey, zenith=grey, cloud=grey, cloud_cover=-3, visibility_m=visibility_m, glitter=0.0)


def _dimmed(weather: Weather, share: float) -> Weather:
    return replace(
        weather, **{name: getattr(weather, name) * share for name in ("air", "zenith", "cloud", "light", "water")}
    )
