"""Finding each input in a recording by its type."""

import re
from collections.abc import Mapping

from vision_chart_assoc.configuration.schema import VesselConfig
from vision_chart_assoc.recordings.recording import Topic
from vision_chart_assoc.sensors.roles import OUR_OWN, SETTINGS, TYPES, Role, configured_topics, info_topic_beside
from vision_chart_assoc.util.errors import InputError

_NAMED_LIKE = {Role.HEADING: r"heading|hdg|compass", Role.NMEA: r"nmea|ais", Role.TRANSFORMS: r"static"}
"""These roles have types that carry other things too."""
_SECOND_BEST = {Role.IMAGE: r"[dD]epth", Role.IMU: r"raw", Role.FIX: r"raw|filtered"}
_OPTIONAL = (Role.HEADING, Role.NMEA)


def choose_topics(recorded: Mapping[str, Topic], config: VesselConfig, camera: str) -> dict[Role, str]:
    """A role that nothing can play is left out. A topic that the config names is never swapped for another."""
    wanted = configured_topics(config, camera)
    defaults = configured_topics(VesselConfig(), "front")
    chosen: dict[Role, str] = {}
    for role in Role:
        offered = [name for name, topic in recorded.items() if topic.count and topic.type in TYPES[role]]
        name = wanted[role]
        insisted = name != defaults[role]
        if role is Role.CAMERA_INFO and not config.cameras[camera].info_topic:
            if config.cameras[camera].has_lens or Role.IMAGE not in chosen:
                continue
            name = info_topic_beside(chosen[Role.IMAGE])
            insisted = len(config.cameras) > 1
        matches = _matching(offered, name)
        if not matches and insisted:
            if role in _OPTIONAL or not offered:
                continue
            raise InputError(f"The recording has no topic {name} for {SETTINGS[role]}. It has: {', '.join(offered)}.")
        matches = matches or _likeliest(role, offered)
        if len(matches) > 1:
            cure = f"Set {SETTINGS[role]} in a config to one of them." if role in SETTINGS else "Keep one in the bag."
            raise InputError(f"Several topics could be the {role.value}: {', '.join(sorted(matches))}. {cure}")
        if matches:
            chosen[role] = matches[0]
    return chosen


def _matching(offered: list[str], name: str) -> list[str]:
    for form in (name.lstrip("/"), f"{name.lstrip('/')}/compressed"):
        if found := [each for each in offered if each.lstrip("/") == form]:
            return found
    return []


def _likeliest(role: Role, offered: list[str]) -> list[str]:
    names = [name for name in offered if re.search(_NAMED_LIKE.get(role, ""), name) and not re.search(OUR_OWN, name)]
    # Where there is both a raw topic and its compressed copy, the raw one is used.
    names = [
        name for name in names if not name.endswith("/compressed") or name.removesuffix("/compressed") not in names
    ]
    if role not in _SECOND_BEST:
        return names
    return [name for name in names if not re.search(_SECOND_BEST[role], name)] or names
