"""A user's task compiles to what Python would do, or is refused at its line."""

import copy
import math
import pickle
import re
import sys
import textwrap

import pytest

from uav_learning import InputError, maths
from uav_learning.maths import UP, Vec3
from uav_learning.tasks import Goal, State
from uav_learning.tasks.catalogue import TASKS, find_task
from uav_learning.tasks.fingerprint import fingerprint

HEADER = """\
import functools, io, math, random, time
import numpy as np
from uav_learning.maths import *
from uav_learning.tasks import *
from uav_learning.tasks.hover import Hover
"""


def written(folder, body, above=""):
    """The name of a new task, which is `Hover` with the given class body."""
    folder.mkdir(exist_ok=True)
    body = textwrap.indent(textwrap.dedent(body), "    ")
    (folder / "task.py").write_text(f"{HEADER}{above}\nclass Mine(Hover):\n{body}\n")
    return f"{folder}/task.py:Mine"


def made(folder, body, above=""):
    return find_task(written(folder, body, above)).make()


SCALED = """
    scale_m = 2.0
    def reward(self, moment):
        return gaussian(moment.distance_m, self.scale_m)
"""


def test_the_fingerprint_ignores_how_a_task_is_written(tmp_path):
    rewritten = '''
        """The same arithmetic."""
        width_m = 2.0 + 1e-12
        def reward(self, now):
            unused = now.speed_mps * 3  # recorded first, which renumbers the rest
            ratio = now.distance_m / self.width_m
            return exp(-ratio * ratio)
    '''
    assert fingerprint(made(tmp_path, SCALED)) == fingerprint(made(tmp_path, rewritten))


def test_the_fingerprint_follows_every_hook_and_setting(tmp_path):
    edits = [
        "",
        "scale_m = 2.001",
        "duration_s = 11.0",
        "reach_m = 3.0",
        "def start(self, rng): return State(UP * rng.uniform(2, 3)), Goal(UP)",
        "def start(self, rng): return State(UP * rng.uniform(2, 4)), Goal(UP)",
        "def goal(self, plan, state, time_s): return Goal(UP * time_s)",
        "def observe(self, state, goal): return {'a_m': state.position_m}",
        "def observe(self, state, goal): return {'b_m': state.position_m}",
        "def observe(self, state, goal): return {'b_m': goal.position_m}",
        "def progress(self, moment): return moment.plan._replace(heading_rad=1.0)",
        "def ending(self, moment): return Ending(1 if moment.time_s > 1 else 0)",
        "def ending(self, moment): return Ending(1 if moment.time_s >= 1 else 0)",
        "def succeeded(self, moment): return True",
        "def finishing_reward(self, moment): return 1.0",
    ]
    prints = {fingerprint(made(tmp_path, f"{SCALED}    {edit}")) for edit in edits}
    assert len(prints) == len(edits)


def test_the_fingerprint_follows_data_that_the_task_reads(tmp_path):
    def with_scale(text):
        (data := tmp_path / "scale.txt").write_text(text)
        return fingerprint(made(tmp_path, f"{SCALED}    scale_m = np.loadtxt('{data}').item()"))

    assert with_scale("2") == with_scale("2.0 # metres") != with_scale("3")


@pytest.mark.parametrize("profile", ["ideal", "flight"])
def test_each_built_in_task_has_its_own_fingerprint(profile):
    assert len({fingerprint(find_task(name).make(None, profile)) for name in TASKS}) == len(TASKS)


def observed(task, speed_mps=0.0):
    return task.observe(State(UP, Vec3(speed_mps, 0.0, 0.0)), Goal(UP))["seen"]


def seeing(expression, before="pass"):
    """An `observe` of one expression of the speed, `v`."""
    return f"""
        def observe(self, state, goal):
            v = state.velocity_mps.x
            {before}
            return {{"seen": {expression}}}
    """


def assert_refused_at(path, line, cause, make):
    number = [text.strip() for text in path.read_text().splitlines()].index(line) + 1
    with pytest.raises(InputError, match=rf"{re.escape(path.name)}:{number}: .*{cause}"):
        make()


@pytest.mark.parametrize(
    "unsafe", ["sqrt(v)", "log(v)", "1 / v", "v ** -1", "clip(v ** 0.5, 0, 2)", "3 % v", "9 ** -v"]
)
def test_where_guards_an_invalid_argument_in_flight(tmp_path, unsafe):
    task = made(tmp_path, seeing(f"where(v > 0, {unsafe}, 7.0)"))
    assert [observed(task, speed_mps) for speed_mps in (0.0, -1.0, -1e6)] == [7.0] * 3
    assert observed(task, 2.0) == pytest.approx(eval(unsafe, vars(maths) | {"v": 2.0}))


def test_a_zero_weight_does_not_hide_nan(tmp_path):
    assert math.isnan(observed(made(tmp_path, seeing("0.0 * log(v)")), -1.0))


def test_the_logarithm_of_a_negative_reward_is_refused_at_its_method(tmp_path):
    line = "def reward(self, moment): return log(0.8 - moment.distance_m)"
    source = find_task(written(tmp_path, line))
    assert_refused_at(tmp_path / "task.py", line, "reward: gave NaN", source.make)


KEEPER = """
    count, log = 0, []
    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        self.numpy, self.python = np.random.default_rng(0), random.Random(0)
        self.table, self.ticks = np.zeros(3), iter(range(99))
    @functools.cached_property
    def cached(self):
        return []
"""
SHARED = "GENERATOR, SEEN, TOTAL = np.random.default_rng(0), {}, 0"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("v = np.random.uniform(-3, 3)", "random"),
        ("v = random.random() < 2", "random"),
        ("v = self.numpy.normal()", "random"),
        ("v = self.python.random()", "random"),
        ("v = GENERATOR.normal()", "random"),
        ("v = np.random.default_rng().normal()", "random"),
        ("v = time.time() > 0", "clock"),
        ("import datetime; v = datetime.datetime.now().year", "clock"),
        ("self.count += 1", "outlives"),
        ("self.count += self.precision_reward(0.1)", "outlives"),
        ("self.last_mps = v", "outlives"),
        ("if v < 0: self.has_reversed = True", "outlives"),
        ("Mine.count += 1", "outlives"),
        ("self.log.append(1)", "outlives"),
        ("self.cached; pass\nself.cached.append(1)", "outlives"),
        ("self.table[1] += 1", "outlives"),
        ("next(self.ticks)", "outlives"),
        ("SEEN['v'] = 1", "outlives"),
        ("global TOTAL; TOTAL += 1", "outlives"),
        ("v = ~(v > 0)", "use `not`"),
        ("v = v > 0.5 & v < 2", "brackets"),
        ("v = (v > 0) << 1", "shifts"),
    ],
)
def test_an_impure_or_ambiguous_line_is_refused(tmp_path, line, cause):
    body = textwrap.dedent(KEEPER) + textwrap.dedent(
        seeing("v", line.replace("\n", "\n" + " " * 12))
    )
    source = find_task(written(tmp_path, body, SHARED))
    assert_refused_at(tmp_path / "task.py", line.splitlines()[-1], cause, source.make)


@pytest.mark.parametrize(
    ("body", "line", "cause"),
    [
        (
            """
            def start(self, rng):
                return State(UP * 3), Goal(UP * np.random.uniform(2, 4))
            """,
            "return State(UP * 3), Goal(UP * np.random.uniform(2, 4))",
            "random",
        ),
        (
            """
            def start(self, rng): return State(UP * 3), {"steps": 0}
            def goal(self, plan, state, time_s): return Goal(UP * 3)
            def progress(self, moment):
                moment.plan["steps"] += 1
                return moment.plan
            """,
            'moment.plan["steps"] += 1',
            "outlives",
        ),
        (
            """
            def ending(self, moment, calls=[]):
                calls.append(1)
                return Ending(len(calls) > 50)
            """,
            "calls.append(1)",
            "outlives",
        ),
        (
            """
            def reward(self, moment):
                try: return 1 / moment.distance_m
                except ZeroDivisionError: return 0.0
            """,
            "except ZeroDivisionError: return 0.0",
            "never raises",
        ),
        (
            """
            def reward(self, moment):
                try: return math.sqrt(moment.distance_m)
                except Exception: return 0.0
            """,
            "try: return math.sqrt(moment.distance_m)",
            "only known in flight",
        ),
        (
            line := "def reward(self, moment): return random.Random().random()",
            line,
            "random number",
        ),
        (
            line := "def reward(self, moment, tape=io.BytesIO(b'ab')): return tape.read(1)[0]",
            line,
            "two results",
        ),
        (line := "def reward(self, moment): moment.time_s", line, "must return"),
    ],
)
def test_a_method_that_would_compile_differently_is_refused(tmp_path, body, line, cause):
    assert_refused_at(tmp_path / "task.py", line, cause, find_task(written(tmp_path, body)).make)


def test_caches_constants_and_local_changes_are_pure(tmp_path):
    body = """
        def __init__(self, *arguments, **options):
            super().__init__(*arguments, **options)
            self.offset = 1.0
        @functools.cached_property
        def gains(self):
            return [doubled(1.0), np.random.default_rng(0).uniform(1.0, 1.0)]
        def observe(self, state, goal):
            import logging, colorsys
            logging.getLogger("task").debug("observing")
            terms = [self.offset]
            for gain in self.gains:
                terms.append(gain * state.velocity_mps.x)
            return {"seen": sum(terms)}
    """
    task = made(tmp_path, body, "@functools.lru_cache\ndef doubled(x): return 2 * x")
    copies = task, copy.deepcopy(task), pickle.loads(pickle.dumps(task))
    assert [observed(each, 2.0) for each in copies] == [7.0] * 3


@pytest.mark.parametrize(
    ("above", "inside", "file"),
    [
        ("import tuning", "pass", "tuning.py"),
        ("", "import tuning", "tuning.py"),
        ("from parts import tuning", "pass", "parts/tuning.py"),
        ("import parts.tuning as tuning", "pass", "parts/tuning.py"),
    ],
)
def test_each_load_has_its_own_modules_beside_the_file(tmp_path, above, inside, file):
    def source(folder, gain):
        (tmp_path / folder / file).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / folder / "gain.py").write_text(f"GAIN = {gain}")
        (tmp_path / folder / file).write_text("from gain import GAIN")
        return find_task(written(tmp_path / folder, seeing("v * tuning.GAIN", inside), above))

    tasks = [source(folder, gain).make() for folder, gain in (("a", 2), ("b", 3), ("a", 4))]
    assert [observed(task, 1.0) for task in tasks] == [2, 3, 4]
    assert len(set(map(fingerprint, tasks))) == 3
    assert not {"tuning", "gain", "parts"} & sys.modules.keys()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("def scaled(v): return v +", "SyntaxError"),
        ("GAIN = 1 / 0", "ZeroDivisionError"),
        ("def scaled(v): return math.exp(v)", "only known in flight"),
        ("def scaled(v): return SEEN.append(v) or v", "outlives"),
    ],
)
def test_a_fault_beside_the_file_is_blamed_on_its_own_line(tmp_path, line, cause):
    (path := tmp_path / "tuning.py").write_text(f"import math\nSEEN = []\n{line}\n")
    body = seeing("tuning.scaled(v)", "import tuning")
    assert_refused_at(path, line, cause, lambda: made(tmp_path, body))
