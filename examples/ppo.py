"""Stable-Baselines3's PPO on the hover task. It needs `pip install stable-baselines3`."""

import argparse

import gymnasium
from stable_baselines3 import PPO
from stable_baselines3.common.evaluation import evaluate_policy

import uav_learning.envs  # noqa: F401
from uav_learning.envs.sb3 import Sb3VecEnv

ENV_ID = "uav_learning/Hover-v0"

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=500_000)
parser.add_argument("--envs", type=int, default=1, help="more than one uses the batched adapter")
arguments = parser.parse_args()

env = gymnasium.make(ENV_ID) if arguments.envs == 1 else Sb3VecEnv(ENV_ID, arguments.envs)
model = PPO(
    "MlpPolicy",
    env,
    n_steps=4096 // arguments.envs,
    batch_size=256,
    policy_kwargs={"log_std_init": -1.0},
    seed=0,
)
for label, steps in (("before", 0), ("after", arguments.steps)):
    model.learn(steps)
    judge = Sb3VecEnv(ENV_ID, 100)
    judge.seed(1)
    mean_return, _ = evaluate_policy(model, judge, n_eval_episodes=100, warn=False)
    print(f"{label}: mean return {mean_return:.1f}")
