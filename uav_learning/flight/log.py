"""The flight log: one JSON object a line, so that a kill loses at most the line being written."""

import array
import contextlib
import json
import threading
from collections import deque
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, Protocol

import numpy as np

from uav_learning.control.network import Array
from uav_learning.errors import InputError, concerning
from uav_learning.files.schema import FORMAT_VERSION
from uav_learning.files.text import PathLike, reading

MAX_LOG_BYTES = 1_000_000_000
FLUSH_PERIOD_S = 0.05
_MARK = "uav_learning_flight_log"

# What a sample may hold, and how many numbers each is. Frames are those of the ROS graph.
CHANNELS = {
    "position_m": 3,
    "velocity_mps": 3,  # world frame
    "attitude": 4,  # w, x, y, z
    "rates_radps": 3,
    "airspeed_mps": 1,
    "goal_m": 3,
    "wrench": 4,  # the policy's thrust and torques
    "command": 4,  # body rates and throttle made from that wrench, whether sent or not
    "autopilot_target": 4,  # the body rates and throttle that the autopilot says it follows
    "latency_s": 1,
    "engaged": 1,
    "airborne": 1,
}


class Journal(Protocol):
    """Where the bridge tells what happened. A `LogWriter` is one."""

    def event(self, time_s: float, text: str) -> None: ...

    def sample(self, time_s: float, **channels: Any) -> None: ...

    def parameters(self, values: dict[str, float]) -> None: ...


class LogWriter:
    """Appends to a new file. Times are seconds on any one clock."""

    def __init__(self, path: PathLike, **header: Any) -> None:
        self.path = Path(path).expanduser()
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self._file = self.path.open("x", encoding="utf-8", buffering=1)
        except OSError as error:
            raise InputError(f"{self.path}: cannot be written: {error.strerror}") from None
        self._write({_MARK: FORMAT_VERSION, **header})

    def sample(self, time_s: float, **channels: Any) -> None:
        """Record any of `CHANNELS`, as numbers or tuples of numbers."""
        self._write({"t": time_s, **channels})

    def event(self, time_s: float, text: str) -> None:
        self._write({"t": time_s, "event": text})

    def parameters(self, values: dict[str, float]) -> None:
        """Record autopilot parameters, by the autopilot's names."""
        self._write({"parameters": values})

    def close(self) -> None:
        self._file.close()

    def _write(self, record: dict[str, Any]) -> None:
        self._file.write(_line(record))


class BackgroundLog(LogWriter):
    """Writes from a thread of its own, so that a slow or full disk cannot stop a flight."""

    def __init__(self, path: PathLike, **header: Any) -> None:
        self.problem = ""  # why it has stopped writing
        self._waiting: deque[dict[str, Any]] = deque(maxlen=10_000)
        self._closing = threading.Event()
        super().__init__(path, **header)
        self._thread = threading.Thread(target=self._drain, daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closing.set()
        self._thread.join()

    def _write(self, record: dict[str, Any]) -> None:
        self._waiting.append(record)

    def _drain(self) -> None:
        size, is_last = 0, False
        try:
            with self._file:
                while not is_last:
                    is_last = self._closing.wait(FLUSH_PERIOD_S)
                    text = "".join(
                        _line(self._waiting.popleft()) for _ in range(len(self._waiting))
                    )
                    if (size := size + len(text)) > MAX_LOG_BYTES:
                        self.problem = f"it has reached {MAX_LOG_BYTES // 10**9} GB"
                        return
                    self._file.write(text)
        except OSError as error:
            self.problem = str(error.strerror)


def _line(record: dict[str, Any]) -> str:
    return json.dumps(record, separators=(",", ":")) + "\n"


class Series(NamedTuple):
    times_s: Array
    values: Array  # a row for each time


class FlightLog(NamedTuple):
    header: dict[str, Any]
    channels: dict[str, Series]
    events: list[tuple[float, str]]
    parameters: dict[str, float]
    damaged_lines: int


def is_flight_log(start: bytes) -> bool:
    return _MARK.encode() in start[:64]


@contextlib.contextmanager
def opened_log(path: PathLike) -> Iterator[BinaryIO]:
    """A log of any format, if it is within the limit on size. Errors inside name the file."""
    with concerning(path), reading():
        path = Path(path).expanduser()
        if path.stat().st_size > MAX_LOG_BYTES:
            raise InputError(f"is over the limit of {MAX_LOG_BYTES // 10**9} GB")
        if not path.is_file():
            raise InputError("is not a file")
        with path.open("rb") as file:
            yield file


def read_log(path: PathLike, names: Collection[str] = CHANNELS) -> FlightLog:
    """Lines that a kill or a power loss damaged are counted and passed over.

    Only the channels in `names` are kept.
    """
    with opened_log(path) as file:
        return _parse(_header(file), file, names)


def read_parts(file: BinaryIO, part_bytes: int) -> Iterator[FlightLog]:
    """For a log that may be too large to hold."""
    header = _header(file)
    while lines := file.readlines(part_bytes):
        yield _parse(header, lines, CHANNELS)


def _header(file: BinaryIO) -> dict[str, Any]:
    try:
        header: dict[str, Any] = json.loads(file.readline(100_000))
        is_newer = header.pop(_MARK) > FORMAT_VERSION
    except (ValueError, KeyError, TypeError, AttributeError):
        raise InputError("is not a uav_learning flight log") from None
    if is_newer:
        raise InputError("is in a newer format than this release reads; upgrade uav_learning")
    return header


def _parse(header: dict[str, Any], lines: Any, names: Collection[str]) -> FlightLog:
    rows = {name: array.array("d") for name in names}
    events, parameters, damaged = [], {}, 0
    for line in lines:
        try:
            record = json.loads(line)
            parameters.update(record.get("parameters", {}))
            if "event" in record:
                events.append((float(record["t"]), str(record["event"])))
            for name in record.keys() & rows.keys():
                values = [record[name]] if CHANNELS[name] == 1 else record[name]
                if len(values) != CHANNELS[name]:
                    raise ValueError(name)
                rows[name].extend([*map(float, (record["t"], *values))])
        except (ValueError, KeyError, TypeError, AttributeError):
            damaged += 1
    tables = {
        name: np.frombuffer(table).reshape(-1, 1 + CHANNELS[name])
        for name, table in rows.items()
        if table
    }
    channels = {name: Series(table[:, 0], table[:, 1:]) for name, table in tables.items()}
    return FlightLog(header, channels, events, parameters, damaged)
