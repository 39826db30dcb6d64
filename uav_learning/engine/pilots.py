"""Who flies a rollout."""

import numpy as np

from uav_learning.control.law import Action, Percept
from uav_learning.control.network import Shape, forward
from uav_learning.engine.rollouts import Pilot, Weight
from uav_learning.maths import UP, ZERO, clip
from uav_learning.tasks.task import Task

_saturate = np.frompyfunc(lambda value: clip(value, -1.0, 1.0), 1, 1)


def network_pilot(shape: Shape) -> Pilot:
    """A policy whose weights are the candidate."""

    def pilot(task: Task, weight: Weight, percept: Percept) -> Action:
        weights = np.array([weight(index) for index in range(shape.size)], dtype=object)
        observation = np.array(percept.observation, dtype=object)
        return tuple(forward(shape.unpack(weights), observation, _saturate))

    return pilot


def expert_pilot(task: Task, weight: Weight, percept: Percept) -> Action:
    return task.expert(percept)


def lingering_pilot(task: Task, weight: Weight, percept: Percept) -> Action:
    """The expert, aiming above its goal by the candidate's one number, in metres."""
    goal, memory = percept.goal, percept.memory._replace(integral=ZERO)
    raised = goal._replace(position_m=goal.position_m + UP * weight(0))
    return task.expert(percept._replace(goal=raised, memory=memory))


def crashing_pilot(task: Task, weight: Weight, percept: Percept) -> Action:
    """Full roll, with the least thrust."""
    extremes = {"roll": 1.0, "aileron": 1.0, "thrust": -1.0, "throttle": -1.0}
    return tuple(extremes.get(name, 0.0) for name in task.action_names)
