"""Importing this registers the six tasks with Gymnasium."""

from pathlib import Path

import gymnasium

from uav_learning.tasks.catalogue import TASKS, TaskLike


def register_task(env_id: str, task: TaskLike) -> None:
    """Register a task, such as `my_task.py:Orbit`, for `gymnasium.make` and `make_vec`."""
    if isinstance(task, str) and ".py:" in task:  # a subprocess may work in another folder
        task = str(Path(task).expanduser().absolute())
    gymnasium.register(
        env_id,
        entry_point="uav_learning.envs.single:FlightEnv",
        vector_entry_point="uav_learning.envs.vector:FlightVectorEnv",
        kwargs={"task": task},
        # The environment does both jobs itself, and each wrapper would cost as much as its step.
        order_enforce=False,
        disable_env_checker=True,
    )


for _name, _kind in TASKS.items():
    register_task(f"uav_learning/{_kind.__name__}-v0", _name)
