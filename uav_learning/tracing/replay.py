"""Running a function's recorded arithmetic on plain numbers."""

import functools
import math
import operator
from collections.abc import Callable
from typing import Any

from uav_learning.maths import scalars
from uav_learning.tracing.branches import trace_call
from uav_learning.tracing.program import Program, program_of
from uav_learning.tracing.symbols import Symbol
from uav_learning.tracing.trees import leaves, map_leaves


class Replayed:
    """A function that computes on plain numbers what it would compute when compiled.

    Python raises on `1 / x` at zero, and makes `x ** 0.5` complex, even in the half of a `where`
    that is not chosen. A replay gives infinity and NaN as a kernel does, and never raises.
    """

    def __init__(self, function: Callable[..., Any], kind: type | None = None) -> None:
        """`kind` restores the type of a result that was recorded as a float, such as an enum's."""
        functools.update_wrapper(self, function, updated=())
        self._function, self._kind = function, kind
        self._recordings: dict[int, tuple[Program, Any]] = {}

    def __call__(self, *arguments: Any) -> Any:
        inputs = leaves(arguments)
        for each in inputs:
            if isinstance(each, Symbol):
                with each.graph.exactly():
                    return self._function(*arguments)
        if len(inputs) not in self._recordings:
            self._recordings[len(inputs)] = _record(self._function, arguments)
        program, shape = self._recordings[len(inputs)]
        values = _run(program, inputs)
        result = map_leaves(lambda x: values[x.place] if isinstance(x, _Computed) else x, shape)
        return self._kind(result) if self._kind and isinstance(result, float) else result


class _Computed:
    def __init__(self, place: int) -> None:
        self.place = place


def _record(function: Callable[..., Any], arguments: Any) -> tuple[Program, Any]:
    """The program, and the result with a place in the program where it had a symbol."""
    result = trace_call(function, *arguments)
    program, places = program_of([each for each in leaves(result) if isinstance(each, Symbol)])
    return program, map_leaves(
        lambda x: _Computed(places[x.index]) if isinstance(x, Symbol) else x, result
    )


def _run(program: Program, inputs: list[Any]) -> list[Any]:
    values: list[Any] = []
    for operation, _, places, literal in program:
        if not places:
            values.append(float(inputs[literal]) if operation == "input" else literal)
        else:
            compute = _OPERATIONS[literal if operation == "compare" else operation]
            values.append(compute(*[values[place] for place in places]))
    return values


_OPERATIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(scalars, name) for name in ("sqrt", "floor", "exp", "log", "sin", "cos")},
    **{name: getattr(operator, name) for name in ("add", "sub", "mul", "neg", "xor")},
    **{"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge},
    **{"==": operator.eq, "!=": operator.ne, "and": operator.and_, "or": operator.or_},
    **{"tanh": scalars.tanh, "atan2": scalars.atan2, "select": scalars.where, "fabs": abs},
    "div": lambda a, b: a / b if b else a * math.copysign(math.inf, b),
    "rem": lambda a, b: math.fmod(a, b) if b and math.isfinite(a) else math.nan,
}
