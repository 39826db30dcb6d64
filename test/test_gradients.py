"""Slopes through whole flights, against finite differences of the same flights."""

from pathlib import Path

import numpy as np
import pytest

from uav_learning import load_policy
from uav_learning.control.network import Hidden, Layer, Shape, pack
from uav_learning.engine.gradients import Gradients, Objective
from uav_learning.engine.keys import episode_keys
from uav_learning.engine.pilots import network_pilot
from uav_learning.engine.rollouts import Rollouts
from uav_learning.flight.policy import shipped_policy

EPISODES, STEPS, WIDTH = 40, 30, 5
HERE = Path(__file__).parent
POLICIES = {
    "multirotor": (shipped_policy("trajectory"),),
    "fixed wing": (shipped_policy("fw-cruise", "ideal"),),
    "own task": (HERE / "format_1" / "orbit.flight.yaml", f"{HERE.parent}/examples/orbit.py:Orbit"),
}


def costs(episode, climb_mps, moment, ending, action):
    jolt = (moment.state.velocity_mps.z - climb_mps) ** 2
    return moment.state.velocity_mps.z, {
        "error": episode.law.error_m(moment.state, moment.goal),
        "effort": moment.effort + jolt,
    }


@pytest.fixture(scope="module", params=POLICIES)
def flying(request):
    """A policy's weights with a small network added, and a function that flies any weights."""
    policy, rng = load_policy(*POLICIES[request.param]), np.random.default_rng(0)
    shape = Shape(len(policy.observation), (Hidden(WIDTH, "tanh"),))
    hidden = Layer(rng.normal(0.0, 0.02, (WIDTH, shape.inputs)), np.zeros(WIDTH))
    gains = np.hstack([policy.gains, rng.normal(0.0, 0.05, (4, WIDTH))])
    task, pilot = policy.make_task(), network_pilot(shape)
    gradients = Gradients(task, pilot, shape.size, Objective(0.0, costs))
    starts = Rollouts(task, pilot).start(episode_keys(3, np.arange(EPISODES)))

    def fly(weights, threads=1):
        blocks = gradients.empty(EPISODES)
        gradients.restart(blocks, np.arange(EPISODES), starts)
        return gradients.run(weights, {"error": 1.0, "effort": 0.5}, blocks, STEPS, threads)

    return pack([hidden, Layer(gains, policy.layers[-1].offsets)]), fly


def test_slopes_match_finite_differences(flying):
    weights, fly = flying
    slopes = fly(weights).slopes
    for direction in np.random.default_rng(1).normal(size=(4, len(weights))):
        predicted = slopes @ direction
        nudge = 0.02 / np.median(abs(predicted))  # small, yet well above float32's rounding
        above, below = (fly(weights + sign * nudge * direction).costs for sign in (1, -1))
        change = above["error"] - below["error"] + 0.5 * (above["effort"] - below["effort"])
        # A nudge may carry a few episodes across a clip, where there is no one slope.
        misses = abs(change / (2 * nudge) - predicted) / np.median(abs(predicted))
        assert np.median(misses) < 0.01
        assert np.percentile(misses, 80) < 0.05


def test_threads_do_not_change_the_slopes(flying):
    weights, fly = flying
    assert np.array_equal(fly(weights, threads=1).slopes, fly(weights, threads=3).slopes)
