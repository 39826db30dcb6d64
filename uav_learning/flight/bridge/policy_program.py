"""Flying a policy: its wrenches become body rates and throttle."""

import dataclasses
import math
from collections.abc import Iterator

from uav_learning.autopilots.arduplane_loop import ArduPlaneStabiliser, BankSetpoint
from uav_learning.autopilots.checks import parameter_problems
from uav_learning.autopilots.rate_loop import RateSetpoint
from uav_learning.autopilots.rules import Parameters
from uav_learning.flight.bridge import checks, policy_checks
from uav_learning.flight.bridge.levelling import level_attitude, level_rates
from uav_learning.flight.bridge.mavros import AttitudeSetpoint, Setpoint
from uav_learning.flight.bridge.options import Options
from uav_learning.flight.bridge.program import Program
from uav_learning.flight.bridge.telemetry import SLOW_TIMEOUT_S, Telemetry
from uav_learning.flight.bridge.tracking import Tracking
from uav_learning.flight.policy import Policy
from uav_learning.maths import ZERO, Vec3
from uav_learning.vehicles.fixed_wing import FixedWing
from uav_learning.vehicles.multirotor import Multirotor
from uav_learning.vehicles.rigid_body import Wrench

STILLING_S = 0.05  # for a few messages, as any one may be lost


class PolicyProgram(Program):
    sends_rates = True

    def __init__(self, heard: Telemetry, policy: Policy, options: Options) -> None:
        super().__init__(heard)
        self.engages_by_switch = policy.airframe.firmware.offboard_is_ours_alone
        self.thrust_ratio = 1.0
        # An `ideal` policy is refused, but its answers are still logged as rates.
        self._law = dataclasses.replace(policy.under(options.limits).law, profile="flight")
        self._digest = policy.digest
        self._wind_mps = policy_checks.reduced_wind_mps(policy)
        self._tested = policy.held_out.p99 if policy.held_out and heard.hover else None
        self._fixed = list(policy_checks.policy_problems(policy, options))
        self._running_digest, self._digest_s = "", -math.inf
        self._tracking: Tracking | None = None
        self._blind_s = math.inf  # since when this hand-back has had no state to steer by

    def parameter_problems(self, values: Parameters) -> list[str]:
        frame = self.heard.airframe
        found = parameter_problems(frame, values)
        return found or list(policy_checks.position_source_problems(frame, values))

    def fixed_problems(self) -> Iterator[str]:
        yield from self._fixed

    def problems(self, now_s: float) -> Iterator[str]:
        # It is sent every second, so a node that has gone cannot vouch for another's wrenches.
        if now_s - self._digest_s > SLOW_TIMEOUT_S:
            yield "no policy node has said which policy it runs: start this package's policy_node"
        elif self._running_digest != self._digest:
            yield "the policy node runs another policy: give both nodes the same file"
        if fault := self.heard.supervisor.answer_fault(now_s):
            yield fault
        if hover := self.heard.hover:
            yield from policy_checks.hover_problems(hover, now_s)
        yield from policy_checks.wind_problems(self.heard, now_s, self._wind_mps)

    def measure_thrust(self, now_s: float) -> None:
        ratio = self.heard.hover.ratio(now_s) if self.heard.hover else None
        least, most = policy_checks.HOVER_THRUST_RATIOS
        if ratio and least <= ratio <= most:
            self.thrust_ratio = ratio

    def begin(self, now_s: float) -> str:
        self.heard.supervisor.engage(now_s)
        self._tracking = Tracking(self._tested) if self._tested else None
        self._blind_s = math.inf
        if not self.heard.hover:
            return "engaged"
        return f"engaged, hovering on {self.thrust_ratio:.3f} of the airframe file's thrust"

    def fault(self, now_s: float) -> str | None:
        straying = self._tracking.fault if self._tracking else None
        return self.heard.supervisor.answer_fault(now_s) or straying

    def on_digest(self, now_s: float, digest: str) -> None:
        self._running_digest, self._digest_s = digest, now_s

    def on_goal(self, stamp_s: float, goal_m: Vec3, heading_rad: float) -> None:
        """Only while engaged. A goal bears the time of the state that it was for."""
        supervisor = self.heard.supervisor
        self.heard.sample(stamp_s, goal_m=goal_m)
        if self._tracking and supervisor.is_fit_to_send(stamp_s):
            self._tracking.add(stamp_s, supervisor.state_at(stamp_s), goal_m, heading_rad)

    def answer(
        self, now_s: float, stamp_s: float, wrench: Wrench, is_engaged: bool
    ) -> RateSetpoint | BankSetpoint | None:
        """The setpoint for a wrench, if one is to be sent. It is logged either way."""
        heard, supervisor = self.heard, self.heard.supervisor
        vetted = supervisor.vet(now_s, stamp_s, wrench)
        if vetted is None:
            return None
        trimmed = vetted._replace(thrust_n=vetted.thrust_n * self.thrust_ratio)
        setpoint = self._law.setpoint(trimmed, supervisor.state_at(stamp_s))
        heard.policy_latency_s.add(now_s, now_s - stamp_s)
        heard.sample(
            now_s,
            wrench=(vetted.thrust_n, *vetted.torque_nm),
            command=(*setpoint[0], setpoint.throttle),
            latency_s=now_s - stamp_s,
            engaged=int(is_engaged),
        )
        return setpoint if is_engaged and supervisor.is_fit_to_send(stamp_s) else None

    def level(self) -> AttitudeSetpoint:
        assert self.heard.supervisor.state is not None
        return level_attitude(self.heard.airframe, self.heard.supervisor.state, self.thrust_ratio)

    def parting_setpoint(self, now_s: float) -> Setpoint:
        """PX4 takes up to half a second to go from rates to an attitude, and flies the last rates
        meanwhile. So it is levelled by rates; or, with no fresh state, stopped turning first.
        """
        heard, frame, state = self.heard, self.heard.airframe, self.heard.supervisor.state
        assert state is not None
        if isinstance(frame, FixedWing) and isinstance(frame.stabiliser, ArduPlaneStabiliser):
            level_rad = Vec3(0.0, -frame.trim.alpha_rad, 0.0)
            return frame.stabiliser.holding(level_rad, frame.trim.throttle)
        level = self.level()
        if frame.firmware.switches_setpoints_at_once:
            return level
        is_steerable = self._blind_s > now_s and checks.is_state_live(now_s, heard)
        if is_steerable and isinstance(frame, Multirotor):
            # With no global position PX4 may refuse to hold, so stopping is up to us.
            brakes = not heard.has_global_position and heard.position_lost_s > now_s
            return level_rates(frame, state, self.thrust_ratio, brakes)
        self._blind_s = min(self._blind_s, now_s)
        return RateSetpoint(ZERO, level.throttle) if now_s < self._blind_s + STILLING_S else level
