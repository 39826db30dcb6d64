"""Who flies a rollout."""

from collections.abc import Callable

import numpy as np

from uav_learning.engine.rollouts import Pilot
from uav_learning.flight.network import Shape, forward
from uav_learning.maths import UP, ZERO, clip
from uav_learning.simulation.episode import Episode, Snapshot
from uav_learning.tasks.task import Action

_saturate = np.frompyfunc(lambda value: clip(value, -1.0, 1.0), 1, 1)


def network_pilot(shape: Shape) -> Pilot:
    """A policy whose weights are the candidate."""

    def pilot(episode: Episode, now: Snapshot, weight: Callable[[int], float]) -> Action:
        weights = np.array([weight(index) for index in range(shape.size)], dtype=object)
        observation = np.array(episode.observe(now), dtype=object)
        return tuple(forward(shape.unpack(weights), observation, _saturate))

    return pilot


def expert_pilot(episode: Episode, now: Snapshot, weight: Callable[[int], float]) -> Action:
    return episode.expert(now)


def lingering_pilot(episode: Episode, now: Snapshot, weight: Callable[[int], float]) -> Action:
    """The expert, aiming above its goal by the candidate's one number, in metres."""
    state, goal = episode.view(now)
    raised = goal._replace(position_m=goal.position_m + UP * weight(0))
    return episode.task.expert(state, raised, now.memory._replace(integral=ZERO))


def crashing_pilot(episode: Episode, now: Snapshot, weight: Callable[[int], float]) -> Action:
    """Full roll, with the least thrust."""
    extremes = {"roll": 1.0, "aileron": 1.0, "thrust": -1.0, "throttle": -1.0}
    return tuple(extremes.get(name, 0.0) for name in episode.task.action_names)
