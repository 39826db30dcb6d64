"""Trains examples/ppo.py, and follows it through both imports to its verdict and the nodes.

python benchmarks/imported_ppo.py FOLDER

It needs what sb3_import.py does. A model that FOLDER already holds is not trained again.
"""

import argparse
import functools
import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnxruntime
import torch
from sb3_import import export
from stable_baselines3 import PPO
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.vec_env import VecNormalize
from tables import figure, markdown
from timing import on_cores

from uav_learning import evaluate, import_policy, record
from uav_learning.cli.main import main
from uav_learning.envs.sb3 import Sb3VecEnv

sys.path.append(str(Path(__file__).parents[1] / "examples"))
from ppo import train

STEPS = 10_000_000
TIMED = (1000, 20), (1000, 100), (1000, 1000), (10_000, 1000)  # episodes, and environments


def cpu_seconds(work: Callable[[], object]) -> float:
    started_s = time.process_time()
    work()
    return time.process_time() - started_s


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", type=Path)
folder = parser.parse_args().folder
warnings.simplefilter("ignore")
torch.set_num_threads(1)
if not (folder / "ppo.zip").exists():
    model = train(STEPS)
    model.save(folder / "ppo")
    model.get_vec_normalize_env().save(folder / "ppo.pkl")


def normalised_envs(count: int) -> VecNormalize:
    bare = Sb3VecEnv("uav_learning/Hover-v0", count, profile="flight")
    envs = VecNormalize.load(folder / "ppo.pkl", bare)
    envs.training = envs.norm_reward = False
    return envs


envs = normalised_envs(1)
model = PPO.load(folder / "ppo", envs)
export(model, folder / "ppo.onnx", dynamo=True)
direct = import_policy(model)
by_onnx = import_policy(folder / "ppo.onnx", "hover", normalisation=folder / "ppo.pkl")

rows = np.concatenate(record(direct, episodes=100)["observation"])
rows = rows[np.isfinite(rows).all(axis=1)]
seen = envs.normalize_obs(rows)
by_runtime = onnxruntime.InferenceSession(folder / "ppo.onnx").run(None, {"input": seen})[0]
for name, policy, expected in (
    ("direct", direct, model.predict(seen, deterministic=True)[0]),
    ("by_onnx", by_onnx, np.clip(by_runtime, -1.0, 1.0)),
):
    print(f"\n{name}: out by {np.abs(policy(rows) - expected).max():.1e} over {len(rows):,} steps")
    policy.save(path := str(folder / f"{name}.yaml"), overwrite=True)
    main(["certify", path])
    main(["fly", path, "--lockstep"])

table = []
for episodes, count in TIMED:
    ours = functools.partial(evaluate, direct, episodes)
    theirs = functools.partial(evaluate_policy, model, normalised_envs(count), episodes, warn=False)
    with on_cores(1):  # in turn, so that both meet the same load
        ours_s, theirs_s = np.min([(cpu_seconds(ours), cpu_seconds(theirs)) for _ in range(3)], 0)
    table.append(
        [f"{episodes:,}", f"{count:,}", *map(figure, (theirs_s, ours_s, theirs_s / ours_s))]
    )
print(
    markdown(
        ("Episodes", "Its environments", "`evaluate_policy`, s", "`evaluate`, s", "Ratio"), table
    )
)
