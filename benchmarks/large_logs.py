"""Logs as large as the commands accept: one simulated flight, over and over."""

import sys
from pathlib import Path

import numpy as np

from uav_learning.flight.log import MAX_LOG_BYTES

sys.path.append(str(Path(__file__).parents[1] / "test"))
import calibration_flights as flights
import ulog_files


def write_flight_log(path: Path) -> Path:
    frame, rows = flights.calm_flight(0)
    lines = flights.write_log(path, frame, rows).read_text().splitlines(keepends=True)
    samples = [line.partition(",")[2] for line in lines[-len(rows) :]]  # without their times
    with path.open("a") as file:
        later_s = 0.0
        while file.tell() + 2 * sum(map(len, lines)) < MAX_LOG_BYTES:
            later_s += rows[-1].time_s + 1.0
            pairs = zip(rows, samples, strict=True)
            file.write("".join(f'{{"t":{row.time_s + later_s},{rest}' for row, rest in pairs))
    return path


def write_ulog(path: Path) -> Path:
    """Every message is one that the fit reads, which is the slowest case."""
    frame, rows = flights.calm_flight(0)
    data = ulog_files.write_ulog(path, frame, ulog_files.topics_of(frame, rows)).read_bytes()
    starts, at = [], 16
    while at < len(data):
        starts += [at] if data[at + 2] == ord("D") else []
        at += 3 + int.from_bytes(data[at : at + 2], "little")
    flight = np.frombuffer(data[starts[0] :], np.uint8).copy()
    stamps = np.add.outer(np.array(starts) - starts[0] + 5, np.arange(8))
    later_us = np.uint64((rows[-1].time_s + 1.0) * 1e6)
    with path.open("ab") as file:
        for _ in range((MAX_LOG_BYTES - len(data)) // len(flight)):
            flight[stamps] = (flight[stamps].view("<u8") + later_us).view(np.uint8)
            file.write(flight.tobytes())
    return path
