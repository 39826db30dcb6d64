"""Times one peer, in that peer's own environment. `speed.py` runs it.

Each function gives, for each way of stepping, the steps a second and what a step includes.
"""

import sys
from collections.abc import Iterator

import numpy as np
from peers import answer
from timing import best_seconds, single_steps_per_s

Rates = Iterator[tuple[str, float, str]]
WORLDS = 16_384


def crazyflow() -> Rates:
    from crazyflow.sim import Sim

    def rate(control: str) -> float:
        sim = Sim(n_worlds=WORLDS, control=control, freq=100)

        def ten_periods() -> None:
            for _ in range(10):
                sim.step(2)
            sim.data.states.pos.block_until_ready()

        return 10 * WORLDS / best_seconds(ten_periods, repeats=10)

    physics = f"{WORLDS:,} worlds, two 10 ms Euler steps, motor lag; no observation or reward"
    yield "Crazyflow, default", rate("attitude"), f"`Sim.step`: attitude loop, mixer, {physics}"
    yield "Crazyflow, wrench", rate("force_torque"), "The same without the attitude loop"
    yield "Crazyflow, rotor speeds", rate("rotor_vel"), "The same without the mixer either"


def flybots() -> Rates:
    from flybots.gym import make

    for task in ("hover", "fw-cruise"):
        includes = "One environment, 20 ms: physics, observation, reward, ending"
        yield f"flybots, {task}", single_steps_per_s(make(task)), includes


def rotorpy() -> Rates:
    from rotorpy.vehicles.crazyflie_params import quad_params
    from rotorpy.vehicles.multirotor import Multirotor

    quickest = {"method": "RK23", "first_step": 0.02}
    vehicle = Multirotor(quad_params, control_abstraction="cmd_ctbm", integrator_kwargs=quickest)
    command = {"cmd_thrust": vehicle.mass * vehicle.g, "cmd_moment": np.zeros(3)}
    step_s = best_seconds(lambda: vehicle.step(vehicle.initial_state, command, 0.02))
    includes = "One vehicle, 20 ms: mixer, rotor aerodynamics, RK23; no observation or reward"
    yield "RotorPy", 1.0 / step_s, includes


def pyflyt() -> Rates:
    from PyFlyt.gym_envs.quadx_envs.quadx_hover_env import QuadXHoverEnv

    includes = "One environment, 17 ms: rate loop, four Bullet steps, observation, reward, ending"
    yield "PyFlyt, hover", single_steps_per_s(QuadXHoverEnv(agent_hz=60)), includes


def jsbsim() -> Rates:
    from jsbsim import FGFDMExec

    aircraft = FGFDMExec(None)
    aircraft.load_model("c172p")
    aircraft.set_dt(0.01)
    aircraft["ic/h-sl-ft"], aircraft["ic/vc-kts"] = 3000.0, 100.0
    aircraft.run_ic()
    aircraft["propulsion/set-running"] = -1  # every engine
    aircraft["simulation/do_simple_trim"] = 1

    def one_second() -> None:
        for _ in range(100):
            aircraft.run()

    includes = "One trimmed Cessna 172, two 10 ms steps; no observation or reward"
    yield "JSBSim", 50 / best_seconds(one_second), includes


if __name__ == "__main__":
    peers = {peer.__name__: peer for peer in (crazyflow, flybots, rotorpy, pyflyt, jsbsim)}
    answer(list(peers[sys.argv[1]]()))
