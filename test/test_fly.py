"""`fly` says when a flight went wrong, and a task's own code cannot kill the policy node."""

import concurrent.futures
import dataclasses
import json
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from uav_learning import InputError, Policy, load_policy
from uav_learning.cli.main import main
from uav_learning.control.commands import Trajectory
from uav_learning.control.network import Layer
from uav_learning.control.planning.curves import Interpolation
from uav_learning.flight.controller import Controller
from uav_learning.flight.policy import shipped_policy
from uav_learning.maths import UP, Vec3, sqrt
from uav_learning.nodes.simulator import SimulatorParameters
from uav_learning.simulation.route_check import RouteCheck
from uav_learning.simulation.simulator import Simulator
from uav_learning.tasks import Goal, State
from uav_learning.tasks.catalogue import find_task
from uav_learning.tasks.hover import Hover

HOVER = load_policy(shipped_policy("hover"))


def fly(*arguments):
    command = [sys.executable, "-m", "uav_learning", "fly", *map(str, arguments)]
    done = subprocess.run([*command, "--lockstep", "--json"], capture_output=True, text=True)
    return done.returncode, json.loads(done.stdout)


@pytest.mark.parametrize(("pull", "status"), [(1.0, 0), (0.0, 1)])
def test_a_flight_that_does_not_keep_to_its_route_exits_1(tmp_path, pull, status):
    gains = HOVER.gains.copy()
    for index, name in enumerate(HOVER.observation):
        gains[1:3, index] *= pull if name.startswith(("position", "error_integral")) else 1.0
    policy = dataclasses.replace(HOVER, layers=(Layer(gains, HOVER.layers[0].offsets),))
    policy.save(tmp_path / "policy.yaml")
    (route := tmp_path / "route.csv").write_text("x_m,y_m,z_m\n4,0,3\n4,4,3\n")
    exit_status, flight = fly(tmp_path / "policy.yaml", "--route", route, "--duration", 10)
    assert (exit_status, flight["problem"] is not None) == (status, bool(status))


def test_a_route_gets_an_error_a_verdict_and_a_record_that_plot_draws(tmp_path):
    (route := tmp_path / "route.csv").write_text("x_m,y_m,z_m\n4,0,3\n4,4,3\n")
    (limits := tmp_path / "limits.yaml").write_text("max_speed_mps: 3")
    record = tmp_path / "flight.csv"
    status, flight = fly("--route", route, "--limits", limits, "--record", record)
    assert (status, flight["passed"], flight["finished"]) == (0, True, True)

    rows = np.genfromtxt(record, delimiter=",", names=True)
    errors_m = [rows[f"goal_{axis}_m"] - rows[f"{axis}_m"] for axis in "xyz"]
    assert np.sqrt(np.square(errors_m).sum(axis=0).mean()) == pytest.approx(flight["error_m"], 0.01)
    assert 0.0 < flight["error_m"] < 0.1
    assert np.diff(rows["time_s"]) == pytest.approx(0.02)
    assert 2.0 < np.hypot(rows["vx_mps"], rows["vy_mps"]).max() < 2.6
    assert main(["plot", str(record)]) == 0
    assert (tmp_path / "flight.png").read_bytes().startswith(b"\x89PNG")
    assert main(["fly", "--record", str(record)]) == 2


def test_a_route_in_a_small_room_starts_inside_it(tmp_path):
    (route := tmp_path / "route.csv").write_text("x_m,y_m,z_m\n0.5,0,1.5\n")
    (room := tmp_path / "room.yaml").write_text("fence_radius_m: 2\nceiling_m: 2.5")
    status, flight = fly("--route", route, "--limits", room)
    assert (status, flight["finished"]) == (0, True)
    with pytest.raises(InputError, match="the task starts beyond the fence"):
        SimulatorParameters(task="trajectory", limits=str(room)).make_simulator()


def test_two_flights_at_once_do_not_hear_each_other():
    with concurrent.futures.ThreadPoolExecutor() as pool:
        flights = list(pool.map(lambda seed: fly("--seed", seed), (1, 2)))
    assert [status for status, _ in flights] == [0, 0]


def test_a_curve_that_swings_wide_of_its_points_is_off_its_route():
    route = Trajectory(np.array([0.0, 9.0]), np.array([[0.0, 0.0, 3.0], [4.0, 0.0, 3.0]]))
    check, end = RouteCheck(HOVER.law, State(UP * 3.0), route), State(Vec3(4.0, 0.0, 3.0))
    check.add(1.0, State(Vec3(2.0, 0.9, 3.0)), Goal(end.position_m))
    assert check.problem(end, HOVER.law.holding(end)) is None
    check.add(2.0, State(Vec3(8.0, 0.0, 3.0)), Goal(end.position_m))
    assert "4.0 m off its route" in check.problem(end, HOVER.law.holding(end))


def test_a_flight_that_ends_far_off_must_be_closing():
    goal = Goal(UP * 3.0)
    check = RouteCheck(HOVER.law, State(goal.position_m), None)
    check.add(5.0, State(goal.position_m), goal)
    ends = [State(UP * 8.0, UP * climb_mps) for climb_mps in (-1.0, 0.0, 1.0)]
    assert [bool(check.problem(end, goal)) for end in ends] == [False, True, True]


@given(
    st.lists(st.tuples(*[st.floats(-9, 9)] * 3, st.floats(1, 12)), min_size=3, max_size=7).map(
        np.array
    )
)
def test_a_curve_keeps_between_sparse_points_on_every_axis(rows):
    times_s, points_m = np.cumsum(rows[:, 3]), rows[:, :3]
    curve = Interpolation(Trajectory(times_s, points_m))
    for leg in range(len(rows) - 1):
        flown_m, ends_m = curve.at(np.linspace(*times_s[leg : leg + 2])), points_m[leg : leg + 2]
        assert (flown_m >= ends_m.min(axis=0) - 0.05).all()
        assert (flown_m <= ends_m.max(axis=0) + 0.05).all()


def test_a_mission_that_is_handed_back_has_not_succeeded():
    simulator = Simulator(HOVER.make_task())
    simulator.place(State(UP * 3.0))
    simulator.step()
    simulator.set_engaged(False)
    for _ in range(520):  # the expert holds it on its goal until past the time limit
        simulator.step()
    assert str(simulator.result).startswith("FAILED: handed_back")


class Unguarded(Hover):
    def observe(self, state, goal):
        return super().observe(state, goal) | {"spare": sqrt(1.8 - state.velocity_mps.norm())}


def test_a_fault_in_observe_costs_only_that_answer():
    source = find_task(Unguarded)
    layers = (
        Layer(np.zeros((4, len(HOVER.observation) + 1), np.float32), np.zeros(4, np.float32)),
    )
    controller = Controller(Policy.of(source, source.make(None, "flight"), layers))
    assert controller.update(0.0, State(UP * 3.0))
    assert controller.update(0.02, State(UP * 3.0, UP * 2.0)) is None
    assert "NaN" in controller.failure
    assert controller.update(0.04, State(UP * 3.0))

    controller.law = dataclasses.replace(controller.law, observe=lambda *_: {}["typo"])
    assert controller.update(0.06, State(UP * 3.0)) is None
    assert "KeyError" in controller.failure
