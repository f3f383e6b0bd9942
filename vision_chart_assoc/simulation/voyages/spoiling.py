"""Applying sensor faults to a voyage's messages as they pass."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import cv2
import numpy as np

from vision_chart_assoc.geometry.attitude import Attitude, quaternion_matrix
from vision_chart_assoc.geometry.geodesy import displace
from vision_chart_assoc.messages import header, stamp_of
from vision_chart_assoc.recordings import types
from vision_chart_assoc.recordings.recording import Arrival
from vision_chart_assoc.recordings.truth import TRUTH, TrueMark, read_truth, truth_message
from vision_chart_assoc.simulation.voyages.sensor_faults import SensorFaults

IMU = "/imu"
FIX = "/fix"
HEADING = "/heading"
CAMERA_INFO = "/camera_info"
FRAMES = "/image_raw/compressed"
_NO_FIX = -1
_COVARIANCE_DIAGONAL_KNOWN = 2
_COVERED_GREYS = (4, 13)
_JPEG_QUALITY = 95
"""Higher than the film's, so that compressing a frame again loses little."""


class Spoiler:
    """For one pass over a voyage. It keeps the times of arrival, and changes no message in place."""

    def __init__(self, sensor_faults: SensorFaults, start_s: float, size: tuple[int, int]) -> None:
        self._added = sensor_faults
        self._faults = sensor_faults.faults
        self._start_s = start_s
        self._width, self._height = size
        self._frozen_position: tuple[float, float] | None = None
        self._noise_rng = np.random.default_rng(sensor_faults.seed)

    def spoil(self, arrivals: Iterable[Arrival]) -> Iterator[Arrival]:
        slow = self._faults.slow_sensors
        for topic, arrival_s, message in arrivals:
            time_s = stamp_of(message) - self._start_s
            on_the_second = abs(time_s - round(time_s)) < 1e-3
            if topic == IMU:
                imu = self._imu(message, time_s)
                yield topic, arrival_s, imu
                if slow and on_the_second:
                    whole_degrees = round(math.degrees(_attitude(imu).heading_rad))
                    yield HEADING, arrival_s, types.heading_message(stamp_of(imu), math.radians(whole_degrees))
            elif topic == FIX:
                if on_the_second or not slow:
                    yield topic, arrival_s, self._fix(message, time_s)
            elif topic in (FRAMES, TRUTH, CAMERA_INFO):
                yield topic, arrival_s, self._of_camera(topic, message, time_s - self._faults.clock_offset)
            else:
                yield topic, arrival_s, message

    def _imu(self, message: Any, time_s: float) -> Any:
        tilt_rad = self._added.tilt_rad(time_s)
        turn_rad = self._added.compass_rad(time_s)
        if not (tilt_rad or turn_rad):
            return message
        read = _attitude(message)
        spoiled = Attitude(read.roll_rad + tilt_rad, read.pitch_rad + tilt_rad, read.heading_rad + turn_rad)
        return types.imu_message(stamp_of(message), spoiled)

    def _fix(self, message: Any, time_s: float) -> Any:
        faults = self._faults
        if not faults.active_at(time_s):
            return message
        if faults.gnss_lost:
            no_fix = replace(message.status, status=_NO_FIX)
            return replace(message, status=no_fix, latitude=math.nan, longitude=math.nan)
        lat, lon = message.latitude, message.longitude
        shift = self._added.gnss_shift(time_s)
        if shift.any():
            lat, lon = displace(lat, lon, *shift)
        if faults.gnss_frozen:
            self._frozen_position = self._frozen_position or (lat, lon)
            lat, lon = self._frozen_position
        if faults.gnss_noise:
            covariance = np.eye(3).ravel() * faults.gnss_noise**2
            message = replace(
                message, position_covariance=covariance, position_covariance_type=_COVARIANCE_DIAGONAL_KNOWN
            )
        return replace(message, latitude=lat, longitude=lon)

    def _of_camera(self, topic: str, message: Any, time_s: float) -> Any:
        faults = self._faults
        if (faults.lens_covered or faults.mirrored) and faults.active_at(time_s):
            if topic == FRAMES:
                message = replace(message, data=self._jpeg(message.data))
            elif topic == TRUTH:
                truth = read_truth(message)
                marks = () if faults.lens_covered else tuple(map(self._mirrored, truth.marks))
                message = truth_message(replace(truth, marks=marks))
        shift_s = self._added.stamp_shift_s(time_s)
        if not shift_s:
            return message
        return replace(message, header=header(types.make, stamp_of(message) + shift_s, message.header.frame_id))

    def _jpeg(self, jpeg: np.ndarray) -> np.ndarray:
        image: np.ndarray
        if self._faults.lens_covered:
            image = self._noise_rng.integers(*_COVERED_GREYS, (self._height, self._width, 3), np.uint8)
        else:
            decoded = cv2.imdecode(jpeg, cv2.IMREAD_COLOR)
            if decoded is None:  # A film may be blank, when only the other sensors are wanted.
                return jpeg
            image = cv2.flip(decoded, 1)
        _, encoded = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY])
        return encoded.ravel()

    def _mirrored(self, mark: TrueMark) -> TrueMark:
        left, top, right, bottom = mark.box
        return replace(mark, box=(self._width - right, top, self._width - left, bottom))


def _attitude(imu: Any) -> Attitude:
    turn = imu.orientation
    return Attitude.from_enu(quaternion_matrix(turn.x, turn.y, turn.z, turn.w))
