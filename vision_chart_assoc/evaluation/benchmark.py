"""Timing the pipeline from a frame's message to its result, on rendered frames."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from vision_chart_assoc.association.queries import Queries
from vision_chart_assoc.chart.mark import Mark, MarkList
from vision_chart_assoc.configuration.schema import VesselConfig
from vision_chart_assoc.geometry.attitude import Attitude
from vision_chart_assoc.geometry.geodesy import displace
from vision_chart_assoc.pipeline import Pipeline
from vision_chart_assoc.recordings import types
from vision_chart_assoc.sensors.roles import Role
from vision_chart_assoc.simulation import vessel
from vision_chart_assoc.simulation.voyage import START, Plan, Voyage

_VOYAGES, _FRAMES_EACH = 4, 5
_IN_VIEW_RAD = math.radians(28)


@dataclass(frozen=True)
class Shot:
    image: np.ndarray
    attitude: Attitude
    position: tuple[float, float]
    marks: MarkList


@dataclass(frozen=True)
class Timing:
    median_ms: float
    p99_ms: float

    @classmethod
    def of(cls, seconds: list[float]) -> "Timing":
        return cls(*(np.percentile(seconds, [50, 99]) * 1000).tolist())

    def __str__(self) -> str:
        return f"median {self.median_ms:.1f} ms, 99th percentile {self.p99_ms:.1f} ms"


def render_shots(size: tuple[int, int], queries: int, voyages: int = _VOYAGES) -> list[Shot]:
    """Each has exactly `queries` marks in view: the nearest real ones, and invented ones if those are too few."""
    shots, rng = [], np.random.default_rng(0)
    for seed in range(voyages):
        voyage = Voyage(Plan(seconds=30, seed=900 + seed, size=size))
        for time_s in np.arange(_FRAMES_EACH) * (0.1 if voyages == 1 else 5):
            attitude, position = voyage.motion.attitude(time_s), voyage.position(time_s, vessel.STATED_MOUNT)
            real = Queries.towards(voyage.marks.marks, *position, attitude.heading_rad)
            order = np.argsort(real.range_m)
            marks = list(
                real.take(order[(abs(real.bearing_rad) < _IN_VIEW_RAD)[order] & (real.range_m[order] < 900)]).marks[
                    :queries
                ]
            )
            while len(marks) < queries:
                azimuth, range_m = attitude.heading_rad + rng.uniform(-1, 1) * _IN_VIEW_RAD, rng.uniform(100, 900)
                marks.append(
                    Mark(
                        f"extra-{len(marks)}",
                        *displace(*position, range_m * math.sin(azimuth), range_m * math.cos(azimuth)),
                    )
                )
            shots.append(Shot(voyage.frame(time_s)[0], attitude, position, MarkList("bench", tuple(marks))))
    return shots


def time_pipeline(config: VesselConfig, shots: list[Shot], frames: int) -> tuple[Timing, dict[str, str]]:
    """Decoding, pose, queries, projection, the networks and the result are all inside the time."""
    pipeline, seconds = Pipeline(config), []
    height, width = shots[0].image.shape[:2]
    pipeline.receive(Role.CAMERA_INFO, types.camera_info_message(0, vessel.stated_camera(width, height)), 0)
    for index in range(frames + len(shots)):
        # A minute apart, so that one shot's pose is not carried into the next.
        shot, stamp_s = shots[index % len(shots)], START.timestamp() + 60 * index
        pipeline.inputs.mark_lists.put(shot.marks)
        pipeline.receive(Role.IMU, types.imu_message(stamp_s, shot.attitude), stamp_s)
        pipeline.receive(Role.FIX, types.fix_message(stamp_s, *shot.position), stamp_s)
        message = types.image_message(stamp_s, shot.image)
        began_s = time.perf_counter()
        result = pipeline.process(message, stamp_s)
        seconds.append(time.perf_counter() - began_s)
        assert result.valid, result.reason
    return Timing.of(seconds[len(shots) :]), pipeline.facts()


def time_calls(call: Callable[[], Any], repeats: int) -> Timing:
    seconds = []
    for _ in range(repeats + 2):
        began_s = time.perf_counter()
        call()
        seconds.append(time.perf_counter() - began_s)
    return Timing.of(seconds[2:])
