"""Renders a short voyage and plays it through the live nodes, over and over, on this computer only."""

import atexit
import shutil
import tempfile

from launch.actions import ExecuteProcess, OpaqueFunction
from launch_ros.substitutions import ExecutableInPackage

from launch import LaunchContext, LaunchDescription
from vision_chart_assoc.ros import launching


def generate_launch_description() -> LaunchDescription:
    def simulate(context: LaunchContext) -> list:
        folder = tempfile.mkdtemp()
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
        given = {argument.name: context.launch_configurations[argument.name] for argument in arguments}
        given.update(bag=f"{folder}/voyage", chart=f"{folder}/voyage/marks.geojson")
        return [
            ExecuteProcess(
                cmd=[ExecutableInPackage("vca", launching.PACKAGE), "simulate", given["bag"], "--seconds", "30"],
                output="screen",
                on_exit=lambda event, _: (
                    launching.fail("vca simulate")
                    if event.returncode
                    else launching.actions(launching.replay_plan(given), given)
                ),
            )
        ]

    arguments = launching.declare("model", "rate", "rviz", "domain_id", loop="true")
    return LaunchDescription([*arguments, OpaqueFunction(function=simulate)])
