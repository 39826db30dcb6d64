"""An episode that can be traced, with `if` allowed in its task's methods."""

import contextlib
import functools
from collections.abc import Callable, Iterator
from typing import Any, cast

from uav_learning.engine.garbage import uncollected
from uav_learning.engine.keys import Key, traced_draws
from uav_learning.engine.program import load, number_rows, storing
from uav_learning.simulation.episode import Episode, Snapshot
from uav_learning.tasks.task import Task
from uav_learning.tasks.user_code import blaming_user_code
from uav_learning.tracing.branches import down_every_branch
from uav_learning.tracing.program import Program
from uav_learning.tracing.symbols import Graph
from uav_learning.vehicles.envelope import Envelope


class Tracer:
    """Traces functions of one task's episode. Errors in a user's task name the user's line."""

    def __init__(self, task: Task, envelope: Envelope | None = None) -> None:
        self._task, self._envelope = task, envelope

    @contextlib.contextmanager
    def tracing(self) -> Iterator[tuple[Episode, Graph]]:
        """An episode whose task's `if`s are recorded in a new graph."""
        graph = Graph()
        with uncollected(), blaming_user_code(type(self._task)):
            yield Episode(cast(Task, _Branching(self._task, graph)), self._envelope), graph

    def trace(self, layout: Any, function: Callable[[Episode, Graph, Any], Any]) -> Program:
        """The program that replaces a block's contents with `function` of them."""
        with self.tracing() as (episode, graph):
            return storing(graph, layout, function(episode, graph, load(graph, layout)))

    def start(self) -> tuple[Graph, Key, Snapshot]:
        """A start, from a key in a block's first rows. Its shape tells what rows are needed."""
        with self.tracing() as (episode, graph):
            key = load(graph, number_rows(Key()))
            return graph, key, begin(episode, key)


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
