"""A video file and its navigation log, as a recording."""

import heapq
import logging
import math
from collections.abc import Collection, Iterator
from pathlib import Path

import cv2

from vision_chart_assoc.geometry.attitude import Attitude
from vision_chart_assoc.recordings import types
from vision_chart_assoc.recordings.logs.entry import AXES, LogEntry
from vision_chart_assoc.recordings.logs.times import parse_time
from vision_chart_assoc.recordings.nav_logs import describe_time, read_log
from vision_chart_assoc.recordings.recording import Arrival, Topic, arrival_time
from vision_chart_assoc.util.errors import InputError

_log = logging.getLogger(__name__)
_LEAD_S = 1.2
"""The log is handed over this much ahead of the frames, so that even one of 1 Hz is interpolated."""
_HISTORY_S = 10.0
"""Of the log before the first frame, only this much is played, and all of its AIS."""
_OLDEST_TILT_S = 2.0
"""Where roll and pitch come apart, the one is held this long for the other."""
_EPOCH_S = 86_400
"""Added to a log that counts from zero, since a stamp of zero means none."""


class VideoWithLog:
    """`start` is the log's time at the first frame. Without it, the two start together.

    `magnetic` is for a CSV log whose header does not say whether its headings are true.
    """

    def __init__(self, video: Path, log: Path, start: str | None, magnetic: bool = False) -> None:
        self._video = video
        frames, length_s = _frames_and_length_s(video)
        start_s = None if start is None else parse_time(start, "--video-start")
        entries = read_log(log, magnetic, start_s)
        _require_pose(entries, log)
        self._start_s = entries[0].time_s if start_s is None else start_s
        _require_overlap(entries, log, self._start_s, length_s)
        self._entries = [each for each in entries if each.ais or each.time_s >= self._start_s - _HISTORY_S]
        self._axes = {axis for each in entries for axis in each.tilt}
        if missing := [axis for axis in AXES if axis not in self._axes]:
            _log.warning(
                "%s has no %s, so the vessel is taken to be level. Raise imu.error_deg if not.",
                log,
                " or ".join(missing),
            )
        self._shift_s = _EPOCH_S - min(self._start_s, 0) if self._start_s < _EPOCH_S else 0
        headings = sum(each.heading is not None for each in self._entries)
        tilts = sum(bool(each.tilt) for each in self._entries) if self._axes else headings
        self.topics = {
            "image_raw": Topic("sensor_msgs/msg/Image", frames),
            "imu": Topic("sensor_msgs/msg/Imu", tilts),
            "heading": Topic("geometry_msgs/msg/QuaternionStamped", headings),
            "fix": Topic("sensor_msgs/msg/NavSatFix", sum(bool(each.position) for each in self._entries)),
            "nmea": Topic("std_msgs/msg/String", sum(bool(each.ais) for each in self._entries)),
        }

    def messages(self, topics: Collection[str]) -> Iterator[Arrival]:
        for topic, arrival_s, message in heapq.merge(self._readings(), self._frames(), key=arrival_time):
            if topic == "end":
                return
            if topic in topics:
                yield topic, arrival_s, message

    def _readings(self) -> Iterator[Arrival]:
        tilt = dict.fromkeys(AXES, 0.0)
        read_s = dict.fromkeys(self._axes, -math.inf)
        for entry in self._entries:
            stamp_s = entry.time_s + self._shift_s
            arrival_s = max(stamp_s - _LEAD_S, self._start_s + self._shift_s - _LEAD_S)
            if entry.heading is not None:
                yield "heading", arrival_s, types.heading_message(stamp_s, math.radians(entry.heading))
            tilt.update(entry.tilt)
            read_s.update(dict.fromkeys(entry.tilt, stamp_s))
            has_news = entry.tilt if self._axes else entry.heading is not None
            if has_news and all(stamp_s - each_s <= _OLDEST_TILT_S for each_s in read_s.values()):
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


def _frames_and_length_s(video: Path) -> tuple[int, float]:
    """The length is infinite if the file does not state it."""
    capture = cv2.VideoCapture(str(video))
    try:
        if not capture.grab():
            raise InputError(f"{video} cannot be read as a bag or as a video.")
        frames = int(capture.get(cv2.CAP_PROP_FRAME_COUNT))
        rate_hz = capture.get(cv2.CAP_PROP_FPS)
    finally:
        capture.release()
    return max(1, frames), frames / rate_hz if frames > 0 and rate_hz > 0 else math.inf


def _require_pose(entries: list[LogEntry], log: Path) -> None:
    if not any(each.position for each in entries):
        raise InputError(f"{log} has no valid positions with times (in NMEA: RMC, GGA, GNS or GLL).")
    if all(each.heading is None for each in entries):
        raise InputError(
            f"{log} has no heading (in NMEA: HDT, THS, PASHR, PSXN, HDG or HDM). A course over ground will not do."
        )


def _require_overlap(entries: list[LogEntry], log: Path, start_s: float, length_s: float) -> None:
    if any(start_s <= each.time_s <= start_s + length_s + _LEAD_S for each in entries if not each.is_empty):
        return
    span = f"runs from {describe_time(entries[0].time_s)} to {describe_time(entries[-1].time_s)}"
    if start_s > entries[-1].time_s:
        raise InputError(f"--video-start is after the end of {log}, which {span}.")
    raise InputError(f"{log} {span}, and has nothing from the time of the video, {describe_time(start_s)}.")
