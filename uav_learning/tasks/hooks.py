"""The arithmetic of a task's hooks, each traced by itself on symbolic inputs."""

import itertools
from typing import Any, cast

from uav_learning.maths import ZERO, Draws
from uav_learning.tasks.task import Goal, Moment, Task
from uav_learning.tracing.branches import down_every_branch
from uav_learning.tracing.symbols import FLOAT, Graph, Symbol
from uav_learning.tracing.trees import map_leaves
from uav_learning.vehicles.rigid_body import State

JUDGING_HOOKS = ("progress", "reward", "ending", "succeeded", "finishing_reward")


def trace_hooks(task: Task) -> dict[str, Any]:
    """Each hook's result, as symbols or constants, by the hook's name."""
    graph = _Outline()

    def symbols(name: str, model: Any) -> Any:
        places = itertools.count()
        return map_leaves(lambda _: graph.node(name, FLOAT, literal=next(places)), model)

    begun = down_every_branch(graph, task.start, _SymbolicDraws(graph))
    state, goal = symbols("state", State(ZERO)), symbols("goal", Goal(ZERO))
    plan, action = symbols("plan", begun[1]), (0.0,) * len(task.action_names)
    moment = symbols("moment", Moment(state, goal, (), action, action, 0.0))._replace(plan=plan)
    calls = {"goal": (plan, state, moment.time_s), "observe": (state, goal)}
    return {"start": begun} | {
        name: down_every_branch(graph, getattr(task, name), *arguments)
        for name, arguments in (calls | dict.fromkeys(JUDGING_HOOKS, (moment,))).items()
    }


class _Outline(Graph):
    """Records `exp` as `exp`, whichever series the engine would compute it by."""

    def call(self, function: str, *arguments: Any) -> Symbol:
        return self.node(function, FLOAT, *map(self.symbol, arguments))


class _SymbolicDraws(Draws):
    def __init__(self, graph: Graph) -> None:
        self._graph, self.drawn = graph, 0

    def _unit(self) -> float:
        self.drawn += 1
        return cast(float, self._graph.node("draw", FLOAT, literal=self.drawn))
