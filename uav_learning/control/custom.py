"""A user's own controller, and the control law that flies it.

The law adds the controller's wrench to the observation, and a fixed layer turns that into the
action. So to everything that tests or flies a policy, a controller is one more policy.
"""

import abc
import collections
import dataclasses
import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from uav_learning.control.law import NO_ACTION, ControlLaw, Decide, Goal, Profile, Step
from uav_learning.control.network import ACTIONS, Layer
from uav_learning.control.observation import Observation
from uav_learning.tracing.trees import leaves
from uav_learning.vehicles.rigid_body import State, Wrench


class CustomController(abc.ABC):
    """Subclass this to fly a controller of your own. Its methods compile as a task's do.

    Attributes:
        airframe: The vehicle's nominal values, such as `mass_kg` and `inertia_kgm2`.
        profile: `flight` or `ideal`.
    """

    def __init__(self, airframe: Any, profile: Profile) -> None:
        self.airframe, self.profile = airframe, profile

    def first_memory(self, state: State) -> Any:
        """What it remembers when control begins: numbers, in tuples or `Vec3`s if you like."""
        return ()

    @abc.abstractmethod
    def step(self, memory: Any, state: State, goal: Goal, dt_s: float) -> tuple[Any, Wrench]:
        """The next memory and the wrench, for a measured state. `dt_s` may be 0 at first."""


class Compiled(NamedTuple):
    """A controller that has been checked, with methods that take plain numbers or symbols."""

    kind: type[CustomController]
    sha256: str
    first_memory: Callable[[State], Any]
    step: Callable[[Any, State, Goal, float], tuple[Any, Wrench]]


class _Own(NamedTuple):
    memory: Any
    fresh: Any  # the memory that it would start with now
    wrench: Wrench


@dataclasses.dataclass(frozen=True)
class _Controlled(ControlLaw):
    """Goes in front of a vehicle's law, and adds `own` to its memory."""

    controller: Compiled = dataclasses.field(kw_only=True)

    def first_memory(self, measured: State) -> Any:
        usual = super().first_memory(measured)  # type: ignore[safe-super]
        seen = self.corrected(measured) if self.profile == "flight" else measured  # as in `step`
        fresh = self.controller.first_memory(seen._replace(extra=()))
        return _with_own(usual._fields)(*usual, _Own(fresh, fresh, self.wrench(NO_ACTION)))

    def step(self, memory: Any, measured: State, goal: Goal, dt_s: float, decide: Decide) -> Step:
        if self.profile == "ideal":  # which otherwise remembers nothing
            memory = self._asked(memory, measured, goal, dt_s)
        return super().step(memory, measured, goal, dt_s, decide)

    def remember(self, memory: Any, measured: State, goal: Goal, dt_s: float) -> Any:
        usual = super().remember(memory, measured, goal, dt_s)  # type: ignore[safe-super]
        return self._asked(usual, measured, goal, dt_s)

    def unheeded(self, memory: Any) -> Any:
        return super().unheeded(memory)._replace(own=memory.own._replace(memory=memory.own.fresh))

    def sense(self, memory: Any, measured: State, goal: Goal) -> Observation:
        thrust_n, torque_nm = memory.own.wrench
        asked = {"controller_thrust_n": thrust_n, "controller_torque_nm": torque_nm}
        return super().sense(memory, measured, goal) | asked

    def _asked(self, memory: Any, measured: State, goal: Goal, dt_s: float) -> Any:
        state = measured._replace(extra=())  # no vehicle measures a task's own states
        kept, wrench = self.controller.step(memory.own.memory, state, goal, dt_s)
        return memory._replace(own=_Own(kept, self.controller.first_memory(state), wrench))


def controlled(law: ControlLaw, controller: Compiled) -> ControlLaw:
    fields = {field.name: getattr(law, field.name) for field in dataclasses.fields(law)}
    return _controlled_kind(type(law))(**fields, controller=controller)


def controller_of(law: ControlLaw) -> Compiled | None:
    return law.controller if isinstance(law, _Controlled) else None


def passing_layer(law: ControlLaw) -> Layer:
    """Gives the action whose wrench is the controller's, which the observation ends in."""
    resting = np.array(leaves(law.wrench(NO_ACTION)))
    slopes = np.array([leaves(law.wrench(tuple(unit))) for unit in np.eye(ACTIONS)]) - resting
    gains = np.zeros((ACTIONS, len(law.observation_names)), np.float32)
    gains[:, -len(resting) :] = inverse = np.linalg.pinv(slopes.T)
    return Layer(gains, (-inverse @ resting).astype(np.float32))


@functools.cache
def _controlled_kind(kind: type) -> Any:
    return type(kind.__name__, (_Controlled, kind), {})


@functools.cache
def _with_own(fields: tuple[str, ...]) -> Any:
    return collections.namedtuple("Memory", (*fields, "own"))
