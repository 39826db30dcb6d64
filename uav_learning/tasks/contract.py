"""Tries each method of a user's task, so that a slip is named where it was made."""

import math
import numbers
from typing import Any

from uav_learning.control.law import CONTROL_PERIOD_S, Goal
from uav_learning.errors import InputError
from uav_learning.maths import ZERO, Draws
from uav_learning.maths.scalars import Traced
from uav_learning.tasks.fingerprint import expression_hash
from uav_learning.tasks.hooks import JUDGING_HOOKS, hook_arguments
from uav_learning.tasks.purity import watched
from uav_learning.tasks.task import Ending, Task
from uav_learning.tasks.user_code import blaming, place_of
from uav_learning.tracing.branches import trace_call
from uav_learning.tracing.replay import Replayed
from uav_learning.tracing.trees import leaves
from uav_learning.vehicles.extra_physics import Coupling
from uav_learning.vehicles.rigid_body import State

SAMPLED_STARTS = 8
MAX_OBSERVATION = 128
MAX_DURATION_S = 3600.0


def check_contract(task: Task) -> None:
    """Refuse a faulty task. A sound one is left with hooks that replay their traced arithmetic."""

    def expect(method: str, holds: bool, what: str) -> None:
        if not holds:
            raise InputError(f"{place_of(getattr(task, method))}: {method} must give {what}")

    if not (_is_number(task.duration_s) and CONTROL_PERIOD_S <= task.duration_s <= MAX_DURATION_S):
        span = f"{CONTROL_PERIOD_S:g} and {MAX_DURATION_S:g}"
        raise InputError(f"duration_s: must be a number between {span}")

    check_purity(task, "start", Draws.seeded(0))
    begun = task.start(Draws.seeded(0))
    is_pair = isinstance(begun, tuple) and len(begun) == 2
    is_state = is_pair and isinstance(begun[0], State)
    expect(
        "start",
        is_state and is_like(begun[0]._replace(extra=()), State(ZERO)),
        "a State of Vec3s, and a plan",
    )
    state, plan = begun
    resting = task.resting_extra
    if not (isinstance(resting, tuple) and is_like(resting, resting)):
        raise InputError("resting_extra: must be a tuple, made of tuples and numbers")
    expect("start", is_like(state.extra, resting), "a State whose extra is like resting_extra")
    expect("start", is_like(plan, plan), "a plan made of tuples and numbers")
    if type(task).goal is Task.goal:
        expect("start", is_like(plan, Goal(ZERO)), "a Goal of Vec3s as its plan, or define goal")

    def adopt(name: str) -> None:
        check_purity(task, name, *hook_arguments(state, Goal(ZERO), plan)[name])
        setattr(task, name, Replayed(getattr(task, name), Ending if name == "ending" else None))

    adopt("goal")
    goal = task.goal(plan, state, 0.0)
    expect("goal", is_like(goal, Goal(ZERO)), "a Goal of Vec3s")
    law = task.law  # chosen before the other hooks are recorded, as they read it
    (moment,) = hook_arguments(state, goal, plan)["reward"]
    if task.has_reward_terms:
        terms = Replayed(task.reward_terms)(moment)
        expect("reward_terms", isinstance(terms, dict), "a dict of names to numbers")
    for name in ("observe", "physics", *JUDGING_HOOKS):
        adopt(name)
    task.law = task.adapted(law)
    if task.vehicle == "fixed_wing" and goal.airspeed_mps <= 0.0:
        raise InputError("a fixed wing's Goal needs airspeed_mps")

    observation = task.observe(state, goal)
    is_named = isinstance(observation, dict) and all(
        isinstance(name, str) and (_is_number(value) or is_like(value, ZERO))
        for name, value in observation.items()
    )
    expect("observe", is_named, "a dict of names to numbers or Vec3s")
    size = len(task.observation_names)
    expect("observe", 0 < size <= MAX_OBSERVATION, f"1 to {MAX_OBSERVATION} numbers")

    is_coupled = is_like(task.physics(state, ZERO, 0.01), Coupling(resting))
    expect("physics", is_coupled, "a Coupling of an extra like resting_extra, and two Vec3s")
    expect("progress", is_like(task.progress(moment), plan), "a plan shaped like the start's")
    expect("reward", _is_number(task.reward(moment)), "a number")
    expect("ending", isinstance(task.ending(moment), Ending), "an Ending")
    expect("succeeded", task.succeeded(moment) in (True, False), "True or False")
    for seed in range(SAMPLED_STARTS):
        state, plan = task.start(Draws.seeded(seed))
        (moment,) = hook_arguments(state, task.goal(plan, state, 0.0), plan)["reward"]
        if not all(map(math.isfinite, leaves(task.reward(moment)))):
            raise reward_is_not_finite(task)


def reward_is_not_finite(task: Task) -> InputError:
    return InputError(
        f"{place_of(task.reward)}: {type(task).__name__}.reward: gave NaN or infinity; "
        "look for a division by zero, or the root or logarithm of a negative number"
    )


def check_purity(owner: object, name: str, *arguments: Any) -> None:
    """`owner` is a task or a controller."""
    method = getattr(owner, name)
    with blaming(type(owner).__module__, place_of(method)):
        first = trace_call(watched(owner, method), *arguments)
        # The watch cannot see inside every library, but what they keep shows in the result.
        second = trace_call(method, *arguments)
    is_numeric = all(isinstance(each, Traced) or _is_number(each) for each in leaves(first))
    if is_numeric and expression_hash(first) != expression_hash(second):
        raise InputError(
            f"{place_of(method)}: {name} gave two results for the same arguments; "
            "draw only from `rng`, and remember only through the plan"
        )


def _is_number(value: Any) -> bool:
    return isinstance(value, numbers.Real)


def is_like(value: Any, model: Any) -> bool:
    """Whether it has the model's tuples, with a number wherever the model has one."""
    if isinstance(model, dict):
        return isinstance(value, dict) and is_like([*value.values()], [*model.values()])
    if not isinstance(model, tuple | list):
        return _is_number(value)
    is_shaped = isinstance(value, type(model)) and len(value) == len(model)
    return is_shaped and all(map(is_like, value, model))
