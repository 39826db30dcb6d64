"""Whole flights as named arrays, for plots and papers."""

from collections.abc import Iterator
from typing import Annotated, Any

import numpy as np

from uav_learning.control.law import CONTROL_PERIOD_S
from uav_learning.control.network import Array
from uav_learning.engine.keys import episode_keys
from uav_learning.engine.pilots import network_pilot
from uav_learning.engine.rollouts import Frame, Rollouts
from uav_learning.errors import InputError
from uav_learning.files.schema import Between, Seed, checked
from uav_learning.flight.policy import Policy, require_policy
from uav_learning.maths import Quaternion, Vec3
from uav_learning.settings import MAX_EPISODES
from uav_learning.tasks.task import Ending

MAX_STEPS = 10_000_000  # of all episodes together, which is about 3 GB
BATCH_STEPS = 100_000


def record(policy: Policy, episodes: int = 100, seed: int = 1) -> dict[str, Array]:
    """Fly the episodes that `evaluate` does, and return every step of them.

    Args:
        policy: From `train`, `load_policy` or `import_policy`.
        episodes: How many to fly. Together they may have ten million steps.
        seed: Chooses the episodes, which are the same for every policy of a task and airframe.

    Returns:
        Arrays by name, which `numpy.savez(path, **arrays)` saves. Most are indexed by episode,
        step and axis, and are NaN once their episode has ended. A step holds the true state and
        the goal at `time_s`, what the policy saw and did, and the reward that followed.
    """
    require_policy(policy, "record")
    episodes = checked("episodes", Annotated[int, Between(1, MAX_EPISODES)], episodes)
    keys = episode_keys(checked("seed", Seed, seed), np.arange(episodes))
    task = policy.make_task()
    if episodes * task.steps > MAX_STEPS:
        most = MAX_STEPS // task.steps
        raise InputError(f"episodes: at most {most:,} of this task fit; use a seed for each part")

    rollouts = Rollouts(task, network_pilot(policy.shape))
    results = rollouts.run(policy.weights, keys)
    arrays: dict[str, Array] = {}
    batch = max(BATCH_STEPS // task.steps, 16)
    for first in range(0, episodes, batch):
        film = rollouts.record(policy.weights, keys[first : first + batch])
        for name, values in _named_steps(film):
            if name not in arrays:
                shape = episodes, task.steps, *values.shape[2:]
                arrays[name] = np.full(shape, np.nan, np.float32)
            values[~film.is_live] = np.nan
            arrays[name][first : first + batch, : len(values)] = values.swapaxes(0, 1)
    return arrays | {
        "time_s": np.arange(task.steps) * CONTROL_PERIOD_S,
        "observation_names": np.array(policy.observation),
        "action_names": np.array(policy.actions),
        "length": results.length[0].astype(int),
        "termination_reason": np.array([Ending(code).reason for code in results.ending[0]]),
        "is_success": results.succeeded[0] != 0,
    }


def named_arrays(tree: Any, name: str = "") -> Iterator[tuple[str, Array]]:
    """The fields of nested tuples by their joined names, with a vector's parts on the last axis."""
    if isinstance(tree, Vec3 | Quaternion):
        yield name, np.stack(tree, axis=-1)
    elif isinstance(tree, tuple | dict):
        keys = getattr(tree, "_fields", range(len(tree)))
        for key, part in tree.items() if isinstance(tree, dict) else zip(keys, tree, strict=True):
            yield from named_arrays(part, f"{name}_{key}" if name else str(key))
    else:
        yield name, np.asarray(tree)


def _named_steps(film: Frame) -> Iterator[tuple[str, Array]]:
    yield from named_arrays(film.state)
    yield from named_arrays(film.goal, "goal")
    yield "observation", np.stack(film.observation, axis=-1)
    yield "action", np.stack(film.action, axis=-1)
    yield "reward", film.reward
    yield from named_arrays(film.reward_terms, "reward")
