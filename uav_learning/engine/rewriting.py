"""Rewriting a program so that it does the same with less work."""

import collections
import math
from collections.abc import Iterable

from uav_learning.engine.garbage import uncollected
from uav_learning.tracing.program import Instruction, Program
from uav_learning.tracing.symbols import FLOAT

_FETCHES = ("load", "weight", "element")
# A rough model of a processor. Work moved further up than the reach would only be spilled.
_STARTS_PER_CYCLE, _REACH_CYCLES = 4, 110
_CYCLES = {"div": 11, "sqrt": 16, "dense": 25, "element": 0}


def interleaved(program: Program) -> Program:
    """Independent work moved up into the waits of long chains, which a processor cannot see past.

    Each instruction takes the first cycle that has room once its inputs are ready.
    """
    started, ready, latest = list[float](), list[int](), 0
    busy = collections.Counter[int]()
    for operation, _, inputs, _ in program:
        if not inputs or operation == "store":  # these are for `scheduled` to place
            started.append(math.inf if inputs else -1)
            ready.append(0)
            continue
        cycle = max(latest - _REACH_CYCLES, *map(ready.__getitem__, inputs))
        while busy[cycle] == _STARTS_PER_CYCLE:
            cycle += 1
        busy[cycle] += 1
        started.append(cycle)
        ready.append(cycle + _CYCLES.get(operation, 2))
        latest = max(latest, cycle)
    return _picked(program, sorted(range(len(program)), key=started.__getitem__))


def scheduled(program: Program) -> Program:
    """Each value fetched just before its first use, and stored as soon as it is known.

    A trace loads every row first and stores every row last, which no registers could hold.
    """
    loads, stores = _loads(program), dict[int, list[int]]()
    for place, instruction in enumerate(program):
        if instruction.operation == "store":
            stores.setdefault(instruction.inputs[0], []).append(place)
    order: dict[int, None] = {}

    def add(place: int) -> None:
        operation, _, inputs, literal = program[place]
        for each in inputs:
            if each not in order:
                add(each)
        if operation == "store" and literal in loads:
            order.setdefault(loads[literal])  # before the row is overwritten
        order.setdefault(place)

    for place, instruction in enumerate(program):
        if instruction.operation not in _FETCHES:
            add(place)
            for store in stores.get(place, ()):
                add(store)
    return _picked(program, order)


@uncollected()
def carrying(step: Program, first_row: int) -> tuple[Program, Program, int]:
    """A step that is repeated, without the work that the step before it has done already.

    Such values, as a motor's decay or the goal at the step's start, lie in new rows from
    `first_row` on. It gives the program that first fills those, the shorter step, and the height.
    """
    later = _one_step_later(step)
    shorter, fills, needed = list(step), list[Instruction](), set[int]()
    waiting = [place for place, each in enumerate(step) if each.operation == "store"]
    while waiting:
        if (place := waiting.pop()) in needed:
            continue
        needed.add(place)
        if place in later and shorter[place].inputs and shorter[place].kind == FLOAT:
            row = first_row + len(fills)
            fills.append(Instruction("store", FLOAT, (place,), row))
            shorter[place] = Instruction("load", FLOAT, (), row)
            if later[place] != place:
                waiting.append(len(shorter))
                shorter.append(Instruction("store", FLOAT, (later[place],), row))
        waiting += shorter[place].inputs
    filling = (*step, *fills)
    filled = set(range(len(step), len(filling)))
    for place in reversed(range(len(filling))):
        if place in filled:
            filled.update(filling[place].inputs)
    height = first_row + len(fills)
    return _picked(filling, sorted(filled)), _picked(tuple(shorter), sorted(needed)), height


def loaded_rows(program: Program) -> list[int]:
    return list(_loads(program))


def _one_step_later(step: Program) -> dict[int, int]:
    """For each value of the next step that this step computes too, the place where it does."""
    stored = {each.literal: each.inputs[0] for each in step if each.operation == "store"}
    places = {each: place for place, each in enumerate(step)}
    later: dict[int, int] = {}
    for place, (operation, kind, inputs, literal) in enumerate(step):
        if operation == "load":
            later[place] = stored.get(literal, place)
        elif operation == "constant":
            later[place] = place
        elif operation not in ("store", "weight", "dense") and all(i in later for i in inputs):
            twin = Instruction(operation, kind, tuple(later[i] for i in inputs), literal)
            if twin in places:
                later[place] = places[twin]
    return later


def _loads(program: Program) -> dict[int, int]:
    """The place at which each row is loaded."""
    return {each.literal: place for place, each in enumerate(program) if each.operation == "load"}


def _picked(program: Program, order: Iterable[int]) -> Program:
    """The instructions at these places, with their inputs numbered anew."""
    new = {place: index for index, place in enumerate(order)}
    return tuple(
        Instruction(operation, kind, tuple(map(new.__getitem__, inputs)), literal)
        for operation, kind, inputs, literal in map(program.__getitem__, new)
    )
