import dataclasses
import functools
import json
import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from uav_learning import load_policy
from uav_learning.autopilots.rate_loop import RateSetpoint
from uav_learning.control.limits import Limits
from uav_learning.flight.bridge.core import ENGAGE_TIMEOUT_S, Phase
from uav_learning.flight.bridge.mavros import PositionSetpoint
from uav_learning.flight.controller import Controller
from uav_learning.flight.policy import shipped_policy
from uav_learning.maths import Quaternion, Vec3
from uav_learning.simulation.rehearsal import deaths, faults, refusals, scenarios
from uav_learning.simulation.rehearsal.rig import Rig
from uav_learning.vehicles.rigid_body import Wrench

VEHICLES = [("hover", "px4"), ("landing", "ardupilot"), ("fw-cruise", "px4")]


@functools.cache
def vehicle(task, autopilot):
    policy = load_policy(shipped_policy(task))
    return policy, scenarios.rehearsed_airframe(policy, autopilot)


def scenarios_of(task, autopilot):
    frame = load_policy(shipped_policy(task)).airframe
    return scenarios.scenarios_for(dataclasses.replace(frame, autopilot=autopilot))


@pytest.mark.parametrize(
    ("task", "autopilot", "scenario"),
    [(*each, one) for each in VEHICLES for one in scenarios_of(*each)],
)
def test_every_scenario_ends_safely(task, autopilot, scenario):
    outcome = scenarios.rehearse(*vehicle(task, autopilot), scenario)
    assert outcome.safe, outcome.outcome


@pytest.mark.parametrize(
    "scenario", [faults.tilt_limit_is_crossed, deaths.hand_back_at_speed_with_no_global_position]
)
def test_a_policy_for_a_small_room_is_rehearsed_too(scenario):
    policy, frame = vehicle("hover", "px4")
    room = Limits(fence_radius_m=2.0, ceiling_m=3.0, max_speed_mps=2.0, max_tilt_deg=30.0)
    policy = policy.under(room).with_verdict(policy.verdict)
    outcome = scenarios.rehearse(policy, frame, scenario)
    assert outcome.safe, outcome.outcome


def test_a_zero_action_sinks_when_the_vehicle_is_heavier():
    policy, frame = vehicle("hover", "px4")
    idle = dataclasses.replace(policy, layers=policy.shape.unpack(0 * policy.weights))
    idle = idle.with_verdict(policy.verdict)
    rig = Rig(idle, frame)
    rig.tells_goal = False  # or the bridge would hand back
    rig.engage()
    rig.simulator.alter(thrust_scale=1 / 1.1)
    rig.fly(1.5)
    assert rig.state.velocity_mps.z < -0.8
    assert not scenarios.rehearse(idle, frame, faults.vehicle_is_ten_percent_heavier).safe


def test_rehearse_prints_each_outcome(cli, monkeypatch):
    chosen = (refusals.vehicle_is_an_arduplane, refusals.guid_options_lacks_thrust_or_is_unreadable)
    monkeypatch.setattr(scenarios, "SCENARIOS", {s: scenarios.SCENARIOS[s] for s in chosen})
    status, out, _ = cli("rehearse", shipped_policy("hover"), "--autopilot", "ardupilot", "--json")
    outcomes = json.loads(out)["scenarios"]
    assert status == 0
    assert [each["safe"] for each in outcomes] == [True, True]
    assert "GUID_OPTIONS" in outcomes[1]["outcome"]


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ([shipped_policy("hover", "ideal")], "ideal profile"),
        ([shipped_policy("fw-cruise"), "--autopilot", "ardupilot"], "ArduPlane"),
    ],
)
def test_rehearse_refuses_what_the_bridge_would(cli, arguments, reason):
    status, _, error = cli("rehearse", *arguments)
    assert status == 2
    assert reason in error


def setting(owner, name, values):
    return values.map(lambda value: lambda rig: setattr(getattr(rig, owner), name, value))


def spoiling(name, spoil):
    return st.tuples(st.floats(), st.booleans()).map(
        lambda drawn: (
            lambda rig: setattr(
                rig, name, lambda *m: [spoil(drawn[0], *m), *([m] if drawn[1] else [])]
            )
        )
    )


def heal(rig):
    rig.spoil_odometry = rig.spoil_wrench = lambda *message: [message]
    rig.controllers[:] = rig.controllers[:1] or [Controller(vehicle("hover", "px4")[0])]
    rig.autopilot.refused_modes = set()
    rig.is_bridge_running = rig.is_guard_running = True
    vars(rig.mavros).update(backlog_s=0.0, most_hz=100.0, is_attitude_frozen=False)
    rig.mavros.batteries = {"id0": 0.9}
    if not rig.mavros.is_running:
        rig.mavros.restart()


def ask(rig):
    return not rig.bridge.is_engaged and not rig.bridge.engage(rig.now_s)


def switch(rig):
    before = rig.autopilot.mode
    rig.autopilot.select(rig.firmware.offboard_mode)
    return rig.autopilot.is_px4 and rig.autopilot.mode != before


def refuse(kind):
    return lambda rig: rig.autopilot.refused_modes.add(getattr(rig.firmware, kind))


EVENTS = st.one_of(
    st.sampled_from([heal, ask, switch]),
    st.just(heal),
    st.sampled_from(
        [
            lambda rig: rig.bridge.disengage(rig.now_s, "asked"),
            lambda rig: rig.autopilot.select(rig.autopilot.pilot_mode),
            lambda rig: rig.controllers.clear(),
            lambda rig: rig.controllers.append(Controller(vehicle("hover", "px4")[0])),
            lambda rig: rig.start_bridge(),
            lambda rig: setattr(rig, "is_bridge_running", False),
            lambda rig: setattr(rig, "is_guard_running", False),
            lambda rig: setattr(rig.mavros, "is_running", False),
            lambda rig: setattr(rig.mavros, "is_attitude_frozen", True),
            *map(refuse, ["offboard_mode", "hold_mode", "fallback_mode"]),
        ]
    ),
    setting("mavros", "mode_requests_to_lose", st.integers(1, 12))
    | setting("mavros", "backlog_s", st.floats(0.0, 3.0))
    | setting("mavros", "most_hz", st.sampled_from([0.0, 4.0, 20.0]))
    | setting("mavros", "batteries", st.fixed_dictionaries({"id0": st.floats()})),
    setting("autopilot", "estimate_offset_m", st.builds(Vec3, *[st.floats(-3.0, 3.0)] * 3)),
    spoiling("spoil_wrench", lambda x, stamp_s, _: (stamp_s, Wrench(x, Vec3(x, -x, x))))
    | spoiling("spoil_wrench", lambda x, stamp_s, wrench: (stamp_s + x, wrench)),
    spoiling("spoil_odometry", lambda x, s, *rest: (s._replace(rates_radps=Vec3(x, x, x)), *rest))
    | spoiling("spoil_odometry", lambda x, s, *rest: (s._replace(position_m=Vec3(x, x, x)), *rest))
    | spoiling("spoil_odometry", lambda x, s, *rest: (s._replace(attitude=Quaternion(x)), *rest))
    | spoiling("spoil_odometry", lambda x, s, stamp_s, age_s: (s, x, x)),
)


@settings(max_examples=40)
@given(
    st.sampled_from(["px4", "ardupilot"]),
    st.lists(st.tuples(EVENTS, st.sampled_from([1, 5, 20, 60, 160])), min_size=3, max_size=10),
)
def test_no_order_of_faults_sends_a_bad_command_or_engages_unasked(autopilot, events):
    """The rig itself fails on any setpoint that is not finite, or is out of limits."""
    rig = Rig(*vehicle("hover", autopilot))
    rig.engage()
    invited_s = -math.inf
    for event, steps in [*events, (heal, 250)]:
        if event(rig):  # only a request that was accepted, or a switch that took effect
            invited_s = rig.now_s
        for _ in range(steps):
            before, count = rig.bridge.phase, len(rig.sent)
            rig.step()
            kinds = {type(setpoint) for _, setpoint in rig.sent[count:]}
            if rig.bridge.is_engaged and before is not Phase.ENGAGED:
                assert rig.now_s - invited_s <= ENGAGE_TIMEOUT_S + 0.1, rig.notes.events
                invited_s = -math.inf
            if not {Phase.ENGAGED, Phase.HANDING_BACK} & {before, rig.bridge.phase}:
                assert RateSetpoint not in kinds
            if before is rig.bridge.phase is Phase.STANDBY:
                assert kinds <= {PositionSetpoint}
