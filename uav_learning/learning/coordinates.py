"""The numbers that gradients move, and the policy weights that they stand for.

Observed numbers differ in size and rise and fall together, which would make descent crawl. So the
coordinates are whitened: equal steps in them change the actions about equally, and independently.
"""

import itertools

import numpy as np

from uav_learning.control.network import ACTIONS, Array, Layer, Shape, forward, pack
from uav_learning.learning.space import SearchSpace

# These keep what hardly varies, or hardly by itself, from being magnified without end.
LEAST_ACTION, LEAST_SIZE, RIDGE = 0.02, 0.05, 0.02
HIDDEN_SPREAD = 0.7  # of a hidden unit's input at first, and of its fixed bias
OUTPUT_PACE = 3.0  # only a unit's bend reaches the action, and that is small


class LinearCoordinates:
    """The gains move as the search's ties do, so they stay symmetric and readable."""

    def __init__(self, space: SearchSpace, start: Layer, observations: Array) -> None:
        self.shape, self._origin = space.shape, pack([start])
        self.action_sizes = np.maximum(forward([start], observations).std(axis=0), LEAST_ACTION)
        directions = space.weights(np.eye(space.size))
        changes = space.effects(observations) * (np.sqrt(ACTIONS) / self.action_sizes[:, None])
        self._directions = _whitening(changes.reshape(-1, space.size)) @ directions
        self.size = len(self._directions)
        self.start = np.zeros(self.size)

    def weights(self, point: Array) -> Array:
        return self._origin + point @ self._directions

    def slopes(self, by_weights: Array, point: Array | None = None) -> Array:
        """From slopes by the weights, or a row of them. They are the same at any point."""
        return by_weights @ self._directions.T


class NeuralCoordinates:
    """A point of the linear policy's, followed by the matrices of a network that corrects it.

    The network's value and slope at equilibrium are taken out of its correction. So it adds only
    what no linear policy could, and the linear gains alone decide the trim and the margins.
    """

    def __init__(
        self,
        linear: LinearCoordinates,
        space: SearchSpace,
        observations: Array,
        shape: Shape,
        rng: np.random.Generator,
    ) -> None:
        self._linear, self._resting = linear, space.resting
        self.shape, widths = shape, [hidden.width for hidden in shape.hidden]
        self._reading = _whitening((observations - space.resting) * space.is_heard)
        self._sizes = linear.action_sizes[:, None] * OUTPUT_PACE
        self._biases = [rng.normal(0.0, HIDDEN_SPREAD, width) for width in widths]
        sizes = itertools.pairwise((len(self._reading), *widths))
        matrices = [
            rng.normal(0.0, HIDDEN_SPREAD * size**-0.5, (width, size)) for size, width in sizes
        ]
        parts = [linear.start, *matrices, np.zeros((ACTIONS, widths[-1]))]
        self.start = np.concatenate(parts, axis=None)
        self._shapes = [part.shape for part in parts]
        self._cuts = np.cumsum([part.size for part in parts[:-1]])

    def weights(self, point: Array) -> Array:
        linear_point, hidden, output = self._parts(point)
        (linear,) = self._linear.shape.unpack(self._linear.weights(linear_point))
        values, slopes = self._at_rest(hidden)
        layers = [
            Layer(gains, biases - gains @ resting)
            for gains, biases, resting in zip(hidden, self._biases, values, strict=False)
        ]
        slope = output @ slopes[-1]
        offsets = linear.offsets + slope @ self._resting - output @ values[-1]
        return pack([*layers, Layer(np.hstack([linear.gains - slope, output]), offsets)])

    def slopes(self, by_weights: Array, point: Array) -> Array:
        """The chain rule, back through `weights`."""
        _, hidden, output = self._parts(point)
        *layers, last = self.shape.unpack(by_weights)
        values, slopes = self._at_rest(hidden)
        direct, through = np.hsplit(last.gains, [self.shape.inputs])
        by_linear = self._linear.slopes(pack([Layer(direct, last.offsets)]))
        by_slope = np.outer(last.offsets, self._resting) - direct
        found = [through - np.outer(last.offsets, values[-1]) + by_slope @ slopes[-1].T]
        by_slope = output.T @ by_slope
        for depth, layer in reversed(list(enumerate(layers))):
            by_slope = (1.0 - values[depth + 1] ** 2)[:, None] * by_slope
            centred = layer.gains - np.outer(layer.offsets, values[depth])
            found.insert(0, centred + by_slope @ slopes[depth].T)
            by_slope = hidden[depth].T @ by_slope
        found[0], found[-1] = found[0] @ self._reading.T, found[-1] * self._sizes
        return np.concatenate([by_linear, *found], axis=None)

    def _parts(self, point: Array) -> tuple[Array, list[Array], Array]:
        pieces = zip(np.split(point, self._cuts), self._shapes, strict=True)
        linear_point, first, *later, output = (piece.reshape(shape) for piece, shape in pieces)
        return linear_point, [first @ self._reading, *later], output * self._sizes

    def _at_rest(self, hidden: list[Array]) -> tuple[list[Array], list[Array]]:
        """At equilibrium: the observation and each layer's values, and their slopes by it."""
        values = [self._resting, *map(np.tanh, self._biases)]
        slopes = [np.eye(self.shape.inputs)]
        for gains, value in zip(hidden, values[1:], strict=True):
            slopes.append((1.0 - value**2)[:, None] * gains @ slopes[-1])
        return values, slopes


def _whitening(samples: Array) -> Array:
    """Rows that mix the columns of `samples` into uncorrelated ones, each of about unit size."""
    sizes = np.sqrt(np.mean(np.square(samples), axis=0))
    varies = sizes > 1e-6
    sizes = np.maximum(sizes, LEAST_SIZE)
    scaled = samples[:, varies] / sizes[varies]
    correlations = scaled.T @ scaled / len(scaled)
    np.fill_diagonal(correlations, 1.0)
    values, vectors = np.linalg.eigh(correlations)
    # Of all such mixes, this one stays nearest to the columns as they are.
    mixing = vectors / np.sqrt(values + RIDGE) @ vectors.T
    return mixing / sizes[varies] @ np.eye(len(sizes))[varies]
