"""The real bridge node over DDS, against the simulator behind MAVROS's interface."""

import dataclasses
import json
import math
import signal
import statistics
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

pytest.importorskip("mavros_msgs", reason="source ROS, or run test/mavros_interfaces.py")

from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseStamped
from mavros_msgs.msg import AttitudeTarget, PositionTarget
from ros_graph import PATIENT_LIMITS, patient_policy, running_graph
from std_msgs.msg import Bool
from std_srvs.srv import SetBool
from visualization_msgs.msg import MarkerArray

from uav_learning.flight.log import BackgroundLog, read_log
from uav_learning.flight.policy import load_policy, shipped_policy
from uav_learning.nodes import guard, messages
from uav_learning.nodes.common import LATCHED
from uav_learning.nodes.guard import GuardNode
from uav_learning.nodes.mavros_bridge import BridgeNode, BridgeParameters
from uav_learning.nodes.mavros_simulator import MavrosSimulatorNode
from uav_learning.nodes.policy import PolicyNode
from uav_learning.nodes.simulator import SimulatorNode
from uav_learning.simulation.rehearsal.scenarios import rehearsed_airframe
from uav_learning.tasks.catalogue import TASKS
from uav_learning.vehicles.airframe import format_airframe

HOVER = str(shipped_policy("hover"))


@pytest.fixture
def graph():
    with running_graph() as graph:
        yield graph


@pytest.fixture
def patient(tmp_path):
    return {"limits": PATIENT_LIMITS, "log_folder": str(tmp_path)}


@pytest.fixture
def hover(tmp_path):
    return patient_policy("hover", tmp_path)


def start_vehicle(graph, policy, **given):
    graph.start(PolicyNode, policy=policy)
    graph.start(GuardNode)
    given = {"mission": False, "wind_mps": 3.0, "delay_s": 0.01} | given
    return graph.start(MavrosSimulatorNode, policy=policy, **given)


def engage(graph):
    def is_granted():
        graph.spin(0.2)
        return graph.call(SetBool, "engage", data=True).success

    graph.until(is_granted)


def fly_in_lockstep(vehicle, bridge, now_s):
    """While engaged, the vehicle steps once its last state is answered, however long that takes."""
    timer = next(each for each in vehicle.timers if each.callback == vehicle._step)
    send, period_ns = vehicle.mavros.send, timer.timer_period_ns

    def send_and_step(setpoint):
        send(setpoint)
        # The timer is still needed for a message that is lost.
        timer.timer_period_ns = 10**9 if bridge.is_engaged else period_ns
        if bridge.is_engaged and bridge.supervisor.answered_s > now_s() - 1e-3:
            timer.reset()
            timer.callback()

    vehicle.mavros.send = send_and_step


@pytest.mark.parametrize("task", TASKS)
def test_every_task_flies_in_wind_through_the_bridge(graph, patient, tmp_path, monkeypatch, task):
    """A fixed wing's mission takes over a minute, so only its first seconds are flown here."""
    policy = patient_policy(task, tmp_path)
    monkeypatch.setattr(guard, "READY_PERIOD_S", 0.05)  # as the vehicle's clock may run fast
    vehicle = start_vehicle(graph, policy, mission=True)
    simulator = vehicle.simulator
    # A busy machine slows the vehicle's clock. A curve timed by the wall's would run away from it.
    monkeypatch.setattr(BridgeNode, "_now_s", lambda _: 1000.0 + simulator.time_s)
    node = graph.start(BridgeNode, policy=policy, **patient)
    fly_in_lockstep(vehicle, bridge := node.bridge, node._now_s)
    graph.until(lambda: bridge.is_engaged)
    began_s = simulator.time_s
    if task == "landing":
        graph.until(lambda: vehicle.autopilot.is_landed)
        assert vehicle.autopilot.mode == "AUTO.LAND"
        assert vehicle.autopilot.touchdown_mps < 1.0
        assert simulator.truth.position_m.horizontal().norm() < 0.6
    elif task.startswith("fw-"):
        graph.until(lambda: simulator.time_s > began_s + 4.0)
        assert bridge.is_engaged
    elif task == "trajectory":
        goals = graph.listen(PoseStamped, "goal", 10)
        graph.until(lambda: len(goals) > 50)
        places_m, errors_m = [], []
        for count in range(51, 81):
            graph.until(lambda count=count: len(goals) > count)
            places_m.append(simulator.truth.position_m)
            errors_m.append(math.dist(messages.vector(goals[-1].pose.position), places_m[-1]))
        assert max(math.dist(places_m[0], place_m) for place_m in places_m) > 2.0
        assert statistics.median(errors_m) < 1.0
    else:
        graph.until(lambda: simulator.time_s > began_s + 1.0 and simulator.result)
        assert simulator.result.succeeded
    assert bridge.last_fault == ""


def test_a_flight_from_refusal_to_hand_back_can_be_seen_and_plotted(graph, patient, hover, cli):
    node = graph.start(BridgeNode, policy=hover, **patient)
    vehicle = start_vehicle(graph, hover)
    vehicle.mavros.settings["thrust_scaling"] = 0.5
    engaged, reports = (
        graph.listen(Bool, "engaged", LATCHED),
        graph.listen(DiagnosticArray, "/diagnostics", 10),
    )
    holds = graph.listen(PositionTarget, "mavros/setpoint_raw/local")
    commands = graph.listen(AttitudeTarget, "mavros/setpoint_raw/attitude")
    markers = graph.listen(MarkerArray, "markers", 1)
    graph.until(lambda: any("thrust_scaling is 0.5" in r.status[0].message for r in reports))
    assert "thrust_scaling" in graph.call(SetBool, "engage", data=True).message
    assert not holds

    vehicle.mavros.settings["thrust_scaling"] = 1.0
    graph.until(lambda: len(holds) > 10)
    assert not commands
    assert [each.data for each in engaged] == [False]
    engage(graph)
    graph.until(lambda: len(commands) > 50)
    assert {each.type_mask for each in commands} == {128}
    assert [marker.ns for marker in markers[-1].markers] == ["goal", "route", "path"]
    assert graph.call(SetBool, "engage", data=False).success
    assert vehicle.autopilot.mode == "AUTO.LOITER"

    node.log.close()
    status, out, _ = cli("plot", node.log.path, "--json")
    assert status == 0
    assert Path(json.loads(out)["plot"]).read_bytes().startswith(b"\x89PNG")
    assert any("handed back" in each["event"] for each in json.loads(out)["events"])
    assert "already exists" in cli("plot", node.log.path)[2]


def test_a_shadow_flight_logs_everything_and_sends_nothing(graph, patient, hover):
    node = graph.start(BridgeNode, policy=hover, shadow=True, **patient)
    start_vehicle(graph, hover)
    holds = graph.listen(PositionTarget, "mavros/setpoint_raw/local")
    commands = graph.listen(AttitudeTarget, "mavros/setpoint_raw/attitude")
    graph.until(lambda: graph.call(SetBool, "engage", data=True).message.count(":") == 2)
    assert "shadow" in graph.call(SetBool, "engage", data=True).message
    node.log.close()
    log = read_log(node.log.path)
    assert {"command", "wrench", "autopilot_target", "airborne", "attitude"} <= set(log.channels)
    assert "MC_ROLLRATE_P" in log.parameters
    assert not holds
    assert not commands


@pytest.mark.parametrize("root", ["mavros", "mavros/mavros"])
def test_it_finds_mavros_under_either_layout_and_sets_it_up(graph, patient, hover, root):
    graph.start(BridgeNode, policy=hover, **patient)
    settings = start_vehicle(graph, hover, mavros_root=root).mavros.settings
    assert math.isnan(settings["thrust_scaling"])
    commands = graph.listen(AttitudeTarget, f"{root}/setpoint_raw/attitude")
    engage(graph)
    graph.until(lambda: commands)
    assert (settings["thrust_scaling"], settings["timesync_rate"]) == (1.0, 10.0)


def test_the_policy_node_takes_the_bridges_limits(graph, patient, hover):
    supervisor = graph.start(BridgeNode, policy=hover, **patient).bridge.supervisor
    controller = graph.start(PolicyNode, policy=hover).controller
    supervisor.limits = dataclasses.replace(supervisor.limits, floor_m=8.5)
    graph.until(lambda: controller.limits.floor_m == 8.5)
    assert controller.limits == supervisor.limits


def test_the_calibration_flight_needs_no_policy_node(graph, patient, hover, tmp_path):
    (path := tmp_path / "mine.yaml").write_text(format_airframe(load_policy(hover).airframe))
    graph.start(BridgeNode, calibrate=True, airframe=str(path), **patient)
    graph.start(GuardNode)
    graph.start(MavrosSimulatorNode, policy=hover, mission=False)
    moves = graph.listen(PositionTarget, "mavros/setpoint_raw/local")
    engage(graph)
    graph.until(lambda: moves and abs(moves[-1].velocity.x) + abs(moves[-1].velocity.y) > 0.05)
    assert moves[-1].type_mask == 2048


@pytest.mark.parametrize(
    ("number", "firmware", "hold"),
    [
        (signal.SIGINT, "px4", "AUTO.LOITER"),
        (signal.SIGTERM, "ardupilot", "BRAKE"),
        (signal.SIGKILL, "px4", "AUTO.LOITER"),
        (signal.SIGKILL, "ardupilot", "BRAKE"),
    ],
)
def test_the_autopilot_holds_however_the_bridge_ends(
    graph, patient, tmp_path, number, firmware, hold
):
    """The bridge runs where nothing heavier than NumPy can be imported."""
    policy = patient_policy("hover", tmp_path, rehearsed_airframe(load_policy(HOVER), firmware))
    code = (
        "import sys; sys.modules.update(dict.fromkeys(['numba', 'scipy', 'gymnasium']))\n"
        "from uav_learning.nodes.mavros_bridge import main; raise SystemExit(main())"
    )
    given = [f"{key}:={value}" for key, value in (patient | {"policy": policy}).items()]
    words = [word for each in given for word in ("-p", each)] + ["-r", f"__ns:={graph.namespace}"]
    autopilot = start_vehicle(graph, policy).autopilot
    with subprocess.Popen([sys.executable, "-c", code, "--ros-args", *words]) as process:
        try:
            engage(graph)
            graph.spin(0.5)
            process.send_signal(number)
            graph.until(lambda: process.poll() is not None and autopilot.mode == hold)
        finally:
            process.kill()
    events = [text for _, text in read_log(next(tmp_path.glob("*.jsonl"))).events]
    assert any(text.startswith("engaged") for text in events)
    if number != signal.SIGKILL:
        assert process.returncode == 0
        assert events[-1] == f"handed back: the autopilot is in {hold}"


def test_the_simulator_has_the_same_supervisor(graph):
    policy = graph.start(PolicyNode, policy=HOVER)
    node = graph.start(SimulatorNode, policy=HOVER)
    graph.until(lambda: node.simulator.time_s > 0.5)
    graph.executor.remove_node(policy)
    graph.until(lambda: not node.simulator.engaged)
    assert "policy is silent" in graph.call(SetBool, "engage", data=True).message
    policy.destroy_node()


def test_a_full_disk_stops_the_log_but_not_the_flight(tmp_path, monkeypatch):
    monkeypatch.setattr(Path, "open", lambda *_, **__: open("/dev/full", "w", buffering=1))  # noqa: PTH123, SIM115
    log = BackgroundLog(tmp_path / "flight.jsonl")
    log.event(0.0, "engaged")
    log.close()
    assert "No space" in log.problem


def test_the_config_file_holds_the_defaults():
    config = yaml.safe_load((Path(__file__).parents[1] / "config/mavros_bridge.yaml").read_text())
    assert config["/**"]["ros__parameters"] == dataclasses.asdict(BridgeParameters())
