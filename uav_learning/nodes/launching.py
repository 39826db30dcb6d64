"""Turns a graph into a ROS launch description."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from ament_index_python.packages import get_package_share_directory
from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from uav_learning.files.schema import checked
from uav_learning.nodes.graph import MavrosSpec, NodeSpec, local_discovery

PACKAGE = "uav_learning"
# Keeps Ctrl-C from MAVROS, and stops it three seconds late: the bridge needs it to hand back.
OUTLIVE = """bash -c 'set -m; "$@" & set +m; trap "sleep 3; kill $!" INT TERM; wait; wait' bash"""


def describe_launch(
    graph: Callable[..., Sequence[NodeSpec | MavrosSpec]], **arguments: tuple[Any, str]
) -> LaunchDescription:
    """`arguments` are the launch arguments, as type and description; `graph` gets those given.

    Each node reads its file in `config/` first. If there is a `network` argument, the nodes stay
    on this computer unless it is true.
    """

    def start(context: Any) -> list[Any]:
        texts = context.launch_configurations
        given = {k: checked(k, kind, texts[k]) for k, (kind, _) in arguments.items() if texts[k]}
        is_local = "network" in arguments and not given.pop("network", False)
        common = {
            "additional_env": local_discovery(os.environ.get("ROS_DISTRO", "")) if is_local else {},
            "output": "screen",
        }
        return [
            _mavros(spec, texts["namespace"], common)
            if isinstance(spec, MavrosSpec)
            else _action(spec, texts["namespace"], common)
            for spec in graph(**given)
        ]

    descriptions = {name: text for name, (_, text) in arguments.items()}
    descriptions["namespace"] = "Gives this vehicle a graph of its own."
    declared = (
        DeclareLaunchArgument(name, default_value="", description=text)
        for name, text in descriptions.items()
    )
    return LaunchDescription([*declared, OpaqueFunction(function=start)])


def _typed(parameters: dict[str, Any]) -> dict[str, Any]:
    """Stating the type keeps a path that looks like YAML from being read as YAML."""
    return {k: ParameterValue(v, value_type=type(v)) for k, v in parameters.items() if v != ""}


def _action(spec: NodeSpec, namespace: str, common: dict[str, Any]) -> Node:
    config = Path(get_package_share_directory(PACKAGE), "config", f"{spec.name}.yaml")
    return Node(
        package=PACKAGE,
        executable=spec.executable,
        namespace=namespace,
        parameters=[str(config), _typed(spec.parameters)] if config.exists() else [],
        on_exit=Shutdown() if spec.is_vital else None,
        **common,
    )


def _mavros(spec: MavrosSpec, namespace: str, common: dict[str, Any]) -> Node:
    """As MAVROS's own launch files start it."""
    share = Path(get_package_share_directory("mavros"))
    version = ElementTree.parse(share / "package.xml").findtext("version", "0.0")
    stack = "px4" if spec.autopilot == "px4" else "apm"
    files = [str(share / "launch" / f"{stack}_{name}.yaml") for name in ("pluginlists", "config")]
    return Node(
        package="mavros",
        executable="mavros_node",
        namespace=spec.namespace(namespace, version),
        parameters=[*files, _typed(spec.parameters(namespace))],
        remappings=spec.remappings(namespace),
        prefix=OUTLIVE,
        **common,
    )
