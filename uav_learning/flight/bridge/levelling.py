"""What to send between the policy's last command and the autopilot's first."""

import math

from uav_learning.autopilots.rate_loop import RateSetpoint
from uav_learning.flight.bridge.mavros import AttitudeSetpoint
from uav_learning.maths import UP, ZERO, Quaternion, clip
from uav_learning.vehicles.airframe import Airframe
from uav_learning.vehicles.multirotor import Multirotor
from uav_learning.vehicles.rigid_body import GRAVITY_MPS2, State

ATTITUDE_GAIN_PER_S = 7.0  # about the autopilots' own
MAX_RATE_RADPS = 3.0
BRAKING_PER_S = 3.0
BRAKING_TILT_RAD = math.radians(35.0)
CLIMB_DAMPING_PER_S = 2.0


def level_attitude(frame: Airframe, state: State, thrust_ratio: float) -> AttitudeSetpoint:
    """Of the state, it needs only a rough heading."""
    heading_rad = state.attitude.heading_rad()
    if isinstance(frame, Multirotor):
        throttle = frame.throttle(frame.weight_n * thrust_ratio)
        return AttitudeSetpoint(Quaternion.from_euler(0.0, 0.0, heading_rad), throttle)
    attitude = Quaternion.from_euler(0.0, -frame.trim.alpha_rad, heading_rad)
    return AttitudeSetpoint(attitude, frame.trim.throttle)


def level_rates(frame: Multirotor, state: State, thrust_ratio: float, brakes: bool) -> RateSetpoint:
    """Rates that level the vehicle, or lean it against its velocity. The state must be fresh."""
    velocity_mps = state.velocity_mps if brakes else ZERO
    most_mps2 = GRAVITY_MPS2 * math.tan(BRAKING_TILT_RAD)
    lean_mps2 = (velocity_mps.horizontal() * -BRAKING_PER_S).shortened(most_mps2)
    wanted = state.attitude.to_body(lean_mps2 + UP * GRAVITY_MPS2)
    axis = UP.cross(wanted)
    turn_rad = axis * (math.atan2(axis.norm(), wanted.z) / max(axis.norm(), 1e-9))
    # An attitude loop must be well slower than the rate loop inside it.
    gain_per_s = min(ATTITUDE_GAIN_PER_S, *(each / 2.5 for each in frame.rate_bandwidth_per_s[:2]))
    lift = clip(1.0 - CLIMB_DAMPING_PER_S * velocity_mps.z / GRAVITY_MPS2, 0.7, 1.3)
    upright = max(state.attitude.to_body(UP).z, math.cos(BRAKING_TILT_RAD))
    throttle = frame.throttle(frame.weight_n * thrust_ratio * lift / upright)
    rates_radps = (turn_rad * gain_per_s).shortened(MAX_RATE_RADPS)
    return RateSetpoint(rates_radps, throttle / frame.angle_boost(state))
