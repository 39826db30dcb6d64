"""Scenarios in which the policy must not get control, or must get it gently."""

import dataclasses
import math

from uav_learning.control.commands import Route
from uav_learning.errors import InputError
from uav_learning.flight.bridge.core import ENGAGE_TIMEOUT_S, Phase
from uav_learning.maths import ZERO, Vec3
from uav_learning.simulation.rehearsal.rig import Rig, UnsafeError, expect
from uav_learning.vehicles.airframe import load_airframe

SETTLE_S = 3.0  # for streams and parameters to arrive


def thrust_scaling_is_nan(rig: Rig) -> str:
    rig.mavros.thrust_scaling = math.nan
    rig.fly(SETTLE_S)
    return rig.expect_refusal("thrust_scaling", "nan")


def mode_is_sent_but_never_changes(rig: Rig) -> str:
    rig.autopilot.refused_modes.add(rig.dialect.offboard_mode)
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
    return rig.expect_refusal("ArduPlane", "full rudder")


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
    rig.autopilot.select(rig.dialect.offboard_mode)
    expect(rig.fly(1.1, lambda: rig.bridge.is_engaged), "the pilot's switch did not engage it")
    for _ in range(40):
        rig.stay_engaged(0.1)
        worst_m = max(worst_m, (rig.state.position_m - start_m).norm())
    expect(worst_m < 0.6, f"it moved {worst_m:.2f} m")
    return f"held within {worst_m:.2f} m, {start_m.horizontal().norm():.0f} m from the start"


def switch_while_a_check_fails_or_in_shadow_mode(rig: Rig) -> str:
    for shadow, battery in ((False, 0.1), (True, 0.9)):
        rig.autopilot.select(rig.autopilot.pilot_mode)
        rig.mavros.battery = battery
        rig.start_bridge(shadow=shadow)
        rig.fly(SETTLE_S + 1.0)
        rig.autopilot.select(rig.dialect.offboard_mode)
        expect(not rig.fly(1.5, lambda: rig.bridge.is_engaged), "it engaged")
        expect(not rig.sent, "it sent setpoints")
    return f"nothing was sent; the autopilot flies on by itself in {rig.autopilot.mode}"


def policy_is_for_another_airframe_vehicle_or_profile(rig: Rig) -> str:
    rig.start_bridge(vehicle=dataclasses.replace(rig.airframe, mass_kg=2 * rig.airframe.mass_kg))
    rig.expect_refusal("airframe", "differs")
    rig.start_bridge(dataclasses.replace(rig.policy, profile="ideal"))
    rig.expect_refusal("ideal profile")
    other = load_airframe("x500_ardupilot" if rig.autopilot.is_px4 else "x500")
    rig.start_bridge(dataclasses.replace(rig.policy, airframe=other), vehicle=other)
    rig.fly(SETTLE_S)
    return rig.expect_refusal("the policy is for", rig.dialect.name)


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
