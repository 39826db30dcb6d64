"""Train Stable-Baselines3's PPO on the hover task, and make an ordinary policy of the result.

pip install stable-baselines3
python examples/ppo.py --out ppo.yaml
uav-learning certify ppo.yaml --report ppo.html
uav-learning fly ppo.yaml
"""

import argparse
from pathlib import Path

from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecNormalize

import uav_learning
from uav_learning.envs.sb3 import Sb3VecEnv


def train(steps: int, envs: int = 256, profile: str = "flight", seed: int = 0) -> PPO:
    model = PPO(
        "MlpPolicy",
        VecNormalize(Sb3VecEnv("uav_learning/Hover-v0", envs, profile=profile)),
        learning_rate=lambda remaining: 1e-3 * remaining,
        n_steps=16_384 // envs,
        batch_size=1024,
        n_epochs=5,
        policy_kwargs={"log_std_init": -1.5},
        seed=seed,
    )
    return model.learn(steps)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Train PPO to hover, and write a policy file.")
    parser.add_argument("--steps", type=int, default=10_000_000)
    parser.add_argument("--envs", type=int, default=256)
    parser.add_argument("--profile", choices=("flight", "ideal"), default="flight")
    parser.add_argument("--out", type=Path, help="the policy file to write")
    arguments = parser.parse_args()
    if arguments.out and arguments.out.exists():
        parser.error(f"{arguments.out} already exists")

    # The task, the airframe, the profile and the normalisation come from the model's environment.
    policy = uav_learning.import_policy(train(arguments.steps, arguments.envs, arguments.profile))
    if arguments.out:
        policy.save(arguments.out)
    flown = uav_learning.evaluate(policy)
    print(f"mean return {flown.mean_return:.1f}, success {flown.success_rate:.1%}")
