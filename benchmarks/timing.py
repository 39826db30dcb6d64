"""The stopwatch for this package and its peers alike. It runs in their environments too."""

import contextlib
import itertools
import os
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

REPEATS = 5
WINDOW_S = 0.1


@contextlib.contextmanager
def on_cores(count: int) -> Iterator[None]:
    """Confine this thread, and the threads and processes that it starts."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(allowed)[-count:])
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


def best_seconds(work: Callable[[], object], repeats: int = REPEATS) -> float:
    """The time of one call, in the best of several windows, after a call to warm up."""

    def window() -> float:
        calls, started_s = 0, time.perf_counter()
        while (elapsed_s := time.perf_counter() - started_s) < WINDOW_S:
            work()
            calls += 1
        return elapsed_s / calls

    work()
    return min(window() for _ in range(repeats))


def random_actions(space: Any) -> Sequence[Any]:
    """Drawn beforehand, so that the generator is not timed."""
    actions = np.random.default_rng(0).uniform(space.low, space.high, (16, *space.shape))
    return list(actions.astype(np.float32))


def single_steps_per_s(env: Any) -> float:
    """The rate of `env.step` under random actions. Resets are left out."""
    actions = itertools.cycle(random_actions(env.action_space))

    def window() -> float:
        steps, elapsed_s = 0, 0.0
        while elapsed_s < WINDOW_S:
            env.reset()
            is_over, started_s = False, time.perf_counter()
            while not is_over:
                _, _, terminated, truncated, _ = env.step(next(actions))
                steps, is_over = steps + 1, terminated or truncated
            elapsed_s += time.perf_counter() - started_s
        return steps / elapsed_s

    env.reset(seed=0)
    window()
    return max(window() for _ in range(REPEATS))
