"""What a multirotor can do at the weakest and slowest of its envelope, from its file alone.

No policy comes into this, so a poor policy cannot earn itself an easier test. The shares and
angles here were set by trial, on simulated vehicles from 30 g to 10 kg.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

from uav_learning.control.limits import REFERENCE_SHARE, Limits
from uav_learning.maths import Vec3, clip
from uav_learning.vehicles.envelope import Envelope
from uav_learning.vehicles.multirotor import Multirotor
from uav_learning.vehicles.rigid_body import GRAVITY_MPS2

TILT_MARGIN_DEG = 5.0  # between the law's limit and the supervisor's
LEAST_TILT_RAD, USUAL_TILT_RAD = math.radians(35.0), math.radians(60.0)
MOST_RATE_RADPS = 3.8
STOPPING_RAD = 0.5  # the most that the vehicle may turn after it is told to stop
DOUBLING_TILT_DEG = 13.0  # this far past the default limit, those two are twice as great
QUICK_STOP_S, OVERSHOOT_RADPS = 0.19, math.radians(60.0)  # a slower stop lowers the tilt limit
APPROACH_SHARE = 0.72  # of the stopping rate; any quicker, and the tilt limit would ring
BRAKING_SHARE = 0.09  # of the rotors' torque; more would cost thrust
HARMLESS_STRAY_RADPS = 0.75
AMPLE_SPARE_THRUST, THRUST_RANGE = 0.6, 1.2  # of the weight
GUST_SIGMAS, WIND_TILT_RAD = 3.0, math.radians(40.0)
THRUST_SHARE, TILT_SHARE, RATE_SHARE = 0.85, 0.92, 0.65  # the rest is for correcting errors
SPEED_SHARE = 0.8
STEPS = 20


class Agility(NamedTuple):
    """The constants of the control law that depend on the vehicle, and what a curve may ask."""

    tilt_limit_rad: float
    tilt_approach_per_s: float
    tilt_damping: float
    max_tilt_rate_radps: float
    max_yaw_lead_radps: float
    heading_leash_rad: float
    curve_rate_radps: float
    most_rate_radps: float  # in roll, and in pitch
    thrust_range: float  # the most that an action adds, over the weight


def agility(frame: Multirotor, max_tilt_deg: float = Limits.max_tilt_deg) -> Agility:
    chases = frame.rate_loop.chases_attitude
    # A curve that leans further has further to swing back, so a looser limit allows more rate.
    boldness = 1.0 + max(max_tilt_deg - Limits.max_tilt_deg, 0.0) / DOUBLING_TILT_DEG
    most_radps, stopping_rad = MOST_RATE_RADPS * boldness, STOPPING_RAD * boldness
    rate_radps = clip(_stoppable_radps(frame, stopping_rad), 0.3, most_radps)

    # An unbalanced frame turns by itself until the autopilot's integral has caught up. The policy
    # must be free to counter that, and a curve must leave room for it.
    bias = frame.envelope.torque_bias / frame.envelope.rate_gain_scale.low
    strays_radps = [bias / gain for gain in frame.rate_gains.p]
    lost_radps = clip(0.8 * (max(strays_radps) - HARMLESS_STRAY_RADPS), 0.0, rate_radps / 2)
    countering_radps = 0.0 if chases else math.hypot(*strays_radps[:2]) + 1.0

    late_s = max(stopping_rad / (rate_radps - lost_radps) - QUICK_STOP_S, 0.0)
    holding_rad = math.acos(min(GRAVITY_MPS2 / most_thrust_mps2(frame), 1.0))
    # Torque comes out of the spare thrust, so a vehicle with little of that must turn gently.
    strength = clip((most_thrust_mps2(frame) / GRAVITY_MPS2 - 1.0) / AMPLE_SPARE_THRUST, 0.5, 1.0)
    most_rad = max(math.radians(max_tilt_deg - TILT_MARGIN_DEG), 0.1)
    least_rad = max(LEAST_TILT_RAD * min(most_rad / USUAL_TILT_RAD, 1.0), 0.1)
    found = Agility(
        max(min(holding_rad, most_rad - OVERSHOOT_RADPS * late_s), least_rad),
        APPROACH_SHARE * rate_radps / STOPPING_RAD,
        0.15 if chases else 0.5,
        max(min(rate_radps, strength * most_radps), countering_radps),
        # Turning hard takes the rotors' whole range, which leaves none to climb with.
        max((0.12 if chases else 0.3 * strength) / frame.rate_gains.p.z, 0.2),
        # A slow yaw loop allows only a small gain, which needs a long leash to turn in time.
        clip(5.0 / frame.rate_bandwidth_per_s.z, 0.6, 1.5),
        RATE_SHARE * (rate_radps - lost_radps),
        most_radps,
        min(frame.thrust_to_weight - 1.0, THRUST_RANGE * boldness**1.5),
    )
    return Agility(*(round(value, 4) for value in found))


def _stoppable_radps(frame: Multirotor, stopping_rad: float) -> float:
    """The rate at which the lags, and any ramp, take this angle to stop the vehicle."""
    envelope = frame.envelope
    lag_s = envelope.delay_s.high + frame.motor_lag_s * envelope.motor_lag_scale.high
    lag_s += 1.0 / min(frame.rate_bandwidth_per_s[:2])
    braking_radps2 = frame.rate_loop.tilt_ramp_radps2
    if frame.rate_loop.chases_attitude:  # it spends whatever torque its ramp needs
        authority_radps2 = min(frame.authority_nm.over(frame.inertia_kgm2)[:2])
        braking_radps2 = min(braking_radps2, BRAKING_SHARE * authority_radps2)
    # This solves rate * lag + rate² / braking = stopping_rad.
    root_s = math.sqrt(lag_s**2 + 4.0 * stopping_rad / braking_radps2)
    return 2.0 * stopping_rad / (lag_s + root_s)


def wind_share(frame: Multirotor) -> float:
    """The share of its envelope's wind and gusts that the vehicle can hover in, and still steer."""

    def can_hover(share: float) -> bool:
        envelope = frame.envelope.with_wind(share)
        air_mps = envelope.wind_mps + GUST_SIGMAS * envelope.gust_mps
        drag_mps2 = air_mps * _most_drag_per_s(frame, envelope, air_mps)
        return _can_push(frame, drag_mps2, 0.0, WIND_TILT_RAD)

    return _greatest_share(can_hover)


def pace(
    frame: Multirotor, envelope: Envelope, limits: Limits, amplitudes_m: Vec3, frequencies_hz: Vec3
) -> float:
    """The share of a curve's speed that a planner would ask of the vehicle."""
    most = agility(frame, limits.max_tilt_deg)

    def can_follow(share: float) -> bool:
        omega = frequencies_hz * (math.tau * share)
        velocity_mps = amplitudes_m.times(omega)
        acceleration_mps2 = velocity_mps.times(omega)
        rate_radps = acceleration_mps2.times(omega).horizontal().norm() / GRAVITY_MPS2
        drag_per_s = _most_drag_per_s(frame, envelope, envelope.wind_mps + velocity_mps.norm())
        # A sine's speed peaks a quarter turn from its acceleration.
        lean_mps2 = drag_per_s * envelope.wind_mps + math.hypot(
            acceleration_mps2.horizontal().norm(), drag_per_s * velocity_mps.horizontal().norm()
        )
        can_push = _can_push(
            frame, lean_mps2, acceleration_mps2.z, TILT_SHARE * most.tilt_limit_rad
        )
        is_slow = velocity_mps.norm() <= SPEED_SHARE * limits.max_speed_mps
        return can_push and is_slow and rate_radps <= most.curve_rate_radps

    return _greatest_share(can_follow)


def most_motion(frame: Multirotor, limits: Limits) -> Vec3:
    """The greatest level speed, acceleration and jerk of a curve that guidance would accept."""
    most = agility(frame, limits.max_tilt_deg)
    thrust_share = REFERENCE_SHARE * (1.0 + most.thrust_range)
    lean = min(math.tan(most.tilt_limit_rad), math.sqrt(max(thrust_share**2 - 1.0, 0.1)))
    jerk_mps3 = most.max_tilt_rate_radps * GRAVITY_MPS2
    return Vec3(limits.max_speed_mps, lean * GRAVITY_MPS2, jerk_mps3) * REFERENCE_SHARE


def _greatest_share(is_possible: Callable[[float], bool]) -> float:
    return next((n / STEPS for n in range(STEPS, 1, -1) if is_possible(n / STEPS)), 1 / STEPS)


def _can_push(frame: Multirotor, lean_mps2: float, climb_mps2: float, tilt_rad: float) -> bool:
    spare_mps2 = most_thrust_mps2(frame) - GRAVITY_MPS2
    needed_mps2 = math.hypot(lean_mps2, GRAVITY_MPS2 + climb_mps2) - GRAVITY_MPS2
    is_upright = math.atan2(lean_mps2, GRAVITY_MPS2 - climb_mps2) <= tilt_rad
    return is_upright and needed_mps2 <= THRUST_SHARE * spare_mps2


def _most_drag_per_s(frame: Multirotor, envelope: Envelope, air_mps: float) -> float:
    """In level flight at this airspeed."""
    return (frame.drag_per_s + frame.quadratic_drag_per_m * air_mps) * envelope.drag_scale.high


def most_thrust_mps2(frame: Multirotor) -> float:
    """At the weakest of its envelope."""
    return frame.max_thrust_n / frame.mass_kg * frame.envelope.thrust_scale.low
