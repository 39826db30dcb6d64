"""What a multirotor can do at the weakest and slowest of its envelope, from its file alone.

No policy comes into this, so a poor policy cannot earn itself an easier test.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

from uav_learning.maths import ZERO, Vec3, clip
from uav_learning.vehicles.envelope import Envelope
from uav_learning.vehicles.multirotor import Multirotor
from uav_learning.vehicles.rigid_body import GRAVITY_MPS2

TILT_RAD = math.radians(35.0), math.radians(60.0)  # the range of the law's limit
MAX_RATE_RADPS = 3.8
STOPPING_RAD = 0.5  # the most that the vehicle may turn after it is told to stop
APPROACH = 0.72  # any quicker, for its stopping time, and the tilt limit would ring
QUICK_STOP_S, OVERSHOOT_RADPS = 0.19, math.radians(60.0)  # a slower stop lowers the tilt limit
GUST_SIGMAS = 3.0
WIND_TILT_RAD = math.radians(40.0)
THRUST_SHARE, TILT_SHARE, RATE_SHARE = 0.85, 0.92, 0.65  # the rest is for correcting errors
TORQUE_SHARE = 0.09
HARMLESS_RADPS, STRAY_SHARE = 0.75, 0.8
STEPS = 20


class Agility(NamedTuple):
    tilt_rad: float  # at which full thrust still holds the weight, less room to overshoot
    rate_radps: float  # in roll or pitch
    curve_rate_radps: float  # the most that a curve may ask
    approach_per_s: float  # how quickly the tilt may close on its limit
    damping: float
    heading_leash_rad: float


def agility(frame: Multirotor) -> Agility:
    envelope = frame.envelope
    tilt_rad = math.acos(min(GRAVITY_MPS2 / _most_thrust_mps2(frame), 1.0))
    lag_s = envelope.delay_s.high + frame.motor_lag_s * envelope.motor_lag_scale.high
    lag_s += 1.0 / min(frame.rate_bandwidth_per_s[:2])
    ramp_radps2 = min(frame.rate_loop.ramped(ZERO, Vec3(1e3, 1e3, 1e3), 1e-3)[:2]) / 1e-3
    rate_radps, damping = min(STOPPING_RAD / lag_s, MAX_RATE_RADPS), 0.5
    if is_ramped := ramp_radps2 < 1e5:
        # A loop that ramps its rates falls behind, and then overshoots to make up the attitude.
        # That takes thrust, if torque is scarce, and rings against a damped tilt limit.
        authority_radps2 = min(frame.authority_nm.over(frame.inertia_kgm2)[:2])
        braking_radps2 = min(ramp_radps2, TORQUE_SHARE * authority_radps2)
        root_s = math.sqrt(lag_s**2 + 4.0 * STOPPING_RAD / braking_radps2)
        rate_radps, damping = min(2.0 * STOPPING_RAD / (lag_s + root_s), rate_radps), 0.15
    # An unbalanced frame turns by itself until the autopilot's integral has caught up. The policy
    # must be free to counter that, and a curve must leave room for it.
    weakest_gain = min(frame.rate_gains.p[:2]) * envelope.rate_gain_scale.low
    stray_radps = envelope.torque_bias / weakest_gain
    spare_radps = max(rate_radps - STRAY_SHARE * max(stray_radps - HARMLESS_RADPS, 0.0), rate_radps / 2)
    late_s = max(STOPPING_RAD / spare_radps - QUICK_STOP_S, 0.0)
    return Agility(
        round(max(min(tilt_rad, TILT_RAD[1] - OVERSHOOT_RADPS * late_s), TILT_RAD[0]), 4),
        round(rate_radps if is_ramped else min(max(rate_radps, stray_radps + 1.0), MAX_RATE_RADPS), 2),
        RATE_SHARE * spare_radps,
        round(APPROACH * rate_radps / STOPPING_RAD, 2),
        damping,
        # A slow yaw loop allows only a small gain, which needs a long leash to turn in time.
        round(clip(5.0 / frame.rate_bandwidth_per_s.z, 0.6, 1.5), 2),
    )


def wind_share(frame: Multirotor) -> float:
    """The share of its envelope's wind and gusts that the vehicle can hover in, and still steer."""

    def can_hover(share: float) -> bool:
        envelope = frame.envelope.with_wind(share)
        air_mps = envelope.wind_mps + GUST_SIGMAS * envelope.gust_mps
        drag_mps2 = air_mps * frame.drag_per_s * envelope.drag_scale.high
        return _can_push(frame, drag_mps2, 0.0, WIND_TILT_RAD)

    return _greatest_share(can_hover)


def pace(frame: Multirotor, envelope: Envelope, amplitudes_m: Vec3, frequencies_hz: Vec3) -> float:
    """The share of a curve's speed that a planner would ask of the vehicle."""
    most = agility(frame)

    def can_follow(share: float) -> bool:
        omega = frequencies_hz * (math.tau * share)
        velocity_mps = amplitudes_m.times(omega)
        acceleration_mps2 = velocity_mps.times(omega)
        rate_radps = acceleration_mps2.times(omega).horizontal().norm() / GRAVITY_MPS2
        drag_per_s = frame.drag_per_s * envelope.drag_scale.high
        # A sine's speed peaks a quarter turn from its acceleration.
        lean_mps2 = drag_per_s * envelope.wind_mps + math.hypot(
            acceleration_mps2.horizontal().norm(), drag_per_s * velocity_mps.horizontal().norm()
        )
        can_push = _can_push(frame, lean_mps2, acceleration_mps2.z, TILT_SHARE * most.tilt_rad)
        return can_push and rate_radps <= most.curve_rate_radps

    return _greatest_share(can_follow)


def _greatest_share(is_possible: Callable[[float], bool]) -> float:
    return next((n / STEPS for n in range(STEPS, 1, -1) if is_possible(n / STEPS)), 1 / STEPS)


def _can_push(frame: Multirotor, lean_mps2: float, climb_mps2: float, tilt_rad: float) -> bool:
    spare_mps2 = _most_thrust_mps2(frame) - GRAVITY_MPS2
    needed_mps2 = math.hypot(lean_mps2, GRAVITY_MPS2 + climb_mps2) - GRAVITY_MPS2
    is_upright = math.atan2(lean_mps2, GRAVITY_MPS2 - climb_mps2) <= tilt_rad
    return is_upright and needed_mps2 <= THRUST_SHARE * spare_mps2


def _most_thrust_mps2(frame: Multirotor) -> float:
    return frame.max_thrust_n / frame.mass_kg * frame.envelope.thrust_scale.low
