"""Episodes side by side in memory."""

import math
from typing import Any

import numpy as np
import numpy.typing as npt

from uav_learning.engine.drivers import LANES as LANES
from uav_learning.engine.keys import Keys
from uav_learning.tracing.trees import leaves, map_leaves

Floats = npt.NDArray[np.float32]
NO_WEIGHTS = np.zeros(0, np.float32)
_CACHE_LINE = 64


def aligned_zeros(*shape: int) -> Floats:
    """A vector that straddles two cache lines takes twice as long to load."""
    size = math.prod(shape)
    memory = np.zeros(size + _CACHE_LINE // 4, np.float32)
    skip = -memory.ctypes.data % _CACHE_LINE // 4
    return memory[skip : skip + size].reshape(shape)


class Blocks:
    """`count` episodes, padded to whole blocks. Rows are named by their place in `layout`."""

    def __init__(self, layout: Any, count: int, lanes: int = LANES, height: int = 0) -> None:
        """`height` spares counting the layout's rows, or adds more."""
        self.layout, self.count, self.lanes = layout, count, lanes
        self.array = aligned_zeros(-(-count // lanes), height or len(leaves(layout)), lanes)

    def read(self, rows: Any) -> Any:
        """A copy of a part of the layout, with one value an episode at each leaf."""
        return map_leaves(lambda row: self.array[:, row].flatten()[: self.count], rows)

    def columns(self, first_row: int, end_row: int) -> Floats:
        """A copy of some rows, turned so that each episode's values lie together."""
        turned = self.array[:, first_row:end_row].transpose(0, 2, 1)
        return turned.reshape(-1, end_row - first_row)[: self.count]

    def write(self, row: int, values: Any) -> None:
        """Set a row from one value, or one for each episode. Padding repeats the first ones."""
        self.array[:, row] = np.resize(values, self.array[:, row].shape)

    def write_keys(self, keys: Keys) -> None:
        for row, words in zip(self.layout.key, keys.T, strict=True):
            self.write(row, words.view(np.float32))
