"""A user's own controller is a policy like any other, and runs only when its file is named."""

import dataclasses
import json
from pathlib import Path

import numpy as np
import pytest
from c_law import assert_same_commands, recorded_flight

from uav_learning import InputError, evaluate, import_policy, load_airframe, load_policy, record
from uav_learning.analysis.linearisation import Loop
from uav_learning.analysis.margins import doubling_time_s
from uav_learning.flight.controller import Controller
from uav_learning.flight.policy import shipped_policy
from uav_learning.flight.summary import Verdict
from uav_learning.maths import UP, ZERO, Vec3
from uav_learning.tasks import CustomController, State, Wrench

EXAMPLE = Path(__file__).parents[1] / "examples/geometric.py"
GEOMETRIC = f"{EXAMPLE}:Geometric"


class Counting(CustomController):
    """Its thrust rises with time, until a branch stops that."""

    def first_memory(self, state):
        return (0.0, state.position_m)

    def step(self, memory, state, goal, dt_s):
        time_s, start_m = memory
        if time_s < 0.11:
            time_s += dt_s
        wrench = Wrench(10.0 + time_s, Vec3(0.001, -0.002, 0.003))
        return (time_s, start_m), wrench


def edited(folder, old, new):
    assert old in EXAMPLE.read_text()
    (folder / "geometric.py").write_text(EXAMPLE.read_text().replace(old, new))
    return f"{folder}/geometric.py:Geometric"


def test_the_example_passes_and_flies_through_the_nodes(cli):
    assert len(EXAMPLE.read_text().splitlines()) < 80
    assert cli("import", GEOMETRIC, "--task", "hover", "--out", "g.yaml")[0] == 0
    status, _, error = cli("evaluate", "g.yaml")
    assert status == 2
    assert "runs only when you name its file" in error
    status, output, _ = cli("certify", "g.yaml", "--controller", GEOMETRIC, "--json")
    assert (status, json.loads(output)["reasons"]) == (0, [])
    status, output, _ = cli("fly", "g.yaml", "--controller", GEOMETRIC, "--lockstep", "--json")
    assert status == 0
    assert json.loads(output)["final_error_m"] < 0.1


def test_it_flies_the_episodes_that_a_policy_does():
    ours, theirs = load_policy(shipped_policy("hover")), import_policy(GEOMETRIC, "hover")
    first, second = (record(policy, episodes=4, seed=5) for policy in (ours, theirs))
    for name in ("position_m", "attitude", "goal_heading_rad"):
        np.testing.assert_array_equal(first[name][:, 0], second[name][:, 0])
    assert evaluate(theirs, episodes=4, seed=5).mean_return == pytest.approx(
        second["reward"].sum() / 4, rel=1e-4
    )


def test_it_exports_as_c(tmp_path):
    flight = recorded_flight(load_policy(shipped_policy("hover")))
    for number, controller in enumerate((GEOMETRIC, Counting)):
        assert_same_commands(import_policy(controller, "hover"), flight, tmp_path / str(number))


@pytest.mark.parametrize(
    ("task", "profile"), [("hover", "flight"), ("hover", "ideal"), ("fw-cruise", "ideal")]
)
def test_the_wrench_is_its_own_and_memory_builds_up_only_in_control(task, profile):
    node, state = Controller(import_policy(Counting, task, profile=profile)), State(UP * 50.0)
    node.set_engaged(False)
    for step in range(20):
        node.update(0.02 * step, state)
    node.set_engaged(True)
    wrenches = [node.update(0.02 * step, state) for step in range(20, 28)]
    expected_n = [10.02, 10.04, 10.06, 10.08, 10.10, 10.12, 10.12, 10.12]
    assert [wrench.thrust_n for wrench in wrenches] == pytest.approx(expected_n, abs=1e-4)
    assert wrenches[-1].torque_nm == pytest.approx((0.001, -0.002, 0.003), abs=1e-6)


def test_its_first_memory_is_of_the_state_that_its_steps_see():
    class Sinking(CustomController):
        def first_memory(self, state):
            return state.position_m.z

        def step(self, memory, state, goal, dt_s):
            return memory, Wrench(10.0 + memory - state.position_m.z, ZERO)

    frame = dataclasses.replace(load_airframe("quad250"), position_lead_s=0.1)
    node = Controller(import_policy(Sinking, "hover", frame))
    assert node.update(0.0, State(UP * 5.0, UP * 2.0)).thrust_n == pytest.approx(10.0, abs=1e-4)


def test_a_wrench_of_nan_is_not_sent_and_the_controller_is_named():
    class Rooting(CustomController):
        def step(self, memory, state, goal, dt_s):
            return memory, Wrench(10.0 * state.position_m.z**0.5, ZERO)

    node = Controller(import_policy(Rooting, "hover"))
    assert node.update(0.0, State(-UP)) is None
    assert "the controller" in node.failure
    assert node.update(0.02, State(UP)).thrust_n == pytest.approx(10.0, abs=1e-4)


def test_a_networks_options_are_refused():
    with pytest.raises(InputError, match="are for a network"):
        import_policy(GEOMETRIC, "hover", normalisation="vecnormalize.pkl")


@pytest.mark.parametrize("profile", ["flight", "ideal"])
def test_its_memory_is_part_of_the_linearised_loop(profile, tmp_path):
    winding = edited(tmp_path, "INTEGRAL_PER_S3 = Vec3(", "INTEGRAL_PER_S3 = 30 * Vec3(")
    for controller, is_stable in ((GEOMETRIC, True), (winding, False)):
        policy = import_policy(controller, "hover", profile=profile)
        linear = Loop(policy.make_task(), policy.layers).linearise()
        assert (doubling_time_s(linear.closed) is None) == is_stable


def test_the_verdict_is_sealed_to_its_arithmetic(tmp_path):
    path = tmp_path / "g.yaml"
    import_policy(GEOMETRIC, "hover").with_verdict(Verdict((), {})).save(path)
    assert load_policy(path, controller=edited(tmp_path, "error_m", "gap_m")).passed
    assert not load_policy(path, controller=edited(tmp_path, "(0.3)", "(0.31)")).passed
    with pytest.raises(InputError, match=r"the policy is geometric\.py:Geometric"):
        load_policy(path, controller=Counting)
    with pytest.raises(InputError, match="this policy is a network"):
        load_policy(shipped_policy("hover"), controller=GEOMETRIC)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("thrust_n = frame", "self.last = thrust_n = frame", r"`self\.last.*outlives the call"),
        ("left /= left.norm()", "left /= float(left.norm())", r"`left /=.*only known in flight"),
        ("return integral_ms, Wrench", "return Wrench", "step must give a memory shaped like"),
        ("frame.mass_kg", "frame.mass", r"geometric\.py:\d+: .*AttributeError"),
        ("def step", "def act", "needs the method step"),
        ("Geometric(CustomController)", "Geometric", "unknown controller class 'Geometric'"),
    ],
)
def test_a_slip_is_named_at_its_line(old, new, message, tmp_path):
    with pytest.raises(InputError, match=message):
        import_policy(edited(tmp_path, old, new), "hover")
