"""A fixed wing's control law."""

import dataclasses
from collections.abc import Mapping
from typing import Annotated, NamedTuple

from uav_learning.autopilots.rate_loop import RateSetpoint
from uav_learning.control import fixed_wing_entries
from uav_learning.control.law import Action, ActionScaling, ControlLaw, Goal, Profile
from uav_learning.control.observation import Entry, Observation, attitude_and_rates
from uav_learning.files.schema import Between
from uav_learning.maths import UP, ZERO, Vec3, atan2, wrap_angle
from uav_learning.vehicles.envelope import Range
from uav_learning.vehicles.fixed_wing import FixedWing
from uav_learning.vehicles.rigid_body import State, Wrench

START_HEIGHT_M = 120.0
Sizes = Annotated[Vec3, Between(1e-3, 1000.0)]  # in altitude, airspeed and course


@dataclasses.dataclass(frozen=True)
class Constants:
    """The keys under `law` in a policy file; docs/architecture.md explains them."""

    error_leash: Sizes
    integrated_error: Sizes
    integral_limit: Sizes
    airspeed_shares: Annotated[Range, Between(0.1, 10.0)]
    max_rates_radps: Annotated[Vec3, Between(0.1, 35.0)]


class Memory(NamedTuple):
    integral: Vec3 = ZERO


class FixedWingLaw(ControlLaw):
    airframe: FixedWing
    constants: Constants

    constants_kind = Constants
    action_names = ("elevator", "aileron", "rudder", "throttle")
    followed_names = ("height", "airspeed", "course")
    passed_m = near_m = 15.0

    @classmethod
    def usual(cls, airframe: FixedWing, profile: Profile) -> "FixedWingLaw":
        throttle = airframe.trim.throttle
        scaling = ActionScaling(
            airframe.trim_thrust_n,
            max(throttle, 1.0 - throttle) / throttle,
            airframe.moments_nm_per_rad * airframe.surface_limit_rad,
        )
        constants = Constants(
            error_leash=Vec3(12.0, 6.0, 0.6),
            integrated_error=Vec3(1.5, 1.0, 0.05),
            integral_limit=Vec3(15.0, 10.0, 0.5),
            airspeed_shares=Range(0.9, 1.2),
            max_rates_radps=Vec3(2.0, 1.5, 1.0),
        )
        return cls(airframe, profile, scaling, constants)

    def first_memory(self, measured: State) -> Memory:
        return Memory()

    def remember(self, memory: Memory, measured: State, goal: Goal, dt_s: float) -> Memory:
        error = errors(measured, goal).clipped(self.constants.integrated_error)
        return Memory((memory.integral + error * dt_s).clipped(self.constants.integral_limit))

    def usual_observation(self, state: State, goal: Goal) -> Observation:
        leashed = errors(state, goal).clipped(self.constants.error_leash)
        observation: Observation = {
            "altitude_error_m": leashed.x,
            "airspeed_error_mps": leashed.y,
            "course_error_rad": leashed.z,
            **attitude_and_rates(state),
            "airspeed_mps": state.airspeed_mps,
        }
        if self.profile == "ideal":  # in still air; a real aircraft has no vanes to measure these
            air = self.airframe.air_data(state)
            observation |= {"alpha_rad": air.alpha_rad, "beta_rad": air.beta_rad}
        return observation

    def recalled(self, memory: Memory, measured: State, goal: Goal) -> Observation:
        return {"error_integral": memory.integral}

    def wrench(self, action: Action) -> Wrench:
        elevator, aileron, rudder, throttle = action
        return self.scaling.wrench(throttle, Vec3(aileron, elevator, rudder))

    def rate_setpoint(self, wrench: Wrench, measured: State) -> RateSetpoint:
        # PX4 moves a surface by scaling² · (P · (setpoint - rate) + FF · setpoint / scaling).
        wing, gains = self.airframe, self.airframe.rate_gains
        scaling = wing.airspeed_scaling(measured.airspeed_mps)
        effort_per_nm = Vec3(*(1.0 / nm if nm else 0.0 for nm in wing.authority_nm))
        effort = wrench.torque_nm.times(effort_per_nm)
        pushed = effort / (scaling * scaling) + gains.p.times(measured.rates_radps)
        rates_radps = pushed.over(gains.p + gains.feed_forward / scaling)
        return RateSetpoint(rates_radps, wrench.thrust_n / wing.max_thrust_n)

    @property
    def entries(self) -> Mapping[str, Entry]:
        return fixed_wing_entries.entries(has_rudder=bool(self.airframe.yaw.rudder))

    def guess_entry(self, name: str, is_vector: bool) -> Entry:
        return fixed_wing_entries.guess(is_vector, has_rudder=bool(self.airframe.yaw.rudder))

    def equilibrium(self) -> tuple[State, Goal]:
        trimmed = self.airframe.level_flight(self.airframe.trim)
        state = trimmed._replace(position_m=UP * START_HEIGHT_M)
        return state, self.holding(state)

    def holding(self, state: State) -> Goal:
        speed_mps = self.airframe.cruise_airspeed_mps
        return Goal(state.position_m, course_rad(state), airspeed_mps=speed_mps)

    def towards(self, point_m: Vec3, heading_rad: float, state: State) -> Goal:
        east_m, north_m, _ = point_m - state.position_m
        return Goal(point_m, atan2(north_m, east_m), airspeed_mps=self.airframe.cruise_airspeed_mps)

    def errors(self, state: State, goal: Goal) -> Vec3:
        return errors(state, goal)

    def moved(self, goal: Goal, offsets: Vec3) -> Goal:
        return goal._replace(
            position_m=goal.position_m + UP * offsets.x,
            airspeed_mps=goal.airspeed_mps + offsets.y,
            heading_rad=goal.heading_rad + offsets.z,
        )

    def error_m(self, state: State, goal: Goal) -> float:
        return abs(goal.position_m.z - state.position_m.z)


def roll_rad(state: State) -> float:
    up = state.attitude.to_body(UP)
    return atan2(up.y, up.z)


def course_rad(state: State) -> float:
    """The direction of travel over the ground."""
    return atan2(state.velocity_mps.y, state.velocity_mps.x)


def errors(state: State, goal: Goal) -> Vec3:
    """Goal minus state, in altitude, airspeed and course."""
    return Vec3(
        goal.position_m.z - state.position_m.z,
        goal.airspeed_mps - state.airspeed_mps,
        wrap_angle(goal.heading_rad - course_rad(state)),
    )
