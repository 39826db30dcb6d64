"""Tells the three kinds of log apart by their content."""

import mmap
from typing import BinaryIO

from uav_learning.errors import InputError
from uav_learning.files.text import PathLike
from uav_learning.flight.log import is_flight_log, opened_log
from uav_learning.identification.logs import dataflash_tables, ulog_tables
from uav_learning.identification.logs.dataflash import read_dataflash
from uav_learning.identification.logs.flight_log import read_flight_log
from uav_learning.identification.logs.ulog import read_ulog
from uav_learning.identification.record import Record


def read_record(path: PathLike) -> Record:
    """Of a large log, it holds the liveliest parts."""
    with opened_log(path) as file:
        return _read(file)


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
