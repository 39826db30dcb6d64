"""The loops around compiled programs. Numba compiles each once, for every task alike.

Numba notices edits to this file alone, so all that its functions use is defined here.
"""

import contextlib
import math
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic

from uav_learning.engine.cache import DriverCache

LANES = 16  # one AVX-512 register, or two of AVX2; more would spill
ADDRESS_WORDS = 2


def driver(function: Any) -> Any:
    compiled: Any = numba.njit(nogil=True, error_model="numpy")(function)
    # Numba tries the package's folder, then the user's cache; with neither, go without.
    with contextlib.suppress(RuntimeError):
        compiled._cache = DriverCache(function)
    return compiled


@intrinsic  # type: ignore[untyped-decorator]
def run(typing_context: Any, routine: Any, block: Any, other: Any) -> Any:
    """Call a compiled program on two contiguous arrays. `routine` is its address and its table."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        start, *arrays = (
            context.make_array(kind)(context, builder, value).data
            for kind, value in zip(signature.args, arguments, strict=True)
        )
        function = ir.FunctionType(ir.VoidType(), [start.type] * 3).as_pointer()
        address = builder.load(builder.bitcast(start, function.as_pointer()))
        builder.call(address, [*arrays, builder.gep(start, [ir.IntType(32)(ADDRESS_WORDS)])])
        return context.get_dummy_value()

    return numba.types.none(routine, block, other), generate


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
    block: Any,
    errors: Any,
    first: int,
    last: int,
) -> None:
    """Fly a share of all (candidate, block) pairs to their ends.

    A result holds the tally's rows and then the RMS error over each episode's second half.
    """
    tally, tally_size, length, ending, error = rows
    for job in range(first, last):
        candidate, index = divmod(job, len(starts))
        weights, start, result = candidates[candidate], starts[index], results[candidate, index]
        for row in range(len(block)):
            for lane in range(LANES):
                block[row, lane] = start[row, lane]
        steps, flying = 0, LANES
        while flying:
            run(program, block, weights)
            flying = 0
            for lane in range(LANES):
                errors[steps, lane] = block[error, lane]
                flying += block[ending, lane] == 0
            steps += 1
        for lane in range(LANES):
            end, squares = int(block[length, lane]), np.float32(0)
            for step in range(end // 2, end):
                squares += errors[step, lane] * errors[step, lane]
            result[tally_size, lane] = math.sqrt(squares / np.float32(end - end // 2))
            for row in range(tally_size):
                result[row, lane] = block[tally + row, lane]


@driver
def there_and_back(program: Any, backward: Any, blocks: Any, weights: Any, tape: Any) -> None:
    """Fly a step fewer than the tape holds, and then run `backward` on each step, last first."""
    steps, height = len(tape) - 1, tape.shape[1]
    for index in range(len(blocks)):
        block = blocks[index]
        for step in range(steps + 1):
            for row in range(height):
                for lane in range(LANES):
                    tape[step, row, lane] = block[row, lane]
            if step < steps:
                run(program, block, weights)
        for step in range(steps - 1, -2, -1):  # it ends at -1, which puts the last rows back
            saved = tape[step]
            for row in range(height):
                for lane in range(LANES):
                    block[row, lane] = saved[row, lane]
            if step >= 0:
                run(backward, block, weights)


@driver
def step_environments(
    take: Any, program: Any, export: Any, blocks: Any, actions: Any, observations: Any
) -> None:
    """Step by the actions, if there are any. Both have a row for each block."""
    for index in range(len(blocks)):
        if len(actions):
            run(take, blocks[index], actions[index])
            run(program, blocks[index], blocks[index])
        run(export, blocks[index], observations[index])


@driver
def gather_outcomes(
    rows: Any, time_limit: int, blocks: Any, rewards: Any, flags: Any, ended: Any, endings: Any
) -> int:
    """Every reward; and for those that have just ended, their index, their ending and `flags`.

    The rows of `flags` are: ended, terminated, truncated and succeeded. It gives how many ended.
    """
    (reward_row, ending_row, succeeded_row), count = rows, 0
    for index in range(len(blocks)):
        has_ending = False
        for lane in range(LANES):
            rewards[index * LANES + lane] = blocks[index, reward_row, lane]
            has_ending |= blocks[index, ending_row, lane] != 0
        if not has_ending:
            continue
        for environment in range(index * LANES, min((index + 1) * LANES, flags.shape[1])):
            ending = blocks[index, ending_row, environment % LANES]
            if ending != 0:
                flags[0, environment] = flags[2 if ending == time_limit else 1, environment] = True
                flags[3, environment] = blocks[index, succeeded_row, environment % LANES] != 0
                ended[count], endings[count] = environment, ending
                count += 1
    return count


@driver
def restart_environments(
    program: Any, rows: Any, blocks: Any, chosen: Any, spare: Any, observations: Any
) -> None:
    """Few restart at once, so their keys are packed into a spare block and started together."""
    key_size, first_observed = rows
    for first in range(0, len(chosen), LANES):
        group = chosen[first : first + LANES]
        for slot, environment in enumerate(group):
            for row in range(key_size):
                spare[row, slot] = blocks[environment // LANES, row, environment % LANES]
        run(program, spare, spare)
        for slot, environment in enumerate(group):
            block, lane = blocks[environment // LANES], environment % LANES
            for row in range(len(spare)):
                block[row, lane] = spare[row, slot]
            for column in range(observations.shape[1]):
                observations[environment, column] = spare[first_observed + column, slot]
