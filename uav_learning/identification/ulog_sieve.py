"""Copies the sound messages of some topics out of a ULog, for pyulog to decode.

pyulog trusts lengths, array sizes and offsets, so one wrong byte can keep it busy for ever.
This only ever moves forward, and passes on nothing that pyulog would have to recover from.
"""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

HEADER_BYTES = 16
MOST_DAMAGE_BYTES = 4_000_000  # after so much, the rest of the file is given up
_KINDS = b"ABCDFILMOPQRS"
_DATA, _FLAGS, _FORMAT, _PARAMETER, _SUBSCRIPTION = b"DBFPA"
_LIKELY_HEADER = re.compile(rb".[\x00-\x3f][%b]" % _KINDS, re.DOTALL)
_PROOF_MESSAGES = 4  # garbage seldom passes for this many in a row
_FIELD = rb"(?:u?int(?:8|16|32|64)_t|float|double|bool|char)(?:\[\d\d?\])? \w+;"
_FLAT_FORMAT = re.compile(rb"(\w+):(?:%b){1,200}" % _FIELD)
_NUMBER = re.compile(rb".(?:float|int32_t) \w+.{4}", re.DOTALL)  # after the length of its text


class Sieved(NamedTuple):
    ulog: bytes
    is_damaged: bool


def sieve(data: bytes, topics: Collection[str]) -> Sieved:
    """Keeps the parameters, and the first instance of each topic."""
    undefined, unsubscribed = {topic.encode() for topic in topics}, set()
    head, body, ids = bytearray(data[:HEADER_BYTES]), bytearray(), set()
    expected, is_damaged = HEADER_BYTES, False
    for start, end in _messages(data):
        is_damaged |= start != expected
        expected, kind = end, data[start + 2]
        if kind == _DATA:
            if data[start + 3 : start + 5] in ids and end - start > 5:
                body += data[start:end]
            continue
        message, payload = data[start:end], data[start + 3 : end]
        if kind == _FLAGS and start == HEADER_BYTES and len(payload) >= 40:
            head += message[:19].ljust(len(message), b"\0")  # without its offsets into the file
        elif kind == _FORMAT and (flat := _FLAT_FORMAT.fullmatch(payload)) and flat[1] in undefined:
            undefined.remove(flat[1])
            unsubscribed.add(flat[1])
            head += message
        elif kind == _SUBSCRIPTION and payload[0] == 0 and payload[3:] in unsubscribed:
            unsubscribed.remove(payload[3:])
            ids.add(payload[1:3])
            body += message
        elif kind == _PARAMETER and _NUMBER.fullmatch(payload) and payload[0] == len(payload) - 5:
            (body or head).extend(message)
    # A log that ends with the power loses part of one message, which is no damage.
    return Sieved(bytes(head + body), is_damaged or len(data) - expected > 1000)


def _messages(data: bytes) -> Iterator[tuple[int, int]]:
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


def _likely_starts(data: bytes, first: int, last: int) -> Iterator[int]:
    while match := _LIKELY_HEADER.search(data, first, last):
        yield match.start()
        first = match.start() + 1


def _starts_a_run(data: bytes, start: int) -> bool:
    return all(start := _end(data, start) for _ in range(_PROOF_MESSAGES))


def _end(data: bytes, start: int) -> int:
    """0 if no whole message starts here."""
    if start + 3 > len(data) or data[start + 2] not in _KINDS:
        return 0
    end = start + 3 + data[start] + 256 * data[start + 1]
    return end if start + 3 < end <= len(data) else 0
