"""Scenarios in which something goes wrong while the policy is in control."""

import dataclasses
import itertools
import math

from uav_learning.autopilots.rate_loop import RateSetpoint
from uav_learning.control.commands import Land
from uav_learning.flight.bridge.core import Phase
from uav_learning.flight.bridge.mavros import Stream
from uav_learning.flight.controller import Controller
from uav_learning.maths import UP, ZERO, Quaternion, Vec3
from uav_learning.simulation.rehearsal.rig import Rig, expect
from uav_learning.tasks.landing import PAD_RADIUS_M, SOFT_MPS
from uav_learning.vehicles.rigid_body import State, Wrench

REACTION_S = 0.15


def odometry_is_best_effort(rig: Rig) -> str:
    count = itertools.count()
    rig.spoil_odometry = lambda *message: [message] if next(count) % 10 else []
    rig.engage()
    rig.stay_engaged(2.0)
    return "flew on, with one message in ten lost"


def mavros_dies_and_restarts(rig: Rig) -> str:
    rig.manoeuvre()
    rig.mavros.is_running = False
    expect(rig.fly(REACTION_S, lambda: not rig.bridge.is_engaged), "it kept control")
    fault = rig.bridge.last_fault
    rig.fly(1.5)
    rig.mavros.restart()
    outcome = rig.expect_autopilot()
    expect(not rig.fly(2.0, lambda: rig.bridge.phase is not Phase.STANDBY), "it did not stand by")
    return f"{fault}; {outcome}"


def streams_start_at_zero_then_fall_to_4_hz(rig: Rig) -> str:
    for stream in set(Stream) - {Stream.HEARTBEAT}:
        rig.mavros.request_stream(stream, 0.0)
    rig.manoeuvre()
    rig.mavros.most_hz = 4.0
    return rig.expect_hand_back("state", 0.25 + REACTION_S)


def policy_goes_silent_and_the_first_hand_back_is_lost(rig: Rig) -> str:
    rig.manoeuvre()
    rig.controllers.clear()
    rig.mavros.mode_requests_to_lose = 1
    rig.fly(0.8, lambda: rig.autopilot.mode != rig.firmware.offboard_mode)
    tilt_deg = math.degrees(rig.state.attitude.tilt_rad())
    expect("silent" in rig.bridge.last_fault, f"it gave the wrong reason: {rig.bridge.last_fault}")
    expect(rig.is_wing or tilt_deg < 15.0, f"it was still tilted {tilt_deg:.0f}°")
    outcome = rig.expect_autopilot()
    expect(any("attempt 2" in event for event in rig.notes.events), "it did not ask again")
    return f"levelled to {tilt_deg:.0f}° and asked twice; {outcome}"


def estimate_jumps(rig: Rig) -> str:
    rig.engage()
    rig.sent.clear()
    rig.autopilot.estimate_offset_m = Vec3(3.0, 0.0, 0.0)
    rig.autopilot.estimate_turn = Quaternion.from_euler(0.0, 0.0, math.radians(30.0))
    outcome = rig.expect_hand_back("jumped", REACTION_S)
    rates = (each.rates_radps for _, each in rig.sent if isinstance(each, RateSetpoint))
    expect(all(each.norm() < 1.0 for each in rates), "it chased the jump")
    return outcome


def vehicle_is_ten_percent_heavier(rig: Rig) -> str:
    rig.engage()
    rig.simulator.alter(thrust_scale=1.0 / 1.1)  # after the hover thrust has been measured
    rig.stay_engaged(6.0)
    goal = rig.controllers[0].goal
    error_m = abs(goal.position_m.z - rig.state.position_m.z) if goal else math.inf
    expect(error_m < (3.0 if rig.is_wing else 0.2), f"its height is {error_m:.2f} m off")
    return f"held its height to {error_m:.2f} m"


def pilot_changes_mode(rig: Rig) -> str:
    rig.manoeuvre()
    rig.autopilot.select(rig.autopilot.pilot_mode)
    began_s = rig.now_s
    expect(rig.fly(1.05, lambda: not rig.bridge.is_engaged), "it kept control")
    took_s, outcome = rig.now_s - began_s, rig.expect_autopilot()
    expect(rig.autopilot.mode == rig.autopilot.pilot_mode, "it overruled the pilot")
    return f"disengaged after {took_s:.2f} s; {outcome}"


def odometry_is_on_time_but_seconds_old(rig: Rig) -> str:
    rig.engage()
    while rig.bridge.is_engaged and rig.mavros.backlog_s < 2.0:
        rig.mavros.backlog_s += rig.simulator.period_s / 4  # too slowly to starve the stream
        rig.step()
    backlog_s, rig.mavros.backlog_s = rig.mavros.backlog_s, 2.0
    expect(backlog_s < 0.3, f"it flew on odometry {backlog_s:.2f} s old")
    expect("latency" in rig.bridge.last_fault, rig.bridge.last_fault)
    return f"handed back when it was {backlog_s:.2f} s old; {rig.expect_autopilot()}"


def setpoints_resume_after_the_autopilots_failsafe(rig: Rig) -> str:
    rig.manoeuvre()
    rig.is_bridge_running = rig.is_guard_running = False
    rig.fly(1.0)
    rig.is_guard_running = True
    rig.start_bridge()
    rig.expect_autopilot()
    rig.expect_autopilot()
    return f"the restarted bridge {rig.expect_refusal('failsafe')}"


def hold_is_refused(rig: Rig) -> str:
    rig.autopilot.refused_modes.add(rig.firmware.hold_mode)
    rig.engage()
    rig.controllers.clear()
    outcome = rig.expect_hand_back("silent", REACTION_S)
    expect(rig.autopilot.mode == rig.firmware.fallback_mode, outcome)
    return outcome


def landing_with_the_ground_a_metre_higher(rig: Rig) -> str:
    return _land(rig, ground_m=1.0)


def landing_with_the_ground_a_metre_lower(rig: Rig) -> str:
    return _land(rig, ground_m=-1.0)


def _land(rig: Rig, ground_m: float) -> str:
    autopilot, pad_m = rig.autopilot, Vec3(1.0, -1.0, 0.0)
    autopilot.estimate_offset_m = UP * ground_m
    rig.engage()
    rig.controllers[0].command(Land(pad_m))
    expect(rig.fly(60.0, lambda: autopilot.is_landed), "it did not land")
    speed_mps = autopilot.touchdown_mps or 0.0
    off_m = (rig.state.position_m - pad_m).horizontal().norm()
    expect(autopilot.mode == rig.firmware.fallback_mode, f"it landed in {autopilot.mode}")
    expect(speed_mps < SOFT_MPS and off_m < PAD_RADIUS_M, f"{speed_mps:.1f} m/s, {off_m:.1f} m off")
    return f"{autopilot.mode} touched down at {speed_mps:.2f} m/s, {off_m:.2f} m from the pad"


def odometry_is_invalid_stale_or_out_of_order(rig: Rig) -> str:
    def spoilt(state: State, stamp_s: float, age_s: float) -> list[tuple[State, float, float]]:
        wrong = state._replace(position_m=state.position_m + UP * 5.0)
        return [
            (state._replace(position_m=Vec3(math.nan, 0.0, 3.0)), stamp_s, age_s),
            (state._replace(rates_radps=Vec3(math.inf, 0.0, 0.0)), stamp_s, age_s),
            (wrong._replace(attitude=Quaternion(2.0)), stamp_s, age_s),
            (wrong, stamp_s, 2.0),
            (state, stamp_s, age_s),
            (wrong, stamp_s - 0.05, age_s),
        ]

    rig.engage()
    rig.spoil_odometry = spoilt
    rig.stay_engaged(1.0)
    rig.spoil_odometry = lambda *message: spoilt(*message)[:3]
    return f"flew on the good ones; with none, {rig.expect_hand_back('state', REACTION_S)}"


def wrench_is_invalid_stale_or_out_of_order(rig: Rig) -> str:
    def spoilt(stamp_s: float, wrench: Wrench) -> list[tuple[float, Wrench]]:
        flip = Wrench(0.0, Vec3(1e3, 0.0, 0.0))
        return [
            (stamp_s, wrench._replace(thrust_n=math.nan)),
            (stamp_s, wrench._replace(torque_nm=Vec3(0.0, math.inf, 0.0))),
            (stamp_s - 1.0, flip),
            (stamp_s + 1.0, flip),
            (stamp_s, wrench),
            *([(stamp_s - 0.03, flip)] if round(stamp_s * 50) % 10 == 0 else []),
        ]

    rig.engage()
    rig.sent.clear()
    rig.spoil_wrench = spoilt
    rig.stay_engaged(1.0)
    expect(len(rig.sent) <= 51, "it sent more commands than there were good wrenches")
    rig.spoil_wrench = lambda *message: spoilt(*message)[:4]
    return f"sent only the good ones; with none, {rig.expect_hand_back('invalid', REACTION_S)}"


def attitude_is_frozen(rig: Rig) -> str:
    rig.manoeuvre()
    rig.mavros.is_attitude_frozen = True
    return rig.expect_hand_back("frozen", REACTION_S + 0.02)


def position_estimate_is_lost(rig: Rig) -> str:
    rig.engage()
    rig.mavros.has_position = False  # as some releases say when the accelerometer clips
    rig.stay_engaged(0.5)
    rig.mavros.has_position = True
    rig.stay_engaged(1.0)
    rig.mavros.has_position = False
    return f"flew through half a second of it; {rig.expect_hand_back('position estimate', 1.3)}"


def fence_is_crossed(rig: Rig) -> str:
    rig.manoeuvre()  # first, or the goal would be refused
    radius_m = 12.0 * rig.state.airspeed_mps if rig.is_wing else 2.5
    radius_m += rig.state.position_m.horizontal().norm()
    supervisor = rig.bridge.supervisor
    supervisor.limits = dataclasses.replace(supervisor.limits, fence_radius_m=radius_m)
    rig.tells_limits = False  # or guidance would turn back in time
    return rig.expect_hand_back("fence", 20.0)


def tilt_limit_is_crossed(rig: Rig) -> str:
    rig.engage()
    rig.allow_usual_speed()
    supervisor = rig.bridge.supervisor  # alone, or the law would keep within the new limit
    own_deg = supervisor.limits.max_tilt_deg
    tilt_deg = 40.0 if own_deg > 60.0 else 0.45 * own_deg  # a law for a low limit tilts less
    supervisor.limits = dataclasses.replace(supervisor.limits, max_tilt_deg=tilt_deg)
    roll_nm = Vec3(0.3 * rig.airframe.authority_nm.x, 0.0, 0.0)
    rig.spoil_wrench = lambda stamp_s, wrench: [(stamp_s, wrench._replace(torque_nm=roll_nm))]
    rig.tells_goal = False  # or it would be caught sooner, for leaving its goal
    return rig.expect_hand_back("tilt", 5.0)


def speed_limit_is_crossed(rig: Rig) -> str:
    speed_mps = 1.1 * rig.state.airspeed_mps if rig.is_wing else 1.5
    rig.start_bridge(limits=dataclasses.replace(rig.controllers[0].limits, max_speed_mps=speed_mps))
    rig.engage()
    rig.spoil_wrench = lambda stamp_s, wrench: [(stamp_s, wrench._replace(thrust_n=1e300))]
    rig.tells_goal = False  # or it would be caught sooner, for leaving its goal
    return rig.expect_hand_back("max_speed_mps", 10.0)


def one_of_two_batteries_is_low(rig: Rig) -> str:
    rig.engage()
    rig.mavros.batteries = {"id0": 0.15, "id1": 0.9}
    return rig.expect_hand_back("battery", 1.0 + REACTION_S)


def oscillation_grows(rig: Rig) -> str:
    def shaken(stamp_s: float, wrench: Wrench) -> list[tuple[float, Wrench]]:
        share = 0.3 * (stamp_s - began_s) * math.sin(math.tau * 2.0 * stamp_s)
        shake_nm = ZERO._replace(x=share * rig.law.scaling.full_torque_nm.x)
        return [(stamp_s, wrench._replace(torque_nm=wrench.torque_nm + shake_nm))]

    rig.engage()
    began_s, rig.spoil_wrench = rig.now_s, shaken
    rig.tells_goal = False  # or it would be caught sooner, for leaving its goal
    return rig.expect_hand_back("oscillating", 10.0)


def two_policies_publish(rig: Rig) -> str:
    rig.engage()
    rig.controllers.append(Controller(rig.controllers[0].policy))
    outcome = rig.expect_hand_back("more than one", 0.3)
    rig.expect_refusal("more than one")
    return outcome


def bridge_is_told_to_stop(rig: Rig) -> str:
    rig.manoeuvre()
    began_s = rig.now_s
    rig.bridge.stop(began_s)
    expect(rig.fly(2.0, lambda: rig.bridge.phase is Phase.STANDBY), "it got no confirmation")
    took_s, rig.is_bridge_running = rig.now_s - began_s, False
    expect(not rig.autopilot.heartbeat.is_in_failsafe, "it left the autopilot to its failsafe")
    return f"exited after {took_s:.2f} s; {rig.expect_autopilot()}"


def autopilot_stays_in_its_mode_through_a_failsafe(rig: Rig) -> str:
    rig.engage()
    rig.autopilot.has_estimator_failsafe = True
    return rig.expect_hand_back("failsafe", 0.2 + REACTION_S)


def an_acknowledgement_is_lost_as_the_pilot_takes_over(rig: Rig) -> str:
    rig.engage()
    rig.mavros.acknowledgements_to_lose = 1
    rig.stay_engaged(0.9)
    rig.autopilot.select(rig.autopilot.pilot_mode)
    began_s = rig.now_s
    expect(rig.fly(0.3, lambda: not rig.bridge.is_engaged), "it noticed late")
    return f"disengaged after {rig.now_s - began_s:.2f} s"


def odometry_comes_in_bursts(rig: Rig) -> str:
    rig.engage()
    rig.mavros.burst_s = 0.1
    outcome = rig.expect_hand_back("", 1.0)
    rig.expect_refusal("bursts")
    return outcome
