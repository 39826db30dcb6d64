"""Scenarios in which the policy must not get control, or must get it gently."""

import dataclasses

from uav_learning.control.commands import Route
from uav_learning.errors import InputError
from uav_learning.flight.bridge.core import ENGAGE_TIMEOUT_S, Phase
from uav_learning.maths import UP, ZERO, Vec3
from uav_learning.simulation.rehearsal.parameters import stock_parameters
from uav_learning.simulation.rehearsal.rig import Rig, UnsafeError, expect
from uav_learning.vehicles.airframe import load_airframe

SETTLE_S = 3.0  # for streams and parameters to arrive


def mavros_has_dropped_its_settings_or_scales_thrust(rig: Rig) -> str:
    rig.await_ready()  # the stand-in starts with none
    rig.mavros.settings["thrust_scaling"] = 0.5
    rig.fly(SETTLE_S)
    return f"set what was unset; {rig.expect_refusal('thrust_scaling', '0.5')}"


def mode_is_sent_but_never_changes(rig: Rig) -> str:
    rig.autopilot.refused_modes.add(rig.firmware.offboard_mode)
    rig.await_ready()
    rig.bridge.engage(rig.now_s)
    expect(not rig.fly(ENGAGE_TIMEOUT_S + 0.5, lambda: rig.bridge.is_engaged), "it engaged")
    expect(rig.bridge.phase is Phase.STANDBY, "it is still waiting")
    expect("refused" in rig.bridge.last_fault, "it did not report the refusal")
    return rig.bridge.last_fault


def guid_options_lacks_thrust_or_is_unreadable(rig: Rig) -> str:
    del rig.autopilot.parameters["GUID_OPTIONS"]
    rig.fly(SETTLE_S)
    rig.expect_refusal("GUID_OPTIONS", "unreadable")
    rig.autopilot.parameters["GUID_OPTIONS"] = 4.0
    rig.fly(1.1)
    return rig.expect_refusal("GUID_OPTIONS is 4", "climb rate")


def vehicle_is_an_arduplane(rig: Rig) -> str:
    rig.autopilot.parameters = {"RLL2SRV_TCONST": 0.5}
    rig.fly(SETTLE_S)
    return rig.expect_refusal("this is ArduPlane")


def engage_too_fast_too_low_on_the_ground_or_disarmed(rig: Rig) -> str:
    autopilot = rig.autopilot
    autopilot.stick_velocity_mps = Vec3(2.0, 0.0, 0.0)
    rig.fly(SETTLE_S)
    rig.expect_refusal("too fast")
    autopilot.stick_velocity_mps = Vec3(0.0, 0.0, -0.8)
    rig.fly(10.0, until=lambda: rig.state.position_m.z < 1.3)
    rig.expect_refusal("too low")
    rig.fly(10.0, until=lambda: not rig.bridge.heard.is_airborne)
    rig.expect_refusal("on the ground")
    rig.fly(10.0, until=lambda: not rig.bridge.heard.heartbeat.is_armed)
    rig.expect_refusal("disarmed")
    return "refused each time, with that reason"


def engage_after_a_minute_of_manual_flight(rig: Rig) -> str:
    rig.autopilot.stick_velocity_mps = Vec3(0.0, 10.0 / 57.0, 0.0)
    rig.fly(57.0)
    rig.autopilot.stick_velocity_mps = ZERO
    rig.fly(3.0)
    start_m, worst_m = rig.state.position_m, 0.0
    if rig.autopilot.is_px4:
        rig.autopilot.select(rig.firmware.offboard_mode)
    else:
        rig.bridge.engage(rig.now_s)
    expect(rig.fly(1.1, lambda: rig.bridge.is_engaged), "it did not engage")
    for _ in range(40):
        rig.stay_engaged(0.1)
        worst_m = max(worst_m, (rig.state.position_m - start_m).norm())
    expect(worst_m < 0.6, f"it moved {worst_m:.2f} m")
    return f"held within {worst_m:.2f} m, {start_m.horizontal().norm():.0f} m from the start"


def switch_while_a_check_fails_or_in_shadow_mode(rig: Rig) -> str:
    for shadow, battery in ((False, 0.1), (True, 0.9)):
        rig.autopilot.select(rig.autopilot.pilot_mode)
        rig.mavros.batteries = {"id0": battery}
        rig.start_bridge(shadow=shadow)
        rig.fly(SETTLE_S + 1.0)
        rig.autopilot.select(rig.firmware.offboard_mode)
        expect(not rig.fly(1.5, lambda: rig.bridge.is_engaged), "it engaged")
        expect(not rig.sent, "it sent setpoints")
    return f"nothing was sent; the autopilot flies on by itself in {rig.autopilot.mode}"


def policy_is_for_another_airframe_vehicle_or_profile(rig: Rig) -> str:
    rig.start_bridge(vehicle=dataclasses.replace(rig.airframe, mass_kg=2 * rig.airframe.mass_kg))
    rig.expect_refusal("airframe", "differs")
    rig.start_bridge(dataclasses.replace(rig.policy, profile="ideal"))
    rig.expect_refusal("ideal profile")
    other = load_airframe("x500_ardupilot" if rig.autopilot.is_px4 else "x500")
    rig.start_bridge(dataclasses.replace(rig.policy, airframe=other, constants=None), vehicle=other)
    rig.fly(SETTLE_S)
    return rig.expect_refusal("the policy is for", rig.firmware.name)


def goal_is_far_underground_or_outside_the_fence(rig: Rig) -> str:
    rig.engage()
    controller, here_m = rig.controllers[0], rig.state.position_m
    wall_m = controller.limits.fence_radius_m
    for point_m in (
        here_m._replace(z=-5.0),
        here_m._replace(y=wall_m + 1.0),
        here_m._replace(x=wall_m + 500.0),
    ):
        try:
            controller.command(Route((point_m,)))
        except InputError as error:
            reason = str(error)
        else:
            raise UnsafeError(f"it accepted {point_m}")
    rig.stay_engaged(1.0)
    return f"refused each, and flew on: {reason}"


def autopilot_has_its_stock_parameters(rig: Rig) -> str:
    stock = stock_parameters(rig.airframe.autopilot)
    names = ["COM_OF_LOSS_T", "COM_OBL_RC_ACT", "COM_RC_OVERRIDE"]
    if not rig.autopilot.is_px4:
        names = ["GUID_OPTIONS", "GUID_TIMEOUT", "MAV_GCS_SYSID", "FS_GCS_ENABLE", "FS_GCS_TIMEOUT"]
    rig.autopilot.parameters |= {name: stock[name] for name in names}
    rig.fly(SETTLE_S)
    for name in names:
        rig.expect_refusal(name, "set it to")
    return f"refused, naming {', '.join(names)}"


def ground_station_selects_guided(rig: Rig) -> str:
    rig.await_ready()
    rig.autopilot.select(rig.firmware.offboard_mode)
    expect(not rig.fly(SETTLE_S, lambda: rig.bridge.is_engaged), "it engaged")
    expect(not rig.sent and rig.autopilot.mode == rig.firmware.offboard_mode, "it interfered")
    rig.engage()
    return "left it to the ground station, until engage was called"


def policy_for_motion_capture_meets_gps(rig: Rig) -> str:
    stock = stock_parameters(rig.airframe.autopilot)
    rig.autopilot.parameters |= {k: v for k, v in stock.items() if k.startswith("EK")}
    if rig.airframe.gps:
        rig.engage()
        return "engaged, as this policy is for GPS"
    rig.fly(SETTLE_S)
    return rig.expect_refusal("motion capture", "gps: true")


def wrenches_come_with_no_digest(rig: Rig) -> str:
    rig.await_ready()
    rig.digest = ""
    rig.fly(SETTLE_S)
    return rig.expect_refusal("which policy")


def autopilot_reports_zero_thrust(rig: Rig) -> str:
    rig.mavros.is_thrust_unreported = True
    rig.fly(SETTLE_S)
    expect(not any("mass_kg" in each for each in rig.bridge.problems(rig.now_s)), "it blamed mass")
    return rig.expect_refusal("zero thrust")


def estimate_puts_the_ground_above_the_goal(rig: Rig) -> str:
    height_m = rig.state.position_m.z
    rig.autopilot.estimate_offset_m = UP * (8.0 - height_m)
    rig.fly(2.0)
    rig.bridge.heard.on_landed_state(rig.now_s, is_on_ground=True, is_airborne=False)
    rig.autopilot.estimate_offset_m = UP * 8.0  # as if it had taken off from there
    rig.engage()
    try:
        rig.controllers[0].command(Route((UP * (5.0 - rig.law.landing_gate_m),)))
    except InputError as error:
        return f"refused the goal: {error}"
    raise UnsafeError("it accepted a goal 3 m under the ground")
