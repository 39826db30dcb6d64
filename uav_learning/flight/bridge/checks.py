"""What must be true for the policy to take control, and to keep it. Each failure has a remedy."""

import dataclasses
import math
from collections.abc import Iterator

from uav_learning.control.limits import Limits
from uav_learning.flight.bridge.telemetry import SLOW_TIMEOUT_S, Hover, Telemetry
from uav_learning.flight.policy import Policy
from uav_learning.vehicles.airframe import Airframe
from uav_learning.vehicles.fixed_wing import FixedWing
from uav_learning.vehicles.rigid_body import State

ENGAGE_CLEARANCE_M = 1.0  # over the fence's floor
ENGAGE_SPEED_MPS = 1.0
ENGAGE_TILT_DEG = 40.0
ENGAGE_AIRSPEED_SHARES = (0.8, 1.3)
HOVER_THRUST_RATIOS = (0.7, 1.4)
AIRSPEED_TIMEOUT_S = 0.4
# A flight goes on a little past what it may start with, as a hand-back has risks of its own.
ENGAGE_RATE_SHARE, FLIGHT_RATE_SHARE = 0.9, 0.6
FLIGHT_LATENCY_SHARE = 2.0


def policy_problems(policy: Policy, vehicle: Airframe, allow_unflown: bool) -> Iterator[str]:
    trained = policy.airframe
    if reasons := policy.reasons:
        yield f"the policy has not passed, as {'; and '.join(reasons)}"
    notes = {"name": "", "source": "", "estimated": ()}
    if dataclasses.replace(vehicle, **notes) != dataclasses.replace(trained, **notes):  # type: ignore[arg-type]
        yield (
            f"the policy is for the airframe {trained.name}, which differs from this vehicle's, "
            f"{vehicle.name}: train with this vehicle's airframe file"
        )
    dialect = trained.firmware
    if not (dialect.has_been_flown or allow_unflown):
        yield (
            f"the bridge has not been proven on {dialect.name}'s real firmware: "
            "set allow_unflown to accept that"
        )


def thrust_scaling_problems(value: float | None) -> Iterator[str]:
    if value != 1.0:
        yield (
            f"MAVROS's thrust_scaling is {'unread' if value is None else value}, so it would drop "
            "or change every command: ros2 param set /mavros/setpoint_raw thrust_scaling 1.0"
        )


def link_problems(
    now_s: float, heard: Telemetry, airframe: Airframe, limits: Limits, is_engaged: bool
) -> Iterator[str]:
    """These hold in flight too."""
    if not heard.is_connected(now_s):
        yield "the autopilot is not connected: check MAVROS and its fcu_url"
        return
    envelope = airframe.envelope
    most_s = envelope.delay_s.high * (FLIGHT_LATENCY_SHARE if is_engaged else 1.0)
    is_starved = now_s - heard.position.last_s > limits.timeout_s
    if is_starved and heard.odometry_age_s > stale_s(airframe, limits):
        yield f"odometry is {heard.odometry_age_s:.2f} s old on arrival: give MAVROS more CPU"
    if now_s - heard.round_trip_s.last_s > SLOW_TIMEOUT_S:
        yield "the latency is unknown: set MAVROS's timesync_rate to 10"
    elif heard.latency_s > most_s:
        yield (
            f"the latency is {heard.latency_s * 1e3:.0f} ms, and the policy was trained for "
            f"{envelope.delay_s.high * 1e3:.0f}: use a faster link, or give MAVROS more CPU"
        )
    if heard.attitude.last_s < heard.position.last_s - limits.timeout_s:
        yield "the attitude in the odometry is frozen: check the link's ATTITUDE_QUATERNION stream"
    share = FLIGHT_RATE_SHARE if is_engaged else ENGAGE_RATE_SHARE
    for name, stream in (("position", heard.position), ("attitude", heard.attitude)):
        if (rate_hz := stream.rate_hz(now_s)) < share * envelope.position_rate_hz.low:
            yield (
                f"the {name} stream comes at {rate_hz} Hz, and the policy needs "
                f"{envelope.position_rate_hz.low:g}: use a faster link, and stop any ground "
                "station from setting stream rates"
            )
    if isinstance(airframe, FixedWing) and now_s - heard.airspeed.last_s > AIRSPEED_TIMEOUT_S:
        yield "no airspeed is arriving: install mavros_extras, for its vfr_hud"
    if not heard.has_position:
        yield "the autopilot's position estimate is invalid: wait for GPS or motion capture"
    if heard.battery < limits.min_battery:
        yield f"the battery is at {heard.battery:.0%} (min_battery is {limits.min_battery:g}): land"


def stale_s(airframe: Airframe, limits: Limits) -> float:
    """The age past which odometry is of no use."""
    return airframe.envelope.delay_s.high + limits.timeout_s


def vehicle_problems(
    now_s: float, heard: Telemetry, airframe: Airframe, limits: Limits, state: State
) -> Iterator[str]:
    if not heard.heartbeat.is_armed:
        yield "the vehicle is disarmed: arm it and take off first"
    elif now_s - heard.landed_state_s > SLOW_TIMEOUT_S:
        yield "the autopilot does not say whether it is airborne: check its EXTENDED_SYS_STATE"
    elif not heard.is_airborne:
        yield "the vehicle is on the ground, taking off or landing: finish taking off first"
    # PX4 remembers OFFBOARD through a failsafe, and would return to it on the first setpoint.
    if heard.heartbeat.is_in_failsafe:
        yield "the autopilot is in a failsafe: clear its cause, then select a flight mode"
    if state.position_m.z < (least_m := limits.floor_m + ENGAGE_CLEARANCE_M):
        yield f"the vehicle is too low, at {state.position_m.z:.2f} m: climb past {least_m:.1f} m"
    if (tilt_deg := math.degrees(state.attitude.tilt_rad())) > ENGAGE_TILT_DEG:
        yield f"the vehicle is tilted {tilt_deg:.0f}°: level it"
    if isinstance(airframe, FixedWing):
        low, high = (share * airframe.cruise_airspeed_mps for share in ENGAGE_AIRSPEED_SHARES)
        if not low <= state.airspeed_mps <= high:
            yield f"the airspeed is {state.airspeed_mps:.1f} m/s: fly at {low:.0f} to {high:.0f}"
    elif (speed_mps := state.velocity_mps.norm()) > ENGAGE_SPEED_MPS:
        yield f"the vehicle is too fast, at {speed_mps:.1f} m/s: slow to {ENGAGE_SPEED_MPS:g}"


def hover_problems(ratio: float | None) -> Iterator[str]:
    if ratio is None:
        yield "the hover thrust is not measured yet: let the autopilot hover for two seconds"
    elif not HOVER_THRUST_RATIOS[0] <= ratio <= HOVER_THRUST_RATIOS[1]:
        yield (
            f"hovering takes {ratio:.2f} times the thrust that the airframe file predicts: "
            "correct its mass_kg or hover_throttle, and train again"
        )


def reduced_wind_mps(policy: Policy) -> float:
    """The wind that the policy passed for, if that is less than its airframe's envelope has."""
    return policy.envelope.wind_mps if policy.demands.wind_share < 1.0 else math.inf


def wind_problems(hover: Hover, now_s: float, passed_mps: float) -> Iterator[str]:
    if passed_mps < math.inf and (wind_mps := hover.wind_mps(now_s)) > passed_mps:
        yield (
            f"the hover shows {wind_mps:.1f} m/s of wind, and the policy passed for "
            f"{passed_mps:.1f}: wait for calmer air"
        )
