"""Which mode to ask for, to return control to the autopilot."""

import math
from typing import NamedTuple

from uav_learning.autopilots.firmware import Firmware

RETRY_S = 0.4
# After this long, silence is the best request left: it sets off the autopilot's own failsafe.
LEVELLING_S = 3.0
ATTEMPTS = 4  # at the holds together, then as many at the fallback, and round again
LAND_ATTEMPTS = 8
# ArduCopter's hold starts from the last throttle sent. From a low one it sinks by metres.
STEADYING_S = 0.08


class Modes(NamedTuple):
    offboard: str
    holds: tuple[str, ...]  # in the order to try them
    fallback: str

    @staticmethod
    def of(firmware: Firmware, has_global_position: bool) -> "Modes":
        holds = [firmware.hold_mode]
        if firmware.local_hold_mode and not has_global_position:
            holds.append(firmware.local_hold_mode)
        return Modes(firmware.offboard_mode, tuple(holds), firmware.fallback_mode)


class HandBack:
    """Says which mode to ask for, until a heartbeat shows that the autopilot has control.

    A landing goes through hold, as PX4 would otherwise return to OFFBOARD on disarming.
    """

    def __init__(
        self, now_s: float, modes: Modes, is_landing: bool = False, steadies: bool = False
    ) -> None:
        """With `steadies`, the first request waits for the hover's throttle to get there."""
        self._first_s = now_s + STEADYING_S * steadies
        self.started_s, self.attempts, self.modes = now_s, 0, modes
        self._is_landing = is_landing
        self._asked_s = -math.inf
        self._land_attempts = 0

    def is_over(self, heartbeat_mode: str) -> bool:
        """Any mode but ours ends it: the pilot or a failsafe may have chosen that one."""
        if self._is_landing and heartbeat_mode in self.modes.holds:
            return self._land_attempts >= LAND_ATTEMPTS
        return heartbeat_mode != self.modes.offboard

    def mode_to_request(self, now_s: float, mode: str, reported_s: float) -> str | None:
        """`mode` is the autopilot's, and answers every request made before `reported_s`."""
        if now_s < self._first_s:
            return None
        offboard, holds, fallback = self.modes
        is_holding = self._is_landing and mode in holds
        if not is_holding and mode != offboard:
            return None  # it never left the pilot's mode, as far as we know
        # Asking again without a newer heartbeat could overrule a pilot who has taken over.
        was_refused = reported_s >= self._asked_s + RETRY_S
        if self.attempts and not (was_refused or (is_holding and not self._land_attempts)):
            return None
        turn = self.attempts % (2 * ATTEMPTS)
        self._asked_s = now_s
        self.attempts += 1
        self._land_attempts += is_holding
        return fallback if is_holding or turn >= ATTEMPTS else holds[turn * len(holds) // ATTEMPTS]
