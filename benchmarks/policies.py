"""Trains with default settings, and prints the tables of docs/training.md."""

import argparse
import random
from collections.abc import Iterator, Sequence

from tables import markdown

import uav_learning
from uav_learning.analysis.evaluation import score
from uav_learning.engine.blocks import NO_WEIGHTS
from uav_learning.engine.keys import Stream
from uav_learning.engine.pilots import expert_pilot
from uav_learning.engine.rollouts import Rollouts
from uav_learning.files.schema import to_document
from uav_learning.flight.summary import Summary
from uav_learning.tasks.catalogue import TASKS
from uav_learning.vehicles.airframe import Airframe, airframe_from, shipped_airframes

SEEDS = (0, 1, 2)
RANDOM_AIRFRAMES = 20
COLUMNS = ("Success", "Most crashes", "Median error, m", "p95 error, m", "Return")


def cells(summaries: Sequence[Summary]) -> list[str]:
    """The worst of each figure."""
    return [
        f"{min(each.success_rate for each in summaries):.2%}",
        str(max(each.crashes for each in summaries)),
        f"{max(each.error_m.median for each in summaries):.3f}",
        f"{max(each.error_m.p95 for each in summaries):.3f}",
        f"{min(each.mean_return for each in summaries):.0f}",
    ]


def tasks(profile: str) -> Iterator[list[str]]:
    for task in TASKS:
        results = [uav_learning.train(task, profile=profile, seed=seed) for seed in SEEDS]
        expert = Rollouts(results[0].policy.make_task(), expert_pilot)
        episodes = results[0].held_out.episodes
        experts = [score(expert, NO_WEIGHTS, episodes, seed, Stream.HELD_OUT) for seed in SEEDS]
        yield [f"`{task}`", *cells([result.held_out for result in results])]
        yield ["its expert", *cells(experts)]


def shipped() -> Iterator[list[str]]:
    for name in shipped_airframes():
        if name not in ("quad250", "aerosonde"):
            task = "hover" if uav_learning.load_airframe(name).kind == "multirotor" else "fw-cruise"
            results = [uav_learning.train(task, name, seed=seed) for seed in SEEDS]
            yield [f"`{name}`, `{task}`", *cells([result.held_out for result in results])]


def short_form(rng: random.Random, mass_kg: float) -> Airframe:
    described = {
        "name": "random",
        "autopilot": rng.choice(["px4", "ardupilot"]),
        "mass_kg": mass_kg,
        # A Crazyflie has 0.04 m arms at 27 g, and an X500 has 0.25 m at 2 kg.
        "arm_length_m": 0.18 * mass_kg**0.42 * rng.uniform(0.75, 1.3),
    }
    full_thrust_n = rng.uniform(1.8, 5.0) * mass_kg * 9.81 / 4
    whole = to_document(airframe_from(described | {"rotor_max_thrust_n": full_thrust_n}))
    return airframe_from(described | {"hover_throttle": whole["hover_throttle"]})


def randomised() -> Iterator[list[str]]:
    rng, last = random.Random(0), RANDOM_AIRFRAMES - 1
    frames = [short_form(rng, 0.03 * (10.0 / 0.03) ** (i / last)) for i in range(last + 1)]
    for autopilot in ("px4", "ardupilot"):
        results = [uav_learning.train("hover", f) for f in frames if f.autopilot == autopilot]
        passed = sum(result.policy.passed for result in results)
        label = f"{autopilot}: {passed} of {len(results)} pass"
        yield [label, *cells([result.held_out for result in results])]


SECTIONS = {
    "ideal": lambda: tasks("ideal"),
    "flight": lambda: tasks("flight"),
    "shipped": shipped,
    "random": randomised,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=SECTIONS)
    for section in parser.parse_args().only:
        print(markdown((section.capitalize(), *COLUMNS), SECTIONS[section]()), "\n", flush=True)
