import dataclasses

import pytest

from uav_learning import InputError, load_airframe
from uav_learning.vehicles.airframe import airframe_from
from uav_learning.vehicles.envelope import Envelope, Range
from uav_learning.vehicles.fixed_wing import Trim
from uav_learning.vehicles.multirotor import Multirotor

SHORT = {"autopilot": "px4", "mass_kg": 0.9, "arm_length_m": 0.16, "hover_throttle": 0.42}


def test_a_multirotor_is_completed_as_its_file_is():
    assert load_airframe(Multirotor(**SHORT)) == airframe_from(SHORT)
    built = Multirotor(**SHORT, envelope=Envelope(drag_scale=Range(0.5, 2.0)))
    assert load_airframe(built) == airframe_from(SHORT | {"envelope": {"drag_scale": [0.5, 2]}})


@pytest.mark.parametrize(
    ("slip", "message"),
    [({"mass_kg": 900}, "mass_kg: .*not grams"), ({"autopilot": "inav"}, "autopilot: unknown")],
)
def test_a_multirotor_is_checked_as_its_file_is(slip, message):
    with pytest.raises(InputError, match=message):
        load_airframe(Multirotor(**SHORT | slip))


def test_a_fixed_wing_gets_its_trim():
    wing = load_airframe("aerosonde")
    assert load_airframe(dataclasses.replace(wing, trim=Trim())) == wing


def test_a_changed_copy_of_a_complete_airframe_is_kept():
    heavier = dataclasses.replace(load_airframe("x500"), mass_kg=2.2)
    assert load_airframe(heavier) is heavier
