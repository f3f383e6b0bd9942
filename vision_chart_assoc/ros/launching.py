"""Which nodes each launch file starts.

`ros2 launch` runs in the system's Python, so this needs only what launch itself does. It reads the config as the nodes
do, so that a fault in it is reported once, before any of them starts.
"""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

from vision_chart_assoc.configuration.loader import load_config
from vision_chart_assoc.configuration.schema import VesselConfig
from vision_chart_assoc.ros.parameters import BAD_INPUT_EXIT, BY_EXECUTABLE, PARAMETERS
from vision_chart_assoc.util import resources
from vision_chart_assoc.util.errors import InputError, explain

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
"""Launch arguments, each with its default and its description."""


@dataclass(frozen=True)
class NodePlan:
    executable: str
    name: str
    parameters: dict[str, str | bool]


def process_environment() -> dict[str, str]:
    """Stops malloc from mapping and unmapping every frame, which costs 10 ms at 1080p."""
    return {"MALLOC_MMAP_THRESHOLD_": "33554432", "MALLOC_TRIM_THRESHOLD_": "268435456", "OPENBLAS_NUM_THREADS": "1"}


def loopback_environment(domain_id: int | str) -> dict[str, str]:
    """Keeps DDS on this computer."""
    domain = {"ROS_DOMAIN_ID": str(domain_id)}
    if os.environ.get("ROS_DISTRO") == "humble":  # It knows only this variable, which later distributions warn about.
        return {"ROS_LOCALHOST_ONLY": "1", **domain}
    return {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST", "ROS_STATIC_PEERS": "", **domain}


def vessel_plan(given: dict[str, str]) -> list[NodePlan]:
    """`given` holds the launch arguments."""
    cameras = [given.get("camera", "")]
    configured = _config_or_defaults(given.get("config")).cameras
    if not given.get("camera") and len(configured) > 1:
        cameras = list(configured)
    plans = [_plan("chart_node", given)]
    for camera in cameras:
        plans += [_plan(executable, {**given, "camera": camera}) for executable in ("associator_node", "overlay_node")]
    return plans


def replay_plan(given: dict[str, str]) -> list[NodePlan]:
    """With no chart given or configured, there is no chart_node: the bag's own lists of marks are played."""
    own = Path(given["bag"]).expanduser() / resources.OWN_CONFIG
    config = given.get("config") or (str(own) if own.is_file() else "")
    given = {**given, "config": config, "use_sim_time": "true"}
    has_chart = given.get("chart") or _config_or_defaults(config).chart.sources
    plans = [plan for plan in vessel_plan(given) if has_chart or plan.executable != "chart_node"]
    return [*plans, _plan("bag_player", {**given, "use_sim_time": "false"})]


def declare(*names: str, **defaults: str | None) -> list[Any]:
    """Launch actions for these arguments. A default of None makes one required."""
    from launch.actions import DeclareLaunchArgument

    declarations = []
    for name in (*names, *defaults):
        usual, description = ARGUMENTS[name]
        default = defaults.get(name, usual)
        declarations.append(DeclareLaunchArgument(name, default_value=default, description=description))
    return declarations


def check_config(plans: list[NodePlan]) -> None:
    """Exits with one plain message. Launch would wrap any other exception in words of its own."""
    try:
        for plan in plans:
            config = load_config(str(plan.parameters.get("config", "")))
            if "camera" in plan.parameters:
                config.camera_name(str(plan.parameters["camera"]))
    except (InputError, OSError) as error:
        raise SystemExit(explain(error)) from None


def ends_the_launch(plan: NodePlan, exit_code: int) -> bool:
    """The player's end does, and so does a refused input."""
    is_player = plan.executable == "bag_player"
    if exit_code == BAD_INPUT_EXIT or (is_player and exit_code > 0):
        fail(plan.name)
    return is_player


def fail(process: str) -> NoReturn:
    """Launch stops every process after an exception, and nothing else makes it exit with an error."""
    raise InputError(f"{process} has stopped, for the reason that it gave above.")


def actions(plans: list[NodePlan], given: dict[str, str]) -> list[Any]:
    check_config(plans)
    from launch.actions import LogInfo

    environment = process_environment()
    started = []
    if "domain_id" in given:
        environment.update(loopback_environment(given["domain_id"]))
        advice = f"Playing on this computer only. To listen in: export ROS_DOMAIN_ID={given['domain_id']}"
        started.append(LogInfo(msg=advice))
    started += [_node(plan, environment) for plan in plans]
    can_show = shutil.which("rviz2") and (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))
    if given["rviz"].lower() == "true" or (given["rviz"] == "auto" and can_show):
        associator = next(plan for plan in plans if plan.executable == "associator_node")
        started.append(_rviz(associator, environment))
    return started


def _node(plan: NodePlan, environment: dict[str, str]) -> Any:
    """A node that crashes is started again. One that refuses its input, or the player's end, ends the launch."""
    from launch.actions import Shutdown
    from launch_ros.actions import Node
    from launch_ros.parameter_descriptions import ParameterValue

    return Node(
        package=PACKAGE,
        executable=plan.executable,
        name=plan.name,
        parameters=[{name: ParameterValue(value, value_type=type(value)) for name, value in plan.parameters.items()}],
        additional_env=environment,
        output="screen",
        respawn=plan.executable != "bag_player",
        respawn_delay=2.0,
        on_exit=lambda event, _: Shutdown() if ends_the_launch(plan, event.returncode) else None,
    )


def _rviz(associator: NodePlan, environment: dict[str, str]) -> Any:
    """Shows the outputs of that associator's camera."""
    from launch_ros.actions import Node

    parameters = associator.parameters
    config = _config_or_defaults(str(parameters.get("config", "")))
    prefix = config.output_prefix(str(parameters.get("camera", "")))
    return Node(
        package="rviz2",
        executable="rviz2",
        arguments=["-d", str(RVIZ_CONFIG), "-f", config.overlay.marker_frame or config.base_frame],
        parameters=[{"use_sim_time": parameters["use_sim_time"]}],
        remappings=[(f"/buoys/{topic}", f"/{prefix}/{topic}") for topic in ("overlay", "markers", "points")],
        additional_env=environment,
    )


def _plan(executable: str, given: dict[str, str]) -> NodePlan:
    parameters: dict[str, str | bool] = {name: given[name] for name in BY_EXECUTABLE[executable] if given.get(name)}
    parameters["use_sim_time"] = given.get("use_sim_time", "").lower() in ("true", "1")
    camera = parameters.get("camera")
    return NodePlan(executable, f"{camera}_{executable}" if camera else executable, parameters)


def _config_or_defaults(name_or_path: str | None) -> VesselConfig:
    try:
        return load_config(name_or_path)
    except (InputError, OSError):
        return VesselConfig()
