"""`simulator_node`: stands in for the flight controller."""

import dataclasses
import math
import time
from typing import Annotated, Any

from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import WrenchStamped
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rosgraph_msgs.msg import Clock as ClockMessage
from std_msgs.msg import Empty
from std_srvs.srv import SetBool

from uav_learning.control.commands import Command, Course, Route
from uav_learning.control.law import CONTROL_PERIOD_S
from uav_learning.errors import InputError
from uav_learning.files.schema import Between, Seed
from uav_learning.flight.policy import load_policy
from uav_learning.flight.supervisor import Supervisor
from uav_learning.nodes import messages
from uav_learning.nodes.common import COMMANDS, Diagnostics, run_node
from uav_learning.nodes.parameters import declare, parameter
from uav_learning.nodes.policy_link import PolicyLink
from uav_learning.simulation.simulator import Simulator, steady_conditions
from uav_learning.tasks.catalogue import find_task
from uav_learning.tasks.task import Task
from uav_learning.vehicles.airframe import load_airframe

BRIEFING_S = 0.3  # for the mission to reach the policy before the vehicle is let go
LOCKSTEP_PATIENCE_S = 1.0


@dataclasses.dataclass(frozen=True)
class SimulatorParameters:
    policy: str = parameter("", "A policy file, whose task, airframe and profile are the defaults.")
    task: str = parameter("", "The task that draws the start and the mission. Default: hover.")
    airframe: str = parameter("", "The vehicle to simulate: a shipped name, or a file.")
    profile: str = parameter("", "flight or ideal. Default: flight.")
    limits: str = parameter("", "A file that changes the fence and the other limits.")
    seed: Seed = parameter(0, "Chooses the start, the mission and the noise.")
    mission: bool = parameter(True, "Send the task's goal to the policy, and judge the flight.")
    lockstep: bool = parameter(False, "Publish /clock, and step as soon as the policy answers.")
    odom_rate_hz: Annotated[float, Between(20.0, 500.0)] = parameter(50.0, "Lockstep needs 50.")
    wind_mps: Annotated[float, Between(0.0, 30.0)] = parameter(0.0, "Steady, from the west.")
    gust_mps: Annotated[float, Between(0.0, 10.0)] = parameter(
        0.0, "The gusts' standard deviation."
    )
    delay_s: Annotated[float, Between(0.005, 0.5)] = parameter(0.03, "From estimate to rate loop.")
    noise_scale: Annotated[float, Between(0.0, 10.0)] = parameter(1.0, "Of the airframe's noise.")

    def make_task(self) -> Task:
        if not self.policy:
            source = find_task(self.task or "hover")
            return source.make(self.airframe, self.profile or "flight", limits=self.limits)
        policy = load_policy(self.policy, self.task or None)
        if self.profile not in ("", policy.profile):
            raise InputError(
                f"{self.policy}: is for the {policy.profile} profile, not {self.profile}"
            )
        # A user's controller runs in the policy node, and not here.
        policy = dataclasses.replace(policy, controller=None).under(
            policy.flight_limits(self.limits)
        )
        return policy.make_task(load_airframe(self.airframe) if self.airframe else None)

    def make_simulator(self) -> Simulator:
        task, period_s = self.make_task(), 1.0 / self.odom_rate_hz
        if self.lockstep and not math.isclose(period_s, CONTROL_PERIOD_S):
            raise InputError("parameter: odom_rate_hz: lockstep runs at the policy's 50 Hz")
        for name in ("wind_mps", "gust_mps", "delay_s", "noise_scale"):
            if task.profile == "ideal" and getattr(self, name) != getattr(
                SimulatorParameters, name
            ):
                raise InputError(f"parameter: {name}: only the flight profile has this")
        envelope = task.airframe.envelope.with_noise(self.noise_scale)
        steady = steady_conditions(envelope, self.wind_mps, self.gust_mps, self.delay_s)
        simulator = Simulator(task, self.seed, period_s, *steady, is_calm=not self.mission)
        if side := task.limits.outside(simulator.truth.position_m):
            advice = "fly a route that fits, or " if task.vehicle == "multirotor" else ""
            raise InputError(f"the task starts beyond {side}: {advice}give wider limits")
        return simulator


class Mission:
    """Sends the task's goal to the policy, if asked to, and tells how the flight went."""

    def __init__(self, node: Node, simulator: Simulator, is_wanted: bool) -> None:
        self._logger, self._simulator = node.get_logger(), simulator
        self._diagnostics = Diagnostics(node, simulator.task.airframe.name)
        self._sent: Command | None = None
        self._is_over = False
        self._publishers = {
            topic: node.create_publisher(kind, topic, COMMANDS)
            for topic, (kind, _) in messages.COMMAND_TOPICS.items()
            if is_wanted
        }

    def send(self, stamp: Any) -> None:
        if self._publishers:
            self._sent = self._simulator.mission()
            for topic, message in messages.to_command_messages(self._sent, stamp).items():
                self._publishers[topic].publish(message)

    def update(self, stamp: Any) -> None:
        simulator = self._simulator
        if self._sent and simulator.result and not self._is_over:
            self._is_over = True
            self._logger.info(f"mission {simulator.result}")
        sent = self._sent
        is_one_goal = isinstance(sent, Course) or (
            isinstance(sent, Route) and len(sent.points_m) == 1
        )
        if is_one_goal and simulator.mission() != sent:
            self.send(stamp)

    def report(self, state: str, **values: object) -> None:
        result = self._simulator.result
        values |= dataclasses.asdict(result) if result and self._sent else {}
        self._diagnostics.publish(
            state, DiagnosticStatus.OK, time_s=self._simulator.time_s, **values
        )


class SimulatorNode(Node):
    """The vehicle hangs still at its start until a policy answers."""

    def __init__(self, **options: Any) -> None:
        super().__init__("simulator", **options)
        self._given = given = declare(self, SimulatorParameters)
        self.simulator = given.make_simulator()
        self.wrenches_received = 0
        self.last_fault = ""
        task = self.simulator.task
        limits = task.limits
        if task.law.landing_gate_m:  # here the policy lands, with no autopilot to do it
            limits = dataclasses.replace(limits, floor_m=-math.inf)
        self._supervisor = Supervisor(task.airframe, limits)  # its clock is the stamps'
        self._stamp_s = 0.0 if given.lockstep else self.get_clock().now().nanoseconds * 1e-9
        self._release_s = math.inf  # on the monotonic clock, as is the next
        self._published_s = -math.inf

        self._policy = PolicyLink(self, task.vehicle, engaged=True)
        self._mission = Mission(self, self.simulator, given.mission)
        if given.lockstep:
            self._ticks = self.create_publisher(ClockMessage, "/clock", 10)
        self.create_subscription(WrenchStamped, "command_wrench", self._on_wrench, COMMANDS)
        if not task.law.landing_gate_m:
            self.create_subscription(Empty, "at_landing_gate", self._on_landing_gate, COMMANDS)
        self.create_service(SetBool, "engage", self._on_engage)
        steady = Clock(clock_type=ClockType.STEADY_TIME)
        self.create_timer(self.simulator.period_s, self._on_timer, clock=steady)
        self.create_timer(1.0, self._report, clock=steady)

    def _on_engage(self, request: Any, response: Any) -> Any:
        if request.data and not self.simulator.engaged:
            if fault := self._supervisor.fault(self._stamp_s):
                response.message = f"refused: {fault}"
                return response
            self._supervisor.engage(self._stamp_s)
        self.simulator.set_engaged(request.data)
        self._policy.set_engaged(request.data)
        response.success, response.message = True, "engaged" if request.data else "disengaged"
        return response

    def _on_landing_gate(self, _: Empty) -> None:
        if self.simulator.engaged:
            self.simulator.touch_down()

    def _on_wrench(self, message: WrenchStamped) -> None:
        self.wrenches_received += 1
        if self._release_s == math.inf:
            self._release_s = time.monotonic() + BRIEFING_S
            self._mission.send(self._stamp)
        stamp_s, supervisor = messages.seconds(message.header.stamp), self._supervisor
        wrench = messages.wrench(message, self.simulator.task.vehicle)
        vetted = supervisor.vet(self._stamp_s, stamp_s, wrench)
        if vetted and supervisor.is_fit_to_send(stamp_s):
            self.simulator.command(vetted)
        is_answer = abs(stamp_s - self._stamp_s) < 1e-6
        if self._given.lockstep and is_answer and self._published_s >= self._release_s:
            self._advance()

    def _on_timer(self) -> None:
        now_s = time.monotonic()
        if self._release_s == math.inf or self._published_s < self._release_s <= now_s:
            self._publish()
        elif now_s < self._release_s:
            return
        elif not self._given.lockstep or now_s - self._published_s > LOCKSTEP_PATIENCE_S:
            self._advance()

    def _advance(self) -> None:
        simulator = self.simulator
        if simulator.engaged and (fault := self._supervisor.fault(self._stamp_s)):
            self.last_fault = fault
            self.get_logger().error(f"handing back: {fault}")
            simulator.set_engaged(False)
        simulator.step()
        self._policy.set_engaged(simulator.engaged)
        self._mission.update(self._stamp)
        self._publish()

    @property
    def _stamp(self) -> Any:
        return messages.to_stamp(self._stamp_s)

    def _publish(self) -> None:
        self._published_s = time.monotonic()
        self._stamp_s += self.simulator.period_s
        state, stamp = self.simulator.measured, self._stamp
        self._supervisor.observe(self._stamp_s, state)
        if self._given.lockstep:
            self._ticks.publish(ClockMessage(clock=stamp))
        self._policy.publish(messages.to_odometry(state, stamp), state.airspeed_mps)

    def _report(self) -> None:
        state = "engaged" if self.simulator.engaged else "disengaged"
        self._mission.report(
            state if self.wrenches_received else "waiting for a policy",
            last_fault=self.last_fault or "none",
        )


def main() -> int:
    return run_node(SimulatorNode)
