"""`policy_node`: odometry in, a wrench out."""

import contextlib
import dataclasses
import math
import sys
import time
from typing import Any

from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import PoseStamped, Vector3Stamped, WrenchStamped
from nav_msgs.msg import Odometry
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from std_msgs.msg import Bool, Empty, String
from std_srvs.srv import Trigger

from uav_learning.control.commands import Command, Route
from uav_learning.control.geography import GeoRoute, Home
from uav_learning.control.limits import Limits
from uav_learning.errors import InputError, concerning
from uav_learning.flight.controller import Controller
from uav_learning.flight.route_file import load_route
from uav_learning.maths import Quaternion
from uav_learning.nodes import command_reading, messages
from uav_learning.nodes.common import COMMANDS, LATCHED, WORLD_FRAME, Diagnostics, run_node
from uav_learning.nodes.display import Display
from uav_learning.nodes.graph import BODY_FRAME
from uav_learning.nodes.inbox import Inbox
from uav_learning.nodes.parameters import declare, parameter
from uav_learning.nodes.policy_link import FlightParameters

AIRSPEED_TIMEOUT_S = 0.5
REPORT_PERIOD_S = 1.0
ANSWERS_PER_SHOWING = 5
# How often threads switch. With Python's usual 5 ms, the inbox's thread would hold up each answer.
THREAD_TURN_S = 0.0002


@dataclasses.dataclass(frozen=True)
class PolicyParameters(FlightParameters):
    route: str = parameter("", "A route or trajectory file, flown each time that control begins.")
    controller: str = parameter("", "FILE.py:CLASS, if the policy is your own controller.")
    planned_home: bool = parameter(False, "For simulation: a mission's own home is at the origin.")
    body_frame: str = parameter("", "The forward-left-up frame of odom, if that is no base_link.")


class PolicyNode(Node):
    def __init__(self, **options: Any) -> None:
        super().__init__("policy", **options)
        given = declare(self, PolicyParameters)
        policy = given.load_policy(given.controller)
        limits = policy.flight_limits(given.limits)
        is_wing = policy.airframe.kind == "fixed_wing"
        route: Any = load_route(given.route, is_wing) if given.route else None
        if isinstance(route, GeoRoute) and route.landing_item:
            self.get_logger().warning(
                f"{given.route}: the landing, from {route.landing_item} on, is not flown: the "
                "aircraft will circle the last waypoint until you hand back for the autopilot's own"
            )
        home = route.planned_home if isinstance(route, GeoRoute) and given.planned_home else None
        with concerning(given.route) if route else contextlib.nullcontext():
            self.controller = Controller(policy, route, limits, home)
        self._vehicle = policy.airframe.kind
        self._frame, self._body_frames = WORLD_FRAME, {given.body_frame or BODY_FRAME}
        self._airspeed: Any = None
        self._last_odometry_s = self._answers = self._saturated = 0.0
        self.last_refusal = self.last_failure = ""
        self._logged_s: dict[str, float] = {}  # by what was refused

        self._wrenches = self.create_publisher(WrenchStamped, "command_wrench", COMMANDS)
        self._goals = self.create_publisher(PoseStamped, "goal", COMMANDS)
        self._gate = self.create_publisher(Empty, "at_landing_gate", COMMANDS)
        self._digests = self.create_publisher(String, "policy_digest", LATCHED)
        self._digest = String(data=policy.digest)
        self._digests.publish(self._digest)
        self._display = Display(self, self._vehicle)
        self._diagnostics = Diagnostics(self, policy.airframe.name)
        self.create_subscription(Bool, "engaged", self._on_engaged, LATCHED)
        self.create_subscription(String, "limits", self._on_limits, LATCHED)
        if not home:
            self.create_subscription(String, "home", self._on_home, LATCHED)
        self._inbox = Inbox(self, self.controller, self._meant, self._refuse)
        self.create_subscription(PoseStamped, "landing_pad", self._on_pad, COMMANDS, raw=True)
        self.create_service(Trigger, "land", self._on_land)
        if self._vehicle == "fixed_wing":
            self.create_subscription(
                Vector3Stamped, "airspeed", self._on_airspeed, qos_profile_sensor_data
            )
        self.create_subscription(Odometry, "odom", self._on_odometry, qos_profile_sensor_data)
        self.create_timer(REPORT_PERIOD_S, self._report)
        self.get_logger().info(f"flying {policy.task} ({policy.profile}) on {policy.airframe.name}")

    def _on_engaged(self, message: Bool) -> None:
        if message.data != self.controller.engaged:
            self._inbox.clear()
            self.last_refusal = "" if message.data else self.last_refusal
        self.controller.set_engaged(message.data)

    def _on_limits(self, message: String) -> None:
        """The bridge's replace this node's own, as only it knows where the ground is."""
        try:
            self.controller.limits = messages.from_json(Limits, message)
        except InputError as error:
            self._refuse(f"limits: {error}")

    def _on_home(self, message: String) -> None:
        try:
            self.controller.set_home(messages.from_json(Home, message))
        except InputError as error:
            self._refuse(f"home: {error}")

    def _on_pad(self, message: bytes) -> None:
        try:
            pose = self._meant(received := command_reading.pose(message))
            assert isinstance(pose, Route)
            self.controller.set_pad(pose.points_m[0], received.stamp_s)
        except InputError as error:
            self._refuse(f"landing_pad: {error}")

    def _on_land(self, _: Any, response: Any) -> Any:
        try:
            pad_m = self.controller.land()
        except InputError as error:
            response.message = f"refused: {error}"
            return response
        self._inbox.clear()
        pad = ", ".join(f"{value:.4g}" for value in pad_m or ())
        response.success, response.message = True, f"landing at ({pad})" if pad else "landing here"
        return response

    def _on_airspeed(self, message: Vector3Stamped) -> None:
        self._airspeed = message

    def _on_odometry(self, message: Odometry) -> None:
        body = message.child_frame_id
        if body.rpartition("/")[2] == BODY_FRAME:
            self._body_frames.add(body)
        if body and body not in self._body_frames:
            self._refuse(
                f"odom: its twist is in frame {body!r}, not {BODY_FRAME}; "
                "if that frame is forward-left-up, give it as body_frame"
            )
            return
        self._last_odometry_s, self._frame = time.monotonic(), message.header.frame_id
        stamp = message.header.stamp
        time_s = messages.seconds(stamp)
        self._inbox.before_answer()
        wrench = self.controller.update(time_s, messages.state(message, self._airspeed_mps(time_s)))
        if failure := self.controller.failure:
            self.last_failure = failure
            self.get_logger().error(f"cannot answer: {failure}", throttle_duration_sec=1.0)
        if wrench is not None:
            self._wrenches.publish(messages.to_wrench(wrench, self._vehicle, stamp))
            self._answers += 1
            self._saturated += max(map(abs, self.controller.action)) >= 1.0
            if self._answers % ANSWERS_PER_SHOWING == 0:
                self._show(message)
            self._inbox.after_answer()
        self._pass_on_refusals()

    def _show(self, odometry: Odometry) -> None:
        controller = self.controller
        assert controller.goal is not None
        position_m, heading_rad, *_ = controller.goal
        pose = messages.to_pose(position_m, Quaternion.from_euler(0.0, 0.0, heading_rad))
        self._goals.publish(PoseStamped(header=odometry.header, pose=pose))
        self._display.show(odometry, position_m, controller.route_m)
        if controller.is_landing:
            self._gate.publish(Empty())

    def _pass_on_refusals(self) -> None:
        controller, guidance = self.controller, self.controller.guidance
        if controller.refusal:
            self._refuse(controller.refusal)
        if guidance.notice:
            self._refuse(guidance.notice)
        controller.refusal = guidance.notice = ""

    def _airspeed_mps(self, time_s: float) -> float:
        """NaN if a fixed wing has none that is fresh, so that the state goes unanswered."""
        if self._vehicle != "fixed_wing":
            return 0.0
        last = self._airspeed
        is_fresh = last and abs(time_s - messages.seconds(last.header.stamp)) < AIRSPEED_TIMEOUT_S
        return last.vector.x if is_fresh else math.nan

    def _meant(self, received: command_reading.Received) -> Command:
        return received.meant(self._vehicle, self._frame, self._body_frames)

    def _refuse(self, reason: str) -> None:
        """Each source is throttled by itself, so that a stream of refusals hides no other."""
        self.last_refusal, source, now_s = reason, reason.partition(":")[0], time.monotonic()
        if now_s >= self._logged_s.get(source, -math.inf) + REPORT_PERIOD_S:
            self._logged_s[source] = now_s
            self.get_logger().warning(f"refused {reason}")

    def _report(self) -> None:
        self._digests.publish(self._digest)
        if self._answers:
            level, state = (
                DiagnosticStatus.OK,
                "in control" if self.controller.engaged else "shadowing",
            )
        elif self.controller.failure:
            level, state = DiagnosticStatus.ERROR, f"cannot answer: {self.controller.failure}"
        else:
            needs = "odom and airspeed" if self._vehicle == "fixed_wing" else "odom"
            level, state = DiagnosticStatus.WARN, f"waiting for valid, stamped {needs}"
        self._diagnostics.publish(
            state,
            level,
            input_age_s=time.monotonic() - self._last_odometry_s
            if self._last_odometry_s
            else math.inf,
            loop_rate_hz=self._answers / REPORT_PERIOD_S,
            saturation=self._saturated / max(self._answers, 1.0),
            last_refusal=self.last_refusal or "none",
        )
        self._answers = self._saturated = 0.0


def main() -> int:
    sys.setswitchinterval(THREAD_TURN_S)
    return run_node(PolicyNode)
