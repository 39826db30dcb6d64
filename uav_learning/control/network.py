"""The policy's arithmetic: a matrix of gains, and optional hidden layers that add to it."""

import dataclasses
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
import numpy.typing as npt

from uav_learning.maths import clip, exp, maximum, minimum, tanh, where

Array = npt.NDArray[Any]
ActivationName = Literal["clip", "tanh", "relu", "elu", "linear"]
ACTIONS = 4
NUDGE = 1e-5  # for central differences


class Activation(NamedTuple):
    of_array: Callable[[Array], Array]
    of_number: Callable[[float], float]  # this one compiles


ACTIVATIONS: dict[ActivationName, Activation] = {
    "clip": Activation(lambda x: np.minimum(np.maximum(x, -1.0), 1.0), lambda x: clip(x, -1, 1)),
    "tanh": Activation(np.tanh, tanh),
    "relu": Activation(lambda x: np.maximum(x, 0.0), lambda x: maximum(x, 0.0)),
    "elu": Activation(
        lambda x: np.where(x > 0.0, x, np.expm1(np.minimum(x, 0.0))),
        lambda x: where(x > 0.0, x, exp(minimum(x, 0.0)) - 1.0),
    ),
    "linear": Activation(lambda x: x, lambda x: x),
}


class Layer(NamedTuple):
    gains: Array  # outputs by inputs
    offsets: Array
    activation: ActivationName = "clip"  # the output layer's is always this

    def __call__(self, inputs: Array) -> Array:
        return ACTIVATIONS[self.activation].of_array(inputs @ self.gains.T + self.offsets)


def forward(layers: Sequence[Layer], observation: Array) -> Array:
    """The output layer, which is last, reads the observation and then any last hidden layer."""
    *hidden, output = layers
    values = observation
    for layer in hidden:
        values = layer(values)
    return output(np.concatenate([observation, values], axis=-1) if hidden else values)


def gains_at(layers: Sequence[Layer], observation: Array) -> Array:
    """How each action moves with each observed number, near this observation."""
    nudges = NUDGE * np.eye(len(observation))
    above, below = (forward(layers, observation + each) for each in (nudges, -nudges))
    return (above - below).T / (2 * NUDGE)


class Hidden(NamedTuple):
    width: int
    activation: ActivationName


class Place(NamedTuple):
    """Where a layer lies in the flat weights: a row for each output, which ends in its offset."""

    start: int
    inputs: int
    outputs: int
    activation: ActivationName

    @property
    def end(self) -> int:
        return self.start + (self.inputs + 1) * self.outputs

    def matrix(self, weights: Array) -> Array:
        return weights[self.start : self.end].reshape(self.outputs, self.inputs + 1)


@dataclasses.dataclass(frozen=True)
class Shape:
    """The sizes of a network, and how its weights lie in one flat array."""

    inputs: int
    hidden: tuple[Hidden, ...] = ()

    @staticmethod
    def of(layers: Sequence[Layer]) -> "Shape":
        hidden = tuple(Hidden(len(layer.offsets), layer.activation) for layer in layers[:-1])
        return Shape(layers[0].gains.shape[1], hidden)

    @cached_property
    def places(self) -> list[Place]:
        places: list[Place] = []
        start, inputs = 0, self.inputs
        for width, activation in self.hidden:
            places.append(Place(start, inputs, width, activation))
            start, inputs = places[-1].end, width
        return [*places, Place(start, inputs + self.inputs * bool(places), ACTIONS, "clip")]

    @property
    def size(self) -> int:
        return self.places[-1].end

    @cached_property
    def direct(self) -> Array:
        """Which weights a linear policy would have: those straight from the observation."""
        return self.places[-1].matrix(np.arange(self.size))[:, [*range(self.inputs), -1]].ravel()

    def unpack(self, weights: Array) -> tuple[Layer, ...]:
        """Views of `weights`, the output layer last."""
        matrices = ((place.matrix(weights), place.activation) for place in self.places)
        return tuple(Layer(each[:, :-1], each[:, -1], activation) for each, activation in matrices)


def with_hidden(linear: Layer, shape: Shape) -> tuple[Layer, ...]:
    """The same policy in a shape with hidden layers, which add nothing."""
    weights = np.zeros(shape.size, np.float32)
    weights[shape.direct] = pack([linear])
    return shape.unpack(weights)


def pack(layers: Sequence[Layer]) -> Array:
    return np.concatenate([np.column_stack(layer[:2]).ravel() for layer in layers])
