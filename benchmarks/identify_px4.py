"""Fits a real PX4's SIH quadrotor, which has been changed, from its ULog and from a shadow log.

    python benchmarks/identify_px4.py FOLDER --px4 "COMMAND THAT STARTS PX4" --ulogs ITS-FOLDER

It needs what px4.py needs. Logs that FOLDER already holds are used again.
"""

import argparse
import contextlib
import json
import shutil
from collections.abc import Iterator
from pathlib import Path

import rclpy
from flying import require_isolation, running
from px4 import FCU_URL, Pilot, flight

import uav_learning
from uav_learning.control.law import Goal
from uav_learning.identification.fit import identify
from uav_learning.identification.logs import read_record
from uav_learning.maths import UP, ZERO, Vec3
from uav_learning.vehicles.rigid_body import GRAVITY_MPS2

STOCK = "px4_sih"
STEP_S = 3.125
EAST, NORTH = Vec3(4.0, 0.0, 0.0), Vec3(0.0, 4.0, 0.0)
STEPS = [(EAST, 0), (ZERO, 0), (NORTH, 0), (ZERO, 0), (UP * 3, 0), (ZERO, 0), (ZERO, 1), (ZERO, 0)]


@contextlib.contextmanager
def airborne(given: argparse.Namespace, name: str) -> Iterator[Pilot]:
    link = f"fcu_url:={given.fcu_url}", f"tgt_system:={given.system}"
    with (
        flight(given.px4, given.folder / name) as pilot,
        running(pilot.folder / "mavros.txt", "ros2", "launch", "mavros", "px4.launch", *link),
    ):
        vehicle = {"SIH_MASS": given.mass, "SIH_KDV": given.drag, "SIH_T_TAU": given.lag}
        pilot.take_off(vehicle | {"MPC_THR_HOVER": truth(given)["hover_throttle"]})
        yield pilot


def truth(given: argparse.Namespace) -> dict[str, float]:
    stock = uav_learning.load_airframe(STOCK)
    return {
        "hover_throttle": given.mass * GRAVITY_MPS2 / stock.max_thrust_n,
        "drag_per_s": given.drag / given.mass,
        "motor_lag_s": given.lag,
        "roll_gain_per_s": stock.rate_bandwidth_per_s.x,
        "pitch_gain_per_s": stock.rate_bandwidth_per_s.y,
        "yaw_gain_per_s": stock.rate_bandwidth_per_s.z,
    }


def calibrate(given: argparse.Namespace, policy: Path) -> None:
    """Position steps under PX4's own controller, logged by PX4 and by the bridge in shadow."""
    with airborne(given, "steps") as pilot, pilot.launching(policy, shadow=True):
        pilot.spin(5.0)
        start_m = pilot.state.position_m

        def goal_at(time_s: float) -> Goal:
            step_m, heading_rad = STEPS[int(time_s / STEP_S) % len(STEPS)]
            return Goal(start_m + step_m, float(heading_rad))

        for _ in range(2):
            pilot.fly_px4(goal_at, STEP_S * len(STEPS))
    shutil.copy(max(pilot.folder.glob("flight-*.jsonl")), given.folder / "steps.jsonl")
    newest = max(given.ulogs.rglob("*.ulg"), key=lambda path: path.stat().st_mtime)
    shutil.copy(newest, given.folder / "steps.ulg")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=lambda text: Path(text).resolve())
    parser.add_argument("--px4", required=True, help="starts PX4 with the sihsim_quadx model")
    parser.add_argument("--ulogs", required=True, type=Path, help="where that PX4 keeps its logs")
    parser.add_argument("--fcu-url", default=FCU_URL)
    parser.add_argument("--system", type=int, default=1, help="that PX4's MAVLink id")
    parser.add_argument("--mass", type=float, default=0.8, help="SIH_MASS, whose default is 1")
    parser.add_argument("--drag", type=float, default=0.2, help="SIH_KDV, whose default is 1")
    parser.add_argument("--lag", type=float, default=0.07, help="SIH_T_TAU, whose default is 0.05")
    given = parser.parse_args()
    require_isolation()
    rclpy.init(args=[])
    folder = given.folder
    if not (folder / "steps.ulg").exists():
        stock = folder / "stock.policy.yaml"
        if not stock.exists():
            uav_learning.train("trajectory", airframe=STOCK).policy.save(stock)
        calibrate(given, stock)
    for log in ("steps.jsonl", "steps.ulg"):
        found = identify(read_record(folder / log))
        pairs = {name: (value, found.values[name]) for name, value in truth(given).items()}
        print(json.dumps({"log": log, "truth, then estimate and interval": pairs}), flush=True)


if __name__ == "__main__":
    main()
