"""Scenarios in which a process dies, or a multirotor must stop without its usual hold."""

from uav_learning.maths import Vec3
from uav_learning.simulation.rehearsal.rig import Rig, expect
from uav_learning.vehicles.rigid_body import State

WIND_MPS = 5.0
HOLD_M = 5.0
NORTH = Vec3(0.0, 1.0, 0.0)
INDOOR_MPS, INDOOR_M = 2.4, 1.5


def bridge_is_killed_in_wind(rig: Rig) -> str:
    _roll_in_wind(rig)
    rig.is_bridge_running = False
    return rig.expect_stop(HOLD_M)


def policy_is_killed_in_wind(rig: Rig) -> str:
    _roll_in_wind(rig)
    rig.controllers.clear()
    return rig.expect_stop(HOLD_M)


def companion_computer_dies_in_wind(rig: Rig) -> str:
    _roll_in_wind(rig)
    rig.is_bridge_running = rig.is_guard_running = rig.mavros.is_running = False
    return rig.expect_stop(HOLD_M)


def guard_is_killed(rig: Rig) -> str:
    rig.engage()
    rig.is_guard_running = False
    outcome = rig.expect_hand_back("guard", 3.0)
    rig.expect_refusal("guard")
    return outcome


def hand_back_at_speed_with_no_global_position(rig: Rig) -> str:
    return _stop_indoors(rig, "POSCTL")


def hand_back_with_no_global_position_and_no_transmitter(rig: Rig) -> str:
    rig.autopilot.has_transmitter = False
    return _stop_indoors(rig, "AUTO.LAND")


def _roll_in_wind(rig: Rig) -> None:
    rig.blow(WIND_MPS * 0.9)  # with its gusts, as much as the policy passed for
    rig.fly(3.0)
    rig.manoeuvre()


def _stop_indoors(rig: Rig, mode: str) -> str:
    rig.autopilot.has_global_position = False
    rig.blow(0.0)
    rig.engage()
    rig.allow_usual_speed()
    began_s = rig.now_s

    def shifted(state: State) -> State:
        """Makes any policy cruise, while its own goal stays where it was."""
        since_s = rig.now_s - began_s
        speed_mps = min(since_s, 1.0) * INDOOR_MPS
        gone_m = speed_mps * (since_s - min(since_s, 1.0) / 2.0)
        return state._replace(
            position_m=state.position_m - NORTH * gone_m,
            velocity_mps=state.velocity_mps - NORTH * speed_mps,
        )

    rig.spoil_policys_state, rig.tells_goal = shifted, False
    rig.stay_engaged(4.0)
    speed_mps = rig.state.velocity_mps.norm()
    rig.bridge.disengage(rig.now_s, "asked")
    outcome = rig.expect_stop(INDOOR_M)
    expect(rig.autopilot.mode == mode, outcome)
    return f"from {speed_mps:.1f} m/s, {outcome}"
