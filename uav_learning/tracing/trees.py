"""Nested tuples and dictionaries, whose leaves are numbers."""

from collections.abc import Callable
from typing import Any

_SEQUENCES = (tuple, list)


def map_leaves(function: Callable[..., Any], tree: Any, *others: Any) -> Any:
    """A tree of the same shape, with `function` applied to the matching leaves of all of them."""
    for other in others:
        if _shape(other) != _shape(tree):
            raise TypeError(
                "a value must keep its shape on every branch and from step to step, "
                f"but here {_shape(tree)} meets {_shape(other)}"
            )
    if isinstance(tree, dict):
        return {
            k: map_leaves(function, v, *(other[k] for other in others)) for k, v in tree.items()
        }
    if not isinstance(tree, _SEQUENCES):
        return function(tree, *others)
    parts = [map_leaves(function, *group) for group in zip(tree, *others, strict=True)]
    return type(tree)(*parts) if hasattr(tree, "_fields") else tuple(parts)


def leaves(tree: Any) -> list[Any]:
    parts = tree.values() if isinstance(tree, dict) else tree
    if isinstance(tree, (dict, *_SEQUENCES)):
        return [leaf for part in parts for leaf in leaves(part)]
    return [tree]


def _shape(tree: Any) -> str:
    if isinstance(tree, dict):
        return f"the names {list(tree)}"
    return f"a tuple of {len(tree)}" if isinstance(tree, _SEQUENCES) else "a number"
