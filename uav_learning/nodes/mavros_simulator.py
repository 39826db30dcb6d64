"""`mavros_simulator_node`: the simulator, behind MAVROS's topics and services."""

import dataclasses
import functools
from typing import Any

from rcl_interfaces.msg import ParameterType, ParameterValue, SetParametersResult
from rcl_interfaces.srv import GetParameters, SetParameters
from rclpy.node import Node
from std_msgs.msg import Bool
from std_srvs.srv import SetBool

from uav_learning.autopilots.rate_loop import RateSetpoint
from uav_learning.errors import InputError
from uav_learning.flight.bridge.mavros import Heartbeat, Stream
from uav_learning.flight.bridge.settings import OWNERS
from uav_learning.nodes import mavros_messages as mavros
from uav_learning.nodes import messages
from uav_learning.nodes.common import LATCHED, run_node
from uav_learning.nodes.parameters import declare, parameter
from uav_learning.nodes.simulator import Mission, SimulatorParameters
from uav_learning.simulation.rehearsal.autopilot import StandInAutopilot
from uav_learning.simulation.rehearsal.mavros import StandInMavros
from uav_learning.vehicles.rigid_body import State

ASKING_PERIOD_S = 1.0


@dataclasses.dataclass(frozen=True)
class MavrosSimulatorParameters(SimulatorParameters):
    mavros_root: str = parameter("mavros", "What MAVROS's topics and services are under.")


class MavrosSimulatorNode(Node):
    """The vehicle starts in the air, under its pilot. With `mission`, an operator engages once."""

    def __init__(self, **options: Any) -> None:
        super().__init__("mavros_simulator", **options)
        given = declare(self, MavrosSimulatorParameters)
        root = given.mavros_root
        self.simulator = simulator = given.make_simulator()
        if given.lockstep or simulator.task.profile != "flight":
            raise InputError("via_mavros: needs the flight profile, and runs only in real time")
        self.autopilot = StandInAutopilot(simulator)
        self.mavros = StandInMavros(self.autopilot, given.delay_s)
        self.heard = self
        self._mission = Mission(self, simulator, given.mission)
        self._topics = {
            topic: self.create_publisher(kind, f"{root}/{topic}", qos)
            for topic, (kind, qos) in mavros.PUBLISHED.items()
        }
        for topic, kind in mavros.SUBSCRIBED.items():
            self.create_subscription(kind, f"{root}/{topic}", self._on_setpoint, mavros.SENSOR)
        for name, kind in mavros.SERVICES.items():
            self.create_service(kind, f"{root}/{name}", functools.partial(self._serve, name))
        for owner in {"param", *filter(None, OWNERS.values())}:
            get = functools.partial(self._get_parameters, owner == "param")
            self.create_service(GetParameters, f"{root}/{owner}/get_parameters", get)
            self.create_service(SetParameters, f"{root}/{owner}/set_parameters", self._set_settings)
        self.create_timer(simulator.period_s, self._step)
        self.create_timer(1.0, lambda: self._mission.report(self.autopilot.mode))
        if given.mission:
            self.create_subscription(Bool, "engaged", self._on_engaged, LATCHED)
            self._engage = self.create_client(SetBool, "engage")
            self._pilot = self.create_timer(ASKING_PERIOD_S, self._ask_to_engage)

    def _step(self) -> None:
        self.mavros.step(self)
        self._mission.update(self._stamp)

    def _ask_to_engage(self) -> None:
        if self._engage.service_is_ready():
            self._engage.call_async(SetBool.Request(data=True))

    def _on_engaged(self, message: Bool) -> None:
        if message.data and not self._pilot.is_canceled():
            self._pilot.cancel()
            self._briefing = self.create_timer(0.2, self._brief)  # once the policy has heard too
        # Over its pad, a landing policy is meant to leave the rest to the autopilot.
        if self._pilot.is_canceled() and not (message.data or self.simulator.law.landing_gate_m):
            self.simulator.abandon_mission()

    def _brief(self) -> None:
        self._briefing.cancel()
        self.simulator.begin_mission()
        self._mission.send(self._stamp)

    def _on_setpoint(self, message: Any) -> None:
        self.mavros.send(mavros.setpoint(message))

    def _serve(self, name: str, request: Any, response: Any) -> Any:
        if name == "set_mode":
            self.mavros.request_mode(request.custom_mode)
            response.mode_sent = True  # whether or not the autopilot accepts it
        elif name == "set_message_interval":
            response.success = request.message_id in list(Stream)
            if response.success:
                self.mavros.request_stream(Stream(request.message_id), request.message_rate)
        else:
            wish = request.command, request.param1
            response.success = wish == (mavros.REQUEST_MESSAGE, Stream.HEARTBEAT)
            if response.success:
                self.mavros.request_heartbeat()
        return response

    def _get_parameters(self, is_autopilots: bool, request: Any, response: Any) -> Any:
        values = self.mavros.parameters if is_autopilots else self.mavros.settings
        response.values = [
            ParameterValue(type=ParameterType.PARAMETER_DOUBLE, double_value=float(values[each]))
            if each in values
            else ParameterValue()
            for each in request.names
        ]
        return response

    def _set_settings(self, request: Any, response: Any) -> Any:
        for each in request.parameters:
            self.mavros.change_setting(each.name, each.value.double_value)
        response.results = [SetParametersResult(successful=True) for _ in request.parameters]
        return response

    @property
    def _stamp(self) -> Any:
        return self.get_clock().now().to_msg()

    def _publish(self, topic: str, **fields: Any) -> None:
        message = self._topics[topic].msg_type(**fields)
        message.header.stamp = self._stamp
        self._topics[topic].publish(message)

    def on_heartbeat(self, now_s: float, heartbeat: Heartbeat) -> None:
        mode, is_armed, is_in_failsafe = heartbeat
        status = (
            mavros.CRITICAL if is_in_failsafe else mavros.ACTIVE if is_armed else mavros.STANDBY
        )
        self._publish("state", connected=True, armed=is_armed, mode=mode, system_status=status)

    def on_odometry(self, now_s: float, state: State, stamp_s: float, age_s: float) -> None:
        self._topics[mavros.ODOMETRY].publish(messages.to_odometry(state, self._stamp))

    def on_target(self, now_s: float, target: RateSetpoint) -> None:
        self._topics[mavros.TARGET].publish(mavros.to_message(target, self._stamp)[1])

    def on_landed_state(self, now_s: float, is_on_ground: bool, is_airborne: bool) -> None:
        aloft = mavros.IN_AIR if is_airborne else mavros.LANDING
        self._publish("extended_state", landed_state=mavros.ON_GROUND if is_on_ground else aloft)

    def on_airspeed(self, now_s: float, airspeed_mps: float) -> None:
        self._publish("vfr_hud", airspeed=airspeed_mps)

    def on_round_trip(self, now_s: float, round_trip_s: float) -> None:
        self._publish("timesync_status", round_trip_time_ms=round_trip_s * 1e3)

    def on_battery(self, now_s: float, pack: str, share: float) -> None:
        self._publish("battery", location=pack, percentage=share)

    def on_estimator(self, now_s: float, has_position: bool, has_global_position: bool) -> None:
        self._publish(
            "estimator_status",
            pos_horiz_rel_status_flag=has_position,
            pos_horiz_abs_status_flag=has_global_position,
        )


def main() -> int:
    return run_node(MavrosSimulatorNode)
