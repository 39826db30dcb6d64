"""Tells the two kinds of log apart by their content."""

from pathlib import Path

from uav_learning.errors import InputError, concerning
from uav_learning.files.text import PathLike
from uav_learning.flight.log import MAX_LOG_BYTES, is_flight_log, read_log
from uav_learning.identification.flight_log import from_flight_log
from uav_learning.identification.record import Record
from uav_learning.identification.ulog import MAGIC, read_ulog


def read_record(path: PathLike) -> Record:
    path = Path(path).expanduser()
    with concerning(path):
        start = _start_of(path)
        if start.startswith(MAGIC):
            return read_ulog(path)
        if not is_flight_log(start):
            what = "neither a PX4 ULog nor a uav_learning flight log" if start else "empty"
            raise InputError(f"is {what}")
    log = read_log(path)
    with concerning(path):
        return from_flight_log(log)


def _start_of(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_LOG_BYTES:
            raise InputError(f"is over the limit of {MAX_LOG_BYTES // 10**9} GB")
        if not path.is_file():
            raise InputError("is not a file")
        with path.open("rb") as file:
            return file.read(64)
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}") from None
