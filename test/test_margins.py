"""The linearised loop and its margins, against flights of the nonlinear one."""

import functools
import math
from pathlib import Path

import numpy as np
import pytest

from uav_learning.analysis.linearisation import COMMANDS, Loop
from uav_learning.analysis.margins import (
    FREQUENCIES_RADPS,
    doubling_time_s,
    find_stability,
    linearised,
    loop_margins,
    margins_of,
    unstable_command,
)
from uav_learning.analysis.verdict import STABILITY_MARGINS
from uav_learning.control.law import CONTROL_PERIOD_S
from uav_learning.control.network import Layer, pack
from uav_learning.control.observation import flattened
from uav_learning.engine.keys import episode_keys
from uav_learning.engine.pilots import network_pilot
from uav_learning.engine.rollouts import Rollouts
from uav_learning.flight.policy import load_policy, shipped_policy
from uav_learning.learning.robustness import SPARE_MARGIN, Robustness, opened_loops
from uav_learning.tasks.hover import Hover
from uav_learning.vehicles.envelope import Conditions, Envelope, Range

DELAY_S = 0.036
LOOPS = [(task, profile) for task in ("hover", "fw-cruise") for profile in ("flight", "ideal")]


@functools.cache
def analysed(task, profile):
    policy = load_policy(shipped_policy(task, profile))
    loop = Loop(policy.make_task(), policy.layers, Conditions(delay_s=DELAY_S))
    linear = loop.linearise()
    return loop, loop.steady_state(), linear, loop_margins(linear)


def growth(loop, steady, command, distort, steps=500):
    """Kick one command, distort its history from then on, and compare late swings with early."""
    index, state, resting = COMMANDS.index(command), steady, loop.command(steady)
    history = [0.0] * steps + [1e-5]
    for _ in range(steps):
        sent = loop.command(state)
        history.append(sent[index] - resting[index])
        sent[index] = resting[index] + distort(history) + (1e-5 if state is steady else 0.0)
        state = loop.advance(state, sent)
    swings = np.abs(np.diff(history[-steps:]))
    return swings[-steps // 4 :].max() / swings[steps // 8 : steps // 3].max(), swings.max()


def diverges(*arguments):
    ratio, largest = growth(*arguments)
    return ratio > 1.0 or largest > 1e-2


def test_a_delayed_integrator_has_its_textbook_margins():
    crossover_radps, delay_s = 4.0, 0.1
    s = 1j * FREQUENCIES_RADPS
    margins = margins_of(crossover_radps / s * np.exp(-s * delay_s))
    phase_rad = math.pi / 2 - crossover_radps * delay_s
    assert margins.gain_down_db is None
    assert 10 ** (margins.gain_up_db / 20) == pytest.approx(math.pi / 0.8, rel=1e-3)
    assert margins.phase_deg == pytest.approx(math.degrees(phase_rad), rel=1e-3)
    assert margins.delay_s == pytest.approx(phase_rad / crossover_radps, rel=1e-3)
    assert margins.crossover_hz == pytest.approx(crossover_radps / math.tau, rel=1e-3)


def test_an_unstable_pole_needs_enough_gain():
    margins = margins_of(4.0 / (1j * FREQUENCIES_RADPS - 1.0))
    assert margins.gain_down_db == pytest.approx(20 * math.log10(0.25), abs=0.01)


@pytest.mark.parametrize(("task", "profile"), LOOPS)
def test_every_gain_margin_is_where_a_pole_leaves_the_unit_circle(task, profile):
    _, _, linear, margins = analysed(task, profile)

    def radius(index, gain_db):
        control = linear.control.copy()
        control[index] *= 10 ** (gain_db / 20)
        return np.abs(np.linalg.eigvals(linear._replace(control=control).closed)).max()

    limits = [
        (index, limit_db)
        for index, each in enumerate(margins.values())
        for limit_db in (each.gain_down_db, each.gain_up_db)
        if limit_db
    ]
    assert len(limits) >= 3
    for index, limit_db in limits:
        assert radius(index, 0.97 * limit_db) < 1.0 + 1e-6 < radius(index, 1.03 * limit_db)


@pytest.mark.parametrize(("task", "profile"), LOOPS)
def test_nonlinear_flight_diverges_just_past_the_gain_margin(task, profile):
    loop, steady, _, margins = analysed(task, profile)
    limit = 10 ** (margins["pitch"].gain_up_db / 20)
    assert not diverges(loop, steady, "pitch", lambda history: 0.9 * limit * history[-1])
    assert diverges(loop, steady, "pitch", lambda history: 1.1 * limit * history[-1])


@pytest.mark.parametrize(("task", "profile"), LOOPS)
def test_nonlinear_flight_diverges_just_past_the_delay_margin(task, profile):
    loop, steady, _, margins = analysed(task, profile)
    periods = margins["roll"].delay_s / CONTROL_PERIOD_S
    inside, outside = math.floor(0.9 * periods), math.ceil(1.1 * periods)
    assert not diverges(loop, steady, "roll", lambda history: history[-1 - inside])
    assert diverges(loop, steady, "roll", lambda history: history[-1 - outside])


def test_the_engine_stops_settling_at_the_delay_margin():
    """The compiled plant with a longer link, which shares nothing with the linearisation."""

    class LongNudge(Hover):
        duration_s = 60.0

        def start(self, rng):
            state, goal = self.law.equilibrium()
            return state._replace(velocity_mps=rng.normal3(0.02)), goal

    exact = {
        name: Range(1.0, 1.0) if isinstance(value, Range) else 0.0
        for name, value in vars(Envelope()).items()
    }
    exact |= {"delay_s": Range(0.5, 0.5), "position_rate_hz": Range(1e3, 1e3), "gust_time_s": 1.0}
    policy = load_policy(shipped_policy("hover"))
    rollouts = Rollouts(
        LongNudge(policy.airframe, "flight"), network_pilot(policy.shape), Envelope(**exact)
    )
    margin_s = min(each.delay_s for each in analysed("hover", "flight")[3].values())
    delays_s = DELAY_S + margin_s * np.array([0.85, 1.15])
    starts = rollouts.with_conditions(
        rollouts.start(episode_keys(0, [0, 0])), {"delay_s": delays_s}
    )
    inside_m, outside_m = rollouts.run(policy.weights, starts).error_m[0]
    assert inside_m < 0.002
    assert outside_m > 0.02


@pytest.mark.parametrize(("task", "profile"), LOOPS)
def test_the_step_response_is_the_nonlinear_one_for_a_small_step(task, profile):
    loop, steady, linear, _ = analysed(task, profile)
    predicted = linear.step_response(3.0)
    for index, goal in enumerate(1e-3 * np.eye(3)):
        state, flown = steady, []
        for _ in predicted:
            flown.append((loop.followed(state) - loop.followed(steady))[index] / 1e-3)
            state = loop.advance(state, loop.command(state, goal), goal)
        np.testing.assert_allclose(flown, predicted[:, index], atol=0.01)
    assert predicted[:, 1].max() > 0.3


def test_positive_feedback_is_unstable():
    policy = load_policy(shipped_policy("hover"))
    gains = policy.gains.copy()
    gains[3, policy.observation.index("heading_error_rad")] *= -1.0
    task, reversed_yaw = policy.make_task(), (Layer(gains, policy.layers[0].offsets),)
    assert doubling_time_s(Loop(task, policy.layers).linearise().closed) is None
    unstable = Loop(task, reversed_yaw).linearise()
    assert 0.0 < doubling_time_s(unstable.closed) < 10.0
    assert unstable_command(unstable) == "yaw"


@pytest.mark.parametrize("task", ["hover", "fw-cruise"])
def test_the_search_sees_the_margins_and_the_instability_that_the_verdict_does(task):
    # These come from a search alone, so like its candidates they do not read their own actions.
    policy = load_policy(Path(__file__).parent / "format_1" / f"{task}.flight.yaml")
    made, shape = policy.make_task(), policy.shape
    robustness, stable = Robustness(opened_loops(made, shape), shape, made.vehicle), []
    resting = np.array([*flattened(made.law.resting_observation).values()])
    for scale in (0.6, 1.0, 2.0, 8.0, -1.0):
        gains = policy.gains * scale
        layers = (Layer(gains, -gains @ resting),)
        found = find_stability(made, linearised(made, layers))
        stable.append(all(each.margins for each in found.values()))
        lacking = sum(
            max(STABILITY_MARGINS[corner] + SPARE_MARGIN - margins.stability, 0.0)
            for corner, each in found.items()
            for margins in each.margins.values()
        )
        shortfall = robustness.shortfalls(pack(layers)[None])[0]
        assert shortfall == pytest.approx(lacking, abs=0.1) if stable[-1] else shortfall > 0.2
    assert set(stable) == {True, False}
