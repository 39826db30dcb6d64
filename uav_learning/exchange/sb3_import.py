"""The deterministic actor of a Stable-Baselines3 model."""

import functools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from uav_learning.control.network import Array
from uav_learning.errors import InputError
from uav_learning.exchange.signals import Foreign, Signal
from uav_learning.tasks.task import Task


def read_sb3(model: Any) -> Foreign:
    """PPO and A2C; SAC; TD3 and DDPG; and others that use their policies."""
    policy, actions, shape = model.policy, model.action_space, model.observation_space.shape
    if shape is None or len(shape) != 1:
        raise InputError(f"it observes {model.observation_space}, and not a flat Box")
    if not (hasattr(actions, "low") and np.all((actions.low == -1.0) & (actions.high == 1.0))):
        raise InputError(f"its actions are {actions}, and not a Box from -1 to 1")
    if hasattr(policy, "lstm_actor"):
        raise InputError("it has an LSTM, and a policy keeps no state of its own")
    actor = getattr(policy, "actor", policy)
    if hasattr(policy, "mlp_extractor"):
        parts = [policy.pi_features_extractor, policy.mlp_extractor.policy_net, policy.action_net]
        is_squashed = policy.squash_output
    elif hasattr(actor, "mu"):
        is_squashed = hasattr(actor, "latent_pi")  # SAC's; TD3's has its Tanh among its modules
        parts = [actor.features_extractor, *([actor.latent_pi] if is_squashed else []), actor.mu]
    else:
        raise InputError(f"its {type(policy).__name__} is not a feed-forward actor")

    def traced(observation: Signal) -> Signal:
        action = functools.reduce(_through, _modules(parts), observation)
        return action.activated("tanh") if is_squashed else action

    return Foreign(shape[0], traced, lambda rows: model.predict(rows, deterministic=True)[0])


def trained_task(model: Any) -> Task | None:
    """That of the environment which the model still holds, if it is one of ours."""
    env = model.get_env()
    task = env.get_attr("task", 0)[0] if env is not None and env.has_attr("task") else None
    return task if isinstance(task, Task) else None


def check_unnormalised(model: Any, observation_names: Sequence[str]) -> None:
    """A saved model loses its `VecNormalize`, and would fly wrongly without it.

    What gives that away is the last observation of its training, which it keeps until it is given
    another environment.
    """
    seen, original = model._last_obs, model._last_original_obs
    if seen is None and original is None:
        return
    if seen is None:
        raise InputError(
            "it may have been trained behind a VecNormalize: give that, or the path of its file, "
            "as `normalisation`; or, if it had none, load the model without `env` and name the task"
        )
    up = [i for i, name in enumerate(observation_names) if name in ("up_x", "up_y", "up_z")]
    if len(up) == 3:
        is_changed = not np.allclose(np.linalg.norm(seen[:, up], axis=1), 1.0, atol=0.01)
    else:  # an off-policy model has an older observation as its original, normalised or not
        is_on_policy = not hasattr(model, "replay_buffer")
        is_changed = is_on_policy and original is not None and not np.array_equal(seen, original)
    if is_changed:
        raise InputError(
            "it was trained on normalised observations: give its VecNormalize, or the path of "
            "its file, as `normalisation`"
        )


def _modules(parts: Any) -> Iterator[Any]:
    for module in parts:
        yield from _modules(module) if type(module).__name__ == "Sequential" else [module]


def _through(signal: Signal, module: Any) -> Signal:
    match type(module).__name__:
        case "Linear":
            offsets = 0.0 if module.bias is None else _array(module.bias)
            return signal.mapped(_array(module.weight), offsets)
        case "Tanh":
            return signal.activated("tanh")
        case "ReLU":
            return signal.activated("relu")
        case "ELU" if module.alpha == 1.0:
            return signal.activated("elu")
        case "Hardtanh":
            return signal.clipped(module.min_val, module.max_val)
        case "FlattenExtractor" | "Identity" | "Dropout":
            return signal
    raise InputError(
        f"the module {type(module).__name__}({module.extra_repr()}) cannot be imported: a policy "
        "is a chain of Linear layers, with Tanh, ReLU or ELU between them"
    )


def _array(tensor: Any) -> Array:
    return tensor.detach().cpu().numpy().astype(float)
