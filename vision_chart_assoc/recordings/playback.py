"""Playing a recording through a pipeline, or only into its inputs, with this process doing chart_node's part."""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from tqdm import tqdm

from vision_chart_assoc.chart.service import SOURCE
from vision_chart_assoc.configuration.schema import HeadingConfig, ImuConfig, VesselConfig
from vision_chart_assoc.messages import stamp_of
from vision_chart_assoc.pipeline import Pipeline, Step, Workings
from vision_chart_assoc.recordings.bag import Bag, is_bag
from vision_chart_assoc.recordings.recording import Recording
from vision_chart_assoc.recordings.topics import choose_topics
from vision_chart_assoc.recordings.truth import TRUTH, FrameTruth, read_truth
from vision_chart_assoc.recordings.video import VideoWithLog
from vision_chart_assoc.results import FrameResult
from vision_chart_assoc.sensors.chart_feed import ChartFeed
from vision_chart_assoc.sensors.inputs import Inputs
from vision_chart_assoc.sensors.roles import TYPES, Role
from vision_chart_assoc.util.errors import InputError

_LOG_SUFFIXES = (".csv", ".nmea", ".log", ".txt")
_JITTER_S = 1e-3
"""A frame that arrives this much before it is due is still taken."""
_STILL_RAD = math.radians(0.3)


@dataclass(frozen=True)
class Event:
    role: Role
    now_s: float
    message: Any
    truth: FrameTruth | None = None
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
        self.path = path
        self.camera = config.camera_name(camera)
        if is_bag(path) or not path.exists():
            self.recording: Recording = Bag(path)
            self.topics = choose_topics(self.recording.topics, config, self.camera)
        else:
            self.recording = VideoWithLog(path, log or _log_beside(path), video_start, magnetic=config.heading.magnetic)
            self.topics = choose_topics(self.recording.topics, VesselConfig(), "front")
            # The log's reader has already put its values into this package's conventions.
            heading = HeadingConfig(
                required=True, offset_deg=config.heading.offset_deg, error_deg=config.heading.error_deg
            )
            config = replace(config, heading=heading, imu=ImuConfig(error_deg=config.imu.error_deg))
        settings = replace(config.cameras[self.camera], topic=self.topics.get(Role.IMAGE, ""))
        self.config = replace(config, cameras={**config.cameras, self.camera: settings})

    def require_inputs(self) -> None:
        """Refuses a recording from which no frame could give a result."""
        needed = [Role.IMAGE, Role.IMU, Role.FIX]
        missing = [" or ".join(TYPES[role]) for role in needed if role not in self.topics]
        if missing:
            held = ", ".join(f"{name} ({topic.type})" for name, topic in self.recording.topics.items() if topic.count)
            raise InputError(f"{self.path} has no {' and no '.join(missing)}. It holds: {held}.")
        if Role.CAMERA_INFO not in self.topics and not self.config.cameras[self.camera].has_lens:
            raise InputError(
                f"{self.path} has no CameraInfo. Give a --config that sets the camera's field_of_view_deg."
            )
        if not (self.config.chart.sources or self.topics.keys() & {Role.MARKS, Role.NMEA}):
            raise InputError(f"{self.path} has no recorded chart/buoys. Give a chart with --chart.")

    def run(
        self,
        pipeline: Pipeline,
        every_s: float = 0.0,
        with_truth: bool = False,
        after_message: Callable[[float], None] | None = None,
    ) -> Iterator[tuple[Event, Step, float]]:
        """Plays the recording through `pipeline`. Yields each frame's event, its step, and the seconds that took.

        Frames within `every_s` of the last valid one are skipped. `after_message` gets every message's time of arrival.
        """
        due_s = -math.inf
        for event in self.play(pipeline.inputs, with_truth):
            too_soon = due_s - every_s <= event.now_s < due_s
            if event.role is Role.IMAGE and not too_soon:
                began_s = time.perf_counter()
                step = pipeline.step(event.message, event.now_s)
                latency_s = time.perf_counter() - began_s
                if step.result.valid:
                    due_s = event.now_s + every_s - _JITTER_S
                yield event, step, latency_s
            if after_message:
                after_message(event.now_s)

    def usable_frames(self, pipeline: Pipeline, every_s: float) -> Iterator[tuple[Event, FrameResult, Workings]]:
        """The frames of `run` that have valid inputs, and the lens and size of the first. There must be one."""
        first = None
        reason = "It has no frames."
        for event, step, _ in self.run(pipeline, every_s):
            if step.workings is None:
                reason = step.result.reason
                continue
            view = step.workings.uncorrected.view
            first = first or view
            if abs(view.mount.axes - first.mount.axes).max() > _STILL_RAD:
                raise InputError(
                    f"The camera turns on its mount in {self.path}, and this needs one mount. Hold it still."
                )
            if view.camera == first.camera:
                yield event, step.result, step.workings
        if first is None:
            raise InputError(f"No frame of {self.path} has valid inputs. {reason}")

    def play(self, inputs: Inputs, with_truth: bool = False) -> Iterator[Event]:
        """Every message. All but the frames have been given to `inputs` already."""
        inputs.is_recorded = True
        ais_without_marks = Role.NMEA in self.topics and Role.MARKS not in self.topics
        feed = ChartFeed(self.config) if self.config.chart.sources or ais_without_marks else None
        wanted = set(self.topics.values())
        if with_truth and TRUTH in self.recording.topics:
            wanted.add(TRUTH)
        total = sum(self.recording.topics[topic].count for topic in wanted)
        messages = tqdm(self.recording.messages(wanted), total=total, unit=" messages", disable=None, leave=False)
        truth = None
        for topic, now_s, message in messages:
            if topic == TRUTH:
                truth = read_truth(message)
                continue
            # One Imu may give both the attitude and the heading.
            for role in (role for role, name in self.topics.items() if name == topic):
                replaced_by_feed = feed and role is Role.MARKS and message.source == SOURCE
                if role is not Role.IMAGE and not replaced_by_feed:
                    inputs.receive(role, message, now_s)
                if feed and (marks := feed.receive(role, message, now_s)):
                    inputs.mark_lists.put(marks)
                has_truth = role is Role.IMAGE and truth and truth.stamp_s == stamp_of(message)
                yield Event(role, now_s, message, truth if has_truth else None)


def _log_beside(video: Path) -> Path:
    paths = (video.with_suffix(suffix) for suffix in _LOG_SUFFIXES)
    logs = [path for path in paths if path.is_file() and path != video]
    if len(logs) != 1:
        raise InputError(f"{video} is not a bag. If it is a video, give its CSV or NMEA 0183 log with --log.")
    return logs[0]
