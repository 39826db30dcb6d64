"""The bridge flying the calibration flight, on the stand-in."""

import dataclasses

import pytest

from uav_learning import InputError, load_airframe, load_policy
from uav_learning.control.limits import Limits
from uav_learning.flight.bridge.core import Phase
from uav_learning.flight.bridge.mavros import PositionSetpoint
from uav_learning.flight.calibration import DURATION_S
from uav_learning.flight.policy import shipped_policy
from uav_learning.maths import Vec3
from uav_learning.simulation.rehearsal.rig import Rig
from uav_learning.simulation.rehearsal.scenarios import rehearsed_airframe

HOVER = load_policy(shipped_policy("hover"))


def calibrating(autopilot="px4", **options):
    rig = Rig(HOVER, rehearsed_airframe(HOVER, autopilot))
    rig.start_bridge(calibrate=True, **options)
    return rig


def test_it_flies_every_move_inside_a_small_room_and_hands_back():
    guessed = dataclasses.replace(load_airframe("x500_ardupilot"), mass_kg=3.0)
    rig = calibrating("ardupilot", vehicle=guessed, limits=Limits(fence_radius_m=2.0))
    rig.engage()
    rig.stay_engaged(DURATION_S - 1.0)
    assert rig.fly(2.0, lambda: rig.bridge.phase is Phase.STANDBY)
    assert (rig.autopilot.mode, rig.bridge.last_fault) == ("BRAKE", "")
    assert {type(each) for _, each in rig.sent} == {PositionSetpoint}
    assert 1.0 < max(each.position_m.horizontal().norm() for _, each in rig.sent) < 1.5


@pytest.mark.parametrize("autopilot", ["px4", "ardupilot"])
def test_only_the_engage_service_starts_it(autopilot):
    rig = calibrating(autopilot)
    rig.await_ready()
    rig.autopilot.select(rig.firmware.offboard_mode)
    assert not rig.fly(2.0, lambda: rig.bridge.is_engaged)
    assert not rig.sent


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda rig: setattr(rig.mavros, "batteries", {"id0": 0.1}), "battery"),
        (lambda rig: setattr(rig.autopilot, "estimate_offset_m", Vec3(1.0, 0.0, 0.0)), "jumped"),
        (lambda rig: rig.blow(150.0), ""),
    ],
)
def test_the_usual_faults_end_it(spoil, words):
    rig = calibrating()
    rig.engage()
    spoil(rig)
    assert rig.fly(3.0, lambda: rig.autopilot.mode == "AUTO.LOITER")
    assert rig.bridge.last_fault
    assert words in rig.bridge.last_fault


def test_it_needs_room_and_the_safety_parameters():
    rig = calibrating(limits=Limits(fence_radius_m=1.0, ceiling_m=5.5))
    rig.autopilot.parameters["COM_OF_LOSS_T"] = 1.0
    rig.fly(3.0)
    for words in ("too little room", "above and below", "COM_OF_LOSS_T"):
        assert words in rig.expect_refusal(words)


def test_a_fixed_wing_is_refused():
    with pytest.raises(InputError, match="multirotors"):
        calibrating(vehicle=load_airframe("aerosonde"))
