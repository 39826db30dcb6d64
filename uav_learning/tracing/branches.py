"""Running a method down every branch."""

from collections.abc import Callable
from typing import Any

from uav_learning.maths import Draws
from uav_learning.tracing.symbols import Graph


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
