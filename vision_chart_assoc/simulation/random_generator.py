"""Seeded random draws for the renderer."""

import math
import random
from collections.abc import Mapping
from typing import TypeVar

import numpy as np

T = TypeVar("T")


class RandomGenerator(random.Random):
    def bernoulli(self, probability: float) -> bool:
        return self.random() < probability

    def log_uniform(self, low: float, high: float) -> float:
        return math.exp(self.uniform(math.log(low), math.log(high)))

    def weighted(self, weights: Mapping[T, float]) -> T:
        return self.choices(list(weights), list(weights.values()))[0]

    def vary(self, colour: tuple[float, ...] | np.ndarray, hue: float = 0.08, value: float = 0.2) -> np.ndarray:
        """The colour with a log-normal change of each channel (`hue`), and another of all together (`value`)."""
        shared = self.gauss(0, value)
        return np.array([part * math.exp(shared + self.gauss(0, hue)) for part in colour], np.float32)

    def numpy_generator(self) -> np.random.Generator:
        return np.random.default_rng(self.getrandbits(64))
