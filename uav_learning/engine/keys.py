"""Randomness as a hash of the episode's key, the step and the draw's place in the code.

No generator is shared, so an episode is the same in any lane, on any thread, in any batch.
"""

import enum
import itertools
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt

from uav_learning.maths import Draws

Keys = npt.NDArray[np.uint32]  # one row of three words an episode
_GOLDEN = 0x9E3779B9


class Stream(enum.IntEnum):
    """Episodes of different streams never coincide, whatever their seeds."""

    PUBLIC = 0  # Gymnasium and `evaluate`
    SEARCH = 1
    VALIDATION = 2
    HELD_OUT = 3


class Key(NamedTuple):
    seed_low: Any = 0.0
    seed_high: Any = 0.0
    episode: Any = 0.0


def episode_keys(seeds: Any, episodes: Any, stream: Stream = Stream.PUBLIC) -> Keys:
    """Keys for episode numbers of seeds; the two broadcast against each other."""
    seeds = np.asarray(seeds, dtype=np.uint64) % np.uint64(2**60) + np.uint64(stream << 60)
    words = np.broadcast_arrays(seeds & np.uint64(2**32 - 1), seeds >> np.uint64(32), episodes)
    return np.stack(words, axis=-1).astype(np.uint32).reshape(-1, 3)


def traced_draws(key: Key, step: Any) -> Draws:
    """The draws of one step, with `step` as a float; the start's are those of step -1."""
    low, high, episode = (word.bits() for word in key)
    first = _scramble(_scramble(low + _GOLDEN, high), episode)
    second = _scramble(_scramble(episode + _GOLDEN, first) + low, high)
    first += _scramble(key.episode.graph.symbol(step).bits(), second)
    places = itertools.count(1)

    def unit() -> Any:
        word = _scramble(first + next(places) * _GOLDEN % 2**32, second)
        return ((word >> 9).instruction("to_float") + 0.5) / 2**23

    return Draws(unit)


def _scramble(word: Any, salt: Any) -> Any:
    """Two multiply and shift rounds, with the constants of Chris Wellons's lowbias32."""
    word = (word ^ (word >> 16)) * 0x7FEB352D ^ salt
    word = (word ^ (word >> 15)) * 0x846CA68B
    return word ^ (word >> 16)
