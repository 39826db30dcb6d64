"""Times one peer, in that peer's own environment. `speed.py` runs it.

Each function gives, for each way of stepping, the steps a second and what a step includes.
"""

import sys
from collections.abc import Iterator
from typing import Any

import numpy as np
from peers import answer
from timing import best_seconds, single_steps_per_s

Rates = Iterator[tuple[str, float, str]]
WORLDS = 16_384
# The hidden layer and the steps that a gradient reaches back, as in `train --policy neural`.
WIDTH, HORIZON = 32, 100
GRADIENT_WORLDS = (256, 1024, 4096)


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
    yield "Crazyflow, wrench", rate("force_torque"), f"`Sim.step`: mixer, {physics}"
    yield "Crazyflow, default", rate("attitude"), "The same with its attitude loop"


def crazyflow_gradient() -> Rates:
    """A hover's cost by the weights of a policy shaped like ours, at the best number of worlds."""
    import jax
    import jax.numpy as jnp
    from crazyflow.sim import Sim
    from crazyflow.sim.functional import force_torque_control

    rng, inputs = np.random.default_rng(0), 13
    shapes = (inputs, WIDTH), (WIDTH,), (inputs + WIDTH, 4), (4,)
    weights = [jnp.asarray(rng.normal(0.0, 0.01, shape), jnp.float32) for shape in shapes]

    def rate(worlds: int) -> float:
        sim = Sim(n_worlds=worlds, control="force_torque", freq=100)
        advance, goal_m = sim.build_step_fn(), jnp.array([0.0, 0.0, 3.0])
        hover = jnp.array([9.81 * float(sim.data.params.mass.ravel()[0]), 0.0, 0.0, 0.0])
        scale = jnp.array([hover[0], 1e-3, 1e-3, 1e-4])
        scattered_m = goal_m + jnp.asarray(rng.normal(0.0, 0.5, (worlds, 1, 3)), jnp.float32)
        states = sim.data.states.replace(pos=scattered_m)
        start = sim.data.replace(states=states, core=sim.data.core.replace(mjx_synced=False))

        def cost(weights: list[Any], start: Any) -> Any:
            first, first_offsets, last, last_offsets = weights

            @jax.checkpoint  # computing each step again is twice as quick as keeping its values
            def step(data: Any, _: None) -> tuple[Any, Any]:
                now = data.states
                seen = jnp.concatenate([goal_m - now.pos, now.vel, now.quat, now.ang_vel], -1)
                hidden = jnp.tanh(seen @ first + first_offsets)
                action = jnp.concatenate([seen, hidden], -1) @ last + last_offsets
                data = advance(force_torque_control(data, hover + scale * action.clip(-1, 1)), 2)
                return data, jnp.sum((data.states.pos - goal_m) ** 2) + jnp.sum(action**2)

            return jax.lax.scan(step, start, length=HORIZON)[1].sum()

        slopes = jax.jit(jax.grad(cost))
        assert all(np.isfinite(each).all() and each.any() for each in slopes(weights, start))
        return (
            worlds * HORIZON / best_seconds(lambda: jax.block_until_ready(slopes(weights, start)))
        )

    best, worlds = max((rate(worlds), worlds) for worlds in GRADIENT_WORLDS)
    yield "Crazyflow", best, f"{worlds:,} worlds"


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
    answer(list(globals()[sys.argv[1]]()))
