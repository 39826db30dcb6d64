"""Episodes that are stepped from outside, an action at a time."""

import functools
from typing import Any, NamedTuple

import numpy as np

from uav_learning.control.law import NO_ACTION, Action
from uav_learning.engine import drivers
from uav_learning.engine.blocks import LANES, NO_WEIGHTS, Blocks, Floats, aligned_zeros
from uav_learning.engine.kernels import Kernel, compile_kernel
from uav_learning.engine.keys import Key, episode_keys, traced_draws
from uav_learning.engine.program import number_rows, taking, transposing
from uav_learning.engine.rewriting import loaded_rows
from uav_learning.engine.tracing import Tracer, begin
from uav_learning.maths import is_finite, where
from uav_learning.simulation.episode import Episode, Outcome, Snapshot
from uav_learning.tasks.task import Ending, Task
from uav_learning.tracing.program import Program
from uav_learning.tracing.symbols import Graph
from uav_learning.tracing.trees import leaves, map_leaves

_BEFORE_FIRST_EPISODE = 2**32 - 1  # a restart adds one, which wraps to zero


class _Rows(NamedTuple):
    key: Key
    snapshot: Snapshot
    observation: tuple[float, ...]
    outcome: Outcome = Outcome()
    action: Action = NO_ACTION


def _step(episode: Episode, graph: Graph, rows: _Rows) -> _Rows:
    draws = traced_draws(rows.key, rows.snapshot.steps + 1.0)
    after, moment = episode.step(rows.snapshot, lambda _: rows.action, draws)
    outcome, observation = episode.judge(after, moment), episode.observe(after)
    # One NaN would poison a learner's weights for good, so a diverged episode shows zeros.
    is_sound = is_finite(sum(observation) + outcome.reward)
    return rows._replace(
        snapshot=after,
        observation=where(is_sound, observation, map_leaves(lambda _: 0.0, observation)),
        outcome=where(is_sound, outcome, Outcome(ending=Ending.DIVERGED)),
    )


def _restart(episode: Episode, graph: Graph, rows: _Rows) -> _Rows:
    key = rows.key._replace(episode=(rows.key.episode.bits() + 1).bits_as_float())
    start = begin(episode, key)
    return _Rows(key, start, episode.observe(start))


def _traced(task: Task) -> tuple[Any, Program, Program]:
    tracer = Tracer(task)
    layout = number_rows(_Rows(Key(), tracer.start()[2], (0.0,) * len(task.observation_names)))
    return layout, tracer.trace(layout, _step), tracer.trace(layout, _restart)


class _Stepper:
    _arguments: tuple[Any, ...]

    def __init__(self, task: Task, count: int, lanes: int) -> None:
        self.layout, self._step_program, self._restart_program = _traced(task)
        self.blocks = Blocks(self.layout, count, lanes)

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy is built afresh, as its views and kernels must point at its own blocks."""
        return type(self), self._arguments, self.blocks.array

    def __setstate__(self, array: Floats) -> None:
        self.blocks.array[:] = array

    def seed(self, seeds: Any, chosen: Any = True) -> None:
        """Make the next restart of each chosen environment the first episode of its seed."""
        old = np.stack(self.blocks.read(self.layout.key), axis=-1).view(np.uint32)
        new = episode_keys(seeds, _BEFORE_FIRST_EPISODE)
        self.blocks.write_keys(np.where(np.reshape(chosen, (-1, 1)), new, old))

    def snapshot(self, index: int) -> Snapshot:
        block, lane = divmod(index, self.blocks.lanes)
        column = self.blocks.array[block, :, lane].tolist()
        return map_leaves(column.__getitem__, self.layout.snapshot)


class SingleStepper(_Stepper):
    """One episode, read and written in place through `action` and `observation`."""

    def __init__(self, task: Task) -> None:
        super().__init__(task, count=1, lanes=1)
        self._arguments = (task,)
        layout, rows = self.layout, self.blocks.array.reshape(-1)
        self.action = rows[layout.action[0] : layout.action[-1] + 1]
        self.observation = rows[layout.observation[0] : layout.observation[-1] + 1]
        # A memoryview gives Python floats, several times faster than an array does.
        self.outcome = rows[layout.outcome[0] : layout.outcome[-1] + 1].data
        self.step = self._bound(self._step_program)
        self.restart = self._bound(self._restart_program)

    def _bound(self, program: Program) -> Kernel:
        kernel = compile_kernel(drivers.each_block, program, lanes=1)
        return functools.partial(kernel, self.blocks.array, NO_WEIGHTS)


class Outcomes(NamedTuple):
    observations: Floats
    rewards: Floats
    ended: Any  # this and the next three have a truth value for each environment
    terminated: Any
    truncated: Any
    succeeded: Any
    indices: Any  # of those that ended; the next call overwrites this and their `endings`
    endings: Any


class BatchStepper(_Stepper):
    """Many episodes, stepped together and restarted one by one."""

    def __init__(self, task: Task, count: int) -> None:
        super().__init__(task, count, LANES)
        self._arguments = (task, count)
        layout = self.layout
        self._spare = aligned_zeros(*self.blocks.array.shape[1:])
        self._padding = np.zeros((-count % LANES, len(NO_ACTION)), np.float32)
        self._ended, self._is_backwards = np.empty((2, count), np.intp), False
        take, export = taking(layout.action, LANES), transposing(layout.observation, LANES)
        self._observe = compile_kernel(drivers.observe_environments, export)
        step = compile_kernel(drivers.step_environments, take, self._step_program, export)
        rows = *layout.outcome[:3], int(Ending.TIME_LIMIT)
        self._step = functools.partial(step, rows)
        restart = compile_kernel(drivers.restart_environments, self._restart_program)
        unused = {*leaves(layout.snapshot.memory)} - {*loaded_rows(self._step_program)}
        started = np.array([row for row in leaves(layout) if row not in unused], np.uintp)
        self._restart = functools.partial(
            restart, (len(layout.key), started, layout.observation[0])
        )

    def observe(self) -> Floats:
        """A new array of observations."""
        room, observations = self._room()
        self._observe(self.blocks.array, room)
        return observations

    def step(self, actions: Floats) -> Outcomes:
        """An environment that had ended, and has not been restarted, has no outcome."""
        blocks, count = self.blocks.array, self.blocks.count
        if count % LANES:
            actions = np.concatenate([actions, self._padding])
        actions, (room, observations) = actions.reshape(len(blocks), -1), self._room()
        rewards, flags = np.empty((len(blocks), LANES), np.float32), np.zeros((4, count), bool)
        # Each pass starts with the blocks that the last one left in the processor's cache.
        self._is_backwards = is_backwards = not self._is_backwards
        ended = self._step(is_backwards, blocks, actions, room, rewards, flags, self._ended)
        rows = flags[0], flags[1], flags[2], flags[3]  # a microsecond quicker than unpacking
        indices, endings = self._ended[0, :ended], self._ended[1, :ended]
        return Outcomes(observations, rewards.ravel()[:count], *rows, indices, endings)

    def restart(self, chosen: Any, observations: Floats) -> None:
        """Begin the next episodes of the environments at these indices, and observe them."""
        self._restart(self.blocks.array, chosen, self._spare, observations)

    def _room(self) -> tuple[Floats, Floats]:
        """For observations: with a row for each block, and with one for each environment."""
        size = len(self.layout.observation)
        room = np.empty((len(self.blocks.array), LANES * size), np.float32)
        return room, room.reshape(-1, size)[: self.blocks.count]
