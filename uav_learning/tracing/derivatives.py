"""Reverse-mode differentiation of recorded arithmetic. The result is more recorded arithmetic."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from uav_learning.maths import cos, sin, where
from uav_learning.tracing.symbols import FLOAT, Graph, Symbol
from uav_learning.tracing.weights import ARRAY, Matrix, Weights

# For each operation: from the result's adjoint `d`, the result `y` and the inputs, the inputs'
# adjoints. An operation that is not here, such as `floor`, has no slope.
RULES: dict[str, Callable[..., tuple[Any, ...]]] = {
    "add": lambda d, y, a, b: (d, d),
    "sub": lambda d, y, a, b: (d, -d),
    "neg": lambda d, y, a: (-d,),
    "mul": lambda d, y, a, b: (d * b, d * a),
    "div": lambda d, y, a, b: (d / b, -(d / b) * y),
    "rem": lambda d, y, a, b: (d, d * (y - a) / b),
    "fabs": lambda d, y, a: (where(a < 0.0, -d, d),),
    "select": lambda d, y, chosen, a, b: (0.0, where(chosen, d, 0.0), where(chosen, 0.0, d)),
    # The length of a zero vector has no slope, and should not give NaN.
    "sqrt": lambda d, y, a: (where(y > 0.0, 0.5 * d / y, 0.0),),
    "exp": lambda d, y, a: (d * y,),
    "log": lambda d, y, a: (d / a,),
    "log_of_positive": lambda d, y, a: (d / a,),
    "sin": lambda d, y, a: (d * cos(a),),
    "cos": lambda d, y, a: (-d * sin(a),),
    "tanh": lambda d, y, a: (d * (1.0 - y * y),),
    "atan2": lambda d, y, a, b: tuple(d / (a * a + b * b + 1e-30) * each for each in (b, -a)),
}


class Outer(NamedTuple):
    """The slope by a matrix's weight is its row's adjoint, times its column's input."""

    matrix: Matrix
    adjoints: list[Any]
    inputs: tuple[Symbol, ...]


def pull_back(
    graph: Graph, seeds: Iterable[tuple[Symbol, Any]], varied: Collection[int]
) -> tuple[dict[int, Any], list[Outer]]:
    """The slopes of a sum of results, each times its seed.

    They are by each symbol whose index is in `varied`, and by the weights of each matrix.
    """
    symbols, adjoints, outers = graph.symbols, dict[int, Any](), []
    elements: dict[int, dict[int, Any]] = {}

    def add(pairs: Iterable[tuple[Symbol, Any]]) -> None:
        for symbol, share in pairs:
            if symbol.index in varied:
                adjoints[symbol.index] = adjoints.get(symbol.index, 0.0) + share

    add(seeds)
    for symbol in reversed(symbols):
        operation, inputs = graph.origin(symbol)
        if symbol.index in elements:
            matrix: Matrix = symbol.literal
            rows = [elements[symbol.index].get(row, 0.0) for row in range(matrix.rows)]
            outers.append(Outer(matrix, rows, inputs))
            transposed = Matrix(matrix.start, len(inputs), matrix.column_stride, matrix.row_stride)
            add(zip(inputs, Weights(graph).times(transposed, rows), strict=True))
        elif symbol.index not in adjoints:
            continue
        elif operation == "element":
            elements.setdefault(inputs[0].index, {})[symbol.literal] = adjoints[symbol.index]
        elif operation in RULES:
            adjoint = graph.symbol(adjoints[symbol.index])
            shares = RULES[operation](adjoint, symbol, *inputs)
            if symbol.is_exact:  # a user's `where` may hide a NaN, and zero times NaN is NaN
                shares = tuple(where(adjoint == 0.0, 0.0, share) for share in shares)
            add(zip(inputs, shares, strict=True))
    return adjoints, outers


def varied_symbols(graph: Graph, carried: list[tuple[Symbol, Symbol]], loss: Symbol) -> set[int]:
    """The symbols through which the weights move the loss, now or in a later step.

    `carried` pairs each input with the result that becomes it in the next step.
    """
    parents = {each.index: list(_parents(graph, each)) for each in graph.symbols}
    for before, after in carried:
        parents[before.index] = [after.index]
    children: dict[int, list[int]] = {index: [] for index in parents}
    for index, sources in parents.items():
        for source in sources:
            children[source].append(index)
    products = [each.index for each in graph.symbols if each.kind == ARRAY]
    return _reached(products, children) & _reached([loss.index], parents)


def _parents(graph: Graph, symbol: Symbol) -> Iterator[int]:
    operation, inputs = graph.origin(symbol)
    if operation in RULES or operation in ("dense", "element"):
        yield from (each.index for each in inputs if each.kind in (FLOAT, ARRAY))


def _reached(starts: list[int], links: Mapping[int, list[int]]) -> set[int]:
    found, waiting = set[int](), list(starts)
    while waiting:
        if (index := waiting.pop()) not in found:
            found.add(index)
            waiting += links[index]
    return found
