import numpy as np
import pytest

from uav_learning import InputError, evaluate, load_policy, record
from uav_learning.analysis import recording
from uav_learning.flight.policy import shipped_policy


def test_a_recording_adds_up_to_the_evaluation(monkeypatch, tmp_path):
    monkeypatch.setattr(recording, "BATCH_STEPS", 1)  # so that there are three batches
    policy = load_policy(shipped_policy("waypoint", "ideal"))
    np.savez(tmp_path / "flights.npz", **record(policy, episodes=40, seed=3))
    flights, summary = np.load(tmp_path / "flights.npz"), evaluate(policy, episodes=40, seed=3)
    is_live = np.isfinite(flights["reward"])
    assert is_live.sum(axis=1).tolist() == flights["length"].tolist()
    assert flights["length"].mean() == summary.mean_length < len(flights["time_s"])
    assert np.nansum(flights["reward"]) / 40 == pytest.approx(summary.mean_return, rel=1e-4)
    assert set(flights["termination_reason"]) == set(summary.terminations)
    assert np.isnan(flights["position_m"][~is_live]).all()

    observations = flights["observation"][is_live]
    np.testing.assert_allclose(policy(observations), flights["action"][is_live], atol=1e-4)
    errors_m = (flights["goal_position_m"] - flights["position_m"])[is_live]
    lengths_m = (np.linalg.norm(each, axis=1) for each in (observations[:, :3], errors_m))
    np.testing.assert_allclose(*lengths_m, atol=1e-4)
    terms = sum(flights[name][:, 0] for name in flights if name.startswith("reward_"))
    np.testing.assert_allclose(np.maximum(terms, 0.0), flights["reward"][:, 0], atol=1e-5)


def test_too_much_is_refused_before_flying():
    with pytest.raises(InputError, match="at most 20,000"):
        record(load_policy(shipped_policy("hover")), episodes=20_001)
