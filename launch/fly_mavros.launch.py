"""Fly a policy on a real autopilot. Read docs/first-flight.md first."""

from typing import Any

from launch import LaunchDescription

from uav_learning.flight.policy import load_policy
from uav_learning.nodes.graph import NodeSpec, real_flight
from uav_learning.nodes.launching import Mavros, describe_launch


def graph(fcu_url: str = "", **given: Any) -> list[NodeSpec | Mavros]:
    nodes = real_flight(**given)
    autopilot = load_policy(given["policy"], given.get("task")).airframe.autopilot
    return [*nodes, Mavros(fcu_url, autopilot)] if fcu_url else [*nodes]


def generate_launch_description() -> LaunchDescription:
    return describe_launch(
        graph,
        policy=(str, "A policy file that passed in the flight profile, for this vehicle."),
        task=(str, "FILE.py:CLASS, for a policy of your own task."),
        airframe=(str, "This vehicle's airframe file. A policy for another is refused."),
        fcu_url=(str, "Starts MAVROS on this link. Default: use a MAVROS that is running."),
        route=(str, "A route or trajectory file, flown each time that control begins."),
        limits=(str, "A file that changes the fence and the other limits."),
        shadow=(bool, "Compute and log commands, but never send one."),
        allow_unflown=(bool, "Accept an autopilot that is unproven on real firmware."),
        log_folder=(str, "Where flight logs go. Default: ~/.ros/uav_learning."),
    )
