"""A log's messages as columns, read a block at a time so that its size does not bound memory."""

import itertools
import mmap
from collections.abc import Callable, Collection, Iterable, Iterator

import numpy as np

from uav_learning.control.network import Array
from uav_learning.flight.log import Series
from uav_learning.identification.record import liveliness, numbers_among, tidy

BLOCK_BYTES = 8_000_000
KEPT_BYTES = 50_000_000  # some minutes of flight, even at the fastest logging

Table = dict[str, Array]  # by column
Tables = dict[str, Table]  # by message


def block_ends(data: mmap.mmap) -> Iterator[int]:
    """Where each block ends. The pages that were read for it are given back."""
    for start in range(0, len(data), BLOCK_BYTES):
        yield min(start + BLOCK_BYTES, len(data))
        data.madvise(mmap.MADV_DONTNEED)


def excerpt(
    blocks: Iterable[Tables], rare: Collection[str], setpoint: Callable[[Tables], Series | None]
) -> Tables:
    """The liveliest blocks that fit in `KEPT_BYTES`, and the `rare` messages of all, in order.

    To the fit, a block that is left out is a dropout.
    """
    kept: list[Tables] = []
    whole: dict[int, tuple[float, int]] = {}  # each whole block's liveliness and size
    for number, block in enumerate(blocks):
        kept.append(block)
        found = setpoint(block)
        size = sum(column.nbytes for table in block.values() for column in table.values())
        whole[number] = liveliness(found) if found else 0.0, size
        while sum(size for _, size in whole.values()) > KEPT_BYTES:
            del whole[dullest := min(whole, key=whole.__getitem__)]
            kept[dullest] = {name: table for name, table in kept[dullest].items() if name in rare}
    names = dict.fromkeys(name for block in kept for name in block)
    return {name: _joined([block[name] for block in kept if name in block]) for name in names}


def _joined(parts: list[Table]) -> Table:
    return {column: np.concatenate([part[column] for part in parts]) for column in parts[0]}


def has_numbers(table: Table, *columns: str) -> bool:
    return all(column in table and table[column].dtype.kind in "iuf" for column in columns)


def series(table: Table, stamp_us: str, *columns: str) -> Series | None:
    """None if a column is missing, or no row is sound."""
    if not has_numbers(table, stamp_us, *columns):
        return None
    with np.errstate(invalid="ignore"):  # damaged bytes can be signalling NaNs
        found = tidy(table[stamp_us] / 1e6, *(table[column] for column in columns))
    return found if len(found.times_s) else None


class ParameterHistory:
    """From a table with DataFlash's columns: `TimeUS`, `Name` and `Value`."""

    def __init__(self, table: Table) -> None:
        self._rows: list[tuple[float, str, float]] = []
        if (
            has_numbers(table, "TimeUS", "Value")
            and table.get("Name", table["Value"]).dtype.kind == "S"
        ):
            rows = zip(*(table[key].tolist() for key in ("TimeUS", "Name", "Value")), strict=True)
            self._rows = [(us / 1e6, name.decode("latin-1"), value) for us, name, value in rows]

    @property
    def last(self) -> dict[str, float]:
        return numbers_among((name, value) for _, name, value in self._rows)

    def unchanged_since_s(self, name: str) -> float:
        rows = [(time_s, value) for time_s, each, value in self._rows if each == name]
        changes_s = [time_s for (_, old), (time_s, new) in itertools.pairwise(rows) if new != old]
        return changes_s[-1] if changes_s else -np.inf
