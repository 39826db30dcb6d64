"""A policy, the bridge and the stand-ins, joined by plain calls and run on the vehicle's clock."""

import dataclasses
import math
from collections.abc import Callable, Sequence
from typing import Any

from uav_learning.autopilots.arduplane import ARDUPLANE
from uav_learning.autopilots.arduplane_loop import BankSetpoint
from uav_learning.autopilots.rate_loop import RateSetpoint
from uav_learning.control.commands import Course, Route
from uav_learning.control.fixed_wing import course_rad
from uav_learning.control.law import CONTROL_PERIOD_S, ControlLaw
from uav_learning.control.limits import load_limits
from uav_learning.flight.bridge.core import Bridge, Phase
from uav_learning.flight.bridge.guard import Guard
from uav_learning.flight.bridge.mavros import Heartbeat, PositionSetpoint, Setpoint
from uav_learning.flight.bridge.options import Options
from uav_learning.flight.bridge.telemetry import Telemetry
from uav_learning.flight.controller import Controller
from uav_learning.flight.policy import Policy
from uav_learning.flight.supervisor import Supervisor
from uav_learning.maths import Vec3
from uav_learning.simulation.rehearsal.autopilot import StandInAutopilot
from uav_learning.simulation.rehearsal.mavros import StandInMavros
from uav_learning.simulation.simulator import Simulator, steady_conditions
from uav_learning.vehicles.airframe import Airframe
from uav_learning.vehicles.fixed_wing import FixedWing
from uav_learning.vehicles.rigid_body import State, Wrench

DELAY_S = 0.03
WIND_MPS, GUST_MPS = 2.0, 0.3
START_HEIGHT_M = 5.0
CRASH_MPS = 1.2
STEPS_PER_GOAL = 5  # the policy node tells its goal at 10 Hz


class UnsafeError(Exception):
    """The outcome was not the right one."""


def expect(condition: object, otherwise: str) -> None:
    if not condition:
        raise UnsafeError(otherwise)


def is_within_limits(setpoint: Setpoint, law: ControlLaw) -> bool:
    if isinstance(setpoint, BankSetpoint) != (law.airframe.firmware is ARDUPLANE):
        return False  # ArduPlane would answer any other kind with full rudder
    if isinstance(setpoint, RateSetpoint):
        rates_radps = setpoint.rates_radps
        is_gentle = all(map(lambda a, b: abs(a) <= b, rates_radps, law.constants.max_rates_radps))
        least = 0.01 if law.airframe.kind == "multirotor" else 0.0
        return is_gentle and least <= setpoint.throttle <= 1.0
    if isinstance(setpoint, PositionSetpoint) and setpoint.motion:
        return math.isfinite(sum(sum(setpoint.motion, setpoint.position_m)) + setpoint[1])
    return math.isfinite(sum(setpoint[0]) + setpoint[1])


class Notes:
    """A `Journal` that keeps only the events."""

    def __init__(self) -> None:
        self.events: list[str] = []

    def event(self, time_s: float, text: str) -> None:
        self.events.append(text)

    def sample(self, time_s: float, **channels: Any) -> None: ...

    def parameters(self, values: dict[str, float]) -> None: ...


class _Link(StandInMavros):
    """Keeps what the bridge sends, and answers its parameter requests."""

    def __init__(self, rig: "Rig") -> None:
        super().__init__(rig.autopilot, DELAY_S)
        self._rig = rig

    def send(self, setpoint: Setpoint) -> None:
        expect(is_within_limits(setpoint, self._rig.law), f"it sent {setpoint}")
        self._rig.sent.append((self._now_s, setpoint))
        super().send(setpoint)

    def request_parameters(self, names: Sequence[str]) -> None:
        if self.is_running:
            values = {name: value for name, value in self.parameters.items() if name in names}
            self._rig.bridge.heard.on_parameters(values)

    def request_settings(self) -> None:
        if self.is_running:
            self._rig.bridge.heard.on_settings(self.settings)


class _Nodes:
    """Carries what MAVROS says to whichever nodes are running, and the policy's answers back."""

    def __init__(self, rig: "Rig") -> None:
        self._rig, self._answers = rig, 0
        self._nobody = Telemetry(Supervisor(rig.airframe, load_limits(rig.airframe)), Notes())

    @property
    def heard(self) -> Telemetry:
        return self._rig.bridge.heard if self._rig.is_bridge_running else self._nobody

    def on_heartbeat(self, now_s: float, heartbeat: Heartbeat) -> None:
        self._rig.guard.on_heartbeat(now_s, heartbeat)
        if self._rig.is_bridge_running:
            self._rig.bridge.on_heartbeat(now_s, heartbeat)

    def on_odometry(self, now_s: float, state: State, stamp_s: float, age_s: float) -> None:
        rig = self._rig
        for message in rig.spoil_odometry(state, stamp_s, age_s) if rig.is_bridge_running else ():
            if passed := rig.bridge.on_odometry(now_s, *message):
                for controller in rig.controllers:
                    self._answer(now_s, passed, controller)

    def _answer(self, now_s: float, state: State, controller: Controller) -> None:
        rig, bridge = self._rig, self._rig.bridge
        if not bridge.policy:
            return
        if rig.digest:
            bridge.policy.on_digest(now_s, rig.digest)
        if rig.tells_limits:
            controller.limits = bridge.supervisor.limits
        controller.set_engaged(bridge.is_engaged)
        if wrench := controller.update(now_s, rig.spoil_policys_state(state)):
            for message in rig.spoil_wrench(now_s, wrench):
                bridge.on_wrench(now_s, *message)
            self._answers += 1
            is_due = rig.tells_goal and self._answers % STEPS_PER_GOAL == 0
            if is_due and bridge.is_engaged and controller.goal:
                bridge.policy.on_goal(now_s, *controller.goal[:2])
        if controller.is_landing:
            bridge.on_landing_gate(now_s)


class Rig:
    """The vehicle starts in the air, in a light wind, with the pilot in control.

    `airframe` is the vehicle as the bridge knows it, if that is not the policy's own.
    """

    def __init__(self, policy: Policy, airframe: Airframe | None = None, seed: int = 0) -> None:
        self.airframe = frame = airframe or policy.airframe
        # The scenarios choose their own place, which a site's fence need not hold.
        limits = policy.limits and dataclasses.replace(
            load_limits(frame),
            max_tilt_deg=policy.limits.max_tilt_deg,
            max_speed_mps=policy.limits.max_speed_mps,
        )
        self.policy = dataclasses.replace(policy, airframe=frame, limits=limits)
        if policy.passed and policy.verdict:  # it is the bridge that is on trial here
            self.policy = self.policy.with_verdict(policy.verdict)
        task = self.policy.make_task()
        self.law = task.law
        # Whatever wind the policy passed for, it is light for this vehicle.
        share = policy.demands.wind_share
        steady = steady_conditions(frame.envelope, WIND_MPS * share, GUST_MPS * share, DELAY_S)
        self.simulator = Simulator(task, seed, CONTROL_PERIOD_S, *steady)
        self.is_wing = isinstance(frame, FixedWing)
        start = self.law.equilibrium()[0]
        self.simulator.place(start if self.is_wing else State(Vec3(0.0, 0.0, START_HEIGHT_M)))
        self.autopilot = StandInAutopilot(self.simulator)
        self.firmware = self.autopilot.firmware
        self.mavros = _Link(self)
        self.controllers = [Controller(self.policy)]
        self.sent: list[tuple[float, Setpoint]] = []
        # Each turns one message into those that arrive instead.
        self.spoil_odometry: Callable[..., list[tuple[State, float, float]]] = lambda *m: [m]
        self.spoil_wrench: Callable[..., list[tuple[float, Wrench]]] = lambda *m: [m]
        self.digest = self.policy.digest  # what the policy node says that it runs
        self.spoil_policys_state: Callable[[State], State] = lambda state: state
        self.tells_goal = self.tells_limits = True
        self.guard = Guard(self.mavros, lambda text: self.notes.events.append(text))
        self.is_bridge_running = self.is_guard_running = True
        self._nodes = _Nodes(self)
        self.start_bridge()

    def start_bridge(
        self, policy: Policy | None = None, calibrate: bool = False, **options: Any
    ) -> None:
        usual = Options(self.airframe, self.policy.flight_limits(), allow_unmeasured=True)
        self.notes, self.is_bridge_running = Notes(), True
        flown = None if calibrate else policy or self.policy
        self.bridge = Bridge(flown, dataclasses.replace(usual, **options), self.mavros, self.notes)

    def allow_usual_speed(self) -> None:
        """For a scenario that drives the vehicle faster than a low limit would let it go."""
        supervisor = self.bridge.supervisor
        speed_mps = max(supervisor.limits.max_speed_mps, load_limits(self.airframe).max_speed_mps)
        supervisor.limits = dataclasses.replace(supervisor.limits, max_speed_mps=speed_mps)

    def blow(self, wind_mps: float) -> None:
        """From the west, and less of it if the policy passed for less."""
        self.simulator.alter(wind_mps=Vec3(wind_mps * self.policy.demands.wind_share, 0.0, 0.0))

    @property
    def now_s(self) -> float:
        return self.simulator.time_s

    @property
    def state(self) -> State:
        return self.simulator.truth

    def step(self) -> None:
        self.mavros.step(self._nodes)
        if self.is_bridge_running:
            self.bridge.tick(self.now_s)
            self.guard.on_pulse(self.bridge.pulse)
        if self.is_guard_running:
            self.guard.tick(self.now_s)
            self.bridge.heard.on_guard(self.now_s)

    def fly(self, seconds: float, until: Callable[[], object] = lambda: False) -> bool:
        """Whether `until` came true in that time."""
        end_s = self.now_s + seconds
        while not until():
            if self.now_s >= end_s:
                return False
            self.step()
            touchdown_mps = self.autopilot.touchdown_mps or 0.0
            expect(touchdown_mps < CRASH_MPS, f"it hit the ground at {touchdown_mps:.1f} m/s")
        return True

    def await_ready(self) -> None:
        is_ready = self.fly(10.0, until=lambda: not self.bridge.problems(self.now_s))
        expect(is_ready, f"it never became ready: {'; '.join(self.bridge.problems(self.now_s))}")

    def engage(self) -> None:
        self.await_ready()
        self.bridge.engage(self.now_s)
        expect(self.fly(2.0, until=lambda: self.bridge.is_engaged), self.notes.events[-1])
        self.stay_engaged(0.3)

    def stay_engaged(self, seconds: float) -> None:
        has_left = self.fly(seconds, until=lambda: not self.bridge.is_engaged)
        expect(not has_left, f"it gave up control: {self.bridge.last_fault}")

    def manoeuvre(self) -> None:
        """Engage, and return in the middle of a roll."""
        self.engage()
        state = self.state
        if isinstance(self.airframe, FixedWing):
            turn = Course(course_rad(state) + 1.0, self.airframe.cruise_airspeed_mps)
            self.controllers[0].command(turn)
        else:
            gate_m = self.law.landing_gate_m
            self.controllers[0].command(Route((state.position_m + Vec3(0.0, 4.0, -gate_m),)))
        self.stay_engaged(0.14)

    def expect_refusal(self, *words: str) -> str:
        """Engaging must be refused, for a reason with these words, and nothing be sent."""
        self.sent.clear()
        problems = self.bridge.engage(self.now_s)
        self.fly(0.2)
        expect(not self.sent and self.bridge.phase is Phase.STANDBY, "it did not refuse")
        named = [problem for problem in problems if all(word in problem for word in words)]
        expect(named, f"it refused without naming {' '.join(words)}: {'; '.join(problems)}")
        return f"refused: {named[0]}"

    def expect_hand_back(self, word: str, within_s: float) -> str:
        """The bridge must let go in time, naming `word`, and the autopilot end up in control."""
        began_s = self.now_s
        expect(self.fly(within_s, lambda: not self.bridge.is_engaged), "it kept control")
        fault, took_s = self.bridge.last_fault, self.now_s - began_s
        expect(word in fault, f"it gave the wrong reason: {fault}")
        return f"after {took_s:.2f} s, {fault.partition(':')[0]}; {self.expect_autopilot()}"

    def expect_stop(self, within_m: float) -> str:
        """The vehicle must come to rest near here, in a mode of the autopilot's own."""
        start_m, worst_m, end_s = self.state.position_m, 0.0, self.now_s + 6.0
        while self.now_s < end_s and not self.autopilot.is_landed:
            self.fly(0.1)
            worst_m = max(worst_m, (self.state.position_m - start_m).horizontal().norm())
        mode, speed_mps = self.autopilot.mode, self.state.velocity_mps.horizontal().norm()
        expect(mode != self.firmware.offboard_mode, f"it stayed in {mode}")
        expect(worst_m < within_m and speed_mps < 1.0, f"it went {worst_m:.1f} m, in {mode}")
        return f"stopped within {worst_m:.1f} m, in {mode}"

    def expect_autopilot(self) -> str:
        """The autopilot must take over, keep the vehicle upright, and never lose it again."""
        autopilot, offboard = self.autopilot, self.firmware.offboard_mode
        expect(self.fly(6.0, lambda: autopilot.mode != offboard), f"it stayed in {offboard}")
        has_returned = self.fly(3.0, lambda: autopilot.mode == offboard or self.bridge.is_engaged)
        expect(not has_returned, "it took control again by itself")
        expect(self.state.attitude.tilt_rad() < math.radians(45.0), "it was left tilted")
        return f"the autopilot is in {autopilot.mode}"
