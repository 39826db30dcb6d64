"""The bridge's decisions that the rehearsal's scenarios leave out."""

import dataclasses
import itertools
import math
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from uav_learning import InputError, load_airframe, load_policy
from uav_learning.autopilots.checks import parameter_problems
from uav_learning.autopilots.dump import read_dump
from uav_learning.autopilots.rate_loop import RateSetpoint
from uav_learning.control.capability import wind_share
from uav_learning.control.commands import Route, Trajectory
from uav_learning.control.laws import usual_law
from uav_learning.control.limits import load_limits
from uav_learning.flight.bridge.core import Phase
from uav_learning.flight.bridge.guard import Guard, Pulse
from uav_learning.flight.bridge.hand_back import Modes
from uav_learning.flight.bridge.hover import HoverMeter
from uav_learning.flight.bridge.mavros import AttitudeSetpoint, Heartbeat
from uav_learning.flight.bridge.options import Options
from uav_learning.flight.bridge.policy_checks import policy_problems
from uav_learning.flight.controller import Controller
from uav_learning.flight.policy import shipped_policy
from uav_learning.maths import UP, Quaternion, Vec3
from uav_learning.simulation.rehearsal.parameters import stock_parameters
from uav_learning.simulation.rehearsal.rig import Rig
from uav_learning.simulation.rehearsal.scenarios import rehearsed_airframe
from uav_learning.vehicles.airframe import airframe_from
from uav_learning.vehicles.rigid_body import State

HOVER = load_policy(shipped_policy("hover"))


@pytest.fixture(params=["px4", "ardupilot"])
def rig(request):
    return Rig(HOVER, rehearsed_airframe(HOVER, request.param))


@pytest.mark.parametrize("thrust_scale", [0.82, 1.18])
def test_the_hand_over_takes_its_hover_thrust_from_the_autopilot(rig, thrust_scale):
    rig.simulator.alter(thrust_scale=thrust_scale)
    rig.fly(7.0)
    height_m = rig.state.position_m.z
    rig.engage()
    assert rig.bridge.policy.thrust_ratio == pytest.approx(1 / thrust_scale, rel=0.03)
    assert not rig.fly(3.0, lambda: abs(rig.state.position_m.z - height_m) > 0.1)


def test_a_biased_satellite_velocity_does_not_move_the_hover():
    errors_m = {}
    for gps in (False, True):
        calm = HOVER.airframe.envelope.with_noise(0.1)
        frame = dataclasses.replace(HOVER.airframe, gps=gps, envelope=calm)
        policy = dataclasses.replace(HOVER, constants=usual_law(frame).constants)
        rig = Rig(policy.with_verdict(HOVER.verdict), frame)
        rig.engage()
        rig.spoil_odometry = lambda state, *rest: [
            (state._replace(velocity_mps=state.velocity_mps + Vec3(0.0, 0.5, 0.0)), *rest)
        ]
        rig.stay_engaged(3.0)
        errors_m[gps] = abs(rig.state.position_m.y - rig.controllers[0].goal.position_m.y)
    assert errors_m[True] < errors_m[False] / 2


def test_only_wrenches_computed_since_engaging_are_sent(rig):
    rig.spoil_wrench = lambda stamp_s, wrench: [(stamp_s - 0.05, wrench)]
    rig.mavros.round_trip_s = 0.005
    rig.await_ready()
    rig.bridge.engage(rig.now_s)
    rig.fly(2.0, lambda: rig.bridge.is_engaged)
    engaged_s = rig.now_s
    rig.stay_engaged(0.2)
    first_s = min(time_s for time_s, each in rig.sent if isinstance(each, RateSetpoint))
    assert first_s > engaged_s + 0.05


@pytest.mark.parametrize("silenced", ["policy", "state"])
def test_silence_ends_the_last_rates_within_150_ms_even_if_the_mode_request_is_lost(rig, silenced):
    rig.manoeuvre()
    rig.mavros.mode_requests_to_lose = 1
    setattr(rig, "spoil_wrench" if silenced == "policy" else "spoil_odometry", lambda *_: [])
    assert rig.fly(0.15, lambda: not rig.bridge.is_engaged)
    first = rig.sent[-1][1]
    if not rig.autopilot.is_px4:
        assert first.attitude.tilt_rad() < 1e-6
    elif silenced == "policy":  # the roll was to the north, which is negative
        assert first.rates_radps.x > 0.5
    else:
        assert first.rates_radps == (0.0, 0.0, 0.0)
        rig.fly(0.08)
        assert isinstance(rig.sent[-1][1], AttitudeSetpoint)


def test_the_guard_asks_until_it_is_answered_and_never_overrules_a_pilot():
    asked = []
    guard = Guard(SimpleNamespace(request_mode=asked.append), lambda _: None)

    def wait(start_s, mode):
        guard.on_heartbeat(start_s, Heartbeat(mode, True))
        for tick in range(25):
            guard.tick(start_s + 0.02 * tick)

    guard.on_pulse(Pulse(0.12))
    wait(0.0, "GUIDED")  # a ground station's, while the bridge stood by
    assert not asked
    guard.on_pulse(Pulse.from_text(Pulse(0.12, Modes("GUIDED", ("BRAKE",), "LAND")).to_text()))
    wait(1.0, "GUIDED")
    wait(2.0, "GUIDED")
    wait(3.0, "LOITER")
    wait(4.0, "GUIDED")
    assert asked == ["BRAKE", "BRAKE"]
    assert [Pulse.from_text(text) for text in ("", "1", '[1, ["A", [], "B"], null]')] == [None] * 3


@pytest.mark.parametrize("victim", ["policy", "bridge"])
def test_arducopter_has_the_hovers_throttle_before_it_is_asked_to_hold(victim):
    """Its hold starts from the last throttle, and a policy's may be half of the hover's."""
    rig = Rig(HOVER, rehearsed_airframe(HOVER, "ardupilot"))
    rig.manoeuvre()
    assert Pulse.from_text(rig.bridge.pulse.to_text()) == rig.bridge.pulse
    if victim == "policy":
        rig.controllers.clear()
    rig.is_bridge_running = victim != "bridge"
    assert rig.fly(0.3, lambda: rig.autopilot.mode == "BRAKE")
    for _, setpoint in rig.sent[-4:]:
        assert isinstance(setpoint, AttitudeSetpoint)
        assert setpoint.throttle == pytest.approx(rig.airframe.hover_throttle, rel=0.03)


def test_without_its_guard_or_failsafe_arducopter_would_drift_away():
    rig = Rig(HOVER, rehearsed_airframe(HOVER, "ardupilot"))
    rig.manoeuvre()
    rig.is_bridge_running = rig.is_guard_running = False
    rig.fly(3.0)
    assert rig.autopilot.mode == "GUIDED"
    assert rig.state.velocity_mps.norm() > 1.0


def test_a_mavros_whose_heartbeats_arducopter_would_ignore_is_refused():
    rig = Rig(HOVER, rehearsed_airframe(HOVER, "ardupilot"))
    rig.mavros.settings["system_id"] = 255.0
    rig.fly(3.0)
    assert "system_id" in rig.expect_refusal("system_id")
    assert rig.mavros.settings["heartbeat_rate"] == 10.0


@pytest.mark.parametrize(("autopilot", "dump"), [("px4", "px4"), ("ardupilot", "arducopter")])
def test_the_stand_in_has_the_real_firmwares_parameters(autopilot, dump):
    real = read_dump(Path(__file__).parent / f"data/rate_responses/{dump}_stock.param")
    stock = stock_parameters(autopilot)
    assert stock == pytest.approx({name: real[name] for name in stock})


def test_quadratic_drag_counts_in_the_wind_that_is_asked_for_and_measured():
    frame = dataclasses.replace(HOVER.airframe, drag_per_s=0.1, quadratic_drag_per_m=0.15)
    assert wind_share(frame) < wind_share(dataclasses.replace(frame, quadratic_drag_per_m=0.0))
    lean_rad = math.atan(frame.drag_mps2(Vec3(4.0, 0.0, 0.0), UP).x / 9.81)
    hover = HoverMeter(frame)
    for time_s in np.arange(0.0, 2.0, 0.1):
        hover.add(time_s, 0.5, State(UP, attitude=Quaternion.from_euler(0.0, lean_rad, 0.0)))
    assert hover.wind_mps(2.0) == pytest.approx(4.0, rel=0.01)


def test_no_stream_is_asked_for_while_control_may_change_hands(rig):
    """In MAVROS, an open request for one holds up a change of mode for a second."""
    rig.engage()
    asked = []
    rig.mavros.request_stream = lambda *_: asked.append(rig.bridge.phase)
    rig.mavros.most_hz = 4.0
    rig.fly(4.0)
    assert set(asked) == {Phase.STANDBY}


def test_a_parameter_that_mavros_fetches_late_is_still_checked():
    """Older releases lack this one, so its absence alone raises no doubt."""
    rig = Rig(HOVER, rehearsed_airframe(HOVER, "ardupilot"))
    del rig.autopilot.parameters["ATC_THR_G_BOOST"]
    rig.fly(5.0)
    assert not rig.bridge.problems(rig.now_s)
    rig.autopilot.parameters["ATC_THR_G_BOOST"] = 0.5
    rig.fly(1.1)
    assert "ATC_THR_G_BOOST is 0.5" in rig.expect_refusal("ATC_THR_G_BOOST")


def test_when_no_mode_is_granted_it_falls_silent_and_keeps_asking(rig):
    rig.engage()
    rig.mavros.mode_requests_to_lose = 1000
    rig.bridge.disengage(began_s := rig.now_s, "asked")
    rig.fly(5.0)
    assert rig.sent[-1][0] < began_s + 3.1
    if rig.autopilot.is_px4:
        assert rig.autopilot.heartbeat == Heartbeat("AUTO.LOITER", True, is_in_failsafe=True)
    else:
        rig.mavros.mode_requests_to_lose = 0
        assert rig.fly(1.0, lambda: rig.autopilot.mode in ("BRAKE", "LAND"))


def test_a_bridge_that_stalled_does_not_pull_px4_out_of_its_failsafe():
    rig = Rig(HOVER)
    rig.manoeuvre()
    rig.is_bridge_running = rig.is_guard_running = False
    rig.fly(0.6)
    rig.sent.clear()
    rig.is_bridge_running = True
    assert not rig.fly(4.0, lambda: rig.autopilot.mode == "OFFBOARD")
    assert all(not isinstance(each, RateSetpoint | AttitudeSetpoint) for _, each in rig.sent)


def test_a_request_that_is_granted_after_it_was_withdrawn_is_handed_back(rig):
    rig.await_ready()
    rig.bridge.engage(rig.now_s)
    rig.bridge.disengage(rig.now_s, "changed my mind")
    assert not rig.fly(4.0, lambda: rig.bridge.is_engaged)
    assert rig.autopilot.mode == rig.firmware.hold_mode


def test_a_mode_that_a_failsafe_restores_does_not_engage(rig):
    rig.await_ready()
    rig.bridge.on_heartbeat(rig.now_s, Heartbeat("AVOID_ADSB", True, is_in_failsafe=True))
    rig.bridge.on_heartbeat(rig.now_s, Heartbeat(rig.firmware.offboard_mode, True))
    assert not rig.bridge.is_engaged


def test_the_pilot_may_engage_again_after_a_hand_back(rig):
    rig.engage()
    rig.bridge.disengage(rig.now_s, "asked")
    rig.fly(1.0, lambda: rig.bridge.phase is Phase.STANDBY)
    rig.engage()
    assert rig.autopilot.mode == rig.firmware.offboard_mode


def test_the_floor_rises_with_ground_that_the_estimate_puts_high(rig):
    rig.fly(2.0)
    rig.bridge.heard.on_landed_state(rig.now_s, is_on_ground=True, is_airborne=False)
    rig.fly(1.0)
    assert "too low" in rig.expect_refusal("climb past 6.")


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda rig: setattr(rig.mavros, "round_trip_s", 0.08), "the latency is 80 ms"),
        (lambda rig: setattr(rig.mavros, "most_hz", 20.0), "position stream"),
        (lambda rig: setattr(rig.mavros, "is_running", False), "not connected"),
        (lambda rig: setattr(rig, "digest", "other"), "another policy"),
        (lambda rig: rig.bridge.stop(rig.now_s), "stopping"),
    ],
)
def test_refusals_name_their_cause(rig, spoil, words):
    spoil(rig)
    rig.fly(3.0)
    assert words in rig.expect_refusal(words)


@pytest.mark.parametrize(
    ("airframe", "changes", "words"),
    [
        ("x500", {"COM_OF_LOSS_T": 1.0}, "COM_OF_LOSS_T is 1: set it to 0.2"),
        ("x500", {"COM_OF_LOSS_T": 0.1}, "COM_OF_LOSS_T is 0.1: set it to 0.2"),
        ("x500", {"COM_OBL_RC_ACT": 0}, "COM_OBL_RC_ACT is 0: set it to 5"),
        ("x500", {"COM_OBL_RC_ACT": 7}, "COM_OBL_RC_ACT is 7"),
        ("x500", {"COM_RC_OVERRIDE": 1}, "COM_RC_OVERRIDE is 1: set it to 3"),
        ("x500", {"MAN_OVERRIDE_SPD": -1}, "MAN_OVERRIDE_SPD is -1"),
        ("x500", {"MC_YAWRATE_P": 0.4}, "MC_YAWRATE_P is 0.4: set it to 0.2"),
        ("x500", {"MC_ROLLRATE_K": 2.0}, "MC_ROLLRATE_P is 0.14: set it to 0.07"),
        ("x500", {"THR_MDL_FAC": 0.5}, "THR_MDL_FAC"),
        ("x500", {"MAV_TYPE": 1}, "this is a PX4 fixed wing"),
        ("x500", {"MAV_TYPE": 22}, "MAV_TYPE 22"),
        ("x500_ardupilot", {"GUID_TIMEOUT": 3}, "GUID_TIMEOUT is 3"),
        ("x500_ardupilot", {"PSC_JERK_XY": 5}, "PSC_JERK_XY is 5: set it to 20"),
        ("x500_ardupilot", {"PSC_D_JERK": 5}, "PSC_D_JERK is 5: set it to 20"),
        ("x500_ardupilot", {"GUID_OPTIONS": 3}, "GUID_OPTIONS is 3: set it to 11"),
        ("x500_ardupilot", {"ATC_ANGLE_BOOST": 0}, "ATC_ANGLE_BOOST"),
        ("x500_ardupilot", {"GUID_OPTIONS": math.nan}, "GUID_OPTIONS is unreadable"),
        ("aerosonde", {"FW_ACRO_YAW_EN": 0}, "FW_ACRO_YAW_EN"),
        ("aerosonde", {"FW_AIRSPD_TRIM": 15}, "FW_AIRSPD_TRIM"),
    ],
)
def test_an_unsafe_parameter_is_named_with_its_remedy(airframe, changes, words):
    frame = load_airframe(airframe)
    values = {rule.name: float(np.float32(rule.suggested)) for rule in frame.parameter_rules({})}
    assert parameter_problems(frame, values) == []
    assert words in parameter_problems(frame, values | changes)[0]


def problems_of(policy, **allowed):
    options = Options(policy.airframe, load_limits(policy.airframe), **allowed)
    return "; ".join(policy_problems(policy, options))


def test_no_firmware_needs_an_opt_in():
    assert not problems_of(HOVER)
    assert not problems_of(Rig(HOVER, rehearsed_airframe(HOVER, "ardupilot")).policy)
    wing = load_policy(shipped_policy("fw-waypoint"))
    assert not problems_of(wing)


def test_an_unknown_rate_loop_is_refused():
    keys = {"autopilot": "px4", "mass_kg": 1.5, "arm_length_m": 0.2, "hover_throttle": 0.5}
    guessed = dataclasses.replace(HOVER, airframe=airframe_from(keys)).with_verdict(HOVER.verdict)
    assert "rate loop is unknown" in problems_of(guessed)
    assert not problems_of(guessed, allow_unmeasured=True)


def test_a_policy_that_did_not_pass_is_refused():
    failed = HOVER.with_verdict(dataclasses.replace(HOVER.verdict, reasons=("it crashed 9 times",)))
    assert "crashed 9 times" in problems_of(failed)


def test_the_example_limits_file_holds_the_defaults():
    example = Path(__file__).parents[1] / "config" / "limits.yaml"
    assert load_limits(load_airframe("aerosonde"), example) == load_limits(HOVER.airframe)


def line(seconds, *points_m):
    return Trajectory(np.linspace(0.0, seconds, len(points_m)), np.array(points_m, float))


def circle(radius_m, radps):
    angles_rad = radps * (times_s := np.linspace(0.0, 10.0, 201))
    around_m = radius_m * np.cos(angles_rad) - radius_m, radius_m * np.sin(angles_rad)
    return Trajectory(times_s, np.column_stack([*around_m, np.full(201, 3.0)]))


@pytest.mark.parametrize(
    ("command", "words"),
    [
        (line(60.0, (0, 0, 3), (40, 0, 3)), "wall"),
        (line(10.0, (0, 0, 3), (0, 0, 0)), "floor"),
        (line(30.0, (0, 0, 3), (0, 0, 25)), "ceiling"),
        (circle(8.0, 1.0), "m/s"),
        (circle(1.0, 5.0), "tilt"),
        (Route((Vec3(0.0, 0.0, 3.0), Vec3(0.0, 0.0, 0.0), Vec3(0.0, 0.0, 3.0))), "floor"),
    ],
)
def test_a_command_that_would_break_a_limit_is_refused(command, words):
    controller, state = Controller(HOVER), State(Vec3(0.0, 0.0, 3.0))
    controller.update(0.0, state)
    with pytest.raises(InputError, match=words):
        controller.command(command)
    controller.update(1.0, state)
    assert controller.goal.position_m == state.position_m
    with pytest.raises(InputError, match=words):
        Controller(HOVER, command)


def test_a_mission_is_joined_from_under_the_floor_by_climbing_smoothly():
    controller, goals_m = Controller(HOVER, circle(1.0, 1.0)), [Vec3(0.0, 0.0, 0.2)]
    for step in range(250):
        controller.update(0.02 * step, State(goals_m[-1]))
        goals_m.append(controller.goal.position_m)
    assert max((b - a).norm() for a, b in itertools.pairwise(goals_m)) < 0.1
    assert min(goal_m.z for goal_m in goals_m) > 0.2 - 1e-6
    assert goals_m[-1].z > controller.limits.floor_m


@pytest.mark.parametrize(
    ("text", "words"),
    [("ceiling: 3", "ceiling_m"), ("max_tilt_deg: 0.8", "degrees"), ("floor_m: 50", "ceiling_m")],
)
def test_a_limits_file_changes_only_what_it_names_and_is_checked(tmp_path, text, words):
    (path := tmp_path / "limits.yaml").write_text("fence_radius_m: 900")
    wing = load_airframe("aerosonde")
    assert load_limits(wing, path) == dataclasses.replace(load_limits(wing), fence_radius_m=900)
    path.write_text(text)
    with pytest.raises(InputError, match=f"limits.yaml.*{words}"):
        load_limits(HOVER.airframe, path)
