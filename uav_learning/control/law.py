"""One control step. Training, the verdict, the policy node and the bridge all fly this."""

import abc
import dataclasses
import math
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np

from uav_learning.control.network import Array
from uav_learning.control.observation import Entry, Observation, flattened
from uav_learning.maths import ZERO, Vec3, clip
from uav_learning.vehicles.airframe import Airframe
from uav_learning.vehicles.rigid_body import State, Wrench

Profile = Literal["flight", "ideal"]
Action = tuple[float, ...]  # four numbers between -1 and 1

CONTROL_PERIOD_S = 0.02
PREVIEW_S = 0.2
NO_ACTION: Action = (0.0, 0.0, 0.0, 0.0)


class Goal(NamedTuple):
    """Where the vehicle should be now, in the world frame.

    A fixed wing follows only the height, the heading as its course, and the airspeed.
    """

    position_m: Vec3
    heading_rad: float = 0.0
    velocity_mps: Vec3 = ZERO
    acceleration_mps2: Vec3 = ZERO
    jerk_mps3: Vec3 = ZERO
    airspeed_mps: float = 0.0
    yaw_rate_radps: float = 0.0
    # The acceleration `PREVIEW_S` ahead, less what the present acceleration and jerk predict.
    preview_mps2: Vec3 = ZERO


class Percept(NamedTuple):
    """What an action is chosen from. A policy reads only the observation."""

    measured: State
    goal: Goal
    memory: Any
    observation: tuple[float, ...]


Decide = Callable[[Percept], Action]


class Step(NamedTuple):
    memory: Any
    observation: tuple[float, ...]
    action: Action
    wrench: Wrench
    setpoint: Any  # a `RateSetpoint` for the autopilot; in `ideal`, the wrench itself


@dataclasses.dataclass(frozen=True)
class ActionScaling:
    """Thrust is `equilibrium_thrust_n * (1 + thrust_range * action)`; torques are proportional."""

    equilibrium_thrust_n: float
    thrust_range: float
    full_torque_nm: Vec3

    def wrench(self, thrust: float, torque: Vec3) -> Wrench:
        thrust_n = self.equilibrium_thrust_n * (1.0 + self.thrust_range * thrust)
        return Wrench(thrust_n, torque.times(self.full_torque_nm))


@dataclasses.dataclass(frozen=True)
class ControlLaw(abc.ABC):
    """Pure functions, which run as they are and also compile. Each kind of vehicle has a subclass.

    Every number that they use is in `airframe`, `scaling` or `constants`. A policy file stores all
    three, so a new release cannot change how a stored policy flies.
    """

    airframe: Airframe
    profile: Profile
    scaling: ActionScaling
    constants: Any
    observe: Callable[[State, Goal], Observation] | None = None  # a task's, in place of the usual

    constants_kind: ClassVar[type]
    action_names: ClassVar[tuple[str, ...]]
    followed_names: ClassVar[tuple[str, str, str]]
    passed_m: ClassVar[float]  # a route's point is passed when it is this near
    near_m: ClassVar[float]  # an `error_m` over this is no success, whatever a task says

    def step(self, memory: Any, measured: State, goal: Goal, dt_s: float, decide: Decide) -> Step:
        """Filter, observe, decide and convert. `dt_s` is the time since `memory` was made."""
        if self.profile == "flight":
            measured = self.corrected(measured)
            memory = self.remember(memory, measured, goal, dt_s)
        observation = tuple(flattened(self.sense(memory, measured, goal)).values())
        decided = decide(Percept(measured, goal, memory, observation))
        action = tuple(clip(value, -1.0, 1.0) for value in decided)
        wrench = self.wrench(action)
        step = Step(memory, observation, action, wrench, self.setpoint(wrench, measured))
        if self.profile == "ideal":
            return step
        return step._replace(memory=self.having_done(step, measured))

    def sense(self, memory: Any, measured: State, goal: Goal) -> Observation:
        """The whole observation. The `flight` profile adds what its filters know."""
        observe = self.observe or self.usual_observation
        if self.profile == "ideal":
            return observe(measured, goal)
        return observe(*self.shown(memory, measured, goal)) | self.recalled(memory, measured, goal)

    def setpoint(self, wrench: Wrench, measured: State) -> Any:
        """The last stage, which the bridge runs: no autopilot takes torque through MAVROS.

        It uses the airframe's nominal values, so a policy learns whatever that gets wrong.
        """
        if self.profile == "ideal":
            return wrench
        setpoint = self.rate_setpoint(within_means(self.airframe, wrench), measured)
        return setpoint._replace(
            rates_radps=setpoint.rates_radps.clipped(self.constants.max_rates_radps),
            throttle=clip(setpoint.throttle, 0.0, 1.0),
        )

    @cached_property
    def resting_observation(self) -> Observation:
        state, goal = self.equilibrium()
        return self.sense(self.first_memory(state), state, goal)

    @property
    def resting_vector(self) -> Array:
        """The resting observation, as a policy takes it."""
        return np.array([*flattened(self.resting_observation).values()])

    @cached_property
    def observation_names(self) -> tuple[str, ...]:
        return tuple(flattened(self.resting_observation))

    @property
    def landing_gate_m(self) -> float:
        """How far over its pad a landing waits until centred; zero if the policy does not land."""
        return 0.0

    @property
    def tilt_limit_rad(self) -> float:
        """The tilt that the last stage holds the vehicle under, if it holds any."""
        return math.inf

    def corrected(self, measured: State) -> State:
        """The estimate, less the errors that the airframe file knows of."""
        return measured

    def shown(self, memory: Any, measured: State, goal: Goal) -> tuple[State, Goal]:
        """The state and the goal as the `flight` profile observes them."""
        return measured, goal

    def having_done(self, step: Step, measured: State) -> Any:
        """The memory after a decision."""
        return step.memory

    def unheeded(self, memory: Any) -> Any:
        """The memory while the vehicle is not obeying the law, which must then build up nothing."""
        return memory._replace(integral=ZERO)

    def within_reach(self, goal: Goal, measured: State) -> Goal:
        """A live goal, brought as near as those that the policy was trained on."""
        return goal

    def restlessness(self, action: Action, previous: Action) -> float:
        """How much a change of action works the actuators, as a sum of squares."""
        return squared_change(action, previous)

    def tilting_to(self, max_tilt_deg: float) -> "ControlLaw":
        """The law for a supervisor that hands back at this tilt."""
        return self

    @classmethod
    @abc.abstractmethod
    def usual(cls, airframe: Any, profile: Profile) -> "ControlLaw":
        """The law that new policies for this airframe start from."""

    @abc.abstractmethod
    def first_memory(self, measured: State) -> Any:
        """A named tuple that has an `integral`."""

    @abc.abstractmethod
    def remember(self, memory: Any, measured: State, goal: Goal, dt_s: float) -> Any:
        """The memory after a new measurement. It is bounded, whatever is measured."""

    @abc.abstractmethod
    def usual_observation(self, state: State, goal: Goal) -> Observation: ...

    @abc.abstractmethod
    def recalled(self, memory: Any, measured: State, goal: Goal) -> Observation:
        """The entries that the `flight` profile adds."""

    @abc.abstractmethod
    def wrench(self, action: Action) -> Wrench: ...

    @abc.abstractmethod
    def rate_setpoint(self, wrench: Wrench, measured: State) -> Any:
        """The rates at which the autopilot's rate loop would answer with this wrench."""

    @property
    @abc.abstractmethod
    def entries(self) -> Mapping[str, Entry]:
        """What each of the usual entries is."""

    @abc.abstractmethod
    def guess_entry(self, name: str, is_vector: bool) -> Entry:
        """What a task's own entry may be."""

    @abc.abstractmethod
    def equilibrium(self) -> tuple[State, Goal]:
        """A state on its goal, which a zero action holds."""

    @abc.abstractmethod
    def holding(self, state: State) -> Goal:
        """Stay at this point; or for a fixed wing, at this height and on this course."""

    @abc.abstractmethod
    def towards(self, point_m: Vec3, heading_rad: float, state: State) -> Goal:
        """The goal that takes the vehicle to a point."""

    @abc.abstractmethod
    def errors(self, state: State, goal: Goal) -> Vec3:
        """Goal minus state, in the quantities of `followed_names`. The last is an angle."""

    @abc.abstractmethod
    def moved(self, goal: Goal, offsets: Vec3) -> Goal:
        """The goal, with each of its `errors` greater by an offset."""

    @abc.abstractmethod
    def error_m(self, state: State, goal: Goal) -> float:
        """The distance from the goal that evaluations report."""


def squared_change(action: Action, previous: Action) -> float:
    return sum((a - b) ** 2 for a, b in zip(action, previous, strict=True))


def within_means(airframe: Airframe, wrench: Wrench) -> Wrench:
    thrust_n = clip(wrench.thrust_n, 0.0, airframe.max_thrust_n)
    return Wrench(thrust_n, wrench.torque_nm.clipped(airframe.authority_nm))
