"""Flies a real PX4's SIH quadrotor through the real MAVROS, beside PX4's own position controller.

    python benchmarks/px4.py compare|faults|plane POLICIES --px4 "COMMAND THAT STARTS PX4"

POLICIES is a folder with hover.yaml, trajectory.yaml and landing.yaml for one airframe, whose
thrust, drag and motor lag SIH is given; or, for SIH's aeroplane, with fw-cruise.yaml.
It needs ROS, MAVROS and this package sourced, and a
network namespace with only loopback.
"""

import argparse
import contextlib
import functools
import json
import math
import os
import shlex
import signal
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import rclpy
from flying import Observer, child, interrupt, launching, require_isolation, running
from mavros_msgs.msg import PositionTarget
from mavros_msgs.srv import CommandBool, SetMode
from rcl_interfaces.srv import GetParameters, SetParameters
from rclpy.parameter import Parameter
from std_srvs.srv import SetBool

from uav_learning.control.commands import Course, Route, Trajectory
from uav_learning.control.fixed_wing import errors
from uav_learning.control.law import Goal
from uav_learning.flight.log import FlightLog, read_log
from uav_learning.flight.policy import load_policy
from uav_learning.maths import UP, ZERO, Vec3
from uav_learning.nodes import mavros_messages as mavros
from uav_learning.nodes import messages
from uav_learning.tasks.trajectory import AMPLITUDES_M, FREQUENCIES_HZ, Lissajous
from uav_learning.vehicles.rigid_body import State

FCU_URL = "udp://127.0.0.1:14540@127.0.0.1:14580"
PARAMETERS = {
    "COM_OF_LOSS_T": 0.3,
    "COM_OBL_RC_ACT": 5,
    "COM_RC_OVERRIDE": 3,
    "MIS_TAKEOFF_ALT": 6.0,
}
FAULTS = ("policy_node", "mavros_bridge_node", "ctrl-c")
SETTLE_S, MEASURED_S = 5.0, 20.0
STEPS_M = (Vec3(2.0, 0.0, 0.0), Vec3(2.0, 2.0, 0.0), Vec3(2.0, 2.0, 2.0))
HALF_LISSAJOUS = Lissajous(AMPLITUDES_M * 0.5, FREQUENCIES_HZ, ZERO)
WITH_FEED_FORWARD = 2048  # only the yaw rate is ignored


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

    def take_off_as(self, policy: Path) -> None:
        frame = load_policy(policy).airframe
        vehicle = {
            "SIH_T_MAX": frame.rotor_max_thrust_n,
            "SIH_Q_MAX": frame.rotor_max_thrust_n * frame.torque_per_thrust_m,
            "SIH_KDV": frame.drag_per_s * frame.mass_kg,
            "SIH_T_TAU": frame.motor_lag_s,
            "MPC_THR_HOVER": frame.hover_throttle,
        }
        self.take_off(vehicle)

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

    def last_log(self) -> FlightLog:
        return read_log(max(self.folder.glob("flight-*.jsonl")))

    def fly_px4(self, goal_at: Callable[[float], Goal]) -> float:
        """The RMS error of PX4's position controller, given velocity and acceleration too."""
        began_s = time.monotonic()

        def send() -> None:
            goal = goal_at(time.monotonic() - began_s)
            target = PositionTarget(
                coordinate_frame=mavros.LOCAL_FRAME, type_mask=WITH_FEED_FORWARD
            )
            target.position = messages.to_pose(goal.position_m, self.state.attitude).position
            target.velocity = messages.to_vector(goal.velocity_mps)
            target.acceleration_or_force = messages.to_vector(goal.acceleration_mps2)
            target.yaw = goal.heading_rad
            self._setpoints.publish(target)

        timer = self.create_timer(0.02, send)
        self.spin(0.2)
        self.select("OFFBOARD")
        self.stay_engaged(began_s + SETTLE_S + MEASURED_S - time.monotonic())
        error_m = self.rms_error_m(began_s, goal_at)
        self.select("AUTO.LOITER")
        self.destroy_timer(timer)
        self.spin(3.0)
        return error_m

    def fly_policy(self, goal_at: Callable[[float], Goal]) -> float:
        began_s = time.monotonic()
        self.stay_engaged(SETTLE_S + MEASURED_S)
        return self.rms_error_m(began_s, goal_at)

    def rms_error_m(self, began_s: float, goal_at: Callable[[float], Goal]) -> float:
        errors_m = [
            math.dist(state.position_m, goal_at(time_s - began_s).position_m)
            for time_s, state in self.track
            if time_s > began_s + SETTLE_S
        ]
        return math.hypot(*errors_m) / math.sqrt(len(errors_m))

    def hover_here(self) -> Callable[[float], Goal]:
        goal = Goal(self.state.position_m, self.state.attitude.heading_rad())
        return lambda _: goal

    def lissajous_from_here(self) -> tuple[Trajectory, Callable[[float], Goal]]:
        """Both controllers get the same curve, with the same ramp."""
        times_s = np.arange(0.0, SETTLE_S + MEASURED_S + 1.0, 0.1)
        offsets_m = np.array([HALF_LISSAJOUS.at(time_s).position_m for time_s in times_s.tolist()])
        curve = Trajectory(times_s, offsets_m - offsets_m[0] + np.array(self.state.position_m))
        reference, heading_rad = curve.reference(self.state), self.state.attitude.heading_rad()
        return curve, lambda time_s: reference.goal(time_s, heading_rad)


@contextlib.contextmanager
def flight(px4: str, folder: Path) -> Iterator[Pilot]:
    folder.mkdir(parents=True)
    pilot = Pilot(folder)
    with running(folder / "px4.txt", *shlex.split(px4)):
        yield pilot
    pilot.destroy_node()


def compare(pilot: Pilot, policies: Path) -> dict[str, Any]:
    """One flight: PX4's controller with the bridge in shadow, then each policy in turn."""
    found: dict[str, Any] = {}
    link = "ros2", "launch", "mavros", "px4.launch", f"fcu_url:={FCU_URL}"
    with running(pilot.folder / "mavros.txt", *link):
        with pilot.launching(policies / "hover.yaml", shadow=True):
            pilot.take_off_as(policies / "hover.yaml")
            found["px4_hover_m"] = pilot.fly_px4(pilot.hover_here())
            found["px4_lissajous_m"] = pilot.fly_px4(pilot.lissajous_from_here()[1])
        with pilot.launching(policies / "hover.yaml"):
            pilot.engage()
            began_s, start_m = time.monotonic(), pilot.state.position_m
            found["policy_hover_m"] = pilot.fly_policy(pilot.hover_here())
            first = [state for time_s, state in pilot.track if 0.0 < time_s - began_s < 3.0]
            found["hand_over_m"] = max(abs(state.position_m.z - start_m.z) for state in first)
            misses_m = []
            for step_m in STEPS_M:
                pilot.send(Route((start_m + step_m,)))
                pilot.stay_engaged(4.0)
                misses_m.append(math.dist(pilot.state.position_m, start_m + step_m))
            found["step_miss_m"] = max(misses_m)
        with pilot.launching(policies / "trajectory.yaml"):
            pilot.engage()
            pilot.stay_engaged(2.0)
            curve, goal_at = pilot.lissajous_from_here()
            pilot.send(curve)
            found["policy_lissajous_m"] = pilot.fly_policy(goal_at)
        with pilot.launching(policies / "landing.yaml"):
            pilot.engage()
            pilot.stay_engaged(0.5)
            pilot.send(Route((ZERO,)))
            pilot.need("land mode", lambda: pilot.mode == "AUTO.LAND")
            began_s = time.monotonic()
            found["gate_miss_m"] = pilot.state.position_m.horizontal().norm()
            pilot.need("touchdown", lambda: pilot.landed_state == mavros.ON_GROUND)
            found["pad_miss_m"] = pilot.state.position_m.horizontal().norm()
            found["descent_mps"] = max(-state.velocity_mps.z for state in pilot.since(began_s))
            pilot.need("disarming", lambda: not pilot.is_armed)
    return found


def suffer(pilot: Pilot, policies: Path, fault: str) -> dict[str, Any]:
    """One flight, in which a node is killed, or the launch interrupted, during a sharp step."""
    with pilot.launching(policies / "hover.yaml", fcu_url=FCU_URL) as launch:
        pilot.take_off_as(policies / "hover.yaml")
        pilot.engage()
        pilot.stay_engaged(3.0)
        start_m = pilot.state.position_m
        pilot.send(Route((start_m + Vec3(4.0, 0.0, 0.0) + UP * 0.5,)))
        pilot.need("a roll", lambda: pilot.state.rates_radps.horizontal().norm() > 0.8, 3.0)
        began_s = time.monotonic()
        if fault == "ctrl-c":
            os.killpg(launch.pid, signal.SIGINT)
        else:
            os.kill(child(launch, fault), signal.SIGKILL)
        pilot.need("hand-back", lambda: pilot.mode != "OFFBOARD", 5.0)
        with contextlib.ExitStack() as stack:
            if fault == "mavros_bridge_node":  # a new one must not pull PX4 back into OFFBOARD
                stack.enter_context(pilot.launching(policies / "hover.yaml"))
            has_returned = pilot.spin(12.0, lambda: pilot.mode == "OFFBOARD")
        states = pilot.since(began_s)
        interrupt(launch)
    return {
        "mode": "OFFBOARD" if has_returned else pilot.mode,
        "tilt_deg": math.degrees(max(state.attitude.tilt_rad() for state in states)),
        "height_lost_m": start_m.z - min(state.position_m.z for state in states),
        "bridge": pilot.bridge["message"],
        "last_event": pilot.last_log().events[-1][1],
    }


def cruise(pilot: Pilot, policies: Path) -> dict[str, Any]:
    """SIH's aeroplane flies two commands, and is handed back. Errors are each one's last."""
    found: dict[str, Any] = {}
    policy = policies / "fw-cruise.yaml"
    speed_mps = load_policy(policy).airframe.cruise_airspeed_mps
    with pilot.launching(policy, fcu_url=FCU_URL, allow_unflown=True):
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
    parser.add_argument("what", choices=("compare", "faults", "plane"))
    parser.add_argument("policies", type=Path)
    parser.add_argument("--px4", required=True, help="starts PX4 with the SIH model")
    parser.add_argument("--flights", type=int, default=5, help="for compare")
    parser.add_argument("--out", type=Path, help="a new folder for the logs")
    given = parser.parse_args()
    require_isolation()
    out, policies = given.out or Path(tempfile.mkdtemp()), given.policies.resolve()
    rclpy.init(args=[])
    flights = {
        "compare": {f"{number + 1}": compare for number in range(given.flights)},
        "faults": {fault: functools.partial(suffer, fault=fault) for fault in FAULTS},
        "plane": {"plane": cruise},
    }
    for name, fly in flights[given.what].items():
        with flight(given.px4, out / name) as pilot:
            found = fly(pilot, policies)
        print(json.dumps({"flight": name} | found), flush=True)


if __name__ == "__main__":
    main()
