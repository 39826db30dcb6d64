"""One policy and one engagement fly a whole mission, on a real autopilot's simulator.

    python benchmarks/real_mission.py FOLDER --autopilot ardupilot|px4 --start "COMMAND"

It flies a .plan, far poses, a curve sent again at 5 Hz, velocities that then stop, and `land`.
FOLDER holds trajectory.yaml; COMMAND and the rest are as for real_flights.py. Figures are against
the simulator's truth. The plan's are from its latitudes and longitudes, so they include GPS error.
"""

import argparse
import json
import math
import time
from pathlib import Path

import numpy as np
import rclpy
from flying import half_lissajous, require_isolation
from real_flights import HEIGHT_M, PILOTS, Flight, report, set_up, started
from safety_pilot import METRES_PER_UNIT, SafetyPilot, wait_for
from std_srvs.srv import Trigger

from uav_learning.control.commands import Route, Trajectory, Velocity
from uav_learning.control.planning.motion import nearest
from uav_learning.maths import Vec3

CORNERS_M = np.array([(0, 0, 6), (12, 0, 6), (12, 12, 9), (0, 12, 6), (0, 3, 6)], float)
PLAN_MPS, PLAN_S, DASH_M = 4.0, 25.0, 20.0
CURVE_S, JOINING_S, HORIZON_POINTS = 20.0, 4.0, 30
STREAM = Velocity(Vec3(2.0, 0.0, 0.0), 0.4, follows_heading=True)


def write_plan(path: Path, pilot: SafetyPilot) -> None:
    """Round where the vehicle stands. Its planned home is elsewhere, as it often is."""
    wait_for("the truth", lambda: pilot.origin)
    latitude_deg, longitude_deg = (1e-7 * each for each in pilot.origin[:2])
    per_m = 1e-7 / METRES_PER_UNIT
    places = [
        [
            latitude_deg + north * per_m,
            longitude_deg + east * per_m / math.cos(math.radians(latitude_deg)),
            up,
        ]
        for east, north, up in CORNERS_M.tolist()
    ]
    items = [
        {"type": "SimpleItem", "command": 16, "frame": 3, "params": [0, 0, 0, None, *place]}
        for place in places
    ]
    home = [latitude_deg + 20.0 * per_m, longitude_deg, 0.0]
    mission = {"hoverSpeed": PLAN_MPS, "plannedHomePosition": home, "items": items}
    path.write_text(json.dumps({"fileType": "Plan", "mission": mission}))


def truth(flight: Flight, began_s: float) -> np.ndarray:
    return np.array([(each.time_s, *each.position_m) for each in flight.pilot.since(began_s)])


def errors_m(flight: Flight, times_s: np.ndarray, wanted_m: np.ndarray) -> np.ndarray:
    """About their mean: the estimate's origin is not the truth's."""
    rows = truth(flight, times_s[0] - 1.0)
    found_m = wanted_m - np.transpose([np.interp(times_s, rows[:, 0], x) for x in rows.T[1:]])
    return np.linalg.norm(found_m - found_m.mean(axis=0), axis=1)


def stay(flight: Flight, seconds: float) -> None:
    flight.spin(seconds)
    refusal = flight.status.get("policy", {}).get("last_refusal", "none")
    if flight.bridge.get("last_fault", "none") != "none" or refusal != "none":
        raise RuntimeError(f"the policy refused {refusal}, and the bridge says {flight.bridge}")


def plan(flight: Flight) -> None:
    began_s = time.time()
    stay(flight, PLAN_S)
    track_m = truth(flight, began_s)[:, 1:]
    report(
        "plan",
        off_lines_m=nearest(track_m, np.vstack([track_m[0], CORNERS_M]))[0].min(axis=1).max(),
        worst_corner_m=nearest(CORNERS_M, track_m)[0].min(axis=1).max(),
        end_m=math.dist(track_m[-1], CORNERS_M[-1]),
        top_mps=max(each.speed_mps for each in flight.pilot.since(began_s)),
    )


def dash(flight: Flight) -> None:
    """Out and back by single poses, which are flown as hard as the limits allow."""
    start_m, began_s = flight.goal_m, time.time()
    for point_m in (start_m + Vec3(-DASH_M, 0.0, 0.0), start_m):
        flight.send(Route((point_m,)))
        stay(flight, 8.0)
    rows = flight.pilot.since(began_s)
    report(
        "dash",
        top_mps=max(each.speed_mps for each in rows),
        tilt_deg=max(each.tilt_deg for each in rows),
        overshoot_m=max(rows[0].position_m.x - each.position_m.x for each in rows) - DASH_M,
    )


def curve(flight: Flight, is_resent: bool) -> None:
    """Sent again as a planner would: the next three seconds of it, each time with a new stamp."""
    whole, began_s = half_lissajous(flight.goal_m, CURVE_S + 3.0), time.time()
    times_s, points_m = whole.times_s, whole.positions_m
    for first in range(0, round(10 * CURVE_S), 2):
        if is_resent or not first:
            part = slice(first, first + HORIZON_POINTS if is_resent else None)
            sent = Trajectory(times_s[part] - times_s[first], points_m[part])
            flight.send(sent, began_s + times_s[first])
        stay(flight, began_s + times_s[first] + 0.2 - time.time())
    judged = (times_s > JOINING_S) & (times_s < CURVE_S - 0.5)
    found_m = errors_m(flight, began_s + times_s[judged], points_m[judged])
    report("curve at 5 Hz" if is_resent else "curve once", error_m=math.sqrt((found_m**2).mean()))
    stay(flight, 5.0)


def velocities(flight: Flight) -> None:
    for _ in range(80):
        flight.send(STREAM)
        stay(flight, 0.1)
    stopped_s = time.time()
    speed_mps = np.mean([each.speed_mps for each in flight.pilot.since(stopped_s - 4.0)])
    stay(flight, 8.0)
    after_m = truth(flight, stopped_s)[:, 1:]
    report(
        "velocities",
        speed_mps=speed_mps,
        stopped_in_m=np.linalg.norm(after_m - after_m[0], axis=1).max(),
        held_within_m=np.linalg.norm(after_m[len(after_m) // 2 :] - after_m[-1], axis=1).max(),
    )


def land(flight: Flight) -> None:
    pilot, began_s = flight.pilot, time.time()
    answer = flight.call(Trigger, "land")
    flight.need("disarming", lambda: not pilot.is_armed, 45.0)
    rows = truth(flight, began_s)
    down = np.argmax(rows[:, 3] < rows[-1, 3] + 0.05)
    earlier_m = np.interp(rows[down, 0] - 0.3, rows[:, 0], rows[:, 3])
    report(
        answer.message,
        seconds=rows[down, 0] - began_s,
        touch_down_mps=(earlier_m - rows[down, 3]) / 0.3,
        drift_m=math.dist(rows[0, 1:3], rows[-1, 1:3]),
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("folder", type=lambda text: Path(text).resolve())
    parser.add_argument("--autopilot", choices=PILOTS, required=True)
    parser.add_argument("--start", required=True, metavar="COMMAND")
    parser.set_defaults(step="mission", set=[])
    given = parser.parse_args()
    require_isolation()
    rclpy.init(args=[])
    with started(given, "") as flight:
        set_up(given, flight.pilot)
        write_plan(route := flight.folder / "square.plan", flight.pilot)
        with flight.launching(policy=given.folder / "trajectory.yaml", route=route):
            flight.pilot.take_off(HEIGHT_M)
            flight.engage()
            plan(flight)
            dash(flight)
            curve(flight, is_resent=False)
            curve(flight, is_resent=True)
            velocities(flight)
            land(flight)


if __name__ == "__main__":
    main()
