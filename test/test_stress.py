"""`uav-learning stress`."""

import dataclasses
import json

import numpy as np
import pytest

from uav_learning import evaluate
from uav_learning.control.network import Layer
from uav_learning.engine.keys import episode_keys
from uav_learning.engine.pilots import network_pilot
from uav_learning.engine.rollouts import Rollouts
from uav_learning.flight.policy import load_policy, shipped_policy
from uav_learning.learning.stress import PUSHES, find_limits, stress
from uav_learning.report.stress_tables import limits_table, margin_tables
from uav_learning.tasks.catalogue import TASKS
from uav_learning.vehicles.envelope import Range

HOVER = shipped_policy("hover")


@pytest.mark.parametrize("task", ["hover", "fw-cruise"])
def test_a_shipped_policy_stops_flying_outside_its_envelope(cli, task):
    status, out, _ = cli("stress", shipped_policy(task), "--json")
    answer = json.loads(out)
    assert status == 0
    assert answer["limits"].keys() == PUSHES.keys()
    for name in ("delay", "motor_lag", "thrust_low", "rate_gain_low"):
        limit = answer["limits"][name]
        levels = [limit["envelope"], limit["flies_to"], limit["stops_at"]["level"]]
        assert levels == sorted(levels, reverse=name.endswith("low"))
    nominal, slowest = (answer["stability"][at]["margins"] for at in ("nominal", "slowest"))
    assert 0.0 < slowest["pitch"]["delay_s"] < nominal["pitch"]["delay_s"]


def test_limits_agree_with_evaluating_in_an_envelope_pinned_there():
    policy = load_policy(HOVER)
    limit = find_limits(policy)["delay"]
    trial = min(limit.trials, key=lambda each: abs(each.crash_rate - 0.5))
    pinned = dataclasses.replace(
        policy.airframe.envelope, delay_s=Range(trial.level, trial.level), thrust_drift_per_s=0.0
    )
    airframe = dataclasses.replace(policy.airframe, envelope=pinned)
    summary = evaluate(dataclasses.replace(policy, airframe=airframe), episodes=64)
    assert 0.0 < trial.crash_rate < 1.0
    assert summary.crashes / 64 == pytest.approx(trial.crash_rate, abs=0.05)


def test_the_high_rate_gain_limit_is_where_the_vehicle_starts_to_shake():
    policy = load_policy(HOVER)
    limit, envelope = find_limits(policy)["rate_gain_high"], policy.airframe.envelope
    rollouts = Rollouts(policy.make_task(), network_pilot(policy.shape))

    def shaking(scale):
        starts = rollouts.start(episode_keys(0, np.arange(16)))
        pinned = {"rate_gain_scale": scale, "motor_lag_scale": envelope.motor_lag_scale.high}
        film = rollouts.record(policy.weights, rollouts.with_conditions(starts, pinned))
        return np.abs([*film.state.rates_radps])[:, 300:].mean(axis=(1, 2))

    assert (limit.stops_at.shakes, limit.stops_at.success_rate) == (True, 1.0)
    assert max(shaking(1.3 * limit.stops_at.level) / shaking(0.8 * limit.flies_to)) > 10


def test_no_multirotor_flies_with_too_little_thrust_to_hover():
    policy = load_policy(HOVER)
    trials = find_limits(policy)["thrust_low"].trials
    heavy = [t for t in trials if t.level * policy.airframe.thrust_to_weight < 0.9]
    assert heavy
    assert all(trial.crash_rate == 1.0 for trial in heavy)


def test_a_wing_cannot_hold_a_course_in_a_wind_faster_than_itself():
    policy = load_policy(shipped_policy("fw-cruise"))
    limit = find_limits(policy)["wind"]
    assert limit.envelope <= limit.flies_to < 1.2 * policy.airframe.cruise_airspeed_mps


def test_the_seed_decides_the_result():
    policy = load_policy(HOVER)
    assert find_limits(policy, 3) == find_limits(policy, 3) != find_limits(policy, 4)


@pytest.mark.parametrize("task", TASKS)
def test_an_ideal_policy_gets_margins_and_is_told_what_was_not_stressed(cli, task):
    status, out, _ = cli("stress", shipped_policy(task, "ideal"))
    assert status == 0
    assert "were not stressed" in out
    assert "Margins, nominal: 0 ms delay" in out


def test_a_policy_that_cannot_fly_is_said_not_to():
    policy = load_policy(HOVER)
    full_thrust = Layer(np.zeros_like(policy.gains), np.array([1.0, 0, 0, 0], np.float32))
    found = stress(dataclasses.replace(policy, layers=(full_thrust,)))
    assert {row[2] for row in limits_table(found, policy.airframe).rows[1:]} == {"never"}
    assert all("no steady flight" in each.note for each in margin_tables(found, policy.airframe))


def test_bad_input_exits_2(cli):
    assert cli("stress", "absent.yaml")[0] == 2
    status, _, error = cli("stress", HOVER, "--seed", -1)
    assert (status, "seed" in error) == (2, True)
