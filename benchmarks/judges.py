"""Our policies against other people's controllers, on their simulators: docs/judges.md."""

import argparse
import tempfile
from pathlib import Path

import peers
from rotorpy_cases import CASES
from rotorpy_judge import fly_file, table, train_and_fly


def absolute(text: str) -> Path:
    return Path(text).resolve()


def rotorpy(given: argparse.Namespace) -> None:
    peers.install("rotorpy")
    folder = given.keep or Path(tempfile.mkdtemp())
    for vehicle in given.vehicles:
        ours = {path.stem: fly_file(vehicle, path, given.quick) for path in given.fly} or {
            kind: train_and_fly(vehicle, kind, given.seed, folder, given.quick)
            for kind in ("linear", "neural")
        }
        print(table(vehicle, ours, given.quick), end="\n\n", flush=True)


def autopilot(given: argparse.Namespace) -> None:
    import autopilot_judge  # only this needs ROS

    print(autopilot_judge.table(given))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    judges = parser.add_subparsers(required=True)

    sub = judges.add_parser("rotorpy", help="against RAPTOR and SE3Control")
    sub.set_defaults(run=rotorpy)
    sub.add_argument("vehicles", nargs="+", choices=CASES)
    sub.add_argument("--fly", nargs="+", type=absolute, default=[], help="policies; default: train")
    sub.add_argument("--seed", type=int, default=0, help="for training")
    sub.add_argument("--keep", type=absolute, help="a folder for those policies, to use again")
    sub.add_argument("--quick", action="store_true", help="use a lighter integrator than RotorPy's")

    for name in ("px4", "ardupilot"):
        sub = judges.add_parser(name, help="against its own controller; it needs ROS and MAVROS")
        sub.set_defaults(run=autopilot, autopilot=name, step="judged")
        sub.add_argument("folder", type=absolute, help="for logs")
        sub.add_argument("policies", nargs="+", type=absolute)
        sub.add_argument("--start", required=True, metavar="COMMAND", help="as real_flights.py's")
        sub.add_argument("--set", nargs="*", default=[], metavar="NAME=VALUE", help="parameters")
        sub.add_argument("--flights", type=int, default=3, help="for each pilot")

    given = parser.parse_args()
    given.run(given)


if __name__ == "__main__":
    main()
