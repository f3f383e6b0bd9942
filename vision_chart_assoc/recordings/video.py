"""A video file and its navigation log, as a recording."""

import heapq
import logging
import math
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path

import cv2

from vision_chart_assoc.geometry.attitude import Attitude
from vision_chart_assoc.recordings import types
from vision_chart_assoc.recordings.log_entry import parse_time
from vision_chart_assoc.recordings.nav_logs import read_log
from vision_chart_assoc.recordings.recording import Arrival, Topic, arrival_time
from vision_chart_assoc.util.errors import InputError

_log = logging.getLogger(__name__)
_LEAD_S = 1.2
"""The log is handed over this much ahead of the frames, so that even one of 1 Hz is interpolated."""
_EPOCH_S = 86_400
"""Added to a log that counts from zero, since a stamp of zero means none."""


class VideoWithLog:
    """`start` is the log's time at the first frame. Without it, the two start together."""

    def __init__(self, video: Path, log: Path, start: str | None) -> None:
        self._video = video
        self._log = log
        capture = cv2.VideoCapture(str(video))
        if not capture.grab():
            raise InputError(f"{video} cannot be read as a bag or as a video.")
        frames = max(1, int(capture.get(cv2.CAP_PROP_FRAME_COUNT)))
        capture.release()
        counts: Counter[str] = Counter()
        first_s = math.inf
        last_s = -math.inf
        for entry in read_log(log):
            first_s = min(first_s, entry.time_s)
            last_s = max(last_s, entry.time_s)
            counts.update(
                fix=bool(entry.position), heading=entry.heading is not None, imu=bool(entry.tilt), nmea=bool(entry.ais)
            )
        if not counts["fix"]:
            raise InputError(f"{log} has no positions with times (in NMEA: RMC, GGA or GLL).")
        if not counts["heading"]:
            raise InputError(
                f"{log} has no heading (in NMEA: HDT, HDG, HDM or PASHR). A course over ground will not do."
            )
        self._level = not counts["imu"]
        if self._level:
            counts["imu"] = counts["heading"]
            _log.warning(
                "%s has no roll or pitch, so the vessel is taken to be level. Raise imu.error_deg if not.", log
            )
        self._start_s = first_s if start is None else parse_time(start, "--video-start")
        if self._start_s > last_s:
            raise InputError(
                f"--video-start is after the end of {log}, which runs from {first_s:.0f} to {last_s:.0f} s."
            )
        self._shift_s = _EPOCH_S if min(first_s, self._start_s) < _EPOCH_S else 0
        self.topics = {
            "image_raw": Topic("sensor_msgs/msg/Image", frames),
            "imu": Topic("sensor_msgs/msg/Imu", counts["imu"]),
            "heading": Topic("geometry_msgs/msg/QuaternionStamped", counts["heading"]),
            "fix": Topic("sensor_msgs/msg/NavSatFix", counts["fix"]),
            "nmea": Topic("std_msgs/msg/String", counts["nmea"]),
        }

    def messages(self, topics: Collection[str]) -> Iterator[Arrival]:
        for topic, arrival_s, message in heapq.merge(self._readings(), self._frames(), key=arrival_time):
            if topic == "end":
                return
            if topic in topics:
                yield topic, arrival_s, message

    def _readings(self) -> Iterator[Arrival]:
        tilt = {"roll": 0.0, "pitch": 0.0}
        for entry in read_log(self._log):
            stamp_s = entry.time_s + self._shift_s
            arrival_s = max(stamp_s - _LEAD_S, self._start_s + self._shift_s - _LEAD_S)
            if entry.heading is not None:
                yield "heading", arrival_s, types.heading_message(stamp_s, math.radians(entry.heading))
            if entry.tilt or (self._level and entry.heading is not None):
                tilt.update(entry.tilt)
                attitude = Attitude(math.radians(tilt["roll"]), -math.radians(tilt["pitch"]))
                yield "imu", arrival_s, types.imu_message(stamp_s, attitude)
            if entry.position:
                yield "fix", arrival_s, types.fix_message(stamp_s, *entry.position)
            if entry.ais:
                yield "nmea", arrival_s, types.make("std_msgs/msg/String", data=entry.ais)

    def _frames(self) -> Iterator[Arrival]:
        capture = cv2.VideoCapture(str(self._video))
        stamp_s = 0.0
        try:
            while True:
                was_read, image = capture.read()
                if not was_read:
                    break
                stamp_s = self._start_s + self._shift_s + capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
                yield "image_raw", stamp_s, types.image_message(stamp_s, image)
        finally:
            capture.release()
        yield "end", stamp_s, None
