"""The sections of the speed benchmark: one for each way that users call the package."""

import dataclasses
import functools
import itertools
import json
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import gymnasium
import numpy as np
from peers import REQUIREMENTS, ROOT
from scoreboard import Scoreboard
from timing import best_seconds, on_cores, random_actions, seconds, single_steps_per_s

import uav_learning.envs  # noqa: F401 (registers the ids)
from uav_learning import Policy, Settings, evaluate, load_airframe, load_policy, train
from uav_learning.control.commands import Trajectory
from uav_learning.control.law import CONTROL_PERIOD_S
from uav_learning.engine.keys import episode_keys
from uav_learning.engine.pilots import network_pilot
from uav_learning.engine.rollouts import Rollouts
from uav_learning.flight.controller import Controller
from uav_learning.flight.policy import shipped_policy
from uav_learning.learning.stress import stress
from uav_learning.tasks.catalogue import TASKS
from uav_learning.vehicles.airframe import format_airframe

ROLLOUT_EPISODES = 2000
ENVIRONMENTS = 4096
FIRST_RELEASE = "a4f459e"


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


def peers(board: Scoreboard) -> None:
    for peer in REQUIREMENTS:
        board.peer(peer)


def rollouts(board: Scoreboard) -> None:
    multiples = {("multirotor", "ideal"): 25, ("multirotor", "flight"): 4}
    multiples["fixed_wing", "ideal"] = 4
    for case in CASES:
        rate = _rollout_steps_per_s(case, ROLLOUT_EPISODES, cores=1)
        board.note(str(case), "Rollouts, steps/s", rate)
        if least := multiples.get((TASKS[case.task].vehicle, case.profile)):
            board.against_crazyflow(f"Rollouts: {case}", rate, least)
    one, two = (_rollout_steps_per_s(HOVER, 10 * ROLLOUT_EPISODES, cores) for cores in (1, 2))
    board.at_least(f"Rollouts: {HOVER}, two cores against one", two / one, 1.7, "×")


def vector(board: Scoreboard) -> None:
    for case in CASES:
        rate = ENVIRONMENTS / _vector_step_s(case, ENVIRONMENTS)
        board.note(str(case), "Vector, steps/s", rate)
        if case.profile == "ideal" and TASKS[case.task].vehicle == "multirotor":
            board.against_crazyflow(f"`make_vec(..., {ENVIRONMENTS}).step`: {case}", rate, 13)


def single(board: Scoreboard) -> None:
    flybots = board.peer("flybots")
    for case in CASES:
        with on_cores(1):
            rate = single_steps_per_s(gymnasium.make(case.env_id, profile=case.profile))
        board.note(str(case), "Single, steps/s", rate)
        if case.profile == "ideal" and (theirs := flybots.get(f"flybots, {case.task}")):
            board.at_least(f"`make(...).step`: {case}", rate / theirs, 100, "× flybots")


def controller(board: Scoreboard) -> None:
    for case in CASES:
        board.note(str(case), "Controller, µs", 1e6 * _update_s(case))


def training(board: Scoreboard) -> None:
    times_s = {}
    for case in CASES:
        run = functools.partial(train, case.task, profile=case.profile)
        run(settings=Settings(generations=1, held_out_episodes=1))  # compiles
        times_s[case] = seconds(run)
        board.note(str(case), "`train`, s", times_s[case])
    ideal_s = sum(time_s for case, time_s in times_s.items() if case.profile == "ideal")
    slowest = max(times_s, key=times_s.__getitem__)
    board.at_most("`train`: hover, flight", times_s[Case("hover", "flight")], 9, " s")
    board.at_most(f"`train`: the slowest ({slowest})", times_s[slowest], 60, " s")
    board.at_most("`train`: all six, ideal", ideal_s, 60, " s")


def search(board: Scoreboard) -> None:
    flybots_s = 2500 / board.peer("flybots")["flybots, hover"]
    for cores, name in ((2, "two cores"), (1, "one core")):
        with on_cores(cores):
            answers = [_train("hover", "--profile", "ideal") for _ in range(3)]
        search_s = min(answer["search_seconds"] for answer in answers)
        what = f"Search: {HOVER}, on {name}, against 2,500 steps of flybots"
        board.at_most(what, search_s, flybots_s, " s")


def evaluation(board: Scoreboard) -> None:
    for case in CASES:
        board.note(str(case), "`evaluate`, ms", 1e3 * _evaluate_s(case, 1000))


def stressing(board: Scoreboard) -> None:
    for case in CASES:
        run = functools.partial(stress, case.policy)
        board.note(str(case), "`stress`, s", best_seconds(run, repeats=1))


def startup(board: Scoreboard) -> None:
    with tempfile.TemporaryDirectory() as empty:
        first_s = seconds(lambda: _train("hover", NUMBA_CACHE_DIR=empty))
    board.at_most("First `uav-learning train hover`, with compilation", first_s, 30, " s")
    help_s = best_seconds(lambda: _python("-m", "uav_learning", "--help"))
    board.at_most("`uav-learning --help`", help_s, 0.3, " s")
    load = "import sys, uav_learning; uav_learning.load_policy(sys.argv[1])"
    for task in ("hover", "fw-cruise"):
        run = functools.partial(_python, "-c", load, str(shipped_policy(task)))
        board.at_most(f"Starting Python and loading a policy: {task}", best_seconds(run), 0.3, " s")


def release(board: Scoreboard) -> None:
    """Whole commands, as multiples of T: the first release's `train hover`, once compiled."""
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", FIRST_RELEASE], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        yardstick_s = best_seconds(lambda: _train("hover", PYTHONPATH=folder), repeats=2)
        board.note("T: the first release's `train hover`", "Command, s", yardstick_s)
        neural = ("trajectory", "--policy", "neural")
        times_s = {"`train trajectory --policy neural`": best_seconds(lambda: _train(*neural), 2)}
        times_s["`train hover`"] = best_seconds(lambda: _train("hover"), 2)
        for command, frame in (
            (("hover",), "x500"),
            (("fw-cruise",), "aerosonde"),
            (neural, "x500"),
        ):
            edited = load_airframe(frame)
            lag_s = edited.motor_lag_s * random.uniform(1.0, 1.001)  # so that nothing is cached
            edited = dataclasses.replace(edited, motor_lag_s=lag_s)
            path = Path(folder, "edited.yaml")
            path.write_text(format_airframe(edited))
            run = functools.partial(_train, *command, "--airframe", str(path))
            times_s[f"`train {' '.join(command)}`, on an edited `{frame}`"] = seconds(run)
        for what, time_s in times_s.items():
            board.note(what, "Command, s", time_s)
            board.note(what, "Over T", time_s / yardstick_s)


def scaling(board: Scoreboard) -> None:
    sizes = (300, 3000, 30_000, 300_000)
    for what, time_s in (("`evaluate`", _evaluate_s), ("`make_vec(...).step`", _vector_step_s)):
        timed = [(size, time_s(HOVER, size)) for size in sizes]
        for (few, few_s), (many, many_s) in itertools.pairwise(timed):
            board.at_most(f"{what}: {many:,} against {few:,}", many_s / few_s, 11, "×")
    # A child's `ru_maxrss` starts at its parent's size, so the child reads its own peak.
    million = (
        "import sys, uav_learning as u; u.evaluate(u.load_policy(sys.argv[1]), 10**6); "
        "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    peak_kib = int(_python("-c", million, str(shipped_policy("hover"))))
    board.at_most("`evaluate`: peak memory for a million episodes", peak_kib * 1024e-9, 1, " GB")


SECTIONS: dict[str, Callable[[Scoreboard], None]] = {
    "peers": peers,
    "rollouts": rollouts,
    "vector": vector,
    "single": single,
    "controller": controller,
    "train": training,
    "search": search,
    "evaluate": evaluation,
    "stress": stressing,
    "startup": startup,
    "release": release,
    "scaling": scaling,
}


def _rollout_steps_per_s(case: Case, episodes: int, cores: int) -> float:
    """Steps of live episodes only. Drawing the starts is timed too."""
    policy = case.policy
    engine = Rollouts(policy.make_task(), network_pilot(policy.shape))
    fly = functools.partial(engine.run, policy.weights, episode_keys(0, np.arange(episodes)), cores)
    with on_cores(cores):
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


def _evaluate_s(case: Case, episodes: int) -> float:
    return best_seconds(functools.partial(evaluate, case.policy, episodes), repeats=3)


def _train(*options: str, **environment: str) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        command = ("train", *options, "--json", "--out", f"{folder}/policy.yaml")
        return json.loads(_python("-P", "-m", "uav_learning", *command, **environment))


def _python(*arguments: str, **environment: str) -> str:
    """The output of a new process."""
    command = [sys.executable, *arguments]
    return subprocess.check_output(command, env=os.environ | environment, text=True)
