"""Turns a graph into a ROS launch description."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ament_index_python.packages import get_package_share_directory
from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from uav_learning.files.schema import checked
from uav_learning.nodes.graph import NodeSpec

PACKAGE = "uav_learning"
# Keeps Ctrl-C from MAVROS, and stops it two seconds late: the bridge needs it to hand back.
OUTLIVE = """bash -c 'set -m; "$@" & set +m; trap "sleep 2; kill $!" INT TERM; wait; wait' bash"""


class Mavros(NamedTuple):
    fcu_url: str
    autopilot: str


def describe_launch(
    graph: Callable[..., Sequence[NodeSpec | Mavros]], **arguments: tuple[type, str]
) -> LaunchDescription:
    """`arguments` are the launch arguments, as type and description; `graph` gets those given.

    Each node reads its file in `config/` first.
    """

    def start(context: Any) -> list[Any]:
        texts = context.launch_configurations
        given = {k: checked(k, kind, texts[k]) for k, (kind, _) in arguments.items() if texts[k]}
        namespace = texts["namespace"]
        return [
            _mavros(spec, namespace) if isinstance(spec, Mavros) else _action(spec, namespace)
            for spec in graph(**given)
        ]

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
        on_exit=Shutdown() if spec.is_vital else None,
    )


def _mavros(spec: Mavros, namespace: str) -> Node:
    """As MAVROS's own launch files start it."""
    folder = Path(get_package_share_directory("mavros"), "launch")
    stack = "px4" if spec.autopilot == "px4" else "apm"
    files = [str(folder / f"{stack}_{name}.yaml") for name in ("pluginlists", "config")]
    return Node(
        package="mavros",
        executable="mavros_node",
        namespace=f"{namespace}/mavros",
        parameters=[*files, {"fcu_url": ParameterValue(spec.fcu_url, value_type=str)}],
        prefix=OUTLIVE,
        output="screen",
    )
