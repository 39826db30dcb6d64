"""Flies the real bridge and policy nodes against the simulator, which speaks MAVROS's interface.

    python benchmarks/bridge.py missions          # all six tasks, in wind
    python benchmarks/bridge.py soak --minutes 30  # latency, memory and CPU, at 100 Hz odometry

It needs ROS and this package sourced, and a network namespace with only loopback.
"""

import argparse
import json
import os
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import rclpy
from flying import Observer, child, launching, require_isolation

from uav_learning.control.commands import Route
from uav_learning.flight.log import read_log
from uav_learning.maths import Vec3
from uav_learning.tasks.catalogue import TASKS

WIND_MPS = 4.0
LEG_S = 10.0
CORNERS_M = (Vec3(0.0, 0.0, 3.0), Vec3(2.0, 0.0, 3.0), Vec3(2.0, 2.0, 5.0))
NODES = ("mavros_bridge_node", "policy_node", "guard_node")


def simulated(folder: Path, **arguments: object) -> Any:
    os.environ["HOME"] = str(folder)  # where the flight log goes
    output = folder / "launch.txt"
    return launching(output, "fly_sim.launch.py", via_mavros=True, wind_mps=WIND_MPS, **arguments)


def mission(observer: Observer, folder: Path, task: str) -> dict[str, Any]:
    observer.spin(1.0)
    observer.status.clear()
    with simulated(folder, task=task, mission=True):
        observer.need(
            "verdict", lambda: "succeeded" in observer.status.get("mavros_simulator", {}), 150.0
        )
        verdict = observer.status["mavros_simulator"]
        return {"task": task, "fault": observer.bridge["last_fault"]} | verdict


def usage(pid: int) -> tuple[float, float]:
    """Resident megabytes, and CPU seconds so far."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    ticks = int(fields[11]) + int(fields[12])
    return int(fields[21]) * os.sysconf("SC_PAGE_SIZE") / 1e6, ticks / os.sysconf("SC_CLK_TCK")


def soak(observer: Observer, folder: Path, minutes: float) -> dict[str, Any]:
    legs, samples = round(minutes * 60.0 / LEG_S), []
    with simulated(folder) as launch:
        observer.engage()
        pids = [child(launch.pid, name) for name in NODES]
        for leg in range(legs + 1):
            samples.append([usage(pid) for pid in pids])
            observer.send(Route((CORNERS_M[leg % len(CORNERS_M)],)))
            if observer.spin(LEG_S, lambda: observer.bridge["last_fault"] != "none"):
                break
        found: dict[str, Any] = {"minutes": leg * LEG_S / 60.0} | observer.bridge
    for name, (megabytes, cpu_s) in zip(NODES, np.transpose(samples, (1, 2, 0)), strict=True):
        found[name] = {
            "megabytes_by_tenth": [
                round(part.max(), 1) for part in np.array_split(megabytes, min(leg, 10))
            ],
            "cores": round((cpu_s[-1] - cpu_s[0]) / (leg * LEG_S), 3),
        }
    channels = read_log(next(folder.rglob("flight-*.jsonl"))).channels
    latencies_ms = 1e3 * channels["latency_s"].values[channels["engaged"].values > 0]
    return found | {
        f"latency_p{p}_ms": round(np.percentile(latencies_ms, p), 2) for p in (50, 99, 100)
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=("missions", "soak"))
    parser.add_argument("--minutes", type=float, default=30.0)
    given = parser.parse_args()
    require_isolation()
    rclpy.init(args=[])
    observer = Observer()
    with tempfile.TemporaryDirectory() as folder:
        if given.what == "soak":
            print(json.dumps(soak(observer, Path(folder), given.minutes)))
        for task in TASKS if given.what == "missions" else ():
            print(json.dumps(mission(observer, Path(folder), task)), flush=True)


if __name__ == "__main__":
    main()
