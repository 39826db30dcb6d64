"""Flies the aeroplane of a real PX4's SIH through the real MAVROS.

    python benchmarks/px4.py POLICY --px4 "COMMAND THAT STARTS PX4"

POLICY is a `fw-cruise` policy for px4_sih_plane.yaml. It needs ROS, MAVROS and this package
sourced, and a network namespace with only loopback. real_flights.py flies multirotors.
"""

import argparse
import contextlib
import json
import math
import shlex
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import rclpy
from flying import Observer, launching, require_isolation, running
from mavros_msgs.msg import PositionTarget
from mavros_msgs.srv import CommandBool, SetMode
from rcl_interfaces.srv import GetParameters, SetParameters
from rclpy.parameter import Parameter
from std_srvs.srv import SetBool

from uav_learning.control.commands import Course
from uav_learning.control.fixed_wing import errors
from uav_learning.control.law import Goal
from uav_learning.flight.policy import load_policy
from uav_learning.maths import UP
from uav_learning.nodes import mavros_messages as mavros
from uav_learning.nodes import messages
from uav_learning.vehicles.rigid_body import State

FCU_URL = "udp://127.0.0.1:14540@127.0.0.1:14580"
PARAMETERS = {
    "COM_OF_LOSS_T": 0.3,
    "COM_OBL_RC_ACT": 5,
    "COM_RC_OVERRIDE": 3,
    "MIS_TAKEOFF_ALT": 6.0,
}


class Pilot(Observer):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.folder = folder
        self.track: list[tuple[float, State]] = []
        self.mode, self.is_armed, self.landed_state = "", False, 0
        self._setpoints = self.create_publisher(
            PositionTarget, f"mavros/{mavros.POSITION_SETPOINT}", mavros.SENSOR
        )
        for topic, handler in {
            mavros.ODOMETRY: lambda m: self.track.append((time.monotonic(), messages.state(m))),
            "state": lambda m: vars(self).update(mode=m.mode, is_armed=m.armed),
            "extended_state": lambda m: vars(self).update(landed_state=m.landed_state),
        }.items():
            kind, _ = mavros.PUBLISHED[topic]
            self.create_subscription(kind, f"mavros/{topic}", handler, mavros.SENSOR)

    @property
    def state(self) -> State:
        return self.track[-1][1]

    def since(self, began_s: float) -> list[State]:
        return [state for time_s, state in self.track if time_s >= began_s]

    def select(self, mode: str) -> None:
        self.call(SetMode, "mavros/set_mode", custom_mode=mode)
        self.need(mode, lambda: self.mode == mode, 5.0)

    def set_parameters(self, values: dict[str, Any]) -> None:
        def are_read() -> bool:
            self.spin(1.0)
            answer = self.call(GetParameters, "mavros/param/get_parameters", names=list(values))
            return len(answer.values) == len(values) and all(each.type for each in answer.values)

        self.need("parameters", are_read)
        parameters = [Parameter(name, value=v).to_parameter_msg() for name, v in values.items()]
        self.call(SetParameters, "mavros/param/set_parameters", parameters=parameters)
        self.spin(2.0)

    def take_off(self, parameters: dict[str, Any]) -> None:
        self.set_parameters(PARAMETERS | parameters)
        self.select("AUTO.TAKEOFF")
        self.need("arming", lambda: self.call(CommandBool, "mavros/cmd/arming", value=True).success)
        self.need("take-off", lambda: self.mode == "AUTO.LOITER", 90.0)
        self.spin(3.0)

    def launching(self, policy: Path, **arguments: object) -> Any:
        self.status.clear()
        output = self.folder / "launch.txt"
        return launching(
            output, "fly_mavros.launch.py", policy=policy, log_folder=self.folder, **arguments
        )

    def stay_engaged(self, seconds: float) -> None:
        if self.spin(seconds, lambda: self.mode != "OFFBOARD"):
            self.spin(1.5)
            raise RuntimeError(f"the policy lost control: {self.bridge}")

    def fly_px4(self, goal_at: Callable[[float], Goal], seconds: float) -> None:
        """Under PX4's position controller."""
        began_s = time.monotonic()

        def send() -> None:
            goal = goal_at(time.monotonic() - began_s)
            target = PositionTarget(
                coordinate_frame=mavros.LOCAL_FRAME, type_mask=mavros.WITH_MOTION
            )
            target.position = messages.to_pose(goal.position_m, self.state.attitude).position
            target.velocity = messages.to_vector(goal.velocity_mps)
            target.acceleration_or_force = messages.to_vector(goal.acceleration_mps2)
            target.yaw = goal.heading_rad
            self._setpoints.publish(target)

        timer = self.create_timer(0.02, send)
        self.spin(0.2)
        self.select("OFFBOARD")
        self.stay_engaged(began_s + seconds - time.monotonic())
        self.select("AUTO.LOITER")
        self.destroy_timer(timer)
        self.spin(3.0)


@contextlib.contextmanager
def flight(px4: str, folder: Path) -> Iterator[Pilot]:
    folder.mkdir(parents=True)
    pilot = Pilot(folder)
    with running(folder / "px4.txt", *shlex.split(px4)):
        yield pilot
    pilot.destroy_node()


def cruise(pilot: Pilot, policy: Path) -> dict[str, Any]:
    """SIH's aeroplane flies two commands, and is handed back. Errors are each one's last."""
    found: dict[str, Any] = {}
    speed_mps = load_policy(policy).airframe.cruise_airspeed_mps
    with pilot.launching(policy, fcu_url=FCU_URL):
        pilot.take_off({"MIS_TAKEOFF_ALT": 60.0, "FW_ACRO_YAW_EN": 1, "FW_AIRSPD_TRIM": speed_mps})
        pilot.engage()
        for height_m, heading_rad in ((60.0, 0.0), (75.0, math.pi / 2)):
            pilot.stay_engaged(0.5)
            pilot.send(Course(heading_rad, speed_mps, height_m))
            pilot.stay_engaged(30.0)
            goal, late = Goal(UP * height_m, heading_rad), pilot.since(time.monotonic() - 5.0)
            error_m, _, error_rad = np.abs([errors(state, goal) for state in late]).mean(axis=0)
            found[f"at_{height_m:g}_m"] = {"error_m": error_m, "error_deg": math.degrees(error_rad)}
        found["hand_back"] = pilot.call(SetBool, "engage", data=False).success
        pilot.spin(5.0)
    return found | {"mode": pilot.mode}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("policy", type=Path)
    parser.add_argument("--px4", required=True, help="starts PX4 with SIH's aeroplane")
    parser.add_argument("--out", type=Path, help="a new folder for the logs")
    given = parser.parse_args()
    require_isolation()
    rclpy.init(args=[])
    with flight(given.px4, given.out or Path(tempfile.mkdtemp(), "plane")) as pilot:
        print(json.dumps(cruise(pilot, given.policy.resolve())))


if __name__ == "__main__":
    main()
