"""Exported C against the Python law, and exported ONNX against onnxruntime."""

import dataclasses
import json
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
from c_law import assert_same_commands, built, python_commands, recorded_flight, rows

from uav_learning import Policy, export_policy, import_policy, load_policy
from uav_learning.control.network import ACTIVATIONS, Hidden, Shape
from uav_learning.flight.policy import shipped_policy
from uav_learning.maths import Quaternion
from uav_learning.tasks.catalogue import find_task

HOVER = load_policy(shipped_policy("hover"))
AWKWARD = """
from uav_learning.maths import *
from uav_learning.tasks.hover import Hover

class Awkward(Hover):
    def observe(self, state, goal):
        double, int = state.velocity_mps.x, state.position_m.z
        clip = -(-double) - (int - double) / (2.0 * int)
        if double > 0.0 and not int < 1.0:
            clip = exp(clip) % 0.7 + int**1.5
        either = (double > 0.1) ^ (int > 3.0) | (abs(double) < 0.01)
        return {"*/ odd ??/": clip, "état": either, "2nd": sin(int) * log(int), "one": 1.0}
"""


def with_layers(policy, *activations):
    """Its own gains, and random hidden layers that add a little to them."""
    shape = Shape(len(policy.observation), tuple(Hidden(9, name) for name in activations))
    layers = shape.unpack(np.random.default_rng(0).normal(0, 0.2, shape.size).astype(np.float32))
    layers[-1].gains[:, : shape.inputs] = policy.gains[:, : shape.inputs]
    return dataclasses.replace(policy, layers=layers)


@pytest.mark.parametrize(
    ("task", "profile"), [("trajectory", "flight"), ("fw-cruise", "flight"), ("hover", "ideal")]
)
def test_c_gives_the_python_laws_commands(task, profile, tmp_path):
    policy = load_policy(shipped_policy(task, profile))
    assert_same_commands(policy, recorded_flight(policy), tmp_path)


def test_c_runs_every_activation(tmp_path):
    assert_same_commands(with_layers(HOVER, *ACTIVATIONS), recorded_flight(HOVER), tmp_path)


def test_c_follows_a_users_branches_whatever_their_names(tmp_path):
    (tmp_path / "task.py").write_text(AWKWARD)
    source = find_task(f"{tmp_path}/task.py:Awkward")
    task = source.make(profile="flight")
    shape = Shape(len(task.observation_names))
    policy = Policy.of(source, task, shape.unpack(np.full(shape.size, 0.02, np.float32)))
    assert_same_commands(policy, recorded_flight(HOVER), tmp_path)
    assert "IT HAS NOT PASSED" in (tmp_path / "law.h").read_text()


def test_c_refuses_a_faulty_state_or_period_and_carries_on(tmp_path):
    flight, replay = recorded_flight(HOVER), built(HOVER, tmp_path)
    inputs = rows(flight)
    size = rows(python_commands(HOVER, HOVER.law, flight[:1])).shape[1]
    state, goal = flight[50]
    lost = state._replace(position_m=state.position_m * np.nan)
    unset = state._replace(attitude=Quaternion(0.0, 0.0, 0.0, 0.0))
    for faulty in rows([(lost, goal), (unset, goal)]):
        commands, answered = replay(np.insert(inputs, 50, faulty, axis=0), size)
        assert answered == len(flight)
        assert not commands[50].any()
        np.testing.assert_array_equal(np.delete(commands, 50, axis=0), replay(inputs, size)[0])
    for period_s in (20.0, -0.02, np.nan):  # only the first step, whose dt_s is 0, is answered
        assert replay(inputs, size, period_s=period_s)[1] == 1


def test_c_gives_arduplane_its_angles(tmp_path):
    source = find_task("fw-cruise")
    task = source.make(
        Path(__file__).parents[1] / "benchmarks/airframes/arduplane_sitl.yaml", "flight"
    )
    shape = Shape(len(task.observation_names))
    policy = Policy.of(source, task, shape.unpack(np.full(shape.size, 0.005, np.float32)))
    assert_same_commands(
        policy, recorded_flight(load_policy(shipped_policy("fw-cruise"))), tmp_path
    )
    assert "law_vec3 angles_rad;" in (tmp_path / "law.h").read_text()


@pytest.mark.parametrize("activations", [(), tuple(ACTIVATIONS)])
def test_onnx_runs_elsewhere_and_comes_back(activations, tmp_path):
    policy = with_layers(HOVER, *activations)
    (path,) = export_policy(policy, tmp_path / "policy.onnx")
    seen = np.random.default_rng(1).normal(0, 0.3, (200, len(policy.observation))).astype("f4")
    session = onnxruntime.InferenceSession(path)
    np.testing.assert_allclose(session.run(None, {"observation": seen})[0], policy(seen), atol=1e-5)
    assert json.loads(session.get_modelmeta().custom_metadata_map["action"]) == [*policy.actions]
    np.testing.assert_allclose(import_policy(path, "hover")(seen), policy(seen), atol=1e-5)


def test_the_command_loses_no_file(cli):
    policy = shipped_policy("hover")
    Path("mine.h").write_text("mine")
    status, _, error = cli("export", policy, "--out", "mine.c")
    assert (status, Path("mine.h").read_text(), Path("mine.c").exists()) == (2, "mine", False)
    assert "mine.h: already exists" in error
    status, output, _ = cli("export", policy, "--out", "mine.c", "--overwrite", "--json")
    assert json.loads(output) == {"files": ["mine.c", "mine.h"], "passed": True, "reasons": []}
    assert "ends in .c or .onnx" in cli("export", policy, "--out", "mine.txt")[2]
