"""Hand-written controllers, to compare policies with and to diagnose tasks by."""

import math
from typing import NamedTuple

from uav_learning.control.fixed_wing import FixedWingLaw, errors, roll_rad
from uav_learning.control.fixed_wing_entries import design
from uav_learning.control.law import Action, Percept
from uav_learning.control.multirotor import MultirotorLaw, heading_error_rad
from uav_learning.control.observation import flattened
from uav_learning.maths import UP, ZERO, Vec3, clip, maximum
from uav_learning.vehicles.rigid_body import GRAVITY_MPS2


class Cascade(NamedTuple):
    """Acceleration for each error in the world frame, then rate for tilt."""

    position: Vec3
    velocity: Vec3
    integral: Vec3
    attitude: float
    leash_m: float


CASCADES = {
    "ideal": Cascade(Vec3(4.0, 4.0, 4.0), Vec3(3.2, 3.2, 3.2), ZERO, 5.0, 2.5),
    "flight": Cascade(Vec3(5.0, 5.0, 10.0), Vec3(3.6, 3.6, 5.5), Vec3(3.0, 3.0, 8.0), 5.0, 1.5),
}


def multirotor_expert(law: MultirotorLaw, percept: Percept) -> Action:
    """The usual cascade: position to acceleration, to attitude, to rates, to torque."""
    (state, goal, memory, _), frame = percept, law.airframe
    gains, rate_gains, yaw_rate_radps = CASCADES[law.profile], Vec3(16.0, 16.0, 4.0), 0.0
    if law.profile == "flight":
        rate_gains = frame.rate_bandwidth_per_s
        yaw_rate_radps = 2.0 * clip(heading_error_rad(state, goal), -0.6, 0.6)
    wanted_mps2 = (
        (goal.position_m - state.position_m).shortened(gains.leash_m).times(gains.position)
        + (goal.velocity_mps - state.velocity_mps).times(gains.velocity)
        + memory.integral.times(gains.integral)
        + goal.acceleration_mps2
        + goal.velocity_mps * frame.drag_per_s
    )
    lift_mps2 = GRAVITY_MPS2 + maximum(wanted_mps2.z, -0.5 * GRAVITY_MPS2)
    lean_mps2 = wanted_mps2.horizontal().shortened(1.4 * lift_mps2)
    thrust_mps2 = state.attitude.to_body(lean_mps2 + UP * lift_mps2)
    swing_mps3 = thrust_mps2 * gains.attitude + state.attitude.to_body(goal.jerk_mps3)
    rates_radps = UP.cross(swing_mps3) / thrust_mps2.norm() + UP * yaw_rate_radps
    acceleration_radps2 = (rates_radps - state.rates_radps).times(rate_gains)
    torque_nm = acceleration_radps2.times(frame.inertia_kgm2)
    thrust = (thrust_mps2.z / GRAVITY_MPS2 - 1.0) / law.scaling.thrust_range
    return thrust, *torque_nm.over(law.scaling.full_torque_nm)


def fixed_wing_expert(law: FixedWingLaw, percept: Percept) -> Action:
    """Successive loops: course to bank to aileron, height to pitch to elevator."""
    state, goal, memory, _ = percept
    if law.constants.performance:
        return _designed_action(law, percept)
    altitude_m, airspeed_mps, course_rad = errors(state, goal)
    speed_mps, up = law.airframe.cruise_airspeed_mps, state.attitude.to_body(UP)
    bank_rad = clip(
        -0.7 * speed_mps / GRAVITY_MPS2 * course_rad - 0.2 * memory.integral.z, -0.7, 0.7
    )
    climb_mps = clip(
        0.6 * altitude_m + 0.08 * memory.integral.x, -0.13 * speed_mps, 0.13 * speed_mps
    )
    path_error_rad = (climb_mps - state.velocity_mps.z) / speed_mps
    turn_radps = up * (-GRAVITY_MPS2 / speed_mps * up.y / maximum(up.z, 0.5))
    rates_radps = turn_radps + Vec3(2.5 * (bank_rad - roll_rad(state)), -2.0 * path_error_rad, 0)
    # Each surface pushes against the damping of its wanted rate, and on the rate's error.
    effort = rates_radps.times(Vec3(0.4, 1.5, 0.0))
    effort += (rates_radps - state.rates_radps).times(Vec3(0.1, 0.3, 0.3))
    effort += Vec3(0.0, -4.0 * path_error_rad, 0.0)
    signs = Vec3(*(math.copysign(1.0, nm) for nm in law.scaling.full_torque_nm))
    aileron, elevator, rudder = effort.times(signs)
    throttle = 0.3 * airspeed_mps + 0.05 * memory.integral.y + 0.06 * climb_mps
    return elevator, aileron, rudder, throttle


def _designed_action(law: FixedWingLaw, percept: Percept) -> Action:
    """The gains that are designed from the airframe, which the search starts from."""
    assert law.constants.performance
    state, goal, memory, _ = percept
    seen = flattened(law.usual_observation(state, goal) | law.recalled(memory, state, goal))
    seen["wanted_airspeed_mps"] -= law.airframe.cruise_airspeed_mps
    action = dict.fromkeys(law.action_names, 0.0)
    for gain in design(law.airframe, law.scaling, law.constants.performance):
        if gain.is_designed:
            action[gain.action] += gain.size * seen[gain.entry + gain.suffix]
    return tuple(action.values())
