"""Who is in control: the bridge's state machine."""

import enum
import math

from uav_learning.autopilots.rules import MIN_SETPOINT_TIMEOUT_S
from uav_learning.errors import InputError
from uav_learning.flight.bridge import calibration_program, checks
from uav_learning.flight.bridge.guard import Pulse
from uav_learning.flight.bridge.hand_back import LEVELLING_S, HandBack, Modes
from uav_learning.flight.bridge.mavros import TICK_S, Heartbeat, Mavros, PositionSetpoint, Setpoint
from uav_learning.flight.bridge.options import Options
from uav_learning.flight.bridge.policy_program import PolicyProgram
from uav_learning.flight.bridge.program import Program
from uav_learning.flight.bridge.requests import Requests
from uav_learning.flight.bridge.settings import setting_problems
from uav_learning.flight.bridge.telemetry import SLOW_TIMEOUT_S, Telemetry
from uav_learning.flight.log import Journal
from uav_learning.flight.policy import Policy
from uav_learning.flight.supervisor import Supervisor
from uav_learning.vehicles.rigid_body import State, Wrench

ENGAGE_TIMEOUT_S = 3.0
DEAF_S = 0.4
QUIET_S = 2.0  # after a hand-back, so that no late request or heartbeat looks like the pilot's wish


class Phase(enum.Enum):
    STANDBY = "standing by"
    REQUESTING = "requesting control"
    ENGAGED = "engaged"
    HANDING_BACK = "handing back"


class Bridge:
    """Give it, and `heard`, what MAVROS and the policy say, and call `tick` every `TICK_S`.

    With no policy, it flies the calibration flight. Times are seconds on one monotonic clock.
    Only `engage`, or a pilot's switch that can mean nothing else, leads out of standby.
    """

    def __init__(
        self, policy: Policy | None, options: Options, mavros: Mavros, journal: Journal
    ) -> None:
        self.airframe = frame = policy.airframe if policy else options.vehicle
        self.firmware = frame.firmware
        self.policy: PolicyProgram | None = None
        if policy:
            self.heard = Telemetry(Supervisor(frame, options.limits), journal)
            self.policy = PolicyProgram(self.heard, policy, options)
        elif frame.kind == "multirotor":
            supervisor = Supervisor(frame, options.limits, calibration_program.SWING_RADPS)
            self.heard = Telemetry(supervisor, journal)
        else:
            raise InputError("calibrate: the calibration flight is for multirotors")
        self._program: Program = self.policy or calibration_program.CalibrationProgram(self.heard)
        self.supervisor = self.heard.supervisor
        self.phase, self.last_fault = Phase.STANDBY, ""
        self._mavros, self._journal, self._requests = mavros, journal, Requests(mavros, frame)
        self._fixed = list(self._program.fixed_problems())
        if options.shadow:
            self._fixed.append("this is a shadow flight: restart without shadow to engage")
        self._checked = self.heard.parameters
        self._misconfigured = self._program.parameter_problems(self._checked)
        self._hand_back = HandBack(-math.inf, self._modes)
        self._must_level = False
        self._hold: PositionSetpoint | None = None
        self._requested_s = self._sent_s = self._quiet_until_s = -math.inf

    @property
    def is_engaged(self) -> bool:
        return self.phase is Phase.ENGAGED

    @property
    def pulse(self) -> Pulse:
        """For the guard. It cannot brake, so it goes straight to the hold that is surest."""
        timeout_s, level = self.supervisor.limits.timeout_s, None
        if self._is_standing_by:
            return Pulse(timeout_s)
        if self.policy and self.firmware.inherits_throttle and self.heard.is_on_our_rates:
            level = self.policy.level()
        return Pulse(timeout_s, self._modes._replace(holds=self._modes.holds[-1:]), level)

    def problems(self, now_s: float) -> list[str]:
        """Every reason why it may not take control now."""
        heard, state = self.heard, self.supervisor.state
        found = [*self._fixed, *checks.link_problems(now_s, heard, is_engaged=False)]
        if not heard.is_connected(now_s):
            return found
        if heard.parameters is not self._checked:
            self._checked = heard.parameters
            self._misconfigured = self._program.parameter_problems(heard.parameters)
        found += [*self._misconfigured, *setting_problems(self.firmware, heard.settings)]
        if state:
            found += checks.vehicle_problems(now_s, heard, state)
        if fault := self.supervisor.state_fault(now_s):
            found.append(fault)
        found += self._program.problems(now_s)
        if self.phase is Phase.HANDING_BACK or now_s < self._quiet_until_s:
            found.append(f"control was just handed back: wait {QUIET_S:g} s")
        if not (found or self._requests.is_set_up):
            found.append("the streams are still being set up: wait a second")
        return found

    def engage(self, now_s: float) -> list[str]:
        """Ask the autopilot for control, or return the reasons not to."""
        if self.phase in (Phase.REQUESTING, Phase.ENGAGED):
            return []
        if problems := self.problems(now_s):
            self._journal.event(now_s, f"refused to engage: {'; '.join(problems)}")
            return problems
        self._offer_hold(now_s)
        self._enter(now_s, Phase.REQUESTING, f"asked for {self.firmware.offboard_mode}")
        self._requested_s = now_s
        self._mavros.request_mode(self.firmware.offboard_mode)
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
        if self._is_standing_by:
            self._prepare(now_s)
            return
        if self.phase is Phase.REQUESTING:
            self._await_mode(now_s)
        elif self.phase is Phase.HANDING_BACK:
            self._continue_hand_back(now_s)
        elif self._program.is_finished:
            self._begin_hand_back(now_s, "the calibration flight is complete")
        elif setpoint := self._program.setpoint(now_s):
            self._send(now_s, setpoint)
        self._requests.watch_mode(now_s, self.heard)

    def on_heartbeat(self, now_s: float, heartbeat: Heartbeat) -> None:
        heard, offboard = self.heard, self.firmware.offboard_mode
        # A failsafe that ends may restore our mode, and that is no wish of the pilot's.
        was_elsewhere = heard.heartbeat.mode != offboard and not heard.heartbeat.is_in_failsafe
        was_switched = was_elsewhere and heard.is_connected(now_s)
        heard.on_heartbeat(now_s, heartbeat)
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
        return self.heard.on_odometry(now_s, state, stamp_s, age_s)

    def on_wrench(self, now_s: float, stamp_s: float, wrench: Wrench) -> None:
        self._supervise(now_s)
        if self.policy and (rates := self.policy.answer(now_s, stamp_s, wrench, self.is_engaged)):
            self._send(now_s, rates)

    def on_landing_gate(self, now_s: float) -> None:
        if self.is_engaged:
            self._begin_hand_back(now_s, "the vehicle is over the pad", is_landing=True)

    @property
    def _is_standing_by(self) -> bool:
        return self.phase is Phase.STANDBY

    @property
    def _modes(self) -> Modes:
        return Modes.of(self.firmware, self.heard.has_global_position)

    def _supervise(self, now_s: float) -> None:
        if not self.is_engaged:
            return
        link = next(checks.link_problems(now_s, self.heard, is_engaged=True), None)
        if fault := link or self.supervisor.state_fault(now_s) or self._program.fault(now_s):
            self.last_fault = fault
            self._begin_hand_back(now_s, fault)

    def _prepare(self, now_s: float) -> None:
        heard = self.heard
        if not heard.is_connected(now_s):
            heard.forget_set_up()
            self._requests.start_over()
            return
        is_slow = any(checks.stream_problems(now_s, heard, is_engaged=False))
        is_untold = now_s - heard.landed_state_s > SLOW_TIMEOUT_S
        is_unmeasured = bool(heard.hover and heard.is_airborne and heard.hover.ratio(now_s) is None)
        self._requests.set_up(now_s, heard, is_starved=is_slow or is_untold or is_unmeasured)
        if self.policy:
            self.policy.measure_thrust(now_s)
        # In offboard mode without us, some other program is flying.
        is_free = heard.heartbeat.mode != self.firmware.offboard_mode
        if self._program.engages_by_switch and is_free and not self.problems(now_s):
            self._offer_hold(now_s)
            self._requests.watch_mode(now_s, heard)

    def _offer_hold(self, now_s: float) -> None:
        """PX4 refuses OFFBOARD without setpoints, so withholding these locks the pilot's switch."""
        state = self.supervisor.state
        if state and self.firmware.needs_setpoints_to_enter:
            self._hold = PositionSetpoint(state.position_m, state.attitude.heading_rad())
            self._send(now_s, self._hold)

    def _await_mode(self, now_s: float) -> None:
        problems = self.problems(now_s)
        if now_s - self._requested_s > ENGAGE_TIMEOUT_S:
            problems = [
                f"the autopilot refused {self.firmware.offboard_mode} and stayed in "
                f"{self.heard.heartbeat.mode}: read its messages on a ground station"
            ]
        if problems:
            self.last_fault = "; ".join(problems)
            self.disengage(now_s, self.last_fault)
        elif self._hold:
            self._send(now_s, self._hold)

    def _on_offboard(self, now_s: float) -> None:
        problems, invited_s = "; ".join(self.problems(now_s)), self._requested_s
        if self._program.engages_by_switch:
            invited_s = max(invited_s, self._sent_s)
        elif self._is_standing_by:
            problems = f"{self.firmware.offboard_mode} alone does not engage: call engage"
        if not problems:
            self._enter(now_s, Phase.ENGAGED, self._program.begin(now_s))
        elif now_s - invited_s < ENGAGE_TIMEOUT_S + QUIET_S:
            self.last_fault = problems  # it is there on our account, so we bring it out
            self._begin_hand_back(now_s, problems)
        else:
            self._journal.event(now_s, f"refused to engage: {problems}")

    def _begin_hand_back(self, now_s: float, reason: str, is_landing: bool = False) -> None:
        steadies = self.firmware.inherits_throttle and self.heard.is_on_our_rates
        self._hand_back = HandBack(now_s, self._modes, is_landing, steadies)
        self._must_level = self.is_engaged  # otherwise it is flying nothing of ours
        self._enter(now_s, Phase.HANDING_BACK, f"handing back: {reason}")
        self._continue_hand_back(now_s)

    def _continue_hand_back(self, now_s: float) -> None:
        heard, hand_back = self.heard, self._hand_back
        # Once the setpoints have lapsed, a new one would pull PX4 back out of its failsafe.
        timeout_s = heard.parameters.get(self.firmware.timeout_name, MIN_SETPOINT_TIMEOUT_S)
        is_unbroken = now_s - self._sent_s < timeout_s - TICK_S
        is_heard = now_s - max(heard.position.last_s, heard.round_trip_s.last_s) < DEAF_S
        self._must_level &= is_unbroken and is_heard and now_s - hand_back.started_s < LEVELLING_S
        if self._must_level:
            self._send(now_s, self._program.parting_setpoint(now_s))
        reported_s = heard.heartbeat_s - heard.round_trip_s.median
        if mode := hand_back.mode_to_request(now_s, heard.heartbeat.mode, reported_s):
            self._mavros.request_mode(mode)
            self._journal.event(now_s, f"asked for {mode}, attempt {hand_back.attempts}")

    def _send(self, now_s: float, setpoint: Setpoint) -> None:
        self._mavros.send(setpoint)
        self._sent_s = now_s

    def _stand_by(self, now_s: float, text: str) -> None:
        self._quiet_until_s = now_s + QUIET_S
        self._enter(now_s, Phase.STANDBY, text)

    def _enter(self, now_s: float, phase: Phase, text: str) -> None:
        self.phase = phase
        is_flying = phase in (Phase.ENGAGED, Phase.HANDING_BACK)
        self.heard.is_on_our_rates = is_flying and self._program.sends_rates
        self._journal.event(now_s, text)
