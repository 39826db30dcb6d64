"""ArduPlane's loops, against the arithmetic of its source, and the bridge's path to them."""

import dataclasses
import functools
import math
from pathlib import Path

import pytest

from uav_learning import load_airframe
from uav_learning.autopilots.arduplane import ARDUPLANE
from uav_learning.autopilots.arduplane_loop import BankSetpoint
from uav_learning.autopilots.fixed_wing import Sensed
from uav_learning.flight.policy import Policy
from uav_learning.flight.summary import Verdict
from uav_learning.learning.space import SearchSpace
from uav_learning.maths import UP, ZERO, Quaternion, Vec3
from uav_learning.settings import Settings
from uav_learning.simulation.rehearsal import faults, refusals
from uav_learning.simulation.rehearsal.rig import Rig
from uav_learning.tasks.catalogue import find_task
from uav_learning.tasks.task import Demands

SITL = load_airframe(Path(__file__).parents[1] / "benchmarks/airframes/arduplane_sitl.yaml")
NO_INTEGRAL = dataclasses.replace(ARDUPLANE.default_gains, i=ZERO)


def settled(setpoint, roll_rad=0.0, airspeed_mps=15.0, **parameters):
    """The effort on an aircraft that is held still."""
    stabiliser = ARDUPLANE.stabiliser(NO_INTEGRAL, parameters, 20.0, 1.0)
    sensed = Sensed(Quaternion.from_euler(roll_rad, 0.0, 0.0).to_body(UP), ZERO, airspeed_mps)
    loop = stabiliser.start(ZERO, setpoint.throttle)
    for _ in range(250):
        loop, effort, _ = stabiliser.step(loop, setpoint, sensed, 0.004)
    return effort


@pytest.mark.parametrize("airspeed_mps", [15.0, 25.0])
def test_a_roll_error_moves_the_aileron_and_the_rudder(airspeed_mps):
    scaler, rate_degps = 15.0 / airspeed_mps, 10.0 / 0.5
    aileron_deg = rate_degps * (0.345 * scaler + 0.08 * scaler**2)
    effort = settled(BankSetpoint(Vec3(math.radians(10.0), 0.0, 0.0), 0.5), 0.0, airspeed_mps)
    assert effort == pytest.approx((aileron_deg / 45, 0.0, -0.5 * aileron_deg / 45), abs=1e-4)


def test_it_pulls_in_a_turn_and_keeps_to_its_roll_limit():
    roll_rad = math.radians(45.0)
    effort = settled(BankSetpoint(Vec3(1.2, 0.0, 0.0), 0.5), roll_rad)
    pull_degps = math.degrees(9.80665 / 15.0 * math.tan(roll_rad) * math.sin(roll_rad))
    assert effort == pytest.approx((0.0, -pull_degps * (0.345 + 0.04) / 45, 0.0), abs=1e-4)


def test_the_setpoint_undoes_its_pitch_trim_and_its_turn_compensation():
    parameters = {"PTCH_TRIM_DEG": 4.0, "KFF_THR2PTCH": 3.0}
    stabiliser = ARDUPLANE.stabiliser(NO_INTEGRAL, parameters, 20.0, 1.0)
    sensed = Sensed(Quaternion.from_euler(0.5, 0.0, 0.0).to_body(UP), ZERO, 17.0)
    setpoint = stabiliser.setpoint(stabiliser.rates_for(Vec3(0.1, -0.2, 0.0), sensed), 0.6, sensed)
    assert settled(setpoint, 0.5, 17.0, **parameters)[:2] == pytest.approx((0.1, -0.2), abs=1e-4)


@functools.cache
def designed_policy():
    """It is the bridge that is on trial, so the gains that a search starts from will do."""
    source = find_task("fw-cruise")
    task = source.make(SITL, "flight")
    space = SearchSpace(task, Settings())
    policy = Policy.of(source, task, space.shape.unpack(space.weights(0.4 * space.signs)))
    return policy.with_verdict(Verdict((), {}, None))


@pytest.mark.parametrize(
    "scenario",
    [
        refusals.ground_station_selects_guided,
        faults.policy_goes_silent_and_the_first_hand_back_is_lost,
        faults.hold_is_refused,
    ],
)
def test_the_bridge_sends_only_roll_and_pitch(scenario):
    rig = Rig(designed_policy())
    scenario(rig)
    assert all(isinstance(setpoint, BankSetpoint) for _, setpoint in rig.sent)


def test_the_message_has_the_mask_that_leaves_the_rudder_alone():
    from uav_learning.nodes import mavros_messages, messages

    setpoint = BankSetpoint(Vec3(0.5, -0.1, 0.0), 0.5)
    _, message = mavros_messages.to_message(setpoint, messages.to_stamp(0.0))
    assert message.type_mask == 132
    assert mavros_messages.setpoint(message).angles_rad == pytest.approx(setpoint.angles_rad)


def test_calibrated_airspeed_becomes_true():
    rig = Rig(designed_policy())
    rig.bridge.heard.on_airspeed(0.0, 22.0)
    assert rig.bridge.heard.airspeed_mps == pytest.approx(22.0 * math.sqrt(1.225 / 1.15))


def test_more_wind_than_the_policy_passed_for_is_refused():
    policy = dataclasses.replace(designed_policy(), demands=Demands(wind_share=0.5))
    rig = Rig(policy.with_verdict(policy.verdict))
    rig.simulator.alter(wind_mps=Vec3(3.0, -4.0, 0.0))
    rig.fly(6.0)
    assert rig.bridge.heard.wind_mps.median == pytest.approx(5.0, abs=0.6)
    rig.expect_refusal("wind", "passed for 2.5")
    rig.simulator.alter(wind_mps=Vec3(1.0, 0.0, 0.0))
    rig.fly(6.0)
    rig.engage()
