"""Takes some topics out of a ULog, as columns.

A reader that trusts the file's lengths and offsets, as pyulog does, can be kept busy for ever by
one wrong byte. This one only moves forward.
"""

import mmap
import re
import struct
from collections.abc import Collection, Iterator, Mapping
from typing import Any

import numpy as np

from uav_learning.identification.logs.tables import Table, Tables, block_ends

MAGIC = b"ULog\x01\x12\x35"
PARAMETERS = "parameters"  # the name of their table
HEADER_BYTES = 16
MOST_DAMAGE_BYTES = 4_000_000  # after so much, the rest of the file is given up
CUT_BYTES = 1000  # a log that ends with the power loses part of one message, which is no damage
_KINDS = b"ABCDFILMOPQRS"
_DATA, _FORMAT, _PARAMETER, _SUBSCRIPTION = b"DFPA"
_LIKELY_HEADER = re.compile(rb".[\x00-\x3f][%b]" % _KINDS, re.DOTALL)
_PROOF_MESSAGES = 4  # garbage seldom passes for this many in a row
_TYPES = {"float": "<f4", "double": "<f8", "bool": "u1", "char": "u1"}
_TYPES |= {f"int{8 * size}_t": f"<i{size}" for size in (1, 2, 4, 8)}
_TYPES |= {f"uint{8 * size}_t": f"<u{size}" for size in (1, 2, 4, 8)}
_FIELD = re.compile(rf"({'|'.join(_TYPES)})(?:\[(\d\d?)\])? (\w+);")
_FLAT_FORMAT = re.compile(rf"(?:{_FIELD.pattern}){{1,200}}")
_NUMBER = re.compile(rb".(float|int32_t) (\w+)(.{4})", re.DOTALL)  # after the length of its text


class _Topic:
    """Gathers one topic's messages. An array's elements are columns named as `q[0]` is."""

    def __init__(self, fields: str, wanted: Collection[str]) -> None:
        self._columns: dict[str, tuple[str, int]] = {}
        self._least_bytes = self._most_bytes = 0
        for kind, count, name in _FIELD.findall(fields):
            for column in [f"{name}[{n}]" for n in range(int(count))] if count else [name]:
                if column in wanted:
                    self._columns[column] = _TYPES[kind], self._most_bytes
                self._most_bytes += np.dtype(_TYPES[kind]).itemsize
            if not name.startswith("_padding"):  # at the end of a message, that is left off
                self._least_bytes = self._most_bytes
        self.bodies: list[bytes] = []

    def take_table(self) -> Table:
        least, most, bodies = self._least_bytes, self._most_bytes, self.bodies
        whole = [body[:least] for body in bodies if least <= len(body) <= most]
        bodies.clear()
        joined = b"".join(whole)
        return {
            name: np.ndarray(len(whole), kind, joined, offset, least).copy()
            for name, (kind, offset) in (self._columns.items() if whole else ())
        }


class ULog:
    """Reads the parameters, and the `wanted` columns of the first instance of their topics."""

    def __init__(self, data: mmap.mmap, wanted: Mapping[str, Collection[str]]) -> None:
        self._data, self._wanted = data, wanted
        self._topics: dict[str, _Topic] = {}
        self._bodies: dict[bytes, list[bytes]] = {}  # by the id that the log gave a topic
        self._parameters: list[tuple[float, bytes, float]] = []
        self.is_damaged = False  # known once all is read

    def read_blocks(self) -> Iterator[Tables]:
        data, bodies, messages = self._data, self._bodies, _messages(self._data)
        expected, latest = HEADER_BYTES, b""
        for block_end in block_ends(data):
            for start, end in messages:
                self.is_damaged |= start != expected
                expected = end
                if data[start + 2] != _DATA:
                    self._define(data[start + 2], data[start + 3 : end], latest)
                elif (kept := bodies.get(data[start + 3 : start + 5])) is not None:
                    kept.append(latest := data[start + 5 : end])
                if end > block_end:
                    break
            yield self._take_tables()
        self.is_damaged |= len(data) - expected > CUT_BYTES

    def _define(self, kind: int, payload: bytes, latest: bytes) -> None:
        if kind == _FORMAT:
            name, _, fields = payload.decode("latin-1").partition(":")
            if name in self._wanted and _FLAT_FORMAT.fullmatch(fields):
                self._topics.setdefault(name, _Topic(fields, self._wanted[name]))
        elif kind == _SUBSCRIPTION and payload[0] == 0:
            if topic := self._topics.get(payload[3:].decode("latin-1")):
                self._bodies.setdefault(payload[1:3], topic.bodies)
        elif kind == _PARAMETER:
            number = _NUMBER.fullmatch(payload)
            if number and payload[0] == len(payload) - 5:
                (value,) = struct.unpack("<f" if number[1] == b"float" else "<i", number[3])
                # It has no time of its own, and every topic's messages begin with theirs.
                self._parameters.append((int.from_bytes(latest[:8], "little"), number[2], value))

    def _take_tables(self) -> Tables:
        tables = {name: topic.take_table() for name, topic in self._topics.items()}
        row: Any = [("TimeUS", float), ("Name", "S32"), ("Value", float)]
        parameters, self._parameters = np.array(self._parameters, row), []
        if len(parameters):
            tables[PARAMETERS] = {name: parameters[name] for name, _ in row}
        return {name: table for name, table in tables.items() if table}


def _messages(data: mmap.mmap) -> Iterator[tuple[int, int]]:
    """Where each starts and ends. One counts only if another follows it, or the file's end."""
    start, spare_bytes = HEADER_BYTES, MOST_DAMAGE_BYTES
    while True:
        end = _end(data, start)
        while end and ((after := _end(data, end)) or end + 3 > len(data)):
            yield start, end
            start, end = end, after
        matches = _likely_starts(data, start + 1, start + spare_bytes)
        found = next((at for at in matches if _starts_a_run(data, at)), None)
        if found is None:
            return
        start, spare_bytes = found, spare_bytes - (found - start)


def _likely_starts(data: mmap.mmap, first: int, last: int) -> Iterator[int]:
    while match := _LIKELY_HEADER.search(data, first, last):
        yield match.start()
        first = match.start() + 1


def _starts_a_run(data: mmap.mmap, start: int) -> bool:
    return all(start := _end(data, start) for _ in range(_PROOF_MESSAGES))


def _end(data: mmap.mmap, start: int) -> int:
    """0 if no whole message starts here."""
    if start + 3 > len(data) or data[start + 2] not in _KINDS:
        return 0
    end = start + 3 + data[start] + 256 * data[start + 1]
    return end if start + 3 < end <= len(data) else 0
