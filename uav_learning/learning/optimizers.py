"""Ask for candidates, score them yourself, and tell the scores back. Higher is better."""

from collections.abc import Callable
from typing import Protocol

import numpy as np

from uav_learning.control.network import Array

MAX_FULL_COVARIANCE = 128


class Optimizer(Protocol):
    mean: Array

    def ask(self) -> Array: ...

    def tell(self, scores: Array) -> None: ...


def _mirrored_normals(rng: np.random.Generator, population: int, size: int) -> Array:
    half = rng.standard_normal((population // 2, size))
    return np.concatenate([half, -half])


class CrossEntropy:
    """Fits a Gaussian to the best candidates of each generation.

    Their spread is measured from the *old* mean, so the Gaussian stretches along its way
    and does not collapse before it arrives. Good gains rise and fall together, so the
    covariance is full, unless there are too many numbers to estimate it for.
    """

    def __init__(
        self, mean: Array, spread: float, population: int, rng: np.random.Generator
    ) -> None:
        self.mean = np.array(mean, dtype=float)
        self._population, self._rng = population, rng
        self._is_full = len(mean) <= MAX_FULL_COVARIANCE
        self._covariance = spread**2 * (np.eye(len(mean)) if self._is_full else np.ones(len(mean)))
        elites = population // 4
        ranks = np.log(elites + 0.5) - np.log(np.arange(1, elites + 1))
        self._elite_weights = ranks / ranks.sum()
        self._smoothing = min(0.25, 0.25 * elites / len(mean)) if self._is_full else 0.1
        self._steps = np.zeros((0, len(mean)))

    def ask(self) -> Array:
        normals = _mirrored_normals(self._rng, self._population, len(self.mean))
        if self._is_full:
            self._steps = normals @ np.linalg.cholesky(self._covariance).T
        else:
            self._steps = normals * np.sqrt(self._covariance)
        return self.mean + self._steps

    def tell(self, scores: Array) -> None:
        elite = self._steps[np.argsort(-scores, kind="stable")[: len(self._elite_weights)]]
        weighted = elite * self._elite_weights[:, None]
        self.mean = self.mean + weighted.sum(axis=0)
        if self._is_full:  # the floor keeps it positive definite
            seen = weighted.T @ elite + 1e-8 * np.eye(len(self.mean))
        else:
            seen = (weighted * elite).sum(axis=0)
        self._covariance += self._smoothing * (seen - self._covariance)


class AugmentedRandomSearch:
    """Mania, Guy and Recht (2018): step along the best of a few mirrored directions."""

    STEP_PER_SPREAD = 1.0
    DECAY = 0.985

    def __init__(
        self, mean: Array, spread: float, population: int, rng: np.random.Generator
    ) -> None:
        self.mean = np.array(mean, dtype=float)
        self._spread, self._population, self._rng = spread / 2, population, rng
        self._normals = np.zeros((0, len(mean)))

    def ask(self) -> Array:
        self._normals = _mirrored_normals(self._rng, self._population, len(self.mean))
        return self.mean + self._spread * self._normals

    def tell(self, scores: Array) -> None:
        pairs = scores.reshape(2, -1)
        best = np.argsort(-pairs.max(axis=0), kind="stable")[: pairs.shape[1] // 2]
        slopes = (pairs[0, best] - pairs[1, best]) / (pairs[:, best].std() + 1e-12)
        step = slopes @ self._normals[best] / len(best)
        self.mean = self.mean + self.STEP_PER_SPREAD * self._spread * step
        self._spread *= self.DECAY


OPTIMIZERS: dict[str, Callable[[Array, float, int, np.random.Generator], Optimizer]] = {
    "cem": CrossEntropy,
    "ars": AugmentedRandomSearch,
}
