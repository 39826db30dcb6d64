"""The controllers that fly in RotorPy, each with its settings."""

import functools
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from rotorpy.controllers.quadrotor_control import SE3Control
from rotorpy.controllers.raptor import RaptorFoundationPolicy
from rotorpy_cases import Case

from uav_learning.control.commands import Trajectory
from uav_learning.control.law import CONTROL_PERIOD_S
from uav_learning.flight.controller import Controller
from uav_learning.flight.policy import Policy
from uav_learning.maths import Quaternion, Vec3
from uav_learning.vehicles.rigid_body import GRAVITY_MPS2, State

Parameters = dict[str, Any]  # one of RotorPy's vehicles
Fields = dict[str, Any]  # one of its states, goals or commands

RAPTOR_PERIOD_S, RAPTOR_THRUST_TO_WEIGHT = 0.01, 5.0  # its own period, and its strongest vehicle
RUN_OUT_S = 4.0  # a trajectory goes on past the score's end, so that guidance does not brake in it


class Pilot(NamedTuple):
    interface: str  # RotorPy's control abstraction
    period_s: float  # zero is every step
    command: Callable[[float, Fields, Fields], Fields]  # for a time, a state and a goal


def se3(quad: Parameters, case: Case, **gains: float) -> Pilot:
    return Pilot("cmd_motor_speeds", 0.0, SE3Control(quad | gains).update)


def raptor(quad: Parameters, case: Case) -> Pilot:
    """Its full command is scaled to a thrust that it was trained on, which helps it."""
    rotor_n = RAPTOR_THRUST_TO_WEIGHT * quad["mass"] * GRAVITY_MPS2 / quad["num_rotors"]
    top_radps = min(quad["rotor_speed_max"], math.sqrt(rotor_n / quad["k_eta"]))
    policy = RaptorFoundationPolicy(quad | {"rotor_speed_max": top_radps})
    return Pilot("cmd_motor_speeds", RAPTOR_PERIOD_S, policy.update)


def ours(policy: Policy, quad: Parameters, case: Case) -> Pilot:
    """The policy node's controller, guidance and all, and the bridge's conversion."""
    times_s = np.arange(0.0, case.duration_s + RUN_OUT_S, 0.05)
    controller = Controller(policy, Trajectory(times_s, *case.motion(times_s)))
    full_thrust_n = quad["num_rotors"] * quad["k_eta"] * quad["rotor_speed_max"] ** 2

    def command(time_s: float, fields: Fields, goal: Fields) -> Fields:
        x, y, z, w = fields["q"].tolist()
        position_m, velocity_mps, rates_radps = (Vec3(*fields[key].tolist()) for key in "xvw")
        state = State(position_m, velocity_mps, Quaternion(w, x, y, z), rates_radps)
        wrench = controller.update(time_s, state)
        assert wrench, controller.failure
        rates_radps, throttle = controller.law.setpoint(wrench, state)
        return {"cmd_thrust": throttle * full_thrust_n, "cmd_w": np.array(rates_radps)}

    return Pilot("cmd_ctbr", CONTROL_PERIOD_S, command)


PEERS: dict[str, Callable[[Parameters, Case], Pilot]] = {
    "raptor": raptor,
    # RotorPy ships two sets of attitude gains: the default, and the Hummingbird's.
    "se3-soft": functools.partial(se3, kp_att=310.0, kd_att=57.0),
    "se3-stiff": functools.partial(se3, kp_att=544.0, kd_att=46.64),
}
