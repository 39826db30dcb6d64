"""A user's task compiles to what Python would do, or is refused at its line."""

import textwrap

import pytest

from uav_learning.tasks.catalogue import TASKS, find_task
from uav_learning.tasks.fingerprint import fingerprint

HEADER = """\
import functools, math, random, time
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
