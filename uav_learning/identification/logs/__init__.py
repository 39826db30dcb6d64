"""Tells the three kinds of log apart by their content."""

import mmap
from pathlib import Path
from typing import BinaryIO

from uav_learning.errors import InputError, concerning
from uav_learning.files.text import PathLike
from uav_learning.flight.log import MAX_LOG_BYTES, is_flight_log
from uav_learning.identification.logs import dataflash_tables, ulog_tables
from uav_learning.identification.logs.dataflash import read_dataflash
from uav_learning.identification.logs.flight_log import read_flight_log
from uav_learning.identification.logs.ulog import read_ulog
from uav_learning.identification.record import Record


def read_record(path: PathLike) -> Record:
    """Of a large log, it holds the liveliest parts."""
    path = Path(path).expanduser()
    with concerning(path):
        try:
            if path.stat().st_size > MAX_LOG_BYTES:
                raise InputError(f"is over the limit of {MAX_LOG_BYTES // 10**9} GB")
            if not path.is_file():
                raise InputError("is not a file")
            with path.open("rb") as file:
                return _read(file)
        except OSError as error:
            raise InputError(f"cannot be read: {error.strerror}") from None


def _read(file: BinaryIO) -> Record:
    start = file.read(64)
    for magic, read in ((ulog_tables.MAGIC, read_ulog), (dataflash_tables.MAGIC, read_dataflash)):
        if start.startswith(magic):
            with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
                return read(data)
    if start.startswith(b"FMT,"):
        raise InputError("is a DataFlash log turned into text; give the .bin that it came from")
    if not is_flight_log(start):
        kinds = "a PX4 ULog, an ArduPilot DataFlash log nor a uav_learning flight log"
        raise InputError(f"is neither {kinds}" if start else "is empty")
    file.seek(0)
    return read_flight_log(file)
