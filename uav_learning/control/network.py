"""The policy's arithmetic: a matrix of gains, with optional hidden layers before it."""

import dataclasses
import itertools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt

Array = npt.NDArray[Any]
ACTIONS = 4


class Layer(NamedTuple):
    gains: Array  # outputs by inputs
    offsets: Array


def _saturate(values: Array) -> Array:
    return np.minimum(np.maximum(values, -1.0), 1.0)


def forward(
    layers: Sequence[Layer], inputs: Array, saturate: Callable[[Array], Array] = _saturate
) -> Array:
    """Every layer is linear, clipped to between -1 and 1."""
    for gains, offsets in layers:
        inputs = saturate(inputs @ gains.T + offsets)
    return inputs


@dataclasses.dataclass(frozen=True)
class Shape:
    """The sizes of a network, and how its weights lie in one flat array."""

    inputs: int
    hidden: tuple[int, ...] = ()

    @property
    def size(self) -> int:
        return sum((inputs + 1) * outputs for inputs, outputs in self._pairs())

    def unpack(self, weights: Array) -> tuple[Layer, ...]:
        """Views of `weights`, the output layer last."""
        layers, start = [], 0
        for inputs, outputs in self._pairs():
            end = start + (inputs + 1) * outputs
            matrix = weights[start:end].reshape(outputs, inputs + 1)
            layers.append(Layer(matrix[:, :-1], matrix[:, -1]))
            start = end
        return tuple(layers)

    def _pairs(self) -> list[tuple[int, int]]:
        return list(itertools.pairwise((self.inputs, *self.hidden, ACTIONS)))


def pack(layers: Sequence[Layer]) -> Array:
    return np.concatenate([np.column_stack(layer).ravel() for layer in layers])
