"""Nested tuples and dictionaries, whose leaves are numbers."""

from collections.abc import Callable
from typing import Any


def map_leaves(function: Callable[..., Any], tree: Any, *others: Any) -> Any:
    """A tree of the same shape, with `function` applied to the matching leaves of all of them."""
    if others and any(_shape(other) != _shape(tree) for other in others):
        raise TypeError(
            "a value must keep its shape on every branch and from step to step, "
            f"but here {_shape(tree)} meets {_shape(others[0])}"
        )
    if isinstance(tree, dict):
        return {
            k: map_leaves(function, v, *(other[k] for other in others)) for k, v in tree.items()
        }
    if not isinstance(tree, tuple | list):
        return function(tree, *others)
    parts = [map_leaves(function, *group) for group in zip(tree, *others, strict=True)]
    return type(tree)(*parts) if hasattr(tree, "_fields") else tuple(parts)


def leaves(tree: Any) -> list[Any]:
    found: list[Any] = []
    map_leaves(found.append, tree)
    return found


def _shape(tree: Any) -> str:
    if isinstance(tree, dict):
        return f"the names {list(tree)}"
    return f"a tuple of {len(tree)}" if isinstance(tree, tuple | list) else "a number"
