"""Running many calls at once, on this machine's cores or on a Dask cluster.

This file imports no NumPy, so that a new worker can set its thread counts before NumPy loads.
"""

import collections
import contextlib
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from multiprocessing.connection import Connection
from typing import Any

from uav_learning.errors import InputError

# Each call's place in the list, with what it returned or raised, in the order that they finish.
Outcomes = Generator[tuple[int, Any], None, None]
ATTEMPTS = 3
CONNECT_TIMEOUT_S = 10


def on_local_cores(calls: Sequence[Callable[[], Any]], cores: int) -> Outcomes:
    """One process a core. A call whose process dies is tried again in a new one."""
    workers, context = min(cores, len(calls)), multiprocessing.get_context("spawn")
    lifeline, held_end = context.Pipe(duplex=False)
    waiting, attempts = collections.deque(range(len(calls))), [0] * len(calls)
    running: dict[Future[Any], tuple[int, ProcessPoolExecutor]] = {}

    # A death breaks the whole pool, so each worker has a pool to itself.
    def new_pool() -> ProcessPoolExecutor:
        return ProcessPoolExecutor(1, context, _start_worker, (lifeline, cores // workers))

    def submit(index: int, pool: ProcessPoolExecutor) -> None:
        try:
            running[pool.submit(calls[index])] = index, pool
            attempts[index] += 1
        except BrokenProcessPool:
            submit(index, new_pool())

    with lifeline, held_end:
        for _ in range(workers):
            submit(waiting.popleft(), new_pool())
        while running:
            future = wait(running, return_when=FIRST_COMPLETED).done.pop()
            (index, pool), error = running.pop(future), future.exception()
            if isinstance(error, BrokenProcessPool) and attempts[index] < ATTEMPTS:
                submit(index, pool)
                continue
            if waiting:
                submit(waiting.popleft(), pool)
            else:
                pool.shutdown()
            yield index, error or future.result()


def in_order(outcomes: Outcomes) -> Iterator[Any]:
    """Each call's result as soon as those before it are known. It raises what a call raised."""
    early, following = {}, 0
    with contextlib.closing(outcomes):
        for index, outcome in outcomes:
            if isinstance(outcome, BaseException):
                raise outcome
            early[index] = outcome
            while following in early:
                yield early.pop(following)
                following += 1


def _start_worker(lifeline: Connection, threads: int) -> None:
    """A worker ends when the lifeline closes: on Ctrl-C, and even if its parent is killed."""

    def exit_when_cut() -> None:
        lifeline.poll(None)
        os._exit(1)

    threading.Thread(target=exit_when_cut, daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.environ.update(NUMBA_NUM_THREADS=str(threads), OPENBLAS_NUM_THREADS="1")
    sys.stdout = sys.stderr  # a task's prints must not end up inside `--json`


def on_cluster(calls: Sequence[Callable[[], Any]], scheduler: str) -> Outcomes:
    """Dask itself gives a lost worker's calls to another."""
    try:
        from distributed import Client, as_completed
    except ImportError:
        raise InputError("--scheduler: needs Dask: pip install 'uav_learning[cluster]'") from None
    try:
        client = Client(scheduler, timeout=CONNECT_TIMEOUT_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"--scheduler: cannot reach {scheduler}: {error}") from None
    with client:
        futures = {client.submit(call, pure=False): index for index, call in enumerate(calls)}
        for future in as_completed(futures, loop=client.loop):
            if future.cancelled():
                raise InputError(f"--scheduler: lost {scheduler}; run this again to resume")
            yield futures[future], future.exception() or future.result()
