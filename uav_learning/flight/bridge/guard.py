"""Hands back for a bridge that has died. It runs in a process of its own.

Left alone, ArduCopter would stay in GUIDED and drift with the wind.
"""

import json
import math
from collections.abc import Callable
from typing import NamedTuple

from uav_learning.flight.bridge.hand_back import HandBack, Modes
from uav_learning.flight.bridge.mavros import TICK_S, Heartbeat

LATE_GRANT_S = 1.0


class Pulse(NamedTuple):
    """The bridge's sign of life. It has `modes` whenever the bridge may be in control."""

    timeout_s: float
    modes: Modes | None = None

    def to_text(self) -> str:
        return json.dumps(self)

    @staticmethod
    def from_text(text: str) -> "Pulse | None":
        try:
            timeout_s, modes = json.loads(text)
            if not modes:
                return Pulse(float(timeout_s))
            offboard, (*holds, last), fallback = modes
            names = Modes(str(offboard), tuple(map(str, (*holds, last))), str(fallback))
            return Pulse(float(timeout_s), names)
        except (ValueError, TypeError):
            return None


class Guard:
    """Call `tick` every `TICK_S`. It asks for modes, and never sends a setpoint."""

    def __init__(self, request_mode: Callable[[str], None], tell: Callable[[str], None]) -> None:
        self._request_mode, self._tell = request_mode, tell
        self._pulse = Pulse(math.inf)
        self._silent_ticks = 0
        self._mode, self._mode_s = "", -math.inf
        self._hand_back: HandBack | None = None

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
        timeout_s, modes = self._pulse
        if modes and self._silent_ticks * TICK_S > timeout_s:
            self._pulse, self._hand_back = Pulse(timeout_s), HandBack(now_s, modes)
            self._tell("handing back: the bridge is silent")
        if self._hand_back and (
            mode := self._hand_back.mode_to_request(now_s, self._mode, self._mode_s)
        ):
            self._request_mode(mode)
