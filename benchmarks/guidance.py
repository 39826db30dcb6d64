"""How quickly guidance moves a vehicle, and what commands cost the policy node's answers.

python benchmarks/guidance.py move POLICY   # 20 m, in the simulator, scored against its truth
python benchmarks/guidance.py latency       # odometry to wrench, over DDS, between processes
"""

import argparse
import gc
import json
import math
import os
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import rclpy
from flying import running
from geometry_msgs.msg import WrenchStamped
from nav_msgs.msg import Odometry
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import qos_profile_sensor_data
from rclpy.serialization import serialize_message

from uav_learning import load_policy
from uav_learning.control.commands import MAX_POINTS, Command, Route, Trajectory
from uav_learning.control.law import CONTROL_PERIOD_S
from uav_learning.flight.controller import Controller
from uav_learning.flight.policy import Policy, shipped_policy
from uav_learning.maths import Vec3
from uav_learning.nodes import messages
from uav_learning.simulation.simulator import Simulator, steady_conditions
from uav_learning.vehicles.rigid_body import GRAVITY_MPS2, State

MOVE_M, ARRIVED_M = 20.0, 0.1
DELAY_S, SETTLING_S, WATCHED_S = 0.03, 3.0, 8.0
TIMED_S = 15.0


def move(policy: Policy, wind_mps: float, seed: int) -> tuple[float, float]:
    """The time until it is within `ARRIVED_M` of the end, and its overshoot."""
    steady = steady_conditions(policy.airframe.envelope, wind_mps, 0.0, DELAY_S)
    simulator = Simulator(policy.make_task(), seed, CONTROL_PERIOD_S, *steady)
    start_m, end_m = Vec3(-MOVE_M / 2, 0.0, 5.0), Vec3(MOVE_M / 2, 0.0, 5.0)
    simulator.place(State(start_m))
    controller, track_m = Controller(policy), []
    for point_m, seconds in ((start_m, SETTLING_S), (end_m, WATCHED_S)):
        controller.command(Route((point_m,)))
        track_m.clear()
        for _ in range(round(seconds / CONTROL_PERIOD_S)):
            assert not controller.limits.breach(policy.airframe, simulator.measured)
            simulator.command(controller.update(simulator.time_s, simulator.measured))
            simulator.step()
            track_m.append(simulator.truth.position_m - end_m)
    steps = next(n for n, miss_m in enumerate(track_m, 1) if miss_m.norm() < ARRIVED_M)
    return steps * CONTROL_PERIOD_S, max(miss_m.x for miss_m in track_m)


def moves(policy: Policy) -> None:
    """The least time has the speed and tilt of the limits at once, with no drag and no margin."""
    limits, frame = policy.flight_limits(), policy.airframe
    most_mps2 = GRAVITY_MPS2 * min(
        math.tan(math.radians(limits.max_tilt_deg)), math.sqrt(frame.thrust_to_weight**2 - 1.0)
    )
    least_s = MOVE_M / limits.max_speed_mps + limits.max_speed_mps / most_mps2
    for wind_mps in (0.0, 5.0, -5.0):
        seconds, overshoot_m = np.max([move(policy, wind_mps, seed) for seed in range(100, 105)], 0)
        found = {"seconds": seconds, "over_least": seconds / least_s, "overshoot_m": overshoot_m}
        print(json.dumps({"tailwind_mps": wind_mps} | {k: round(v, 3) for k, v in found.items()}))


def circling(first_s: float, points: int) -> Trajectory:
    times_s = 0.1 * np.arange(points)
    angles_rad = first_s + times_s
    around_m = 2.0 * np.cos(angles_rad) - 2.0, 2.0 * np.sin(angles_rad), np.full(points, 5.0)
    return Trajectory(times_s, np.column_stack(around_m))


def as_path(curve: Trajectory) -> Route:
    return Route(tuple(map(Vec3._make, curve.positions_m.tolist())))


def latency(name: str, commands: list[tuple[float, Command]]) -> None:
    """Each command is sent at its time. Those times fall at every phase of the odometry."""
    node, executor = rclpy.create_node("stopwatch"), SingleThreadedExecutor()
    executor.add_node(node)
    odometry = node.create_publisher(Odometry, "odom", qos_profile_sensor_data)
    topics = {k: node.create_publisher(v[0], k, 10) for k, v in messages.COMMAND_TOPICS.items()}
    sent_s: dict[int, float] = {}
    waits_ms: list[tuple[float, float]] = []  # until the wrench was sent, and until it was here

    def on_wrench(message: Any, info: Any) -> None:
        step = round(messages.seconds(message.header.stamp) / CONTROL_PERIOD_S)
        ends_s = 1e-9 * info["source_timestamp"], time.time()
        waits_ms.append((1e3 * (ends_s[0] - sent_s[step]), 1e3 * (ends_s[1] - sent_s[step])))

    node.create_subscription(WrenchStamped, "command_wrench", on_wrench, 10)
    events: list[tuple[float, Any, bytes]] = []
    for time_s, command in commands:
        for topic, message in messages.to_command_messages(command, messages.to_stamp(0)).items():
            events.append((1.0 + time_s, topics[topic], serialize_message(message)))
    steps = round((1.0 + TIMED_S) / CONTROL_PERIOD_S)
    for time_s in (CONTROL_PERIOD_S * np.arange(steps)).tolist():
        message = messages.to_odometry(State(Vec3(0.0, 0.0, 5.0)), messages.to_stamp(time_s))
        events.append((time_s, odometry, serialize_message(message)))
    gc.collect()

    code = "from uav_learning.nodes.policy import main; main()"
    words = "--ros-args", "-p", f"policy:={shipped_policy('trajectory')}"
    with tempfile.TemporaryDirectory() as folder:
        with running(log := Path(folder, "node.txt"), sys.executable, "-c", code, *words):
            while not odometry.get_subscription_count():
                time.sleep(0.1)
            time.sleep(2.0)
            began_s = time.perf_counter()
            for time_s, publisher, data in sorted(events, key=lambda event: event[0]):
                while (left_s := began_s + time_s - time.perf_counter()) > 0.0:
                    executor.spin_once(left_s)
                if publisher is odometry:
                    sent_s[len(sent_s)] = time.time()
                publisher.publish(data)
            executor.spin_once(0.1)
        refused = log.read_text().count("refused")
    node.destroy_node()
    columns_ms = np.percentile(waits_ms[40:], (50, 99, 100), axis=0).round(2).T.tolist()
    found = dict(zip(("p50_p99_max_ms", "round_trip_ms"), columns_ms, strict=True))
    print(json.dumps({"what": name, "lost": steps - len(waits_ms), "refused": refused} | found))


def latencies() -> None:
    os.environ.update(ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST", ROS_STATIC_PEERS="")
    rclpy.init(args=[])
    often_s, seldom_s = np.arange(0.0, TIMED_S, 0.0993).tolist(), (1.003, 6.011, 11.017)
    latency("no commands", [])
    latency("100-point trajectories at 10 Hz", [(t, circling(t, 100)) for t in often_s])
    latency("100-point paths at 10 Hz", [(t, as_path(circling(t, 100))) for t in often_s])
    latency("20,000-point trajectories", [(t, circling(t, MAX_POINTS)) for t in seldom_s])
    latency("20,000-point paths", [(t, as_path(circling(t, MAX_POINTS))) for t in seldom_s])


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("what", choices=("move", "latency"))
    parser.add_argument("policy", nargs="?", default=shipped_policy("trajectory"))
    given = parser.parse_args()
    if given.what == "move":
        moves(load_policy(given.policy))
    else:
        latencies()


if __name__ == "__main__":
    main()
