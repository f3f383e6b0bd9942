"""Timing the pipeline from a frame's message to its result, on rendered frames."""

import itertools
import math
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from vision_chart_assoc.association.queries import Queries, SensorSigmas
from vision_chart_assoc.chart.mark import Mark, MarkList
from vision_chart_assoc.configuration.schema import VesselConfig
from vision_chart_assoc.geometry.attitude import Attitude
from vision_chart_assoc.geometry.geodesy import displace
from vision_chart_assoc.pipeline import Pipeline
from vision_chart_assoc.recordings import types
from vision_chart_assoc.sensors.roles import Role
from vision_chart_assoc.simulation.voyages import vessel
from vision_chart_assoc.simulation.voyages.voyage import START, Plan, Voyage
from vision_chart_assoc.tracking.tracker import Tracker

SETTLING_FRAMES = 30
_FIRST_SEED = 900
_WARM_UP_CALLS = 2
_FARTHEST_M = 900
_IN_VIEW_RAD = math.radians(28)


@dataclass(frozen=True)
class Shot:
    time_s: float
    image: np.ndarray
    attitude: Attitude
    position: tuple[float, float]
    marks: MarkList


@dataclass(frozen=True)
class Timing:
    mean_ms: float
    median_ms: float
    p99_ms: float

    @classmethod
    def of(cls, seconds: list[float]) -> "Timing":
        median_s, p99_s = np.percentile(seconds, [50, 99]).tolist()
        return cls(float(np.mean(seconds)) * 1000, median_s * 1000, p99_s * 1000)

    def __str__(self) -> str:
        return f"mean {self.mean_ms:.2f} ms, median {self.median_ms:.2f}, 99th percentile {self.p99_ms:.2f}"


@dataclass(frozen=True)
class PipelineTiming:
    whole: Timing
    tracking: Timing
    tracks: float
    facts: dict[str, str]


def render_shots(plan: Plan, queries: int, voyages: int, frames: int) -> list[Shot]:
    """Each voyage starts with exactly `queries` marks in view: the nearest real ones, then invented ones."""
    shots = []
    rng = np.random.default_rng(0)
    for seed in range(voyages):
        voyage = Voyage(replace(plan, seconds=30, seed=_FIRST_SEED + seed))
        marks = MarkList("bench", tuple(_marks_in_view(voyage, queries, rng)))
        for time_s in (np.arange(frames) / plan.rate_hz).tolist():
            image, _ = voyage.frame(time_s)
            attitude = voyage.motion.measured_attitude(time_s)
            shots.append(Shot(time_s, image, attitude, voyage.position(time_s, vessel.ANTENNA), marks))
    return shots


def _marks_in_view(voyage: Voyage, count: int, rng: np.random.Generator) -> list[Mark]:
    heading_rad = voyage.motion.attitude(0).heading_rad
    start = voyage.position(0, vessel.ANTENNA)
    real = Queries.towards(voyage.marks.marks, *start, heading_rad)
    in_view = (abs(real.bearing_rad) < _IN_VIEW_RAD) & (real.range_m < _FARTHEST_M)
    marks = [real.marks[row] for row in np.argsort(real.range_m) if in_view[row]][:count]
    while len(marks) < count:
        azimuth_rad = heading_rad + rng.uniform(-1, 1) * _IN_VIEW_RAD
        range_m = rng.uniform(100, _FARTHEST_M)
        position = displace(*start, range_m * math.sin(azimuth_rad), range_m * math.cos(azimuth_rad))
        marks.append(Mark(f"extra-{len(marks)}", *position))
    return marks


def time_pipeline(config: VesselConfig, shots: list[Shot], frames: int) -> PipelineTiming:
    """Decoding, pose, queries, projection, the networks, tracking and the result are all inside the time.

    The shots are played over and over, and the first frames of each voyage, in which tracking settles, are not timed.
    """
    pipeline = Pipeline(config)
    lens = vessel.stated_camera(*shots[0].image.shape[1::-1])
    pipeline.receive(Role.CAMERA_INFO, types.camera_info_message(0, lens), 0)
    whole_s: list[float] = []
    tracking_s: list[float] = []
    tracks: list[int] = []
    shadow: Tracker | None = None
    frame_in_voyage = 0
    for shot in itertools.cycle(shots):
        if not shot.time_s:
            pipeline.reset()
            # Tracking is timed by doing its part again, in a second tracker that is given the same measurements.
            shadow = Tracker(config.tracking, SensorSigmas.of(config)) if config.tracking.enabled else None
            frame_in_voyage = 0
        stamp_s = START.timestamp() + shot.time_s
        pipeline.inputs.mark_lists.put(shot.marks)
        pipeline.receive(Role.IMU, types.imu_message(stamp_s, shot.attitude), stamp_s)
        pipeline.receive(Role.FIX, types.fix_message(stamp_s, *shot.position), stamp_s)
        message = types.image_message(stamp_s, shot.image)

        began_s = time.perf_counter()
        step = pipeline.step(message, stamp_s)
        stepped_s = time.perf_counter()
        assert step.workings, step.result.reason
        if shadow:
            shadow.predict(step.workings.uncorrected)
            shadow.update(step.workings.measurements, pipeline.inputs.mark_lists.index)
        tracked_s = time.perf_counter()

        frame_in_voyage += 1
        if frame_in_voyage <= SETTLING_FRAMES:
            continue
        whole_s.append(stepped_s - began_s)
        tracking_s.append(tracked_s - stepped_s)
        tracks.append(len(step.result.seen) + len(step.result.unnamed) + len(step.result.obstacles))
        if len(whole_s) == frames:
            break
    return PipelineTiming(Timing.of(whole_s), Timing.of(tracking_s), float(np.mean(tracks)), pipeline.facts())


def time_calls(call: Callable[[], Any], repeats: int) -> Timing:
    seconds = []
    for _ in range(_WARM_UP_CALLS + repeats):
        began_s = time.perf_counter()
        call()
        seconds.append(time.perf_counter() - began_s)
    return Timing.of(seconds[_WARM_UP_CALLS:])
