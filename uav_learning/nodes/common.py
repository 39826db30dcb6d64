"""Running nodes, and the quality of service that they agree on."""

import contextlib
import gc
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import rclpy
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.signals import SignalHandlerOptions

from uav_learning.errors import InputError

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
COMMANDS = QoSProfile(depth=10)
NEWEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
WORLD_FRAME = "map"
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


@contextlib.contextmanager
def ros_context(arguments: Sequence[str] | None = None) -> Iterator[threading.Event]:
    """Run ROS, giving an event that Ctrl-C or SIGTERM sets.

    rclpy's own handlers would shut ROS down at once, before a node could say its last word.
    """
    stopping = threading.Event()
    for number in STOP_SIGNALS:
        signal.signal(number, lambda *_: stopping.set())
    rclpy.init(args=arguments, signal_handler_options=SignalHandlerOptions.NO)
    try:
        yield stopping
    finally:
        rclpy.shutdown()


def spin_until(is_over: Callable[[], bool], *nodes: Node) -> None:
    executor = SingleThreadedExecutor()
    for node in nodes:
        executor.add_node(node)
    while not is_over():
        executor.spin_once(timeout_sec=0.1)
    executor.shutdown()


def _spin(node: Node, stopping: threading.Event) -> int:
    spin_until(stopping.is_set, node)
    return 0


def run_node(make: Callable[[], Node], work: Callable[[Any, threading.Event], int] = _spin) -> int:
    """A node's `main`. It spins until stopped, unless given other `work`. Bad input exits 2."""
    with ros_context() as stopping:
        try:
            node = make()
            gc.freeze()  # searching all that the imports made would stall a node now and then
            status = work(node, stopping)
        except InputError as error:
            print(f"uav_learning: {error}", file=sys.stderr)
            return 2
        finally:
            # Python drops its handlers while it exits, and a late Ctrl-C would then kill it.
            for number in STOP_SIGNALS:
                signal.signal(number, signal.SIG_IGN)
        node.destroy_node()
    return status


class Diagnostics:
    """Publishes one node's status on `/diagnostics`."""

    def __init__(self, node: Node, hardware_id: str) -> None:
        self._node, self._hardware_id = node, hardware_id
        self._publisher = node.create_publisher(DiagnosticArray, "/diagnostics", 10)

    def publish(self, message: str, level: bytes = DiagnosticStatus.OK, **values: object) -> None:
        shown = {k: f"{v:.4g}" if isinstance(v, float) else str(v) for k, v in values.items()}
        status = DiagnosticStatus(
            level=level,
            name=self._node.get_fully_qualified_name(),
            message=message,
            hardware_id=self._hardware_id,
            values=[KeyValue(key=key, value=value) for key, value in shown.items()],
        )
        array = DiagnosticArray(status=[status])
        array.header.stamp = self._node.get_clock().now().to_msg()
        self._publisher.publish(array)
