"""`uav-learning fly`."""

import argparse
import dataclasses
import importlib.util
import math
import os
from typing import Annotated, Any

from uav_learning.cli.common import Answer, add_policy, add_seed, progress_bar
from uav_learning.cli.main import INTERRUPTED
from uav_learning.errors import InputError
from uav_learning.files.schema import Between, checked
from uav_learning.nodes.graph import simulated_flight

SIMULATION_DOMAIN = "87"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_policy(parser, optional=True)
    parser.add_argument("--profile", choices=("flight", "ideal"), help="of the shipped policy")
    parser.add_argument("--route", help="a route or trajectory file to fly")
    parser.add_argument("--duration", type=float, help="seconds; default: until the task ends")
    parser.add_argument("--wind", type=float, default=0.0, help="steady wind in m/s")
    parser.add_argument("--lockstep", action="store_true", help="fly as fast as the nodes can")
    add_seed(parser, default=0)


def run(arguments: argparse.Namespace) -> Answer:
    duration_s = checked(
        "--duration", Annotated[float, Between(0.1, 86_400.0)] | None, arguments.duration
    )
    if arguments.route and duration_s is None:
        raise InputError("--route: give --duration too, as only the task's own mission has an end")
    if importlib.util.find_spec("rclpy") is None:
        raise InputError("fly needs rclpy: source a ROS 2 installation, or install the `ros` extra")
    names = "policy", "task", "controller", "profile", "route"
    texts: dict[str, Any] = {name: getattr(arguments, name) or "" for name in names}
    graph = simulated_flight(
        **texts, lockstep=arguments.lockstep, seed=arguments.seed, wind_mps=arguments.wind
    )
    # A simulated vehicle's topics must not meet a real one's.
    os.environ.update(ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST", ROS_STATIC_PEERS="")
    os.environ.setdefault("ROS_DOMAIN_ID", SIMULATION_DOMAIN)
    from uav_learning.nodes.in_process import fly

    with progress_bar(duration_s and math.ceil(duration_s), "s") as bar:
        flight = fly(graph, duration_s, lambda time_s: bar.update(int(time_s) - bar.n))
    lines = [
        f"flew {flight.seconds:.1f} s over DDS, on {flight.wrenches:,} commands",
        f"  position  {', '.join(f'{each:.3f}' for each in flight.position_m)} m",
    ]
    if flight.final_error_m is not None:
        lines.append(f"  error     {flight.final_error_m:.3f} m from the goal at the end")
    if flight.problem:
        lines.append(f"  PROBLEM   {flight.problem}")
    if mission := flight.mission:
        lines.append(f"  mission   {mission}")
    if flight.interrupted:
        return Answer(dataclasses.asdict(flight), "\n".join([*lines, "  interrupted"]), INTERRUPTED)
    has_failed = bool(flight.problem or (mission and not mission.succeeded))
    return Answer(dataclasses.asdict(flight), "\n".join(lines), has_failed)
