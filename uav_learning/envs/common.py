"""What the single and the vector environment share."""

from typing import Annotated, Any

import numpy as np
from gymnasium.spaces import Box

from uav_learning.control.law import CONTROL_PERIOD_S
from uav_learning.errors import InputError, unknown
from uav_learning.files.schema import Between, checked
from uav_learning.files.text import PathLike
from uav_learning.tasks.catalogue import TaskLike, find_task
from uav_learning.tasks.contract import MAX_DURATION_S
from uav_learning.tasks.task import Task
from uav_learning.vehicles.airframe import Airframe

METADATA: dict[str, Any] = {
    "render_modes": ["rgb_array"],
    "render_fps": round(1 / CONTROL_PERIOD_S),
}


def make_task(
    task: TaskLike, airframe: Airframe | PathLike | None, profile: str, steps: int | None
) -> Task:
    """`steps` replaces the task's time limit, unless it is None or Gymnasium's -1."""
    if steps in (None, -1):
        return find_task(task).make(airframe, profile)
    allowed = Between(1, round(MAX_DURATION_S / CONTROL_PERIOD_S))
    duration_s = checked("max_episode_steps", Annotated[int, allowed], steps) * CONTROL_PERIOD_S
    return find_task(task).make(airframe, profile, duration_s=duration_s)


def spaces(task: Task) -> tuple[Any, Any]:
    """The observation space and the action space."""
    largest = np.finfo(np.float32).max
    return (
        Box(-largest, largest, (len(task.observation_names),), np.float32),
        Box(-1.0, 1.0, (len(task.action_names),), np.float32),
    )


def checked_render_mode(render_mode: str | None) -> str | None:
    if render_mode is not None and render_mode not in METADATA["render_modes"]:
        raise unknown("render_mode", render_mode, METADATA["render_modes"])
    return render_mode


def wrong_shape(actions: Any, expected: tuple[int, ...] | None) -> InputError:
    return InputError(f"actions must have shape {expected}, not {np.shape(actions)}")


def check_no_options(options: dict[str, Any]) -> None:
    if options:
        raise InputError(f"reset has no option {next(iter(options))!r}")
