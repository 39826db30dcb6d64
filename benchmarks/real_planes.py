"""A fixed wing's policy against the autopilot's own navigation, on its real firmware.

    python benchmarks/real_planes.py STEP... --policy FILE --folder FOLDER --start "COMMAND"

    policy      fly the four legs from a .plan file, through MAVROS and the launch file
    autopilot   have the autopilot fly the same legs as a mission
    faults      kill each node in a turn

COMMAND starts the autopilot's simulator; {folder} in it is where to keep its logs. Figures are
against the simulator's truth. It needs ROS, MAVROS and this package sourced, and a network
namespace with only loopback.
"""

import argparse
import contextlib
import json
import math
import os
import shlex
import signal
import time
from pathlib import Path

import numpy as np
import rclpy
from fixed_wing_pilots import ArduPlanePilot, Px4PlanePilot
from fixed_wing_routes import four_legs, leg_errors
from flying import child, require_isolation, running
from real_flights import Flight, report
from safety_pilot import wait_for
from std_srvs.srv import SetBool

from uav_learning import load_policy
from uav_learning.control.commands import Course
from uav_learning.maths import UP, Vec3

PILOTS = {"ardupilot": ArduPlanePilot, "px4": Px4PlanePilot}
HEIGHT_M, NEAR_END_S, LONGEST_S, AFTERMATH_S = 60.0, 6.0, 260.0, 10.0
TURNING_DEG = 30.0
VICTIMS = ("policy_node", "mavros_bridge_node", "mavros_node")


def watch(flight: Flight, what: str, points_m: tuple[Vec3, ...], speed_mps: float) -> None:
    """Until the last leg has been flown."""
    truth, first = flight.pilot.truth, len(flight.pilot.truth)
    for point_m in points_m[1:]:

        def is_near(point_m: Vec3 = point_m) -> bool:
            if what == "policy" and flight.bridge["message"] not in ("", "engaged"):
                raise RuntimeError(f"it lost control: {flight.bridge}")
            return math.dist(truth[-1].position_m[:2], point_m[:2]) < NEAR_END_S * speed_mps

        flight.need(f"arrival at {point_m}", is_near, LONGEST_S)
    flown_m = np.array([each.position_m for each in truth[first:]])
    np.save(flight.folder / f"{what}.npy", flown_m)
    report(what, **leg_errors(flown_m, points_m, speed_mps))


def policy(flight: Flight, given: argparse.Namespace) -> None:
    points_m = four_legs(UP * HEIGHT_M, given.speed_mps)
    (plan := flight.folder / "legs.plan").write_text(json.dumps(flight.pilot.plan(points_m)))
    with flight.launching(policy=given.policy, route=plan):
        airborne(flight)
        flight.engage()
        flight.status.clear()
        watch(flight, "policy", points_m, given.speed_mps)
        report("link", latency_s=flight.bridge["latency_s"], fault=flight.bridge["last_fault"])
        flight.call(SetBool, "engage", data=False)


def autopilot(flight: Flight, given: argparse.Namespace) -> None:
    points_m = four_legs(UP * HEIGHT_M, given.speed_mps)
    airborne(flight)
    flight.pilot.upload(points_m)
    flight.pilot.select("mission")
    watch(flight, "autopilot", points_m, given.speed_mps)


def faults(flight: Flight, given: argparse.Namespace) -> None:
    pilot = flight.pilot
    for name in VICTIMS:
        with flight.launching(policy=given.policy) as launch:
            airborne(flight)
            flight.engage()
            victim = child(launch.pid, name)
            flight.send(Course(0.0, given.speed_mps))
            flight.need("level flight", lambda: pilot.truth[-1].tilt_deg < 8.0)
            flight.stay_engaged(3.0)
            flight.send(Course(0.9 * math.pi, given.speed_mps))
            flight.need("a turn", lambda: pilot.truth[-1].tilt_deg > TURNING_DEG, 10.0)
            os.kill(victim, signal.SIGKILL)
            began_s = time.time()
            flight.spin(AFTERMATH_S)
            first, *later = pilot.since(began_s)
            heights_m = [each.position_m.z - first.position_m.z for each in later]
            report(
                name,
                mode=pilot.mode,
                tilt_deg=max(each.tilt_deg for each in later),
                height_lost_m=max(0.0, -min(heights_m)),
                height_gained_m=max(0.0, *heights_m),
            )


def airborne(flight: Flight) -> None:
    if not flight.pilot.is_armed:
        flight.pilot.take_off(flight.pilot.airborne_m)
    flight.pilot.select("hold")


def main() -> None:
    steps = {step.__name__: step for step in (policy, autopilot, faults)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("steps", choices=steps, nargs="+")
    for name in ("--policy", "--folder"):
        parser.add_argument(name, type=lambda text: Path(text).resolve(), required=True)
    parser.add_argument("--start", required=True, metavar="COMMAND")
    given = parser.parse_args()
    wing = load_policy(given.policy).airframe
    given.speed_mps = wing.cruise_airspeed_mps
    require_isolation()
    rclpy.init(args=[])
    (folder := given.folder / time.strftime("%H%M%S")).mkdir(parents=True)
    with (
        running(folder / "autopilot.txt", *shlex.split(given.start.format(folder=folder))),
        contextlib.closing(PILOTS[wing.autopilot]()) as pilot,
    ):
        pilot.set_parameters(pilot.set_up)
        wait_for("the truth", lambda: pilot.truth)
        flight = Flight(folder, pilot, "")
        for step in given.steps:
            steps[step](flight, given)


if __name__ == "__main__":
    main()
