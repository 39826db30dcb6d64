"""Returning control to the autopilot."""

import math

from uav_learning.autopilots.firmware import Firmware
from uav_learning.flight.bridge.telemetry import Telemetry

RETRY_S = 0.4
HOLD_ATTEMPTS = 4
LAND_ATTEMPTS = 8


class HandBack:
    """Says which mode to ask for, until a heartbeat shows that the autopilot has control.

    A landing goes through hold, as PX4 would otherwise return to OFFBOARD on disarming.
    """

    def __init__(self, now_s: float, dialect: Firmware, is_landing: bool) -> None:
        self.started_s, self.attempts = now_s, 0
        self._dialect, self._is_landing = dialect, is_landing
        self._asked_s = -math.inf
        self._land_attempts = 0

    def is_over(self, heartbeat_mode: str) -> bool:
        """Any mode but ours ends it: the pilot or a failsafe may have chosen that one."""
        if self._is_landing and heartbeat_mode == self._dialect.hold_mode:
            return self._land_attempts >= LAND_ATTEMPTS
        return heartbeat_mode != self._dialect.offboard_mode

    def mode_to_request(self, now_s: float, heard: Telemetry) -> str | None:
        dialect = self._dialect
        is_holding = self._is_landing and heard.heartbeat.mode == dialect.hold_mode
        if not is_holding and heard.heartbeat.mode != dialect.offboard_mode:
            return None  # it never left the pilot's mode, as far as we know
        # Asking again without a newer heartbeat could overrule a pilot who has taken over.
        was_refused = heard.heartbeat_s >= self._asked_s + RETRY_S + heard.round_trip_s.median
        if self.attempts and not (was_refused or (is_holding and not self._land_attempts)):
            return None
        self._asked_s = now_s
        self.attempts += 1
        self._land_attempts += is_holding
        wants_hold = (self.attempts - 1) // HOLD_ATTEMPTS % 2 == 0 and not is_holding
        return dialect.hold_mode if wants_hold else dialect.fallback_mode
