"""The statistics of a Stable-Baselines3 `VecNormalize`, put in front of a network."""

import io
import os
import pickle
from typing import Any

import numpy as np

from uav_learning.control.network import Array
from uav_learning.errors import InputError, concerning
from uav_learning.exchange.signals import Foreign, Signal
from uav_learning.files.text import read_bytes

MAX_BYTES = 20_000_000


def normalised(network: Foreign, wrapper: Any) -> Foreign:
    """`wrapper` is a `VecNormalize`, or the path of the file that it saved."""
    is_file = isinstance(wrapper, str | os.PathLike)
    with concerning(wrapper if is_file else "normalisation"):
        content = read_bytes(wrapper, MAX_BYTES) if is_file else None
        try:
            if content is not None:
                wrapper = _InertUnpickler(io.BytesIO(content)).load()
            if not wrapper.norm_obs:
                return network
            mean, variance = _array(wrapper.obs_rms.mean), _array(wrapper.obs_rms.var)
            sigma, most = np.sqrt(variance + float(wrapper.epsilon)), float(wrapper.clip_obs)
        except Exception:  # a faulty pickle can raise anything
            raise InputError("is not a VecNormalize of flat observations") from None
        if not mean.shape == sigma.shape == (network.inputs,):
            raise InputError(f"is for {mean.size} numbers, and the network takes {network.inputs}")
        if not mean.any() and (variance == 1.0).all():
            raise InputError(
                "has seen no observations, so it is not the VecNormalize that the network was "
                "trained behind: give that one, or the path of its file"
            )

    def traced(observation: Signal) -> Signal:
        return network.traced(observation.scaled(1 / sigma, -mean / sigma).clipped(-most, most))

    def run(rows: Array) -> Array:
        return network.run(np.clip((rows - mean) / sigma, -most, most).astype(np.float32))

    return Foreign(network.inputs, traced, run)


class _Inert:
    """Stands for every class and function that a pickle names, and only keeps what it is given."""

    arguments: tuple[Any, ...] = ()
    state: Any = None

    def __init__(self, *arguments: Any) -> None:
        self.arguments = arguments

    def __setstate__(self, state: Any) -> None:
        self.state = state

    def __getattr__(self, name: str) -> Any:
        if isinstance(self.state, dict) and name in self.state:
            return self.state[name]
        raise AttributeError(name)

    def __setitem__(self, key: Any, value: Any) -> None:
        pass


class _InertUnpickler(pickle.Unpickler):
    """An ordinary one would run whatever code the file names."""

    def find_class(self, module: str, name: str) -> type:
        return type("Inert", (_Inert,), {})


def _array(value: Any) -> Array:
    if not isinstance(value, _Inert):
        return np.asarray(value, float)
    # NumPy pickles an array in one way up to protocol 4, and in another from 5.
    content, kind = (value.state[4], value.state[2]) if value.state else value.arguments[:2]
    number = kind.state[1] + {"f4": "f4", "f8": "f8"}[kind.arguments[0]]
    return np.frombuffer(content, number).astype(float)
