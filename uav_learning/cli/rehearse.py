"""`uav-learning rehearse`."""

import argparse
import functools
import os
import textwrap
from typing import Any

from uav_learning.cli.common import Answer, add_policy, named_policy
from uav_learning.errors import concerning
from uav_learning.learning.workers import in_order, on_local_cores
from uav_learning.vehicles.airframe import Airframe

MOST_WORKERS = 8  # more would spend as long starting as they saved


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_policy(parser)
    parser.add_argument(
        "--autopilot",
        choices=("px4", "ardupilot"),
        help="default: the one in the policy's airframe",
    )


def run(arguments: argparse.Namespace) -> Answer:
    policy = named_policy(arguments)
    from uav_learning.simulation.rehearsal import scenarios

    with concerning(arguments.policy):
        airframe = scenarios.rehearsed_airframe(policy, arguments.autopilot)
        chosen = scenarios.scenarios_for(airframe)
    calls = [functools.partial(_rehearsed, arguments, airframe, each) for each in chosen]
    outcomes = []
    for each in in_order(on_local_cores(calls, min(os.cpu_count() or 1, MOST_WORKERS))):
        outcomes.append(each)
        print(f"{'safe  ' if each.safe else 'UNSAFE'}  {each.name}", flush=True)
        print(textwrap.indent(textwrap.fill(each.outcome, 90), " " * 10))
    safe = sum(each.safe for each in outcomes)
    text = (
        f"{safe} of {len(outcomes)} scenarios ended safely, on a stand-in for {airframe.autopilot}"
    )
    if airframe.autopilot != policy.airframe.autopilot:
        text += (
            f"\nThe real bridge would refuse this policy, as it is for {policy.airframe.autopilot}."
        )
    data = {"autopilot": airframe.autopilot, "scenarios": [each._asdict() for each in outcomes]}
    return Answer(data, text, status=safe < len(outcomes))


def _rehearsed(arguments: argparse.Namespace, airframe: Airframe, scenario: Any) -> Any:
    """A worker reads the policy itself, as a user's task cannot be sent to it."""
    from uav_learning.simulation.rehearsal.scenarios import rehearse

    return rehearse(named_policy(arguments), airframe, scenario)
