"""An episode that can be traced, with `if` allowed in its task's methods."""

import functools
from collections.abc import Callable
from typing import Any, cast

from uav_learning.engine.keys import Key, traced_draws
from uav_learning.engine.program import Program, load, number_rows, trace
from uav_learning.simulation.episode import Episode, Snapshot
from uav_learning.tasks.task import Task
from uav_learning.tasks.user_code import blaming_user_code
from uav_learning.tracing.branches import down_every_branch
from uav_learning.tracing.program import program_of
from uav_learning.tracing.symbols import Graph, Symbol
from uav_learning.vehicles.envelope import Envelope


class Tracer:
    """Traces functions of one task's episode. Errors in a user's task name the user's line."""

    def __init__(self, task: Task, envelope: Envelope | None = None) -> None:
        self._task, self._envelope = task, envelope

    def trace(self, layout: Any, function: Callable[[Episode, Graph, Any], Any]) -> Program:
        with blaming_user_code(type(self._task)):
            return trace(layout, lambda graph, rows: function(self._episode(graph), graph, rows))

    def record(self, effects: Callable[[Episode, Graph], list[Symbol]]) -> Program:
        """The program of a function that makes its own loads and stores."""
        graph = Graph()
        with blaming_user_code(type(self._task)):
            return program_of(effects(self._episode(graph), graph))[0]

    def sample_start(self) -> Snapshot:
        """A traced start, whose shape tells what rows an episode needs."""
        graph = Graph()
        with blaming_user_code(type(self._task)):
            return begin(self._episode(graph), load(graph, number_rows(Key())))

    def _episode(self, graph: Graph) -> Episode:
        return Episode(cast(Task, _Branching(self._task, graph)), self._envelope)


def begin(episode: Episode, key: Key) -> Snapshot:
    return episode.start(traced_draws(key, 0.0))


class _Branching:
    """A task whose methods are run down every branch."""

    def __init__(self, task: Task, graph: Graph) -> None:
        self._task, self._graph = task, graph

    def __getattr__(self, name: str) -> Any:
        attribute = getattr(self._task, name)
        if not callable(attribute):
            return attribute
        return functools.partial(down_every_branch, self._graph, attribute)
