"""Sharing a kernel's jobs among the cores."""

import functools
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np


def share_out(
    work: Callable[[int, int], None], jobs: int, threads: int, pieces_per_thread: int
) -> None:
    """Call `work(first, last)` on ranges that cover all the jobs. Zero threads is one a core."""
    threads = threads or numba.config.NUMBA_NUM_THREADS
    if min(threads, jobs) == 1:
        work(0, jobs)
        return
    cuts = np.linspace(0, jobs, min(jobs, threads * pieces_per_thread) + 1, dtype=int)
    list(_pool(threads, os.getpid()).map(work, cuts[:-1].tolist(), cuts[1:].tolist()))


@functools.cache
def _pool(threads: int, process: int) -> ThreadPoolExecutor:
    """Kept, as starting threads takes as long as a short job. A forked process needs its own."""
    return ThreadPoolExecutor(threads)
