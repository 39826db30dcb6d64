"""The bridge's end of MAVROS's topics and services."""

import time
from collections.abc import Callable, Sequence
from typing import Any

from rcl_interfaces.msg import ParameterType
from rclpy.node import Node

from uav_learning.flight.bridge.core import Bridge
from uav_learning.flight.bridge.mavros import Heartbeat, Setpoint, Stream
from uav_learning.nodes import mavros_messages as mavros
from uav_learning.nodes import messages

CALL_TIMEOUT_S = 1.5


class MavrosClient:
    """Nothing here waits: a MAVROS that has died must not hang the bridge."""

    def __init__(self, node: Node, now_s: Callable[[], float]) -> None:
        self._node, self._now_s = node, now_s
        self._publishers = {
            topic: node.create_publisher(kind, f"mavros/{topic}", mavros.SENSOR)
            for topic, kind in mavros.SUBSCRIBED.items()
        }
        self._clients = {
            name: node.create_client(kind, f"mavros/{name}")
            for name, kind in mavros.SERVICES.items()
        }
        self._calls: dict[str, tuple[float, Any]] = {}

    def listen(self, bridge: Bridge, on_odometry: Callable[[Any], None]) -> None:
        self._bridge, now_s = bridge, self._now_s
        handlers: dict[str, Callable[[Any], None]] = {
            mavros.ODOMETRY: on_odometry,
            mavros.TARGET: lambda m: bridge.on_target(now_s(), mavros.rate_setpoint(m)),
            "state": self._on_state,
            "extended_state": lambda m: bridge.on_landed_state(
                now_s(), m.landed_state == mavros.ON_GROUND, m.landed_state == mavros.IN_AIR
            ),
            "estimator_status": lambda m: bridge.on_estimator(now_s(), m.pos_horiz_rel_status_flag),
            "battery": lambda m: bridge.on_battery(now_s(), m.percentage),
            "timesync_status": lambda m: bridge.on_round_trip(now_s(), m.round_trip_time_ms / 1e3),
        }
        if bridge.airframe.kind == "fixed_wing":
            handlers["vfr_hud"] = lambda m: bridge.on_airspeed(now_s(), m.airspeed)
        # Best effort hears any publisher, and leaves out the old states that MAVROS has latched.
        for topic, handler in handlers.items():
            kind, _ = mavros.PUBLISHED[topic]
            self._node.create_subscription(kind, f"mavros/{topic}", handler, mavros.SENSOR)

    def send(self, setpoint: Setpoint) -> None:
        topic, message = mavros.to_message(setpoint, messages.to_stamp(self._now_s()))
        self._publishers[topic].publish(message)

    def request_mode(self, mode: str) -> None:
        self._call("set_mode", patience_s=0.0, custom_mode=mode)

    def request_heartbeat(self) -> None:
        self._call("cmd/command", command=mavros.REQUEST_MESSAGE, param1=float(mavros.HEARTBEAT))

    def request_stream(self, stream: Stream, rate_hz: float) -> None:
        self._call("set_message_interval", message_id=int(stream), message_rate=rate_hz)

    def request_parameters(self, names: Sequence[str]) -> None:
        bridge, now_s = self._bridge, self._now_s
        self._call(
            mavros.AUTOPILOT_PARAMETERS,
            lambda answer: bridge.on_parameters(now_s(), _numbers(names, answer)),
            names=list(names),
        )
        own = ["thrust_scaling"]
        self._call(
            mavros.SETPOINT_PARAMETERS,
            lambda answer: bridge.on_thrust_scaling(now_s(), _numbers(own, answer).get(own[0])),
            names=own,
        )

    def _on_state(self, message: Any) -> None:
        if message.connected:
            is_in_failsafe = message.armed and message.system_status >= mavros.CRITICAL
            heartbeat = Heartbeat(message.mode, message.armed, is_in_failsafe)
            self._bridge.on_heartbeat(self._now_s(), heartbeat)

    def _call(
        self,
        name: str,
        on_answer: Callable[[Any], None] | None = None,
        patience_s: float = CALL_TIMEOUT_S,
        **fields: Any,
    ) -> None:
        """Skipped while the last call of this service is unanswered, for up to `patience_s`."""
        client = self._clients[name]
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
