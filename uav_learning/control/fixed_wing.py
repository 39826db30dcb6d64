"""A fixed wing's control law."""

import dataclasses
from collections.abc import Mapping
from functools import cached_property
from typing import Annotated, Any, NamedTuple

from uav_learning.autopilots.rate_loop import RateSetpoint
from uav_learning.control import fixed_wing_entries
from uav_learning.control.fixed_wing_performance import (
    AIRSPEED_SHARES,
    Performance,
    airspeed_shares,
    performance,
)
from uav_learning.control.law import (
    Action,
    ActionScaling,
    ControlLaw,
    Goal,
    Profile,
    Step,
)
from uav_learning.control.limits import Limits, load_limits
from uav_learning.control.observation import Entry, Observation, attitude_and_rates
from uav_learning.files.schema import Between
from uav_learning.maths import UP, ZERO, Vec3, atan2, clip, maximum, minimum, where, wrap_angle
from uav_learning.vehicles.envelope import Range
from uav_learning.vehicles.fixed_wing import FixedWing, sensed
from uav_learning.vehicles.rigid_body import GRAVITY_MPS2, State, Wrench

START_HEIGHT_M = 120.0
Sizes = Annotated[Vec3, Between(1e-3, 1000.0)]  # in altitude, airspeed and course
CORRECTING_MPS = 1.0  # how much faster than planned it may climb or sink, to catch up
CLIMB_PER_AIRSPEED = 3.0  # how the climb gives way as the airspeed nears a protected one
SUNK_M, SUNK_SHARE = 1.0, 0.35  # so far below its goal, it gives up this much of its bank
BANK_LEASH_RAD = 0.45  # which bounds the rate of roll


@dataclasses.dataclass(frozen=True)
class Constants:
    """The keys under `law` in a policy file; docs/fixed-wings.md explains them."""

    error_leash: Sizes
    integrated_error: Sizes
    integral_limit: Sizes
    airspeed_shares: Annotated[Range, Between(0.1, 10.0)]
    max_rates_radps: Annotated[Vec3, Between(0.1, 35.0)]
    # Without it, only the leashes bound the climb and the bank, as in `ideal` and in format 1.
    performance: Performance | None = None


PLAIN = Constants(
    error_leash=Vec3(12.0, 6.0, 0.6),
    integrated_error=Vec3(1.5, 1.0, 0.05),
    integral_limit=Vec3(15.0, 10.0, 0.5),
    airspeed_shares=AIRSPEED_SHARES,
    max_rates_radps=Vec3(2.0, 1.5, 1.0),
)


class Memory(NamedTuple):
    integral: Vec3 = ZERO
    throttle: float = 0.5  # the last that was asked for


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
        return cls(airframe, profile, scaling, PLAIN).fitted(load_limits(airframe))

    def fitted(self, limits: Limits) -> "FixedWingLaw":
        """The `flight` law that asks only for what the aircraft can sustain within these limits."""
        if self.profile == "ideal":
            return self
        constants = dataclasses.replace(
            PLAIN,
            error_leash=Vec3(1.5, 4.0, 0.1),
            integrated_error=Vec3(2.0, 1.0, 0.05),
            airspeed_shares=airspeed_shares(self.airframe, limits),
            performance=performance(self.airframe, limits),
        )
        return dataclasses.replace(self, constants=constants)

    def tilting_to(self, max_tilt_deg: float) -> "FixedWingLaw":
        """A looser limit changes nothing, as no steeper bank has been tested."""
        limits = dataclasses.replace(load_limits(self.airframe), max_tilt_deg=max_tilt_deg)
        can, turning = self.constants.performance, performance(self.airframe, limits)
        if not can or turning.bank_rad >= can.bank_rad:
            return self
        can = dataclasses.replace(
            can, bank_rad=turning.bank_rad, turn_radius_m=turning.turn_radius_m
        )
        return dataclasses.replace(
            self, constants=dataclasses.replace(self.constants, performance=can)
        )

    def first_memory(self, measured: State) -> Memory:
        return Memory(throttle=self.airframe.trim.throttle)

    def remember(self, memory: Memory, measured: State, goal: Goal, dt_s: float) -> Memory:
        error, sizes = errors(measured, goal), self.constants.integrated_error
        counted = error.clipped(sizes)
        if can := self.constants.performance:
            # Neither a manoeuvre nor a throttle at its stop may wind the integrals up. Gusts often
            # idle the motor in level flight, and leaving those out would bias it to fly fast.
            idle, full = can.useful_throttles
            is_gliding = (memory.throttle <= idle) & (goal.velocity_mps.z < -can.sink_mps / 2)
            is_stuck = where(error.y > 0.0, memory.throttle >= full, is_gliding)
            counted = Vec3(
                error.x / (1.0 + (error.x / sizes.x) ** 2),
                where(is_stuck, 0.0, counted.y),
                error.z / (1.0 + (error.z / sizes.z) ** 2),
            )
        integral = (memory.integral + counted * dt_s).clipped(self.constants.integral_limit)
        return memory._replace(integral=integral)

    def having_done(self, step: Step, measured: State) -> Memory:
        return step.memory._replace(throttle=step.wrench.thrust_n / self.airframe.max_thrust_n)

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
        recalled: Observation = {"error_integral": memory.integral}
        if not (can := self.constants.performance):
            return recalled
        climb_mps = _wanted_climb_mps(measured, goal, can)
        turn_radps = coordinated_radps(measured)
        pull_mps = can.climb_leash_mps
        climb_error_mps = clip(climb_mps - measured.velocity_mps.z, -pull_mps, pull_mps)
        bank_error_rad = _wanted_bank_rad(measured, goal, can) - roll_rad(measured)
        # The same deflection does more at a higher airspeed, so the errors count for less.
        scaling = self.airframe.stabiliser.scaling(measured.airspeed_mps)
        return recalled | {
            "wanted_climb_mps": climb_mps,
            "wanted_climb_mps2": goal.acceleration_mps2.z,
            "wanted_airspeed_mps": goal.airspeed_mps,
            "climb_error_mps": climb_error_mps * scaling * scaling,
            "bank_error_rad": clip(bank_error_rad, -BANK_LEASH_RAD, BANK_LEASH_RAD) * scaling,
            "turn_radps": turn_radps,
            "rate_error_radps": (turn_radps - measured.rates_radps) * scaling,
        }

    def wrench(self, action: Action) -> Wrench:
        elevator, aileron, rudder, throttle = action
        return self.scaling.wrench(throttle, Vec3(aileron, elevator, rudder))

    def setpoint(self, wrench: Wrench, measured: State) -> Any:
        sent = super().setpoint(wrench, measured)
        if self.profile == "ideal":
            return sent
        return self.airframe.stabiliser.setpoint(sent.rates_radps, sent.throttle, sensed(measured))

    def rate_setpoint(self, wrench: Wrench, measured: State) -> RateSetpoint:
        wing = self.airframe
        effort_per_nm = Vec3(*(1.0 / nm if nm else 0.0 for nm in wing.authority_nm))
        effort = wrench.torque_nm.times(effort_per_nm)
        rates_radps = wing.stabiliser.rates_for(effort, sensed(measured))
        return RateSetpoint(rates_radps, wrench.thrust_n / wing.max_thrust_n)

    @cached_property
    def entries(self) -> Mapping[str, Entry]:
        if can := self.constants.performance:
            return fixed_wing_entries.designed_entries(self.airframe, self.scaling, can)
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


def coordinated_radps(state: State) -> Vec3:
    """The body rates of a level turn at the present bank."""
    up = state.attitude.to_body(UP)
    return up * (-GRAVITY_MPS2 / maximum(state.airspeed_mps, 3.0) * up.y / maximum(up.z, 0.5))


def _wanted_climb_mps(state: State, goal: Goal, can: Performance) -> float:
    """Airspeed comes before height: too slow it goes down, and too fast it goes up."""
    climb_mps = goal.velocity_mps.z + can.height_per_s * (goal.position_m.z - state.position_m.z)
    slow_mps, fast_mps = can.protected_airspeeds_mps
    climb_mps = minimum(climb_mps, CLIMB_PER_AIRSPEED * (state.airspeed_mps - slow_mps))
    climb_mps = maximum(climb_mps, CLIMB_PER_AIRSPEED * (state.airspeed_mps - fast_mps))
    return clip(climb_mps, -can.sink_mps - CORRECTING_MPS, can.climb_mps + CORRECTING_MPS)


def _wanted_bank_rad(state: State, goal: Goal, can: Performance) -> float:
    turn_radps = goal.yaw_rate_radps + can.course_per_s * errors(state, goal).z
    sideways_mps2 = state.velocity_mps.horizontal().norm() * turn_radps
    # Height comes before the turn: an aircraft that is sinking below its goal banks less.
    below_m = clip(goal.position_m.z - state.position_m.z, 0.0, SUNK_M)
    most_rad = can.bank_rad * (1.0 - SUNK_SHARE * (below_m / SUNK_M) ** 2)
    return clip(-atan2(sideways_mps2, GRAVITY_MPS2), -most_rad, most_rad)
