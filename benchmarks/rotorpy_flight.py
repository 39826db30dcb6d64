"""Flies one pilot through one vehicle's cases, in RotorPy's environment. `rotorpy_judge` runs it.

Of this package it needs only the flight code, as a companion computer would.
"""

import functools
import math
import sys
from collections.abc import Callable

import numpy as np
from peers import answer
from rotorpy.vehicles import crazyflie_params, hummingbird_params
from rotorpy.vehicles.multirotor import Multirotor
from rotorpy_cases import CASES, SETTLE_S, START_M, Case, airframe_file
from rotorpy_pilots import PEERS, Fields, Parameters, Pilot, ours

from uav_learning.errors import InputError
from uav_learning.flight.policy import load_policy
from uav_learning.vehicles.airframe import load_airframe

STEP_S = 0.005
LOST_M = 10.0


def x500() -> Parameters:
    """RotorPy has none, so this one is made from our airframe file."""
    frame, hummingbird = load_airframe(airframe_file("x500")), hummingbird_params.quad_params
    assert frame.kind == "multirotor"
    top_radps = 1000.0  # any will do
    k_eta = frame.rotor_max_thrust_n / top_radps**2
    k_d = frame.mass_kg * frame.drag_per_s / (4.0 * math.sqrt(frame.weight_n / 4.0 / k_eta))
    arms = frame.arm_length_m / hummingbird_params.d
    return hummingbird | {
        "mass": frame.mass_kg,
        **dict(zip(("Ixx", "Iyy", "Izz"), frame.inertia_kgm2, strict=True)),
        "rotor_pos": {name: at_m * arms for name, at_m in hummingbird["rotor_pos"].items()},
        **dict.fromkeys(("c_Dx", "c_Dy", "c_Dz", "k_h"), 0.0),
        "k_eta": k_eta,
        "k_m": k_eta * frame.torque_per_thrust_m,
        "k_d": k_d,
        "k_z": k_d,
        "tau_m": frame.motor_lag_s,
        "rotor_speed_max": top_radps,
        "k_w": np.array(frame.rate_bandwidth_per_s),
    }


VEHICLES = {
    # At the rate gain that it ships with, 1 /s, it would take a second to reach a rate.
    "hummingbird": hummingbird_params.quad_params | {"k_w": 25.0},
    "x500": x500(),
    "crazyflie": crazyflie_params.quad_params,
}


class QuickMultirotor(Multirotor):
    """RotorPy's dynamics, evaluated once a step: at a midpoint that the last slope predicts."""

    _slope: np.ndarray | float = 0.0

    def step(self, state: Fields, control: Fields, t_step: float) -> Fields:
        asked_radps = self.get_cmd_motor_speeds(state, control)
        asked_radps = asked_radps.clip(self.rotor_speed_min, self.rotor_speed_max)
        gap_radps, decay = state["rotor_speeds"] - asked_radps, math.exp(-t_step / self.tau_m)
        values = self._pack_state(state)
        middle = values + self._slope * (t_step / 2)
        middle[16:] = asked_radps + gap_radps * (self.tau_m * (1.0 - decay) / t_step)
        self._slope = self._s_dot_fn(0.0, middle, asked_radps)
        after = self._unpack_state(values + self._slope * t_step)
        after["q"] /= np.linalg.norm(after["q"])
        return after | {"rotor_speeds": asked_radps + gap_radps * decay}


def fly(
    kind: type[Multirotor], quad: Parameters, board: Callable[[Parameters, Case], Pilot], case: Case
) -> float | str:
    """The RMS distance from the case's own curve, in metres, or why there is none."""
    try:
        pilot = board(quad, case)
    except InputError as error:
        return f"refused: {error}"
    solver = {"method": "RK45", "first_step": STEP_S}
    vehicle = kind(quad, control_abstraction=pilot.interface, integrator_kwargs=solver)
    hover_radps = math.sqrt(vehicle.mass * vehicle.g / vehicle.num_rotors / vehicle.k_eta)
    state = {key: np.zeros(3) for key in ("v", "w", "wind")} | {
        "x": START_M,
        "q": np.array([0.0, 0.0, 0.0, 1.0]),
        "rotor_speeds": np.full(vehicle.num_rotors, hover_radps),
    }
    times_s = np.arange(round(case.duration_s / STEP_S)) * STEP_S
    settled, every = round(SETTLE_S / STEP_S), max(round(pilot.period_s / STEP_S), 1)
    errors_m = []
    for step, (x, x_dot, x_ddot) in enumerate(zip(*case.motion(times_s), strict=True)):
        if step == settled:
            state["wind"] = np.array([case.wind_mps, 0.0, 0.0])
            vehicle.mass *= 1.0 + case.payload_share
            vehicle.weight *= 1.0 + case.payload_share
        errors_m.append(math.dist(state["x"], x))
        if errors_m[-1] > LOST_M:
            return "lost"
        if step % every == 0:
            goal = {"x": x, "x_dot": x_dot, "x_ddot": x_ddot, "yaw": 0.0, "yaw_dot": 0.0}
            command = pilot.command(step * STEP_S, state, goal)
        state = vehicle.step(state, command, STEP_S)
    return math.sqrt(np.mean(np.square(errors_m[settled:])))


def main(vehicle: str, pilot: str, integrator: str, *names: str) -> None:
    """`pilot` is a peer's name, or a policy file."""
    board = PEERS.get(pilot) or functools.partial(ours, load_policy(pilot))
    kind = QuickMultirotor if integrator == "quick" else Multirotor
    cases = [case for case in CASES[vehicle] if case.name in names]
    answer({case.name: fly(kind, VEHICLES[vehicle], board, case) for case in cases})


if __name__ == "__main__":
    main(*sys.argv[1:])
