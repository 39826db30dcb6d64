"""Finding a user's controller, and checking it as a task is checked."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

from uav_learning.control.custom import Compiled, CustomController
from uav_learning.control.law import CONTROL_PERIOD_S, ControlLaw
from uav_learning.errors import InputError, concerning
from uav_learning.maths import ZERO
from uav_learning.tasks.contract import check_purity, is_like
from uav_learning.tasks.fingerprint import expression_hash
from uav_learning.tasks.loading import load_class, names_python
from uav_learning.tasks.user_code import blaming_user_code, name_of, place_of
from uav_learning.tracing.branches import down_every_branch, trace_call
from uav_learning.tracing.replay import Replayed
from uav_learning.tracing.symbols import Symbol
from uav_learning.tracing.trees import leaves, map_leaves
from uav_learning.vehicles.rigid_body import Wrench

ControllerLike = str | type[CustomController]
MAX_MEMORY = 128


def is_controller(subject: object) -> bool:
    """Whether this is a controller's class, or names a Python file."""
    if isinstance(subject, str):
        return names_python(subject)
    return isinstance(subject, type) and issubclass(subject, CustomController)


def find_controller(controller: ControllerLike) -> type[CustomController]:
    """`FILE.py:CLASS`, or a class."""
    if not is_controller(controller):
        raise InputError(
            f"controller: {controller}: give FILE.py:CLASS, or a CustomController class"
        )
    if isinstance(controller, str):
        return load_class(controller, CustomController, "controller")
    return controller


def compiled(kind: type[CustomController], law: ControlLaw) -> Compiled:
    """The controller for this law's vehicle and profile, or an error at its faulty line."""
    with concerning(f"controller {name_of(kind)}"), blaming_user_code(kind):
        if inspect.isabstract(kind):
            raise InputError("needs the method step")
        controller = kind(law.airframe, law.profile)
        state, goal = law.equilibrium()
        check_purity(controller, "first_memory", state)
        first_memory = _anywhere(controller.first_memory)
        memory = first_memory(state)
        if not is_like(memory, memory) or len(leaves(memory)) > MAX_MEMORY:
            place = place_of(controller.first_memory)
            raise InputError(
                f"{place}: first_memory must give up to {MAX_MEMORY} numbers, in tuples"
            )
        arguments = memory, state, goal, CONTROL_PERIOD_S
        check_purity(controller, "step", *arguments)
        step = _anywhere(controller.step)
        if not is_like(step(*arguments), (memory, Wrench(0.0, ZERO))):
            raise InputError(
                f"{place_of(controller.step)}: step must give a memory shaped like the first, "
                "and a Wrench of a number and a Vec3"
            )
        traced = trace_call(controller.first_memory, state), trace_call(controller.step, *arguments)
    return Compiled(kind, expression_hash(tuple(map(expression_hash, traced))), first_memory, step)


def _anywhere(method: Callable[..., Any]) -> Callable[..., Any]:
    """The same arithmetic in a kernel and on plain numbers, whatever branches it has."""

    @functools.wraps(method)
    def traced(*arguments: Any) -> Any:
        graph = next(each.graph for each in leaves(arguments) if isinstance(each, Symbol))
        return down_every_branch(graph, method, *map_leaves(graph.symbol, arguments))

    return Replayed(traced)
