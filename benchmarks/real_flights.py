"""An owner's whole path, on a real autopilot's simulator, through MAVROS and the launch file.

    python benchmarks/real_flights.py STEP FOLDER --autopilot ardupilot|px4 --start "COMMAND"

    calibrate   dump the parameters, make an airframe, fly the calibration flight, and identify
    faults      hover, then suffer each fault in a roll
    curve       fly the curve, and hand back on it
    indoors     hand back at 2.4 m/s, on a PX4 with motion capture and no global position
    pair        two ArduCopters with one system id fly to different goals, in one DDS domain

The rest need hover.yaml in FOLDER, or for the curve trajectory.yaml, trained on identified.yaml.
COMMAND starts the autopilot; {folder} in it is where to keep its logs, and {instance} is 0 or 1.
Figures are against the simulator's truth. It needs ROS, MAVROS and this package sourced, and a
network namespace with only loopback.
"""

import argparse
import contextlib
import json
import math
import os
import shlex
import signal
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import rclpy
from flying import Observer, child, half_lissajous, launching, require_isolation, running
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Odometry
from safety_pilot import ArduCopterPilot, Px4Pilot, SafetyPilot, wait_for
from std_srvs.srv import SetBool

from uav_learning.control.commands import Route, Trajectory
from uav_learning.maths import Vec3
from uav_learning.nodes import messages
from uav_learning.nodes.common import NEWEST
from uav_learning.simulation.rehearsal.parameters import SET_UP

PILOTS = {"ardupilot": ArduCopterPilot, "px4": Px4Pilot}
HEIGHT_M = 6.0
SETTLE_S, MEASURED_S, AFTERMATH_S = 5.0, 20.0, 8.0
FAULTS = ("policy_node", "mavros_bridge_node", "mavros_node", "ctrl-c")
INDOOR_MPS = 2.4
SYSTEM_ID = 2  # of the pair


def report(what: str, **figures: Any) -> None:
    shown = {k: round(v, 3) if isinstance(v, float) else v for k, v in figures.items()}
    print(json.dumps({"what": what} | shown), flush=True)


class Flight(Observer):
    def __init__(self, folder: Path, pilot: SafetyPilot, namespace: str) -> None:
        super().__init__(namespace)
        self.folder, self.pilot, self._namespace = folder, pilot, namespace
        self.goals: list[tuple[float, ...]] = []
        self.create_subscription(PoseStamped, "goal", self._on_goal, 10)

    def _on_goal(self, goal: PoseStamped) -> None:
        time_s = messages.seconds(goal.header.stamp)
        self.goals.append((time_s, *messages.vector(goal.pose.position)))

    @property
    def goal_m(self) -> Vec3:
        return Vec3(*self.goals[-1][1:])

    def launching(self, **arguments: object) -> Any:
        self.status.clear()
        arguments |= {"namespace": self._namespace} if self._namespace else {}
        return launching(
            self.folder / f"launch{self._namespace}.txt",
            "fly_mavros.launch.py",
            fcu_url=self.pilot.fcu_url,
            log_folder=self.folder,
            **arguments,
        )

    def stay_engaged(self, seconds: float) -> None:
        self.status.clear()
        if self.spin(seconds, lambda: self.bridge["message"] not in ("", "engaged")):
            raise RuntimeError(f"it lost control: {self.bridge}")

    def error_m(self) -> float:
        """RMS, about its mean: the estimate's origin is not the truth's."""
        began_s = time.time() + SETTLE_S
        self.stay_engaged(SETTLE_S + MEASURED_S)
        goals = np.array([goal for goal in self.goals if goal[0] > began_s])
        truth = np.array([(t.time_s, *t.position_m) for t in self.pilot.since(began_s - 1.0)])
        errors_m = [
            goals[:, k] - np.interp(goals[:, 0], truth[:, 0], truth[:, k]) for k in (1, 2, 3)
        ]
        return math.sqrt(np.var(errors_m, axis=1).sum())

    def roll(self) -> None:
        """Step 4 m, towards the origin, and return once the vehicle is turning fast."""
        rates_radps = [0.0]

        def on_odometry(message: Odometry) -> None:
            rates_radps.append(messages.state(message).rates_radps.horizontal().norm())

        self.stay_engaged(3.0)
        odometry = self.create_subscription(Odometry, "odom", on_odometry, NEWEST)
        self.need("odometry", lambda: len(rates_radps) > 1)
        self.send(Route((self.goal_m - Vec3(0.0, math.copysign(4.0, self.goal_m.y), 0.0),)))
        self.need("a roll", lambda: rates_radps[-1] > 0.8, 3.0)
        self.destroy_subscription(odometry)

    def aftermath(self, what: str, began_s: float) -> None:
        self.spin(began_s + AFTERMATH_S - time.time())
        first, *later = self.pilot.since(began_s)
        moves_m = [each.position_m - first.position_m for each in later]
        report(
            what,
            mode=self.pilot.mode,
            from_mps=first.speed_mps,
            distance_m=max(move_m.horizontal().norm() for move_m in moves_m),
            tilt_deg=max(each.tilt_deg for each in later),
            height_lost_m=max(0.0, *(-move_m.z for move_m in moves_m)),
            final_mps=later[-1].speed_mps,
        )

    def hand_back(self, what: str) -> None:
        began_s = time.time()
        self.call(SetBool, "engage", data=False)
        self.aftermath(what, began_s)


@contextlib.contextmanager
def started(given: argparse.Namespace, name: str, instance: int = 0) -> Iterator[Flight]:
    """A new autopilot, with its stock parameters."""
    (own := given.folder / f"{given.step}{name}-{time.strftime('%H%M%S')}").mkdir(parents=True)
    command = shlex.split(given.start.format(folder=own, instance=instance))
    with (
        running(own / "autopilot.txt", *command),
        contextlib.closing(PILOTS[given.autopilot](instance)) as pilot,
    ):
        flight = Flight(own, pilot, name)
        yield flight
        flight.destroy_node()


def set_up(given: argparse.Namespace, pilot: SafetyPilot, **more: float) -> None:
    wishes = {name: float(value) for name, value in (each.split("=") for each in given.set)}
    pilot.set_parameters(SET_UP[given.autopilot] | wishes | more)


def calibrate(given: argparse.Namespace) -> None:
    def run(*words: object) -> None:
        size = "--mass", given.mass, "--arm-length", given.arm_length, "--overwrite"
        subprocess.run(["uav-learning", *map(str, (*words, *size))], check=True)

    dump, guess = given.folder / "stock.param", given.folder / "guess.yaml"
    with started(given, "") as flight:
        dump.write_text(flight.pilot.dump())
        run("airframe", dump, "--out", guess)
        set_up(given, flight.pilot)
        with flight.launching(calibrate=True, airframe=guess):
            flight.pilot.take_off(HEIGHT_M)
            flight.engage()
            began_s = time.time()
            flight.status.clear()
            flight.need("its end", lambda: flight.bridge["message"] not in ("", "engaged"), 70.0)
            report("calibration", seconds=time.time() - began_s, fault=flight.bridge["last_fault"])
            flight.pilot.land()
    logs = [path for path in flight.folder.rglob("*") if path.suffix in (".BIN", ".ulg")]
    log = max(logs, key=lambda path: path.stat().st_size)
    run("identify", log, "--out", given.folder / "identified.yaml")


def curve(given: argparse.Namespace) -> None:
    with started(given, "") as flight:
        set_up(given, pilot := flight.pilot)
        with flight.launching(policy=given.folder / "trajectory.yaml"):
            pilot.take_off(HEIGHT_M)
            flight.engage()
            flight.stay_engaged(2.0)
            flight.send(half_lissajous(flight.goal_m, SETTLE_S + MEASURED_S + 1.0))
            report("curve", error_m=flight.error_m(), latency_s=flight.bridge["latency_s"])
            flight.hand_back("hand-back on the curve")


def faults(given: argparse.Namespace) -> None:
    with started(given, "") as flight:
        set_up(given, pilot := flight.pilot)
        for number, fault in enumerate(given.faults):
            with flight.launching(policy=given.folder / "hover.yaml") as launch:
                pilot.take_over()
                if not number:
                    pilot.take_off(HEIGHT_M)
                    flight.engage()
                    report("hover", error_m=flight.error_m())
                    flight.roll()
                    pilot.take_over()
                    flight.aftermath("takeover", time.time())
                flight.engage()
                victim = None if fault == "ctrl-c" else child(launch.pid, fault)
                flight.roll()
                if victim:
                    os.kill(victim, signal.SIGKILL)
                else:
                    os.killpg(launch.pid, signal.SIGINT)
                flight.aftermath(fault, time.time())


def indoors(given: argparse.Namespace) -> None:
    with started(given, "") as flight:
        pilot = flight.pilot
        set_up(given, pilot)
        pilot.is_motion_capture = True
        with flight.launching(policy=given.folder / "hover.yaml"):
            pilot.take_off(HEIGHT_M)
            for direction in (1.0, -1.0, 1.0):
                flight.engage()
                flight.stay_engaged(1.0)
                times_s = np.linspace(0.0, 8.0, 41)
                along_m = np.outer(times_s, (direction * INDOOR_MPS, 0.0, 0.0))
                flight.send(Trajectory(times_s, along_m + np.array(flight.goal_m)))
                flight.stay_engaged(6.0)
                flight.hand_back("hand-back indoors")


def pair(given: argparse.Namespace) -> None:
    steps_m = {"a": Vec3(3.0, 0.0, 0.0), "b": Vec3(0.0, -3.0, 1.0)}
    with contextlib.ExitStack() as stack:
        flights = [stack.enter_context(started(given, name, k)) for k, name in enumerate(steps_m)]
        for flight in flights:
            set_up(given, flight.pilot, MAV_GCS_SYSID=SYSTEM_ID)
            hover = given.folder / "hover.yaml"
            stack.enter_context(flight.launching(policy=hover, system_id=SYSTEM_ID))
        for flight in flights:
            flight.pilot.take_off(HEIGHT_M)
        for flight in flights:
            flight.engage()
        for flight in flights:
            flight.stay_engaged(2.0)
        starts_m = [flight.pilot.truth[-1].position_m for flight in flights]
        for flight, step_m in zip(flights, steps_m.values(), strict=True):
            flight.send(Route((flight.goal_m + step_m,)))
        flights[0].stay_engaged(8.0)
        for flight, start_m, (name, step_m) in zip(flights, starts_m, steps_m.items(), strict=True):
            miss_m = math.dist(flight.pilot.truth[-1].position_m - start_m, step_m)
            report(f"vehicle {name}", mode=flight.pilot.mode, miss_m=miss_m)
        flights[0].call(SetBool, "engage", data=False)
        wait_for("a hold", lambda: flights[0].pilot.mode != "GUIDED", 5.0)
        time.sleep(2.0)
        report("after handing back a", modes=[flight.pilot.mode for flight in flights])


def main() -> None:
    steps = {step.__name__: step for step in (calibrate, faults, curve, indoors, pair)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("step", choices=steps)
    parser.add_argument("folder", type=lambda text: Path(text).resolve())
    parser.add_argument("--autopilot", choices=PILOTS, required=True)
    parser.add_argument("--start", required=True, metavar="COMMAND")
    parser.add_argument("--set", nargs="*", default=[], metavar="NAME=VALUE", help="parameters")
    parser.add_argument(
        "--faults", nargs="*", choices=FAULTS, default=FAULTS, help="a choice of them"
    )
    parser.add_argument("--mass", type=float, help="kg, for calibrate")
    parser.add_argument("--arm-length", type=float, help="m, for calibrate")
    given = parser.parse_args()
    require_isolation()
    rclpy.init(args=[])
    steps[given.step](given)


if __name__ == "__main__":
    main()
