"""Watches a user's method run, and refuses the line at which it stops being a pure function.

A method is traced once, so a random draw, a clock or a counter would be compiled as a constant.
"""

import collections
import contextlib
import dis
import functools
import gc
import operator
import pickle
import random
import sys
import types
import zlib
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from uav_learning.errors import InputError
from uav_learning.tasks.user_code import is_users, place_of, quoted
from uav_learning.tracing.symbols import NotCompilableError

CHECKS_PER_LINE = 6  # more would only slow loops down; the method's end is always checked
DRAWS = "draws a random number that every episode would share; draw from the `rng` of start"
REMEMBERS = (
    "changes something that outlives the call, which compiled code would not; remember through "
    "the plan that progress returns or a controller's memory, and cache with "
    "functools.cached_property"
)
READS_CLOCK = "reads the clock, which compiled code would not; use `time_s`"
CATCHES = "compiled arithmetic gives NaN or infinity, and never raises; use `where`"
_NEVER_RAISED = ("ZeroDivisionError", "OverflowError", "ArithmeticError")
_GENERATORS = (random.Random, np.random.RandomState, np.random.Generator)
# By `id`: an object, the objects that it holds, and any state that it keeps out of sight.
Snapshot = dict[int, tuple[Any, list[Any], Any]]


def watched(owner: object, method: Callable[..., Any]) -> Callable[..., Any]:
    """`method`, raising `InputError` if it is impure."""
    visits: collections.Counter[Any] = collections.Counter()

    @functools.wraps(method)
    def call(*arguments: Any) -> Any:
        watch = _Watch(owner, arguments, visits)
        tracer, profiler = sys.gettrace(), sys.getprofile()
        # A collection runs other code, which may read the clock, in the middle of the user's line.
        was_collecting = gc.isenabled()
        gc.disable()
        sys.settrace(watch.on_step)
        sys.setprofile(watch.on_builtin)
        try:
            result = method(*arguments)
        finally:
            sys.setprofile(profiler)
            sys.settrace(tracer)
            if was_collecting:
                gc.enable()
        watch.check()
        # Raised only now, so that the method cannot catch it.
        for line, cause in watch.faults[:1]:
            raise InputError(f"{quoted(*line) if line else place_of(method)}: {cause}")
        return result

    return call


class _Watch:
    def __init__(self, owner: object, arguments: Any, visits: collections.Counter[Any]) -> None:
        self.faults: list[tuple[tuple[str, int] | None, str]] = []
        self._module, self._visits = type(owner).__module__, visits
        self._roots = [owner, arguments, vars(np.random.mtrand)["_rand"]]
        self._globals: dict[types.CodeType, dict[str, Any]] = {}
        self._line: tuple[str, int] | None = None
        self._before = self._snapshot()

    def on_step(self, frame: types.FrameType, event: str, argument: Any) -> Any:
        if event == "call" and self._users_frame(frame) is not frame:
            return None
        self._visits[self._line] += 1
        if self._visits[self._line] <= CHECKS_PER_LINE:
            self.check()
        if event == "call" and frame.f_code not in self._globals:
            self._enter(frame)
        # After a return, what remains of the caller's line runs without an event of its own.
        running = (event == "return" and self._users_frame(frame.f_back)) or frame
        self._line = running.f_code.co_filename, running.f_lineno
        if event == "exception" and isinstance(argument[1], NotCompilableError):
            self.faults.append((self._line, str(argument[1])))
        return self.on_step

    def on_builtin(self, frame: types.FrameType, event: str, function: Any) -> None:
        if event != "c_call":
            return
        name = function.__name__
        is_clock = function.__module__ == "time" or (
            name in ("now", "utcnow", "today") and function.__qualname__.startswith("date")
        )
        # Python's shared generator is watched by its calls, as other threads change its state.
        draws = name == "urandom" or isinstance(getattr(function, "__self__", None), random.Random)
        if (is_clock or draws) and self._users_frame(frame):
            self.faults.append((self._line, READS_CLOCK if is_clock else DRAWS))

    def check(self) -> None:
        before, self._before = self._before, self._snapshot()
        for key in before.keys() & self._before.keys():
            (subject, held, state), (_, now_held, now_state) = before[key], self._before[key]
            is_same = len(held) == len(now_held) and all(map(operator.is_, held, now_held))
            if not is_same or state != now_state:
                cause = DRAWS if isinstance(subject, _GENERATORS) else REMEMBERS
                self.faults.append((self._line, cause))

    def _enter(self, frame: types.FrameType) -> None:
        code = frame.f_code
        self._globals[code] = frame.f_globals
        self._before = self._snapshot() | self._before
        lines, line = dict(dis.findlinestarts(code)), code.co_firstlineno
        for instruction in dis.get_instructions(code):
            line = lines.get(instruction.offset) or line
            if instruction.opname == "LOAD_GLOBAL" and instruction.argval in _NEVER_RAISED:
                self.faults.append(((code.co_filename, line), CATCHES))

    def _users_frame(self, frame: types.FrameType | None) -> types.FrameType | None:
        """The nearest that is the user's. Importing and logging have effects, but harmless ones."""
        nearest = None
        while frame and frame.f_globals is not globals():
            if str(frame.f_globals.get("__name__")).startswith(("importlib", "_frozen", "logging")):
                return None
            if not nearest and is_users(frame.f_globals, self._module):
                nearest = frame
            frame = frame.f_back
        return nearest

    def _snapshot(self) -> Snapshot:
        found: Snapshot = {
            id(code): (code, [namespace.get(name) for name in code.co_names], None)
            for code, namespace in self._globals.items()
        }
        waiting = self._roots + [each for _, held, _ in found.values() for each in held]
        # A module that a method imports for itself is not among its globals.
        package = getattr(sys.modules.get(self._module.partition(".")[0]), "__dict__", {})
        waiting += [each for each in package.values() if isinstance(each, types.ModuleType)]
        while waiting:
            subject = waiting.pop()
            if not isinstance(subject, float | int | str | None) and id(subject) not in found:
                attributes = self._attributes(subject)
                # A cached property may appear, but what it holds must not change afterwards.
                held = _contents(subject) + [
                    value
                    for name, value in attributes.items()
                    if not isinstance(getattr(type(subject), name, None), functools.cached_property)
                ]
                found[id(subject)] = subject, held, _hidden_state(subject)
                waiting += [*held, *attributes.values()]
        return found

    def _attributes(self, subject: Any) -> dict[str, Any]:
        """Those of a user's own object, class, function or module. A library's may cache."""
        owner = subject if isinstance(subject, type | types.FunctionType) else type(subject)
        is_module = isinstance(subject, types.ModuleType)
        module = subject if is_module else sys.modules.get(owner.__module__)
        if not (
            is_users(getattr(module, "__dict__", {}), self._module)
            or isinstance(subject, types.SimpleNamespace)
        ):
            return {}
        slots = {name: getattr(subject, name, None) for name in getattr(owner, "__slots__", ())}
        return {
            name: value
            for name, value in (slots | dict(getattr(subject, "__dict__", {}))).items()
            if not (name.startswith("__") or isinstance(value, types.ModuleType))
        } | {"__bases__": subject.__bases__ if isinstance(subject, type) else type(subject)}


def _contents(subject: Any) -> list[Any]:
    if isinstance(subject, dict):
        return [*subject, *subject.values()]
    if isinstance(subject, tuple | list | set | collections.deque):
        return list(subject)
    if isinstance(subject, types.FunctionType):
        defaults = subject.__defaults__, subject.__kwdefaults__
        return [*defaults, *(subject.__closure__ or ())]
    if isinstance(subject, types.CellType):
        with contextlib.suppress(ValueError):  # an empty cell
            return [subject.cell_contents]
    if isinstance(subject, types.GeneratorType) and subject.gi_frame:
        return list(subject.gi_frame.f_locals.values())
    if isinstance(subject, types.MethodType | types.BuiltinMethodType):
        return [subject.__self__]
    return []


def _hidden_state(subject: Any) -> Any:
    if isinstance(subject, np.ndarray):
        return zlib.crc32(subject.tobytes())
    if isinstance(subject, _GENERATORS) and not isinstance(subject, random.SystemRandom):
        return pickle.dumps(subject)
    if isinstance(subject, Iterator):
        return repr(subject), operator.length_hint(subject)
    return None
