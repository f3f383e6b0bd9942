"""Which nodes each launch file starts.

`ros2 launch` runs in the system's Python, so this needs only what launch itself does. Faults in the config are left
for the nodes to report.
"""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from vision_chart_assoc.ros.parameters import BAD_INPUT_EXIT, BY_EXECUTABLE, PARAMETERS
from vision_chart_assoc.util import resources

PACKAGE = "vision_chart_assoc"
RVIZ_CONFIG = resources.CONFIGS / "buoys.rviz"
ARGUMENTS = {
    **{name: ("", doc) for name, doc in PARAMETERS.items()},
    "use_sim_time": ("false", "Take the time from /clock."),
    "rviz": ("auto", "Start rviz2: true, false, or auto for wherever there is a screen."),
    "domain_id": (
        "77",
        "The ROS domain to play in. It is not the vessel's, so that no recorded fix reaches an autopilot.",
    ),
}
"""Launch arguments, with their defaults."""


@dataclass(frozen=True)
class NodePlan:
    executable: str
    name: str
    parameters: dict[str, str | bool]


def process_environment() -> dict[str, str]:
    """Stops malloc from mapping and unmapping every frame, which costs 10 ms at 1080p."""
    return {"MALLOC_MMAP_THRESHOLD_": "33554432", "MALLOC_TRIM_THRESHOLD_": "268435456", "OPENBLAS_NUM_THREADS": "1"}


def loopback_environment(domain_id: int | str) -> dict[str, str]:
    """Humble knows only the second of these, and later distributions warn about it."""
    range_, only = {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST", "ROS_STATIC_PEERS": ""}, {"ROS_LOCALHOST_ONLY": "1"}
    return {**(only if os.environ.get("ROS_DISTRO") == "humble" else range_), "ROS_DOMAIN_ID": str(domain_id)}


def vessel_plan(given: dict[str, str]) -> list[NodePlan]:
    cameras = _peek(given).get("cameras")
    names = [str(name) for name in cameras] if isinstance(cameras, dict) and len(cameras) > 1 else [""]
    plans = [_plan("chart_node", given)]
    for camera in [given["camera"]] if given.get("camera") else names:
        plans += [_plan(executable, {**given, "camera": camera}) for executable in ("associator_node", "overlay_node")]
    return plans


def replay_plan(given: dict[str, str]) -> list[NodePlan]:
    own = Path(given["bag"]).expanduser() / resources.OWN_CONFIG
    given = {**given, "config": given.get("config") or (str(own) if own.is_file() else ""), "use_sim_time": "true"}
    chart = _peek(given).get("chart")
    has_chart = given.get("chart") or (isinstance(chart, dict) and chart.get("sources"))
    plans = [plan for plan in vessel_plan(given) if has_chart or plan.executable != "chart_node"]
    return [*plans, _plan("bag_player", {**given, "use_sim_time": "false"})]


def declare(*names: str, **defaults: str | None) -> list[Any]:
    """Launch actions for these arguments. A default of None makes one required."""
    from launch.actions import DeclareLaunchArgument

    defaults = {**{name: ARGUMENTS[name][0] for name in names}, **defaults}
    return [
        DeclareLaunchArgument(name, default_value=value, description=ARGUMENTS[name][1])
        for name, value in defaults.items()
    ]


def actions(plans: list[NodePlan], given: dict[str, str]) -> list[Any]:
    """A node that crashes is started again. One that refuses its input, or the player's end, ends the launch."""
    from launch.actions import LogInfo, Shutdown
    from launch_ros.actions import Node
    from launch_ros.parameter_descriptions import ParameterValue

    environment, started = process_environment(), []
    if "domain_id" in given:
        environment.update(loopback_environment(given["domain_id"]))
        started.append(
            LogInfo(msg=f"Playing on this computer only. To listen in: export ROS_DOMAIN_ID={given['domain_id']}")
        )
    for plan in plans:
        is_player = plan.executable == "bag_player"
        started.append(
            Node(
                package=PACKAGE,
                executable=plan.executable,
                name=plan.name,
                parameters=[
                    {name: ParameterValue(value, value_type=type(value)) for name, value in plan.parameters.items()}
                ],
                additional_env=environment,
                output="screen",
                respawn=not is_player,
                respawn_delay=2.0,
                on_exit=lambda event, _, ends=is_player: (
                    Shutdown() if ends or event.returncode == BAD_INPUT_EXIT else None
                ),
            )
        )
    can_show = shutil.which("rviz2") and (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))
    if given["rviz"].lower() == "true" or (given["rviz"] == "auto" and can_show):
        associator = next(plan.parameters for plan in plans if plan.executable == "associator_node")
        config = _peek({"config": str(associator.get("config", ""))})
        frame = (config.get("overlay") or {}).get("marker_frame") or config.get("base_frame") or "base_link"
        prefix = f"/{associator['camera']}" if len(config.get("cameras") or ()) > 1 else ""
        started.append(
            Node(
                package="rviz2",
                executable="rviz2",
                arguments=["-d", str(RVIZ_CONFIG), "-f", frame],
                parameters=[{"use_sim_time": associator["use_sim_time"]}],
                remappings=[
                    (f"/buoys/{topic}", f"{prefix}/buoys/{topic}") for topic in ("overlay", "markers", "points")
                ],
                additional_env=environment,
            )
        )
    return started


def _plan(executable: str, given: dict[str, str]) -> NodePlan:
    parameters: dict[str, str | bool] = {name: given[name] for name in BY_EXECUTABLE[executable] if given.get(name)}
    parameters["use_sim_time"] = given.get("use_sim_time", "").lower() in ("true", "1")
    camera = parameters.get("camera")
    return NodePlan(executable, f"{camera}_{executable}" if camera else executable, parameters)


def _peek(given: dict[str, str]) -> dict[str, Any]:
    try:
        content = yaml.safe_load(resources.config_path(given.get("config", "")).read_bytes())
    except (OSError, yaml.YAMLError):
        return {}
    return content if isinstance(content, dict) else {}
