"""Tries each method of a user's task once, so that a slip is named where it was made."""

import inspect
import numbers
from typing import Any

from uav_learning.errors import InputError
from uav_learning.maths import ZERO, Draws
from uav_learning.tasks.task import Ending, Goal, Moment, Task
from uav_learning.vehicles.rigid_body import State

MAX_OBSERVATION = 128
MAX_DURATION_S = 3600.0


def check_contract(task: Task) -> None:
    def expect(method: str, holds: bool, what: str) -> None:
        if not holds:
            code = inspect.unwrap(getattr(task, method)).__code__
            raise InputError(f"{code.co_filename}:{code.co_firstlineno}: {method} must give {what}")

    if not (_is_number(task.duration_s) and 0.1 <= task.duration_s <= MAX_DURATION_S):
        raise InputError(f"duration_s: must be a number between 0.1 and {MAX_DURATION_S:g}")

    begun = task.start(Draws.seeded(0))
    is_pair = isinstance(begun, tuple) and len(begun) == 2
    expect("start", is_pair and _is_like(begun[0], State(ZERO)), "a State of Vec3s, and a plan")
    state, plan = begun
    goal = task.goal(plan, state, 0.0)
    if type(task).goal is Task.goal:
        expect("start", _is_like(goal, Goal(ZERO)), "a Goal of Vec3s as its plan, or define goal")
    expect("goal", _is_like(goal, Goal(ZERO)), "a Goal of Vec3s")
    if task.vehicle == "fixed_wing" and goal.airspeed_mps <= 0.0:
        raise InputError("a fixed wing's Goal needs airspeed_mps")

    observation = task.observe(state, goal)
    is_named = isinstance(observation, dict) and all(
        isinstance(name, str) and (_is_number(value) or _is_like(value, ZERO))
        for name, value in observation.items()
    )
    expect("observe", is_named, "a dict of names to numbers or Vec3s")
    size = len(task.observation_names)
    expect("observe", 0 < size <= MAX_OBSERVATION, f"1 to {MAX_OBSERVATION} numbers")

    moment = Moment(state, goal, plan, (0.0,) * 4, (0.0,) * 4, 0.0)
    expect("progress", _is_like(task.progress(moment), plan), "a plan shaped like the start's")
    expect("reward", _is_number(task.reward(moment)), "a number")
    expect("ending", isinstance(task.ending(moment), Ending), "an Ending")
    expect("succeeded", task.succeeded(moment) in (True, False), "True or False")


def _is_number(value: Any) -> bool:
    return isinstance(value, numbers.Real)


def _is_like(value: Any, model: Any) -> bool:
    """Whether it has the model's tuples, with a number wherever the model has one."""
    if isinstance(model, dict):
        return isinstance(value, dict) and _is_like([*value.values()], [*model.values()])
    if not isinstance(model, tuple | list):
        return _is_number(value)
    is_shaped = isinstance(value, type(model)) and len(value) == len(model)
    return is_shaped and all(map(_is_like, value, model))
