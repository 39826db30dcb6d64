import dataclasses
import json

import numpy as np
import pytest

from uav_learning import InputError, Settings, evaluate, load_policy, train
from uav_learning.analysis.evaluation import score
from uav_learning.analysis.verdict import evaluation_shortfalls
from uav_learning.engine.blocks import NO_WEIGHTS
from uav_learning.engine.keys import Stream, episode_keys
from uav_learning.engine.pilots import expert_pilot, network_pilot
from uav_learning.engine.rollouts import Rollouts
from uav_learning.flight.policy import shipped_policy
from uav_learning.learning.optimizers import OPTIMIZERS
from uav_learning.learning.search import Search
from uav_learning.learning.selection import best_trial
from uav_learning.tasks.catalogue import TASKS, find_task

QUICK = Settings(generations=3, held_out_episodes=64)


def expert_on_the_same_episodes(result):
    rollouts = Rollouts(result.policy.make_task(), expert_pilot)
    seed = result.policy.training.seed
    return score(rollouts, NO_WEIGHTS, result.held_out.episodes, seed, Stream.HELD_OUT)


@pytest.mark.parametrize("seed", range(5))
def test_the_reference_task(seed):
    held_out = train("hover", profile="ideal", seed=seed).held_out
    assert held_out.episodes == 1000
    assert held_out.mean_return >= 680
    assert held_out.terminations["time_limit"] >= 99.9


@pytest.mark.parametrize("task", TASKS)
def test_every_task_trains_from_zero(task):
    result = train(task, profile="ideal")
    assert result.held_out.success_rate >= 0.99
    assert result.held_out.mean_return >= 0.98 * expert_on_the_same_episodes(result).mean_return
    assert task != "trajectory" or result.held_out.error_m.median <= 0.10


def test_flight_hover_never_crashes_and_beats_the_expert():
    result = train("hover")
    held_out, expert = result.held_out, expert_on_the_same_episodes(result)
    assert result.policy.passed
    assert (held_out.episodes, held_out.crashes) == (10_000, 0)
    assert held_out.crash_rate_bound == pytest.approx(3e-4, rel=0.01)  # the rule of three
    assert held_out.error_m.median <= min(0.04, expert.error_m.median)
    assert held_out.error_m.p95 <= 0.08
    assert held_out.mean_return > expert.mean_return


@pytest.mark.parametrize("task", TASKS)
def test_shipped_policies_still_earn_their_recorded_results(task):
    policy = load_policy(shipped_policy(task))
    summary = evaluate(policy, episodes=3000)
    assert policy.passed
    assert not evaluation_shortfalls(policy, summary)
    assert summary.success_rate == pytest.approx(policy.held_out.success_rate, abs=0.005)
    assert summary.mean_return == pytest.approx(policy.held_out.mean_return, rel=0.01)


def test_five_minute_hovers_neither_drift_nor_spin_nor_ring():
    policy = load_policy(shipped_policy("hover"))
    task = policy.make_task()
    task.duration_s = 300.0
    film = Rollouts(task, network_pilot(policy.shape)).record(
        policy.weights, episode_keys(0, np.arange(64))
    )
    errors_m = np.linalg.norm(film.goal.position_m - film.state.position_m, axis=0)
    rates_radps = np.linalg.norm(film.state.rates_radps, axis=0)
    assert film.is_live.all()
    assert errors_m[500:].max() < 0.25
    assert (
        np.abs(film.observation[policy.observation.index("heading_error_rad")][1000:]).max() < 0.1
    )
    for signal in (errors_m, rates_radps):
        assert signal[-3000:].mean() < 1.2 * signal[1000:4000].mean()


def test_one_seed_gives_one_policy_whatever_the_threads(monkeypatch):
    def weights(seed, threads):
        monkeypatch.setattr("numba.config.NUMBA_NUM_THREADS", threads)
        return train(
            "hover", seed=seed, settings=dataclasses.replace(QUICK, rounds=1)
        ).policy.weights.tolist()

    assert weights(1, threads=1) == weights(1, threads=3) != weights(2, threads=1)


def test_ctrl_c_keeps_the_best_policy_so_far():
    def interrupt(generation, total):
        if generation.number == 15:
            raise KeyboardInterrupt

    result = train("hover", profile="ideal", on_generation=interrupt)
    assert result.interrupted
    assert result.policy.training.generations_run == 15
    assert result.held_out.mean_return > 600


@pytest.mark.parametrize("task", ["hover", "fw-cruise"])
def test_the_search_starts_from_a_zero_action(task):
    search = Search(find_task(task).make(), Settings(), seed=0)
    output = search.space.shape.unpack(search.finalists[0])[-1]
    assert not output.gains.any()
    assert not output.offsets.any()


@pytest.mark.parametrize(
    ("settings", "least_return"),
    [
        (Settings(optimizer="ars"), 670),
        (Settings(start="clone", generations=1), 670),
        (Settings(gains="all", generations=100), 638),
        (Settings(hidden_layers=(16,), rounds=5), 680),
    ],
    ids=["ars", "clone", "all gains", "hidden"],
)
def test_other_settings_learn_too(settings, least_return, tmp_path):
    result = train("hover", profile="ideal", settings=settings)
    assert result.held_out.mean_return > least_return
    result.policy.save(tmp_path / "policy.yaml")
    assert evaluate(load_policy(tmp_path / "policy.yaml"), 64) == evaluate(result.policy, 64)


@pytest.mark.parametrize("name", OPTIMIZERS)
def test_ask_and_tell_climb_a_bowl(name):
    peak = np.array([2.0, -1.0, 0.5])
    optimizer = OPTIMIZERS[name](np.zeros(3), 0.5, 32, np.random.default_rng(0))
    for _ in range(150):
        optimizer.tell(-np.sum((optimizer.ask() - peak) ** 2, axis=1))
    assert optimizer.mean == pytest.approx(peak, abs=0.05)


@pytest.mark.parametrize(
    ("trials", "chosen", "flown"),
    [
        ([(0, 0, 0), (0, 0, 0)], 0, 1),
        ([(1, 0, 0), (0, 0, 1), (0, 1, 0), (0, 0, 0), (0, 0, 0)], 3, 3),
        ([(0, 1, 9), (0, 2, 0), (0, 1, 2), (1, 0, 0)], 2, 3),
    ],
    ids=["the best passes", "a later one passes", "none passes"],
)
def test_the_first_finalist_that_passes_with_no_unsafe_flight_is_chosen(trials, chosen, flown):
    """Each trial is the faults of the loop, those of the flights, and the crashes."""
    policy, tried = load_policy(shipped_policy("hover")), []

    class Scripted:
        task = policy.make_task()

        def judge_loop(self, layers):
            return {}, ["fault"] * trials[layers[0]][0]

        def fly(self, layers, episodes, stream):
            assert stream != Stream.HELD_OUT
            tried.append(layers)
            return dataclasses.replace(policy.held_out, crashes=trials[layers[0]][2])

        def judge_flights(self, layers, summary, stream):
            return None, ["fault"] * trials[layers[0]][1]

    finalists = [(index,) for index in range(len(trials))]  # a number stands for the one layer
    assert best_trial(finalists, Scripted(), 10_000).layers == (chosen,)
    assert len(set(tried)) == flown


def test_settings_from_python_are_checked_too():
    with pytest.raises(InputError, match="population"):
        train("hover", settings=dataclasses.replace(QUICK, population=10**9))


def test_train_and_evaluate_from_the_command_line(cli, tmp_path):
    status, output, _ = cli("train", "hover", "--profile", "ideal", "--json")
    trained = json.loads(output)
    assert status == 0
    assert trained["env_steps"] > 1e6 > trained["search_seconds"] > 0
    assert sorted(path.name for path in tmp_path.glob("runs/*/*")) == ["hover.html", "hover.yaml"]
    evaluated = json.loads(cli("evaluate", trained["policy"], "--episodes", 200, "--json")[1])
    assert evaluated.keys() == trained["held_out"].keys()
    assert (evaluated["terminations"], evaluated["success_rate"]) == ({"time_limit": 100}, 1)


def test_a_policy_that_does_not_pass_says_so_everywhere(cli, tmp_path):
    (tmp_path / "short.yaml").write_text("generations: 1\npopulation: 8\n")
    status, output, _ = cli("train", "hover", "--config", "short.yaml", "--out", "p.yaml")
    assert status == 1
    assert "DID NOT PASS" in output
    assert "passed: false" in (tmp_path / "p.yaml").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["train", "hovr"], "did you mean 'hover'"),
        (["train", "hover", "--airframe", "x5OO"], "did you mean 'x500'"),
        (["train", "hover", "--seed", "-1"], "seed: -1"),
        (["train", "hover", "--out", "taken.yaml"], "taken.yaml: already exists"),
        (["train", "hover", "--out", "taken.yaml/p.yaml"], "not a writable folder"),
        (["train", "hover", "--config", "taken.yaml"], "taken.yaml: unknown key 'generatons'"),
        (["evaluate", "none.yaml"], "none.yaml: cannot be read"),
        (["evaluate", shipped_policy("hover"), "--episodes", 10**12], "episodes"),
    ],
)
def test_bad_input_exits_2_and_writes_nothing(cli, tmp_path, arguments, message):
    (tmp_path / "taken.yaml").write_text("generatons: 1")
    status, output, error = cli(*arguments)
    assert (status, output) == (2, "")
    assert message in error
    assert [path.read_text() for path in tmp_path.iterdir()] == ["generatons: 1"]
