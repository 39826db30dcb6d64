"""Our end of MAVROS's topics and services."""

import functools
import time
from collections.abc import Callable, Sequence
from typing import Any

from rcl_interfaces.msg import ParameterType
from rcl_interfaces.srv import GetParameters, SetParameters
from rclpy.node import Node
from rclpy.parameter import Parameter

from uav_learning.control.geography import Home
from uav_learning.flight.bridge.mavros import Heartbeat, Setpoint, Stream
from uav_learning.flight.bridge.settings import OWNERS
from uav_learning.flight.bridge.telemetry import Telemetry
from uav_learning.nodes import mavros_messages as mavros

CALL_TIMEOUT_S = 1.5


class MavrosLink:
    """Finds MAVROS by its heartbeats, and carries setpoints and requests for modes.

    Nothing here waits: a MAVROS that has died must not hang the node.
    """

    def __init__(self, node: Node, on_heartbeat: Callable[[Heartbeat], None]) -> None:
        self.root = ""  # of MAVROS's names, once it has been heard
        self._node, self._on_heartbeat = node, on_heartbeat
        self._publishers: dict[str, Any] = {}
        self._clients: dict[str, Any] = {}
        self._calls: dict[str, tuple[float, Any]] = {}
        for root in mavros.ROOTS:
            self._subscribe(root, "state", functools.partial(self._on_state, root))

    @property
    def can_change_mode(self) -> bool:
        return bool(self.root) and self._client("set_mode").service_is_ready()

    def send(self, setpoint: Setpoint) -> None:
        if self.root:
            topic, message = mavros.to_message(setpoint, self._node.get_clock().now().to_msg())
            self._publishers[topic].publish(message)

    def request_mode(self, mode: str) -> None:
        self._call("set_mode", patience_s=0.0, custom_mode=mode)

    def _connect(self) -> None:
        self._client("set_mode")  # discovery takes a while, so not at the moment of need
        for topic, kind in mavros.SUBSCRIBED.items():
            name = f"{self.root}/{topic}"
            self._publishers[topic] = self._node.create_publisher(kind, name, mavros.SENSOR)

    def _on_state(self, root: str, message: Any) -> None:
        if not message.connected:
            return
        if not self.root:
            self.root = root
            self._connect()
        if root == self.root:
            is_in_failsafe = message.armed and message.system_status >= mavros.CRITICAL
            self._on_heartbeat(Heartbeat(message.mode, message.armed, is_in_failsafe))

    def _subscribe(self, root: str, topic: str, handler: Callable[[Any], None]) -> None:
        # Best effort hears any publisher, and leaves out the old states that MAVROS has latched.
        kind, _ = mavros.PUBLISHED[topic]
        self._node.create_subscription(kind, f"{root}/{topic}", handler, mavros.SENSOR)

    def _client(self, name: str, kind: Any = None) -> Any:
        if name not in self._clients:
            kind = kind or mavros.SERVICES[name]
            self._clients[name] = self._node.create_client(kind, f"{self.root}/{name}")
        return self._clients[name]

    def _call(
        self,
        name: str,
        kind: Any = None,
        on_answer: Callable[[Any], None] | None = None,
        patience_s: float = CALL_TIMEOUT_S,
        **fields: Any,
    ) -> None:
        """Skipped while the last call of this service is unanswered, for up to `patience_s`."""
        if not self.root:
            return
        client = self._client(name, kind)
        if name in self._calls:
            began_s, future = self._calls[name]
            if not future.done() and time.monotonic() - began_s < patience_s:
                return
            client.remove_pending_request(future)
        if client.service_is_ready():
            future = client.call_async(client.srv_type.Request(**fields))
            self._calls[name] = time.monotonic(), future
            if on_answer:
                future.add_done_callback(lambda done: on_answer(done.result()))


class MavrosClient(MavrosLink):
    """All that the bridge needs. Call `listen` before the node spins."""

    def __init__(
        self, node: Node, now_s: Callable[[], float], on_heartbeat: Callable[[Heartbeat], None]
    ) -> None:
        super().__init__(node, on_heartbeat)
        self._now_s = now_s

    def listen(
        self, heard: Telemetry, on_odometry: Callable[[Any], None], on_home: Callable[[Home], None]
    ) -> None:
        self._heard, self._on_home, now_s = heard, on_home, self._now_s
        self._handlers: dict[str, Callable[[Any], None]] = {
            mavros.ODOMETRY: on_odometry,
            mavros.TARGET: lambda m: heard.on_target(now_s(), mavros.rate_setpoint(m)),
            "extended_state": lambda m: heard.on_landed_state(
                now_s(), m.landed_state == mavros.ON_GROUND, m.landed_state == mavros.IN_AIR
            ),
            "estimator_status": lambda m: heard.on_estimator(
                now_s(), m.pos_horiz_rel_status_flag, m.pos_horiz_abs_status_flag
            ),
            "battery": lambda m: heard.on_battery(now_s(), m.location, m.percentage),
            "timesync_status": lambda m: heard.on_round_trip(now_s(), m.round_trip_time_ms / 1e3),
        }
        if heard.airframe.kind == "fixed_wing":
            self._handlers["vfr_hud"] = lambda m: heard.on_airspeed(now_s(), m.airspeed)

    def request_heartbeat(self) -> None:
        self._call("cmd/command", command=mavros.REQUEST_MESSAGE, param1=float(Stream.HEARTBEAT))

    def request_stream(self, stream: Stream, rate_hz: float) -> None:
        self._call("set_message_interval", message_id=int(stream), message_rate=rate_hz)

    def request_parameters(self, names: Sequence[str]) -> None:
        self._get("param/", names, self._heard.on_parameters)

    def request_settings(self) -> None:
        for owner in dict.fromkeys(OWNERS.values()):
            names = [name for name in OWNERS if OWNERS[name] == owner]
            # MAVROS's own node is beside its plugins up to 2.14, and above them since.
            for prefix in [f"{owner}/"] if owner else ["mavros/", ""]:
                self._get(prefix, names, self._heard.on_settings)

    def change_setting(self, name: str, value: float) -> None:
        parameters = [Parameter(name, value=value).to_parameter_msg()]
        self._call(f"{OWNERS[name]}/set_parameters", SetParameters, parameters=parameters)

    def _connect(self) -> None:
        super()._connect()
        for name in mavros.SERVICES:
            self._client(name)
        for topic, handler in self._handlers.items():
            self._subscribe(self.root, topic, handler)
        if mavros.HomePosition:
            self._node.create_subscription(
                mavros.HomePosition,
                f"{self.root}/{mavros.HOME}",
                lambda message: self._on_home(mavros.home(message)),
                mavros.LATCHED,
            )
        self._node.get_logger().info(f"found MAVROS under {self.root}/")

    def _get(
        self, prefix: str, names: Sequence[str], tell: Callable[[dict[str, float]], None]
    ) -> None:
        self._call(
            f"{prefix}get_parameters",
            GetParameters,
            lambda answer: tell(_numbers(names, answer)),
            names=list(names),
        )


def _numbers(names: Sequence[str], answer: Any) -> dict[str, float]:
    """Those of the parameters that are set."""
    fields = {
        ParameterType.PARAMETER_INTEGER: "integer_value",
        ParameterType.PARAMETER_DOUBLE: "double_value",
    }
    return {
        name: float(getattr(value, fields[value.type]))
        for name, value in zip(names, answer.values, strict=False)
        if value.type in fields
    }
