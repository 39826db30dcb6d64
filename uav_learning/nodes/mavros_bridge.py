"""`mavros_bridge_node`: offers the policy node what the simulator does, from a real autopilot."""

import dataclasses
import os
import re
import threading
import time
from pathlib import Path
from typing import Any

from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import PoseStamped, WrenchStamped
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.task import Future
from std_msgs.msg import Empty, String
from std_srvs.srv import SetBool

from uav_learning.control.limits import Limits, load_limits
from uav_learning.errors import InputError
from uav_learning.flight.bridge.core import Bridge, Phase
from uav_learning.flight.bridge.mavros import TICK_S
from uav_learning.flight.bridge.options import Options
from uav_learning.flight.log import BackgroundLog
from uav_learning.nodes import messages
from uav_learning.nodes.common import COMMANDS, LATCHED, NEWEST, Diagnostics, run_node, spin_until
from uav_learning.nodes.mavros_client import MavrosClient
from uav_learning.nodes.parameters import declare, parameter
from uav_learning.nodes.policy_link import FlightParameters, PolicyLink
from uav_learning.vehicles.airframe import load_airframe

PARTING_S = 4.0  # `ros2 launch` waits 5 s after Ctrl-C
REPORT_PERIOD_S = 1.0


@dataclasses.dataclass(frozen=True)
class BridgeParameters(FlightParameters):
    airframe: str = parameter("", "This vehicle's airframe. A policy for another is refused.")
    calibrate: bool = parameter(False, "Fly the calibration flight, in place of a policy.")
    shadow: bool = parameter(False, "Compute and log commands, but never send one.")
    allow_unmeasured: bool = parameter(False, "Accept a rate loop that is only an estimate.")
    log_folder: str = parameter("~/.ros/uav_learning", "Each start writes a new flight log here.")


class _SpokenLog(BackgroundLog):
    """Events go to the ROS log too."""

    logger: Any

    def event(self, time_s: float, text: str) -> None:
        super().event(time_s, text)
        self.logger.info(text)


class BridgeNode(Node):
    def __init__(self, **options: Any) -> None:
        super().__init__("mavros_bridge", **options)
        given = declare(self, BridgeParameters)
        if given.calibrate and (given.policy or not given.airframe):
            raise InputError("parameter: calibrate: give airframe, and no policy")
        policy = None if given.calibrate else given.load_policy()
        vehicle = load_airframe(
            policy.airframe if policy and not given.airframe else given.airframe
        )
        frame = policy.airframe if policy else vehicle
        limits = load_limits(frame, given.limits, policy.limits if policy else None)
        chosen = Options(vehicle, limits, given.shadow, given.allow_unmeasured)
        name = f"flight-{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}.jsonl"
        self.log = _SpokenLog(
            Path(given.log_folder, name),
            task=policy.task if policy else "calibration",
            airframe=frame.name,
            shadow=given.shadow,
        )
        self.log.logger = self.get_logger()
        self.get_logger().info(f"bridging to {frame.firmware.name}, and logging to {self.log.path}")

        # Watchdogs and our own stamps share one monotonic clock, set once to the time of day.
        self._epoch_s, now_s = time.time() - time.monotonic(), self._now_s
        mavros = MavrosClient(self, now_s, lambda beat: self.bridge.on_heartbeat(now_s(), beat))
        self.bridge: Bridge = Bridge(policy, chosen, mavros, self.log)
        bridge = self.bridge
        homes = self.create_publisher(String, "home", LATCHED)
        mavros.listen(bridge.heard, self._on_odometry, lambda h: homes.publish(messages.to_json(h)))
        self._policy = PolicyLink(self, frame.kind, engaged=False)
        self._limits = self.create_publisher(String, "limits", LATCHED)
        self._told_limits: Limits | None = None
        self._pulses = self.create_publisher(String, "bridge_pulse", NEWEST)
        self._diagnostics = Diagnostics(self, frame.name)
        self._settling: list[Future] = []
        self._readiness = ""

        self.create_subscription(
            Empty, "guard_ready", lambda _: bridge.heard.on_guard(now_s()), NEWEST
        )
        if flown := bridge.policy:
            self.create_subscription(WrenchStamped, "command_wrench", self._on_wrench, COMMANDS)
            self.create_subscription(PoseStamped, "goal", self._on_goal, COMMANDS)
            self.create_subscription(
                Empty, "at_landing_gate", lambda _: bridge.on_landing_gate(now_s()), COMMANDS
            )
            self.create_subscription(
                String, "policy_digest", lambda m: flown.on_digest(now_s(), m.data), LATCHED
            )
        # Its own group lets everything else run while an answer waits for the autopilot.
        self.create_service(
            SetBool, "engage", self._on_engage, callback_group=ReentrantCallbackGroup()
        )
        steady = Clock(clock_type=ClockType.STEADY_TIME)
        self.create_timer(TICK_S, self._tick, clock=steady)
        self.create_timer(REPORT_PERIOD_S, self._report, clock=steady)

    def work(self, stopping: threading.Event) -> int:
        """Spin until told to stop, and then until control is back with the autopilot."""
        bridge, deadline_s = self.bridge, None

        def is_over() -> bool:
            nonlocal deadline_s
            if not stopping.is_set():
                return False
            deadline_s = deadline_s or self._now_s() + PARTING_S
            bridge.stop(self._now_s())
            is_hopeless = self._now_s() > deadline_s or not bridge.heard.is_connected(self._now_s())
            return bridge.phase is Phase.STANDBY or is_hopeless

        spin_until(is_over, self)
        return 0

    def destroy_node(self) -> None:
        self.log.close()
        super().destroy_node()

    def _now_s(self) -> float:
        return self._epoch_s + time.monotonic()

    def _on_odometry(self, message: Any) -> None:
        now_s, stamp_s = self._now_s(), messages.seconds(message.header.stamp)
        age_s = self.get_clock().now().nanoseconds * 1e-9 - stamp_s
        if fit := self.bridge.on_odometry(now_s, messages.state(message), stamp_s, age_s):
            self._policy.set_engaged(self.bridge.is_engaged)
            message.header.stamp = messages.to_stamp(now_s)
            self._policy.publish(message, fit.airspeed_mps)

    def _on_wrench(self, message: WrenchStamped) -> None:
        wrench = messages.wrench(message, self.bridge.airframe.kind)
        self.bridge.on_wrench(self._now_s(), messages.seconds(message.header.stamp), wrench)

    def _on_goal(self, message: PoseStamped) -> None:
        if self.bridge.is_engaged and self.bridge.policy:
            self.bridge.policy.on_goal(
                messages.seconds(message.header.stamp),
                messages.vector(message.pose.position),
                messages.quaternion(message.pose.orientation).heading_rad(),
            )

    async def _on_engage(self, request: Any, response: Any) -> Any:
        """Answers once the autopilot has confirmed, or has failed to."""
        bridge = self.bridge
        if not request.data:
            bridge.disengage(self._now_s(), "asked to by the engage service")
        elif problems := bridge.engage(self._now_s()):
            response.message = f"refused: {'; '.join(problems)}"
            return response
        self._settling.append(settled := Future(executor=self.executor))
        await settled
        response.success = bridge.phase is (Phase.ENGAGED if request.data else Phase.STANDBY)
        response.message = bridge.phase.value
        if not response.success:
            response.message += f": {bridge.last_fault or 'the autopilot has not confirmed'}"
        return response

    def _tick(self) -> None:
        self.bridge.tick(now_s := self._now_s())
        self._pulses.publish(String(data=self.bridge.pulse.to_text()))
        if (limits := self.bridge.supervisor.limits) != self._told_limits:
            self._told_limits = limits
            self._limits.publish(messages.to_json(limits))
        self._policy.set_engaged(self.bridge.is_engaged)
        while self._settling and not self.bridge.is_changing_hands(now_s):
            self._settling.pop().set_result(None)

    def _report(self) -> None:
        bridge, heard, now_s = self.bridge, self.bridge.heard, self._now_s()
        level, text = DiagnosticStatus.OK, bridge.phase.value
        if bridge.phase is Phase.HANDING_BACK:
            level = DiagnosticStatus.ERROR
        elif bridge.phase is Phase.STANDBY:
            problems = bridge.problems(now_s)
            level = DiagnosticStatus.WARN if problems else DiagnosticStatus.OK
            text = f"not ready: {'; '.join(problems)}" if problems else "ready to engage"
            if (gist := re.sub(r"\d", "", text)) != self._readiness:
                self._readiness = gist
                self.get_logger().info(text)
        self._diagnostics.publish(
            text,
            level,
            mode=heard.heartbeat.mode,
            input_age_s=now_s - bridge.supervisor.state_s,
            position_rate_hz=heard.position.rate_hz(now_s),
            attitude_rate_hz=heard.attitude.rate_hz(now_s),
            latency_s=heard.latency_s,
            thrust_ratio=bridge.policy.thrust_ratio if bridge.policy else 1.0,
            last_fault=bridge.last_fault or "none",
            log=f"stopped: {self.log.problem}" if self.log.problem else self.log.path,
        )


def main() -> int:
    return run_node(BridgeNode, BridgeNode.work)
