"""Who flies a rollout."""

from collections.abc import Callable

import numpy as np

from uav_learning.engine.rollouts import Pilot
from uav_learning.flight.network import Shape, forward
from uav_learning.maths import clip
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
