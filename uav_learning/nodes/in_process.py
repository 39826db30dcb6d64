"""Runs a simulated flight's nodes in this process. They still talk over DDS."""

import dataclasses
import time
from collections.abc import Callable

from rclpy.parameter import Parameter

from uav_learning.errors import InputError
from uav_learning.maths import Vec3
from uav_learning.nodes.common import ros_context, spin_until
from uav_learning.nodes.graph import NodeSpec
from uav_learning.nodes.policy import PolicyNode
from uav_learning.nodes.simulator import SimulatorNode
from uav_learning.simulation.route_check import RouteCheck
from uav_learning.simulation.simulator import MissionResult

DISCOVERY_TIMEOUT_S = 20.0


@dataclasses.dataclass(frozen=True)
class Flight:
    seconds: float
    wrenches: int
    position_m: Vec3
    final_error_m: float | None
    mission: MissionResult | None  # of the task's own mission, if that was flown to its end
    problem: str | None
    interrupted: bool


def fly(
    graph: list[NodeSpec], duration_s: float | None, on_progress: Callable[[float], object]
) -> Flight:
    """Fly for `duration_s` of the vehicle's time, or until its mission ends, or until Ctrl-C."""
    overrides = {
        spec.name: [Parameter(name, value=value) for name, value in spec.parameters.items()]
        for spec in graph
    }
    with ros_context([]) as stopping:
        policy = PolicyNode(parameter_overrides=overrides["policy"])
        node = SimulatorNode(parameter_overrides=overrides["simulator"])
        simulator, deadline_s = node.simulator, time.monotonic() + DISCOVERY_TIMEOUT_S

        check = RouteCheck(simulator.law, simulator.truth, policy.controller.mission)

        def is_over() -> bool:
            if not node.wrenches_received and time.monotonic() > deadline_s:
                deaf = "the nodes cannot hear each other; is the loopback interface up?"
                raise InputError(policy.last_failure or deaf)
            on_progress(simulator.time_s)
            if policy.controller.goal:
                check.add(simulator.time_s, simulator.truth, policy.controller.goal)
            is_done = simulator.time_s > duration_s - 1e-6 if duration_s else simulator.result
            return stopping.is_set() or bool(is_done)

        spin_until(is_over, node, policy)
        has_mission = node.get_parameter("mission").value
        node.destroy_node()
        policy.destroy_node()
    state, goal = simulator.truth, policy.controller.goal
    problem = f"handed back: {policy.last_failure or node.last_fault}" if node.last_fault else None
    problem = problem or (f"refused {policy.last_refusal}" if policy.last_refusal else None)
    error_m = None
    if goal and not problem:  # otherwise the goal is only where the vehicle was left
        error_m = simulator.law.error_m(state, goal)
        problem = check.problem(state, goal)
    mission = simulator.result if has_mission else None
    wrenches = node.wrenches_received
    return Flight(
        simulator.time_s, wrenches, state.position_m, error_m, mission, problem, stopping.is_set()
    )
