"""What every task is made of."""

import abc
import dataclasses
import enum
from collections.abc import Mapping
from functools import cached_property
from typing import Any, ClassVar, Literal, NamedTuple

from uav_learning.maths import ZERO, Draws, Vec3
from uav_learning.vehicles.airframe import Airframe
from uav_learning.vehicles.rigid_body import State, Wrench

Profile = Literal["flight", "ideal"]
Action = tuple[float, ...]  # four numbers between -1 and 1
Observation = dict[str, float | Vec3]
# One number of the search, as the gains that it moves: {(action, observation entry): weight}.
Tie = Mapping[tuple[str, str], float]

CONTROL_PERIOD_S = 0.02
OFFSET = "offset"  # stands for the action's constant term in a `Tie`


class Ending(enum.IntEnum):
    FLYING = 0
    GROUND_CONTACT = 1
    TUMBLED = 2
    OUT_OF_BOUNDS = 3
    STALLED = 4
    DIVERGED = 5
    LANDED = 6
    GOAL_REACHED = 7
    TIME_LIMIT = 8

    @property
    def reason(self) -> str:
        return self.name.lower()


def is_crash(ending: Any) -> Any:
    """Takes one ending, or an array of them."""
    return (ending >= Ending.GROUND_CONTACT) & (ending <= Ending.DIVERGED)


def is_finish(ending: Any) -> Any:
    return (ending == Ending.LANDED) | (ending == Ending.GOAL_REACHED)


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


class Memory(NamedTuple):
    """What a controller of the `flight` profile carries from one step to the next."""

    velocity_mps: Vec3  # as last measured
    integral: Vec3 = ZERO
    push_mps2: Vec3 = ZERO  # multirotors only


class Moment(NamedTuple):
    """The truth just after a step, for judging it."""

    state: State
    goal: Goal
    plan: Any
    action: Action
    previous_action: Action
    time_s: float
    stalled_s: float = 0.0

    @property
    def distance_m(self) -> float:
        return (self.goal.position_m - self.state.position_m).norm()

    @property
    def speed_mps(self) -> float:
        return self.state.velocity_mps.norm()

    @property
    def effort(self) -> float:
        """The squared length of the action."""
        return sum(value * value for value in self.action)

    @property
    def chatter(self) -> float:
        """The squared length of the action's change."""
        return sum((a - b) ** 2 for a, b in zip(self.action, self.previous_action, strict=True))


@dataclasses.dataclass(frozen=True)
class ActionScaling:
    """Thrust is `equilibrium_thrust_n * (1 + thrust_range * action)`; torques are proportional."""

    equilibrium_thrust_n: float
    thrust_range: float
    full_torque_nm: Vec3

    def wrench(self, thrust: float, torque: Vec3) -> Wrench:
        thrust_n = self.equilibrium_thrust_n * (1.0 + self.thrust_range * thrust)
        return Wrench(thrust_n, torque.times(self.full_torque_nm))


class Task(abc.ABC):
    """Pure functions of one vehicle. The engine compiles them; the flight code calls them.

    An episode's *plan* is whatever `start` returns beside the state: any tuple of numbers.
    It holds what was drawn and what must be remembered. The simplest plan is a `Goal`.
    """

    vehicle: ClassVar[str]
    default_airframe: ClassVar[str]
    action_names: ClassVar[tuple[str, ...]]
    duration_s: float
    best_step_reward = 1.0

    def __init__(self, airframe: Airframe, profile: Profile, practice: bool = False) -> None:
        """`practice` is set for training, where a task may vary more than when it is scored."""
        self.airframe = airframe
        self.profile = profile
        self.practice = practice

    @abc.abstractmethod
    def start(self, rng: Draws) -> tuple[State, Any]:
        """Draw an episode's first state and its plan."""

    def goal(self, plan: Any, state: State, time_s: float) -> Goal:
        return plan

    @abc.abstractmethod
    def observe(self, state: State, goal: Goal) -> Observation:
        """What the policy sees, by name. Give vectors in the body frame."""

    def progress(self, moment: Moment) -> Any:
        """The plan after a step."""
        return moment.plan

    @abc.abstractmethod
    def reward(self, moment: Moment) -> float:
        """Between zero and `best_step_reward`, so that crashing early never pays."""

    @abc.abstractmethod
    def ending(self, moment: Moment) -> Ending:
        """Why the episode is over. The time limit and divergence are checked elsewhere."""

    def finishing_reward(self, moment: Moment) -> float:
        """Paid for `landed` or `goal_reached`: more than lingering could have earned."""
        return (self.duration_s - moment.time_s) * (self.best_step_reward / CONTROL_PERIOD_S)

    def succeeded(self, moment: Moment) -> bool:
        """Whether reaching the time limit like this is a success. Finishing always is."""
        return False

    @abc.abstractmethod
    def error_m(self, moment: Moment) -> float:
        """The distance from the goal that evaluations report."""

    @abc.abstractmethod
    def expert(self, state: State, goal: Goal, memory: Memory) -> Action:
        """A hand-written controller, to compare with and to diagnose by."""

    @abc.abstractmethod
    def sense(self, state: State, goal: Goal, memory: Memory) -> Observation:
        """The whole observation: `observe`, and what the profile adds."""

    @abc.abstractmethod
    def remember(self, memory: Memory, state: State, goal: Goal, dt_s: float) -> Memory:
        """The memory after a new measurement. It is bounded, whatever is measured."""

    @property
    @abc.abstractmethod
    def scaling(self) -> ActionScaling: ...

    @abc.abstractmethod
    def wrench(self, action: Action) -> Wrench: ...

    @abc.abstractmethod
    def equilibrium(self) -> tuple[State, Goal]:
        """A state on its goal, which a zero action holds."""

    @abc.abstractmethod
    def ties(self, entry: str, is_vector: bool) -> list[Tie]:
        """The gains worth searching on one name in the observation. The rest stay zero."""

    @property
    def steps(self) -> int:
        return round(self.duration_s / CONTROL_PERIOD_S)

    @cached_property
    def resting_observation(self) -> Observation:
        state, goal = self.equilibrium()
        return self.sense(state, goal, Memory(state.velocity_mps))

    @cached_property
    def observation_names(self) -> tuple[str, ...]:
        return tuple(entries(self.resting_observation))


def entries(observation: Observation) -> dict[str, float]:
    """The observation as single numbers, in the order that the policy takes them."""
    flat: dict[str, float] = {}
    for name, value in observation.items():
        if isinstance(value, Vec3):
            flat.update(zip((f"{name}_x", f"{name}_y", f"{name}_z"), value, strict=True))
        else:
            flat[name] = value
    return flat


def attitude_and_rates(state: State) -> Observation:
    """The body-to-world rotation matrix by rows, then the body rates."""
    east, north, up = state.attitude.rows()
    return {"east": east, "north": north, "up": up, "rates_radps": state.rates_radps}
