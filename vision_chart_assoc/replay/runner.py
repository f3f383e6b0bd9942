"""Running the pipeline over a recording, with no ROS."""

import itertools
import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np

from vision_chart_assoc.diagnostics.findings import UnusableError
from vision_chart_assoc.drawing.overlay import draw_overlay
from vision_chart_assoc.pipeline import Pipeline
from vision_chart_assoc.recordings.bag import damage_of
from vision_chart_assoc.recordings.playback import Playback
from vision_chart_assoc.recordings.truth import TRUTH, FrameTruth
from vision_chart_assoc.recordings.video_writer import WIDEST_PX, writing_video
from vision_chart_assoc.replay.finding_log import FindingLog
from vision_chart_assoc.replay.outputs import METRICS, REPORT, RESULTS, TRACKS, VIDEO, recognise
from vision_chart_assoc.replay.records import mot_lines, result_record
from vision_chart_assoc.replay.report import report_page
from vision_chart_assoc.replay.timeline import Timeline
from vision_chart_assoc.replay.voyage_log import VoyageLog
from vision_chart_assoc.sensors.images import decode_image
from vision_chart_assoc.sensors.roles import Role
from vision_chart_assoc.util.files import write_text
from vision_chart_assoc.util.results_folder import results_folder


def replay(
    playback: Playback, out: Path, labels: Mapping[float, FrameTruth] | None = None, video: bool = True
) -> tuple[VoyageLog, FindingLog]:
    """`labels` gives the truth by stamp, and takes the place of any in the recording."""
    playback.require_inputs()
    names = [RESULTS, REPORT, TRACKS]
    if video:
        names.append(VIDEO)
    if labels or TRUTH in playback.recording.topics:
        names.append(METRICS)
    pipeline = Pipeline(playback.config, playback.camera)
    with results_folder(out, names, (VIDEO, METRICS), recognise) as scratch:
        return _replay_into(scratch, playback, pipeline, labels, video)


def _replay_into(
    out: Path, playback: Playback, pipeline: Pipeline, labels: Mapping[float, FrameTruth] | None, video: bool
) -> tuple[VoyageLog, FindingLog]:
    log = VoyageLog()
    findings = FindingLog(pipeline.findings)
    timeline = Timeline()
    with (
        (out / RESULTS).open("w", encoding="utf-8") as results_file,
        (out / TRACKS).open("w", encoding="utf-8") as tracks_file,
        writing_video(out / VIDEO, _frame_rate_hz(playback)) as show,
    ):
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
    faults = [*damage_of(playback.recording), *findings.spans.values()]
    write_text(out / REPORT, report_page(f"Replay of {playback.path.absolute().name}", facts, log, faults, timeline))
    if log.scored_frames:
        write_text(out / METRICS, json.dumps(log.scorer.scores(), indent=2) + "\n")
    return log, findings


def _frame_rate_hz(playback: Playback) -> float:
    frames = playback.recording.messages([playback.topics[Role.IMAGE]])
    gaps = np.diff([time_s for _, time_s, _ in itertools.islice(frames, 12)])
    if not len(gaps):
        return 10.0
    return float(np.clip(1 / max(np.median(gaps), 1e-3), 1, 120))
