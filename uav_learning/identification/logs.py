"""Tells the three kinds of log apart by their content."""

from pathlib import Path

from uav_learning.errors import InputError, concerning
from uav_learning.files.text import PathLike
from uav_learning.flight.log import MAX_LOG_BYTES, is_flight_log, read_log
from uav_learning.identification import dataflash_tables, ulog
from uav_learning.identification.dataflash import read_dataflash
from uav_learning.identification.flight_log import from_flight_log
from uav_learning.identification.record import Record


def read_record(path: PathLike) -> Record:
    path = Path(path).expanduser()
    with concerning(path):
        start = _read(path, 64)
        if start.startswith(ulog.MAGIC):
            return ulog.read_ulog(_read(path))
        if start.startswith(dataflash_tables.MAGIC):
            return read_dataflash(_read(path))
        if start.startswith(b"FMT,"):
            raise InputError("is a DataFlash log turned into text; give the .bin that it came from")
        if not is_flight_log(start):
            kinds = "a PX4 ULog, an ArduPilot DataFlash log nor a uav_learning flight log"
            raise InputError(f"is neither {kinds}" if start else "is empty")
    log = read_log(path)
    with concerning(path):
        return from_flight_log(log)


def _read(path: Path, size: int = -1) -> bytes:
    try:
        if path.stat().st_size > MAX_LOG_BYTES:
            raise InputError(f"is over the limit of {MAX_LOG_BYTES // 10**9} GB")
        if not path.is_file():
            raise InputError("is not a file")
        with path.open("rb") as file:
            return file.read(size)
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}") from None
