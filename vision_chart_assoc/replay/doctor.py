"""The nodes' findings, for a recording."""

from contextlib import suppress

from vision_chart_assoc.diagnostics.findings import Fault, Finding, Level, UnusableError
from vision_chart_assoc.recordings.bag import Bag, damage_of
from vision_chart_assoc.recordings.playback import Playback
from vision_chart_assoc.replay.finding_log import FindingLog
from vision_chart_assoc.sensors.inputs import Inputs
from vision_chart_assoc.sensors.roles import Role


def examine(playback: Playback) -> tuple[list[str], bool]:
    """Lines to print, and whether there was no error."""
    inputs = Inputs(playback.config, playback.camera)
    absent = _absent_sentences(playback)
    log = FindingLog(lambda now_s: inputs.findings(now_s) + absent)
    now_s = 0.0
    frames = 0
    valid = 0
    for event in playback.play(inputs):
        now_s = event.now_s
        if event.role is Role.IMAGE:
            frames += 1
            with suppress(UnusableError):
                inputs.observe(event.message, now_s)
                valid += 1
        log.check_if_due(now_s)
    log.check(now_s)
    lines = _topic_lines(playback)
    lines += [f"{name:<14} {fact}" for name, fact in inputs.facts().items()]
    lines.append(
        f"{valid} of {frames} frames have valid inputs. The heading convention is {inputs.heading_check.state}."
    )
    damage = damage_of(playback.recording)
    lines += [str(each) for each in (*damage, *log.spans.values())] or ["No faults found."]
    levels = [each.level for each in damage] + [span.finding.fault.level for span in log.spans.values()]
    return lines, Level.ERROR not in levels


def _absent_sentences(playback: Playback) -> list[Finding]:
    chart = playback.config.chart
    if not (isinstance(playback.recording, Bag) and chart.expects_sentences) or Role.NMEA in playback.topics:
        return []
    return [Finding(Fault.NO_AIS, Role.NMEA, f"the bag has no {chart.nmea_topic}", is_recorded=True)]


def _topic_lines(playback: Playback) -> list[str]:
    recorded = playback.recording.topics
    lines = [
        f"{role.value:<14} {topic} ({recorded[topic].count} of {recorded[topic].type})"
        for role, topic in playback.topics.items()
    ]
    used = playback.topics.values()
    unused = [f"{name} ({topic.type})" for name, topic in recorded.items() if topic.count and name not in used]
    if unused:
        lines.append(f"{'not used':<14} {', '.join(unused)}")
    return lines
