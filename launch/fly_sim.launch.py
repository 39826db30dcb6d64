"""Fly a policy in the simulator: a shipped hover policy by default."""

from launch import LaunchDescription

from uav_learning.nodes.graph import simulated_flight
from uav_learning.nodes.launching import describe_launch


def generate_launch_description() -> LaunchDescription:
    return describe_launch(
        simulated_flight,
        policy=(str, "A policy file. Default: the one shipped for the task and profile."),
        task=(str, "A shipped task, or FILE.py:CLASS for a policy of your own task."),
        controller=(str, "FILE.py:CLASS, for a policy that is your own controller."),
        profile=(str, "flight or ideal. Default: flight."),
        airframe=(str, "The vehicle to simulate. Default: the policy's own."),
        route=(str, "A route or trajectory file, flown instead of the task's mission."),
        seed=(int, "Chooses the start, the mission and the noise."),
        wind_mps=(float, "Steady wind from the west."),
        lockstep=(bool, "Publish /clock, and fly as fast as the nodes can."),
        limits=(str, "A file that changes the fence and the other limits."),
        via_mavros=(bool, "Speak MAVROS's interface, and fly through the real bridge node."),
        mission=(bool, "Fly the task's mission. Default: true, but for a route or via_mavros."),
    )
