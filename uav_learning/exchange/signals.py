"""The values inside someone else's network, as layers of ours.

Whatever lies between two activations is affine, however many operators spell it, so it folds
into one layer.
"""

import dataclasses
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from uav_learning.control.network import ACTIONS, ActivationName, Array, Layer
from uav_learning.errors import InputError

NO_BOUND = 1e30  # exporters write the largest float32 for a bound that was left out


@dataclasses.dataclass(frozen=True, eq=False)
class Activated:
    signal: "Signal"
    activation: ActivationName


@dataclasses.dataclass(frozen=True, eq=False)
class Signal:
    """A vector that is `direct @ observation + gains @ source + offsets`."""

    direct: Array
    gains: Array
    offsets: Array
    source: Activated | None = None

    @staticmethod
    def observation(size: int) -> "Signal":
        return Signal(np.eye(size), np.zeros((size, 0)), np.zeros(size))

    @staticmethod
    def joined(parts: Sequence["Signal"]) -> "Signal":
        """One after another."""
        sources = {part.source for part in parts} - {None}
        if len(sources) > 1:
            raise InputError("it joins two hidden layers, and a policy is one chain of layers")
        width = max(part.gains.shape[1] for part in parts)
        return Signal(
            np.vstack([part.direct for part in parts]),
            np.vstack([p.gains if p.source else np.zeros((p.width, width)) for p in parts]),
            np.concatenate([part.offsets for part in parts]),
            next(iter(sources), None),
        )

    @property
    def width(self) -> int:
        return len(self.offsets)

    def mapped(self, matrix: Array, offsets: Array | float = 0.0) -> "Signal":
        """`matrix @ self + offsets`."""
        moved = matrix @ self.offsets + offsets
        return Signal(matrix @ self.direct, matrix @ self.gains, moved, self.source)

    def scaled(self, factors: Array | float, offsets: Array | float = 0.0) -> "Signal":
        return self.mapped(np.diag(np.ones(self.width) * factors), offsets)

    def picked(self, indices: Array) -> "Signal":
        return self.mapped(np.eye(self.width)[indices])

    def plus(self, other: "Signal") -> "Signal":
        return Signal.joined([self, other]).mapped(np.tile(np.eye(self.width), 2))

    def activated(self, activation: ActivationName) -> "Signal":
        source, zeros = Activated(self, activation), np.zeros(self.width)
        return Signal(np.zeros_like(self.direct), np.eye(self.width), zeros, source)

    def clipped(self, low: Array | float, high: Array | float) -> "Signal":
        has_low, has_high = np.all(np.asarray(low) > -NO_BOUND), np.all(np.asarray(high) < NO_BOUND)
        if has_low and has_high:
            middle, half = (high + low) / 2, (high - low) / 2
            return self.scaled(1 / half, -middle / half).activated("clip").scaled(half, middle)
        if has_low:
            return self.scaled(1.0, -low).activated("relu").scaled(1.0, low)
        return self.scaled(-1.0, high).activated("relu").scaled(-1.0, high) if has_high else self

    def layers(self) -> tuple[Layer, ...]:
        """The network whose action is this, clipped to ±1."""
        if self.width != ACTIONS:
            raise InputError(f"it gives {self.width} numbers, and an action has {ACTIONS}")
        is_bare = np.array_equal(self.gains, np.eye(ACTIONS)) and not self.offsets.any()
        if self.source and self.source.activation == "clip" and is_bare and not self.direct.any():
            return self.source.signal.layers()
        layers = [_layer(np.hstack([self.direct, self.gains]), self.offsets, "clip")]
        source = self.source
        while source:
            inner = source.signal
            if inner.source and inner.direct.any():
                raise InputError("a later hidden layer reads the observation; only the first can")
            gains = inner.gains if inner.source else inner.direct
            layers.insert(0, _layer(gains, inner.offsets, source.activation))
            source = inner.source
        return tuple(layers)


class Foreign(NamedTuple):
    """Someone else's network."""

    inputs: int
    traced: Callable[[Signal], Signal]  # its action, for the signal that it is given
    run: Callable[[Array], Array]  # the same for rows of numbers, by its own library


def _layer(gains: Array, offsets: Array, activation: ActivationName) -> Layer:
    return Layer(gains.astype(np.float32), offsets.astype(np.float32), activation)
