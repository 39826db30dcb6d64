"""What the multirotor tasks share."""

import math
from functools import cached_property
from typing import NamedTuple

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
from uav_learning.maths.draws import CUT_SIGMAS
from uav_learning.tasks.task import (
    OFFSET,
    Action,
    ActionScaling,
    Ending,
    Goal,
    Memory,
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
CLOSING_MPS = 0.2
DRAGGY_PER_S = 0.35
SIDEWAYS_INTEGRAL_PER_S = 0.3
PUSH_TIME_S = 0.15
PUSH_LIMIT_MPS2 = 10.0


class Cascade(NamedTuple):
    """The expert's gains: acceleration for each error in the world frame, then rate for tilt."""

    position: Vec3
    velocity: Vec3
    integral: Vec3
    attitude: float
    leash_m: float


EXPERT_GAINS = {
    "ideal": Cascade(Vec3(4.0, 4.0, 4.0), Vec3(3.2, 3.2, 3.2), ZERO, 5.0, 2.5),
    "flight": Cascade(Vec3(5.0, 5.0, 10.0), Vec3(3.6, 3.6, 5.5), Vec3(3.0, 3.0, 8.0), 5.0, 1.5),
}


class MultirotorTask(Task):
    """Give it a `start`, and it flies to the goal that you drew. Override the rest as needed."""

    vehicle = "multirotor"
    default_airframe = "quad250"
    action_names = ("thrust", "roll", "pitch", "yaw")
    airframe: Multirotor
    duration_s = 10.0
    best_step_reward = 1.5
    reward_scale_m = 2.5  # about as far as episodes start, so that the reward has slope there
    # In `flight`, a far goal is shown this near. That caps a linear policy's speed and tilt.
    leash_m = 1.5
    # An `ideal` policy has no leash in training, so the policy node keeps goals within its reach.
    reach_m = 4.0

    def upset(self, rng: Draws, position_m: Vec3, cut: float = CUT_SIGMAS) -> tuple[State, float]:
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

    def must_stay(self, rng: Draws) -> bool:
        """Some practice holds the goal to the end: finishing early would hide an oscillation."""
        return self.practice and rng.chance(0.25)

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
            gaussian(distance_m, self.reward_scale_m)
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

    def expert(self, state: State, goal: Goal, memory: Memory) -> Action:
        """The usual cascade: position to acceleration, to attitude, to rates, to torque."""
        gains, rate_gains, yaw_rate_radps = EXPERT_GAINS[self.profile], Vec3(16.0, 16.0, 4.0), 0.0
        if self.profile == "flight":
            rate_gains = self.airframe.rate_bandwidth_per_s
            yaw_rate_radps = 2.0 * clip(heading_error_rad(state, goal), -0.6, 0.6)
        wanted_mps2 = (
            (goal.position_m - state.position_m).shortened(gains.leash_m).times(gains.position)
            + (goal.velocity_mps - state.velocity_mps).times(gains.velocity)
            + memory.integral.times(gains.integral)
            + goal.acceleration_mps2
            + goal.velocity_mps * self.airframe.drag_per_s
        )
        lift_mps2 = GRAVITY_MPS2 + maximum(wanted_mps2.z, -0.5 * GRAVITY_MPS2)
        lean_mps2 = wanted_mps2.horizontal().shortened(1.4 * lift_mps2)
        thrust_mps2 = state.attitude.to_body(lean_mps2 + UP * lift_mps2)
        swing_mps3 = thrust_mps2 * gains.attitude + state.attitude.to_body(goal.jerk_mps3)
        rates_radps = UP.cross(swing_mps3) / thrust_mps2.norm() + UP * yaw_rate_radps
        acceleration_radps2 = (rates_radps - state.rates_radps).times(rate_gains)
        torque_nm = acceleration_radps2.times(self.airframe.inertia_kgm2)
        thrust = (thrust_mps2.z / GRAVITY_MPS2 - 1.0) / self.scaling.thrust_range
        return thrust, *torque_nm.over(self.scaling.full_torque_nm)

    def sense(self, state: State, goal: Goal, memory: Memory) -> Observation:
        if self.profile == "ideal":
            return self.observe(state, goal)
        turn_rad = clip(heading_error_rad(state, goal), -HEADING_LEASH_RAD, HEADING_LEASH_RAD)
        # Wind pushes a draggy airframe hard, so it needs stiffer gains, and so a shorter leash.
        leash_m = self.leash_m * DRAGGY_PER_S / max(self.airframe.drag_per_s, DRAGGY_PER_S)
        return self.observe(state, leashed(goal, state, leash_m)) | {
            "error_integral_ms": state.attitude.to_body(memory.integral),
            "heading_error_rad": turn_rad,
            "push_mps2": memory.push_mps2,
        }

    def remember(self, memory: Memory, state: State, goal: Goal, dt_s: float) -> Memory:
        # An error that is already closing needs no help, and integrating it would overshoot.
        error_m = (goal.position_m - state.position_m).shortened(INTEGRATED_ERROR_M)
        closing = error_m.dot(state.velocity_mps - goal.velocity_mps) / (error_m.norm() + 1e-3)
        error_m = error_m / (1.0 + (maximum(closing, 0.0) / CLOSING_MPS) ** 2)
        # The push is what an accelerometer would feel, less what it feels in hover. Rotors cannot
        # push sideways, so that part is wind, known long before the error that it causes.
        change_mps = state.velocity_mps - memory.velocity_mps + UP * (GRAVITY_MPS2 * dt_s)
        felt_mps = state.attitude.to_body(change_mps) - UP * (GRAVITY_MPS2 * dt_s)
        push_mps2 = (memory.push_mps2 * PUSH_TIME_S + felt_mps) / (PUSH_TIME_S + dt_s)
        return Memory(
            state.velocity_mps,
            (memory.integral + error_m * dt_s).shortened(INTEGRAL_LIMIT_MS),
            push_mps2.shortened(PUSH_LIMIT_MPS2),
        )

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
        is_flight = self.profile == "flight"
        # The first two depend on yaw and the task does not; the last would only shift the goal.
        if entry in ("east", "north", OFFSET):
            return []
        turning: list[Tie] = [
            {("roll", f"{entry}_x"): 0.5, ("pitch", f"{entry}_y"): 0.5},
            {("yaw", f"{entry}_z"): 0.5},
        ]
        if entry == "rates_radps":
            return turning
        if entry == "heading_error_rad":
            return [{("yaw", entry): 0.5}]
        if not is_vector:
            return [{(action, entry): 1.0} for action in self.action_names]
        size = {"up": 3.0, "push_mps2": 0.1}.get(entry, 1.0)
        lean, lift = _leaning(entry, size), {("thrust", f"{entry}_z"): min(size, 1.0)}
        if is_flight and entry == "up":  # what matters is the tilt beyond what balances the wind
            lean |= _leaning("push_mps2", -size / GRAVITY_MPS2)
        if is_flight and entry == "position_error_m":
            lean |= _leaning("error_integral_ms", SIDEWAYS_INTEGRAL_PER_S)
        # The push leaves a sideways integral so little to do that a search would leave its sign
        # to chance, so that gain follows the position's.
        if entry == "error_integral_ms":
            return [lift]
        # Unless its name shows that it points somewhere, a vector may be a rotation instead.
        points = (
            entry == "up" or entry.startswith("goal_") or entry.endswith(("_m", "_mps", "_mps2"))
        )
        return [lean, lift] if points else [lean, lift, *turning]


def _leaning(vector: str, weight: float) -> dict[tuple[str, str], float]:
    """The gains that lean the vehicle towards a vector."""
    return {("roll", f"{vector}_y"): -weight, ("pitch", f"{vector}_x"): weight}


def heading_error_rad(state: State, goal: Goal) -> float:
    return wrap_angle(goal.heading_rad - state.attitude.heading_rad())


def leashed(goal: Goal, state: State, length_m: float) -> Goal:
    """The goal, pulled in to within `length_m` of the vehicle."""
    error_m = (goal.position_m - state.position_m).shortened(length_m)
    return goal._replace(position_m=state.position_m + error_m)
