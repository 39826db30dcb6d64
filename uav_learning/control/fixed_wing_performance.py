"""What a fixed wing can sustain, and how quickly it answers, from its airframe file alone."""

import dataclasses
import math
from typing import Annotated, NamedTuple

from uav_learning.control.limits import STALL_SHARE, Limits
from uav_learning.files.schema import Between
from uav_learning.maths import Vec3, clip
from uav_learning.vehicles.aerodynamics import AirData
from uav_learning.vehicles.envelope import Range
from uav_learning.vehicles.fixed_wing import FixedWing
from uav_learning.vehicles.rigid_body import GRAVITY_MPS2

AIRSPEED_SHARES = Range(0.9, 1.2)  # of cruise speed, for an aircraft with room on both sides
# Gusts that must fit between a commanded airspeed and each limit. The motor can fight a lull,
# but nothing brakes.
LULL_SIGMAS, GUST_SIGMAS = 5.0, 6.0
# Of a lull, the part that does not shrink with the gusts is the sensor's noise and its lag.
SLOW_LULL_SIGMAS, AIRSPEED_SLACK_MPS = 4.0, 1.4
STALL_MARGIN = 1.25
MOST_BANK_RAD, LEAST_BANK_RAD = math.radians(40.0), math.radians(20.0)
TILT_MARGIN_RAD, ATTITUDE_MARGIN_RAD = math.radians(20.0), math.radians(5.0)
STEEPEST_CLIMB_RAD, STEEPEST_DESCENT_RAD = math.radians(12.0), math.radians(10.0)
PLANNED_SHARE = 0.8  # of the bank, the spare power and the glide; the rest is for corrections
LEAST_VERTICAL_MPS = 0.2
VERTICAL_MPS2 = 1.0  # with which a climb or a descent begins
PULL_MPS2 = 6.0  # the most that a correction asks of the wing, so that it cannot hold a stall
QUICKEST_PATH_PER_S = 4.5
STEPS = 100

Positive = Annotated[float, Between(1e-3, 10_000.0)]


@dataclasses.dataclass(frozen=True)
class Performance:
    """The keys under `law: performance` in a policy file; docs/fixed-wings.md explains them."""

    climb_mps: Positive
    sink_mps: Positive
    bank_rad: Annotated[float, Between(0.05, 1.4, "angles are in radians")]
    turn_radius_m: Positive
    rolling_s: Positive
    height_per_s: Positive
    climb_leash_mps: Positive
    course_per_s: Positive
    protected_airspeeds_mps: Annotated[Range, Between(0.0, 1000.0)]
    useful_throttles: Annotated[Range, Between(0.0, 1.0)]


class Response(NamedTuple):
    """What a hand-written controller needs to know, at cruise speed."""

    effort_per_radps: Vec3  # for a steady rate of roll, pitch and yaw
    bank_per_s: float  # the bandwidths that its lags allow
    path_per_s: float
    airspeed_per_s: float
    throttle_per_mps2: float
    throttle_per_mps: float  # for level flight at another airspeed


def performance(wing: FixedWing, limits: Limits) -> Performance:
    """For the corner of the envelope that is worst at each thing."""
    cruise_mps, (low_mps, high_mps) = wing.cruise_airspeed_mps, _airspeeds_mps(wing, limits)
    bank_rad, answer = _bank_rad(wing, limits, low_mps), response(wing)
    planned_rad = PLANNED_SHARE * bank_rad
    down_rad, up_rad = (
        limit_rad - ATTITUDE_MARGIN_RAD + side * wing.trim.alpha_rad
        for side, limit_rad in zip((1, -1), wing.stabiliser.pitch_limits_rad(), strict=True)
    )
    spare_n = _spare_thrust_n(wing, cruise_mps, 1.0 / math.cos(planned_rad))
    idle_n = wing.thrust_and_torque(wing.stabiliser.least_throttle, low_mps)[0]
    braking_n = _drag_n(wing, low_mps) * wing.envelope.aerodynamic_scale.low - idle_n
    powered_rad = PLANNED_SHARE * spare_n / wing.weight_n
    downdraft_rad = wing.envelope.gust_mps / cruise_mps
    powered_rad = max(powered_rad - downdraft_rad, powered_rad / 2)
    # An aircraft that is slow in pitch would overshoot on levelling off from the steepest.
    steepest_rad = STEEPEST_CLIMB_RAD * (answer.path_per_s / QUICKEST_PATH_PER_S) ** 2
    climb_rad = min(powered_rad, steepest_rad, up_rad)
    descent_rad = min(PLANNED_SHARE * braking_n / wing.weight_n, STEEPEST_DESCENT_RAD, down_rad)
    downwind_mps = cruise_mps + wing.envelope.wind_mps
    least_mps = max(1.11 * STALL_SHARE * cruise_mps, 1.1 * _stall_speed_mps(wing))
    return Performance(
        climb_mps=round(max(climb_rad * cruise_mps, LEAST_VERTICAL_MPS), 2),
        sink_mps=round(max(descent_rad * low_mps, LEAST_VERTICAL_MPS), 2),
        bank_rad=round(bank_rad, 3),
        turn_radius_m=round(downwind_mps**2 / (GRAVITY_MPS2 * math.tan(planned_rad)), 1),
        rolling_s=round(1.0 / answer.bank_per_s + planned_rad / 4, 3),
        height_per_s=round(answer.path_per_s / 5.0, 3),
        climb_leash_mps=round(PULL_MPS2 / answer.path_per_s, 2),
        course_per_s=round(answer.bank_per_s / 3.5, 3),
        protected_airspeeds_mps=Range(
            round(min(least_mps, 0.95 * low_mps), 2),
            round(max(0.9 * limits.max_speed_mps, 1.05 * high_mps), 2),
        ),
        useful_throttles=Range(_idle_throttle(wing), wing.stabiliser.most_throttle),
    )


def airspeed_shares(wing: FixedWing, limits: Limits) -> Range:
    """The airspeeds that a command may ask for, over cruise speed."""
    low_mps, high_mps = _airspeeds_mps(wing, limits)
    return Range(*(round(mps / wing.cruise_airspeed_mps, 3) for mps in (low_mps, high_mps)))


def wind_share(wing: FixedWing) -> float:
    """Of the envelope's wind and gusts. A slow aircraft has little airspeed to lose in a lull."""
    room_mps = (1.0 - STALL_SHARE) * wing.cruise_airspeed_mps - AIRSPEED_SLACK_MPS
    gusts_mps = max(SLOW_LULL_SIGMAS * wing.envelope.gust_mps, 1e-6)
    return clip(round(room_mps / gusts_mps, 2), 0.1, 1.0)


def response(wing: FixedWing) -> Response:
    """From the roll and short-period approximations, with the autopilot's own damping."""
    speed_mps, gains, envelope = wing.cruise_airspeed_mps, wing.stabiliser.gains, wing.envelope
    force_n = wing.force_scale_n(speed_mps)
    inertia = wing.inertia_kgm2 * math.sqrt(max(envelope.inertia_scale.high, 1.0))
    late_s = envelope.delay_s.high + 1.5 * wing.surface_lag_s + wing.stabiliser.target_lag_s

    roll_damping = force_n * wing.span_m**2 * abs(wing.roll.p) / (2 * speed_mps)
    roll_lag_s = inertia.x / (roll_damping + gains.p.x * wing.authority_nm.x)

    lift_per_s = force_n * max(wing.lift.alpha, 0.1) / (wing.mass_kg * speed_mps)
    per_coefficient = force_n * wing.chord_m / inertia.y
    damping_per_s = per_coefficient * abs(wing.pitch.q) * wing.chord_m / (2 * speed_mps)
    stiffness = max(damping_per_s * lift_per_s - per_coefficient * wing.pitch.alpha, 1.0)
    elevator = wing.authority_nm.y / inertia.y
    added_per_s = gains.p.y * elevator
    path_lag_s = (lift_per_s + damping_per_s + added_per_s) / (stiffness + added_per_s * lift_per_s)

    def surplus_n(throttle: float, airspeed_mps: float) -> float:
        return wing.thrust_and_torque(throttle, airspeed_mps)[0] - _drag_n(wing, airspeed_mps)

    throttle = wing.trim.throttle
    level_n = surplus_n(throttle, speed_mps)
    n_per_throttle = (surplus_n(throttle + 0.05, speed_mps) - level_n) / 0.05
    n_per_mps = (level_n - surplus_n(throttle, speed_mps + 0.5)) / 0.5
    return Response(
        Vec3(roll_damping / wing.authority_nm.x, stiffness / (elevator * lift_per_s), 0.3),
        bank_per_s=min(3.0, 0.55 / (roll_lag_s + late_s)),
        path_per_s=min(QUICKEST_PATH_PER_S, 1.1 / (path_lag_s + late_s)),
        airspeed_per_s=min(2.0, 0.8 / (1.5 * wing.motor_lag_s + wing.airspeed_period_s + 0.1)),
        throttle_per_mps2=wing.mass_kg / n_per_throttle,
        throttle_per_mps=n_per_mps / n_per_throttle,
    )


def _airspeeds_mps(wing: FixedWing, limits: Limits) -> Range:
    cruise_mps, gust_mps = wing.cruise_airspeed_mps, wing.envelope.gust_mps
    least_mps, most_mps = wing.airspeed_range_mps or (0.0, math.inf)
    low_mps = max(
        AIRSPEED_SHARES.low * cruise_mps,
        STALL_SHARE * cruise_mps + LULL_SIGMAS * gust_mps,
        STALL_MARGIN * _stall_speed_mps(wing),
        least_mps,
    )
    high_mps = min(
        AIRSPEED_SHARES.high * cruise_mps, limits.max_speed_mps - GUST_SIGMAS * gust_mps, most_mps
    )
    while high_mps > cruise_mps and _spare_thrust_n(wing, high_mps) < 0.0:
        high_mps -= cruise_mps / STEPS
    return Range(min(low_mps, cruise_mps), max(high_mps, cruise_mps))


def _bank_rad(wing: FixedWing, limits: Limits, low_mps: float) -> float:
    """What the wing, the elevator, the motor, the autopilot and the supervisor all allow."""
    unstalled = (STALL_MARGIN * _stall_speed_mps(wing) / low_mps) ** 2
    bank_rad = min(
        MOST_BANK_RAD,
        math.acos(min(unstalled, 1.0)),
        wing.stabiliser.bank_limit_rad(low_mps) - ATTITUDE_MARGIN_RAD,
    )

    def can_hold(bank_rad: float) -> bool:
        spare_n = _spare_thrust_n(wing, wing.cruise_airspeed_mps, 1.0 / math.cos(bank_rad))
        return spare_n > 0.0 and _can_pull(wing, low_mps, bank_rad)

    while bank_rad > LEAST_BANK_RAD and not can_hold(bank_rad):
        bank_rad -= MOST_BANK_RAD / STEPS
    tilt_rad = math.radians(limits.max_tilt_deg)
    return min(max(bank_rad, LEAST_BANK_RAD), max(tilt_rad - TILT_MARGIN_RAD, tilt_rad / 2))


def _can_pull(wing: FixedWing, airspeed_mps: float, bank_rad: float) -> bool:
    """Whether the elevator can begin a climb in this turn."""
    envelope, pitch, pulling_g = wing.envelope, wing.pitch, VERTICAL_MPS2 / GRAVITY_MPS2
    lift = (1.0 / math.cos(bank_rad) + pulling_g) * wing.weight_n / wing.force_scale_n(airspeed_mps)
    turning_g = math.tan(bank_rad) * math.sin(bank_rad) + pulling_g
    scaled_rate = GRAVITY_MPS2 * turning_g * wing.chord_m / (2 * airspeed_mps**2)
    moment = pitch.zero + pitch.alpha * _alpha_rad(wing, lift) + pitch.q * scaled_rate
    weakest = pitch.elevator * envelope.aerodynamic_scale.low / envelope.aerodynamic_scale.high
    elevator_rad, limit_rad = -moment / weakest, wing.surface_limit_rad
    moved_rad = abs(elevator_rad - wing.trim.surfaces_rad.y)
    return abs(elevator_rad) < limit_rad and moved_rad < limit_rad * envelope.rate_gain_scale.low


def _alpha_rad(wing: FixedWing, lift: float) -> float:
    return (lift - wing.lift.zero) / max(wing.lift.alpha, 0.1)


def _stall_speed_mps(wing: FixedWing) -> float:
    return wing.stall_speed_mps / math.sqrt(wing.envelope.aerodynamic_scale.low)


def _spare_thrust_n(wing: FixedWing, airspeed_mps: float, load_factor: float = 1.0) -> float:
    thrust_n = wing.thrust_and_torque(wing.stabiliser.most_throttle, airspeed_mps)[0]
    drag_n = _drag_n(wing, airspeed_mps, load_factor)
    return thrust_n * wing.envelope.thrust_scale.low - drag_n * wing.envelope.aerodynamic_scale.high


def _drag_n(wing: FixedWing, airspeed_mps: float, load_factor: float = 1.0) -> float:
    force_n = wing.force_scale_n(airspeed_mps)
    lift = load_factor * wing.weight_n / force_n
    alpha_rad = _alpha_rad(wing, lift)
    air = AirData(airspeed_mps, alpha_rad, 0.0, math.cos(alpha_rad), math.sin(alpha_rad))
    return force_n * wing.drag.of(air, wing.trim.surfaces_rad.y, lift, wing.aspect_ratio)


def _idle_throttle(wing: FixedWing) -> float:
    """Any less changes nothing, as the propeller has stopped pulling or the autopilot refuses."""

    def thrust_n(throttle: float) -> float:
        return wing.thrust_and_torque(throttle, wing.cruise_airspeed_mps)[0]

    least = wing.stabiliser.least_throttle
    throttles = (step / STEPS for step in range(STEPS))
    return max([least, *(each for each in throttles if thrust_n(each) == thrust_n(least))])
