"""What the link and the vehicle must be like to take control, and to keep it.

Each failure has a remedy.
"""

import math
from collections.abc import Iterator

from uav_learning.control.limits import ENGAGE_AIRSPEED_SHARES
from uav_learning.flight.bridge.telemetry import SLOW_TIMEOUT_S, Telemetry
from uav_learning.vehicles.fixed_wing import FixedWing
from uav_learning.vehicles.rigid_body import State

ENGAGE_CLEARANCE_M = 1.0  # over the fence's floor
ENGAGE_SPEED_MPS = 1.0
ENGAGE_TILT_DEG = 40.0
AIRSPEED_TIMEOUT_S = 0.4
# Limits are looser in flight than at engagement, because handing back is itself a risk.
ENGAGE_RATE_SHARE, FLIGHT_RATE_SHARE = 0.9, 0.6
FLIGHT_LATENCY_SHARE = 2.0
FLIGHT_ESTIMATE_S = 1.0  # PX4 1.14 and 1.15 call it invalid whenever the accelerometer clips


def link_problems(now_s: float, heard: Telemetry, is_engaged: bool) -> Iterator[str]:
    """These hold in flight too."""
    if not heard.is_connected(now_s):
        yield "the autopilot is not connected: check MAVROS, its fcu_url and the system_id"
        return
    limits = heard.supervisor.limits
    yield from _delay_problems(now_s, heard, is_engaged)
    yield from stream_problems(now_s, heard, is_engaged)
    if isinstance(heard.airframe, FixedWing) and now_s - heard.airspeed.last_s > AIRSPEED_TIMEOUT_S:
        yield "no airspeed is arriving: install mavros_extras, for its vfr_hud"
    if now_s - heard.position_lost_s >= (FLIGHT_ESTIMATE_S if is_engaged else 0.0):
        yield "the autopilot's position estimate is invalid: wait for GPS or motion capture"
    # PX4 remembers OFFBOARD through a failsafe, and would return to it on the first setpoint.
    # ArduCopter can stay in GUIDED through one.
    if heard.heartbeat.is_in_failsafe:
        yield "the autopilot is in a failsafe: clear its cause, then select a flight mode"
    if (share := heard.lowest_battery(now_s)) < limits.min_battery:
        yield f"a battery is at {share:.0%} (min_battery is {limits.min_battery:g}): land"
    if now_s - heard.guard_s > SLOW_TIMEOUT_S:
        yield "no guard would hand back if the bridge died: start guard_node, as the launch does"


def stream_problems(now_s: float, heard: Telemetry, is_engaged: bool) -> Iterator[str]:
    trained_hz = heard.airframe.envelope.position_rate_hz.low
    least_hz = trained_hz * (FLIGHT_RATE_SHARE if is_engaged else ENGAGE_RATE_SHARE)
    for name, stream in (("position", heard.position), ("attitude", heard.attitude)):
        if (rate_hz := stream.rate_hz(now_s)) < least_hz:
            yield (
                f"the {name} stream comes at {rate_hz} Hz, and the policy needs {trained_hz:g}: "
                "use a faster link, and stop any ground station from setting stream rates"
            )
            return
    if (spaced_hz := heard.position.spaced_hz(now_s, 0.5 / trained_hz)) < least_hz:
        yield (
            f"odometry comes in bursts, about {spaced_hz} a second, and the policy needs "
            f"{trained_hz:g}: use a wired link that does not buffer, or give MAVROS more CPU"
        )


def is_state_live(now_s: float, heard: Telemetry) -> bool:
    """Whether the attitude is fresh enough to steer by."""
    is_fresh = now_s - heard.attitude.last_s < heard.airframe.envelope.delay_s.high
    return is_fresh and heard.round_trip_s.median <= heard.airframe.envelope.delay_s.high


def _delay_problems(now_s: float, heard: Telemetry, is_engaged: bool) -> Iterator[str]:
    trained_s, timeout_s = heard.airframe.envelope.delay_s.high, heard.supervisor.limits.timeout_s
    if now_s - heard.position.last_s > timeout_s and heard.odometry_age_s > heard.stale_s:
        yield f"odometry is {heard.odometry_age_s:.2f} s old on arrival: give MAVROS more CPU"
    if now_s - heard.round_trip_s.last_s > SLOW_TIMEOUT_S:
        yield "the latency is unknown: check that MAVROS's sys_time plugin is loaded"
    elif heard.latency_s > trained_s * (FLIGHT_LATENCY_SHARE if is_engaged else 1.0):
        yield (
            f"the latency is {heard.latency_s * 1e3:.0f} ms, and the policy was trained for "
            f"{trained_s * 1e3:.0f}: use a faster link, or give MAVROS more CPU"
        )
    if heard.attitude.last_s < heard.position.last_s - timeout_s:
        yield "the attitude in the odometry is frozen: check the link's ATTITUDE_QUATERNION stream"


def vehicle_problems(now_s: float, heard: Telemetry, state: State) -> Iterator[str]:
    airframe, limits = heard.airframe, heard.supervisor.limits
    if not heard.heartbeat.is_armed:
        yield "the vehicle is disarmed: arm it and take off first"
    elif now_s - heard.landed_state_s > SLOW_TIMEOUT_S:
        yield "the autopilot does not say whether it is airborne: check its EXTENDED_SYS_STATE"
    elif not heard.is_airborne:
        yield "the vehicle is on the ground, taking off or landing: finish taking off first"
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
