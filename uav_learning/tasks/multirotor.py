"""What the multirotor tasks share."""

import math
from functools import cached_property

from uav_learning.maths import (
    UP,
    ZERO,
    Draws,
    Quaternion,
    Vec3,
    clip,
    gaussian,
    maximum,
    where,
    wrap_angle,
)
from uav_learning.tasks.task import (
    OFFSET,
    Action,
    ActionScaling,
    Ending,
    Goal,
    Moment,
    Observation,
    Task,
    Tie,
    attitude_and_rates,
)
from uav_learning.vehicles.multirotor import Multirotor
from uav_learning.vehicles.rigid_body import GRAVITY_MPS2, State, Wrench

GROUND_M = 0.05
WALL_M = 6.0
CEILING_M = 12.0
MAX_TILT_RAD = math.radians(75.0)
CLEARANCE_M = 1.5
CENTRE_M = Vec3(0.0, 0.0, 3.0)
ON_GOAL_M = 0.25

HEADING_LEASH_RAD = 0.6
INTEGRATED_ERROR_M = 0.4
INTEGRAL_LIMIT_MS = 2.0


class MultirotorTask(Task):
    """Give it a `start`, and it flies to the goal that you drew. Override the rest as needed."""

    vehicle = "multirotor"
    default_airframe = "quad250"
    action_names = ("thrust", "roll", "pitch", "yaw")
    airframe: Multirotor
    duration_s = 10.0
    best_step_reward = 1.5
    # In `flight`, a far goal is shown this near. That caps a linear policy's speed and tilt.
    leash_m = 1.0
    # An `ideal` policy has no leash in training, so the policy node keeps goals within its reach.
    reach_m = 4.0

    def upset(self, rng: Draws, position_m: Vec3, cut: float = 2.5) -> tuple[State, float]:
        """A tilted, drifting start at any yaw, and the heading to turn to."""
        attitude = Quaternion.from_euler(rng.normal(0.15, cut), rng.normal(0.15, cut), rng.angle())
        state = State(position_m, rng.normal3(0.5, cut), attitude)
        if self.profile == "ideal":
            return state, 0.0
        return state._replace(rates_radps=UP * rng.within(1.0)), rng.angle()

    def scatter(self, rng: Draws, centre_m: Vec3, sigma_m: float) -> Vec3:
        """A Gaussian position that is clear of the walls, the ground and the ceiling."""
        side_m = WALL_M - CLEARANCE_M
        return Vec3(
            rng.normal_between(centre_m.x, sigma_m, -side_m, side_m),
            rng.normal_between(centre_m.y, sigma_m, -side_m, side_m),
            rng.normal_between(centre_m.z, sigma_m, CLEARANCE_M, CEILING_M - CLEARANCE_M),
        )

    def observe(self, state: State, goal: Goal) -> Observation:
        return {
            "position_error_m": state.attitude.to_body(goal.position_m - state.position_m),
            "velocity_mps": state.attitude.to_body(state.velocity_mps),
            **attitude_and_rates(state),
        }

    def reward(self, moment: Moment) -> float:
        state, distance_m = moment.state, moment.distance_m
        slip_mps = (state.velocity_mps - moment.goal.velocity_mps).norm()
        reward = (
            gaussian(distance_m, 2.5)
            - 0.05 * slip_mps
            - 0.02 * state.rates_radps.norm()
            - 0.005 * moment.effort
        )
        if self.profile == "ideal":
            reward += self.precision_reward(distance_m)
            reward -= 0.05 * state.attitude.tilt_rad() + 0.01 * moment.chatter
        else:
            # Tilt is free here, as wind demands it. Chatter costs more, as it heats motors.
            reward += 0.25 * (gaussian(distance_m, ON_GOAL_M) + gaussian(distance_m, 0.06))
            reward -= 0.1 * abs(heading_error_rad(state, moment.goal)) + 1.0 * moment.chatter
        return maximum(reward, 0.0)

    def precision_reward(self, distance_m: float) -> float:
        return where(distance_m < ON_GOAL_M, 0.5, 0.0)

    def ending(self, moment: Moment) -> Ending:
        x, y, z = moment.state.position_m
        if moment.state.attitude.to_body(UP).z < math.cos(MAX_TILT_RAD):
            return Ending.TUMBLED
        if z <= GROUND_M:
            return Ending.GROUND_CONTACT
        if (abs(x) > WALL_M) | (abs(y) > WALL_M) | (z > CEILING_M):
            return Ending.OUT_OF_BOUNDS
        return Ending.FLYING

    def succeeded(self, moment: Moment) -> bool:
        return moment.distance_m < ON_GOAL_M

    def error_m(self, moment: Moment) -> float:
        return moment.distance_m

    def expert(self, state: State, goal: Goal, integral: Vec3) -> Action:
        """The usual cascade: position to acceleration, to attitude, to rates, to torque."""
        if self.profile == "ideal":
            position_gain, velocity_gain, integral_gain, leash_m = 4.0, 3.2, 0.0, 2.5
            attitude_gain, rate_gains = 5.0, Vec3(16.0, 16.0, 4.0)
            yaw_rate_radps = 0.0
        else:
            position_gain, velocity_gain, integral_gain, leash_m = 5.0, 3.6, 3.0, 1.5
            attitude_gain, rate_gains = 5.0, self.airframe.rate_bandwidth_per_s
            yaw_rate_radps = 2.0 * clip(heading_error_rad(state, goal), -0.6, 0.6)
        wanted_mps2 = (
            (goal.position_m - state.position_m).shortened(leash_m) * position_gain
            + (goal.velocity_mps - state.velocity_mps) * velocity_gain
            + integral * integral_gain
            + goal.acceleration_mps2
            + goal.velocity_mps * self.airframe.drag_per_s
        )
        lift_mps2 = GRAVITY_MPS2 + maximum(wanted_mps2.z, -0.5 * GRAVITY_MPS2)
        lean_mps2 = wanted_mps2.horizontal().shortened(1.4 * lift_mps2)
        thrust_mps2 = state.attitude.to_body(lean_mps2 + UP * lift_mps2)
        swing_mps3 = thrust_mps2 * attitude_gain + state.attitude.to_body(goal.jerk_mps3)
        rates_radps = UP.cross(swing_mps3) / thrust_mps2.norm() + UP * yaw_rate_radps
        acceleration_radps2 = (rates_radps - state.rates_radps).times(rate_gains)
        torque_nm = acceleration_radps2.times(self.airframe.inertia_kgm2)
        thrust = (thrust_mps2.z / GRAVITY_MPS2 - 1.0) / self.scaling.thrust_range
        return thrust, *torque_nm.over(self.scaling.full_torque_nm)

    def sense(self, state: State, goal: Goal, integral: Vec3) -> Observation:
        if self.profile == "ideal":
            return self.observe(state, goal)
        turn_rad = clip(heading_error_rad(state, goal), -HEADING_LEASH_RAD, HEADING_LEASH_RAD)
        return self.observe(state, leashed(goal, state, self.leash_m)) | {
            "error_integral_ms": state.attitude.to_body(integral),
            "heading_error_rad": turn_rad,
        }

    def integrate(self, integral: Vec3, state: State, goal: Goal, dt_s: float) -> Vec3:
        # Integrating only the first part of a large error keeps a long approach from winding up.
        error_m = (goal.position_m - state.position_m).shortened(INTEGRATED_ERROR_M)
        return (integral + error_m * dt_s).shortened(INTEGRAL_LIMIT_MS)

    @cached_property
    def scaling(self) -> ActionScaling:
        frame = self.airframe
        if self.profile == "ideal":
            return ActionScaling(frame.weight_n, 0.6, frame.inertia_kgm2 * 12.0)
        # What the rotors allow about hover, and no more than a 3.5 rad/s rate error would ask.
        spare_n = min(frame.weight_n, frame.max_thrust_n - frame.weight_n) / len(frame.rotors)
        allowed_nm = (spare_n / max(abs(turn[i]) for _, turn in frame.allocation) for i in range(3))
        asked_nm = frame.rate_gains.p.times(frame.authority_nm) * 3.5
        return ActionScaling(
            frame.weight_n,
            min(frame.thrust_to_weight - 1.0, 1.2),
            Vec3(*map(min, allowed_nm, asked_nm)),
        )

    def wrench(self, action: Action) -> Wrench:
        return self.scaling.wrench(action[0], Vec3(*action[1:]))

    def equilibrium(self) -> tuple[State, Goal]:
        return State(CENTRE_M), Goal(CENTRE_M, 0.0, ZERO)

    def ties(self, entry: str, is_vector: bool) -> list[Tie]:
        """A multirotor looks the same from every side, so roll gains mirror pitch gains."""
        x, y, z = (f"{entry}_{axis}" for axis in "xyz")
        if entry in ("east", "north"):  # they depend on yaw, and the task does not
            return []
        if entry == OFFSET:
            return [{("thrust", OFFSET): 0.05}]
        if entry == "rates_radps":
            return [{("roll", x): 0.5, ("pitch", y): 0.5}, {("yaw", z): 0.5}]
        if entry == "heading_error_rad":
            return [{("yaw", entry): 1.0}]
        if not is_vector:
            return [{(action, entry): 1.0} for action in self.action_names]
        size = 3.0 if entry == "up" else 1.0
        return [{("roll", y): -size, ("pitch", x): size}, {("thrust", z): 1.0}]


def heading_error_rad(state: State, goal: Goal) -> float:
    return wrap_angle(goal.heading_rad - state.attitude.heading_rad())


def leashed(goal: Goal, state: State, length_m: float) -> Goal:
    """The goal, pulled in to within `length_m` of the vehicle."""
    error_m = (goal.position_m - state.position_m).shortened(length_m)
    return goal._replace(position_m=state.position_m + error_m)
