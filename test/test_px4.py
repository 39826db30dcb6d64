"""Flights of a real PX4 through the real MAVROS. docs/bridge.md says how to run them."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import uav_learning

BENCHMARKS = Path(__file__).parents[1] / "benchmarks"
PX4 = os.environ.get("UAV_LEARNING_PX4")
pytestmark = pytest.mark.skipif(not PX4, reason="set UAV_LEARNING_PX4 to a command that starts PX4")


@pytest.fixture(scope="module")
def policies(tmp_path_factory):
    folder = tmp_path_factory.mktemp("policies")
    for task in ("hover", "trajectory", "landing"):
        result = uav_learning.train(task, "px4_sih_calm")
        result.policy.save(folder / f"{task}.yaml")
    return folder


def flights(what, policies):
    command = [sys.executable, BENCHMARKS / "px4.py", what, policies, "--px4", PX4, "--flights=1"]
    output = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
    return [json.loads(line) for line in output.splitlines()]


def test_px4_takes_off_and_the_policies_hover_step_track_and_land(policies):
    (flight,) = flights("compare", policies)
    assert flight["hand_over_m"] < 0.2
    assert flight["policy_hover_m"] < flight["px4_hover_m"]
    assert flight["policy_lissajous_m"] < flight["px4_lissajous_m"]
    assert flight["step_miss_m"] < 0.5
    assert flight["gate_miss_m"] < 0.6


def test_px4_holds_when_a_node_is_killed_in_a_roll(policies):
    for flight in flights("faults", policies):
        assert flight["mode"] == "AUTO.LOITER"
        assert flight["height_lost_m"] < 1.5
