"""Times every interface beside the peers, and prints the tables of docs/performance.md."""

import argparse
import os
import platform
import re
import sys
from pathlib import Path

from interfaces import SECTIONS
from scoreboard import Scoreboard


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

    board = Scoreboard(arguments.flybots_python)
    try:
        for name in dict.fromkeys(arguments.only):
            print(f"Timing {name}", file=sys.stderr)
            SECTIONS[name](board)
    finally:  # Ctrl-C keeps what was measured
        print(f"{machine()}\n\n{board.tables()}")


def machine() -> str:
    processor = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[:1]
    cores = f"{len(os.sched_getaffinity(0))} cores"
    return ", ".join([*processor, cores, f"Python {platform.python_version()}."])


if __name__ == "__main__":
    main()
