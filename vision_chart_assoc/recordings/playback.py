"""Playing a recording into a camera's inputs, with this process doing chart_node's part."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from tqdm import tqdm

from vision_chart_assoc.chart.service import SOURCE
from vision_chart_assoc.configuration.schema import HeadingConfig, ImuConfig, VesselConfig
from vision_chart_assoc.messages import read_result, stamp_of
from vision_chart_assoc.recordings.bag import Bag, is_bag
from vision_chart_assoc.recordings.recording import Recording
from vision_chart_assoc.recordings.topics import TRUTH, choose_topics
from vision_chart_assoc.recordings.video import VideoWithLog
from vision_chart_assoc.results import FrameResult
from vision_chart_assoc.sensors.chart_feed import ChartFeed
from vision_chart_assoc.sensors.inputs import Inputs
from vision_chart_assoc.sensors.roles import TYPES, Role
from vision_chart_assoc.util.errors import InputError

_LOG_SUFFIXES = (".csv", ".nmea", ".log", ".txt")


@dataclass(frozen=True)
class Event:
    role: Role
    now_s: float
    message: Any
    truth: FrameResult | None = None
    """For a frame of a simulated voyage."""


class Playback:
    def __init__(
        self,
        path: Path,
        config: VesselConfig,
        camera: str = "",
        log: Path | None = None,
        video_start: str | None = None,
    ) -> None:
        self.path, self.camera = path, config.camera_name(camera)
        if is_bag(path) or not path.exists():
            self.recording: Recording = Bag(path)
            self.topics = choose_topics(self.recording.topics, config, self.camera)
        else:
            self.recording = VideoWithLog(path, log or _log_beside(path), video_start)
            self.topics = choose_topics(self.recording.topics, VesselConfig(), "front")
            # The log's reader has already put its values into this package's conventions.
            heading = HeadingConfig(
                required=True, offset_deg=config.heading.offset_deg, error_deg=config.heading.error_deg
            )
            config = replace(config, heading=heading, imu=ImuConfig(error_deg=config.imu.error_deg))
        found = replace(config.cameras[self.camera], topic=self.topics.get(Role.IMAGE, ""))
        self.config = replace(config, cameras={**config.cameras, self.camera: found})

    def require_inputs(self) -> None:
        """Refuses a recording from which no frame could give a result."""
        needed = [Role.IMAGE, Role.IMU, Role.FIX]
        if missing := [" or ".join(TYPES[role]) for role in needed if role not in self.topics]:
            held = ", ".join(f"{name} ({topic.type})" for name, topic in self.recording.topics.items() if topic.count)
            raise InputError(f"{self.path} has no {' and no '.join(missing)}. It holds: {held}.")
        if Role.CAMERA_INFO not in self.topics and not self.config.cameras[self.camera].has_lens:
            raise InputError(
                f"{self.path} has no CameraInfo. Give a --config that sets the camera's field_of_view_deg."
            )
        if not (self.config.chart.sources or self.topics.keys() & {Role.MARKS, Role.NMEA}):
            raise InputError(f"{self.path} has no recorded chart/buoys. Give a chart with --chart.")

    def frames(self, inputs: Inputs, every_s: float) -> Iterator[Event]:
        """No nearer together than `every_s`, with all else given to `inputs`."""
        due_s = -math.inf
        for event in self.play(inputs):
            if event.role is Role.IMAGE and not due_s - every_s <= event.now_s < due_s:
                due_s = event.now_s + every_s - 1e-3
                yield event

    def play(self, inputs: Inputs, with_truth: bool = False) -> Iterator[Event]:
        """Every message. All but the frames have been given to `inputs` already."""
        roles = {topic: role for role, topic in self.topics.items()}
        own_chart = bool(self.config.chart.sources) or (Role.NMEA in self.topics and Role.MARKS not in self.topics)
        feed = ChartFeed(self.config) if own_chart else None
        wanted = roles.keys() | ({TRUTH} & self.recording.topics.keys() if with_truth else set())
        total = sum(self.recording.topics[topic].count for topic in wanted)
        truth = None
        for topic, now_s, message in tqdm(
            self.recording.messages(wanted), total=total, unit=" messages", disable=None, leave=False
        ):
            if topic == TRUTH:
                truth = read_result(message)
                continue
            role = roles[topic]
            if role is not Role.IMAGE and not (feed and role is Role.MARKS and message.source == SOURCE):
                inputs.receive(role, message, now_s)
            if feed and (marks := feed.receive(role, message, now_s)):
                inputs.mark_lists.put(marks)
            is_true_frame = role is Role.IMAGE and truth and truth.stamp_s == stamp_of(message)
            yield Event(role, now_s, message, truth if is_true_frame else None)


def _log_beside(video: Path) -> Path:
    logs = [path for suffix in _LOG_SUFFIXES if (path := video.with_suffix(suffix)).is_file() and path != video]
    if len(logs) != 1:
        raise InputError(f"{video} is not a bag. If it is a video, give its CSV or NMEA 0183 log with --log.")
    return logs[0]
