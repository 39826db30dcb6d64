"""The loop that a policy closes, as matrices, by differencing the functions that fly it."""

import dataclasses
import itertools
import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import lstsq

from uav_learning.analysis.batches import for_each_row
from uav_learning.control.law import CONTROL_PERIOD_S, Step
from uav_learning.control.network import NUDGE, Array, Layer, forward, gains_at
from uav_learning.engine.program import number_rows
from uav_learning.maths import ZERO, Draws, Vec3
from uav_learning.simulation.plants import plant_for
from uav_learning.tasks.task import Task
from uav_learning.tasks.user_code import blaming_user_code
from uav_learning.tracing.trees import leaves, map_leaves
from uav_learning.vehicles.envelope import NOMINAL, Conditions, Range
from uav_learning.vehicles.rigid_body import Wrench

COMMANDS = ("thrust", "roll", "pitch", "yaw")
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


class Opened(NamedTuple):
    """The same without its policy, so that any number of policies can be tried on it.

    observation = resting + sensing @ state + goal_sensing @ goal
    command = gearing @ action + bypass @ state
    next state = dynamics @ state + actuation @ command + recall @ action + integration @ goal
    """

    resting: Array
    sensing: Array
    goal_sensing: Array
    gearing: Array
    bypass: Array
    recall: Array  # the law remembers its own actions
    dynamics: Array
    actuation: Array
    integration: Array
    output: Array

    def under(self, layers: Sequence[Layer]) -> Linear:
        gains = gains_at(layers, self.resting)
        by_state, by_goal = gains @ self.sensing, gains @ self.goal_sensing
        return Linear(
            self.bypass + self.gearing @ by_state,
            self.gearing @ by_goal,
            self.dynamics + self.recall @ by_state,
            self.actuation,
            self.integration + self.recall @ by_goal,
            self.output,
        )


def corners(task: Task) -> dict[str, Conditions]:
    """Where the loop is linearised."""
    if task.profile == "ideal":
        return {"nominal": NOMINAL}
    delay_s, lag_scale = task.envelope.delay_s, task.envelope.motor_lag_scale
    return {
        "nominal": Conditions(delay_s=round(sum(delay_s) / 2, 6)),
        "slowest": Conditions(delay_s=delay_s.high, motor_lag_scale=lag_scale.high),
    }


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
    flat array, and the goal is an offset in each of the law's `followed_names`.
    """

    def __init__(
        self, task: Task, layers: Sequence[Layer], conditions: Conditions = NOMINAL
    ) -> None:
        self._task, self._law, self._layers = task, task.law, layers
        self._is_flight = task.profile == "flight"
        body, self._goal = self._law.equilibrium()
        delay_s = Range(conditions.delay_s, conditions.delay_s)
        envelope = dataclasses.replace(task.envelope, delay_s=delay_s)
        self._plant = plant_for(task, envelope)
        plant = self._plant.start(body, CALM, conditions)
        if self._is_flight:
            for _ in plant.link.in_transit:  # fills the link, after which its timing repeats
                plant = self._plant.follow(plant, plant.link.held, CALM)
        memory = self._law.first_memory(plant.measured)
        self._layout = number_rows((plant, memory))
        self._values = leaves((plant, memory))
        self._free = np.setdiff1d(leaves(self._layout), self._frozen_rows()).tolist()
        self.start: Array = np.array(self._values)[self._free]

    def command(self, state: Array, goal: Any = ZERO) -> Array:
        return np.array(_command(self._control(self._unpack(state.tolist()), goal)))

    def advance(self, state: Array, command: Array, goal: Any = ZERO) -> Array:
        now = self._unpack(state.tolist())
        return np.array(self._follow(now, self._control(now, goal), command.tolist()))

    def followed(self, state: Array) -> Array:
        return np.array(self._followed(self._unpack(state.tolist())))

    def linearise(self) -> Linear | None:
        """The matrices about steady flight; None if the policy has none near its goal."""
        with blaming_user_code(type(self._task)):
            steady = self.steady_state()
        return None if steady is None else self.opened(steady).under(self._layers)

    def opened(self, state: Array) -> Opened:
        """The slopes at a state. `start` is nearly steady, and takes no finding."""

        def respond(given: list[float]) -> list[float]:
            values, goal, command, action = (given[part] for part in inputs)
            now = self._unpack(values)
            step = self._control(now, goal, action)
            after = self._follow(now, step, command)
            return [*step.observation, *_command(step), *after, *self._followed(now)]

        with blaming_user_code(type(self._task)):
            resting = self._control(self._unpack(state.tolist()), ZERO)
            point: list[Any] = [state, ZERO, _command(resting), resting.action]
            inputs = by_state, by_goal, by_command, by_action = _parts(map(len, point))
            slopes = _slopes(respond, np.concatenate(point))
        sizes = (len(resting.observation), len(COMMANDS), len(state), len(ZERO))
        observed, commanded, after, followed = (slopes[part] for part in _parts(sizes))
        return Opened(
            resting=np.array(resting.observation),
            sensing=observed[:, by_state],
            goal_sensing=observed[:, by_goal],
            gearing=commanded[:, by_action],
            bypass=commanded[:, by_state],
            recall=after[:, by_action],
            dynamics=after[:, by_state],
            actuation=after[:, by_command],
            integration=after[:, by_goal],
            output=followed[:, by_state],
        )

    def steady_state(self) -> Array | None:
        """Newton's method. The slopes change on the way, if an integral reaches its limit."""

        def change(state: Array) -> Array:
            return self.advance(state, self.command(state)) - state

        state = self.start
        for _ in range(NEWTON_STEPS):
            drift = change(state)
            if np.abs(drift).max() < SETTLED:
                return state
            slopes = self.opened(state).under(self._layers).closed - np.eye(len(state))
            # Least squares leaves alone what nothing pulls on, such as a heading that is not held.
            state = state - lstsq(slopes, drift, cond=1e-8, lapack_driver="gelsy")[0]
            if not np.abs(state - self.start).max() < FAR:
                return None
        return state if np.abs(change(state)).max() < STEADY else None

    def _control(self, now: Any, offsets: Any, action: Any = None) -> Step:
        """One step of the law, with the policy's action unless one is given."""
        plant, memory = now
        return self._law.step(
            memory,
            plant.measured,
            self._law.moved(self._goal, Vec3(*offsets)),
            CONTROL_PERIOD_S,
            lambda seen: action or forward(self._layers, np.array(seen.observation)).tolist(),
        )

    def _follow(self, now: Any, step: Step, command: list[float]) -> list[float]:
        thrust, *turn = command
        parts = (Vec3(*turn), thrust) if self._is_flight else (thrust, Vec3(*turn))
        sent = type(step.setpoint)(*parts)
        after = leaves((self._plant.follow(now[0], sent, CALM), step.memory))
        return [after[row] for row in self._free]

    def _followed(self, now: Any) -> Vec3:
        return -self._law.errors(now[0].body, self._goal)

    def _frozen_rows(self) -> list[int]:
        """What is not a state of the loop: settings, clocks, and the ground that a wing covers."""
        plant, memory = self._layout
        # In `ideal` the law remembers nothing, but a user's controller does.
        places, frozen = [plant.body], [v for k, v in memory._asdict().items() if k != "own"]
        if self._is_flight:
            clocks = plant.fix.age_s, [message.due_s for message in plant.link.in_transit]
            places, frozen = [plant.body, plant.measured], [plant.conditions, plant.drifts, clocks]
            frozen += [plant.fix.position_m, plant.fix.velocity_mps]  # resampled every substep
        if self._task.vehicle == "fixed_wing":
            frozen += [place.position_m[:2] for place in places]
        return leaves(frozen)

    def _unpack(self, state: list[float]) -> Any:
        values = dict(enumerate(self._values)) | dict(zip(self._free, state, strict=True))
        return map_leaves(values.__getitem__, self._layout)


def _command(step: Step) -> list[float]:
    if isinstance(sent := step.setpoint, Wrench):
        return [sent.thrust_n, *sent.torque_nm]
    turn, throttle = sent
    return [throttle, *turn]


def _parts(sizes: Iterable[int]) -> list[slice]:
    return [slice(*ends) for ends in itertools.pairwise(itertools.accumulate(sizes, initial=0))]


def _slopes(function: Callable[[list[float]], list[float]], point: Array) -> Array:
    """The Jacobian, by central differences."""
    nudges = NUDGE * np.eye(len(point))
    above, below = np.split(for_each_row(function, point + np.vstack([nudges, -nudges])), 2)
    return (above - below).T / (2 * NUDGE)
