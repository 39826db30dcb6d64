"""Flies one policy in RotorPy, in RotorPy's environment. `rotorpy_flight.py` runs it.

Of this package it needs only the flight code, as a companion computer would.
"""

import collections
import importlib
import math
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from peers import answer
from rotorpy.controllers.quadrotor_control import SE3Control
from rotorpy.sensors.external_mocap import MotionCapture
from rotorpy.vehicles.multirotor import Multirotor
from rotorpy_trials import RATE_GAINS_PER_S, SEEDS, WEATHERS, Flight, Weather

from uav_learning.control.commands import Command, Route, Trajectory
from uav_learning.control.law import Goal
from uav_learning.flight.controller import Controller
from uav_learning.flight.policy import Policy, load_policy
from uav_learning.maths import Draws, Quaternion, Vec3
from uav_learning.tasks.task import Moment, Task, is_crash
from uav_learning.vehicles.rigid_body import State

STEP_S = 0.004
SOLVER = {"method": "RK23", "first_step": STEP_S}
Parameters = dict[str, Any]  # one of RotorPy's vehicles
Fields = dict[str, Any]  # one of its states or commands
Pilot = Callable[[float, Fields], Fields]


def to_state(fields: Fields) -> State:
    x, y, z, w = fields["q"].tolist()
    position_m, velocity_mps, rates_radps = (Vec3(*fields[key].tolist()) for key in "xvw")
    return State(position_m, velocity_mps, Quaternion(w, x, y, z), rates_radps)


def to_fields(state: State) -> Fields:
    w, x, y, z = state.attitude
    parts = (state.position_m, state.velocity_mps, (x, y, z, w), state.rates_radps)
    return dict(zip("xvqw", map(np.array, parts), strict=True))


def policy_pilot(policy: Policy, mission: Command, quad: Parameters, delay_s: float) -> Pilot:
    """The policy node's controller and the bridge's conversion, answering at 50 Hz."""
    controller = Controller(policy, mission)
    full_thrust_n = quad["num_rotors"] * quad["k_eta"] * quad["rotor_speed_max"] ** 2
    hover = {"cmd_thrust": policy.airframe.trim_thrust_n, "cmd_w": np.zeros(3)}
    link = collections.deque([hover] * (round(delay_s / STEP_S) + 1))

    def pilot(time_s: float, measured: Fields) -> Fields:
        state, command = to_state(measured), link[-1]
        if wrench := controller.update(time_s, state):
            rates_radps, throttle = controller.law.setpoint(wrench, state)
            command = {"cmd_thrust": throttle * full_thrust_n, "cmd_w": np.array(rates_radps)}
        link.append(command)
        link.popleft()
        return link[0]

    return pilot


def se3_pilot(task: Task, mission: Command, quad: Parameters, start: State) -> Pilot:
    """RotorPy's own controller with its own gains, given the same goals, answering every step."""
    controller, guidance = SE3Control(quad), mission.guidance(task.law, start)

    def pilot(time_s: float, measured: Fields) -> Fields:
        goal = guidance(to_state(measured), time_s)
        flat = {
            "x": np.array(goal.position_m),
            "x_dot": np.array(goal.velocity_mps),
            "x_ddot": np.array(goal.acceleration_mps2),
            "yaw": goal.heading_rad,
            "yaw_dot": 0.0,
        }
        return controller.update(time_s, measured, flat)

    return pilot


def mission_for(task: Task, goal_at: Callable[[float], Goal]) -> Command:
    """The episode's goal as a user would command it. The heading stays as it starts."""
    if not goal_at(0.0).velocity_mps.norm():
        return Route((goal_at(0.0).position_m,))
    times_s = np.arange(0.0, task.duration_s + 1.0, 0.1)
    motion = [(g.position_m, g.velocity_mps, g.acceleration_mps2) for g in map(goal_at, times_s)]
    return Trajectory(times_s, *np.array(motion).transpose(1, 0, 2))


def fly(policy: Policy, quad: Parameters, weather: Weather, seed: int, is_ours: bool) -> Flight:
    task = policy.make_task()
    start, plan = task.start(Draws.seeded(seed))
    mission = mission_for(task, lambda time_s: task.goal(plan, start, time_s))
    if is_ours:
        interface, pilot = "cmd_ctbr", policy_pilot(policy, mission, quad, weather.delay_s)
    else:
        interface, pilot = "cmd_ctbm", se3_pilot(task, mission, quad, start)
    vehicle = Multirotor(quad, control_abstraction=interface, integrator_kwargs=SOLVER)
    mocap = MotionCapture(sampling_rate=1.0 / STEP_S)
    np.random.seed(seed)  # noqa: NPY002 (RotorPy draws from the global generator)

    hover_radps = math.sqrt(vehicle.mass * vehicle.g / vehicle.num_rotors / vehicle.k_eta)
    fields = to_fields(start) | {
        "wind": np.array([weather.wind_mps, 0.0, 0.0]),
        "rotor_speeds": np.full(vehicle.num_rotors, hover_radps),
    }
    errors_m, broke_limits = [], False
    for time_s in np.arange(0.0, task.duration_s, STEP_S).tolist():
        state = to_state(fields)
        moment = Moment(state, task.goal(plan, state, time_s), plan, (), (), time_s)
        broke_limits |= is_crash(task.ending(moment))
        errors_m.append(task.law.error_m(state, moment.goal))
        command = pilot(time_s, mocap.measurement(fields, with_noise=weather.is_noisy))
        fields = vehicle.step(fields, command, STEP_S)
    return Flight(math.sqrt(np.mean(np.square(errors_m[len(errors_m) // 2 :]))), broke_limits)


def main(vehicle: str, policy_path: str, weather: str) -> None:
    policy = load_policy(policy_path)
    quad = importlib.import_module(f"rotorpy.vehicles.{vehicle}_params").quad_params
    quad = quad | {"k_w": RATE_GAINS_PER_S[vehicle]}
    flights = (
        [fly(policy, quad, WEATHERS[weather], seed, is_ours) for seed in SEEDS]
        for is_ours in (True, False)
    )
    answer(list(flights))


if __name__ == "__main__":
    main(*sys.argv[1:])
