"""`uav-learning rehearse`."""

import argparse
import textwrap

from uav_learning.cli.common import Answer, add_policy, named_policy
from uav_learning.errors import concerning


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
    outcomes = []
    for scenario in chosen:
        outcomes.append(each := scenarios.rehearse(policy, airframe, scenario))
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
