"""Whether a multirotor still closes on its goal and stays there, as it did in its tests.

This catches what is too slow for `Oscillation`: circling on a wrong heading estimate, swinging
in yaw, and an error that grows or never goes.
"""

import math

from uav_learning.flight.summary import Tails
from uav_learning.maths import ZERO, Vec3, wrap_angle
from uav_learning.vehicles.rigid_body import State

REACTION_S = 0.3
BRAKING_MPS2 = 5.0
OVERSHOOT = 2.0  # times the least that a miss has been
TESTED_ERRORS = 3.0  # times the error that 99 test flights in 100 stayed under
ROOM_M, ROOM_RAD = 0.6, 0.6
CLOSING_MPS, CLOSING_RADPS = 0.1, 0.05  # far slower than any policy that passes
SETTLED_M = 0.3


class Tracking:
    """A miss is the error, plus the distance that the vehicle needs to stop.

    It may not grow far past the least that it has been. That least value rises by as much as the
    goal moves, and otherwise keeps falling.
    """

    def __init__(self, tested: Tails) -> None:
        self._room_m = ROOM_M + TESTED_ERRORS * tested.peak_m
        self._room_rad = ROOM_RAD + TESTED_ERRORS * math.radians(tested.heading_deg)
        self._least_m = self._least_rad = math.inf
        self._time_s, self._goal_m, self._heading_rad = -math.inf, ZERO, 0.0
        self.fault: str | None = None
        self.used_share = 0.0  # the most that has been used of what is allowed

    def add(self, time_s: float, state: State, goal_m: Vec3, heading_rad: float) -> None:
        """Take a state, with the goal that the policy had for it."""
        dt_s = min(time_s - self._time_s, 1.0)
        if not (dt_s > 0.0 and math.isfinite(sum(goal_m) + heading_rad)):
            return
        shift_m, turn_rad = goal_m - self._goal_m, wrap_angle(heading_rad - self._heading_rad)
        self._time_s, self._goal_m, self._heading_rad = time_s, goal_m, heading_rad

        # A goal that has jumped has no velocity to match.
        speed_mps = min(state.velocity_mps.norm(), (state.velocity_mps - shift_m / dt_s).norm())
        error_m = (goal_m - state.position_m).norm()
        miss_m = error_m + speed_mps * (REACTION_S + speed_mps / (2.0 * BRAKING_MPS2))
        self._least_m = _least(self._least_m + shift_m.norm() - CLOSING_MPS * dt_s, miss_m)
        self._judge(
            miss_m / (OVERSHOOT * self._least_m + self._room_m),
            f"it is {error_m:.1f} m from its goal at {speed_mps:.1f} m/s, and not closing",
        )

        error_rad = abs(wrap_angle(heading_rad - state.attitude.heading_rad()))
        miss_rad = error_rad + REACTION_S * abs(state.rates_radps.z)
        self._least_rad = _least(self._least_rad + abs(turn_rad) - CLOSING_RADPS * dt_s, miss_rad)
        if self._least_m > SETTLED_M or any(shift_m):  # in a manoeuvre, the mixer gives up yaw
            self._least_rad = miss_rad
        self._judge(
            miss_rad / (OVERSHOOT * self._least_rad + self._room_rad),
            f"its heading is {math.degrees(error_rad):.0f}° off, and not settling",
        )

    def _judge(self, share: float, text: str) -> None:
        self.used_share = max(self.used_share, share)
        if share > 1.0:
            self.fault = (
                f"the vehicle does not fly as it did in the policy's tests, as {text}: "
                "check the heading estimate, the wind and the airframe file"
            )


def _least(allowed: float, miss: float) -> float:
    return max(min(allowed, miss), 0.0)
