"""Trains with default settings, and prints the tables of docs/training.md."""

import argparse
import random
import sys
from collections.abc import Iterator, Sequence
from typing import Any

from tables import markdown

import uav_learning
from uav_learning import Policy
from uav_learning.analysis.evaluation import score
from uav_learning.engine.blocks import NO_WEIGHTS
from uav_learning.engine.keys import Stream
from uav_learning.engine.pilots import expert_pilot
from uav_learning.engine.rollouts import Rollouts
from uav_learning.files.schema import to_document
from uav_learning.flight.summary import Summary
from uav_learning.tasks.catalogue import TASKS
from uav_learning.vehicles.airframe import Airframe, airframe_from, shipped_airframes

RANDOM_AIRFRAMES = 20
COLUMNS = ("Passed", "Success", "Unsafe", "Median error, m", "p95 error, m", "Return")


def trained(task: str, airframe: Airframe | None, profile: str, seed: int, kind: Any) -> Policy:
    """Each result is also told as it comes, as a whole section can take an hour."""
    policy = uav_learning.train(task, airframe, profile, seed, policy=kind).policy
    frame, verdict = policy.airframe, "; ".join(policy.reasons) or "passed"
    told = (task, frame.name, frame.autopilot, seed, policy.demands, *cells([policy]), verdict)
    print(*told, sep=" | ", file=sys.stderr, flush=True)
    return policy


def worst(summaries: Sequence[Summary]) -> list[str]:
    return [
        f"{min(each.success_rate for each in summaries):.2%}",
        str(max(each.unsafe for each in summaries)),
        f"{max(each.error_m.median for each in summaries):.3f}",
        f"{max(each.error_m.p95 for each in summaries):.3f}",
        f"{min(each.mean_return for each in summaries):.0f}",
    ]


def cells(policies: Sequence[Policy]) -> list[str]:
    passed = f"{sum(each.passed for each in policies)} of {len(policies)}"
    if policies[0].training and policies[0].training.settings.is_neural:
        passed = f"{sum(p.passed and bool(p.shape.hidden) for p in policies)} of {len(policies)}"
    figures = worst([each.held_out for each in policies if each.held_out])
    return [passed if policies[0].profile == "flight" else "", *figures]


def tasks(profile: str, seeds: Sequence[int], kind: str) -> Iterator[list[str]]:
    for task in TASKS:
        policies = [trained(task, None, profile, seed, kind) for seed in seeds]
        expert, flown = Rollouts(policies[0].make_task(), expert_pilot), policies[0].held_out
        assert flown
        experts = [score(expert, NO_WEIGHTS, flown.episodes, s, Stream.HELD_OUT) for s in seeds]
        yield [f"`{task}`", *cells(policies)]
        yield ["its expert", "", *worst(experts)]


def multirotors(
    groups: dict[str, list[Airframe]], seeds: Sequence[int], kind: str
) -> Iterator[list[str]]:
    for label, frames in groups.items():
        for task in ("hover", "trajectory"):
            policies = [
                trained(task, frame, "flight", seed, kind) for frame in frames for seed in seeds
            ]
            yield [f"{label}, `{task}`", *cells(policies)]


def named(names: Sequence[str]) -> dict[str, list[Airframe]]:
    frames = map(uav_learning.load_airframe, names)
    return {f"`{frame.name}`": [frame] for frame in frames if frame.kind == "multirotor"}


def short_form(rng: random.Random, mass_kg: float) -> Airframe:
    described = {
        "name": f"random {mass_kg:.3g} kg",
        "autopilot": rng.choice(["px4", "ardupilot"]),
        "gps": True,
        "mass_kg": mass_kg,
        # A Crazyflie has 0.04 m arms at 27 g, and an X500 has 0.25 m at 2 kg.
        "arm_length_m": 0.18 * mass_kg**0.42 * rng.uniform(0.75, 1.3),
    }
    full_thrust_n = rng.uniform(1.8, 5.0) * mass_kg * 9.81 / 4
    whole = to_document(airframe_from(described | {"rotor_max_thrust_n": full_thrust_n}))
    return airframe_from(described | {"hover_throttle": whole["hover_throttle"]})


def randomised() -> dict[str, list[Airframe]]:
    rng, last = random.Random(0), RANDOM_AIRFRAMES - 1
    frames = [short_form(rng, 0.03 * (10.0 / 0.03) ** (i / last)) for i in range(last + 1)]
    return {name: [f for f in frames if f.autopilot == name] for name in ("px4", "ardupilot")}


def main() -> None:
    sections = {
        "ideal": lambda: tasks("ideal", arguments.seeds, arguments.policy),
        "flight": lambda: tasks("flight", arguments.seeds, arguments.policy),
        "airframes": lambda: multirotors(
            named(arguments.airframes), arguments.seeds, arguments.policy
        ),
        "random": lambda: multirotors(randomised(), arguments.seeds, arguments.policy),
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=sections, default=sections)
    parser.add_argument("--seeds", nargs="+", type=int, default=range(5), help="default: 0 to 4")
    parser.add_argument("--airframes", nargs="+", default=shipped_airframes(), help="or files")
    parser.add_argument("--policy", choices=("linear", "neural"), default="linear")
    arguments = parser.parse_args()
    for section in arguments.only:
        print(markdown((section.capitalize(), *COLUMNS), sections[section]()), "\n", flush=True)


if __name__ == "__main__":
    main()
