"""The loop that a policy closes, as matrices, by differencing the functions that fly it."""

import dataclasses
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import lstsq

from uav_learning.autopilots.rate_loop import RateSetpoint
from uav_learning.engine.program import number_rows
from uav_learning.flight.conversion import to_rate_setpoint
from uav_learning.flight.network import Array, forward
from uav_learning.flight.policy import Policy
from uav_learning.maths import ZERO, Draws, Vec3
from uav_learning.simulation.plants import FlightPlant, IdealPlant
from uav_learning.tasks.catalogue import blaming_user_code
from uav_learning.tasks.fixed_wing import course_rad
from uav_learning.tasks.task import CONTROL_PERIOD_S, Goal, Memory, entries
from uav_learning.tracing.trees import leaves, map_leaves
from uav_learning.vehicles.envelope import NOMINAL, Conditions, Range
from uav_learning.vehicles.rigid_body import State, Wrench

COMMANDS = ("thrust", "roll", "pitch", "yaw")
FOLLOWED = {
    "multirotor": ("position", "height", "heading"),
    "fixed_wing": ("airspeed", "height", "course"),
}
NUDGE = 1e-5
NEWTON_STEPS = 6
FAR = 100.0  # no state, in its own unit, settles this far from equilibrium
STEADY = 1e-3  # the most that any state may change in a period, in its own unit
SETTLED = 1e-6  # near enough to stop looking


class Linear(NamedTuple):
    """Small departures from steady flight, over one control period.

    command = control @ state + feed_forward @ goal
    next state = dynamics @ state + actuation @ command + integration @ goal
    followed = output @ state
    """

    control: Array
    feed_forward: Array
    dynamics: Array
    actuation: Array
    integration: Array
    output: Array

    @property
    def closed(self) -> Array:
        return self.dynamics + self.actuation @ self.control

    def step_response(self, duration_s: float) -> Array:
        """A column for each followed quantity, after a unit step in its own goal."""
        closed, push = self.closed, self.actuation @ self.feed_forward + self.integration
        states = [np.zeros_like(push)]
        while len(states) * CONTROL_PERIOD_S <= duration_s and np.abs(states[-1]).max() < 1e6:
            states.append(closed @ states[-1] + push)
        return np.einsum("ij,tji->ti", self.output, states)


class _Calm(Draws):
    """No noise, no gust and no lost message."""

    def uniform(self, low: float, high: float) -> float:
        return (low + high) / 2

    def chance(self, probability: float) -> bool:
        return False

    def normal(self, sigma: float, cut: float = math.inf) -> float:
        return 0.0


CALM = _Calm(0, 0, 0, 0)


class Loop:
    """A policy holding its task's equilibrium, cut open where its commands leave for the vehicle.

    In `flight` the commands are throttle and body rates; in `ideal`, the wrench. The state is a
    flat array, and the goal is an offset in each of the `FOLLOWED` quantities.
    """

    def __init__(self, policy: Policy, conditions: Conditions = NOMINAL) -> None:
        self._layers, self._task = policy.layers, policy.make_task()
        self._is_flight = policy.profile == "flight"
        self._is_fixed_wing = policy.airframe.kind == "fixed_wing"
        body, self._goal = self._task.equilibrium()
        self._plant: Any
        if self._is_flight:
            delay_s = Range(conditions.delay_s, conditions.delay_s)
            envelope = dataclasses.replace(policy.airframe.envelope, delay_s=delay_s)
            self._plant = FlightPlant(policy.airframe, envelope=envelope)
            plant = self._plant.start(body, CALM, conditions)
            for _ in plant.link.in_transit:  # fills the link, after which its timing repeats
                plant = self._plant.follow(plant, plant.link.held, CALM)
        else:
            self._plant = IdealPlant(policy.airframe)
            plant = self._plant.start(body, CALM)
        memory = Memory(plant.measured.velocity_mps)
        self._layout = number_rows((plant, memory))
        self._values = np.array(leaves((plant, memory)))
        self._free = np.setdiff1d(leaves(self._layout), self._frozen_rows())
        self._start: Array = self._values[self._free]

    def command(self, state: Array, goal: Any = ZERO) -> Array:
        plant, memory = self._unpack(state)
        observation = entries(self._task.sense(plant.measured, self._moved(goal), memory))
        action = forward(self._layers, np.array([*observation.values()]))
        wrench = self._task.wrench(tuple(action.tolist()))
        if not self._is_flight:
            return np.array([wrench.thrust_n, *wrench.torque_nm])
        setpoint = to_rate_setpoint(self._task.airframe, wrench, plant.measured)
        return np.array([setpoint.throttle, *setpoint.rates_radps])

    def advance(self, state: Array, command: Array, goal: Any = ZERO) -> Array:
        plant, memory = self._unpack(state)
        thrust, *turn = command.tolist()
        if self._is_flight:
            plant = self._plant.follow(plant, RateSetpoint(Vec3(*turn), thrust), CALM)
            memory = self._task.remember(
                memory, plant.measured, self._moved(goal), CONTROL_PERIOD_S
            )
        else:
            plant = self._plant.step(plant, Wrench(thrust, Vec3(*turn)), CALM)
        return np.array(leaves((plant, memory)))[self._free]

    def followed(self, state: Array) -> Array:
        body: State = self._unpack(state)[0].body
        if self._is_fixed_wing:
            return np.array([body.airspeed_mps, body.position_m.z, course_rad(body)])
        return np.array([body.position_m.x, body.position_m.z, body.attitude.heading_rad()])

    def linearise(self) -> Linear | None:
        """The matrices about steady flight; None if the policy has none near its goal."""
        with blaming_user_code(type(self._task)):
            steady = self.steady_state()
            return None if steady is None else self._about(steady)

    def closed_at_start(self) -> Array:
        """Much quicker than `linearise`, and near its `closed`, as the start is nearly steady."""
        with blaming_user_code(type(self._task)):
            return _slopes(self._next, self._start)

    def steady_state(self) -> Array | None:
        """Newton's method. The slopes change on the way, if an integral reaches its limit."""

        def change(state: Array) -> Array:
            return self._next(state) - state

        state = self._start
        for _ in range(NEWTON_STEPS):
            drift = change(state)
            if np.abs(drift).max() < SETTLED:
                return state
            slopes = _slopes(change, state)
            # Least squares leaves alone what nothing pulls on, such as a heading that is not held.
            state = state - lstsq(slopes, drift, cond=1e-8, lapack_driver="gelsy")[0]
            if not np.abs(state - self._start).max() < FAR:
                return None
        return state if np.abs(change(state)).max() < STEADY else None

    def _next(self, state: Array) -> Array:
        return self.advance(state, self.command(state))

    def _about(self, state: Array) -> Linear:
        command, goal = self.command(state), np.zeros(3)
        return Linear(
            _slopes(self.command, state),
            _slopes(lambda moved: self.command(state, moved), goal),
            _slopes(lambda moved: self.advance(moved, command), state),
            _slopes(lambda moved: self.advance(state, moved), command),
            _slopes(lambda moved: self.advance(state, command, moved), goal),
            _slopes(self.followed, state),
        )

    def _frozen_rows(self) -> list[int]:
        """What is not a state of the loop: settings, clocks, and the ground that a wing covers."""
        plant, memory = self._layout
        places, frozen = [plant.body], [memory]
        if self._is_flight:
            clocks = plant.fix.age_s, [message.due_s for message in plant.link.in_transit]
            places, frozen = [plant.body, plant.measured], [plant.conditions, plant.drifts, clocks]
            frozen += [plant.fix.position_m, plant.fix.velocity_mps]  # resampled every substep
        if self._is_fixed_wing:
            frozen += [place.position_m[:2] for place in places]
        return leaves(frozen)

    def _unpack(self, state: Array) -> Any:
        values = self._values.copy()
        values[self._free] = state
        return map_leaves(values.tolist().__getitem__, self._layout)

    def _moved(self, offsets: Any) -> Goal:
        goal, (along, height_m, turn_rad) = self._goal, map(float, offsets)
        east_m, airspeed_mps = (0.0, along) if self._is_fixed_wing else (along, 0.0)
        return goal._replace(
            position_m=goal.position_m + Vec3(east_m, 0.0, height_m),
            heading_rad=goal.heading_rad + turn_rad,
            airspeed_mps=goal.airspeed_mps + airspeed_mps,
        )


def _slopes(function: Callable[[Array], Array], point: Array) -> Array:
    """The Jacobian, by central differences."""
    nudges = NUDGE * np.eye(len(point))
    return np.column_stack([function(point + n) - function(point - n) for n in nudges]) / (
        2 * NUDGE
    )
