"""Plays a bag through the live nodes, on this computer only."""

from launch.actions import OpaqueFunction

from launch import LaunchContext, LaunchDescription
from vision_chart_assoc.ros import launching


def generate_launch_description() -> LaunchDescription:
    def start(context: LaunchContext) -> list:
        given = {argument.name: context.launch_configurations[argument.name] for argument in arguments}
        return launching.actions(launching.replay_plan(given), given)

    arguments = launching.declare("config", "chart", "model", "camera", "rate", "loop", "rviz", "domain_id", bag=None)
    return LaunchDescription([*arguments, OpaqueFunction(function=start)])
