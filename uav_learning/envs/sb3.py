"""The batched environment behind Stable-Baselines3's own `VecEnv` interface."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode
from stable_baselines3.common.vec_env import VecEnv


class Sb3VecEnv(VecEnv):
    """For instance `PPO("MlpPolicy", Sb3VecEnv("uav_learning/Hover-v0", 64))`."""

    def __init__(self, env_id: str, num_envs: int, **options: Any) -> None:
        self._envs = gymnasium.make_vec(
            env_id, num_envs, autoreset_mode=AutoresetMode.SAME_STEP, **options
        )
        self._actions: Any = None
        envs = self._envs
        super().__init__(num_envs, envs.single_observation_space, envs.single_action_space)

    def reset(self) -> Any:
        seeds: Any = self._seeds
        observations, _ = self._envs.reset(seed=seeds)
        self._reset_seeds()
        return observations

    def step_async(self, actions: Any) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Any, Any, Any, list[dict[str, Any]]]:
        observations, rewards, terminated, truncated, batch = self._envs.step(self._actions)
        ended = terminated | truncated
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        for index in np.flatnonzero(ended):
            infos[index] = {
                "terminal_observation": batch["final_obs"][index],
                "TimeLimit.truncated": bool(truncated[index]),
                "termination_reason": batch["final_info"]["termination_reason"][index],
                "is_success": bool(batch["final_info"]["is_success"][index]),
            }
        return observations, rewards, ended, infos

    def close(self) -> None:
        self._envs.close()

    def get_images(self) -> Any:
        return self._envs.render()

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self._envs, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        raise NotImplementedError("the environments are one batch, with no attributes of their own")

    def env_method(self, method_name: str, *args: Any, **kwargs: Any) -> list[Any]:
        raise NotImplementedError("the environments are one batch, with no methods of their own")

    def env_is_wrapped(self, wrapper_class: Any, indices: Any = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]
