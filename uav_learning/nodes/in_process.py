"""Runs a simulated flight's nodes in this process. They still talk over DDS."""

import contextlib
import dataclasses
import math
import os
import socket
import time
import uuid
from collections.abc import Callable, Iterator

from rclpy.parameter import Parameter

from uav_learning.control.law import Goal
from uav_learning.errors import InputError
from uav_learning.maths import Vec3
from uav_learning.nodes.common import ros_context, spin_until
from uav_learning.nodes.graph import NodeSpec
from uav_learning.nodes.policy import PolicyNode
from uav_learning.nodes.simulator import SimulatorNode
from uav_learning.simulation.flight_record import FlightRecord
from uav_learning.simulation.route_check import route_check
from uav_learning.simulation.simulator import MissionResult

DISCOVERY_TIMEOUT_S = 20.0
SETTLING_S = 3.0  # at the end of a route
STUCK_S = 15.0
LONGEST_ROUTE_S = 7200.0


@dataclasses.dataclass(frozen=True)
class Flight:
    seconds: float
    wrenches: int
    position_m: Vec3
    error_m: float | None  # RMS from the goal, while the policy was in control
    final_error_m: float | None
    mission: MissionResult | None  # of the task's own mission, if that was flown to its end
    finished: bool | None  # whether a route was flown to its end
    problem: str | None
    interrupted: bool
    namespace: str


class _Watcher:
    """Compares each of the policy's goals with the truth that it answered."""

    def __init__(
        self, policy: PolicyNode, node: SimulatorNode, record: FlightRecord | None
    ) -> None:
        self._controller, self._simulator, self._record = policy.controller, node.simulator, record
        self.check = route_check(
            node.simulator.law, node.simulator.truth, policy.controller.mission
        )
        self._seen: Goal | None = None
        self.goal: Goal | None = None  # the last, while it was in control
        self._time_s = -math.inf
        self._squares_m2 = self._steps = 0.0
        self._well_s = self._unfinished_s = 0.0  # when each was last so

    @property
    def error_m(self) -> float | None:
        return math.sqrt(self._squares_m2 / self._steps) if self._steps else None

    @property
    def is_finished(self) -> bool:
        simulator = self._simulator
        if self._controller.is_landing or simulator.is_touching_down:
            return simulator.is_on_ground or simulator.has_landed
        return simulator.has_landed or self._time_s > self._unfinished_s + SETTLING_S

    @property
    def is_stuck(self) -> bool:
        return self._time_s > self._well_s + STUCK_S

    def look(self) -> None:
        controller, simulator = self._controller, self._simulator
        goal, truth = controller.goal, simulator.truth
        if goal is None or goal is self._seen or simulator.time_s <= self._time_s:
            return
        self._seen, self._time_s = goal, simulator.time_s
        if self._record:
            wrench = controller.law.wrench(controller.action)
            self._record.add(self._time_s, truth, goal, wrench, simulator.engaged)
        error_m = simulator.law.error_m(truth, goal)
        if simulator.engaged:
            self.goal = goal
            self.check.add(self._time_s, truth, goal)
            self._squares_m2, self._steps = self._squares_m2 + error_m**2, self._steps + 1
        is_far = error_m > self.check.allowed_m
        if is_far or not controller.guidance.is_finished:
            self._unfinished_s = self._time_s
        if not (simulator.engaged and self.check.problem(truth, goal)):
            self._well_s = self._time_s


def fly(
    graph: list[NodeSpec],
    duration_s: float | None,
    on_progress: Callable[[float], object],
    record: FlightRecord | None = None,
) -> Flight:
    """Fly for `duration_s` of the vehicle's time, or to the end of its mission or route."""
    overrides = {
        spec.name: [Parameter(name, value=value) for name, value in spec.parameters.items()]
        for spec in graph
    }
    with _own_namespace() as namespace, ros_context(_remappings(namespace)) as stopping:
        policy = PolicyNode(parameter_overrides=overrides["policy"])
        node = SimulatorNode(parameter_overrides=overrides["simulator"])
        simulator, deadline_s = node.simulator, time.monotonic() + DISCOVERY_TIMEOUT_S
        watcher, has_route = _Watcher(policy, node, record), policy.controller.mission is not None

        def is_over() -> bool:
            if not node.wrenches_received and time.monotonic() > deadline_s:
                deaf = "the nodes cannot hear each other; is the loopback interface up?"
                raise InputError(policy.last_failure or deaf)
            on_progress(simulator.time_s)
            watcher.look()
            if duration_s or not has_route:
                is_done = simulator.time_s > duration_s - 1e-6 if duration_s else simulator.result
            else:
                is_lost = node.last_fault or policy.last_refusal or watcher.is_stuck
                is_done = bool(is_lost or watcher.is_finished or simulator.time_s > LONGEST_ROUTE_S)
            return stopping.is_set() or bool(is_done)

        spin_until(is_over, node, policy)
        has_mission = node.get_parameter("mission").value
        node.destroy_node()
        policy.destroy_node()
    state, goal = simulator.truth, watcher.goal
    problem = f"handed back: {policy.last_failure or node.last_fault}" if node.last_fault else None
    problem = problem or (f"refused {policy.last_refusal}" if policy.last_refusal else None)
    final_error_m = None
    if goal and not problem:  # otherwise the goal is only where the vehicle was left
        if simulator.is_touching_down:
            goal = goal._replace(position_m=goal.position_m._replace(z=state.position_m.z))
        final_error_m, problem = (
            simulator.law.error_m(state, goal),
            watcher.check.problem(state, goal),
        )
    return Flight(
        simulator.time_s,
        node.wrenches_received,
        state.position_m,
        watcher.error_m,
        final_error_m,
        simulator.result if has_mission else None,
        watcher.is_finished if has_route else None,
        problem,
        stopping.is_set(),
        namespace,
    )


@contextlib.contextmanager
def _own_namespace() -> Iterator[str]:
    """The first flight in a DDS domain has the plain names, and any other has its own."""
    with socket.socket(socket.AF_UNIX) as claim:
        try:  # an abstract address: it is no file, and goes with its process
            claim.bind(f"\0uav_learning fly {os.environ.get('ROS_DOMAIN_ID', '0')}")
            namespace = ""
        except OSError:
            namespace = f"/fly_{uuid.uuid4().hex[:8]}"
        yield namespace


def _remappings(namespace: str) -> list[str]:
    rules = ["-r", f"__ns:={namespace}", "-r", f"/clock:={namespace}/clock"]
    return ["--ros-args", *rules] if namespace else []
