"""Train Stable-Baselines3's PPO on a task, and make an ordinary policy of the result.

pip install stable-baselines3
python examples/ppo.py --out ppo.yaml
uav-learning certify ppo.yaml --report ppo.html
uav-learning fly ppo.yaml

For a task of your own, give each command `--task FILE.py:CLASS`.
"""

import argparse
from pathlib import Path

from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecNormalize

import uav_learning
from uav_learning.envs import register_task
from uav_learning.envs.sb3 import Sb3VecEnv


def train(
    steps: int,
    envs: int = 256,
    profile: str = "flight",
    seed: int = 0,
    task: str = "hover",
    airframe: str | None = None,
) -> PPO:
    register_task("Practice-v0", task)
    model = PPO(
        "MlpPolicy",
        VecNormalize(Sb3VecEnv("Practice-v0", envs, profile=profile, airframe=airframe)),
        learning_rate=lambda remaining: 1e-3 * remaining,
        n_steps=16_384 // envs,
        batch_size=1024,
        n_epochs=5,
        policy_kwargs={"log_std_init": -1.5},
        seed=seed,
    )
    return model.learn(steps)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Train PPO, and write a policy file.")
    parser.add_argument("--task", default="hover", help="a shipped task, or FILE.py:CLASS")
    parser.add_argument("--airframe", help="a shipped airframe, or a file; default: the task's")
    parser.add_argument("--steps", type=int, default=10_000_000)
    parser.add_argument("--envs", type=int, default=256)
    parser.add_argument("--profile", choices=("flight", "ideal"), default="flight")
    parser.add_argument("--out", type=Path, help="the policy file to write")
    options = vars(parser.parse_args())
    if (out := options.pop("out")) and out.exists():
        parser.error(f"{out} already exists")

    # The task, the airframe, the profile and the normalisation come from the model's environment.
    policy = uav_learning.import_policy(train(**options))
    if out:
        policy.save(out)
    flown = uav_learning.evaluate(policy)
    print(f"mean return {flown.mean_return:.1f}, success {flown.success_rate:.1%}")
