"""Who flies a rollout."""

from typing import Any

from uav_learning.control.law import Action, Percept
from uav_learning.control.network import ACTIVATIONS, Place, Shape
from uav_learning.engine.rollouts import Pilot
from uav_learning.maths import UP, ZERO
from uav_learning.tasks.task import Task
from uav_learning.tracing.weights import Matrix, Weights


def network_pilot(shape: Shape) -> Pilot:
    """A policy whose weights are the candidate. Its action is clipped by the law."""

    def pilot(task: Task, weights: Weights, percept: Percept) -> Action:
        def sums(place: Place, inputs: Any) -> Any:
            matrix = Matrix(place.start, place.outputs, place.inputs + 1)
            return weights.times(matrix, [*inputs, 1.0])

        *hidden, output = shape.places
        values = percept.observation
        for place in hidden:
            values = tuple(map(ACTIVATIONS[place.activation].of_number, sums(place, values)))
        return tuple(sums(output, percept.observation + values if hidden else values))

    return pilot


def expert_pilot(task: Task, weights: Weights, percept: Percept) -> Action:
    return task.expert(percept)


def lingering_pilot(task: Task, weights: Weights, percept: Percept) -> Action:
    """The expert, aiming above its goal by the candidate's one number, in metres."""
    goal, memory = percept.goal, percept.memory._replace(integral=ZERO)
    raised = goal._replace(position_m=goal.position_m + UP * weights[0])
    return task.expert(percept._replace(goal=raised, memory=memory))


def crashing_pilot(task: Task, weights: Weights, percept: Percept) -> Action:
    """Full roll, with the least thrust."""
    extremes = {"roll": 1.0, "aileron": 1.0, "thrust": -1.0, "throttle": -1.0}
    return tuple(extremes.get(name, 0.0) for name in task.action_names)
