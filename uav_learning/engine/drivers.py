"""The loops around compiled programs. Numba compiles each once, for every task alike.

Numba notices edits to this file alone, so all that its functions use is defined here.
"""

import contextlib
import math
from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic

from uav_learning.engine.cache import DriverCache

LANES = 16  # one AVX-512 register, or two of AVX2; more would spill
ADDRESS_WORDS = 2
NO_EPISODE = -1
_WORD = ir.IntType(32)


def driver(function: Any) -> Any:
    """A driver allocates nothing, so it goes without counting references to its arrays."""
    compiled: Any = numba.njit(nogil=True, error_model="numpy", _nrt=False)(function)
    # Numba tries the package's folder, then the user's cache; with neither, go without.
    with contextlib.suppress(RuntimeError):
        compiled._cache = DriverCache(function)
    return compiled


def _inlined(emit: Callable[..., Any]) -> Any:
    """A function of contiguous arrays for drivers to call. `emit` is given their addresses."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        arrays = zip(signature.args[0], cgutils.unpack_tuple(builder, arguments[0]), strict=True)
        data = (context.make_array(kind)(context, builder, value).data for kind, value in arrays)
        return emit(builder, *data) or _WORD(0)

    def typed(typing_context: Any, *arrays: Any) -> Any:
        return numba.int32(numba.types.StarArgTuple.from_types(arrays)), generate

    return intrinsic(typed)


def _lanes(builder: Any, row: Any) -> Any:
    """The address of a row, as that of one vector. Numba's loops would take a lane at a time."""
    return builder.bitcast(row, ir.VectorType(row.type.pointee, LANES).as_pointer())


@_inlined
def run(builder: Any, routine: Any, block: Any, other: Any) -> None:
    """Call a compiled program. `routine` holds its address, and then its table."""
    function = ir.FunctionType(ir.VoidType(), [routine.type] * 3).as_pointer()
    address = builder.load(builder.bitcast(routine, function.as_pointer()))
    builder.call(address, [block, other, builder.gep(routine, [_WORD(ADDRESS_WORDS)])])


@_inlined
def copy_row(builder: Any, target: Any, row: Any) -> None:
    builder.store(builder.load(_lanes(builder, row), align=4), _lanes(builder, target), align=4)


@_inlined
def add_squares(builder: Any, target: Any, totals: Any, row: Any) -> None:
    before = builder.load(_lanes(builder, totals), align=4)
    values = builder.fpext(builder.load(_lanes(builder, row), align=4), before.type)
    after = builder.fadd(before, builder.fmul(values, values))
    builder.store(after, _lanes(builder, target), align=4)


@_inlined
def nonzero_bits(builder: Any, row: Any) -> Any:
    """A bit for each lane."""
    values = builder.load(_lanes(builder, row), align=4)
    truths = builder.fcmp_unordered("!=", values, values.type(None))
    return builder.zext(builder.bitcast(truths, ir.IntType(LANES)), _WORD)


@driver
def each_block(program: Any, blocks: Any, weights: Any) -> None:
    for index in range(len(blocks)):
        run(program, blocks[index], weights)


@driver
def whole_episodes(
    program: Any,
    rows: Any,
    starts: Any,
    candidates: Any,
    results: Any,
    room: Any,
    first: int,
    last: int,
) -> None:
    """Fly a share of all (candidate, block) pairs. When an episode ends, the next takes its lane.

    `results` holds the tally's rows, and then the RMS error over each episode's second half.
    """
    started, tally, length, ending, error = rows
    block, squares, episodes = room  # `squares` is a ring of the running totals of squared error
    ring = len(squares) - 1
    for candidate in range(first // len(starts), (last - 1) // len(starts) + 1):
        weights, step = candidates[candidate], 0
        waiting = max(first - candidate * len(starts), 0) * LANES
        end = min((last - candidate * len(starts)) * LANES, results.shape[2])
        for lane in range(LANES):
            block[ending, lane], episodes[lane] = 1.0, NO_EPISODE
        while True:
            left = nonzero_bits(block[ending])
            while left:
                lane = trailing_zeros(left)
                column, left = block[:, lane], left & left - 1
                if episodes[lane] != NO_EPISODE:
                    result = results[:, candidate, episodes[lane]]
                    for field, row in enumerate(tally):
                        result[field] = column[row]
                    late = (int(column[length]) + 1) // 2
                    total = squares[step & ring, lane] - squares[(step - late) & ring, lane]
                    result[-1], episodes[lane] = math.sqrt(total / late), NO_EPISODE
                if waiting < end:
                    start = starts[waiting // LANES, :, waiting % LANES]
                    for row in started:
                        column[row] = start[row]
                    episodes[lane], squares[step & ring, lane] = waiting, 0.0
                    waiting += 1
            idle = nonzero_bits(block[ending])
            if idle == 2**LANES - 1:
                break
            while nonzero_bits(block[ending]) == idle:
                run(program, block, weights)
                add_squares(squares[(step + 1) & ring], squares[step & ring], block[error])
                step += 1


@driver
def there_and_back(program: Any, backward: Any, blocks: Any, weights: Any, tape: Any) -> None:
    """Fly a step fewer than the tape holds, and then run `backward` on each step, last first."""
    steps, height = len(tape) - 1, tape.shape[1]
    for index in range(len(blocks)):
        block = blocks[index]
        for step in range(steps + 1):
            for row in range(height):
                copy_row(tape[step, row], block[row])
            if step < steps:
                run(program, block, weights)
        for step in range(steps - 1, -2, -1):  # it ends at -1, which puts the last rows back
            saved = tape[step]
            for row in range(height):
                copy_row(block[row], saved[row])
            if step >= 0:
                run(backward, block, weights)


@driver
def observe_environments(export: Any, blocks: Any, observations: Any) -> None:
    for index in range(len(blocks)):
        run(export, blocks[index], observations[index])


@driver
def step_environments(
    take: Any,
    program: Any,
    export: Any,
    rows: Any,
    is_backwards: bool,
    blocks: Any,
    actions: Any,
    observations: Any,
    rewards: Any,
    flags: Any,
    ended: Any,
) -> int:
    """Step each block by its row of `actions`, and give how many episodes have just ended.

    `ended` gets their indices and their endings. The rows of `flags` are: ended, terminated,
    truncated and succeeded. An episode that had ended before the step has no outcome.
    """
    (reward, ending, succeeded, time_limit), count = rows, 0
    for turn in range(len(blocks)):
        index = len(blocks) - 1 - turn if is_backwards else turn
        block = blocks[index]
        were_over = nonzero_bits(block[ending])
        run(take, block, actions[index])
        run(program, block, block)
        run(export, block, observations[index])
        copy_row(rewards[index], block[reward])
        left = were_over | nonzero_bits(block[ending])
        while left:
            lane = trailing_zeros(left)
            place, code, left = index * LANES + lane, block[ending, lane], left & left - 1
            if were_over >> lane & 1:
                rewards[index, lane] = 0.0
            elif place < flags.shape[1]:
                flags[0, place] = flags[2 if code == time_limit else 1, place] = True
                flags[3, place] = block[succeeded, lane] != 0
                ended[0, count], ended[1, count] = place, code
                count += 1
    return count


@driver
def restart_environments(
    program: Any, rows: Any, blocks: Any, chosen: Any, spare: Any, observations: Any
) -> None:
    """Few restart at once, so their keys are packed into a spare block and started together."""
    key_size, started, first_observed = rows
    for first in range(0, len(chosen), LANES):
        group = chosen[first : first + LANES]
        for slot, environment in enumerate(group):
            column = blocks[environment // LANES, :, environment % LANES]
            for row in range(key_size):
                spare[row, slot] = column[row]
        run(program, spare, spare)
        for slot, environment in enumerate(group):
            column, start = blocks[environment // LANES, :, environment % LANES], spare[:, slot]
            for row in started:
                column[row] = start[row]
            observation, observed = observations[environment], start[first_observed:]
            for row in range(len(observation)):
                observation[row] = observed[row]
