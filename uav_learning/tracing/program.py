"""Recorded arithmetic, as a straight line of instructions."""

from typing import Any, NamedTuple

from uav_learning.tracing.symbols import Symbol


class Instruction(NamedTuple):
    operation: str
    kind: str
    inputs: tuple[int, ...]  # earlier instructions, by their place in the program
    literal: Any


Program = tuple[Instruction, ...]


def program_of(results: list[Symbol]) -> tuple[Program, dict[int, int]]:
    """All that the results depend on, in order, and each symbol's place in it by its index."""
    found: dict[int, Symbol] = {}
    waiting = list(results)
    while waiting:
        symbol = waiting.pop()
        if symbol.index not in found:
            found[symbol.index] = symbol
            waiting.extend(symbol.inputs)
    places = {index: place for place, index in enumerate(sorted(found))}
    program = tuple(
        Instruction(s.operation, s.kind, tuple(places[i.index] for i in s.inputs), s.literal)
        for s in map(found.__getitem__, places)
    )
    return program, places
