"""Running the pipeline over a recording, with no ROS."""

import itertools
import json
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TextIO

import numpy as np

from vision_chart_assoc.diagnostics.findings import UnusableError
from vision_chart_assoc.drawing.overlay import draw_overlay
from vision_chart_assoc.pipeline import Pipeline
from vision_chart_assoc.recordings.playback import Playback
from vision_chart_assoc.recordings.truth import FrameTruth
from vision_chart_assoc.recordings.video_writer import WIDEST_PX, writing_video
from vision_chart_assoc.replay.finding_log import FindingLog
from vision_chart_assoc.replay.records import mot_lines, result_record
from vision_chart_assoc.replay.report import report_page
from vision_chart_assoc.replay.timeline import Timeline
from vision_chart_assoc.replay.voyage_log import VoyageLog
from vision_chart_assoc.sensors.images import decode_image
from vision_chart_assoc.sensors.roles import Role
from vision_chart_assoc.util.files import replacing, write_text

OUTPUTS = ("results.jsonl", "overlay.mp4", "report.html", "metrics.json", "tracks.txt")


def replay(
    playback: Playback, out: Path, labels: Mapping[float, FrameTruth] | None = None, video: bool = True
) -> tuple[VoyageLog, FindingLog]:
    """`labels` gives the truth by stamp, and takes the place of any in the recording."""
    playback.require_inputs()
    pipeline = Pipeline(playback.config, playback.camera)
    log = VoyageLog()
    findings = FindingLog(pipeline.findings)
    timeline = Timeline()
    results_path, video_path, report_path, metrics_path, tracks_path = (out / name for name in OUTPUTS)
    with ExitStack() as stack:
        results_file = stack.enter_context(_writing_text(results_path))
        tracks_file = stack.enter_context(_writing_text(tracks_path))
        show = stack.enter_context(writing_video(video_path, _frame_rate_hz(playback)))
        for event, step, latency_s in playback.run(pipeline, with_truth=True, after_message=findings.check_if_due):
            result = step.result
            observation = step.workings.measurements.at if step.workings else None
            log.add(result, latency_s)
            timeline.add(result, observation, latency_s, event.now_s)
            truth = labels.get(result.stamp_s) if labels else event.truth
            if truth:
                log.scorer.add(result, truth)
            print(json.dumps(result_record(result), ensure_ascii=False), file=results_file)
            tracks_file.writelines(mot_lines(log.frames, result))
            if video:
                with suppress(UnusableError):
                    image = observation.image if observation else decode_image(event.message)
                    show(draw_overlay(image, result, WIDEST_PX))
    facts = {name.capitalize(): value for name, value in pipeline.facts().items()}
    write_text(report_path, report_page(f"Replay of {playback.path.absolute().name}", facts, log, findings, timeline))
    with replacing(metrics_path) as scratch:
        if log.scored_frames:
            scratch.write_text(json.dumps(log.scorer.scores(), indent=2) + "\n")
    return log, findings


@contextmanager
def _writing_text(path: Path) -> Iterator[TextIO]:
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8") as file:
        yield file


def _frame_rate_hz(playback: Playback) -> float:
    frames = playback.recording.messages([playback.topics[Role.IMAGE]])
    gaps = np.diff([time_s for _, time_s, _ in itertools.islice(frames, 12)])
    if not len(gaps):
        return 10.0
    return float(np.clip(1 / max(np.median(gaps), 1e-3), 1, 120))
