"""How close `uav-learning identify` comes on simulated flights.

python benchmarks/identify.py [--airframes 15]
"""

import argparse
import sys
import tempfile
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--airframes", type=int, default=15)
    with tempfile.TemporaryDirectory() as folder:
        print(accuracy_table(parser.parse_args().airframes, Path(folder)))


if __name__ == "__main__":
    main()
