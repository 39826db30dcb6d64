"""Takes some messages out of a DataFlash log, as columns.

Messages are searched for, not stepped through, so one wrong length costs only that message.
"""

import mmap
import re
import struct
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

import numpy as np

from uav_learning.identification.logs.tables import Table, Tables, block_ends

MARK = b"\xa3\x95"  # begins every message
MAGIC = MARK + b"\x80"  # a log begins with a message that defines messages

_DEFINITION = struct.Struct("<BB4s16s64s")
# The format's letter for each type of column. Some hold hundredths, and L degrees times 10⁷.
_TYPES = {"b": "i1", "B": "u1", "M": "u1", "g": "<f2", "f": "<f4", "d": "<f8", "a": "V64"}
_TYPES |= {"h": "<i2", "H": "<u2", "i": "<i4", "I": "<u4", "q": "<i8", "Q": "<u8"}
_TYPES |= {"c": "<i2", "C": "<u2", "e": "<i4", "E": "<u4", "L": "<i4"}
_TYPES |= {"n": "S4", "N": "S16", "Z": "S64"}
_SCALES = dict.fromkeys("cCeE", 0.01) | {"L": 1e-7}


class _Layout(NamedTuple):
    kind: int
    letters: str
    row: np.dtype[Any]

    def table(self, bodies: list[bytes]) -> Table:
        """In the units that ground stations show."""
        rows = np.frombuffer(b"".join(bodies), self.row)
        return {
            name: rows[name] * _SCALES[letter] if letter in _SCALES else rows[name].copy()
            for name, letter in zip(self.row.names or (), self.letters, strict=True)
        }


def read_blocks(data: mmap.mmap, names: Collection[str]) -> Iterator[Tables]:
    layouts: dict[str, _Layout] = {}
    start = 0
    for near in block_ends(data):
        end = found if (found := data.find(MARK, near, near + 256)) > 0 else near
        block, start = data[start:end], end
        for body in dict.fromkeys(_bodies(block, MAGIC[-1], _DEFINITION.size)):
            kind, length, *texts = _DEFINITION.unpack(body)
            name, letters, columns = (text.split(b"\0")[0].decode("latin-1") for text in texts)
            if name in names and (row := _row(letters, columns.split(","), length)):
                layouts.setdefault(name, _Layout(kind, letters, row))
        yield {
            name: layout.table(bodies)
            for name, layout in layouts.items()
            if (bodies := _bodies(block, layout.kind, layout.row.itemsize))
        }


def _row(letters: str, columns: list[str], length: int) -> np.dtype[Any] | None:
    """None for a definition that contradicts itself."""
    if not (set(letters) <= _TYPES.keys() and len(letters) == len(columns) == len(set(columns))):
        return None
    row = np.dtype({"names": columns, "formats": [_TYPES[letter] for letter in letters]})
    return row if row.itemsize == length - len(MAGIC) else None


def _bodies(block: bytes, kind: int, size: int) -> list[bytes]:
    """There is no checksum, so a message counts only if another follows it, or the end."""
    header = re.escape(MARK + bytes([kind]))
    return re.findall(rb"%b(.{%d})(?=%b|\Z)" % (header, size, MARK), block, re.DOTALL)
