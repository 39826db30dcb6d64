"""Random draws, all built on one source of uniform numbers."""

import functools
import math

from uav_learning.maths.scalars import clip, exp, log_of_positive, minimum, polynomial, sqrt, where
from uav_learning.maths.vectors import Vec3

CUT_SIGMAS = 2.5
_WORD = 2**32 - 1
_GOLDEN = 0x9E3779B9


class Draws:
    """What a task draws its start from, and a simulation its noise."""

    def __init__(self, seed_low: int, seed_high: int, episode: int, step: int) -> None:
        """Each draw is a hash of these 32-bit words and of its place in the code.

        No generator is shared, so an episode is the same compiled or not, in any batch, on any
        thread. An episode's start is step 0.
        """
        first = _scramble(_scramble(seed_low + _GOLDEN, seed_high), episode)
        self._salt = _scramble(_scramble(episode + _GOLDEN, first) + seed_low, seed_high)
        self._word = first + _scramble(step, self._salt)
        self.drawn = 0

    @staticmethod
    def seeded(seed: int) -> "Draws":
        """The draws that start a Gymnasium environment reset with `seed`."""
        return Draws(seed & _WORD, seed >> 32, 0, 0)

    def uniform(self, low: float, high: float) -> float:
        return low + (high - low) * self._unit()

    def within(self, limit: float) -> float:
        """Uniform between minus and plus `limit`."""
        return self.uniform(-limit, limit)

    def angle(self) -> float:
        return self.within(math.pi)

    def chance(self, probability: float) -> bool:
        return self._unit() < probability

    def normal(self, sigma: float, cut: float = CUT_SIGMAS) -> float:
        """A Gaussian about zero, as if drawn again until within `cut` standard deviations."""
        shares = _shares_within(cut) if isinstance(cut, float) else _shares(-cut, cut)
        return sigma * _normal_quantile(self.uniform(*shares))

    def normal3(self, sigma: float, cut: float = CUT_SIGMAS) -> Vec3:
        return Vec3(self.normal(sigma, cut), self.normal(sigma, cut), self.normal(sigma, cut))

    def normal_between(self, mean: float, sigma: float, low: float, high: float) -> float:
        """A cut Gaussian about `mean`, as if drawn again until between `low` and `high`."""
        lowest = clip((low - mean) / sigma, -CUT_SIGMAS, CUT_SIGMAS)
        highest = clip((high - mean) / sigma, -CUT_SIGMAS, CUT_SIGMAS)
        standard = _normal_quantile(self.uniform(*_shares(lowest, highest)))
        return clip(mean + sigma * standard, low, high)

    def _unit(self) -> float:
        self.drawn += 1
        word = _scramble(self._word + (self.drawn * _GOLDEN & _WORD), self._salt)
        return (word >> 8 | 1) / 2**24  # exact in float32, and never 0 or 1


def _scramble(word: int, salt: int) -> int:
    """Two multiply and shift rounds, with the constants of Chris Wellons's lowbias32."""
    word &= _WORD
    word = ((word ^ word >> 16) * 0x7FEB352D ^ salt) & _WORD
    word = (word ^ word >> 15) * 0x846CA68B & _WORD
    return word ^ word >> 16


def _shares(low: float, high: float) -> tuple[float, float]:
    """A quantile of a draw between these equals rejection sampling, and needs no loop."""
    return _normal_share_below(low), _normal_share_below(high)


@functools.lru_cache
def _shares_within(cut: float) -> tuple[float, float]:
    return _shares(-cut, cut)


def _normal_share_below(x: float) -> float:
    """Abramowitz and Stegun 26.2.16, good to 1e-5."""
    t = 1.0 / (1.0 + 0.33267 * abs(x))
    density = exp(-0.5 * x * x) / math.sqrt(math.tau)
    tail = density * polynomial(t, 0.0, 0.4361836, -0.1201676, 0.9372980)
    return where(x < 0.0, tail, 1.0 - tail)


def _normal_quantile(share: float) -> float:
    """Abramowitz and Stegun 26.2.23, good to 4.5e-4."""
    t = sqrt(-2.0 * log_of_positive(minimum(share, 1.0 - share) + 1e-12))
    size = t - polynomial(t, 2.515517, 0.802853, 0.010328) / polynomial(
        t, 1.0, 1.432788, 0.189269, 0.001308
    )
    return where(share < 0.5, -size, size)
