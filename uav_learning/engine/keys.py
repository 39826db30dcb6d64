"""The keys that name episodes. An episode's key decides all of its random draws."""

import enum
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt

from uav_learning.maths import Draws
from uav_learning.tracing.symbols import BITS

Keys = npt.NDArray[np.uint32]  # one row of three words an episode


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
    low, high, episode = (word.bits() for word in key)
    return Draws(low, high, episode, low.graph.symbol(step).instruction("to_integer", BITS))
