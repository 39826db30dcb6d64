"""Times every command and call beside the peers, and prints the tables of docs/performance.md."""

import argparse
import os
import platform
import re
import sys
import time
from pathlib import Path

import commands
import interfaces
import peers

SECTIONS = {
    "training": commands.training,
    "steps": interfaces.steps,
    "gradients": interfaces.gradients,
    "commands": commands.others,
    "logs": commands.large_logs,
    "calls": interfaces.calls,
    "peers": interfaces.other_simulators,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--only", nargs="+", choices=SECTIONS, default=SECTIONS, help="default: every section"
    )
    parser.add_argument(
        "--flybots-python",
        default=sys.executable if sys.version_info >= (3, 12) else "python3.12",
        help="Python 3.12 or later, to install flybots with (default: %(default)s)",
    )
    arguments = parser.parse_args()
    if "peers" in arguments.only:
        peers.install("flybots", arguments.flybots_python)

    print(machine())
    for name in dict.fromkeys(arguments.only):
        started_s = time.perf_counter()
        print(f"\n{SECTIONS[name]()}", flush=True)
        print(f"Timed {name} in {time.perf_counter() - started_s:.0f} s", file=sys.stderr)


def machine() -> str:
    described = Path("/proc/cpuinfo").read_text()
    processor = re.findall(r"model name\s*: (.*)", described)[:1]
    processor += ["AVX-512"] if "avx512f" in described else []
    cores = f"{len(os.sched_getaffinity(0))} cores"
    return ", ".join([*processor, cores, f"Python {platform.python_version()}."])


if __name__ == "__main__":
    main()
