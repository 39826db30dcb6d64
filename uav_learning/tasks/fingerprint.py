"""A hash of what a task computes, which does not depend on how it is written."""

import hashlib
import numbers
from typing import Any

import numpy as np

from uav_learning.tasks.catalogue import blaming_user_code
from uav_learning.tasks.hooks import trace_hooks
from uav_learning.tasks.task import Task
from uav_learning.tracing.symbols import Symbol, ancestors
from uav_learning.tracing.trees import leaves

ROUNDING_NOISE = 1e-14


def fingerprint(task: Task) -> str:
    """The SHA-256 of a task's traced hooks, its observation's names and its settings.

    It follows the arithmetic into every module and table that the hooks use, and ignores comments,
    names and layout. The airframe, the profile and `practice` count wherever the hooks read them.
    """
    with blaming_user_code(type(task)):
        hooks = trace_hooks(task)
        results = {name: leaves(tree) for name, tree in (hooks | _settings(task)).items()}
    symbols = [each for each in leaves(results) if isinstance(each, Symbol)]
    # A symbol's hash is made of its inputs' hashes, so the order of recording does not matter.
    hashes: dict[int, str] = {}

    def described(value: Any) -> str:
        if not isinstance(value, Symbol):
            return _rounded(value)
        return _rounded(value.literal) if value.operation == "constant" else hashes[value.index]

    for symbol in ancestors(symbols):
        inputs = map(described, symbol.inputs)
        hashes[symbol.index] = _digest(symbol.operation, _rounded(symbol.literal), *inputs)
    parts = (_digest(name, *map(described, results[name])) for name in sorted(results))
    return _digest(*parts, *hooks["observe"])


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
