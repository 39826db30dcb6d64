"""A traced function, as a straight line of instructions over the rows of a block.

A block is a float32 array with a row for each number of an episode and a column for each lane.
"""

import itertools
from typing import Any

from uav_learning.tracing.program import Instruction, Program, program_of
from uav_learning.tracing.symbols import FLOAT, Graph
from uav_learning.tracing.trees import leaves, map_leaves


def number_rows(tree: Any) -> Any:
    """The layout of a tree in a block: the same tree, with a row number at each leaf."""
    rows = itertools.count()
    return map_leaves(lambda _: next(rows), tree)


def load(graph: Graph, layout: Any) -> Any:
    return map_leaves(lambda row: graph.node("load", FLOAT, literal=row), layout)


def storing(graph: Graph, layout: Any, values: Any) -> Program:
    """The program that computes these values, and puts each in its row."""
    symbols = leaves(map_leaves(lambda _, value: graph.symbol(value), layout, values))
    stores = [
        graph.node("store", FLOAT, symbol, literal=row)
        for row, symbol in zip(leaves(layout), symbols, strict=True)
        if (symbol.operation, symbol.literal) != ("load", row)
    ]
    return program_of(stores)[0]


def taking(rows: tuple[int, ...], lanes: int) -> Program:
    """The reverse of `transposing`, for a number of rows that is a power of two."""
    height = len(rows)
    program = [Instruction("import", FLOAT, (), vector * lanes) for vector in range(height)]
    for _ in range(height.bit_length() - 1):
        firsts = range(len(program) - height, len(program), 2)
        program += [Instruction("unzip", FLOAT, (i, i + 1), odd) for odd in (0, 1) for i in firsts]
    stored = enumerate(rows, start=len(program) - height)
    return (*program, *(Instruction("store", FLOAT, (place,), row) for place, row in stored))


def transposing(rows: tuple[int, ...], lanes: int) -> Program:
    """The program that copies these rows to its second argument, an episode after an episode.

    It zips tiles of up to eight rows until each episode's values lie together.
    """
    program: list[Instruction] = []

    def add(operation: str, inputs: tuple[int, ...], literal: Any) -> int:
        program.append(Instruction(operation, FLOAT, inputs, literal))
        return len(program) - 1

    rounds = min(len(rows), 8).bit_length() - 1
    height = 2**rounds
    for top in sorted({*range(0, len(rows) - height, height), len(rows) - height}):
        tile = [add("load", (), row) for row in rows[top : top + height]]
        for _ in range(rounds):
            pairs = zip(tile[: height // 2], tile[height // 2 :], strict=True)
            tile = [add("zip", pair, half) for pair in pairs for half in (0, 1)]
        for lane in range(lanes):
            vector, start = divmod(lane * height, lanes)
            add("export", (tile[vector],), (start, height, lane * len(rows) + top))
    return tuple(program)
