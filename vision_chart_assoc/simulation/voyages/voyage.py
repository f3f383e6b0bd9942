"""A simulated voyage: the frames, the sensor messages and the truth."""

import copy
import datetime
import heapq
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from vision_chart_assoc.chart.index import MarkIndex
from vision_chart_assoc.chart.mark import MOST_LISTED, Mark, MarkList
from vision_chart_assoc.chart.service import SOURCE
from vision_chart_assoc.geometry.attitude import Attitude, wrap
from vision_chart_assoc.geometry.geodesy import displace, east_north, turn_to_east_north
from vision_chart_assoc.geometry.view import Mount, View
from vision_chart_assoc.messages import header, mark_list_message
from vision_chart_assoc.recordings import types
from vision_chart_assoc.recordings.recording import Arrival, arrival_time
from vision_chart_assoc.recordings.truth import TRUTH, FrameTruth, TrueMark, truth_message
from vision_chart_assoc.results import Status
from vision_chart_assoc.simulation.objects.foreign import foreign_camera, foreign_water
from vision_chart_assoc.simulation.random_generator import RandomGenerator
from vision_chart_assoc.simulation.rendering.photograph import Exposure, Photograph
from vision_chart_assoc.simulation.rendering.sensor import Sensor, random_sensor
from vision_chart_assoc.simulation.rendering.weather import Weather, in_condition, in_fog, random_weather
from vision_chart_assoc.simulation.voyages import vessel
from vision_chart_assoc.simulation.voyages.channel import built_in_channel, route_among
from vision_chart_assoc.simulation.voyages.faults import Faults
from vision_chart_assoc.simulation.voyages.motion import Motion
from vision_chart_assoc.simulation.voyages.sensor_faults import SensorFaults
from vision_chart_assoc.simulation.voyages.spoiling import CAMERA_INFO, FIX, FRAMES, IMU, Spoiler
from vision_chart_assoc.simulation.voyages.world import UNCHARTED, World

START = datetime.datetime(2026, 7, 1, 14, tzinfo=datetime.timezone.utc)
_IMU_HZ = 50
_FIX_HZ = 5
_IMU_DELAY_S = 0.004
_FIX_DELAY_S = 0.09
_FRAME_DELAY_S = 0.054
_WARM_UP_S = 1.0
"""The camera starts this long after the other sensors."""
_LIST_RADIUS_M = 5000
Film = Iterable[tuple[np.ndarray, tuple[TrueMark, ...]]]
"""Each frame as a JPEG, with its truth."""


@dataclass(frozen=True)
class Plan:
    seconds: float = 60.0
    seed: int = 0
    rate_hz: float = 10.0
    size: tuple[int, int] = (960, 540)
    exact: bool = False
    """No sensor errors, heave or swinging buoys, so that all error is the camera model's."""
    faults: Faults = Faults()
    condition: str = "day"
    look: str = ""
    """river or rapids, for marks, water and a camera that training never saw."""
    height_m: float = vessel.TRUE_MOUNT.height_m
    heel_rad: float = 0.0


class Voyage:
    def __init__(self, plan: Plan, chart: Sequence[Mark] = ()) -> None:
        """Along the built-in channel if no chart is given."""
        self.plan = plan
        faults = plan.faults
        rng = RandomGenerator(plan.seed)
        # Drawn first, so that a seed has the same day whatever the voyage's length.
        self._weather, self._sensor = _weather_and_sensor(rng, plan)
        speed_m_s = rng.uniform(5, 8)
        seconds = plan.seconds + _WARM_UP_S
        length_m = speed_m_s * seconds
        error_share = 0.0 if plan.exact else 1.0
        marks, route = (chart, route_among(rng, chart, length_m)) if chart else built_in_channel(rng, length_m)
        lat, lon = route[0].tolist()
        self.origin = lat, lon
        radius_m = _LIST_RADIUS_M + 1.3 * length_m
        listed = MarkIndex(marks).near(lat, lon, radius_m)[:MOST_LISTED]
        self.marks = MarkList(SOURCE, tuple(listed), lat, lon, radius_m)
        self.motion = Motion(rng, east_north(lat, lon, *route.T), speed_m_s, seconds, error_share)
        self.motion.heel_rad = plan.heel_rad
        places = east_north(lat, lon, *np.array([mark.position for mark in self.marks.marks]).T)
        track = np.array([self.motion.place(time_s) for time_s in np.arange(0, seconds + 1)])
        self.world = World(rng, self.marks.marks, places, track, error_share, faults, bool(plan.look))
        first_course_rad = self.motion.attitude(0).heading_rad
        self._gnss_offset = turn_to_east_north(faults.gnss_offset, 0, first_course_rad)
        self.sensor_faults = SensorFaults(faults, plan.seed, first_course_rad)

    def position(self, time_s: float, mount: Mount, error: np.ndarray | float = 0.0) -> tuple[float, float]:
        return displace(*self.origin, *(self._place(time_s, mount) + error))

    def gnss_error_m(self, time_s: float) -> float:
        """How far the fix is from the antenna, faults and ordinary error together. Infinite while there is no fix."""
        faults = self.plan.faults
        if faults.gnss_lost and faults.active_at(time_s):
            return math.inf
        fixed_s = faults.onset if faults.gnss_frozen and faults.active_at(time_s) else time_s
        ticks_s, ordinary_errors = self._ordinary_fix_errors
        ordinary = np.array([np.interp(fixed_s, ticks_s, axis) for axis in ordinary_errors.T])
        error = ordinary + self._gnss_offset + self.sensor_faults.gnss_shift(fixed_s)
        return math.dist(self._place(fixed_s, vessel.ANTENNA) + error, self._place(time_s, vessel.ANTENNA))

    def attitude_error(self, time_s: float) -> Attitude:
        """By how much the IMU and the compass read high, faults and ordinary error together, apart from noise."""
        roll_rad, pitch_rad, heading_rad = self.motion.drift(time_s, self.motion.attitude(time_s))
        heading_rad += math.radians(self.plan.faults.heading_bias) + self.sensor_faults.compass_rad(time_s)
        tilt_rad = self.sensor_faults.tilt_rad(time_s)
        return Attitude(roll_rad + tilt_rad, pitch_rad + tilt_rad, math.remainder(heading_rad, math.tau))

    def compass_error_rad(self, time_s: float) -> float:
        return self.attitude_error(time_s).heading_rad

    def stamp_error_s(self, time_s: float) -> float:
        """By how much the stamp of a frame taken at this time is late."""
        return self.plan.faults.clock_offset + self.sensor_faults.stamp_shift_s(time_s)

    def frame_times(self) -> list[float]:
        plan = self.plan
        return [_WARM_UP_S + 0.007 + tick / plan.rate_hz for tick in range(math.ceil(plan.seconds * plan.rate_hz))]

    def photograph(self, time_s: float) -> Photograph:
        attitude = self.motion.attitude(time_s)
        mount = replace(vessel.TRUE_MOUNT, height_m=self.plan.height_m + self.motion.heave_m(time_s))
        view = View(vessel.true_camera(*self.plan.size), mount, attitude)
        exposure = Exposure(view)
        exposure.window = replace(exposure.window, dip_px=view.horizon_slope * view.camera.fx)
        props = self.world.props(exposure.window, self._place(time_s, mount), attitude, time_s)
        taken = exposure.take(self._weather, props, time_s)
        noise = RandomGenerator(f"{self.plan.seed} {time_s}")
        return replace(taken, picture=self._sensor.expose(noise, taken.picture, self._weather))

    def frame(self, time_s: float) -> tuple[np.ndarray, tuple[TrueMark, ...]]:
        """The picture, and each mark in it."""
        taken = self.photograph(time_s)
        heading_rad = self.motion.attitude(time_s).heading_rad
        true_marks = []
        for each in reversed(taken.marks):
            mark = each.prop.mark
            if not mark:
                continue
            if not each.visible:
                status = Status.UNSEEN
            else:
                status = Status.UNCHARTED if mark.id.startswith(UNCHARTED) else Status.SEEN
            bearing_rad = float(wrap(heading_rad - each.prop.azimuth_rad))
            true_marks.append(
                TrueMark(mark, tuple(each.box.tolist()), status, each.prop.range_m, bearing_rad, each.share)
            )
        return taken.picture, tuple(true_marks)

    def film(self) -> Film:
        for image, truth in map(self.frame, self.frame_times()):
            _, jpeg = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, 90])
            yield jpeg.ravel(), truth

    def messages(self, film: Film | None = None) -> Iterator[Arrival]:
        """In order of arrival. A `film` saves rendering the frames again."""
        return self.spoil(self._unspoiled(film))

    def spoil(self, arrivals: Iterable[Arrival]) -> Iterator[Arrival]:
        """Applies `sensor_faults` to the messages of the same voyage without them, such as those of its bag."""
        return Spoiler(self.sensor_faults, START.timestamp(), self.plan.size).spoil(arrivals)

    def _unspoiled(self, film: Film | None) -> Iterator[Arrival]:
        start_s = START.timestamp()
        mounts = {"camera": vessel.stated_mount(self.plan.faults), "gnss": vessel.ANTENNA}
        yield "/tf_static", start_s, types.transforms_message(start_s, "base_link", mounts)
        yield "/chart/buoys", start_s, mark_list_message(types.make, self.marks, start_s)
        streams = self._imu(start_s), self._fixes(start_s), self._frames(start_s, film or self.film())
        yield from heapq.merge(*streams, key=arrival_time)

    @cached_property
    def _ordinary_fix_errors(self) -> tuple[np.ndarray, np.ndarray]:
        """Each second, and the error east and north then."""
        motion = copy.deepcopy(self.motion)  # Asking draws noise, which would change the messages.
        ticks_s = list(self._ticks(1))
        return np.array(ticks_s), np.array([motion.fix_error(time_s) for time_s in ticks_s])

    @property
    def _late_s(self) -> float:
        """A frame that is stamped late arrives late too."""
        return max(0.0, self.plan.faults.clock_offset)

    def _place(self, time_s: float, mount: Mount) -> np.ndarray:
        heading_rad = self.motion.attitude(time_s).heading_rad
        return self.motion.place(time_s) + turn_to_east_north(mount.forward_m, mount.port_m, heading_rad)

    def _ticks(self, rate_hz: float) -> Iterator[float]:
        seconds = self.plan.seconds + _WARM_UP_S + 0.1 + self._late_s
        return (tick / rate_hz for tick in range(math.ceil(seconds * rate_hz)))

    def _imu(self, start_s: float) -> Iterator[Arrival]:
        bias_rad = math.radians(self.plan.faults.heading_bias)
        for time_s in self._ticks(_IMU_HZ):
            attitude = self.motion.measured_attitude(time_s)
            attitude = replace(attitude, heading_rad=attitude.heading_rad + bias_rad)
            yield IMU, start_s + time_s + _IMU_DELAY_S, types.imu_message(start_s + time_s, attitude)

    def _fixes(self, start_s: float) -> Iterator[Arrival]:
        for time_s in self._ticks(_FIX_HZ):
            position = self.position(time_s, vessel.ANTENNA, self.motion.fix_error(time_s) + self._gnss_offset)
            yield FIX, start_s + time_s + _FIX_DELAY_S, types.fix_message(start_s + time_s, *position)

    def _frames(self, start_s: float, film: Film) -> Iterator[Arrival]:
        faults = self.plan.faults
        camera = vessel.stated_camera(*self.plan.size)
        for time_s, (jpeg, true_marks) in zip(self.frame_times(), film, strict=True):
            stamp_s = start_s + time_s + faults.clock_offset
            arrival_s = start_s + time_s + self._late_s + _FRAME_DELAY_S
            yield TRUTH, arrival_s - 0.002, truth_message(FrameTruth(stamp_s, true_marks))
            if not faults.lens_error:
                yield CAMERA_INFO, arrival_s - 0.001, types.camera_info_message(stamp_s, camera)
            frame = types.make(
                "sensor_msgs/msg/CompressedImage",
                header=header(types.make, stamp_s, "camera"),
                format="bgr8; jpeg compressed bgr8",
                data=jpeg,
            )
            yield FRAMES, arrival_s, frame


def _weather_and_sensor(rng: RandomGenerator, plan: Plan) -> tuple[Weather, Sensor]:
    weather = replace(random_weather(rng), glitter_azimuth_rad=rng.uniform(0, math.tau))
    weather = in_condition(RandomGenerator(plan.seed), weather, plan.condition)
    sensor = random_sensor(rng)
    if plan.look:
        weather = foreign_water(weather, plan.look)
        sensor = foreign_camera(sensor)
    if plan.faults.fog:
        weather = in_fog(weather, plan.faults.fog)
    if plan.condition == "monochrome":
        sensor = replace(sensor, saturation=0.0)
    return weather, replace(sensor, jpeg_quality=None)
