"""Networks give one action in NumPy, in a kernel and after a round trip through their file."""

import dataclasses

import numpy as np
import pytest

from uav_learning import load_policy
from uav_learning.control.network import ACTIVATIONS, Hidden, Shape
from uav_learning.engine.keys import episode_keys
from uav_learning.engine.pilots import network_pilot
from uav_learning.engine.rollouts import Rollouts
from uav_learning.flight.policy import shipped_policy

HOVER = load_policy(shipped_policy("hover", "ideal"))


@pytest.fixture(scope="module")
def policy():
    hidden = map(Hidden, (7, 2, 9, 4, 5), ACTIVATIONS)
    shape = Shape(len(HOVER.observation), tuple(hidden))
    weights = np.random.default_rng(0).normal(0.0, 0.3, shape.size).astype(np.float32)
    return dataclasses.replace(HOVER, layers=shape.unpack(weights))


def test_a_kernel_gives_numpys_actions_for_every_activation(policy):
    rollouts = Rollouts(policy.make_task(), network_pilot(policy.shape))
    film = rollouts.record(policy.weights, episode_keys(0, np.arange(16)))
    observations, actions = (np.stack(p, axis=-1)[film.is_live] for p in film[2:4])
    assert np.mean(abs(actions) < 1.0) > 0.1
    assert policy(observations) == pytest.approx(actions, abs=2e-5)


def test_a_network_survives_its_file(policy, tmp_path):
    policy.save(tmp_path / "policy.yaml")
    loaded = load_policy(tmp_path / "policy.yaml")
    assert loaded.shape == policy.shape
    assert np.array_equal(loaded.weights, policy.weights)
