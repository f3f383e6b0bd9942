"""A simulated voyage: the frames, the sensor messages and the truth."""

import datetime
import heapq
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import cv2
import numpy as np

from vision_chart_assoc.chart.index import MarkIndex
from vision_chart_assoc.chart.mark import MOST_LISTED, Mark, MarkList
from vision_chart_assoc.chart.service import SOURCE
from vision_chart_assoc.geometry.attitude import wrap
from vision_chart_assoc.geometry.geodesy import displace, east_north, turn_to_east_north
from vision_chart_assoc.geometry.view import Mount, View
from vision_chart_assoc.messages import header, mark_list_message, result_message
from vision_chart_assoc.recordings import types
from vision_chart_assoc.recordings.topics import TRUTH
from vision_chart_assoc.results import Detection, FrameResult, Status
from vision_chart_assoc.simulation import vessel
from vision_chart_assoc.simulation.chance import Chance
from vision_chart_assoc.simulation.channel import built_in_channel, route_among
from vision_chart_assoc.simulation.motion import Motion
from vision_chart_assoc.simulation.photograph import Exposure
from vision_chart_assoc.simulation.sensor import random_sensor
from vision_chart_assoc.simulation.weather import random_weather
from vision_chart_assoc.simulation.world import World

START = datetime.datetime(2026, 7, 1, 14, tzinfo=datetime.timezone.utc)
_IMU_HZ, _FIX_HZ = 50, 5
_IMU_DELAY_S, _FIX_DELAY_S, _FRAME_DELAY_S = 0.004, 0.09, 0.054
_WARM_UP_S = 1.0
"""The camera starts this long after the other sensors."""
_LIST_RADIUS_M = 5000
Event = tuple[str, float, Any]


@dataclass(frozen=True)
class Plan:
    seconds: float = 60.0
    seed: int = 0
    rate_hz: float = 10.0
    size: tuple[int, int] = (960, 540)
    exact: bool = False
    """No sensor errors, heave or swinging buoys, so that all error is the camera model's."""


class Voyage:
    def __init__(self, plan: Plan, chart: Sequence[Mark] = ()) -> None:
        """Along the built-in channel if no chart is given."""
        self.plan, chance = plan, Chance(plan.seed)
        # Drawn first, so that a seed has the same day whatever the voyage's length.
        self._weather = replace(random_weather(chance), glitter_azimuth_rad=chance.uniform(0, math.tau))
        self._sensor = replace(random_sensor(chance), jpeg_quality=None)
        speed_m_s, seconds = chance.uniform(5, 8), plan.seconds + _WARM_UP_S
        length_m, error_share = speed_m_s * seconds, float(not plan.exact)
        marks, route = (chart, route_among(chance, chart, length_m)) if chart else built_in_channel(chance, length_m)
        lat, lon = self._origin = float(route[0, 0]), float(route[0, 1])
        radius_m = _LIST_RADIUS_M + 1.3 * length_m
        self.marks = MarkList(
            SOURCE, tuple(MarkIndex(marks).near(lat, lon, radius_m)[:MOST_LISTED]), lat, lon, radius_m
        )
        self.motion = Motion(chance, east_north(lat, lon, *route.T), speed_m_s, seconds, error_share)
        places = east_north(lat, lon, *np.array([mark.position for mark in self.marks.marks]).T)
        track = np.array([self.motion.place(time_s) for time_s in np.arange(0, seconds + 1)])
        self._world = World(chance, self.marks.marks, places, track, error_share)
        self._chance = chance

    def position(self, time_s: float, mount: Mount, error: np.ndarray | float = 0.0) -> tuple[float, float]:
        return displace(*self._origin, *(self._place(time_s, mount) + error))

    def frame(self, time_s: float) -> tuple[np.ndarray, tuple[Detection, ...]]:
        """The picture, and each mark in it: SEEN if it is visible, else UNSEEN, with its box either way."""
        attitude = self.motion.attitude(time_s)
        mount = replace(vessel.TRUE_MOUNT, height_m=vessel.TRUE_MOUNT.height_m + self.motion.heave_m(time_s))
        exposure = Exposure(View(vessel.true_camera(*self.plan.size), mount, attitude))
        props = self._world.props(exposure.window, self._place(time_s, mount), attitude, time_s)
        picture, shown = exposure.take(self._weather, props, time_s)
        truth = tuple(
            Detection(
                each.prop.mark,
                Status.SEEN if each.visible else Status.UNSEEN,
                each.prop.range_m,
                float(wrap(attitude.heading_rad - each.prop.azimuth_rad)),
                score=each.share,
                box=tuple(each.box.tolist()),
            )
            for each in reversed(shown)
            if each.prop.mark
        )
        return self._sensor.expose(self._chance, picture), truth

    def messages(self) -> Iterator[Event]:
        """Topic, time of arrival and message, in order of arrival."""
        start_s = START.timestamp()
        mounts = {"camera": vessel.STATED_MOUNT, "gnss": vessel.ANTENNA}
        yield "/tf_static", start_s, types.transforms_message(start_s, "base_link", mounts)
        yield "/chart/buoys", start_s, mark_list_message(types.make, self.marks, start_s)
        yield from heapq.merge(
            self._imu(start_s), self._fixes(start_s), self._frames(start_s), key=lambda event: event[1]
        )

    def _place(self, time_s: float, mount: Mount) -> np.ndarray:
        heading_rad = self.motion.attitude(time_s).heading_rad
        return self.motion.place(time_s) + turn_to_east_north(mount.forward_m, mount.port_m, heading_rad)

    def _ticks(self, rate_hz: float) -> Iterator[float]:
        return (tick / rate_hz for tick in range(math.ceil((self.plan.seconds + _WARM_UP_S + 0.1) * rate_hz)))

    def _imu(self, start_s: float) -> Iterator[Event]:
        for time_s in self._ticks(_IMU_HZ):
            yield (
                "/imu",
                start_s + time_s + _IMU_DELAY_S,
                types.imu_message(start_s + time_s, self.motion.measured_attitude(time_s)),
            )

    def _fixes(self, start_s: float) -> Iterator[Event]:
        for time_s in self._ticks(_FIX_HZ):
            position = self.position(time_s, vessel.ANTENNA, self.motion.fix_error(time_s))
            yield "/fix", start_s + time_s + _FIX_DELAY_S, types.fix_message(start_s + time_s, *position)

    def _frames(self, start_s: float) -> Iterator[Event]:
        for tick in range(math.ceil(self.plan.seconds * self.plan.rate_hz)):
            time_s = _WARM_UP_S + 0.007 + tick / self.plan.rate_hz
            image, truth = self.frame(time_s)
            stamp_s, arrival_s = start_s + time_s, start_s + time_s + _FRAME_DELAY_S
            stamped, jpeg = (
                header(types.make, stamp_s, "camera"),
                cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, 90])[1],
            )
            yield TRUTH, arrival_s - 0.002, result_message(types.make, FrameResult(stamp_s, "", truth), stamped)
            yield (
                "/camera_info",
                arrival_s - 0.001,
                types.camera_info_message(stamp_s, vessel.stated_camera(*self.plan.size)),
            )
            frame = types.make(
                "sensor_msgs/msg/CompressedImage",
                header=stamped,
                format="bgr8; jpeg compressed bgr8",
                data=jpeg.ravel(),
            )
            yield "/image_raw/compressed", arrival_s, frame
