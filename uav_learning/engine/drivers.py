"""The loops around compiled programs. Numba compiles these; Python never runs them."""

from typing import Any

import numpy as np

# Placeholders, which `kernels.compile_kernel` binds for each task.
program: Any = None
restart: Any = None
LANES = 0
ACTION = OBSERVATION = OBSERVATION_SIZE = REWARD = ENDING = RESTART = 0  # row numbers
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
    squares = np.empty(LANES, np.float32)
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
        for lane in range(LANES):
            length = int(block[LENGTH, lane])
            squares[lane] = 0.0
            for step in range(length // 2, length):
                squares[lane] += errors[step, lane] * errors[step, lane]
            result[TALLY_SIZE, lane] = np.sqrt(squares[lane] / (length - length // 2))
            for row in range(TALLY_SIZE):
                result[row, lane] = block[TALLY + row, lane]


def step_environments(
    blocks: Any, actions: Any, observations: Any, rewards: Any, endings: Any
) -> None:
    """Step by the actions, if there are any; then restart those whose `endings` were nonzero."""
    no_weights = rewards
    for index in range(len(blocks)):
        block, first = blocks[index], index * LANES
        count = min(LANES, len(endings) - first)
        if len(actions):
            for lane in range(count):
                for row in range(4):
                    block[ACTION + row, lane] = actions[first + lane, row]
            program(block, no_weights)
        restarts = 0
        for lane in range(count):
            block[RESTART, lane] = endings[first + lane] != 0
            restarts += endings[first + lane] != 0
        if restarts:
            restart(block, no_weights)
        for lane in range(count):
            rewards[first + lane] = block[REWARD, lane]
            endings[first + lane] = block[ENDING, lane]
        for lane in range(count):
            for row in range(OBSERVATION_SIZE):
                observations[first + lane, row] = block[OBSERVATION + row, lane]
