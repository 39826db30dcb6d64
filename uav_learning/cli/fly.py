"""`uav-learning fly`."""

import argparse
import contextlib
import dataclasses
import importlib.util
import math
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated, Any

from uav_learning.cli.common import Answer, add_policy, add_seed, progress_bar
from uav_learning.cli.main import INTERRUPTED
from uav_learning.errors import InputError
from uav_learning.files.schema import Between, checked
from uav_learning.files.text import check_writable
from uav_learning.nodes.graph import local_discovery, simulated_flight
from uav_learning.simulation.flight_record import LONGEST_S, FlightRecord
from uav_learning.tasks.catalogue import TASKS

SIMULATION_DOMAIN = "87"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_policy(parser, optional=True)
    parser.add_argument("--profile", choices=("flight", "ideal"), help="of the shipped policy")
    parser.add_argument("--route", help="a route or trajectory file to fly")
    parser.add_argument(
        "--duration", type=float, help="seconds; default: to the task's or route's end"
    )
    parser.add_argument("--limits", help="a file that changes the fence and the other limits")
    parser.add_argument("--record", help="a .csv file to write the flight to")
    parser.add_argument("--overwrite", action="store_true", help="replace an existing record")
    parser.add_argument("--wind", type=float, default=0.0, help="steady wind in m/s")
    parser.add_argument("--lockstep", action="store_true", help="fly as fast as the nodes can")
    add_seed(parser, default=0)


def run(arguments: argparse.Namespace) -> Answer:
    duration_s = checked(
        "--duration", Annotated[float, Between(0.1, 86_400.0)] | None, arguments.duration
    )
    if arguments.record:
        if not arguments.record.lower().endswith(".csv"):
            raise InputError(f"--record: {arguments.record}: give a name that ends in .csv")
        if duration_s and duration_s > LONGEST_S:
            raise InputError(f"--record: takes a flight of up to {LONGEST_S:g} s")
        out = check_writable(arguments.record, arguments.overwrite)
        if arguments.route and out.resolve() == Path(arguments.route).expanduser().resolve():
            raise InputError(f"--record: {out}: is the route's own file; choose another name")
    if arguments.policy in TASKS and not Path(arguments.policy).exists():
        raise InputError(f"for the shipped policy, write --task {arguments.policy}")
    if importlib.util.find_spec("rclpy") is None:
        raise InputError("fly needs rclpy: source a ROS 2 installation, or install the `ros` extra")
    names = "policy", "task", "controller", "profile", "route", "limits"
    texts: dict[str, Any] = {name: getattr(arguments, name) or "" for name in names}
    graph = simulated_flight(
        **texts, lockstep=arguments.lockstep, seed=arguments.seed, wind_mps=arguments.wind
    )
    # A simulated vehicle's topics must not meet a real one's.
    os.environ.update(local_discovery(os.environ.get("ROS_DISTRO", "")))
    os.environ.setdefault("ROS_DOMAIN_ID", SIMULATION_DOMAIN)
    from uav_learning.nodes.in_process import fly

    record = FlightRecord() if arguments.record else None
    with _flight_progress(duration_s) as show:
        flight = fly(graph, duration_s, show, record)
    if record:
        record.save(arguments.record, arguments.overwrite)
    lines = [
        f"flew {flight.seconds:.1f} s over DDS, on {flight.wrenches:,} commands",
        f"  position  {', '.join(f'{each:.3f}' for each in flight.position_m)} m",
    ]
    if flight.error_m is not None:
        last = (
            "" if flight.final_error_m is None else f", and {flight.final_error_m:.3f} m at the end"
        )
        lines.append(f"  error     {flight.error_m:.3f} m RMS from the goal{last}")
    if flight.problem:
        lines.append(f"  PROBLEM   {flight.problem}")
    elif flight.finished is not None:
        lines.append(f"  route     kept to, {'to its end' if flight.finished else 'so far'}")
    if mission := flight.mission:
        lines.append(f"  mission   {mission}")
    lines += [f"  wrote     {arguments.record}"] if record else []
    has_failed = bool(flight.problem or (mission and not mission.succeeded))
    data = dataclasses.asdict(flight) | {"passed": not (has_failed or flight.interrupted)}
    if flight.interrupted:
        return Answer(data, "\n".join([*lines, "  interrupted"]), INTERRUPTED)
    return Answer(data, "\n".join(lines), has_failed)


@contextlib.contextmanager
def _flight_progress(duration_s: float | None) -> Iterator[Callable[[float], object]]:
    if importlib.util.find_spec("tqdm") is None:  # flying needs only NumPy and PyYAML
        yield lambda _: None
        return
    with progress_bar(math.ceil(duration_s) if duration_s else None, "s") as bar:
        yield lambda time_s: bar.update(int(time_s) - bar.n)
