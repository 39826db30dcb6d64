"""How close `uav-learning identify` comes on simulated flights, and how long a large log takes.

python benchmarks/identify.py [--airframes 15] [--megabytes 100]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from tables import markdown

from uav_learning.errors import InputError
from uav_learning.identification.fit import identify
from uav_learning.identification.fitting.solver import Estimate
from uav_learning.identification.logs import read_record

sys.path.append(str(Path(__file__).parents[1] / "test"))
import calibration_flights as flights
import ulog_files

FIRST_SEED = 1000  # the tests, on which thresholds were chosen, use low seeds
WEATHER = {"calm": flights.in_calm, "gusty": lambda frame: frame}
Trial = tuple[dict[str, float], dict[str, Estimate | None]]


def trials(seed: int, folder: Path) -> dict[str, Trial]:
    """One airframe's, by the table's columns."""
    results = {}
    for weather, in_it in WEATHER.items():
        frame = in_it(flights.random_airframe(seed))
        rows = flights.fly(frame, seed)
        for kind in ("engaged", "shadow"):
            log = flights.write_log(
                folder / f"{weather}-{kind}-{seed}", frame, rows, kind == "shadow"
            )
            try:
                found = identify(read_record(log)).values
            except InputError:
                found = {}
            results[f"{weather}, {kind}"] = flights.truth(frame, rows), found
    return results


def accuracy_table(count: int, folder: Path) -> str:
    with ProcessPoolExecutor() as pool:
        results = list(pool.map(trials, range(FIRST_SEED, FIRST_SEED + count), [folder] * count))
    columns = {column: [each[column] for each in results] for column in results[0]}
    names, _ = results[0]["calm, engaged"]
    rows = [[name, *(accuracy(name, each) for each in columns.values())] for name in names]
    return markdown(["Within tolerance, worst error, in interval", *columns], rows)


def accuracy(name: str, results: list[Trial]) -> str:
    """How many are within tolerance; the worst error; how many intervals hold the truth."""
    pairs = [(truth[name], each) for truth, found in results if (each := found.get(name))]
    errors = np.array([abs(each.value / truth - 1.0) for truth, each in pairs])
    close = np.sum(errors <= flights.tolerance(name))
    held = sum(each.low <= truth <= each.high for truth, each in pairs)
    unknown = f", {len(results) - len(pairs)} unknown" if len(pairs) < len(results) else ""
    return f"{close}, {errors.max():.1%}, {held}{unknown}"


def write_large_log(megabytes: float, path: Path) -> None:
    """One flight, over and over. Every message is one that the fit reads, which is the slowest."""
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
        for _ in range(int((megabytes * 1e6 - len(data)) / len(flight))):
            flight[stamps] = (flight[stamps].view("<u8") + later_us).view(np.uint8)
            file.write(flight.tobytes())


def large_log(megabytes: float, folder: Path) -> str:
    log = folder / "large.ulg"
    with ProcessPoolExecutor(1) as pool:  # a child's peak memory starts from its parent's
        pool.submit(write_large_log, megabytes, log).result()
    command = [sys.executable, "-m", "uav_learning", "identify", str(log)]
    started_s = time.perf_counter()
    child = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit("the large log was not fitted")
    return (
        f"A ULog of {log.stat().st_size / 1e6:.0f} MB: {time.perf_counter() - started_s:.1f} s "
        f"({usage.ru_utime + usage.ru_stime:.1f} s of CPU) and {usage.ru_maxrss / 1e3:.0f} MB"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--airframes", type=int, default=15, help="0 skips these")
    parser.add_argument("--megabytes", type=float, default=100.0, help="0 skips this")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if arguments.airframes:
            print(accuracy_table(arguments.airframes, Path(folder)))
        if arguments.megabytes:
            print(large_log(arguments.megabytes, Path(folder)))


if __name__ == "__main__":
    main()
