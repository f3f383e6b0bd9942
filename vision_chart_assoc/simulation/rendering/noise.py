"""Tileable fractal noise, the raw stuff of clouds, waves, foliage and rust."""

from functools import cache

import cv2
import numpy as np

from vision_chart_assoc.simulation.random_generator import RandomGenerator

_TILE = 512


@cache
def _tile(roughness: float) -> np.ndarray:
    frequency = np.hypot(np.fft.fftfreq(_TILE)[:, None], np.fft.rfftfreq(_TILE))
    white = np.random.default_rng(round(roughness * 100)).standard_normal((_TILE, _TILE))
    spectrum = np.fft.rfft2(white) * np.maximum(frequency, 4 / _TILE) ** -roughness * np.exp(-((frequency / 0.4) ** 2))
    field = np.fft.irfft2(spectrum)
    return ((field - field.mean()) / field.std()).astype(np.float32)


def noise(
    shape: tuple[int, ...], roughness: float, grain: tuple[float, float], origin: tuple[float, float]
) -> np.ndarray:
    """Unit-variance noise from `origin` (x, y, in pixels), stretched by `grain`. Roughness 0 is white, 2 is cloudy."""
    grain_x, grain_y = grain
    x, y = origin
    to_tile = np.array([[1 / grain_x, 0, x / grain_x % _TILE], [0, 1 / grain_y, y / grain_y % _TILE]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(_tile(roughness), to_tile, (shape[1], shape[0]), flags=flags, borderMode=cv2.BORDER_WRAP)


def any_noise(rng: RandomGenerator, shape: tuple[int, ...], roughness: float, grain: tuple[float, float]) -> np.ndarray:
    return noise(shape, roughness, grain, (rng.uniform(0, 1e5), rng.uniform(0, 1e5)))
