"""A candidate's numbers, which a kernel is given afresh at each call."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from uav_learning.tracing.symbols import FLOAT, Graph, Symbol

ARRAY = "array"  # the kind of a `dense` node, whose numbers `element` nodes take


class Matrix(NamedTuple):
    """Where a matrix lies among the weights."""

    start: int
    rows: int
    row_stride: int
    column_stride: int = 1


class Weights:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph

    def __getitem__(self, index: int) -> Any:
        return self._graph.node("weight", FLOAT, literal=index)

    def times(self, matrix: Matrix, vector: Sequence[Any]) -> list[Symbol]:
        """The product as one instruction, a loop. Written out, it would be slow to compile."""
        graph = self._graph
        product = graph.node("dense", ARRAY, *map(graph.symbol, vector), literal=matrix)
        return [graph.node("element", FLOAT, product, literal=row) for row in range(matrix.rows)]
