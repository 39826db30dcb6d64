"""One set of limits reaches training, the policy file, the law and the bridge."""

import dataclasses
import math

import pytest

from uav_learning.control.limits import Limits
from uav_learning.flight.bridge.options import Options
from uav_learning.flight.bridge.policy_checks import policy_problems
from uav_learning.flight.policy import Policy, load_policy, shipped_policy
from uav_learning.tasks.catalogue import find_task
from uav_learning.vehicles.airframe import load_airframe
from uav_learning.vehicles.multirotor import UNKNOWN

TRAJECTORY = load_policy(shipped_policy("trajectory"))
AGILE = load_airframe(
    dataclasses.replace(TRAJECTORY.airframe, rotor_max_thrust_n=20.0, hover_throttle=UNKNOWN)
)


def made_under(**changes):
    return find_task("trajectory").make(AGILE, "flight", limits=Limits(**changes))


@pytest.mark.parametrize("max_tilt_deg", [30.0, 65.0, 85.0])
def test_the_law_tilts_nearly_to_the_limit_in_training_and_in_flight(max_tilt_deg):
    trained = made_under(max_tilt_deg=max_tilt_deg).law.constants.tilt_limit_rad
    policy = dataclasses.replace(TRAJECTORY, airframe=AGILE)
    flown = policy.under(Limits(max_tilt_deg=max_tilt_deg)).law.constants.tilt_limit_rad
    assert trained == flown
    assert max_tilt_deg - 15.0 < math.degrees(flown) <= max_tilt_deg - 4.99


def test_the_curve_is_as_fast_as_the_limits_allow():
    assert made_under(max_speed_mps=3.0).demands.pace < 0.5
    assert made_under(max_tilt_deg=30.0).demands.pace < made_under().demands.pace
    assert made_under(max_tilt_deg=85.0).demands.pace >= made_under().demands.pace


def test_a_policy_file_keeps_its_limits_as_the_defaults_for_flight(tmp_path):
    task = made_under(max_tilt_deg=40.0)
    policy = Policy.of(find_task("trajectory"), task, TRAJECTORY.layers)
    policy.with_verdict(TRAJECTORY.verdict).save(tmp_path / "policy.yaml")
    (tmp_path / "site.yaml").write_text("ceiling_m: 4")
    loaded = load_policy(tmp_path / "policy.yaml")
    assert loaded.passed
    assert loaded.flight_limits(tmp_path / "site.yaml") == Limits(ceiling_m=4, max_tilt_deg=40)
    assert not dataclasses.replace(loaded, limits=Limits(max_tilt_deg=85.0)).passed


def test_the_bridge_takes_tighter_limits_than_were_tested_but_not_looser():
    def problems(**changes):
        options = Options(TRAJECTORY.airframe, Limits(**changes), allow_unmeasured=True)
        return list(policy_problems(TRAJECTORY, options))

    assert not problems(max_tilt_deg=40.0, fence_radius_m=500.0)
    assert "lower max_tilt_deg" in problems(max_tilt_deg=85.0)[0]
