"""Turns a graph into a ROS launch description."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from ament_index_python.packages import get_package_share_directory
from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from uav_learning.files.schema import checked
from uav_learning.nodes.graph import NodeSpec

PACKAGE = "uav_learning"


def describe_launch(
    graph: Callable[..., list[NodeSpec]], **arguments: tuple[type, str]
) -> LaunchDescription:
    """`arguments` are the launch arguments, as type and description; `graph` gets those given.

    Each node reads its file in `config/` first. When any node exits, all are shut down.
    """

    def start(context: Any) -> list[Any]:
        texts = context.launch_configurations
        given = {k: checked(k, kind, texts[k]) for k, (kind, _) in arguments.items() if texts[k]}
        return [_action(spec, texts["namespace"]) for spec in graph(**given)]

    descriptions = {name: text for name, (_, text) in arguments.items()}
    descriptions["namespace"] = "Gives this vehicle a graph of its own."
    declared = (
        DeclareLaunchArgument(name, default_value="", description=text)
        for name, text in descriptions.items()
    )
    return LaunchDescription([*declared, OpaqueFunction(function=start)])


def _action(spec: NodeSpec, namespace: str) -> Node:
    config = Path(get_package_share_directory(PACKAGE), "config", f"{spec.name}.yaml")
    # Stating the type keeps a path that looks like YAML from being read as YAML.
    values = {
        k: ParameterValue(v, value_type=type(v)) for k, v in spec.parameters.items() if v != ""
    }
    return Node(
        package=PACKAGE,
        executable=spec.executable,
        namespace=namespace,
        parameters=[str(config), values],
        output="screen",
        on_exit=Shutdown(),
    )
