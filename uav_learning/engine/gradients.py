"""The exact slope of a loss by a policy's weights, back through a stretch of many episodes."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from uav_learning.control.law import Action, Percept
from uav_learning.engine import drivers
from uav_learning.engine.blocks import LANES, Blocks, Floats, aligned_zeros
from uav_learning.engine.kernels import Kernel, compile_kernel
from uav_learning.engine.keys import Key, traced_draws
from uav_learning.engine.program import load, number_rows
from uav_learning.engine.rollouts import Pilot
from uav_learning.engine.threads import share_out
from uav_learning.engine.tracing import Tracer
from uav_learning.maths import where
from uav_learning.simulation.episode import Episode, Snapshot
from uav_learning.tasks.task import Ending, Moment, Task
from uav_learning.tracing.derivatives import pull_back, varied_symbols
from uav_learning.tracing.symbols import FLOAT, Graph, Symbol
from uav_learning.tracing.trees import leaves
from uav_learning.tracing.weights import Weights
from uav_learning.vehicles.envelope import Envelope

# A step's costs by name, from how it ended and from the action before it was clipped.
Costs = Callable[[Episode, Moment, Ending, Action], dict[str, float]]


class Stretch(NamedTuple):
    """What each episode did over some steps. The arrays have a row or a value for each."""

    slopes: Floats  # by each weight, of its priced costs
    costs: dict[str, Floats]
    steps: Floats  # for which it was flying
    has_ended: Any


class _Rows(NamedTuple):
    key: Key  # this and the next lie as in `Rollouts`, whose starts can then be copied
    snapshot: Snapshot
    ending: Any
    steps: Any
    costs: dict[str, Any]
    observation: tuple[Any, ...]  # the last; no step reads it, so the tape leaves it out


class Gradients:
    """Flies a stretch forwards, keeping each step's rows, and then runs each step backwards.

    A block holds those rows, then their adjoints, then the slopes. The kernel's weights are the
    pilot's `size` numbers, followed by a price for each of the costs.
    """

    def __init__(
        self, task: Task, pilot: Pilot, size: int, costs: Costs, envelope: Envelope | None = None
    ) -> None:
        self._pilot, self._size, self._costs = pilot, size, costs
        self._tracer = Tracer(task, envelope)
        start, observation = self._tracer.sample_start(), (0.0,) * len(task.observation_names)
        self.layout = number_rows(_Rows(Key(), start, 0.0, 0.0, {}, observation))
        self._tracer.record(self._name_costs)
        self._height = len(leaves(self.layout))

    def empty(self, count: int) -> Blocks:
        """Room for episodes, which `restart` begins."""
        return Blocks(tuple(range(2 * self._height + self._size)), count)

    def restart(self, blocks: Blocks, chosen: Any, starts: Blocks) -> None:
        """Put the episodes of `starts`, from `Rollouts.start`, in the chosen places."""
        ending = self.layout.ending
        blocks.array[chosen // LANES, :ending, chosen % LANES] = starts.columns(0, ending)
        blocks.array[chosen // LANES, ending, chosen % LANES] = Ending.FLYING

    def observations(self, blocks: Blocks) -> Floats:
        """What each episode last observed."""
        return blocks.columns(self.layout.observation[0], self._height)

    def run(
        self,
        weights: Floats,
        prices: dict[str, float],
        blocks: Blocks,
        steps: int,
        threads: int = 0,
    ) -> Stretch:
        """Advance the episodes. The results do not depend on the number of threads."""
        layout, kernel = self.layout, self._kernel
        given = np.array([*weights, *(prices[name] for name in layout.costs)], np.float32)
        blocks.array[:, layout.steps :] = 0.0

        def fly(first: int, last: int) -> None:
            tape = aligned_zeros(steps + 1, layout.observation[0], LANES)
            kernel(blocks.array[first:last], given, tape)

        share_out(fly, len(blocks.array), threads, pieces_per_thread=1)
        slopes = blocks.columns(2 * self._height, 2 * self._height + self._size)
        costs, flown, ending = blocks.read((layout.costs, layout.steps, layout.ending))
        return Stretch(slopes, costs, flown, ending != Ending.FLYING)

    def _name_costs(self, episode: Episode, graph: Graph) -> list[Symbol]:
        costs = self._step(episode, graph, load(graph, self.layout))[2]
        self.layout = number_rows(self.layout._replace(costs=dict.fromkeys(costs, 0.0)))
        return []

    def _step(
        self, episode: Episode, graph: Graph, rows: _Rows
    ) -> tuple[Snapshot, Ending, dict[str, float], Percept]:
        decided: list[tuple[Percept, Action]] = []

        def decide(percept: Percept) -> Action:
            decided.append((percept, self._pilot(episode.task, Weights(graph), percept)))
            return decided[0][1]

        now = rows.snapshot
        after, moment = episode.step(now, decide, traced_draws(rows.key, now.steps + 1.0))
        ending, (percept, action) = episode.judge(after, moment).ending, decided[0]
        return after, ending, self._costs(episode, moment, ending, action), percept

    def _forward(self, episode: Episode, graph: Graph, rows: _Rows) -> _Rows:
        after, ending, costs, percept = self._step(episode, graph, rows)
        totals = {name: total + costs[name] for name, total in rows.costs.items()}
        counted = ending, rows.steps + 1.0, totals, percept.observation
        return _Rows(rows.key, after, *where(rows.ending == Ending.FLYING, counted, rows[2:]))

    def _backward(self, episode: Episode, graph: Graph) -> list[Symbol]:
        """Turns the adjoints of a step's results into its inputs', and adds to the slopes."""
        rows = load(graph, self.layout)
        after, _, costs, _ = self._step(episode, graph, rows)
        prices = (Weights(graph)[self._size + index] for index in range(len(costs)))
        loss = graph.symbol(sum(p * cost for p, cost in zip(prices, costs.values(), strict=True)))
        pairs = list(zip(leaves(rows.snapshot), map(graph.symbol, leaves(after)), strict=True))
        varied = varied_symbols(graph, pairs, loss)
        places = [
            (self._height + old.literal, old, new) for old, new in pairs if old.index in varied
        ]
        seeds = [(new, load(graph, row)) for row, _, new in places]
        is_live = rows.ending == Ending.FLYING
        adjoints, outers = pull_back(graph, [*seeds, (loss, where(is_live, 1.0, 0.0))], varied)
        # An episode that has ended flies on unjudged, perhaps to NaN, and must add nothing.
        effects = []
        for matrix, *factors in outers:
            live = (graph.symbol(where(is_live, each, 0.0)) for each in leaves(factors))
            slopes = matrix._replace(start=2 * self._height + matrix.start)
            effects.append(graph.node("add_outer", FLOAT, *live, literal=slopes))
        for row, old, _ in places:
            adjoint = graph.symbol(where(is_live, adjoints.get(old.index, 0.0), 0.0))
            effects.append(graph.node("store", FLOAT, adjoint, literal=row))
        return effects

    @functools.cached_property
    def _kernel(self) -> Kernel:
        programs = {
            "program": self._tracer.trace(self.layout, self._forward),
            "backward": self._tracer.record(self._backward),
        }
        return compile_kernel(drivers.there_and_back, programs, LANES)
