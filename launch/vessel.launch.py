"""The nodes for a vessel: one chart_node, and an associator and an overlay for each camera in the config."""

from launch.actions import OpaqueFunction

from launch import LaunchContext, LaunchDescription
from vision_chart_assoc.ros import launching


def generate_launch_description() -> LaunchDescription:
    def start(context: LaunchContext) -> list:
        given = {argument.name: context.launch_configurations[argument.name] for argument in arguments}
        return launching.actions(launching.vessel_plan(given), given)

    arguments = launching.declare("config", "chart", "model", "camera", "use_sim_time", rviz="false")
    return LaunchDescription([*arguments, OpaqueFunction(function=start)])
