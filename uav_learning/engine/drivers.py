"""The loops around compiled programs. Numba compiles these; Python never runs them."""

from typing import Any

import numpy as np

# Placeholders, which `kernels.compile_kernel` binds for each task.
program: Any = None
take: Any = None
export: Any = None
backward: Any = None
LANES = 0
TIME_LIMIT = 0
OBSERVATION = REWARD = ENDING = SUCCEEDED = KEY_SIZE = 0  # row numbers
TALLY = TALLY_SIZE = LENGTH = ERROR = 0


def each_block(blocks: Any, weights: Any) -> None:
    for index in range(len(blocks)):
        program(blocks[index], weights)


def whole_episodes(
    starts: Any, candidates: Any, results: Any, block: Any, errors: Any, first: int, last: int
) -> None:
    """Fly a share of all (candidate, block) pairs to their ends.

    A result holds the tally's rows and then the RMS error over each episode's second half.
    """
    for job in range(first, last):
        candidate, index = divmod(job, len(starts))
        weights, start, result = candidates[candidate], starts[index], results[candidate, index]
        for row in range(len(block)):
            for lane in range(LANES):
                block[row, lane] = start[row, lane]
        steps, flying = 0, LANES
        while flying:
            program(block, weights)
            flying = 0
            for lane in range(LANES):
                errors[steps, lane] = block[ERROR, lane]
                flying += block[ENDING, lane] == 0
            steps += 1
        lengths = block[LENGTH]
        halves = np.floor(lengths / np.float32(2))
        squares = np.zeros(LANES, np.float32)
        for step in range(int(halves.min()), steps):
            for lane in range(LANES):
                is_late = (halves[lane] <= np.float32(step)) & (np.float32(step) < lengths[lane])
                squares[lane] += errors[step, lane] ** 2 if is_late else np.float32(0)
        for lane in range(LANES):
            result[TALLY_SIZE, lane] = np.sqrt(squares[lane] / (lengths[lane] - halves[lane]))
            for row in range(TALLY_SIZE):
                result[row, lane] = block[TALLY + row, lane]


def there_and_back(blocks: Any, weights: Any, tape: Any) -> None:
    """Fly a step fewer than the tape holds, and then run `backward` on each step, last first."""
    steps, height = len(tape) - 1, tape.shape[1]
    for index in range(len(blocks)):
        block = blocks[index]
        for step in range(steps + 1):
            for row in range(height):
                for lane in range(LANES):
                    tape[step, row, lane] = block[row, lane]
            if step < steps:
                program(block, weights)
        for step in range(steps - 1, -2, -1):  # it ends at -1, which puts the last rows back
            saved = tape[step]
            for row in range(height):
                for lane in range(LANES):
                    block[row, lane] = saved[row, lane]
            if step >= 0:
                backward(block, weights)


def step_environments(blocks: Any, actions: Any, observations: Any) -> None:
    """Step by the actions, if there are any. Both have a row for each block."""
    for index in range(len(blocks)):
        if len(actions):
            take(blocks[index], actions[index])
            program(blocks[index], blocks[index])
        export(blocks[index], observations[index])


def gather_outcomes(blocks: Any, rewards: Any, flags: Any, ended: Any, endings: Any) -> int:
    """Every reward; and for those that have just ended, their index, their ending and `flags`.

    The rows of `flags` are: ended, terminated, truncated and succeeded. It gives how many ended.
    """
    count = 0
    for index in range(len(blocks)):
        has_ending = False
        for lane in range(LANES):
            rewards[index * LANES + lane] = blocks[index, REWARD, lane]
            has_ending |= blocks[index, ENDING, lane] != 0
        if not has_ending:
            continue
        for environment in range(index * LANES, min((index + 1) * LANES, flags.shape[1])):
            ending = blocks[index, ENDING, environment % LANES]
            if ending != 0:
                flags[0, environment] = flags[2 if ending == TIME_LIMIT else 1, environment] = True
                flags[3, environment] = blocks[index, SUCCEEDED, environment % LANES] != 0
                ended[count], endings[count] = environment, ending
                count += 1
    return count


def restart_environments(blocks: Any, chosen: Any, spare: Any, observations: Any) -> None:
    """Few restart at once, so their keys are packed into a spare block and started together."""
    for first in range(0, len(chosen), LANES):
        group = chosen[first : first + LANES]
        for slot, environment in enumerate(group):
            for row in range(KEY_SIZE):
                spare[row, slot] = blocks[environment // LANES, row, environment % LANES]
        program(spare, spare)
        for slot, environment in enumerate(group):
            block, lane = blocks[environment // LANES], environment % LANES
            for row in range(len(spare)):
                block[row, lane] = spare[row, slot]
            for column in range(observations.shape[1]):
                observations[environment, column] = spare[OBSERVATION + column, slot]
