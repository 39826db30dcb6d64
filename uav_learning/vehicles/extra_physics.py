"""States and forces that a task adds to its vehicle's, such as those of a slung load."""

from collections.abc import Callable
from typing import Any, NamedTuple

from uav_learning.maths import ZERO, Vec3
from uav_learning.vehicles.airframe import Airframe
from uav_learning.vehicles.envelope import Conditions
from uav_learning.vehicles.rigid_body import State


class Coupling(NamedTuple):
    """The task's own states after a step, and what they did to the vehicle during it."""

    extra: Any
    force_world_n: Vec3 = ZERO  # through the centre of mass
    torque_body_nm: Vec3 = ZERO


class ExtraPhysics(NamedTuple):
    resting: Any = ()
    couple: Callable[[State, Vec3, float], Coupling] | None = None

    def filled(self, state: State) -> State:
        """The state, with its `extra` at rest if it has none."""
        return state if state.extra else state._replace(extra=self.resting)

    def advance(
        self,
        frame: Airframe,
        state: State,
        actuators: Any,
        targets: Any,
        conditions: Conditions,
        dt_s: float,
    ) -> tuple[State, Any]:
        """The airframe's own `advance`, with the task's force and torque held through the step."""
        after, actuators = frame.advance(state, actuators, targets, conditions, dt_s)
        if self.couple is None:
            return after, actuators
        extra, force_n, torque_nm = self.couple(state, conditions.wind_mps, dt_s)
        change_mps = force_n * (dt_s / frame.mass_kg)
        change_radps = frame.inertia.acceleration(torque_nm) * (dt_s / conditions.inertia_scale)
        return after._replace(
            position_m=after.position_m + change_mps * (dt_s / 2),
            velocity_mps=after.velocity_mps + change_mps,
            rates_radps=after.rates_radps + change_radps,
            extra=extra,
        ), actuators


NO_EXTRA_PHYSICS = ExtraPhysics()
