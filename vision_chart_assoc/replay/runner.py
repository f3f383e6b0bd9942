"""Running the pipeline over a recording, with no ROS."""

import itertools
import json
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import numpy as np

from vision_chart_assoc.diagnostics.findings import UnusableError
from vision_chart_assoc.drawing.overlay import draw_overlay
from vision_chart_assoc.pipeline import Pipeline
from vision_chart_assoc.recordings.playback import Playback
from vision_chart_assoc.recordings.truth import FrameTruth
from vision_chart_assoc.recordings.video import writing_video
from vision_chart_assoc.replay.records import mot_lines, result_record
from vision_chart_assoc.replay.report import report_page
from vision_chart_assoc.replay.timeline import Timeline
from vision_chart_assoc.replay.voyage_log import FindingLog, VoyageLog
from vision_chart_assoc.sensors.images import decode_image
from vision_chart_assoc.sensors.roles import Role
from vision_chart_assoc.util.files import replacing, write_text

OUTPUTS = ("results.jsonl", "overlay.mp4", "report.html", "metrics.json", "tracks.txt")
_VIDEO_WIDTH_PX = 1920


def replay(
    playback: Playback, out: Path, labels: Mapping[float, FrameTruth] | None = None, video: bool = True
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

    def check_findings(now_s: float) -> None:
        if findings.due(now_s):
            findings.add(pipeline.findings(now_s), now_s)

    with ExitStack() as stack:
        lines, tracks = (
            stack.enter_context(stack.enter_context(replacing(path)).open("w", encoding="utf-8"))
            for path in (results_path, tracks_path)
        )
        show = stack.enter_context(writing_video(video_path, _frame_rate_hz(playback)))
        for event, step, latency_s in playback.run(pipeline, with_truth=True, after_message=check_findings):
            result = step.result
            observation = step.workings.measurements.at if step.workings else None
            log.add(result, latency_s)
            timeline.add(result, observation, latency_s, event.now_s)
            truth = labels.get(result.stamp_s) if labels else event.truth
            if truth:
                log.scorer.add(result, truth)
            print(json.dumps(result_record(result), ensure_ascii=False), file=lines)
            tracks.writelines(mot_lines(log.frames, result))
            if video:
                with suppress(UnusableError):
                    image = observation.image if observation else decode_image(event.message)
                    show(draw_overlay(image, result, _VIDEO_WIDTH_PX))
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
