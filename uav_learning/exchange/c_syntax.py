"""Names, numbers, comments and types as C writes them."""

import math
import re
import textwrap
from collections.abc import Iterator
from typing import Any

import numpy as np

from uav_learning.maths import Quaternion, Vec3

WIDTH = 100
INDENT = "    "
KEYWORDS = frozenset(
    """auto bool break case char class const continue default delete do double else enum errno
    extern false float for goto if inline int linux long new operator private public register
    restrict return short signed sizeof static struct switch template this true typedef union unix
    unsigned void volatile while""".split()  # noqa: SIM905
)


def identifier(text: str) -> str:
    """Lower case, as the C library's macros are in capitals."""
    name = re.sub(r"[^a-z0-9]+", "_", text.lower()).strip("_")
    return name if name[:1].isalpha() and name not in KEYWORDS else f"the_{name}"


def number(value: float) -> str:
    with np.errstate(over="ignore"):
        single = np.float32(value)
    if math.isfinite(single):
        return f"{single!s}f"
    return "NAN" if math.isnan(single) else "INFINITY" if single > 0 else "-INFINITY"


def plain(text: str) -> str:
    """A user's text, which can neither end a comment nor continue a line."""
    return re.sub(r"(?<=\*)(?=/)|(?<=/)(?=\*)|(?<=\?)(?=\?)", " ", re.sub(r"[\s\\\0]+", " ", text))


def wrapped(statement: str, indent: str = INDENT, hanging: str = INDENT) -> str:
    return textwrap.fill(
        statement,
        WIDTH,
        initial_indent=indent,
        subsequent_indent=indent + hanging,
        break_long_words=False,
        break_on_hyphens=False,
    )


def members(tree: Any, path: str) -> Iterator[tuple[str, Any]]:
    """Each number of nested tuples, with its expression in the struct that `declared` gives."""
    if not isinstance(tree, tuple | dict):
        yield path, tree
    elif _is_array(tree):
        yield from ((f"{path}[{index}]", item) for index, item in enumerate(tree))
    else:
        for name, part in _fields(tree):
            yield from members(part, f"{path}{'' if path.endswith('>') else '.'}{name}")


def declared(tree: Any, prefix: str, indent: str = INDENT) -> str:
    """The lines inside a struct for these nested tuples."""
    lines = []
    for name, part in _fields(tree):
        if isinstance(part, Vec3 | Quaternion):
            lines.append(f"{prefix}_{type(part).__name__.lower()} {name};")
        elif not isinstance(part, tuple | dict):
            lines.append(f"float {name};")
        elif _is_array(part):
            lines.append(f"float {name}[{len(part)}];")
        else:
            lines.append(
                f"struct {{\n{declared(part, prefix, indent + INDENT)}\n{indent}}} {name};"
            )
    return "\n".join(indent + line for line in lines)


def _is_array(tree: Any) -> bool:
    return type(tree) is tuple and not any(isinstance(item, tuple | dict) for item in tree)


def _fields(tree: Any) -> list[tuple[str, Any]]:
    """C has no empty struct or array, so those are left out."""
    parts = tree._asdict() if hasattr(tree, "_fields") else tree
    pairs = parts.items() if isinstance(parts, dict) else enumerate(parts)
    return [(identifier(str(key)), part) for key, part in pairs if any(members(part, "it"))]
