"""Scenarios in which a multirotor, within its limits, does not fly as it did in its tests."""

import math

from uav_learning.maths import Quaternion, Vec3
from uav_learning.simulation.rehearsal.rig import Rig, expect
from uav_learning.vehicles.rigid_body import State

WORDS = "does not fly as it did"


def heading_estimate_is_30_degrees_wrong(rig: Rig) -> str:
    rig.autopilot.estimate_turn = Quaternion.from_euler(0.0, 0.0, math.radians(30.0))
    rig.engage()
    worst_deg, end_s = 0.0, rig.now_s + 24.0
    while rig.now_s < end_s and rig.autopilot.mode == rig.firmware.offboard_mode:
        rig.step()
        worst_deg = max(worst_deg, math.degrees(rig.state.attitude.tilt_rad()))
    expect(worst_deg < 45.0, f"it tilted {worst_deg:.0f}°")
    ending = "flew on" if rig.bridge.is_engaged else "handed back"
    return f"{ending}, and tilted {worst_deg:.0f}° at most"


def vehicle_swings_slowly_in_yaw(rig: Rig) -> str:
    rig.engage()
    began_s = rig.now_s

    def swung(state: State) -> State:
        since_s = rig.now_s - began_s
        turn_rad = 0.2 * since_s * math.sin(3.0 * since_s)
        return state._replace(attitude=Quaternion.from_euler(0.0, 0.0, turn_rad) @ state.attitude)

    rig.spoil_policys_state = swung
    return rig.expect_hand_back(WORDS, 15.0)


def error_keeps_growing(rig: Rig) -> str:
    rig.engage()
    began_s, start_m = rig.now_s, rig.state.position_m
    rig.spoil_policys_state = lambda state: state._replace(
        position_m=state.position_m + Vec3(0.3 * (rig.now_s - began_s), 0.0, 0.0)
    )
    rig.fly(30.0, lambda: not rig.bridge.is_engaged)
    off_m = (rig.state.position_m - start_m).norm()
    return f"{off_m:.1f} m off, {rig.expect_hand_back(WORDS, 0.0)}"
