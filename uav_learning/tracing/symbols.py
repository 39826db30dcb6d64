"""Numbers that record the arithmetic done with them."""

from __future__ import annotations

import contextlib
import operator
from collections.abc import Callable, Iterator
from typing import Any

from uav_learning.maths.scalars import Traced
from uav_learning.tracing import elementary, operators
from uav_learning.tracing.trees import map_leaves

FLOAT, BOOL, BITS = "float", "bool", "bits"
MAX_PATHS = 512
_INDEX = operator.attrgetter("index")
_LITERALS: dict[str, type] = {FLOAT: float, BOOL: bool, BITS: int}


class NotCompilableError(TypeError):
    """The code does something that has no vector instruction."""


class Graph:
    """Every operation so far. The same operation on the same inputs is recorded once."""

    def __init__(self) -> None:
        self._nodes: dict[tuple[Any, ...], Symbol] = {}
        self._calls: dict[int, tuple[str, tuple[Symbol, ...]]] = {}
        self._path: _Path | None = None
        self.is_exact = False

    @property
    def symbols(self) -> list[Symbol]:
        """Each comes after its inputs."""
        return list(self._nodes.values())

    def origin(self, symbol: Symbol) -> tuple[str, tuple[Symbol, ...]]:
        """Its operation and inputs. A function such as `exp` is one, whatever its series."""
        return self._calls.get(symbol.index, (symbol.operation, symbol.inputs))

    def node(self, operation: str, kind: str, *inputs: Symbol, literal: Any = None) -> Symbol:
        nodes = self._nodes
        if len(inputs) == 2 and literal is None:  # most are, and this key is quicker to make
            key: tuple[Any, ...] = operation, inputs[0].index, inputs[1].index
        else:
            key = operation, kind, repr(literal), *map(_INDEX, inputs)
        if (symbol := nodes.get(key)) is None:
            symbol = nodes[key] = Symbol(self, len(nodes), operation, kind, inputs, literal)
        return symbol

    def symbol(self, value: Any, kind: str = FLOAT) -> Symbol:
        """A number, a truth value or a symbol, as a symbol of the given kind."""
        if not isinstance(value, Symbol):
            return self.node("constant", kind, literal=_LITERALS[kind](value))
        if value.kind == kind:
            return value
        return value != 0.0 if kind == BOOL else self.where(value, 1.0, 0.0)

    def where(self, condition: Symbol, if_true: Any, if_false: Any) -> Any:
        def choose(first: Any, second: Any) -> Any:
            kinds = {_kind_of(first), _kind_of(second)}
            kind = kinds.pop() if len(kinds) == 1 else FLOAT
            a, b = self.symbol(first, kind), self.symbol(second, kind)
            return (
                first if a is b else self.node("select", kind, self.symbol(condition, BOOL), a, b)
            )

        return map_leaves(choose, if_true, if_false)

    @contextlib.contextmanager
    def exactly(self) -> Iterator[None]:
        """Go without the shortcuts that can change a result: `NaN * 0`, or `41 / 41`."""
        was_exact, self.is_exact = self.is_exact, True
        try:
            yield
        finally:
            self.is_exact = was_exact

    def call(self, function: str, *arguments: Any) -> Any:
        """One of the `elementary` functions."""
        inputs = tuple(map(self.symbol, arguments))
        result = getattr(elementary, function)(*inputs)
        self._calls[result.index] = function, inputs
        return result

    def decide(self, condition: Symbol) -> bool:
        if self._path is None:
            raise NotCompilableError("use `where` to choose here; `if` works in a task's methods")
        return self._path.decide(self.symbol(condition, BOOL))

    def all_paths(self, function: Callable[[], Any]) -> Any:
        """Call `function` once for each way through its `if`s, and select among the results."""
        calls = 0

        def explore(forced: list[bool]) -> Any:
            nonlocal calls
            calls += 1
            self._path = path = _Path(forced, is_last=calls > MAX_PATHS)
            result = function()
            choices = [choice for _, choice in path.decisions.values()]
            for depth, (condition, _) in reversed(list(enumerate(path.decisions.values()))):
                if depth >= len(forced):
                    result = self.where(condition, result, explore([*choices[:depth], False]))
            return result

        try:
            return explore([])
        finally:
            self._path = None


class _Path:
    """One way through a function: the forced choices, and then true at every new branch."""

    def __init__(self, forced: list[bool], is_last: bool) -> None:
        self._forced = forced
        self._is_last = is_last
        self.decisions: dict[int, tuple[Symbol, bool]] = {}

    def decide(self, condition: Symbol) -> bool:
        depth = len(self.decisions)
        if self._is_last or depth > 64:
            raise NotCompilableError(
                "too many branches, or a loop whose length depends on the flight; "
                "use `where`, `clip`, `minimum` and `maximum` from uav_learning.maths"
            )
        choice = self._forced[depth] if depth < len(self._forced) else True
        return self.decisions.setdefault(condition.index, (condition, choice))[1]


def _kind_of(value: Any) -> str:
    if isinstance(value, Symbol):
        return value.kind
    return BOOL if isinstance(value, bool) else FLOAT


def _is_literal(value: Any, number: float) -> bool:
    return not isinstance(value, Symbol) and value == number


def _arithmetic(operation: str, a: Any, b: Any) -> Any:
    if type(a) is type(b) is Symbol and a.kind == b.kind == FLOAT:  # most are this plain
        return a.graph.node(operation, FLOAT, a, b)
    if isinstance(a, tuple) or isinstance(b, tuple):
        return NotImplemented  # the vector's own method takes over
    if operation == "div" and _kind_of(a) == BITS:  # as in Python, this gives a float
        a = a.instruction("to_float")
    graph = (a if isinstance(a, Symbol) else b).graph
    kind = BITS if BITS in (_kind_of(a), _kind_of(b)) else FLOAT
    if not graph.is_exact:
        # Formulas are general, and a given airframe makes many of their terms vanish.
        if operation == "mul" and (_is_literal(a, 0) or _is_literal(b, 0)):
            return 0.0
        if operation == "div" and not isinstance(b, Symbol) and b != 0:
            operation, b = "mul", 1.0 / b
    identity = {"add": 0, "sub": 0, "mul": 1}.get(operation)
    if identity is not None and _is_literal(b, identity):
        return graph.symbol(a, kind)
    if identity is not None and operation != "sub" and _is_literal(a, identity):
        return graph.symbol(b, kind)
    return graph.node(operation, kind, graph.symbol(a, kind), graph.symbol(b, kind))


def _binary(operation: str) -> tuple[Callable[..., Any], Callable[..., Any]]:
    return (lambda a, b: _arithmetic(operation, a, b)), (lambda a, b: _arithmetic(operation, b, a))


def _comparison(relation: str) -> Callable[..., Any]:
    def compare(a: Symbol, b: Any) -> Symbol:
        return a.graph.node("compare", BOOL, a.graph.symbol(a), a.graph.symbol(b), literal=relation)

    return compare


def _may_be_truth(value: Any) -> bool:
    if not isinstance(value, Symbol):
        return isinstance(value, bool) or type(value).__name__ in ("bool", "bool_")  # NumPy's
    # A truth value that was stored, as in a plan, comes back as a float.
    is_stored = not value.inputs or value.operation == "select"
    return value.kind == BOOL or is_stored or not value.graph.is_exact


def _divmod(a: Any, b: Any) -> tuple[Any, Any]:
    graph = (a if isinstance(a, Symbol) else b).graph
    a, b = graph.symbol(a), graph.symbol(b)
    return operators.quotient_and_remainder(a, b, graph.node("rem", FLOAT, a, b))


def _bitwise(operation: str) -> Callable[..., Any]:
    def combine(a: Symbol, b: Any) -> Symbol:
        kind = BITS if a.kind == BITS else BOOL
        if kind == BOOL and (
            operation in ("shl", "shr") or not (_may_be_truth(a) and _may_be_truth(b))
        ):
            raise NotCompilableError(
                "`&`, `|` and `^` take only truth values, and shifts do not compile; "
                "put each comparison in brackets"
            )
        return a.graph.node(operation, kind, a.graph.symbol(a, kind), a.graph.symbol(b, kind))

    return combine


class Symbol(Traced):
    """One float32, truth value or 32 raw bits, in every lane."""

    __slots__ = ("graph", "index", "inputs", "is_exact", "kind", "literal", "operation")

    def __init__(
        self,
        graph: Graph,
        index: int,
        operation: str,
        kind: str,
        inputs: tuple[Symbol, ...],
        literal: Any,
    ) -> None:
        self.graph, self.index, self.operation = graph, index, operation
        self.kind, self.inputs, self.literal = kind, inputs, literal
        self.is_exact = graph.is_exact

    __add__, __radd__ = _binary("add")
    __sub__, __rsub__ = _binary("sub")
    __mul__, __rmul__ = _binary("mul")
    __truediv__, __rtruediv__ = _binary("div")
    __lt__, __le__, __gt__, __ge__ = map(_comparison, ("<", "<=", ">", ">="))
    __eq__, __ne__ = map(_comparison, ("==", "!="))
    __and__ = __rand__ = _bitwise("and")
    __or__ = __ror__ = _bitwise("or")
    __xor__ = __rxor__ = _bitwise("xor")
    __lshift__, __rshift__ = map(_bitwise, ("shl", "shr"))
    __pow__, __divmod__ = operators.power, _divmod

    def __neg__(self) -> Symbol:
        return self.instruction("neg")

    def __abs__(self) -> Symbol:
        return self.instruction("fabs")

    def __pos__(self) -> Symbol:
        return self.graph.symbol(self)

    def __invert__(self) -> Symbol:
        raise NotCompilableError("in Python `~True` is -2, which is true too; use `not`")

    def __floordiv__(self, divisor: Any) -> Any:
        return _divmod(self, divisor)[0]

    def __rfloordiv__(self, dividend: Any) -> Any:
        return _divmod(dividend, self)[0]

    def __mod__(self, divisor: Any) -> Any:
        return _divmod(self, divisor)[1]

    def __rmod__(self, dividend: Any) -> Any:
        return _divmod(dividend, self)[1]

    def __rpow__(self, base: float) -> Any:
        return operators.power(self.graph.symbol(base), self)

    def __bool__(self) -> bool:
        return self.graph.decide(self)

    def __float__(self, *_: Any) -> float:
        raise NotCompilableError(
            "this value is only known in flight, so `math`, NumPy, `int` and indexing cannot "
            "take it; use the functions of uav_learning.maths"
        )

    __index__ = __int__ = __round__ = __hash__ = __float__  # type: ignore[assignment]

    def instruction(self, operation: str, kind: str = FLOAT) -> Symbol:
        """A one-operand instruction that gives a value of `kind`."""
        operand = self.graph.symbol(self) if self.kind == BOOL else self
        return self.graph.node(operation, kind, operand)

    def bits(self) -> Symbol:
        return self.instruction("reinterpret", BITS)

    def bits_as_float(self) -> Symbol:
        return self.instruction("reinterpret")

    def apply(self, function: str, *arguments: Any) -> Any:
        if function == "where":
            return self.graph.where(*arguments)
        if function in ("sqrt", "floor"):
            return self.instruction(function)
        return self.graph.call(function, *arguments)
