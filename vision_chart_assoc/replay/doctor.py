"""The nodes' findings, for a recording."""

from contextlib import suppress

from vision_chart_assoc.diagnostics.findings import Level, UnusableError
from vision_chart_assoc.recordings.playback import Playback
from vision_chart_assoc.replay.voyage_log import FindingLog
from vision_chart_assoc.sensors.inputs import Inputs
from vision_chart_assoc.sensors.roles import Role


def examine(playback: Playback) -> tuple[list[str], bool]:
    """Lines to print, and whether there was no error."""
    inputs, log, now_s, frames, valid = Inputs(playback.config, playback.camera), FindingLog(), 0.0, 0, 0
    for event in playback.play(inputs):
        now_s = event.now_s
        if event.role is Role.IMAGE:
            frames += 1
            with suppress(UnusableError):
                inputs.observe(event.message, now_s)
                valid += 1
        if log.due(now_s):
            log.add(inputs.findings(now_s), now_s)
    log.add(inputs.findings(now_s), now_s)
    recorded = playback.recording.topics
    lines = [
        f"{role.value:<12} {topic} ({recorded[topic].count} of {recorded[topic].type})"
        for role, topic in playback.topics.items()
    ]
    if unused := [
        f"{name} ({topic.type})"
        for name, topic in recorded.items()
        if topic.count and name not in playback.topics.values()
    ]:
        lines.append(f"{'not used':<12} {', '.join(unused)}")
    lines.append(
        f"{valid} of {frames} frames have valid inputs. The heading convention is {inputs.heading_check.state}."
    )
    lines += [str(spell) for spell in log.spells.values()] or ["No faults found."]
    return lines, all(spell.finding.fault.level < Level.ERROR for spell in log.spells.values())
