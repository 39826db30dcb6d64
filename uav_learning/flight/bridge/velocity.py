"""Making a satellite estimate's velocity agree with its own position."""

import math

from uav_learning.maths import ZERO
from uav_learning.vehicles.rigid_body import State

TIME_CONSTANT_S = 0.5
MAX_CORRECTION_MPS = 1.0


class VelocityTrim:
    """Takes slow changes from the position, and quick ones from the velocity.

    An autopilot's filter moves its position without telling its velocity: on PX4 the two have
    disagreed by 0.6 m/s for many seconds. A policy damps that phantom motion by leaving its goal.
    """

    def __init__(self) -> None:
        self._last_s, self._last = -math.inf, State(ZERO)
        self._correction_mps = ZERO

    def trimmed(self, now_s: float, state: State) -> State:
        dt_s, last = now_s - self._last_s, self._last
        self._last_s, self._last = now_s, state
        if dt_s < TIME_CONSTANT_S:
            mean_mps = (state.velocity_mps + last.velocity_mps) * 0.5 + self._correction_mps
            unexplained_m = state.position_m - last.position_m - mean_mps * dt_s
            self._correction_mps += unexplained_m / TIME_CONSTANT_S
            self._correction_mps = self._correction_mps.shortened(MAX_CORRECTION_MPS)
        return state._replace(velocity_mps=state.velocity_mps + self._correction_mps)
