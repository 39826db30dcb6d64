"""Stands between the policy and the vehicle, in the simulator and in the bridge alike."""

import math
from collections import deque

from uav_learning.control.law import CONTROL_PERIOD_S, within_means
from uav_learning.control.limits import Breach, Limits
from uav_learning.flight.controller import is_valid
from uav_learning.flight.oscillation import SWING_RADPS, Oscillation
from uav_learning.vehicles.airframe import Airframe
from uav_learning.vehicles.rigid_body import State, Wrench

# An estimate has jumped if it moves this much further than its own speeds explain.
JUMP_M, JUMP_MPS, JUMP_RAD = 0.5, 2.0, 0.2
SAMPLING_SLACK_S = 0.06  # arrival times tell only roughly when a state was measured
SETTLING_S = 2.0  # a jump or an oscillation stays a fault for this long
STATES_KEPT = 64
WRENCHES_COUNTED = 16
STAMP_TOLERANCE_S = 1e-5


class Supervisor:
    """Passes on only what is valid and fresh, and names the reason to take control away.

    Times are seconds on one monotonic clock. A wrench bears the time of the state that it answers.
    """

    def __init__(
        self, airframe: Airframe, limits: Limits, swing_radps: float = SWING_RADPS
    ) -> None:
        self.airframe, self.limits, self._swing_radps = airframe, limits, swing_radps
        self.state: State | None = None
        self.state_s = self.answered_s = -math.inf
        self._engaged_s = -math.inf
        self._upset, self._upset_s = "", -math.inf
        self._answers_s: deque[float] = deque(maxlen=WRENCHES_COUNTED)
        self._states: deque[tuple[float, State]] = deque(maxlen=STATES_KEPT)
        self._oscillation = Oscillation()

    def engage(self, now_s: float) -> None:
        """Only wrenches that answer later states are `fit_to_send`."""
        self._engaged_s = now_s

    def observe(self, now_s: float, state: State) -> bool:
        """Take a state, unless it is invalid."""
        if not is_valid(state):
            return False
        if self.state and now_s - self.state_s < self.limits.timeout_s:
            self._note(now_s, _jump(self.state, state, now_s - self.state_s))
        self._oscillation, breach = self._oscillation.after(
            now_s, state.rates_radps, self._swing_radps
        )
        self._note(now_s, self._described(breach, state))
        self._states.append((now_s, state))
        self.state, self.state_s = state, now_s
        return True

    def vet(self, now_s: float, stamp_s: float, wrench: Wrench) -> Wrench | None:
        """The wrench within the vehicle's means; None if it is invalid, stale or out of order."""
        is_fresh = now_s - self.limits.timeout_s < stamp_s <= self.state_s + STAMP_TOLERANCE_S
        if not (is_fresh and math.isfinite(wrench.thrust_n + sum(wrench.torque_nm))):
            return None
        self._answers_s.append(stamp_s)
        if stamp_s <= self.answered_s:
            return None
        self.answered_s = stamp_s
        return within_means(self.airframe, wrench)

    def state_at(self, stamp_s: float) -> State:
        """The state that a vetted wrench answers. A newer one may have come since."""
        latest_s = stamp_s + STAMP_TOLERANCE_S
        older = (state for time_s, state in reversed(self._states) if time_s <= latest_s)
        return next(older, self._states[0][1])

    def is_fit_to_send(self, stamp_s: float) -> bool:
        return stamp_s > self._engaged_s + STAMP_TOLERANCE_S

    def fault(self, now_s: float) -> str | None:
        """Why the policy must not be in control now."""
        return self.state_fault(now_s) or self.answer_fault(now_s)

    def state_fault(self, now_s: float) -> str | None:
        if self.state is None or now_s - self.state_s > self.limits.timeout_s:
            return "no valid, fresh state is arriving"
        if now_s - self._upset_s < SETTLING_S:
            return self._upset
        return self._described(self.limits.breach(self.airframe, self.state), self.state)

    def answer_fault(self, now_s: float) -> str | None:
        if now_s - self.answered_s > self.limits.timeout_s:
            return "the policy is silent, or its wrenches are invalid or stale"
        return "more than one policy is publishing wrenches" if self._is_crowded() else None

    def _note(self, now_s: float, upset: str | None) -> None:
        if upset:
            self._upset, self._upset_s = upset, now_s

    def _described(self, breach: Breach, state: State) -> str | None:
        return self.limits.describe(breach, self.airframe, state) if breach else None

    def _is_crowded(self) -> bool:
        """Two policies answer the same states, or between them answer too often."""
        stamps_s = self._answers_s
        if len(stamps_s) < WRENCHES_COUNTED:
            return False
        is_too_often = max(stamps_s) - min(stamps_s) < 0.6 * WRENCHES_COUNTED * CONTROL_PERIOD_S
        return is_too_often or len(set(stamps_s)) < 0.75 * WRENCHES_COUNTED


def _jump(before: State, after: State, dt_s: float) -> str | None:
    span_s = dt_s + SAMPLING_SLACK_S
    moved_m = (after.position_m - before.position_m).norm()
    if moved_m > JUMP_M + before.velocity_mps.norm() * span_s:
        return f"the position estimate jumped {moved_m:.1f} m"
    turn = (before.attitude.inverse() @ after.attitude).normalised()
    turned_rad = 2.0 * math.acos(min(abs(turn.w), 1.0))
    if turned_rad > JUMP_RAD + max(before.rates_radps.norm(), after.rates_radps.norm()) * span_s:
        return f"the attitude estimate jumped {math.degrees(turned_rad):.0f}°"
    if (changed_mps := (after.velocity_mps - before.velocity_mps).norm()) > JUMP_MPS + 20.0 * dt_s:
        return f"the velocity estimate jumped {changed_mps:.1f} m/s"
    return None
