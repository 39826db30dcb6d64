"""The speed benchmark's calls from Python, and the peers that they are compared with."""

import functools
import itertools
from typing import Any, NamedTuple

import gymnasium
import numpy as np
import peers
from peer_steps import HORIZON, WIDTH
from tables import figure, markdown
from timing import best_seconds, on_cores, random_actions, single_steps_per_s

import uav_learning.envs  # noqa: F401 (registers the ids)
from uav_learning import Policy, certify, evaluate, load_policy, record, train
from uav_learning.control.commands import Trajectory
from uav_learning.control.law import CONTROL_PERIOD_S
from uav_learning.control.network import Hidden, Shape, pack, with_hidden
from uav_learning.engine.gradients import Gradients
from uav_learning.engine.keys import episode_keys
from uav_learning.engine.pilots import network_pilot
from uav_learning.engine.rollouts import Rollouts
from uav_learning.flight.controller import Controller
from uav_learning.flight.policy import shipped_policy
from uav_learning.learning.objective import OBJECTIVE, PRICES
from uav_learning.learning.refinement import EPISODES
from uav_learning.tasks.catalogue import TASKS

ROLLOUT_EPISODES = 2000
ENVIRONMENTS = 4096


class Case(NamedTuple):
    task: str
    profile: str

    def __str__(self) -> str:
        return f"{self.task}, {self.profile}"

    @property
    def policy(self) -> Policy:
        return load_policy(shipped_policy(*self))

    @property
    def env_id(self) -> str:
        return f"uav_learning/{TASKS[self.task].__name__}-v0"


CASES = [Case(task, profile) for profile in ("ideal", "flight") for task in TASKS]
HOVER = Case("hover", "ideal")


def calls() -> str:
    hover, ideal = Case("hover", "flight").policy, HOVER.policy
    works = {
        '`train("hover", profile="ideal")`': lambda: train("hover", profile="ideal"),
        "`load_policy(file)`": lambda: HOVER.policy,
        "`certify(policy)`": lambda: certify(hover),
        "`evaluate(policy, 1000)`": lambda: evaluate(hover, 1000),
        "`evaluate(policy, 1000)`, `ideal`": lambda: evaluate(ideal, 1000),
        "`record(policy, 1000)`": lambda: record(hover, 1000),
        "`make_vec(id, 4096)`": lambda: gymnasium.make_vec(HOVER.env_id, ENVIRONMENTS),
    }
    times_s = {call: best_seconds(work, repeats=2) for call, work in works.items()}
    for count in (16, 262_144):
        times_s[f"`make_vec(id, {count}).step`"] = _vector_step_s(HOVER, count)
    return markdown(("Call", "Milliseconds"), [(c, figure(1e3 * s)) for c, s in times_s.items()])


def steps() -> str:
    crazyflow = _peer("crazyflow")["Crazyflow, wrench"][0]
    rows, multiples = [], {}
    for case in CASES:
        rates = _rollout_steps_per_s(case), ENVIRONMENTS / _vector_step_s(case, ENVIRONMENTS)
        with on_cores(1):
            single = single_steps_per_s(gymnasium.make(case.env_id, profile=case.profile))
        multiples[case] = [rate / crazyflow for rate in rates]
        compared = (f"{figure(rate)} ({rate / crazyflow:.1f}×)" for rate in rates)
        rows.append((str(case), *compared, figure(single), figure(1e6 * _update_s(case))))

    def span(profile: str, column: int) -> str:
        quadrotors = (name for name, task in TASKS.items() if task.vehicle == "multirotor")
        values = [multiples[Case(task, profile)][column] for task in quadrotors]
        return f"{min(values):.1f} to {max(values):.1f}"

    columns = "Rollouts", f"`make_vec(id, {ENVIRONMENTS})`", "`make(id)`", "Controller, µs"
    return (
        f"Over the quadrotor tasks, rollouts are {span('ideal', 0)} times as fast as Crazyflow in "
        f"`ideal`,\nand {span('flight', 0)} times in `flight`. A vector environment is "
        f"{span('ideal', 1)} times as fast in `ideal`.\n\n"
        + markdown(("Task, profile", *columns), rows)
    )


def gradients() -> str:
    ((theirs, includes),) = _peer("crazyflow", "crazyflow_gradient").values()
    rows = [(f"`jax.grad` through Crazyflow, {includes}", figure(theirs), "1")]
    for case in (HOVER, Case("trajectory", "ideal"), Case("hover", "flight")):
        rate = _gradient_steps_per_s(case)
        rows.append((f"{case}, {EPISODES} episodes", figure(rate), f"{rate / theirs:.1f}"))
    return markdown(("Gradient of", "Steps a second", "Over Crazyflow"), rows)


def other_simulators() -> str:
    found = (row for peer in peers.REQUIREMENTS for row in _peer(peer).items())
    rows = [(name, figure(rate), includes) for name, (rate, includes) in found]
    return markdown(("Peer", "Steps a second", "A step includes"), rows)


@functools.cache
def _peer(peer: str, function: str = "") -> dict[str, Any]:
    """A peer's steps a second on one core, and what they include, for each way of stepping."""
    peers.install(peer)
    with on_cores(1):
        return {name: rest for name, *rest in peers.run(peer, "peer_steps.py", function or peer)}


def _gradient_steps_per_s(case: Case) -> float:
    """With every cost that training uses. Only steps of live episodes count."""
    policy = case.policy
    task, shape = policy.make_task(), Shape(policy.shape.inputs, (Hidden(WIDTH, "tanh"),))
    weights = pack(with_hidden(policy.layers[0], shape))
    weights += np.random.default_rng(0).normal(0.0, 0.001, shape.size)
    engine = Gradients(task, network_pilot(shape), shape.size, OBJECTIVE)
    starts = Rollouts(task, network_pilot(shape)).start(episode_keys(0, np.arange(EPISODES)))
    blocks = engine.empty(EPISODES)

    def differentiate() -> float:
        engine.restart(blocks, np.arange(EPISODES), starts)
        return float(engine.run(weights, PRICES, blocks, HORIZON, threads=1).steps.sum())

    with on_cores(1):
        return differentiate() / best_seconds(differentiate)


def _rollout_steps_per_s(case: Case) -> float:
    """Steps of live episodes only. Drawing the starts is timed too."""
    policy = case.policy
    engine = Rollouts(policy.make_task(), network_pilot(policy.shape))
    fly = functools.partial(
        engine.run, policy.weights, episode_keys(0, np.arange(ROLLOUT_EPISODES)), 1
    )
    with on_cores(1):
        return float(fly().length.sum(dtype=float)) / best_seconds(fly)


def _vector_step_s(case: Case, count: int) -> float:
    envs = gymnasium.make_vec(case.env_id, num_envs=count, profile=case.profile)
    envs.reset(seed=0)
    actions = itertools.cycle(random_actions(envs.action_space))

    def fly(steps: int) -> None:
        for action in itertools.islice(actions, steps):
            envs.step(action)

    with on_cores(1):
        fly(200)  # until episodes end out of step with each other
        return best_seconds(lambda: fly(10)) / 10


def _update_s(case: Case) -> float:
    line = Trajectory(np.array([0.0, 600.0]), np.array([[0.0, 0.0, 3.0], [10.0, 0.0, 3.0]]))
    pilot = Controller(case.policy, line if case.task == "trajectory" else None)
    state, _ = pilot.law.equilibrium()
    times_s = itertools.count(0.0, CONTROL_PERIOD_S)
    return best_seconds(lambda: pilot.update(next(times_s), state))
