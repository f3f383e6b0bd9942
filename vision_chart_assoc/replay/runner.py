"""Running the pipeline over a recording, with no ROS."""

import itertools
import json
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import numpy as np

from vision_chart_assoc.diagnostics.findings import UnusableError
from vision_chart_assoc.drawing.overlay import draw_overlay
from vision_chart_assoc.pipeline import Pipeline
from vision_chart_assoc.recordings.playback import Playback
from vision_chart_assoc.recordings.video import writing_video
from vision_chart_assoc.replay.records import mot_lines, result_record
from vision_chart_assoc.replay.report import report_page
from vision_chart_assoc.replay.timeline import Timeline
from vision_chart_assoc.replay.voyage_log import FindingLog, VoyageLog
from vision_chart_assoc.results import FrameResult
from vision_chart_assoc.sensors.images import decode_image
from vision_chart_assoc.sensors.roles import Role
from vision_chart_assoc.util.files import replacing, write_text

OUTPUTS = ("results.jsonl", "overlay.mp4", "report.html", "metrics.json", "tracks.txt")
_VIDEO_WIDTH_PX = 1920
Truth = Callable[[float], FrameResult | None]


def replay(
    playback: Playback, out: Path, labels: Truth | None = None, video: bool = True
) -> tuple[VoyageLog, FindingLog]:
    """`labels` gives the truth by stamp, and takes the place of any in the recording."""
    playback.require_inputs()
    pipeline, log, findings, timeline = (
        Pipeline(playback.config, playback.camera),
        VoyageLog(),
        FindingLog(),
        Timeline(),
    )
    results_path, video_path, report_path, metrics_path, tracks_path = (out / name for name in OUTPUTS)
    with ExitStack() as stack:
        lines, tracks = (
            stack.enter_context(stack.enter_context(replacing(path)).open("w", encoding="utf-8"))
            for path in (results_path, tracks_path)
        )
        show = stack.enter_context(writing_video(video_path, _frame_rate_hz(playback)))
        for event in playback.play(pipeline.inputs, with_truth=True):
            if event.role is Role.IMAGE:
                began = time.perf_counter()
                result = pipeline.process(event.message, event.now_s)
                latency_s, at = time.perf_counter() - began, pipeline.measurements.at if pipeline.measurements else None
                log.add(result, latency_s)
                timeline.add(result, at, latency_s, event.now_s)
                if truth := labels(result.stamp_s) if labels else event.truth:
                    log.scorer.add(result, truth)
                print(json.dumps(result_record(result), ensure_ascii=False), file=lines)
                tracks.writelines(mot_lines(log.frames, result))
                if video:
                    with suppress(UnusableError):
                        show(draw_overlay(at.image if at else decode_image(event.message), result, _VIDEO_WIDTH_PX))
            if findings.due(event.now_s):
                findings.add(pipeline.findings(event.now_s), event.now_s)
    facts = {name.capitalize(): value for name, value in pipeline.facts().items()}
    write_text(report_path, report_page(f"Replay of {playback.path.absolute().name}", facts, log, findings, timeline))
    with replacing(metrics_path) as scratch:
        if log.scored_frames:
            scratch.write_text(json.dumps(log.scorer.scores(), indent=2) + "\n")
    return log, findings


def _frame_rate_hz(playback: Playback) -> float:
    frames: Iterator[tuple[str, float, Any]] = playback.recording.messages([playback.topics[Role.IMAGE]])
    gaps = np.diff([time_s for _, time_s, _ in itertools.islice(frames, 12)])
    return float(np.clip(1 / max(np.median(gaps), 1e-3), 1, 120)) if len(gaps) else 10.0
