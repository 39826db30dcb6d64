"""The exported C beside the Python law: its error, its speed, and its size on a Cortex-M4.

python benchmarks/c_export.py [POLICY ...]

It needs `apt install gcc-arm-none-eabi libnewlib-arm-none-eabi`.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from tables import figure, markdown
from timing import best_seconds

from uav_learning import Policy, load_policy
from uav_learning.flight.policy import shipped_policy

sys.path.append(str(Path(__file__).parents[1] / "test"))
from c_law import STRICT, built, python_commands, recorded_flight, rows

CORTEX_M4 = ["-mcpu=cortex-m4", "-mthumb", "-mfloat-abi=hard", "-mfpu=fpv4-sp-d16", "-Os"]
# Only what the step reaches, with what it takes from libm.
LINKED = [
    "-nostartfiles",
    "--specs=nano.specs",
    "-Wl,--gc-sections,-e,law_step,-u,law_start",
    "-lm",
]
REPLAYS = 20


def cortex_m4_bytes(folder: Path) -> tuple[int, int]:
    """The flash and the stack."""
    build = ["arm-none-eabi-gcc", *STRICT, *CORTEX_M4]
    subprocess.run([*build, "-fstack-usage", "-c", "law.c"], cwd=folder, check=True)
    subprocess.run([*build, "law.o", *LINKED, "-o", "law.elf"], cwd=folder, check=True)
    text, data = subprocess.check_output(["arm-none-eabi-size", folder / "law.elf"]).split()[6:8]
    frames = (line.split("\t")[1] for line in (folder / "law.su").read_text().splitlines())
    return int(text) + int(data), sum(map(int, frames))


def measured(policy: Policy, folder: Path) -> list[str]:
    law, flight, replay = policy.make_task().law, recorded_flight(policy), built(policy, folder)
    inputs, expected = rows(flight), rows(python_commands(policy, law, flight))
    error = np.abs(replay(inputs, expected.shape[1])[0] - expected).max()
    python_s = best_seconds(lambda: python_commands(policy, law, flight)) / len(flight)
    c_s = best_seconds(lambda: replay(inputs, expected.shape[1], REPLAYS)) / REPLAYS / len(flight)
    hidden = "×".join(str(layer.width) for layer in policy.shape.hidden)
    return [
        f"{policy.task}, {hidden or 'linear'}",
        f"{error:.0e}",
        figure(c_s * 1e6),
        f"{figure(python_s / c_s)}×",
        *(f"{size:,}" for size in cortex_m4_bytes(folder)),
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("more", nargs="*", metavar="POLICY", help="beside three shipped ones")
    paths = [*map(shipped_policy, ("hover", "trajectory", "fw-cruise")), *parser.parse_args().more]
    with tempfile.TemporaryDirectory() as scratch:
        table = [measured(load_policy(p), Path(scratch, str(i))) for i, p in enumerate(paths)]
    header = "Policy", "Greatest error", "Step, µs", "Beside Python", "Flash, bytes", "Stack, bytes"
    print(markdown(header, table))
