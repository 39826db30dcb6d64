"""Who is in control, and what is sent to the autopilot."""

import dataclasses
import enum
import math
from typing import Any, Protocol

from uav_learning.autopilots.checks import parameter_problems
from uav_learning.autopilots.rate_loop import RateSetpoint
from uav_learning.autopilots.rules import MAX_SETPOINT_TIMEOUT_S, Parameters
from uav_learning.control.limits import Limits
from uav_learning.flight.bridge import checks
from uav_learning.flight.bridge.hand_back import HandBack
from uav_learning.flight.bridge.mavros import (
    AttitudeSetpoint,
    Heartbeat,
    Mavros,
    PositionSetpoint,
    Setpoint,
)
from uav_learning.flight.bridge.requests import Requests
from uav_learning.flight.bridge.telemetry import SLOW_TIMEOUT_S, Hover, Telemetry
from uav_learning.flight.policy import Policy
from uav_learning.flight.supervisor import Supervisor
from uav_learning.maths import Quaternion
from uav_learning.vehicles.airframe import Airframe
from uav_learning.vehicles.multirotor import Multirotor
from uav_learning.vehicles.rigid_body import State, Wrench

TICK_S = 0.02
ENGAGE_TIMEOUT_S = 3.0
# After this long, silence is the best request left: it sets off the autopilot's own failsafe.
LEVELLING_S = 2.5
DEAF_S = 0.4
QUIET_S = 2.0  # after a hand-back, so that no late request or heartbeat looks like the pilot's wish


class Phase(enum.Enum):
    STANDBY = "standing by"
    REQUESTING = "requesting control"
    ENGAGED = "engaged"
    HANDING_BACK = "handing back"


class Journal(Protocol):
    """Where the bridge tells what happened. A `LogWriter` is one."""

    def event(self, time_s: float, text: str) -> None: ...

    def sample(self, time_s: float, **channels: Any) -> None: ...

    def parameters(self, values: dict[str, float]) -> None: ...


@dataclasses.dataclass(frozen=True)
class Options:
    vehicle: Airframe  # what the operator says is flying, which the policy must be for
    limits: Limits
    shadow: bool = False
    allow_unflown: bool = False


class Bridge:
    """Give it what MAVROS and the policy say, and call `tick` every `TICK_S`.

    Times are seconds on one monotonic clock. Only `engage`, or a heartbeat that shows the pilot's
    switch while every check passes, leads out of standby.
    """

    def __init__(self, policy: Policy, options: Options, mavros: Mavros, journal: Journal) -> None:
        self.airframe = frame = policy.airframe
        self.dialect = frame.firmware
        self.heard = Telemetry()
        self.supervisor = Supervisor(frame, options.limits)
        self.phase = Phase.STANDBY
        self.last_fault = ""
        self.thrust_ratio = 1.0
        self._options, self._mavros, self._journal = options, mavros, journal
        self._requests = Requests(mavros, frame)
        self._hover = Hover(frame) if isinstance(frame, Multirotor) else None
        self._law, self._wind_mps = policy.law, checks.reduced_wind_mps(policy)
        self._fixed = list(checks.policy_problems(policy, options.vehicle, options.allow_unflown))
        self._misconfigured = parameter_problems(frame, {})
        self._digest = self._running_digest = policy.digest
        self._hand_back = HandBack(-math.inf, self.dialect, is_landing=False)
        self._must_level = False
        self._hold: PositionSetpoint | None = None
        self._requested_s = self._sent_s = self._quiet_until_s = self._stamp_s = -math.inf

    @property
    def is_engaged(self) -> bool:
        return self.phase is Phase.ENGAGED

    def problems(self, now_s: float) -> list[str]:
        """Every reason why the policy may not take control now."""
        heard, limits, state = self.heard, self.supervisor.limits, self.supervisor.state
        found = [*self._fixed, *checks.link_problems(now_s, heard, self.airframe, limits, False)]
        if self._options.shadow:
            found.append("this is a shadow flight: restart without shadow to engage")
        if self._running_digest != self._digest:
            found.append("the policy node runs another policy: give both nodes the same file")
        if not heard.is_connected(now_s):
            return found
        found += [*self._misconfigured, *checks.thrust_scaling_problems(heard.thrust_scaling)]
        if state:
            found += checks.vehicle_problems(now_s, heard, self.airframe, limits, state)
        if fault := self.supervisor.fault(now_s):
            found.append(fault)
        if self._hover:
            found += checks.hover_problems(self._hover.ratio(now_s))
            found += checks.wind_problems(self._hover, now_s, self._wind_mps)
        if self.phase is Phase.HANDING_BACK or now_s < self._quiet_until_s:
            found.append(f"control was just handed back: wait {QUIET_S:g} s")
        return found

    def engage(self, now_s: float) -> list[str]:
        """Ask the autopilot for control, or return the reasons not to."""
        if self.phase in (Phase.REQUESTING, Phase.ENGAGED):
            return []
        if problems := self.problems(now_s):
            self._journal.event(now_s, f"refused to engage: {'; '.join(problems)}")
            return problems
        self._offer_hold(now_s)
        self._enter(now_s, Phase.REQUESTING, f"asked for {self.dialect.offboard_mode}")
        self._requested_s = now_s
        self._mavros.request_mode(self.dialect.offboard_mode)
        return []

    def disengage(self, now_s: float, reason: str) -> None:
        """A request that is still open may have been granted, so that is handed back too."""
        if self.phase in (Phase.REQUESTING, Phase.ENGAGED):
            self._begin_hand_back(now_s, reason)

    def stop(self, now_s: float) -> None:
        """Hand back, and never take control again."""
        if (reason := "the bridge is stopping") not in self._fixed:
            self._fixed.append(reason)
            self.disengage(now_s, reason)

    def is_changing_hands(self, now_s: float) -> bool:
        """Whether the autopilot's confirmation is still worth waiting for."""
        is_recent = now_s - self._hand_back.started_s < ENGAGE_TIMEOUT_S
        return self.phase is Phase.REQUESTING or (self.phase is Phase.HANDING_BACK and is_recent)

    def tick(self, now_s: float) -> None:
        self._supervise(now_s)
        if self.heard.is_connected(now_s):
            self._requests.next_stream(now_s)
        if self.phase is Phase.STANDBY:
            self._prepare(now_s)
            return
        if self.phase is Phase.REQUESTING:
            self._await_mode(now_s)
        elif self.phase is Phase.HANDING_BACK:
            self._continue_hand_back(now_s)
        self._requests.watch_mode(now_s)

    def on_heartbeat(self, now_s: float, heartbeat: Heartbeat) -> None:
        heard, offboard = self.heard, self.dialect.offboard_mode
        before = heard.heartbeat
        # A failsafe that ends may restore our mode, and that is no wish of the pilot's.
        was_elsewhere = before.mode != offboard and not before.is_in_failsafe
        was_switched = was_elsewhere and heard.is_connected(now_s)
        if heartbeat != before:
            armed = "armed" if heartbeat.is_armed else "disarmed"
            failsafe = ", failsafe" if heartbeat.is_in_failsafe else ""
            self._journal.event(now_s, f"autopilot: {heartbeat.mode}, {armed}{failsafe}")
        heard.heartbeat, heard.heartbeat_s = heartbeat, now_s
        mode = heartbeat.mode if heartbeat.is_armed else "disarmed"
        if self.phase is Phase.HANDING_BACK:
            if self._hand_back.is_over(mode):
                self._stand_by(now_s, f"handed back: the autopilot is in {mode}")
        elif self.phase is Phase.ENGAGED:
            if mode != offboard:
                self._stand_by(now_s, f"disengaged: the pilot or the autopilot selected {mode}")
        elif mode == offboard and (was_switched or self.phase is Phase.REQUESTING):
            self._on_offboard(now_s)

    def on_odometry(self, now_s: float, state: State, stamp_s: float, age_s: float) -> State | None:
        """The state to pass to the policy, stamped `now_s`, unless it is unfit."""
        self._supervise(now_s)  # before this message hides the silence that it ends
        heard, supervisor, before = self.heard, self.supervisor, self.supervisor.state
        heard.odometry_age_s = age_s
        # MAVROS's stamps start afresh when it finds or loses the autopilot's clock.
        is_late = stamp_s <= self._stamp_s and now_s - supervisor.state_s < 2 * TICK_S
        if is_late or age_s > checks.stale_s(self.airframe, supervisor.limits):
            return None
        state = state._replace(airspeed_mps=heard.airspeed_mps)
        if not supervisor.observe(now_s, state):
            return None
        self._stamp_s = stamp_s
        heard.position.add(now_s)
        # MAVROS fills in the last attitude that it had, however old. A live one never repeats.
        if not before or (state.attitude, state.rates_radps) != (
            before.attitude,
            before.rates_radps,
        ):
            heard.attitude.add(now_s)
        if heard.heartbeat.is_armed:
            self._journal.sample(now_s, **state._asdict())
        return state

    def on_wrench(self, now_s: float, stamp_s: float, wrench: Wrench) -> None:
        self._supervise(now_s)
        supervisor = self.supervisor
        vetted = supervisor.vet(now_s, stamp_s, wrench)
        if vetted is None:
            return
        trimmed = vetted._replace(thrust_n=vetted.thrust_n * self.thrust_ratio)
        setpoint = self._law.setpoint(trimmed, supervisor.state_at(stamp_s))
        if self.is_engaged and supervisor.is_fit_to_send(stamp_s):
            self._send(now_s, setpoint)
        self.heard.policy_latency_s.add(now_s, now_s - stamp_s)
        if self.heard.heartbeat.is_armed:
            self._journal.sample(
                now_s,
                wrench=(vetted.thrust_n, *vetted.torque_nm),
                command=(*setpoint.rates_radps, setpoint.throttle),
                latency_s=now_s - stamp_s,
                engaged=int(self.is_engaged),
            )

    def on_target(self, now_s: float, target: RateSetpoint) -> None:
        """The autopilot's own command. Under rate control PX4 repeats its last thrust instead."""
        state, heartbeat = self.supervisor.state, self.heard.heartbeat
        is_by_rates = self.phase in (Phase.ENGAGED, Phase.HANDING_BACK) or heartbeat.mode == "ACRO"
        is_sane = 0.0 <= target.throttle <= 1.0 and math.isfinite(sum(target.rates_radps))
        if is_by_rates or not (state and is_sane and heartbeat.is_armed):
            return
        self._journal.sample(now_s, autopilot_target=(*target.rates_radps, target.throttle))
        if self._hover and self.heard.is_airborne:
            self._hover.add(now_s, target.throttle, state)

    def on_landed_state(self, now_s: float, is_on_ground: bool, is_airborne: bool) -> None:
        """Both are false while taking off or landing."""
        heard, state, limits = self.heard, self.supervisor.state, self._options.limits
        heard.is_airborne, heard.landed_state_s = is_airborne, now_s
        if heard.heartbeat.is_armed:
            self._journal.sample(now_s, airborne=int(is_airborne))
        if is_on_ground and state and not self.is_engaged:
            # An estimate that has drifted upwards must not leave the floor under the ground.
            rise_m = max(state.position_m.z, 0.0)
            self.supervisor.limits = dataclasses.replace(
                limits, floor_m=limits.floor_m + rise_m, ceiling_m=limits.ceiling_m + rise_m
            )

    def on_airspeed(self, now_s: float, airspeed_mps: float) -> None:
        if math.isfinite(airspeed_mps):
            self.heard.airspeed_mps = airspeed_mps
            self.heard.airspeed.add(now_s)

    def on_round_trip(self, now_s: float, round_trip_s: float) -> None:
        self.heard.round_trip_s.add(now_s, round_trip_s)

    def on_battery(self, now_s: float, share: float) -> None:
        self.heard.battery = share if share >= 0.0 else math.nan  # negative is unknown

    def on_estimator(self, now_s: float, has_position: bool) -> None:
        self.heard.has_position = has_position

    def on_thrust_scaling(self, now_s: float, value: float | None) -> None:
        self.heard.thrust_scaling = value

    def on_parameters(self, now_s: float, values: Parameters) -> None:
        if values != self.heard.parameters:
            self.heard.parameters = values
            self._misconfigured = parameter_problems(self.airframe, values)
            self._journal.parameters(dict(values))

    def on_landing_gate(self, now_s: float) -> None:
        if self.is_engaged:
            self._begin_hand_back(now_s, "the vehicle is over the pad", is_landing=True)

    def on_policy_digest(self, running: str) -> None:
        self._running_digest = running

    def _supervise(self, now_s: float) -> None:
        if not self.is_engaged:
            return
        limits = self.supervisor.limits
        link = next(checks.link_problems(now_s, self.heard, self.airframe, limits, True), None)
        if fault := link or self.supervisor.fault(now_s):
            self.last_fault = fault
            self._begin_hand_back(now_s, fault)

    def _prepare(self, now_s: float) -> None:
        heard = self.heard
        if not heard.is_connected(now_s):  # it may come back as another vehicle, or set up anew
            self.on_parameters(now_s, {})
            self.on_thrust_scaling(now_s, None)
            self._requests.start_over()
            return
        least_hz = checks.ENGAGE_RATE_SHARE * self.airframe.envelope.position_rate_hz.low
        is_slow = min(heard.position.rate_hz(now_s), heard.attitude.rate_hz(now_s)) < least_hz
        ratio = self._hover.ratio(now_s) if self._hover else 1.0
        is_untold = now_s - heard.landed_state_s > SLOW_TIMEOUT_S
        is_starved = is_slow or is_untold or (heard.is_airborne and not ratio)
        self._requests.set_up(now_s, heard.parameters, is_starved)
        if ratio and not any(checks.hover_problems(ratio)):
            self.thrust_ratio = ratio
        # In offboard mode without us, some other program is flying.
        if heard.heartbeat.mode != self.dialect.offboard_mode and not self.problems(now_s):
            self._offer_hold(now_s)
            self._requests.watch_mode(now_s)

    def _offer_hold(self, now_s: float) -> None:
        """PX4 refuses OFFBOARD without setpoints, so withholding these locks the pilot's switch."""
        state = self.supervisor.state
        if state and self.dialect.needs_setpoints_to_enter:
            self._hold = PositionSetpoint(state.position_m, state.attitude.heading_rad())
            self._send(now_s, self._hold)

    def _await_mode(self, now_s: float) -> None:
        problems = self.problems(now_s)
        if now_s - self._requested_s > ENGAGE_TIMEOUT_S:
            problems = [
                f"the autopilot refused {self.dialect.offboard_mode} and stayed in "
                f"{self.heard.heartbeat.mode}: read its messages on a ground station"
            ]
        if problems:
            self.last_fault = "; ".join(problems)
            self.disengage(now_s, self.last_fault)
        elif self._hold:
            self._send(now_s, self._hold)

    def _on_offboard(self, now_s: float) -> None:
        problems = "; ".join(self.problems(now_s))
        if not problems:
            self.supervisor.engage(now_s)
            text = f"engaged, hovering on {self.thrust_ratio:.3f} of the airframe file's thrust"
            self._enter(now_s, Phase.ENGAGED, text if self._hover else "engaged")
        elif now_s - max(self._sent_s, self._requested_s) < ENGAGE_TIMEOUT_S + QUIET_S:
            self.last_fault = problems  # it is there on our account, so we bring it out
            self._begin_hand_back(now_s, problems)
        else:
            self._journal.event(now_s, f"refused to engage: {problems}")

    def _begin_hand_back(self, now_s: float, reason: str, is_landing: bool = False) -> None:
        self._hand_back = HandBack(now_s, self.dialect, is_landing)
        self._must_level = self.is_engaged  # otherwise it is flying no rates of ours
        self._enter(now_s, Phase.HANDING_BACK, f"handing back: {reason}")
        self._continue_hand_back(now_s)

    def _continue_hand_back(self, now_s: float) -> None:
        heard, hand_back, state = self.heard, self._hand_back, self.supervisor.state
        # Once the setpoints have lapsed, a new one would pull PX4 back out of its failsafe.
        is_unbroken = now_s - self._sent_s < MAX_SETPOINT_TIMEOUT_S - TICK_S
        is_heard = now_s - max(heard.position.last_s, heard.round_trip_s.last_s) < DEAF_S
        self._must_level &= is_unbroken and is_heard and now_s - hand_back.started_s < LEVELLING_S
        if state and self._must_level:
            self._send(now_s, self._level(state))
        if mode := hand_back.mode_to_request(now_s, heard):
            self._mavros.request_mode(mode)
            self._journal.event(now_s, f"asked for {mode}, attempt {hand_back.attempts}")

    def _level(self, state: State) -> AttitudeSetpoint:
        frame, heading_rad = self.airframe, state.attitude.heading_rad()
        if isinstance(frame, Multirotor):
            throttle = frame.throttle(frame.weight_n * self.thrust_ratio)
            return AttitudeSetpoint(Quaternion.from_euler(0.0, 0.0, heading_rad), throttle)
        attitude = Quaternion.from_euler(0.0, -frame.trim.alpha_rad, heading_rad)
        return AttitudeSetpoint(attitude, frame.trim.throttle)

    def _send(self, now_s: float, setpoint: Setpoint) -> None:
        self._mavros.send(setpoint)
        self._sent_s = now_s

    def _stand_by(self, now_s: float, text: str) -> None:
        self._quiet_until_s = now_s + QUIET_S
        self._enter(now_s, Phase.STANDBY, text)

    def _enter(self, now_s: float, phase: Phase, text: str) -> None:
        self.phase = phase
        self._journal.event(now_s, text)
