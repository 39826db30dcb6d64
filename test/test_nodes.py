import dataclasses
import json
import math
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
import yaml
from geometry_msgs.msg import PoseStamped, Vector3Stamped, WrenchStamped
from nav_msgs.msg import Odometry
from rclpy.qos import qos_profile_sensor_data
from ros_graph import running_graph
from rosgraph_msgs.msg import Clock
from std_msgs.msg import Bool, Float32
from std_srvs.srv import SetBool

from uav_learning import InputError, load_policy
from uav_learning.control.commands import Route, Trajectory
from uav_learning.engine.keys import episode_keys
from uav_learning.engine.pilots import network_pilot
from uav_learning.engine.rollouts import Rollouts
from uav_learning.flight.policy import shipped_policy
from uav_learning.maths import Vec3
from uav_learning.nodes import inbox, messages
from uav_learning.nodes.common import LATCHED
from uav_learning.nodes.policy import PolicyNode, PolicyParameters
from uav_learning.nodes.simulator import SimulatorNode, SimulatorParameters
from uav_learning.nodes.trainer import TrainerNode, TrainerParameters
from uav_learning.tasks.catalogue import TASKS
from uav_learning.vehicles.rigid_body import State

ROOT = Path(__file__).parents[1]
HOVER = str(shipped_policy("hover"))


@pytest.fixture
def graph():
    with running_graph() as graph:
        yield graph


def start_flight(graph, policy=HOVER, lockstep=True, route="", **parameters):
    graph.start(PolicyNode, policy=str(policy), route=str(route))
    return graph.start(SimulatorNode, policy=str(policy), lockstep=lockstep, **parameters).simulator


def fly_for(graph, simulator, seconds):
    end_s = simulator.time_s + seconds
    graph.until(lambda: simulator.time_s >= end_s)


def send(graph, command):
    for topic, message in messages.to_command_messages(command, messages.to_stamp(0)).items():
        graph.publisher(type(message), topic).publish(message)


def distance_m(simulator, point_m):
    return math.dist(simulator.truth.position_m, point_m)


@pytest.mark.parametrize("profile", ["flight", "ideal"])
@pytest.mark.parametrize("task", TASKS)
def test_every_shipped_policy_flies_its_mission(graph, task, profile):
    simulator = start_flight(graph, shipped_policy(task, profile), seed=3)
    graph.until(lambda: simulator.result)
    assert simulator.result.succeeded


@pytest.mark.parametrize("profile", ["flight", "ideal"])
def test_settles_and_follows_a_new_pose(graph, profile):
    simulator = start_flight(graph, shipped_policy("hover", profile))
    fly_for(graph, simulator, 8.0)
    assert distance_m(simulator, (0, 0, 3)) < 0.05
    send(graph, Route((Vec3(2.0, -1.0, 4.0),)))
    fly_for(graph, simulator, 10.0)
    assert distance_m(simulator, (2, -1, 4)) < 0.05


@pytest.mark.parametrize("rate_hz", [30.0, 250.0])
def test_flies_in_real_time_at_any_odometry_rate(graph, rate_hz):
    simulator = start_flight(graph, lockstep=False, odom_rate_hz=rate_hz)
    wrenches = graph.listen(WrenchStamped, "command_wrench", 100)
    fly_for(graph, simulator, 6.0)
    assert distance_m(simulator, (0, 0, 3)) < 0.05
    stamps_s = [messages.seconds(wrench.header.stamp) for wrench in wrenches[-100:]]
    assert np.median(np.diff(stamps_s)) == pytest.approx(1 / min(rate_hz, 50.0), rel=0.01)


def test_lockstep_keeps_within_a_millimetre_of_the_training_rollout(graph, monkeypatch):
    monkeypatch.setattr(inbox, "SLACK_S", 0.0)  # the goal comes late, as on a busy machine
    policy = load_policy(path := shipped_policy("hover", "ideal"))
    rollouts = Rollouts(policy.make_task(), network_pilot(policy.shape))
    trained_m = np.hstack(rollouts.record(policy.weights, episode_keys(7, 0)).state.position_m)

    ticks = graph.listen(Clock, "/clock", 10)
    simulator, flown_m = start_flight(graph, path, seed=7), {}

    def record_until_the_end():
        flown_m[round(simulator.time_s * 50)] = simulator.truth.position_m
        return len(flown_m) == len(trained_m)

    graph.until(record_until_the_end)
    assert np.linalg.norm(np.array([*flown_m.values()]) - trained_m, axis=1).max() < 1e-3
    assert messages.seconds(ticks[-1].clock) > 9.0


def test_engaging_holds_where_the_vehicle_is(graph):
    simulator = start_flight(graph)
    engaged = graph.listen(Bool, "engaged", LATCHED)
    wrenches = graph.listen(WrenchStamped, "command_wrench", 10)
    fly_for(graph, simulator, 0.2)
    assert graph.call(SetBool, "engage", data=False).success
    answered = len(wrenches)
    fly_for(graph, simulator, 8.0)
    assert len(wrenches) > answered + 100  # it shadows
    here_m = simulator.truth.position_m
    assert math.dist(here_m, (0, 0, 3)) > 0.5
    assert graph.call(SetBool, "engage", data=True).success
    fly_for(graph, simulator, 5.0)
    assert distance_m(simulator, here_m) < 0.1
    assert [message.data for message in engaged][-2:] == [False, True]


def test_follows_a_path_and_then_a_trajectory_from_topics(graph):
    simulator = start_flight(graph, shipped_policy("trajectory"), mission=False)
    fly_for(graph, simulator, 4.0)
    send(graph, Route((Vec3(1.0, 1.0, 4.0), Vec3(-1.0, 0.0, 3.0))))
    graph.until(lambda: distance_m(simulator, (1, 1, 4)) < 0.35)
    graph.until(lambda: distance_m(simulator, (-1, 0, 3)) < 0.05)

    times_s = np.linspace(0.0, 15.0, 76)
    circle_m = np.column_stack([-np.cos(times_s), np.sin(times_s), np.full(76, 3.0)])
    send(graph, Trajectory(times_s, circle_m))
    fly_for(graph, simulator, 4.0)
    for _ in range(4):
        fly_for(graph, simulator, 2.0)
        assert distance_m(simulator, (0, 0, 3)) == pytest.approx(1.0, abs=0.15)
    assert simulator.truth.velocity_mps.norm() == pytest.approx(1.0, abs=0.2)


def test_flies_a_route_file(graph, tmp_path):
    (route := tmp_path / "route.csv").write_text("x_m,y_m,z_m\n2,0,3\n2,2,4\n")
    simulator = start_flight(graph, route=route, mission=False)
    fly_for(graph, simulator, 12.0)
    assert distance_m(simulator, (2, 2, 4)) < 0.05


def test_a_goal_in_an_unknown_frame_is_refused(graph):
    simulator = start_flight(graph)
    fly_for(graph, simulator, 1.0)
    pose = PoseStamped()
    pose.header.frame_id, pose.pose.position.z = "camera", 5.0
    graph.publisher(PoseStamped, "command_pose").publish(pose)
    fly_for(graph, simulator, 7.0)
    assert distance_m(simulator, (0, 0, 3)) < 0.05


def answer_to(graph, state, also=None, is_expected=True):
    """Publishes one state until it is answered, or for half a second if it should not be."""
    wrenches = graph.listen(WrenchStamped, "command_wrench", 10)
    odometry = graph.publisher(Odometry, "odom", qos_profile_sensor_data)
    graph.until(lambda: graph.probe.count_publishers("command_wrench"))
    for _ in range(3000 if is_expected else 25):
        stamp = graph.probe.get_clock().now().to_msg()
        if also:
            also(stamp)
        odometry.publish(messages.to_odometry(state, stamp))
        graph.spin(0.02)
        if wrenches:
            return wrenches[-1].wrench
    return None


def test_the_policy_runs_alone_on_odometry(graph):
    graph.start(PolicyNode, policy=str(shipped_policy("hover", "ideal")))
    assert answer_to(graph, State(Vec3(math.nan, 0.0, 3.0)), is_expected=False) is None
    assert answer_to(graph, State(Vec3(4.0, 5.0, 6.0))).force.z == pytest.approx(14.7, abs=0.5)


def test_a_fixed_wing_never_flies_on_ground_speed(graph):
    node = graph.start(PolicyNode, policy=str(shipped_policy("fw-cruise")))
    state, _ = node.controller.law.equilibrium()
    assert answer_to(graph, state, is_expected=False) is None
    pitot = graph.publisher(Vector3Stamped, "airspeed", qos_profile_sensor_data)
    wrench = answer_to(graph, state, lambda stamp: pitot.publish(messages.to_airspeed(25.0, stamp)))
    assert wrench.force.x > 10.0
    assert wrench.force.z == 0.0


@pytest.mark.parametrize("fault", ["missing", "truncated", "mismatched"])
def test_a_bad_policy_file_stops_the_node_before_it_publishes(graph, tmp_path, fault):
    text, path = Path(HOVER).read_text(), tmp_path / "policy.yaml"
    if fault == "truncated":
        path.write_text(text[: len(text) // 2])
    if fault == "mismatched":
        path.write_text(text.replace("task: hover", "task: fw-cruise"))
    wrenches = graph.listen(WrenchStamped, "command_wrench", 10)
    code = "from uav_learning.nodes.policy import main; raise SystemExit(main())"
    ros_arguments = ["--ros-args", "-p", f"policy:={path}", "-r", f"__ns:={graph.namespace}"]
    node = subprocess.run(
        [sys.executable, "-c", code, *ros_arguments], capture_output=True, text=True, timeout=120
    )
    graph.spin(0.1)
    assert node.returncode == 2
    assert str(path) in node.stderr
    assert "Traceback" not in node.stderr
    assert not wrenches


@pytest.mark.parametrize(
    "parameters",
    [{"odom_rate_hz": 5.0}, {"wind_mps": -1}, {"seed": "one"}, {"wind_mps": 3, "profile": "ideal"}],
)
def test_parameters_are_range_checked(graph, parameters):
    with pytest.raises(InputError, match=next(iter(parameters))):
        graph.start(SimulatorNode, **parameters)


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("policy", PolicyParameters),
        ("simulator", SimulatorParameters),
        ("trainer", TrainerParameters),
    ],
)
def test_config_files_hold_the_defaults(name, kind):
    config = yaml.safe_load((ROOT / "config" / f"{name}.yaml").read_text())
    assert config["/**"]["ros__parameters"] == dataclasses.asdict(kind())


def test_the_trainer_publishes_progress_and_writes_a_policy(graph, tmp_path):
    trainer = graph.start(TrainerNode, task="hover", profile="ideal", out=str(tmp_path / "p.yaml"))
    progress = graph.listen(Float32, "training_progress", LATCHED)
    assert trainer.work(threading.Event()) == 0
    graph.until(lambda: progress and progress[-1].data == 1.0)
    assert load_policy(tmp_path / "p.yaml").held_out.mean_return > 680


def test_fly_fails_when_the_route_was_not_flown(tmp_path):
    (route := tmp_path / "dive.csv").write_text("x_m,y_m,z_m\n0,0,18\n0,0,1\n")
    options = [
        "--task=hover",
        "--profile=ideal",
        "--lockstep",
        "--json",
        "--route",
        route,
        "--duration",
        "15",
    ]
    command = [sys.executable, "-m", "uav_learning", "fly", *options]
    done = subprocess.run(command, capture_output=True)
    flight = json.loads(done.stdout)
    assert (done.returncode, flight["final_error_m"]) == (1, None)
    assert flight["problem"].startswith("handed back")


def test_fly_prints_one_json_object():
    command = [sys.executable, "-m", "uav_learning", "fly", "--lockstep", "--json"]
    flight = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    assert flight["mission"]["succeeded"]
    assert flight["final_error_m"] < 0.05
