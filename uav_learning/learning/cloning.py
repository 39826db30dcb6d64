"""The policy nearest to a task's expert, by least squares."""

import numpy as np

from uav_learning.control.network import Array
from uav_learning.engine.blocks import NO_WEIGHTS
from uav_learning.engine.keys import Keys
from uav_learning.engine.pilots import expert_pilot
from uav_learning.engine.rollouts import Rollouts
from uav_learning.learning.space import SearchSpace
from uav_learning.tasks.task import Task

MAX_SAMPLES = 10_000


def clone_expert(task: Task, space: SearchSpace, keys: Keys) -> Array:
    """The point of `space` whose actions best match the expert's over these episodes."""
    film = Rollouts(task, expert_pilot).record(NO_WEIGHTS, keys)
    observations, actions = (
        np.stack(part, axis=-1)[film.is_live] for part in (film.observation, film.action)
    )
    finite = np.flatnonzero(np.isfinite(np.hstack([observations, actions])).all(axis=1))
    chosen = finite[np.linspace(0, len(finite) - 1, min(len(finite), MAX_SAMPLES), dtype=int)]
    observations, actions = observations[chosen], actions[chosen]

    design = space.effects(observations)
    unsaturated = np.abs(actions) < 1.0
    solution = np.linalg.lstsq(design[unsaturated].astype(float), actions[unsaturated], rcond=1e-6)
    return solution[0]
