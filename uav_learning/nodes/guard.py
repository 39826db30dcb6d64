"""`guard_node`: asks the autopilot to hold, if the bridge dies in flight."""

import time
from typing import Any

from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from std_msgs.msg import Empty, String

from uav_learning.flight.bridge.guard import Guard, Pulse
from uav_learning.flight.bridge.mavros import TICK_S
from uav_learning.nodes.common import NEWEST, run_node
from uav_learning.nodes.mavros_client import MavrosLink

READY_PERIOD_S = 0.25


class GuardNode(Node):
    def __init__(self, **options: Any) -> None:
        super().__init__("guard", **options)
        self._mavros = MavrosLink(
            self, lambda beat: self.guard.on_heartbeat(time.monotonic(), beat)
        )
        self.guard: Guard = Guard(self._mavros, self._warn)
        self._has_heard = False
        self._ready = self.create_publisher(Empty, "guard_ready", NEWEST)
        self.create_subscription(String, "bridge_pulse", self._on_pulse, NEWEST)
        steady = Clock(clock_type=ClockType.STEADY_TIME)
        self.create_timer(TICK_S, lambda: self.guard.tick(time.monotonic()), clock=steady)
        self.create_timer(READY_PERIOD_S, self._report, clock=steady)

    def _warn(self, text: str) -> None:
        self.get_logger().warning(text)

    def _on_pulse(self, message: String) -> None:
        if pulse := Pulse.from_text(message.data):
            self._has_heard = True
            self.guard.on_pulse(pulse)

    def _report(self) -> None:
        if self._has_heard and self._mavros.can_change_mode:
            self._ready.publish(Empty())
        self._has_heard = False


def main() -> int:
    return run_node(GuardNode)
