"""Hands back for a bridge that has died. It runs in a process of its own.

Left alone, ArduCopter would stay in GUIDED and drift with the wind.
"""

import json
import math
from collections.abc import Callable
from typing import NamedTuple, Protocol

from uav_learning.flight.bridge.hand_back import LEVELLING_S, HandBack, Modes
from uav_learning.flight.bridge.mavros import TICK_S, AttitudeSetpoint, Heartbeat, Setpoint
from uav_learning.maths import Quaternion

LATE_GRANT_S = 1.0


class Pulse(NamedTuple):
    """The bridge's sign of life. It has `modes` whenever the bridge may be in control."""

    timeout_s: float
    modes: Modes | None = None
    level: AttitudeSetpoint | None = None  # if the hold must not start from the policy's throttle

    def to_text(self) -> str:
        return json.dumps(self)

    @staticmethod
    def from_text(text: str) -> "Pulse | None":
        try:
            timeout_s, modes, level = json.loads(text)
            if modes:
                offboard, (*holds, last), fallback = modes
                modes = Modes(str(offboard), tuple(map(str, (*holds, last))), str(fallback))
            if level:
                attitude, throttle = level
                level = AttitudeSetpoint(Quaternion(*map(float, attitude)), float(throttle))
            return Pulse(float(timeout_s), modes or None, level or None)
        except (ValueError, TypeError):
            return None


class Link(Protocol):
    def send(self, setpoint: Setpoint) -> None: ...
    def request_mode(self, mode: str) -> None: ...


class Guard:
    """Call `tick` every `TICK_S`."""

    def __init__(self, mavros: Link, tell: Callable[[str], None]) -> None:
        self._mavros, self._tell = mavros, tell
        self._pulse = Pulse(math.inf)
        self._silent_ticks = 0
        self._mode, self._mode_s = "", -math.inf
        self._hand_back: HandBack | None = None
        self._level: AttitudeSetpoint | None = None

    def on_pulse(self, pulse: Pulse) -> None:
        self._pulse, self._silent_ticks = pulse, 0

    def on_heartbeat(self, now_s: float, heartbeat: Heartbeat) -> None:
        self._mode, self._mode_s = heartbeat.mode if heartbeat.is_armed else "disarmed", now_s
        if not (hand_back := self._hand_back):
            return
        # A request for control that the bridge made just before dying may yet be granted.
        is_settled = hand_back.attempts or now_s > hand_back.started_s + LATE_GRANT_S
        if is_settled and hand_back.is_over(self._mode):
            self._hand_back = None
            self._tell(f"handed back: the autopilot is in {self._mode}")

    def tick(self, now_s: float) -> None:
        # Ticks are counted, not seconds, so that a stall of this process is not the bridge's.
        self._silent_ticks += 1
        timeout_s, modes, level = self._pulse
        if modes and self._silent_ticks * TICK_S > timeout_s:
            self._hand_back = HandBack(now_s, modes, steadies=level is not None)
            self._pulse, self._level = Pulse(timeout_s), level
            self._tell("handing back: the bridge is silent")
        if not (hand_back := self._hand_back):
            return
        if self._level and now_s - hand_back.started_s < LEVELLING_S:
            self._mavros.send(self._level)
        if mode := hand_back.mode_to_request(now_s, self._mode, self._mode_s):
            self._mavros.request_mode(mode)
