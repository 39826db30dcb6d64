import contextlib
import errno
import itertools
import math
import os
import subprocess
import sys
from unittest import mock

import numba
import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from uav_learning import InputError, load_policy, maths
from uav_learning.engine import drivers, kernels
from uav_learning.engine.blocks import NO_WEIGHTS, Blocks
from uav_learning.engine.kernels import compile_kernel
from uav_learning.engine.keys import Stream, episode_keys
from uav_learning.engine.pilots import expert_pilot, network_pilot
from uav_learning.engine.program import load, storing
from uav_learning.engine.rollouts import Rollouts
from uav_learning.flight.policy import shipped_policy
from uav_learning.simulation.episode import Episode
from uav_learning.tasks import Goal, State
from uav_learning.tasks.catalogue import TASKS, find_task
from uav_learning.tasks.hover import Hover
from uav_learning.tracing.branches import down_every_branch, trace_call
from uav_learning.tracing.replay import Replayed
from uav_learning.tracing.symbols import Graph


def trace(layout, function):
    graph = Graph()
    return storing(graph, layout, function(graph, load(graph, layout)))


def compiled(function, x, y):
    """`function(x, y)` through the engine, for arrays of each."""
    program = trace((0, 1), lambda graph, rows: (graph.all_paths(lambda: function(*rows)), rows[1]))
    blocks = Blocks((0, 1), len(x))
    blocks.write(0, x)
    blocks.write(1, y)
    compile_kernel(drivers.each_block, program)(blocks.array, NO_WEIGHTS)
    return blocks.read(0)


def branching(x, y):
    if x > 0 and not y > 1:
        return max(x, y) % 0.7
    if x < -2 or y < -2:
        return 3.0
    return (x > y) * 2 + abs(y) ** 1.5 + (x + 20) ** -2 + 2 ** (y // 4)


@pytest.mark.parametrize(
    "function",
    [
        lambda x, y: maths.exp(x) / maths.exp(x + 0.1 * y),
        lambda x, y: maths.log(x * x + 1e-6),
        lambda x, y: maths.sin(x) + maths.cos(y),
        maths.atan2,
        lambda x, y: maths.wrap_angle(x) + maths.clip(y, -1.0, 2.0),
        branching,
    ],
)
def test_compiled_functions_agree_with_python(function):
    x, y = np.random.default_rng(0).uniform(-10, 10, (2, 2000)).astype(np.float32)
    plain = [function(*pair) for pair in zip(x.tolist(), y.tolist(), strict=True)]
    assert compiled(function, x, y) == pytest.approx(plain, rel=3e-6, abs=3e-6)


AWKWARD = (0.0, -0.0, 1.0, -1.0, 0.5, -2.5, 2.0, -3.0, math.inf, -math.inf, math.nan)
# These round nothing on such numbers, so no jump can fall between float32 and float64.
EXACT = (
    *(f"({{}} {sign} {{}})" for sign in ("+", "-", "*", "%", "//", "<", ">=", "==", "!=", "or")),
    *(f"{name}({{}}, {{}})" for name in ("min", "max", "minimum", "maximum")),
    *("abs({})", "(-{})", "(+{})", "floor({})", "(not {})", "({} * 0)", "({} < {} <= {})"),
    *("where({}, {}, {})", "({} if {} else {})", "(({} < x) ^ ({} > y))"),
)
ROUNDED = (
    *(f"{name}({{}})" for name in ("sqrt", "log", "exp", "sin", "cos", "")),
    *("atan2({}, {})", "{} / {}", "{} ** {}", "(-2) ** {}", "0 ** {}", "{} / 0"),
    *(f"{{}} ** {exponent}" for exponent in (0, 3, -2, 0.5, -1.5, 17)),
)


def applied(forms, operands):
    """Each form's first operand is a variable or holds one, so Python folds nothing itself."""
    rest = operands | st.sampled_from(["0", "1", "2.0", "(-1.5)"])
    return st.builds(str.format, st.sampled_from(forms), operands, rest, operands)


VARIABLES = st.sampled_from("xy")
SHALLOW = VARIABLES | applied(EXACT, VARIABLES)
OPERANDS = SHALLOW | applied(EXACT, SHALLOW)


def function_of(expression):
    return eval(f"lambda x, y: {expression}", dict(vars(maths)))


def is_accepted(expression):
    """A branch on which constants alone raise, as `0 ** -1` does, is refused while tracing."""
    try:
        trace_call(function_of(expression), 0.0, 0.0)
    except (ZeroDivisionError, TypeError):
        return False
    return True


def assert_compiles_as_python(expressions):
    functions = list(map(function_of, expressions))
    pairs = list(itertools.product(AWKWARD, repeat=2))

    def each(graph, rows):
        with graph.exactly():
            return [*rows[:2], *(down_every_branch(graph, f, *rows[:2]) for f in functions)]

    layout = tuple(range(2 + len(functions)))
    blocks = Blocks(layout, len(pairs))
    for row, values in enumerate(zip(*pairs, strict=True)):
        blocks.write(row, values)
    program = trace(layout, each)
    compile_kernel(drivers.each_block, program)(blocks.array, NO_WEIGHTS)
    for row, text, function in zip(layout[2:], expressions, functions, strict=True):
        replayed = list(itertools.starmap(Replayed(function), pairs))
        with np.errstate(over="ignore"):
            narrowed = np.float32(replayed)
        np.testing.assert_allclose(blocks.read(row), narrowed, 1e-4, 1e-4, err_msg=text)
        for pair, value in zip(pairs, replayed, strict=True):
            with contextlib.suppress(ArithmeticError):  # where Python has no answer
                plain = function(*pair)
                plain = math.nan if isinstance(plain, complex) else float(plain)
                assert float(value) == pytest.approx(plain, nan_ok=True), (text, pair)


def test_every_operation_compiles_as_python_on_awkward_numbers():
    assert_compiles_as_python([form.format("x", "y", "(-x)") for form in EXACT + ROUNDED])


@settings(max_examples=4, phases=[Phase.generate])  # each example is a compilation
@given(st.lists(applied(ROUNDED, OPERANDS).filter(is_accepted), min_size=40, max_size=40))
def test_random_expressions_compile_as_python(expressions):
    assert_compiles_as_python(expressions)


def test_whole_numbers_divide_exactly():
    counts = np.arange(500.0)
    assert list(compiled(lambda x, y: x % 41 + x // 41, counts, counts)) == list(
        counts % 41 + counts // 41
    )


@pytest.mark.parametrize("profile", ["ideal", "flight"])
@pytest.mark.parametrize("task", TASKS)
def test_a_compiled_episode_is_the_plain_python_one(task, profile):
    policy = load_policy(shipped_policy(task, profile))
    episode = Episode(policy.make_task())
    film = Rollouts(episode.task, network_pilot(policy.shape)).record(
        policy.weights, episode_keys(5, 2)
    )
    now = episode.start(maths.Draws(5, 0, 2, 0))
    for step in range(100):
        now, moment = episode.step(now, policy.decide, maths.Draws(5, 0, 2, step + 1))
        outcome = episode.judge(now, moment)
        assert now.action == pytest.approx([each[step, 0] for each in film.action], abs=2e-3)
        assert outcome.reward == pytest.approx(film.reward[step, 0], abs=2e-3)


def test_results_do_not_depend_on_threads_or_neighbours():
    policy = load_policy(shipped_policy("hover"))
    rollouts = Rollouts(policy.make_task(), network_pilot(policy.shape))
    candidates = policy.weights * np.array([[1.0], [0.0], [math.nan]], np.float32)
    keys = episode_keys(0, np.arange(70))
    alone = rollouts.run(candidates, keys, threads=1)
    shuffled = rollouts.run(candidates, keys[::-1], threads=3)
    np.testing.assert_array_equal(alone, np.array(shuffled)[:, :, ::-1])
    assert alone.length[0].min() == 500 > alone.length[1].mean() > alone.length[2].max() > 0


def test_the_error_is_the_rms_of_each_second_half():
    rollouts = Rollouts(find_task("waypoint").make(), expert_pilot)
    keys = episode_keys(0, np.arange(5))
    results, film = rollouts.run(NO_WEIGHTS, keys), rollouts.record(NO_WEIGHTS, keys)
    after_m = np.linalg.norm(film.goal.position_m - film.state.position_m, axis=0)[1:]
    for episode, length in enumerate(results.length[0].astype(int)):
        late_m = after_m[length // 2 : length, episode]
        assert results.error_m[0, episode] == pytest.approx(np.sqrt(np.mean(late_m**2)), rel=0.02)


def test_whole_episodes_earn_what_their_recorded_steps_do():
    """Only the first carries values, such as the curve's goal, from one step to the next."""
    policy, keys = load_policy(shipped_policy("trajectory")), episode_keys(0, np.arange(20))
    rollouts = Rollouts(policy.make_task(), network_pilot(policy.shape))
    stepped = rollouts.record(policy.weights, keys).reward.sum(axis=0)
    assert rollouts.run(policy.weights, keys).total_reward[0] == pytest.approx(stepped, rel=1e-4)


def test_streams_and_seeds_share_no_episode():
    rollouts = Rollouts(find_task("hover").make(), expert_pilot)
    keys = [episode_keys(seed, np.arange(500), stream) for seed in (0, 1) for stream in Stream]
    starts = rollouts.start(np.concatenate(keys))
    positions_m = np.column_stack(starts.read(rollouts.layout.snapshot.plant.body.position_m))
    assert len(np.unique(positions_m, axis=0)) == 4000


class Branchy(Hover):
    def start(self, rng):
        height_m = max(rng.uniform(-3.0, 5.0), 2.0)
        return State(maths.Vec3(rng.within(1.0), 0.0, height_m)), Goal(maths.UP)


def test_a_branch_on_a_draw_starts_as_plain_python_does():
    task = find_task(Branchy).make()
    rollouts = Rollouts(task, expert_pilot)
    starts = rollouts.start(episode_keys(np.arange(40), 0))
    positions_m = np.column_stack(starts.read(rollouts.layout.snapshot.plant.body.position_m))
    plain_m = [task.start(maths.Draws.seeded(seed))[0].position_m for seed in range(40)]
    np.testing.assert_allclose(positions_m, plain_m, atol=1e-5)


@pytest.mark.parametrize(
    ("method", "message"),
    [
        ("start(self, rng): return self.upset(rng, UP)", r"task\.py:4: start must give a Goal"),
        ("observe(self, state, goal): return [1.0]", r"task\.py:4: observe must give a dict"),
        ("ending(self, moment): return moment.distance_m < 1", "4: ending must give an Ending"),
        ("reward(self, moment): return moment.state.position_m", "4: reward must give a number"),
        ("reward(self, moment): return sqrt(1 - moment.time_s)", "reward: gave NaN"),
    ],
)
def test_a_wrong_result_names_the_method(tmp_path, method, message):
    (path := tmp_path / "task.py").write_text(
        "from uav_learning.maths import *\nfrom uav_learning.tasks.hover import Hover\n"
        f"class Mine(Hover):\n    def {method}\n"
    )
    with pytest.raises(InputError, match=message):
        Rollouts(find_task(f"{path}:Mine").make(), expert_pilot).run(NO_WEIGHTS, episode_keys(0, 0))


def test_a_new_formula_in_any_file_is_compiled_and_a_new_number_is_not(tmp_path):
    (tmp_path / "task.py").write_text(
        "import helper\nfrom uav_learning.tasks.hover import Hover\n"
        "class Mine(Hover):\n    def reward(self, moment): return helper.reward(moment)\n"
    )
    script = (
        "import gymnasium, uav_learning.envs\n"
        "env = gymnasium.make('uav_learning/Hover-v0', task='task.py:Mine', profile='ideal')\n"
        "env.reset(seed=0)\nprint(env.step([0] * 4)[1])"
    )

    def run(formula):
        (tmp_path / "helper.py").write_text(f"def reward(moment): return moment.time_s {formula}")
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
        command = [sys.executable, "-B", "-c", script]
        output = subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)
        return round(float(output), 3), len(list(tmp_path.rglob("*.bin")))

    assert [run("* 50"), run("* 25"), run("+ 25")] == [(1.0, 2), (0.5, 2), (25.02, 3)]


def test_quadrotors_of_any_size_share_their_machine_code(tmp_path):
    def loaded_after(mass_kg, arm_length_m, hover_throttle):
        (path := tmp_path / "quad.yaml").write_text(
            f"{{autopilot: px4, {mass_kg=}, {arm_length_m=}, {hover_throttle=}}}".replace("=", ": ")
        )
        task = find_task("hover").make(path, "flight")
        Rollouts(task, expert_pilot).run(NO_WEIGHTS, episode_keys(0, 0))
        return len(kernels._loaded)

    assert loaded_after(0.9, 0.16, 0.42) == loaded_after(2.0, 0.25, 0.5)


@pytest.fixture
def from_cache(monkeypatch, tmp_path):
    """Runs a kernel as a new process would, and tells whether all of it was found in the cache."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    each_block, machine_code = drivers.each_block.py_func, kernels._machine_code

    def run():
        driver, compiler = drivers.driver(each_block), mock.Mock(wraps=machine_code)
        monkeypatch.setattr(drivers, "each_block", driver)
        monkeypatch.setattr(kernels, "_machine_code", compiler)
        monkeypatch.setattr(kernels, "_loaded", {})
        assert compiled(lambda x, y: x * 321.0 + y, [1.0], [2.0]) == [323.0]
        return bool(driver.stats.cache_hits) and not compiler.called

    return run


def test_it_runs_with_nowhere_to_cache(from_cache, monkeypatch):
    def refuse(*_, **__):
        raise PermissionError

    monkeypatch.setattr("tempfile.TemporaryFile", refuse)  # how Numba tries each folder
    assert [from_cache(), from_cache()] == [False, False]


def one_bit_flipped(content):
    middle = len(content) // 2
    return content[:middle] + bytes([content[middle] ^ 1]) + content[middle + 1 :]


@pytest.mark.parametrize(
    ("suffix", "damage"),
    [
        ("nbi", lambda content: content[:-20]),
        ("nbi", lambda content: b"garbage"),
        ("nbc", lambda content: b""),
        ("nbc", one_bit_flipped),
        ("bin", lambda content: b""),
        ("bin", one_bit_flipped),
    ],
)
def test_a_damaged_cache_is_healed(from_cache, tmp_path, suffix, damage):
    assert not from_cache()
    (path,) = tmp_path.rglob(f"*.{suffix}")
    path.write_bytes(damage(path.read_bytes()))
    assert [from_cache(), from_cache()] == [False, True]


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EROFS])
def test_it_runs_when_the_cache_cannot_be_written(from_cache, monkeypatch, tmp_path, code):
    def refuse(*_):
        raise OSError(code, os.strerror(code))

    from_cache()
    for suffix in ("nbi", "bin"):
        next(tmp_path.rglob(f"*.{suffix}")).write_bytes(b"garbage")
    monkeypatch.setattr(os, "replace", refuse)  # how Numba finishes each file
    monkeypatch.setattr("pathlib.Path.write_bytes", refuse)
    assert [from_cache(), from_cache()] == [False, False]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("return math.exp(-moment.distance_m)", "uav_learning.maths"),
        ("return [1.0, 0.5][moment.distance_m > 1]", "only known in flight"),
        ("return moment.distnce_m", "distnce_m"),
        ("while moment.distance_m > len(seen): seen.append(1)", "loop"),
    ],
)
def test_code_that_cannot_compile_names_the_users_line(tmp_path, line, cause):
    (path := tmp_path / "task.py").write_text(
        "import math\nfrom uav_learning.tasks.hover import Hover\nclass Mine(Hover):\n"
        f"    def reward(self, moment):\n        seen = []\n        {line}\n        return 0.0\n"
    )
    with pytest.raises(InputError, match=rf"task\.py:6: .*{cause}"):
        Rollouts(find_task(f"{path}:Mine").make(), expert_pilot).run(NO_WEIGHTS, episode_keys(0, 0))
