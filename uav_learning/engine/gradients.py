"""The exact slope of a loss by a policy's weights, back through a stretch of many episodes."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from uav_learning.control.law import Action, Percept
from uav_learning.engine import drivers
from uav_learning.engine.blocks import LANES, Blocks, Floats, aligned_zeros
from uav_learning.engine.kernels import compile_kernel
from uav_learning.engine.keys import Key, traced_draws
from uav_learning.engine.program import load, number_rows, storing
from uav_learning.engine.rollouts import Pilot
from uav_learning.engine.threads import share_out
from uav_learning.engine.tracing import Tracer
from uav_learning.maths import where
from uav_learning.simulation.episode import Episode, Snapshot
from uav_learning.tasks.task import Ending, Moment, Task
from uav_learning.tracing.derivatives import pull_back, varied_symbols
from uav_learning.tracing.program import program_of
from uav_learning.tracing.symbols import FLOAT, Graph, Symbol
from uav_learning.tracing.trees import leaves
from uav_learning.tracing.weights import Weights
from uav_learning.vehicles.envelope import Envelope


class Objective(NamedTuple):
    """A step's costs by name. They may remember a tuple of numbers from one step to the next."""

    first_memory: Any
    # From the memory, the moment, its ending, and the action before it was clipped.
    costs: Callable[[Episode, Any, Moment, Ending, Action], tuple[Any, dict[str, float]]]


class Stretch(NamedTuple):
    """What each episode did over some steps. The arrays have a row or a value for each."""

    slopes: Floats  # by each weight, of its priced costs
    costs: dict[str, Floats]
    steps: Floats  # for which it was flying
    has_ended: Any


class _Rows(NamedTuple):
    key: Key  # this and the next lie as in `Rollouts`, whose starts can then be copied
    snapshot: Snapshot
    memory: Any
    ending: Any
    steps: Any
    costs: dict[str, Any]
    observation: tuple[Any, ...]  # the last; no step reads it, so the tape leaves it out


class Gradients:
    """Flies a stretch forwards, keeping each step's rows, and then runs each step backwards.

    A block holds those rows, then their adjoints, then the slopes by the pilot's `size` weights.
    The adjoint of a cost is its price.
    """

    def __init__(
        self,
        task: Task,
        pilot: Pilot,
        size: int,
        objective: Objective,
        envelope: Envelope | None = None,
    ) -> None:
        self._pilot, self._size, self._objective = pilot, size, objective
        tracer = Tracer(task, envelope)
        carried = number_rows(
            _Rows(Key(), tracer.start()[2], objective.first_memory, 0.0, 0.0, {}, ())
        )
        with tracer.tracing() as (episode, graph):
            step = self._step(episode, graph, load(graph, carried))
        self.layout = number_rows(carried._replace(costs=step.costs, observation=step.observation))
        self._height = len(leaves(self.layout))
        rows = load(graph, self.layout)
        forward = storing(graph, self.layout, _counted(rows, step))
        backward = program_of(self._backward(graph, rows, step))[0]
        self._kernel = compile_kernel(drivers.there_and_back, forward, backward)
        self._fresh = np.array(leaves((objective.first_memory, Ending.FLYING)), np.float32)

    def empty(self, count: int) -> Blocks:
        """Room for episodes, which `restart` begins."""
        return Blocks(self.layout, count, height=2 * self._height + self._size)

    def restart(self, blocks: Blocks, chosen: Any, starts: Blocks) -> None:
        """Put the episodes of `starts`, from `Rollouts.start`, in the chosen places."""
        copied = starts.columns(0, self.layout.steps - len(self._fresh))
        rows = np.hstack([copied, np.tile(self._fresh, (len(chosen), 1))])
        blocks.array[chosen // LANES, : self.layout.steps, chosen % LANES] = rows

    def observations(self, blocks: Blocks) -> Floats:
        """What each episode last observed."""
        return blocks.columns(self.layout.observation[0], self._height)

    def run(
        self,
        weights: Floats,
        prices: Mapping[str, Any],
        blocks: Blocks,
        steps: int,
        threads: int = 0,
    ) -> Stretch:
        """Advance the episodes. A price is one number, one for each episode, or left out for zero.

        The results do not depend on the number of threads.
        """
        layout, kernel = self.layout, self._kernel
        given = np.ascontiguousarray(weights, np.float32)
        blocks.array[:, layout.steps :] = 0.0
        for name, row in layout.costs.items():
            blocks.write(self._height + row, prices.get(name, 0.0))

        def fly(first: int, last: int) -> None:
            tape = aligned_zeros(steps + 1, layout.observation[0], LANES)
            kernel(blocks.array[first:last], given, tape)

        share_out(fly, len(blocks.array), threads, pieces_per_thread=1)
        slopes = blocks.columns(2 * self._height, 2 * self._height + self._size)
        costs, flown, ending = blocks.read((layout.costs, layout.steps, layout.ending))
        return Stretch(slopes, costs, flown, ending != Ending.FLYING)

    def _step(self, episode: Episode, graph: Graph, rows: _Rows) -> _Rows:
        """The rows of one step alone."""
        decided: list[tuple[Percept, Action]] = []

        def decide(percept: Percept) -> Action:
            decided.append((percept, self._pilot(episode.task, Weights(graph), percept)))
            return decided[0][1]

        now = rows.snapshot
        after, moment = episode.step(now, decide, traced_draws(rows.key, now.steps + 1.0))
        ending, (percept, action) = episode.judge(after, moment).ending, decided[0]
        memory, costs = self._objective.costs(episode, rows.memory, moment, ending, action)
        return _Rows(rows.key, after, memory, ending, 1.0, costs, percept.observation)

    def _backward(self, graph: Graph, rows: _Rows, step: _Rows) -> list[Symbol]:
        """Turns the adjoints of a step's results into its inputs', and adds to the slopes."""
        prices = {name: load(graph, self._height + row) for name, row in self.layout.costs.items()}
        loss = graph.symbol(sum(prices[name] * cost for name, cost in step.costs.items()))
        before, after = (leaves((each.snapshot, each.memory)) for each in (rows, step))
        pairs = list(zip(before, map(graph.symbol, after), strict=True))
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


def _counted(rows: _Rows, step: _Rows) -> _Rows:
    """The rows after a step, which counts only if the episode was still flying."""
    totals = {name: total + step.costs[name] for name, total in rows.costs.items()}
    counted = step.ending, rows.steps + step.steps, totals, step.observation
    kept = where(rows.ending == Ending.FLYING, counted, rows[3:])
    return _Rows(step.key, step.snapshot, step.memory, *kept)
