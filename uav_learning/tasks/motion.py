"""Goals that move. A policy tracks one only if it is shown the motion, so that is filled in."""

from collections.abc import Callable, Iterator, Sequence

from uav_learning.control.law import Goal
from uav_learning.maths import ZERO, Draws, where
from uav_learning.tasks.task import Task, off_equilibrium
from uav_learning.tracing.replay import Replayed

DERIVATIVES = ("velocity_mps", "acceleration_mps2", "jerk_mps3")
STEP_S = 0.05
JUMP_MPS3 = 500.0  # no curve that can be flown has this much jerk, so the goal has jumped
SAMPLED_EPISODES, SAMPLED_TIMES = 4, 8


def moves(task: Task) -> bool:
    pairs = _samples(task)
    count = sum(any(now.velocity_mps) or now.position_m != then.position_m for now, then in pairs)
    return count > SAMPLED_EPISODES  # one step may be a jump from one resting goal to another


def is_observed(task: Task) -> bool:
    """Whether anything in the observation tells how the goal moves."""
    state, moving = off_equilibrium(task.law)
    resting = moving._replace(velocity_mps=ZERO, acceleration_mps2=ZERO, jerk_mps3=ZERO)
    observe = Replayed(task.observe_measured)  # never raises, whatever it makes of this state
    return repr(observe(state, moving)) != repr(observe(state, resting))


def missing(task: Task) -> tuple[str, ...]:
    """The derivatives that the task's goals never have."""
    goals = [goal for goal, _ in _samples(task)]
    return tuple(name for name in DERIVATIVES if not any(any(getattr(g, name)) for g in goals))


def completed(goal_at: Callable[[float], Goal], time_s: float, names: Sequence[str]) -> Goal:
    """The goal, with the named derivatives taken from its positions by central differences."""
    goal = goal_at(time_s)
    if not names:
        return goal
    a, b, d, e = (goal_at(time_s + n * STEP_S).position_m - goal.position_m for n in (-2, -1, 1, 2))
    jerk_mps3 = (e - a - (d - b) * 2.0) / (2 * STEP_S**3)
    found = (d - b) / (2 * STEP_S), (d + b) / STEP_S**2, jerk_mps3
    smooth = where(jerk_mps3.norm() < JUMP_MPS3, found, (ZERO, ZERO, ZERO))
    return goal._replace(**{name: smooth[DERIVATIVES.index(name)] for name in names})  # type: ignore[arg-type]


def _samples(task: Task) -> Iterator[tuple[Goal, Goal]]:
    """Goals from all through a few episodes, each with the goal a moment later."""
    for seed in range(SAMPLED_EPISODES):
        state, plan = task.start(Draws.seeded(seed))
        for index in range(SAMPLED_TIMES):
            time_s = task.duration_s * (index + (seed + 0.5) / SAMPLED_EPISODES) / SAMPLED_TIMES
            yield task.goal(plan, state, time_s), task.goal(plan, state, time_s + STEP_S)
