"""Imports Stable-Baselines3's models, directly and by way of each of PyTorch's ONNX exporters.

python benchmarks/sb3_import.py [--save test/data/onnx]

It needs `pip install stable-baselines3 onnx onnxscript onnxruntime`, and exits 1 on a mismatch.
`--save` renews the files that the tests import, which is how they do without PyTorch.
"""

import argparse
import contextlib
import io
import sys
import tempfile
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
import torch
from stable_baselines3 import A2C, PPO, SAC, TD3
from stable_baselines3.common.vec_env import VecNormalize

from uav_learning import InputError, import_policy, load_policy, record
from uav_learning.envs.sb3 import Sb3VecEnv
from uav_learning.flight.policy import shipped_policy

TOLERANCE = 1e-5
SHORT = {"n_steps": 32, "batch_size": 64}
OFF_POLICY = {"buffer_size": 1000, "learning_starts": 100}
CASES = {  # the algorithm, its options, its policy's, and whether it is behind a VecNormalize
    "ppo": (PPO, SHORT, {}, False),
    "ppo_normalised": (PPO, SHORT, {"activation_fn": torch.nn.ELU}, True),
    "ppo_squashed": (PPO, SHORT | {"use_sde": True}, {"squash_output": True}, False),
    "a2c": (A2C, {}, {"activation_fn": torch.nn.ReLU}, False),
    "sac": (SAC, OFF_POLICY, {}, False),
    "sac_sde": (SAC, OFF_POLICY | {"use_sde": True}, {}, True),
    "td3": (TD3, OFF_POLICY, {}, False),
}
SAVED = ("ppo", "ppo_normalised", "sac")


class Deterministic(torch.nn.Module):
    """The wrapper that Stable-Baselines3 documents. PPO's also gives a value and a probability."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.policy = model.policy

    def forward(self, observation: torch.Tensor) -> Any:
        return self.policy(observation, deterministic=True)


def trained(name: str) -> Any:
    algorithm, options, policy_options, is_normalised = CASES[name]
    env = Sb3VecEnv("uav_learning/Hover-v0", 4)
    env = VecNormalize(env, clip_obs=3.0) if is_normalised else env
    policy_options = policy_options | {"net_arch": [8, 8]}
    model = algorithm("MlpPolicy", env, policy_kwargs=policy_options, seed=0, **options).learn(256)
    if hasattr(model.policy, "action_net"):  # it starts near zero, where any slip would be small
        model.policy.action_net.weight.data *= 30.0
    return model


def export(model: Any, path: Path, dynamo: bool) -> None:
    torch.distributions.Distribution.set_default_validate_args(False)  # dynamo cannot export them
    example = torch.zeros(2 if dynamo else 1, *model.observation_space.shape)
    batch = {"dynamic_shapes": ({0: "batch"},)} if dynamo else {"dynamic_axes": {"input": [0]}}
    with contextlib.redirect_stdout(io.StringIO()):
        wrapper = Deterministic(model).eval()
        torch.onnx.export(wrapper, (example,), path, input_names=["input"], dynamo=dynamo, **batch)


def save_bare(path: Path, folder: Path) -> None:
    """Without the stack traces, which hold the exporting computer's paths."""
    model = onnx.load(path)
    graph = model.graph
    for part in (
        graph,
        *graph.node,
        *graph.input,
        *graph.output,
        *graph.value_info,
        *graph.initializer,
    ):
        part.ClearField("metadata_props")
        part.ClearField("doc_string")
    onnx.save(model, folder / path.name)


def errors(name: str, rows: Any, folder: Path, save: Path | None) -> dict[str, float]:
    model = trained(name)
    wrapper, statistics = model.get_vec_normalize_env(), folder / f"{name}.pkl"
    seen = wrapper.normalize_obs(rows) if wrapper else rows
    expected = model.predict(seen, deterministic=True)[0]
    found = {"model": np.abs(import_policy(model)(rows) - expected).max()}

    model.save(folder / name)
    loaded, normalisation = type(model).load(folder / name), statistics if wrapper else None
    if wrapper:
        wrapper.save(statistics)
        for env in (None, wrapper.venv, VecNormalize(wrapper.venv)):
            with contextlib.suppress(InputError):
                import_policy(type(model).load(folder / name, env), "hover")
                sys.exit(f"{name}: was imported without its VecNormalize")
    policy = import_policy(loaded, "hover", normalisation=normalisation)
    found["loaded"] = np.abs(policy(rows) - expected).max()

    for exporter in ("torchscript", "dynamo"):
        export(model, path := folder / f"{name}_{exporter}.onnx", exporter == "dynamo")
        actions = onnxruntime.InferenceSession(path).run(None, {"input": seen})[0]
        policy = import_policy(path, "hover", normalisation=normalisation)
        found[exporter] = np.abs(policy(rows) - np.clip(actions, -1.0, 1.0)).max()
        if save and name in SAVED and (exporter == "dynamo" or not wrapper):
            save_bare(path, save)
    if save and wrapper and name in SAVED:
        wrapper.save(save / statistics.name)
        np.savez(save / name, observations=rows[::100], actions=expected[::100])
    return found


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--save", type=Path)
    parser.add_argument("cases", nargs="*", default=list(CASES))
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    flown = record(load_policy(shipped_policy("hover", "ideal")), episodes=10)["observation"]
    worst = 0.0
    with tempfile.TemporaryDirectory() as scratch:
        for case in arguments.cases:
            by_way = errors(case, np.concatenate(flown), Path(scratch), arguments.save)
            print(f"{case:16}", *(f"{way} {error:.1e} " for way, error in by_way.items()))
            worst = max(worst, *by_way.values())
    sys.exit(not worst <= TOLERANCE)
