"""Whole episodes in one kernel, on every core."""

import functools
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from uav_learning.control.law import NO_ACTION, Action, Goal, Percept
from uav_learning.engine import drivers
from uav_learning.engine.blocks import LANES, NO_WEIGHTS, Blocks, Floats, aligned_zeros
from uav_learning.engine.kernels import Kernel, compile_kernel
from uav_learning.engine.keys import Key, Keys, traced_draws
from uav_learning.engine.program import number_rows, storing
from uav_learning.engine.rewriting import carrying, loaded_rows
from uav_learning.engine.threads import share_out
from uav_learning.engine.tracing import Tracer
from uav_learning.flight.oscillation import Oscillation
from uav_learning.maths import Draws, where
from uav_learning.simulation.episode import Episode, Snapshot
from uav_learning.simulation.watch import Notes, Watch
from uav_learning.tasks.contract import reward_is_not_finite
from uav_learning.tasks.task import Ending, Moment, Task
from uav_learning.tracing.symbols import Graph
from uav_learning.tracing.trees import leaves, map_leaves
from uav_learning.tracing.weights import Weights
from uav_learning.vehicles.envelope import Envelope
from uav_learning.vehicles.rigid_body import State

Pilot = Callable[[Task, Weights, Percept], Action]  # it is traced too
JOBS_PER_THREAD = 8


class Tally(NamedTuple):
    total_reward: Any = 0.0
    length: Any = 0.0
    ending: Any = 0.0
    succeeded: Any = 0.0
    final_error_m: Any = 0.0
    notes: Notes = Notes()


class Results(NamedTuple):
    """Arrays with a row for each candidate and a column for each episode."""

    total_reward: Floats
    length: Floats
    ending: Floats
    succeeded: Floats
    final_error_m: Floats
    breach: Floats  # this and the next three are the `Notes` of the `flight` profile
    peak_error_m: Floats
    heading_swing_rad: Floats
    least_heading_error_rad: Floats
    error_m: Floats  # RMS over the episode's second half


class Frame(NamedTuple):
    """One step of a recording, with an array over episodes at each leaf."""

    state: State
    goal: Goal
    observation: tuple[Any, ...]
    action: tuple[Any, ...]
    reward: Any
    reward_terms: dict[str, Any]
    is_live: Any


class _Rows(NamedTuple):
    key: Key
    snapshot: Snapshot
    oscillation: Oscillation = Oscillation()
    tally: Tally = Tally()
    error_m: float = 0.0
    frame: Any = ()


class Rollouts:
    """Flies many candidates of one pilot through the same episodes of one task."""

    def __init__(self, task: Task, pilot: Pilot, envelope: Envelope | None = None) -> None:
        self.task, self._pilot = task, pilot
        self._tracer = Tracer(task, envelope)
        graph, key, start = self._tracer.start()
        self.layout = number_rows(_Rows(key, start))
        self._start_program = storing(graph, self.layout, _Rows(key, start))
        self._height = len(leaves(self.layout))

    def start(self, keys: Keys) -> Blocks:
        blocks = Blocks(self.layout, len(keys), height=self._height)
        blocks.write_keys(keys)
        self._start_kernel(blocks.array, NO_WEIGHTS)
        return blocks

    def run(self, candidates: Floats, starts: Keys | Blocks, threads: int = 0) -> Results:
        """Fly each row of `candidates`. The results do not depend on the number of threads."""
        blocks = starts if isinstance(starts, Blocks) else self.start(starts)
        candidates = np.ascontiguousarray(np.atleast_2d(candidates), np.float32)
        results = np.empty((len(Results._fields), len(candidates), blocks.count), np.float32)
        fill, kernel, height = self._flier
        ready = aligned_zeros(len(blocks.array), height, LANES)
        ready[:, : self._height] = blocks.array
        fill(ready, NO_WEIGHTS)
        ring = 2 ** (self.task.steps // 2 + 1).bit_length()  # it reaches back half an episode

        def fly(first: int, last: int) -> None:
            squares_m2 = aligned_zeros(ring, 2 * LANES).view(np.float64)
            room = aligned_zeros(height, LANES), squares_m2, np.empty(LANES, np.intp)
            kernel(ready, candidates, results, room, first, last)

        share_out(fly, len(candidates) * len(ready), threads, JOBS_PER_THREAD)
        flown = Results(*results)
        if not np.isfinite(flown.total_reward[flown.ending != Ending.DIVERGED]).all():
            raise reward_is_not_finite(self.task)
        return flown

    def record(self, weights: Floats, starts: Keys | Blocks) -> Frame:
        """Every step of one candidate's episodes: each leaf is an array of steps by episodes.

        A frame holds what the pilot saw and did, and the reward that followed.
        """
        blocks = starts if isinstance(starts, Blocks) else self.start(starts)
        layout, kernel = self._recorder
        live = Blocks(layout, blocks.count)
        first_row = blocks.array.shape[1]
        live.array[:, :first_row] = blocks.array
        weights = np.ascontiguousarray(weights, np.float32)

        def frames() -> Iterator[Floats]:
            while (live.array[:, layout.tally.ending] == Ending.FLYING).any():
                kernel(live.array, weights)
                yield live.array[:, first_row:].copy()

        film = np.stack(list(frames())).transpose(2, 0, 1, 3)
        film = film.reshape(*film.shape[:2], -1)[:, :, : blocks.count]
        frame: Frame = map_leaves(lambda row: film[row - first_row], layout.frame)
        return frame._replace(is_live=frame.is_live != 0)

    def with_conditions(self, blocks: Blocks, values: Mapping[str, Any]) -> Blocks:
        """Overwrite fields of the drawn `Conditions`, with one value or one for each episode."""
        for name, value in values.items():
            rows = getattr(self.layout.snapshot.plant.conditions, name)
            for row, part in zip(leaves(rows), leaves(value), strict=True):
                blocks.write(row, part)
        return blocks

    def _step(self, episode: Episode, graph: Graph, rows: _Rows) -> _Rows:
        now, tally = rows.snapshot, rows.tally
        decide = functools.partial(self._pilot, episode.task, Weights(graph))
        after, moment = episode.step(now, decide, traced_draws(rows.key, now.steps + 1.0))
        reward, ending, succeeded, error_m = episode.judge(after, moment)
        notes, oscillation = tally.notes, rows.oscillation
        if self.task.profile == "flight":
            notes, oscillation = Watch(self.task).after(
                notes, oscillation, after.plant.measured, moment
            )
        is_live = tally.ending == Ending.FLYING
        counted = Tally(tally.total_reward + reward, after.steps, ending, succeeded, error_m, notes)
        frame = rows.frame and Frame(
            now.plant.judged,
            episode.view(now)[1],
            episode.observe(now),
            after.action,
            reward,
            episode.reward_terms(moment),
            is_live,
        )
        return _Rows(rows.key, after, oscillation, where(is_live, counted, tally), error_m, frame)

    @functools.cached_property
    def _start_kernel(self) -> Kernel:
        return compile_kernel(drivers.each_block, self._start_program)

    @functools.cached_property
    def _flier(self) -> tuple[Kernel, Kernel, int]:
        """What readies the starts, what flies them, and the height of their blocks."""
        layout, tally = self.layout, self.layout.tally
        fill, step, height = carrying(self._tracer.trace(layout, self._step), self._height)
        # Unsigned, as Numba would test each for counting from the end.
        counted = np.array(leaves(tally), np.uintp)
        started = np.union1d(np.array(loaded_rows(step), np.uintp), counted)
        rows = started, counted, tally.length, tally.ending, layout.error_m
        fly = functools.partial(compile_kernel(drivers.whole_episodes, step), rows)
        return compile_kernel(drivers.each_block, fill), fly, height

    @functools.cached_property
    def _recorder(self) -> tuple[_Rows, Kernel]:
        observation = (0.0,) * len(self.task.observation_names)
        state, plan = self.task.start(Draws.seeded(0))
        goal = self.task.goal(plan, state, 0.0)
        terms = Episode(self.task).reward_terms(
            Moment(state, goal, plan, NO_ACTION, NO_ACTION, 0.0)
        )
        frame = Frame(state, goal, observation, NO_ACTION, 0.0, terms, 0.0)
        layout = number_rows(self.layout._replace(frame=frame))
        program = self._tracer.trace(layout, self._step)
        return layout, compile_kernel(drivers.each_block, program)
