"""Finding each input in a recording by its type."""

import re
from collections.abc import Mapping

from vision_chart_assoc.configuration.schema import VesselConfig
from vision_chart_assoc.recordings.recording import Topic
from vision_chart_assoc.sensors.roles import OUR_OWN, SETTINGS, TYPES, Role, configured_topics, info_topic_beside
from vision_chart_assoc.util.errors import InputError

_COMPASS = r"heading|hdg|compass"
_NAMED_LIKE = {Role.HEADING: _COMPASS, Role.NMEA: r"nmea|ais", Role.TRANSFORMS: r"static", Role.JOINTS: r"(^|/)tf$"}
"""These roles have types that carry other things too."""
_NEVER_GUESSED = rf"{OUR_OWN}|global_position/compass_hdg"
"""The last is mavros's copy of its Imu's yaw, which has no stamp."""
_SECOND_BEST = {Role.IMAGE: r"[dD]epth", Role.IMU: rf"raw|{_COMPASS}", Role.FIX: r"raw|filtered"}
_SECOND_BEST_TYPES = {Role.HEADING: "/Imu", Role.FIX: "/GPSFix"}
"""Drivers that publish these often publish the same values as the usual type too."""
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
        matches = matches or _likeliest(role, {name: recorded[name].type for name in offered})
        if len(matches) > 1 and role is Role.JOINTS:
            continue  # They are several robots'. A sensor that hangs from one is reported as a broken chain.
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


def _likeliest(role: Role, offered: dict[str, str]) -> list[str]:
    """`offered` gives each topic's type."""
    names = [name for name in offered if re.search(_NAMED_LIKE.get(role, ""), name)]
    names = [name for name in names if not re.search(_NEVER_GUESSED, name)]
    if role in _SECOND_BEST_TYPES:
        names = [name for name in names if not offered[name].endswith(_SECOND_BEST_TYPES[role])] or names
    # Where there is both a raw topic and its compressed copy, the raw one is used.
    names = [
        name for name in names if not name.endswith("/compressed") or name.removesuffix("/compressed") not in names
    ]
    if role not in _SECOND_BEST:
        return names
    return [name for name in names if not re.search(_SECOND_BEST[role], name)] or names
