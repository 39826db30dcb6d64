"""Flies hover and trajectory policies in RotorPy, for the table of docs/transfer.md."""

import argparse
import itertools
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import peers
from rotorpy_trials import RATE_GAINS_PER_S, SEEDS, WEATHERS, Flight, Weather
from tables import markdown

from uav_learning import Policy, train
from uav_learning.engine.keys import episode_keys
from uav_learning.engine.pilots import network_pilot
from uav_learning.engine.rollouts import Rollouts
from uav_learning.maths import Vec3
from uav_learning.tasks.task import is_crash
from uav_learning.vehicles.envelope import NOMINAL, Envelope

HEADER = (
    "Vehicle",
    "Task",
    "Held-out success",
    "Weather",
    "Policy, here",
    "Policy, RotorPy",
    "`SE3Control`, RotorPy",
)
# What RotorPy's motion capture gives at 250 Hz.
NOISE = {
    "position_noise_m": 0.0056,
    "velocity_noise_mps": 0.056,
    "attitude_noise_rad": 0.0056,
    "rate_noise_radps": 0.0056,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--only", nargs="+", choices=RATE_GAINS_PER_S, default=RATE_GAINS_PER_S, help="default: all"
    )
    cases = itertools.product(parser.parse_args().only, ("hover", "trajectory"))
    peers.install("rotorpy")
    print(markdown(HEADER, [row for case in cases for row in rows(*case)]))


def rows(vehicle: str, task: str) -> Iterator[Sequence[str]]:
    print(f"Training and flying {task} on {vehicle}", file=sys.stderr)
    result = train(task, peers.BENCHMARKS / f"airframes/rotorpy_{vehicle}.yaml")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "policy.yaml")
        result.policy.save(path)
        for name, weather in WEATHERS.items():
            there = peers.run("rotorpy", "rotorpy_pilots.py", vehicle, path, name)
            errors = map(describe, [fly_here(result.policy, weather), *there])
            yield vehicle, task, f"{result.held_out.success_rate:.1%}", name, *errors


def fly_here(policy: Policy, weather: Weather) -> list[Flight]:
    """The same starts and weather in this package's simulator, with a nominal vehicle."""
    noise = {name: sigma * weather.is_noisy for name, sigma in NOISE.items()}
    envelope = Envelope(delay_jitter_s=0.0, lost_messages=0.0, gust_mps=0.0, **noise)  # type: ignore[arg-type]
    rollouts = Rollouts(policy.make_task(), network_pilot(policy.shape), envelope)
    conditions = NOMINAL._replace(
        wind_mps=Vec3(weather.wind_mps, 0.0, 0.0), delay_s=weather.delay_s
    )
    starts = rollouts.with_conditions(rollouts.start(episode_keys(SEEDS, 0)), conditions._asdict())
    results = rollouts.run(policy.weights, starts)
    return list(map(Flight, results.error_m[0], is_crash(results.ending[0])))


def describe(flights: Sequence[Flight]) -> str:
    errors_m, broke_limits = zip(*flights, strict=True)
    broken = f", {sum(broke_limits)} past limits" if any(broke_limits) else ""
    return f"{np.median(errors_m):.3f} ({max(errors_m):.3f}){broken}"


if __name__ == "__main__":
    main()
