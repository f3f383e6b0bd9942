"""Rotation in a plane. A positive angle turns the x axis towards the y axis: clockwise in an image, where y is down."""

import math
from typing import TypeVar

import numpy as np

Coordinate = TypeVar("Coordinate", float, np.ndarray)


def rotate(x: Coordinate, y: Coordinate, angle_rad: float) -> tuple[Coordinate, Coordinate]:
    """The point (x, y), turned about the origin. Arrays broadcast, and keep their precision."""
    cos, sin = math.cos(angle_rad), math.sin(angle_rad)
    return x * cos - y * sin, x * sin + y * cos


def rotation_2d(angle_rad: float) -> np.ndarray:
    """The matrix of `rotate`: use `R @ point` for one point, and `points @ R.T` for (..., 2) points."""
    cos, sin = rotate(1.0, 0.0, angle_rad)
    return np.array([[cos, -sin], [sin, cos]])
