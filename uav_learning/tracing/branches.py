"""Running a method down every branch."""

import itertools
from collections.abc import Callable
from typing import Any, cast

from uav_learning.maths import Draws
from uav_learning.tracing.symbols import FLOAT, Graph, Symbol
from uav_learning.tracing.trees import map_leaves


def down_every_branch(graph: Graph, method: Callable[..., Any], *arguments: Any) -> Any:
    """What `method` gives, as one expression in which each `if` has become a select."""
    # Each branch replays the same draws, and later code goes on from the furthest.
    rng = next((each for each in arguments if isinstance(each, Draws)), Draws.seeded(0))
    reached = [rng.drawn]

    def one_path() -> Any:
        rng.drawn = reached[0]
        result = method(*arguments)
        if result is None:
            raise TypeError(f"{method.__name__} must return a value on every path")
        reached.append(rng.drawn)
        return result

    merged = graph.all_paths(one_path)
    rng.drawn = max(reached)
    return merged


def trace_call(method: Callable[..., Any], *arguments: Any) -> Any:
    """What `method` gives for any arguments shaped like these, in a graph of its own."""
    graph, places = Outline(), itertools.count()

    def stand_in(leaf: Any) -> Any:
        if isinstance(leaf, Draws):
            return _SymbolicDraws(graph)
        return graph.node("input", FLOAT, literal=next(places))

    with graph.exactly():
        return down_every_branch(graph, method, *map_leaves(stand_in, arguments))


class Outline(Graph):
    """Records `exp` as `exp`, whichever series the engine would compute it by."""

    def call(self, function: str, *arguments: Any) -> Symbol:
        return self.node(function.removesuffix("_of_positive"), FLOAT, *map(self.symbol, arguments))


class _SymbolicDraws(Draws):
    def __init__(self, graph: Graph) -> None:
        self._graph, self.drawn = graph, 0

    def _unit(self) -> float:
        self.drawn += 1
        return cast(float, self._graph.node("draw", FLOAT, literal=self.drawn))
