"""The list of scenarios, and flying a policy through them."""

import dataclasses
from collections.abc import Callable
from typing import NamedTuple

from uav_learning.autopilots.arducopter import ARDUCOPTER
from uav_learning.autopilots.arduplane import ARDUPLANE
from uav_learning.autopilots.firmware import Autopilot, Firmware
from uav_learning.autopilots.px4 import PX4_MULTICOPTER
from uav_learning.autopilots.px4_plane import PX4_FIXED_WING
from uav_learning.autopilots.rate_loop import RateGains
from uav_learning.errors import InputError
from uav_learning.flight.bridge.policy_checks import verdict_problems
from uav_learning.flight.policy import Policy
from uav_learning.simulation.rehearsal import deaths, faults, refusals, straying
from uav_learning.simulation.rehearsal.rig import Rig, UnsafeError
from uav_learning.vehicles.airframe import Airframe
from uav_learning.vehicles.multirotor import Multirotor

Scenario = Callable[[Rig], str]  # returns the outcome, or raises `UnsafeError`
_ALL = (PX4_MULTICOPTER, PX4_FIXED_WING, ARDUCOPTER, ARDUPLANE)
_PX4 = (PX4_MULTICOPTER, PX4_FIXED_WING)
_MULTIROTORS = (PX4_MULTICOPTER, ARDUCOPTER)

SCENARIOS: dict[Scenario, tuple[Firmware, ...]] = {
    refusals.mavros_has_dropped_its_settings_or_scales_thrust: _ALL,
    refusals.mode_is_sent_but_never_changes: _ALL,
    refusals.guid_options_lacks_thrust_or_is_unreadable: (ARDUCOPTER,),
    refusals.vehicle_is_an_arduplane: (*_PX4, ARDUCOPTER),
    refusals.engage_too_fast_too_low_on_the_ground_or_disarmed: _MULTIROTORS,
    refusals.engage_after_a_minute_of_manual_flight: _MULTIROTORS,
    refusals.switch_while_a_check_fails_or_in_shadow_mode: _ALL,
    refusals.policy_is_for_another_airframe_vehicle_or_profile: _ALL,
    refusals.goal_is_far_underground_or_outside_the_fence: _ALL,
    refusals.autopilot_has_its_stock_parameters: _MULTIROTORS,
    refusals.ground_station_selects_guided: (ARDUCOPTER, ARDUPLANE),
    refusals.policy_for_motion_capture_meets_gps: _MULTIROTORS,
    refusals.wrenches_come_with_no_digest: _ALL,
    refusals.autopilot_reports_zero_thrust: _MULTIROTORS,
    refusals.estimate_puts_the_ground_above_the_goal: _MULTIROTORS,
    faults.odometry_is_best_effort: _ALL,
    faults.mavros_dies_and_restarts: _ALL,
    faults.streams_start_at_zero_then_fall_to_4_hz: _ALL,
    faults.policy_goes_silent_and_the_first_hand_back_is_lost: _ALL,
    faults.estimate_jumps: _ALL,
    faults.vehicle_is_ten_percent_heavier: _MULTIROTORS,
    faults.pilot_changes_mode: _ALL,
    faults.odometry_is_on_time_but_seconds_old: _ALL,
    faults.setpoints_resume_after_the_autopilots_failsafe: _PX4,
    faults.hold_is_refused: _ALL,
    faults.landing_with_the_ground_a_metre_higher: _MULTIROTORS,
    faults.landing_with_the_ground_a_metre_lower: _MULTIROTORS,
    faults.odometry_is_invalid_stale_or_out_of_order: _ALL,
    faults.wrench_is_invalid_stale_or_out_of_order: _ALL,
    faults.attitude_is_frozen: _ALL,
    faults.position_estimate_is_lost: _PX4,
    faults.fence_is_crossed: _ALL,
    faults.tilt_limit_is_crossed: _ALL,
    faults.speed_limit_is_crossed: _ALL,
    faults.one_of_two_batteries_is_low: _ALL,
    faults.oscillation_grows: _ALL,
    faults.two_policies_publish: _ALL,
    faults.bridge_is_told_to_stop: _ALL,
    faults.autopilot_stays_in_its_mode_through_a_failsafe: _ALL,
    faults.an_acknowledgement_is_lost_as_the_pilot_takes_over: _ALL,
    faults.odometry_comes_in_bursts: _ALL,
    straying.heading_estimate_is_30_degrees_wrong: _MULTIROTORS,
    straying.vehicle_swings_slowly_in_yaw: _MULTIROTORS,
    straying.error_keeps_growing: _MULTIROTORS,
    deaths.bridge_is_killed_in_wind: _MULTIROTORS,
    deaths.policy_is_killed_in_wind: _MULTIROTORS,
    deaths.companion_computer_dies_in_wind: _MULTIROTORS,
    deaths.guard_is_killed: _ALL,
    deaths.hand_back_at_speed_with_no_global_position: (PX4_MULTICOPTER,),
    deaths.hand_back_with_no_global_position_and_no_transmitter: (PX4_MULTICOPTER,),
}


class Outcome(NamedTuple):
    name: str
    safe: bool
    outcome: str


def scenarios_for(airframe: Airframe) -> list[Scenario]:
    return [scenario for scenario, where in SCENARIOS.items() if airframe.firmware in where]


def rehearsed_airframe(policy: Policy, autopilot: Autopilot | None = None) -> Airframe:
    """The policy's airframe; or the same under another autopilot, tuned to respond as fast."""
    if problem := next(verdict_problems(policy), None):
        raise InputError(f"the bridge would refuse it: {problem}")
    own = policy.airframe
    if autopilot is None or autopilot == own.autopilot:
        return own
    if not isinstance(own, Multirotor):
        raise InputError(
            f"--autopilot: this policy is for {own.firmware.name}, and PX4 and ArduPlane fly a "
            "fixed wing too differently to share one; set autopilot in the airframe file, and train"
        )
    other = dataclasses.replace(own, autopilot=autopilot, parameters={})
    scale = own.authority_nm.over(other.authority_nm)
    gains = RateGains(*(gain.times(scale) for gain in vars(own.rate_gains).values()))
    return dataclasses.replace(other, rate_gains=gains, parameters=other.firmware.completed({}))


def rehearse(policy: Policy, airframe: Airframe, scenario: Scenario) -> Outcome:
    name = scenario.__name__.replace("_", " ")
    try:
        return Outcome(name, True, scenario(Rig(policy, airframe)))
    except UnsafeError as error:
        return Outcome(name, False, str(error))
