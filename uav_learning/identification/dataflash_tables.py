"""Takes the messages of one name out of a DataFlash log, as columns.

pymavlink says how each is laid out. Its own reader is not used to find them: one wrong length can
keep it in place for ever, and it makes an object of every message.
"""

import re
import struct

import numpy as np
from pymavlink.DFReader import FORMAT_TO_STRUCT, DFFormat, null_term

from uav_learning.control.network import Array

MARK = b"\xa3\x95"  # begins every message
MAGIC = MARK + b"\x80"  # a log begins with a message that defines messages
Table = dict[str, Array]

_DEFINITION = struct.Struct("<BB4s16s64s")


class DataFlash:
    def __init__(self, data: bytes) -> None:
        self._data = data
        self._formats: dict[str, DFFormat] = {}
        for body in dict.fromkeys(self._bodies(MAGIC[-1], _DEFINITION.size)):
            kind, length, *texts = _DEFINITION.unpack(body)
            name, codes, columns = map(null_term, texts)
            if set(codes) <= FORMAT_TO_STRUCT.keys() and name not in self._formats:
                layout = DFFormat(kind, name, length, codes, columns)
                is_whole = struct.calcsize(layout.msg_struct) == length - len(MAGIC)
                if is_whole and len(codes) == len(layout.colhash) == len(layout.columns) > 0:
                    self._formats[name] = layout

    def table(self, name: str) -> Table:
        """Numbers in the units that ground stations show. Empty if the log has no such message."""
        layout = self._formats.get(name)
        if not layout or not (bodies := self._bodies(layout.type, layout.len - len(MAGIC))):
            return {}
        codes = (FORMAT_TO_STRUCT[code][0] for code in layout.format)
        kinds = [f"S{code[:-1]}" if code.endswith("s") else f"<{code}" for code in codes]
        rows = np.frombuffer(b"".join(bodies), ",".join(kinds) + ",")
        return {
            column: rows[f"f{index}"] * scale if scale else rows[f"f{index}"]
            for index, (column, scale) in enumerate(
                zip(layout.columns, layout.msg_mults, strict=True)
            )
        }

    def _bodies(self, kind: int, size: int) -> list[bytes]:
        """There is no checksum, so a message counts only if another follows it, or the end."""
        header = re.escape(MARK + bytes([kind]))
        return re.findall(rb"%b(.{%d})(?=%b|\Z)" % (header, size, MARK), self._data, re.DOTALL)
