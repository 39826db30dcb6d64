"""Many Gymnasium environments, stepped by one kernel."""

from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from uav_learning.analysis.recording import named_arrays
from uav_learning.engine.blocks import Floats
from uav_learning.engine.stepping import BatchStepper, Outcomes
from uav_learning.envs import common
from uav_learning.envs.rendering import Camera
from uav_learning.errors import InputError
from uav_learning.files.schema import Between, checked
from uav_learning.files.text import PathLike
from uav_learning.tasks.catalogue import TaskLike
from uav_learning.tasks.task import Ending
from uav_learning.vehicles.airframe import Airframe

MAX_ENVS = 2**20
MAX_RENDERED = 64
_REASONS = np.array([ending.reason for ending in Ending], dtype=object)


class FlightVectorEnv(VectorEnv[Any, Any, Any]):
    """Many vehicles, as `gymnasium.make_vec` gives them. Other arguments are as `FlightEnv`'s.

    Environment `i`, reset with `seed`, flies just as a single one reset with `seed + i`.

    Args:
        num_envs: Up to 1,048,576, or 64 if they are rendered.
        autoreset_mode: Any of Gymnasium's.
    """

    def __init__(
        self,
        task: TaskLike,
        num_envs: int = 1,
        airframe: Airframe | PathLike | None = None,
        profile: str = "ideal",
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
    ) -> None:
        self.num_envs = checked("num_envs", Annotated[int, Between(1, MAX_ENVS)], num_envs)
        self.task = common.make_task(task, airframe, profile, max_episode_steps)
        self.single_observation_space, self.single_action_space = common.spaces(self.task)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self.render_mode = common.checked_render_mode(render_mode)
        if render_mode and self.num_envs > MAX_RENDERED:
            raise InputError(f"num_envs: at most {MAX_RENDERED} can be rendered")
        self._mode = AutoresetMode(autoreset_mode)
        self.metadata = common.METADATA | {"autoreset_mode": self._mode}
        self._stepper = BatchStepper(self.task, self.num_envs)
        self._cameras = [Camera(self.task) for _ in range(self.num_envs if render_mode else 0)]
        self._waiting: Any = np.zeros(0, np.intp)  # those that have ended and not restarted
        self._is_seeded = False

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Floats, dict[str, Any]]:
        options = dict(options or {})
        mask = options.pop("reset_mask", np.ones(self.num_envs, bool))
        common.check_no_options(options)
        if np.shape(mask) != (self.num_envs,) or np.asarray(mask).dtype != bool:
            raise InputError(f"reset_mask must be {self.num_envs} booleans")
        mask = np.asarray(mask)
        if not (self._is_seeded or mask.all()):
            raise ResetNeeded("the first reset must be of every environment")
        self._seed(seed, mask)
        self._waiting = self._waiting[~mask[self._waiting]]
        observations = self._stepper.observe()
        self._stepper.restart(np.flatnonzero(mask), observations)
        return observations, {}

    def step(self, actions: Any) -> tuple[Floats, Floats, Any, Any, dict[str, Any]]:
        if not self._is_seeded:
            raise ResetNeeded("call reset() before step()")
        if self._mode is AutoresetMode.DISABLED and len(self._waiting):
            raise ResetNeeded("autoreset is disabled: reset the environments that have ended")
        actions = np.ascontiguousarray(actions, np.float32)
        if not actions.flags.writeable:  # Numba would compile another kernel for it
            actions = actions.copy()
        if actions.shape != self.action_space.shape:
            raise common.wrong_shape(actions, self.action_space.shape)

        outcomes = self._stepper.step(actions)
        observations, rewards, ended, terminated, truncated, _, indices, _ = outcomes
        if len(self._waiting):
            self._stepper.restart(self._waiting, observations)
        infos = _ending_infos(outcomes) if len(indices) else {}
        if self._mode is not AutoresetMode.SAME_STEP:
            self._waiting = indices.copy()
        elif infos:
            final = np.empty(self.num_envs, dtype=object)
            final[indices] = np.fromiter(observations[indices], dtype=object)
            infos = {"final_obs": final, "_final_obs": ended, "final_info": infos}
            infos["_final_info"] = ended
            self._stepper.restart(indices, observations)
        return observations, rewards, terminated, truncated, infos

    def true_state(self) -> dict[str, Any]:
        """As a single environment's, with a row for each."""
        if not self._is_seeded:
            raise ResetNeeded("call reset() before true_state()")
        stepper = self._stepper
        return dict(named_arrays(stepper.blocks.read(stepper.layout.snapshot.plant).judged))

    def render(self) -> Any:
        if not self._is_seeded:
            raise ResetNeeded("call reset() before render()")
        pictures = (c.picture(self._stepper.snapshot(i)) for i, c in enumerate(self._cameras))
        return tuple(pictures) or None

    def _seed(self, seed: int | Sequence[int | None] | None, mask: Any) -> None:
        if not self._is_seeded:
            self._stepper.seed(self.np_random.integers(2**60, size=self.num_envs))
            self._is_seeded = True
        if isinstance(seed, int | np.integer):
            super().reset(seed=int(seed))
            self._stepper.seed(int(seed) % 2**60 + np.arange(self.num_envs), mask)
        elif seed is not None:
            if len(seed) != self.num_envs:
                raise InputError(f"seed: give one number, or a list of {self.num_envs}")
            is_given = np.array([each is not None for each in seed])
            self._stepper.seed([(each or 0) % 2**60 for each in seed], mask & is_given)


def _ending_infos(outcomes: Outcomes) -> dict[str, Any]:
    reasons: Any = np.ndarray(len(outcomes.ended), object)  # `np.empty` would write None twice
    reasons[outcomes.indices] = _REASONS[outcomes.endings]
    return {
        "termination_reason": reasons,
        "_termination_reason": outcomes.ended,
        "is_success": outcomes.succeeded,
        "_is_success": outcomes.ended,
    }
