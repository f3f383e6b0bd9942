"""Seeded random draws for the renderer."""

import math
import random
from collections.abc import Mapping
from typing import TypeVar

import numpy as np

T = TypeVar("T")


class RandomGenerator(random.Random):
    def odds(self, probability: float) -> bool:
        return self.random() < probability

    def scale(self, low: float, high: float) -> float:
        """Uniform in the logarithm."""
        return math.exp(self.uniform(math.log(low), math.log(high)))

    def weighted(self, weights: Mapping[T, float]) -> T:
        return self.choices(list(weights), list(weights.values()))[0]

    def vary(self, colour: tuple[float, ...] | np.ndarray, hue: float = 0.08, value: float = 0.2) -> np.ndarray:
        shared = self.gauss(0, value)
        return np.array([part * math.exp(shared + self.gauss(0, hue)) for part in colour], np.float32)

    def arrays(self) -> np.random.Generator:
        return np.random.default_rng(self.getrandbits(64))
