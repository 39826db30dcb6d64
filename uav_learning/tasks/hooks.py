"""The methods that a task's author writes, and what they take."""

from typing import Any

from uav_learning.control.law import CONTROL_PERIOD_S, Goal
from uav_learning.maths import ZERO
from uav_learning.tasks.task import Moment
from uav_learning.vehicles.rigid_body import State

JUDGING_HOOKS = ("progress", "reward", "ending", "succeeded", "finishing_reward")


def hook_arguments(state: State, goal: Goal, plan: Any) -> dict[str, tuple[Any, ...]]:
    """What each hook after `start` would be given on an episode's first step, by its name."""
    moment = Moment(state, goal, plan, (0.0,) * 4, (0.0,) * 4, CONTROL_PERIOD_S)
    seeing: dict[str, tuple[Any, ...]] = {"goal": (plan, state, 0.0), "observe": (state, goal)}
    return seeing | {"physics": (state, ZERO, 0.01)} | dict.fromkeys(JUDGING_HOOKS, (moment,))
