"""`simulator_node`: stands in for the flight controller."""

import dataclasses
import math
import time
from typing import Annotated, Any

from geometry_msgs.msg import Vector3Stamped, WrenchStamped
from nav_msgs.msg import Odometry
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from rosgraph_msgs.msg import Clock as ClockMessage
from std_msgs.msg import Bool
from std_srvs.srv import SetBool

from uav_learning.errors import InputError
from uav_learning.files.schema import Between, Seed
from uav_learning.flight.commands import Command, Course
from uav_learning.flight.policy import load_policy
from uav_learning.maths import Vec3
from uav_learning.nodes import messages
from uav_learning.nodes.common import COMMANDS, LATCHED, Diagnostics, run_node
from uav_learning.nodes.parameters import declare, parameter
from uav_learning.simulation.simulator import Simulator
from uav_learning.tasks.catalogue import find_task
from uav_learning.tasks.task import CONTROL_PERIOD_S, Task
from uav_learning.vehicles.airframe import load_airframe
from uav_learning.vehicles.envelope import Conditions, Range

BRIEFING_S = 0.3  # for the mission to reach the policy before the vehicle is let go
LOCKSTEP_PATIENCE_S = 1.0


@dataclasses.dataclass(frozen=True)
class SimulatorParameters:
    policy: str = parameter("", "A policy file, whose task, airframe and profile are the defaults.")
    task: str = parameter("", "The task that draws the start and the mission. Default: hover.")
    airframe: str = parameter("", "The vehicle to simulate: a shipped name, or a file.")
    profile: str = parameter("", "flight or ideal. Default: flight.")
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
            return find_task(self.task or "hover").make(self.airframe, self.profile or "flight")
        policy = load_policy(self.policy, self.task or None)
        if self.profile not in ("", policy.profile):
            raise InputError(
                f"{self.policy}: is for the {policy.profile} profile, not {self.profile}"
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
        envelope = dataclasses.replace(
            task.airframe.envelope.with_noise(self.noise_scale),
            delay_s=Range(self.delay_s, self.delay_s),
            gust_mps=self.gust_mps,
        )
        conditions = Conditions(wind_mps=Vec3(self.wind_mps, 0.0, 0.0), delay_s=self.delay_s)
        return Simulator(task, self.seed, period_s, envelope, conditions)


class SimulatorNode(Node):
    """The vehicle hangs still at its start until a policy answers."""

    def __init__(self, **options: Any) -> None:
        super().__init__("simulator", **options)
        self._given = given = declare(self, SimulatorParameters)
        self.simulator = given.make_simulator()
        self.wrenches_received = 0
        self._vehicle = self.simulator.task.vehicle
        self._stamp_s = 0.0  # once the vehicle is let go, stamps keep the vehicle's own time
        self._release_s = math.inf  # on the monotonic clock, as is the next
        self._published_s = -math.inf
        self._engaged_stamp_s = -math.inf
        self._mission: Command | None = None

        self._odometry = self.create_publisher(Odometry, "odom", qos_profile_sensor_data)
        self._engaged = self.create_publisher(Bool, "engaged", LATCHED)
        self._engaged.publish(Bool(data=True))
        if self._vehicle == "fixed_wing":
            self._airspeed = self.create_publisher(
                Vector3Stamped, "airspeed", qos_profile_sensor_data
            )
        if given.lockstep:
            self._ticks = self.create_publisher(ClockMessage, "/clock", 10)
        self._commands = {
            topic: self.create_publisher(kind, topic, COMMANDS)
            for topic, (kind, _) in messages.COMMAND_TOPICS.items()
            if given.mission
        }
        self._diagnostics = Diagnostics(self, self.simulator.task.airframe.name)
        self.create_subscription(WrenchStamped, "command_wrench", self._on_wrench, COMMANDS)
        self.create_service(SetBool, "engage", self._on_engage)
        steady = Clock(clock_type=ClockType.STEADY_TIME)
        self.create_timer(self.simulator.period_s, self._on_timer, clock=steady)
        self.create_timer(1.0, self._report, clock=steady)

    def _on_engage(self, request: Any, response: Any) -> Any:
        if request.data and not self.simulator.engaged:
            self._engaged_stamp_s = self._stamp_s + self.simulator.period_s / 2
        self.simulator.set_engaged(request.data)
        self._engaged.publish(Bool(data=request.data))
        response.success, response.message = True, "engaged" if request.data else "disengaged"
        return response

    def _on_wrench(self, message: WrenchStamped) -> None:
        self.wrenches_received += 1
        wrench, stamp_s = (
            messages.wrench(message, self._vehicle),
            messages.seconds(message.header.stamp),
        )
        if self._release_s == math.inf:
            self._brief()
        if (
            math.isfinite(wrench.thrust_n + sum(wrench.torque_nm))
            and stamp_s > self._engaged_stamp_s
        ):
            self.simulator.command(wrench)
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

    def _brief(self) -> None:
        self._release_s = time.monotonic() + BRIEFING_S
        if self._given.mission:
            self._send(self.simulator.mission())

    def _send(self, mission: Command) -> None:
        self._mission = mission
        for topic, message in messages.to_command_messages(mission, self._stamp).items():
            self._commands[topic].publish(message)

    def _advance(self) -> None:
        simulator = self.simulator
        was_engaged, had_verdict = simulator.engaged, simulator.verdict
        simulator.step()
        if simulator.engaged != was_engaged:
            self._engaged.publish(Bool(data=simulator.engaged))
        if self._given.mission and simulator.verdict and not had_verdict:
            self.get_logger().info(f"mission over: {simulator.verdict}")
        if isinstance(self._mission, Course) and (course := simulator.mission()) != self._mission:
            self._send(course)
        self._publish()

    @property
    def _stamp(self) -> Any:
        return messages.to_stamp(self._stamp_s)

    def _publish(self) -> None:
        if not self._given.lockstep and self._published_s < self._release_s:
            self._stamp_s = self.get_clock().now().nanoseconds * 1e-9 - self.simulator.period_s
        self._published_s = time.monotonic()
        self._stamp_s += self.simulator.period_s
        state, stamp = self.simulator.measured, self._stamp
        if self._given.lockstep:
            self._ticks.publish(ClockMessage(clock=stamp))
        if self._vehicle == "fixed_wing":
            self._airspeed.publish(messages.to_airspeed(state.airspeed_mps, stamp))
        self._odometry.publish(messages.to_odometry(state, stamp))

    def _report(self) -> None:
        simulator = self.simulator
        state = "engaged" if simulator.engaged else "disengaged"
        verdict = (
            dataclasses.asdict(simulator.verdict) if simulator.verdict and self._mission else {}
        )
        self._diagnostics.publish(
            state if self.wrenches_received else "waiting for a policy",
            time_s=simulator.time_s,
            **verdict,
        )


def main() -> int:
    return run_node(SimulatorNode)
