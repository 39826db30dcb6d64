"""One Gymnasium environment."""

import inspect
from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded

from uav_learning.analysis.recording import named_arrays
from uav_learning.engine.blocks import Floats
from uav_learning.engine.stepping import SingleStepper
from uav_learning.envs import common
from uav_learning.envs.rendering import Camera
from uav_learning.files.text import PathLike
from uav_learning.simulation.episode import Episode
from uav_learning.tasks.catalogue import TaskLike
from uav_learning.tasks.task import Ending
from uav_learning.vehicles.airframe import Airframe


class FlightEnv(gymnasium.Env[Floats, Floats]):
    """One vehicle, as `gymnasium.make` gives it.

    Actions are clipped to their space. A NaN in one ends the episode as `diverged`.
    An episode's last `info` has `termination_reason` and `is_success`.

    Args:
        task: A built-in task's name, `FILE.py:CLASS`, or a class.
        airframe: A shipped airframe's name, a file or an airframe; by default, the task's.
        profile: `ideal`; or `flight`, with delay, wind, noise and the autopilot's rate loop.
        render_mode: `rgb_array`, or None.
        max_episode_steps: Replaces the task's time limit. A step is 20 ms.
    """

    metadata = common.METADATA

    def __init__(
        self,
        task: TaskLike,
        airframe: Airframe | PathLike | None = None,
        profile: str = "ideal",
        render_mode: str | None = None,
        max_episode_steps: int | None = None,
    ) -> None:
        steps = _steps_given_to_make() if max_episode_steps is None else max_episode_steps
        self.task = common.make_task(task, airframe, profile, steps)
        self.observation_space, self.action_space = common.spaces(self.task)
        self.render_mode = common.checked_render_mode(render_mode)
        self._stepper = SingleStepper(self.task)
        self._camera = Camera(self.task)
        self._is_seeded = self._is_flying = False

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats, dict[str, Any]]:
        super().reset(seed=seed)
        common.check_no_options(options or {})
        if seed is not None or not self._is_seeded:
            self._stepper.seed(self.np_random.integers(2**60) if seed is None else seed % 2**60)
        self._stepper.restart()
        self._is_seeded = self._is_flying = True
        return self._stepper.observation.copy(), {}

    def step(self, action: Any) -> tuple[Floats, float, bool, bool, dict[str, Any]]:
        stepper = self._stepper
        if not self._is_flying:
            raise ResetNeeded("call reset() before step(), and again when an episode ends")
        if np.asarray(action).shape != (4,):
            raise common.wrong_shape(action, self.action_space.shape)
        stepper.action[:] = action
        stepper.step()
        reward, code, succeeded, _ = stepper.outcome.tolist()
        if not code:
            return stepper.observation.copy(), reward, False, False, {}
        self._is_flying = False
        ending = Ending(int(code))
        info = {"termination_reason": ending.reason, "is_success": bool(succeeded)}
        truncated = ending is Ending.TIME_LIMIT
        return stepper.observation.copy(), reward, not truncated, truncated, info

    def expert_action(self) -> Floats:
        """What the task's hand-written controller would do now."""
        step = Episode(self.task).control(self._stepper.snapshot(0), self.task.expert)
        return np.array(step.action, np.float32)

    def true_state(self) -> dict[str, Any]:
        """The state with no noise or delay, under the names that `uav_learning.record` uses."""
        if not self._is_seeded:
            raise ResetNeeded("call reset() before true_state()")
        return dict(named_arrays(self._stepper.snapshot(0).plant.judged))

    def render(self) -> Any:
        if not self._is_seeded:
            raise ResetNeeded("call reset() before render()")
        return self._camera.picture(self._stepper.snapshot(0)) if self.render_mode else None


def _steps_given_to_make() -> int | None:
    """`gymnasium.make` keeps this argument for a wrapper, which cannot make an episode longer.

    It offers an environment no way to ask, so this reads the argument from the calling frame.
    """
    frame = inspect.currentframe()
    while frame and frame.f_code is not gymnasium.make.__code__:
        frame = frame.f_back
    if frame is None:
        return None
    steps, spec = frame.f_locals["max_episode_steps"], frame.f_locals["id"]
    return getattr(spec, "max_episode_steps", None) if steps is None else steps
