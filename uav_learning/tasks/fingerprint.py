"""A hash of what a task computes, which does not depend on how it is written."""

import hashlib
import numbers
from typing import Any

import numpy as np

from uav_learning.control.law import Goal
from uav_learning.maths import ZERO, Draws
from uav_learning.tasks.hooks import hook_arguments
from uav_learning.tasks.task import Task
from uav_learning.tasks.user_code import blaming_user_code
from uav_learning.tracing.branches import trace_call
from uav_learning.tracing.program import program_of
from uav_learning.tracing.symbols import Symbol
from uav_learning.tracing.trees import leaves
from uav_learning.vehicles.rigid_body import State

ROUNDING_NOISE = 1e-14


def fingerprint(task: Task) -> str:
    """The SHA-256 of a task's traced hooks, its observation's names and its settings.

    It follows the arithmetic into every module and table that the hooks use, and ignores comments,
    names and layout. The airframe, the profile and `practice` count wherever the hooks read them.
    """
    with blaming_user_code(type(task)):
        results = {"start": trace_call(task.start, Draws.seeded(0))}
        state, plan = results["start"]
        for name, arguments in hook_arguments(state, Goal(ZERO), plan).items():
            results[name] = trace_call(getattr(task, name), *arguments)
    results |= _settings(task)
    parts = (_digest(name, expression_hash(results[name])) for name in sorted(results))
    return _digest(*parts, *results["observe"])


def observes_extra(task: Task) -> bool:
    """Whether the observation reads the task's own states, which only a simulation knows."""
    if not task.resting_extra:
        return False

    def observed(extra: Any) -> str:
        # The state goes last, so that its other numbers keep their places.
        arguments = Goal(ZERO), State(ZERO, extra=extra)
        traced = trace_call(lambda goal, state: task.observe_measured(state, goal), *arguments)
        return expression_hash(traced)

    return observed(()) != observed(task.resting_extra)


def expression_hash(result: Any) -> str:
    """Each operation is hashed with its inputs' hashes, so the order of recording is ignored."""
    program, places = program_of([each for each in leaves(result) if isinstance(each, Symbol)])
    hashes: list[str] = []
    for operation, _, inputs, literal in program:
        hashes.append(_digest(operation, _rounded(literal), *(hashes[place] for place in inputs)))
    return _digest(
        *(hashes[places[x.index]] if isinstance(x, Symbol) else _rounded(x) for x in leaves(result))
    )


def _settings(task: Task) -> dict[str, Any]:
    """The numbers that this package's classes offer. A user's own show in the arithmetic."""
    return {
        name: getattr(task, name)
        for kind in type(task).__mro__
        if kind.__module__.startswith("uav_learning.")
        for name, default in vars(kind).items()
        if not name.startswith("_")
        and all(isinstance(each, numbers.Real) for each in leaves(default))
    }


def _rounded(literal: Any) -> str:
    """Six digits, because maths libraries differ in the last few."""
    if not isinstance(literal, numbers.Real | np.bool_):
        return str(literal)
    # Going through float32 keeps a short decimal, such as 0.1234565, off the edge between two.
    with np.errstate(over="ignore"):
        number = float(np.float32(literal))
    return "0" if abs(number) < ROUNDING_NOISE else f"{number:.6g}"


def _digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()
