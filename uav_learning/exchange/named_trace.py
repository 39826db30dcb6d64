"""A trace that keeps the Python source's names, so that code made from it can be read."""

import contextlib
import sys
from collections.abc import Iterator
from types import FrameType
from typing import Any

from uav_learning.maths import Quaternion, Vec3
from uav_learning.tracing.branches import Outline
from uav_learning.tracing.symbols import Symbol

_PLUMBING = ("uav_learning.tracing", "uav_learning.exchange", "uav_learning.maths.scalars")
_VECTORS = "uav_learning.maths.vectors"


class NamedGraph(Outline):
    """By a symbol's index: the variable that first held it, and the function that computed it."""

    def __init__(self) -> None:
        super().__init__()
        self.functions: dict[int, str] = {}
        self._names: dict[int, str] = {}
        self._vector_names: dict[int, str] = {}  # vaguer, so they are the second choice

    def node(self, operation: str, kind: str, *inputs: Symbol, literal: Any = None) -> Symbol:
        symbol = super().node(operation, kind, *inputs, literal=literal)
        self.functions.setdefault(symbol.index, _running_function())
        return symbol

    def name(self, symbol: Symbol) -> str | None:
        return self._names.get(symbol.index)

    def any_name(self, symbol: Symbol) -> str | None:
        return self.name(symbol) or self._vector_names.get(symbol.index)

    @contextlib.contextmanager
    def naming(self) -> Iterator[None]:
        """Watch the variables of whatever runs inside."""
        tracer = sys.gettrace()
        sys.settrace(self._on_line)
        try:
            yield
        finally:
            sys.settrace(tracer)

    def _on_line(self, frame: FrameType, event: str, result: Any) -> Any:
        if _module(frame).startswith(_PLUMBING) or _is_standard(frame):
            return None
        names = self._vector_names if _module(frame) == _VECTORS else self._names
        if event == "return":
            self._note(names, frame.f_code.co_name, result)
        if event != "call" and not frame.f_code.co_name.startswith("<"):
            arguments = frame.f_code.co_varnames[: frame.f_code.co_argcount]
            for name, value in frame.f_locals.items():
                self._note(self._vector_names if name in arguments else names, name, value)
        return self._on_line

    def _note(self, names: dict[int, str], name: str, value: Any) -> None:
        if isinstance(value, Symbol):
            if name.isidentifier() and name not in ("self", "other") and name[:2] != "__":
                names.setdefault(value.index, name.strip("_"))
        elif isinstance(value, Vec3 | Quaternion):
            for axis, part in value._asdict().items():
                if name not in ("self", "other"):
                    self._note(names, f"{name}_{axis}", part)
        elif isinstance(value, dict) or hasattr(value, "_asdict"):
            for key, part in (value if isinstance(value, dict) else value._asdict()).items():
                self._note(names, str(key), part)


def _module(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__"))


def _is_standard(frame: FrameType) -> bool:
    package = _module(frame).partition(".")[0]
    return package in sys.stdlib_module_names or package.startswith("namedtuple_")


def _running_function() -> str:
    frame: FrameType | None = sys._getframe()
    while frame:
        is_plumbing = _module(frame).startswith((*_PLUMBING, _VECTORS)) or _is_standard(frame)
        if not (is_plumbing or frame.f_code.co_name.startswith("<")):
            return frame.f_code.co_name.strip("_")
        frame = frame.f_back
    return ""
