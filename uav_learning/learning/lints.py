"""Cheap checks for the mistakes that keep a task from training."""

from typing import NamedTuple

import numpy as np

from uav_learning.control.law import CONTROL_PERIOD_S, NO_ACTION
from uav_learning.engine.blocks import NO_WEIGHTS
from uav_learning.engine.keys import Keys
from uav_learning.engine.pilots import crashing_pilot, lingering_pilot
from uav_learning.engine.rollouts import Results, Rollouts
from uav_learning.learning.search import Search
from uav_learning.maths import UP, Draws
from uav_learning.simulation.plants import IdealPlant
from uav_learning.tasks.task import Moment, Task, is_finish

DRIFT_S, DRIFT_M = 2.0, 0.2
SPAWNS = 200
LINGERING_M = {"multirotor": [0.3, 0.6, 1.0, 2.0], "fixed_wing": [16.0, 20.0, 30.0]}


class Check(NamedTuple):
    name: str
    passed: bool
    finding: str
    advice: str  # for when it has not passed


def equilibrium(task: Task) -> Check:
    plant, rng, (start, _) = IdealPlant(task.airframe), Draws.seeded(0), task.law.equilibrium()
    now = plant.start(start, rng)
    for _ in range(round(DRIFT_S / CONTROL_PERIOD_S)):
        now = plant.follow(now, task.law.wrench(NO_ACTION), rng)
    drift_m = (now.body.position_m - start.position_m - start.velocity_mps * DRIFT_S).norm()
    return Check(
        "equilibrium",
        drift_m < DRIFT_M,
        f"a zero action drifts {drift_m:.2f} m in {DRIFT_S:g} s",
        "A zero action does not hold equilibrium, so the search starts from a crash. "
        "Make actions offsets from hover or trim.",
    )


def slope(task: Task) -> Check:
    def has_slope(seed: int) -> bool:
        state, plan = task.start(Draws.seeded(seed))
        goal = task.goal(plan, state, 0.0)
        step_m = (goal.position_m - state.position_m) * 0.1
        if task.vehicle == "fixed_wing":
            step_m = UP * step_m.z
        here, nearer = (
            task.reward(Moment(each, goal, plan, NO_ACTION, NO_ACTION, 0.0))
            for each in (state, state._replace(position_m=state.position_m + step_m))
        )
        return nearer - here > 1e-5 * task.best_step_reward or step_m.norm() < 1e-3

    share = sum(map(has_slope, range(SPAWNS))) / SPAWNS
    return Check(
        "slope",
        share >= 0.5,
        f"moving towards the goal earns more at {share:.0%} of starts",
        "The reward is flat where episodes start, so nothing tells the search which way to go. "
        "Widen its Gaussian to about the starting distance.",
    )


def crashing(task: Task, keys: Keys, expert: Results) -> Check:
    earned = Rollouts(task, crashing_pilot).run(NO_WEIGHTS, keys).total_reward.mean()
    return Check(
        "crashing",
        bool(earned < expert.total_reward.mean()),
        f"crashing at once earns {earned:.1f}, and the expert {expert.total_reward.mean():.1f}",
        "Crashing pays as well as flying. Keep every step's reward at zero or above.",
    )


def lingering(task: Task, keys: Keys, expert: Results) -> Check:
    advice = (
        "Lingering pays better than finishing, so the policy will learn not to finish. "
        "Have finishing pay the remaining steps at the best step reward."
    )
    if not is_finish(expert.ending).any():
        return Check("lingering", True, "this task has no finish to avoid", advice)
    heights_m = np.array(LINGERING_M[task.vehicle], np.float32)[:, None]
    flown = Rollouts(task, lingering_pilot).run(heights_m, keys)
    earned = np.where(is_finish(flown.ending), -np.inf, flown.total_reward).max(axis=0)
    both = np.isfinite(earned) & is_finish(expert.ending[0])
    if not both.any():
        return Check("lingering", True, "a pilot who aims off the goal still finishes", advice)
    lingered, finished = earned[both].mean(), expert.total_reward[0, both].mean()
    finding = f"lingering near the goal earns {lingered:.1f}, and finishing {finished:.1f}"
    return Check("lingering", bool(lingered < finished), finding, advice)


def variety(search: Search) -> Check:
    scores = search.score(search.space.weights(search.optimizer.ask()))
    return Check(
        "variety",
        bool(np.ptp(scores) > 1e-6),
        f"the first generation's scores span {np.ptp(scores):.2g} of the best possible return",
        "All candidates score alike, so there is nothing to select. Check that the "
        "observation varies, and that episodes last long enough for actions to count.",
    )
