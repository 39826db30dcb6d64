"""Refinement by gradients: its pieces against finite differences, and what it gives."""

import dataclasses
import json

import numpy as np
import pytest

from uav_learning import InputError, Settings, load_policy, record, train
from uav_learning.analysis.margins import find_stability, linearised
from uav_learning.control.network import Hidden, Shape, forward
from uav_learning.flight.policy import shipped_policy
from uav_learning.learning.coordinates import LinearCoordinates, NeuralCoordinates
from uav_learning.learning.descent import capped_mean
from uav_learning.learning.robustness import FarGains, SmoothMargins, opened_loops
from uav_learning.learning.space import SearchSpace

SHIPPED = load_policy(shipped_policy("trajectory"))
TASK = SHIPPED.make_task()
SPACE = SearchSpace(TASK, Settings(), "gradients")


def coordinates(widths):
    """Those of a network over the shipped policy, and a point at which it corrects that."""
    rng = np.random.default_rng(0)
    observations = SPACE.resting + rng.normal(0.0, 0.3, (500, SPACE.shape.inputs))
    linear = LinearCoordinates(SPACE, SHIPPED.layers[0], observations)
    shape = Shape(SPACE.shape.inputs, tuple(Hidden(width, "tanh") for width in widths))
    neural = NeuralCoordinates(linear, SPACE, observations, shape, rng)
    point = neural.start + rng.normal(0.0, 0.05, len(neural.start))
    point[: linear.size] = 0.0
    return neural, point, observations


@pytest.mark.parametrize("widths", [(6,), (5, 3)])
def test_a_correction_starts_at_zero_and_never_moves_the_trim_or_the_loop(widths):
    neural, point, observations = coordinates(widths)

    def correction(point, observations):
        layers = neural.shape.unpack(neural.weights(point))
        return forward(layers, observations) - forward(SHIPPED.layers, observations)

    assert abs(correction(neural.start, observations)).max() < 1e-9
    assert abs(correction(point, observations)).max() > 1e-3
    near = SPACE.resting + 1e-4 * np.eye(neural.shape.inputs)
    assert abs(correction(point, near)).max() < 1e-8


@pytest.mark.parametrize("widths", [(6,), (5, 3)])
def test_slopes_by_the_coordinates_match_finite_differences(widths):
    neural, point, _ = coordinates(widths)
    rng = np.random.default_rng(1)
    by_weights = rng.normal(size=neural.shape.size)
    for nudge in rng.normal(0.0, 1e-6, (5, len(point))):
        change = (neural.weights(point + nudge) - neural.weights(point - nudge)) @ by_weights / 2
        assert neural.slopes(by_weights, point) @ nudge == pytest.approx(change, rel=1e-5)


def test_the_cost_of_thin_margins_has_the_slope_that_it_says():
    margins = SmoothMargins(opened_loops(TASK, SPACE.shape))

    def cost(weights):
        return margins.cost(SPACE.shape.unpack(weights)[0])

    weights = SHIPPED.weights.astype(float) * 1.15
    total, slopes = cost(weights)
    assert total > 0.0
    for nudge in np.random.default_rng(2).normal(0.0, 1e-7, (3, len(weights))):
        change = (cost(weights + nudge)[0] - cost(weights - nudge)[0]) / 2
        assert slopes @ nudge == pytest.approx(change, rel=1e-3)


@pytest.mark.parametrize("gain", [0.0, 3.0])
def test_the_margins_see_a_loop_through_the_policys_own_actions(gain):
    (layer,) = SPACE.shape.unpack(SHIPPED.weights.astype(float))
    layer.gains[0, SHIPPED.observation.index("last_thrust")] += gain
    nominal = find_stability(TASK, linearised(TASK, [layer]))["nominal"]
    assert bool(nominal.margins) == (gain == 0.0)


def test_one_wild_episode_does_not_drown_the_rest():
    slopes = np.array([[1.0, 0.0]] * 7 + [[0.0, 1e9], [np.nan, 0.0], [0.0, 1.0]])
    mean = capped_mean(slopes, np.linalg.norm(slopes, axis=1), np.full(10, 3.0))
    assert mean == pytest.approx([0.7, 0.4])


def test_a_neural_policy_passes_and_tracks_better_with_no_more_chatter(cli):
    status, output, _ = cli("train", "trajectory", "--policy", "neural", "--json")
    neural = load_policy(json.loads(output)["policy"])
    assert (status, neural.passed, neural.shape.hidden) == (0, True, (Hidden(32, "tanh"),))
    assert neural.held_out.error_m.median < 0.7 * SHIPPED.held_out.error_m.median
    assert neural.held_out.mean_return > SHIPPED.held_out.mean_return

    def chatter(policy):
        return -np.nanmean(record(policy, 256)["reward_chatter"][:, 100:])

    searched = train("trajectory", settings=Settings(rounds=0, held_out_episodes=16)).policy
    assert SHIPPED.held_out.error_m.median < 0.8 * searched.held_out.error_m.median
    assert max(chatter(neural), chatter(SHIPPED)) < chatter(searched)


def test_settings_that_contradict_the_kind_of_policy_are_refused():
    with pytest.raises(InputError, match="a linear policy has none"):
        train("hover", settings=Settings(hidden_layers=(8,)), policy="linear")
    with pytest.raises(InputError, match="rounds"):
        dataclasses.replace(Settings(rounds=0), policy="neural")
    with pytest.raises(InputError, match="policy"):
        train("hover", policy="deep")


def test_the_gains_that_act_far_from_the_goal_are_kept():
    (start,) = SHIPPED.layers
    far = FarGains(start, SPACE.is_far_reaching)
    assert not far.slopes(start._replace(gains=0.6 * start.gains)).any()
    (pull,) = SPACE.shape.unpack(-far.slopes(start._replace(gains=0.1 * start.gains)))
    actions, numbers = np.nonzero(pull.gains)
    assert {TASK.observation_names[n][:-2] for n in numbers} == {"position_error_m", "velocity_mps"}
    assert (pull.gains * start.gains)[actions, numbers].min() > 0.0
