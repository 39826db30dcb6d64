"""Reads serialised ROS messages straight into arrays.

rclpy makes a dozen Python objects of each point of a trajectory, and for a long one that takes
longer than the bridge will wait for a wrench.
"""

import struct
from collections.abc import Callable
from typing import Any

import numpy as np

from uav_learning.errors import InputError

_ORDERS = {b"\0\0": ">", b"\0\1": "<"}


class Cursor:
    """Its methods step over one field each. Offsets count bytes."""

    def __init__(self, message: bytes) -> None:
        if message[:2] not in _ORDERS:
            raise InputError("it is not in plain CDR, as ROS 2 sends messages")
        self._order, self._data, self.offset = _ORDERS[message[:2]], memoryview(message)[4:], 0
        self._count = struct.Struct(f"{self._order}I")
        self._counts: list[int] = []  # the offsets of the lengths that have been passed

    def words(self, count: int) -> int:
        """The offset of some 32-bit numbers."""
        return self._skip(4, count)

    def doubles(self, count: int) -> int:
        """The offset of some 64-bit numbers, or -1 for none."""
        return self._skip(8, count) if count else -1

    def length(self) -> int:
        """That of the sequence or string that follows."""
        self._counts.append(offset := self.words(1))
        return int(self._count.unpack_from(self._data, offset)[0])

    def string(self) -> tuple[int, int]:
        """Its offset and its length."""
        length = self.length()
        return self._skip(1, length), max(length - 1, 0)

    def table(self, count: int, step_over: Callable[[], tuple[int, ...]]) -> Any:
        """For each of a sequence's items, a row of the numbers that `step_over` gives."""
        rows = [step_over() for _ in range(min(count, 2))]
        if count > 2:
            start, self._counts = self.offset, []
            rows.append(step_over())
            stride, steps = self.offset - start, np.arange(count - 2)[:, None]
            # All but the first are padded alike, so if their lengths agree they are evenly spaced.
            growth = np.subtract(rows[2], rows[1])
            fits = start + stride * len(steps) <= len(self._data) and stride % 8 == 0
            if fits and ((growth == 0) | (growth == stride)).all():
                lengths = self.read("u4", self._counts + stride * steps, 1)
                if (lengths == lengths[0]).all():
                    return np.vstack([rows[:2], rows[2] + growth * steps])
        return np.array(rows + [step_over() for _ in range(count - 3)])

    def read(self, kind: str, offsets: Any, count: int) -> Any:
        """A row of `count` numbers from each offset. `kind` is NumPy's name, such as f8."""
        size = int(kind[1:])
        numbers = np.frombuffer(self._data, self._order + kind, len(self._data) // size)
        return numbers[np.asarray(offsets)[..., None] // size + np.arange(count)].astype(kind)

    def text(self, offset: int, length: int) -> str:
        return str(self._data[offset : offset + length], "utf-8", "replace")

    def _skip(self, size: int, count: int) -> int:
        offset = self.offset + -self.offset % size
        self.offset = offset + size * count
        return offset
