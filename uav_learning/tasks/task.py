"""What every task is made of."""

import abc
import dataclasses
import enum
from functools import cached_property
from typing import Annotated, Any, ClassVar, NamedTuple, TypeVar

from uav_learning.control.law import (
    CONTROL_PERIOD_S,
    Action,
    ControlLaw,
    Goal,
    Percept,
    Profile,
    squared_change,
)
from uav_learning.control.laws import usual_law
from uav_learning.control.limits import Limits, load_limits
from uav_learning.control.observation import Entry, Observation, Tie
from uav_learning.files.schema import Between, Fraction
from uav_learning.maths import Draws, Quaternion, Vec3, maximum
from uav_learning.tasks.loading import LoadedFile
from uav_learning.vehicles.airframe import Airframe
from uav_learning.vehicles.envelope import Envelope
from uav_learning.vehicles.extra_physics import Coupling, ExtraPhysics
from uav_learning.vehicles.rigid_body import State

Law = TypeVar("Law", bound=ControlLaw)


class Ending(enum.IntEnum):
    """Why an episode is over. From `GROUND_CONTACT` to `DIVERGED`, it is a crash."""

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
        return squared_change(self.action, self.previous_action)


@dataclasses.dataclass(frozen=True)
class Demands:
    """How much of a task is asked of one vehicle. All of it, unless the vehicle cannot."""

    wind_share: Fraction = 1.0  # of the envelope's wind and gusts
    pace: Annotated[float, Between(0.01, 2.0)] = 1.0  # of the `trajectory` task's curve


class Task(abc.ABC):
    """A scenario for one vehicle: its start, goal, reward and ending, as pure functions.

    An episode's *plan* is whatever `start` returns beside the state: any tuple of numbers.
    It holds what was drawn and what must be remembered. The simplest plan is a `Goal`.
    """

    vehicle: ClassVar[str]
    default_airframe: ClassVar[str]
    duration_s: float
    best_step_reward = 1.0
    # Set for some of refinement's episodes, which may then ask for all that a user could, even
    # more than every draw of the envelope can do. A network is sound only where it has flown.
    is_roaming = False
    resting_extra: Any = ()  # `State.extra` in steady flight, for a task that has `physics`

    def __init__(self, airframe: Airframe, profile: Profile, practice: bool = False) -> None:
        """`practice` is set for training, where a task may vary more than when it is scored."""
        self.airframe = airframe
        self.profile = profile
        self.practice = practice

    def __reduce__(self) -> tuple[Any, ...]:
        return _blank, (LoadedFile.of(type(self)), type(self)), vars(self)

    @abc.abstractmethod
    def start(self, rng: Draws) -> tuple[State, Any]:
        """Draw an episode's first state and its plan."""

    def goal(self, plan: Any, state: State, time_s: float) -> Goal:
        return plan

    def observe(self, state: State, goal: Goal) -> Observation:
        """What the policy sees, by name. Give vectors in the body frame."""
        return self.law.usual_observation(state, goal)

    def observe_measured(self, state: State, goal: Goal) -> Observation:
        """As `observe`, for a state that may come from outside an episode, and have no `extra`."""
        return self.observe(ExtraPhysics(self.resting_extra).filled(state), goal)

    def physics(self, state: State, wind_mps: Vec3, dt_s: float) -> Coupling:
        """Move `state.extra` on by `dt_s`, which is at most 10 ms, and push on the vehicle."""
        return Coupling(state.extra)

    def progress(self, moment: Moment) -> Any:
        """The plan after a step."""
        return moment.plan

    @abc.abstractmethod
    def reward_terms(self, moment: Moment) -> dict[str, float]:
        """The parts of a step's reward, by the names that the report shows."""

    def reward(self, moment: Moment) -> float:
        """Between zero and `best_step_reward`, so that crashing early never pays."""
        return maximum(sum(self.reward_terms(moment).values()), 0.0)

    @abc.abstractmethod
    def ending(self, moment: Moment) -> Ending:
        """Why the episode is over. The time limit and divergence are checked elsewhere."""

    def finishing_reward(self, moment: Moment) -> float:
        """Paid for `landed` or `goal_reached`: more than lingering could have earned."""
        return (self.duration_s - moment.time_s) * (self.best_step_reward / CONTROL_PERIOD_S)

    @abc.abstractmethod
    def succeeded(self, moment: Moment) -> bool:
        """Whether reaching the time limit like this is a success. Finishing always is."""

    @abc.abstractmethod
    def expert(self, percept: Percept) -> Action:
        """A hand-written controller."""

    def ties(self, entry: str, is_vector: bool) -> list[Tie]:
        """The gains worth searching on one name in the observation. The rest stay zero."""
        return self.declaration(entry, is_vector).ties(entry)

    def declaration(self, entry: str, is_vector: bool) -> Entry:
        """What one name in the observation is: one of the usual entries, or else a guess."""
        declared = self.law.entries.get(self._usual_names.get(entry, entry))
        if declared is None or declared.leader not in (None, *self._usual_names.values()):
            return self.law.guess_entry(entry, is_vector)
        return declared

    @cached_property
    def law(self) -> ControlLaw:
        """The law for a new policy. A stored policy puts its own here, as it does `demands`."""
        return self.adapted(usual_law(self.airframe, self.profile))

    @cached_property
    def demands(self) -> Demands:
        return Demands()

    @cached_property
    def limits(self) -> Limits:
        """Its tilt and speed bound an episode. The fence belongs to a site, and does not."""
        return load_limits(self.airframe)

    def adapted(self, law: Law, **constants: Any) -> Law:
        """The law with this task's observation, and with some constants changed."""
        changed = dataclasses.replace(law.constants, **constants)
        return dataclasses.replace(law, constants=changed, observe=self.observe_measured)

    @property
    def has_reward_terms(self) -> bool:
        """Whether the reward is still the sum of its terms."""
        return type(self).reward is Task.reward

    @property
    def has_physics(self) -> bool:
        return type(self).physics is not Task.physics or bool(self.resting_extra)

    @property
    def envelope(self) -> Envelope:
        return self.airframe.envelope.with_wind(self.demands.wind_share)

    @cached_property
    def missing_motion(self) -> tuple[str, ...]:
        """The derivatives that the policy is shown, and that `goal` leaves out."""
        return ()

    @property
    def steps(self) -> int:
        return round(self.duration_s / CONTROL_PERIOD_S)

    @property
    def observation_names(self) -> tuple[str, ...]:
        return self.law.observation_names

    @property
    def action_names(self) -> tuple[str, ...]:
        return self.law.action_names

    @cached_property
    def _usual_names(self) -> dict[str, str]:
        """The usual name of each entry. One that was renamed is known by its value."""
        state, goal = off_equilibrium(self.law)
        usual = {value: name for name, value in self.law.usual_observation(state, goal).items()}
        observed = self.observe_measured(state, goal)
        return {name: usual.get(value, name) for name, value in observed.items()}


def _blank(file: LoadedFile | None, kind: type[Task]) -> Task:
    return object.__new__(kind)


def off_equilibrium(law: ControlLaw) -> tuple[State, Goal]:
    """A state and a goal at which no two of the usual entries are equal."""
    state, goal = law.equilibrium()
    nudged = State(
        state.position_m + Vec3(0.11, 0.13, 0.17),
        state.velocity_mps + Vec3(0.19, 0.23, 0.29),
        state.attitude @ Quaternion.from_euler(0.031, 0.037, 0.041),
        Vec3(0.043, 0.047, 0.053),
        state.airspeed_mps * 1.01,
    )
    motion = Vec3(0.59, 0.61, 0.67)
    return nudged, goal._replace(
        velocity_mps=motion, acceleration_mps2=motion * 2.0, jerk_mps3=motion * 3.0
    )
