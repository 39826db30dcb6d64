"""Flies the calibration flight on ArduCopter or PX4 in simulation, and fits its logs.

    python benchmarks/identify_sitl.py FOLDER --sitl "COMMAND THAT STARTS IT" --url URL [--wind 5]

The command runs in FOLDER and must serve MAVLink at the URL. Run this in `unshare -n`. The flight
leaves the autopilot's log, and one like the bridge's in shadow. Logs already there are reused.
"""

import argparse
import json
import shlex
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

from flying import require_isolation, running
from pymavlink import mavutil

from uav_learning.flight.calibration import DURATION_S, Offset, offset_at
from uav_learning.flight.log import LogWriter
from uav_learning.identification.fit import identify
from uav_learning.identification.logs import read_record
from uav_learning.maths import UP, Vec3

mavlink = mavutil.mavlink
FLIP = Vec3(1.0, -1.0, -1.0)  # between north-east-down and north-west-up
HEIGHT_M = 6.0
STREAMS = ("LOCAL_POSITION_NED", "ATTITUDE_QUATERNION", "ATTITUDE_TARGET")
STREAM_PERIOD_US = 20_000
LONGEST_WAIT_S = 120.0


class Copter:
    """Keeps to the simulator's clock, so that it may run at any speed."""

    def __init__(self, url: str) -> None:
        self.link = mavutil.mavlink_connection(url, retries=20)
        self.time_s = 0.0
        self.log: LogWriter | None = None
        self.goal: Offset | None = None
        if not (heartbeat := self.link.wait_heartbeat(timeout=40.0)):
            raise SystemExit(f"no autopilot answers at {url}; see sitl.txt")
        self.is_px4 = heartbeat.autopilot == mavlink.MAV_AUTOPILOT_PX4
        for name in STREAMS:
            number = getattr(mavlink, f"MAVLINK_MSG_ID_{name}")
            self.command(mavlink.MAV_CMD_SET_MESSAGE_INTERVAL, number, STREAM_PERIOD_US)

    def command(self, number: int, *values: float) -> None:
        self.link.mav.command_long_send(1, 1, number, 0, *values, *[0.0] * (7 - len(values)))

    def step(self) -> None:
        """Sends the goal, and listens until the next attitude."""
        if self.goal:
            self.send(self.goal)
        while message := self.link.recv_match(blocking=True, timeout=10.0):
            if self.log and message.get_type() in STREAMS:
                self.log.sample(message.time_boot_ms / 1e3, **channels(message), airborne=True)
            if message.get_type() == "ATTITUDE_QUATERNION":
                self.time_s = message.time_boot_ms / 1e3
                return
        raise SystemExit("the autopilot has gone silent")

    def wait(self, duration_s: float) -> None:
        end_s = self.time_s + duration_s
        while self.time_s < end_s:
            self.step()

    def insist(self, ask: Callable[[], None], is_done: Callable[[], bool]) -> None:
        end_s = self.time_s + LONGEST_WAIT_S
        while not is_done():
            if self.time_s > end_s:
                raise SystemExit(f"the autopilot refuses: {self.link.messages.get('STATUSTEXT')}")
            ask()
            self.wait(1.0)

    @property
    def position_m(self) -> Vec3:
        at = self.link.messages.get("LOCAL_POSITION_NED")
        return Vec3(at.x, at.y, at.z).times(FLIP) if at else Vec3(0.0, 0.0, 0.0)

    def take_off(self) -> None:
        def ask() -> None:
            self.link.set_mode("OFFBOARD" if self.is_px4 else "GUIDED")
            self.link.arducopter_arm()
            if not self.is_px4:
                self.command(mavlink.MAV_CMD_NAV_TAKEOFF, *[0.0] * 6, HEIGHT_M)

        self.goal = Offset(UP * HEIGHT_M) if self.is_px4 else None
        self.insist(ask, lambda: self.position_m.z > HEIGHT_M - 0.5)
        self.wait(4.0)

    def calibrate(self) -> float:
        """Facing north. Returns how far it strayed from where it began."""
        start_s, start_m, furthest_m = self.time_s, self.position_m, 0.0
        while self.time_s < start_s + DURATION_S:
            offset = offset_at(self.time_s - start_s)
            self.goal = offset._replace(position_m=start_m + offset.position_m)
            self.step()
            furthest_m = max(furthest_m, (self.position_m - start_m).norm())
        return furthest_m

    def send(self, goal: Offset) -> None:
        numbers = [x for vector in goal[:3] for x in vector.times(FLIP)]
        frame, mask = mavlink.MAV_FRAME_LOCAL_NED, mavlink.POSITION_TARGET_TYPEMASK_YAW_RATE_IGNORE
        self.link.mav.set_position_target_local_ned_send(
            0, 1, 1, frame, mask, *numbers, -goal.heading_rad, 0.0
        )


def channels(message: Any) -> dict[str, Any]:
    def vector(*names: str) -> Vec3:
        return Vec3(*(getattr(message, name) for name in names)).times(FLIP)

    if message.get_type() == "LOCAL_POSITION_NED":
        return {"position_m": vector(*"xyz"), "velocity_mps": vector("vx", "vy", "vz")}
    if message.get_type() == "ATTITUDE_TARGET":
        rates_radps = vector("body_roll_rate", "body_pitch_rate", "body_yaw_rate")
        return {"autopilot_target": (*rates_radps, message.thrust)}
    return {
        "attitude": (message.q1, *vector("q2", "q3", "q4")),
        "rates_radps": vector("rollspeed", "pitchspeed", "yawspeed"),
    }


def fly(given: argparse.Namespace) -> None:
    require_isolation()
    folder = given.folder
    folder.mkdir(parents=True, exist_ok=True)
    with running(folder / "sitl.txt", "env", "-C", folder, *shlex.split(given.sitl)):
        copter = Copter(given.url)
        wind = {"SIM_WIND_T": 1, "SIM_WIND_SPD": given.wind, "SIM_WIND_TURB": given.wind / 5}
        for name, value in wind.items() if given.wind else ():
            copter.link.param_set_send(name, value)
        copter.wait(10.0)
        copter.link.param_fetch_all()
        copter.take_off()
        copter.log = log = LogWriter(folder / "shadow.jsonl")
        # PX4 sends the bits of its whole numbers as if they were floats.
        log.parameters({k: x for k, x in copter.link.params.items() if x == 0 or abs(x) > 1e-30})
        print(json.dumps({"furthest_m": copter.calibrate()}))
        copter.log = copter.goal = None
        log.close()
        copter.insist(lambda: copter.link.set_mode("LAND"), lambda: not copter.link.motors_armed())
    shutil.copy(max([*folder.rglob("*.BIN"), *folder.rglob("*.ulg")]), folder / "onboard")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=lambda text: Path(text).resolve())
    parser.add_argument("--sitl", required=True, help="starts the autopilot and its simulator")
    parser.add_argument("--url", default="tcp:127.0.0.1:5760")
    parser.add_argument("--wind", type=float, default=0.0, help="m/s; for ArduCopter only")
    given = parser.parse_args()
    if not (given.folder / "onboard").exists():
        fly(given)
    for name in ("onboard", "shadow.jsonl"):
        found = identify(read_record(given.folder / name))
        print(json.dumps({"log": name, **found.values, "advice": found.advice}))


if __name__ == "__main__":
    main()
