"""Measuring the hover, while the autopilot flies it."""

import math
import statistics
from collections import deque

from uav_learning.maths import UP, ZERO
from uav_learning.vehicles.multirotor import Multirotor
from uav_learning.vehicles.rigid_body import GRAVITY_MPS2, State

HOVER_WINDOW_S = 2.0


class HoverMeter:
    """What the last seconds under the autopilot's own control tell of the thrust and the wind."""

    def __init__(self, frame: Multirotor) -> None:
        self._frame = frame
        self._samples: deque[tuple[float, float, State]] = deque(maxlen=1000)
        self._thrust_s = -math.inf  # when the throttle was last above zero

    def add(self, now_s: float, throttle: float, state: State) -> None:
        frame = self._frame
        thrust_n = frame.max_thrust_n * frame.thrust_share(throttle * frame.angle_boost(state))
        lift = thrust_n * state.attitude.to_body(UP).z / frame.weight_n
        self._samples.append((now_s, lift, state))
        if throttle > 0.0:
            self._thrust_s = now_s

    def is_thrust_unreported(self, now_s: float) -> bool:
        return bool(self._span_s(now_s)) and self._thrust_s < self._samples[0][0]

    def ratio(self, now_s: float) -> float | None:
        """What the airframe file must be asked for to hold the vehicle up, over its weight."""
        if not (span_s := self._span_s(now_s)):
            return None
        climbs_mps = [state.velocity_mps.z for _, _, state in self._samples]
        spent_mps2 = (climbs_mps[-1] - climbs_mps[0]) / span_s
        spent_mps2 += self._frame.vertical_drag_per_s * statistics.fmean(climbs_mps)
        lift = statistics.fmean(lift for _, lift, _ in self._samples)
        return lift / max(1.0 + spent_mps2 / GRAVITY_MPS2, 0.1)

    def wind_mps(self, now_s: float) -> float:
        """The wind whose drag would explain the lean. Zero while there is too little to tell."""
        frame, span_s = self._frame, self._span_s(now_s)
        if not (span_s and (frame.drag_per_s or frame.quadratic_drag_per_m)):
            return 0.0
        states = [state for _, _, state in self._samples]
        axis = sum((state.attitude.to_world(UP) for state in states), ZERO)
        lean_mps2 = axis * (GRAVITY_MPS2 / max(axis.z, 0.1))
        drag_mps2 = (states[-1].velocity_mps - states[0].velocity_mps) / span_s - lean_mps2
        velocity_mps = sum((state.velocity_mps for state in states), ZERO) / len(states)
        # Drag over airspeed is linear + quadratic * airspeed, and this is that equation's root.
        linear, quadratic = frame.drag_per_s, frame.quadratic_drag_per_m
        per_s = (
            linear + math.sqrt(linear**2 + 4.0 * quadratic * drag_mps2.horizontal().norm())
        ) / 2
        return (velocity_mps + drag_mps2 / max(per_s, 1e-6)).horizontal().norm()

    def _span_s(self, now_s: float) -> float:
        """The time that the recent samples cover, or zero if that is too short."""
        samples = self._samples
        while samples and samples[0][0] < now_s - HOVER_WINDOW_S:
            samples.popleft()
        span_s = samples[-1][0] - samples[0][0] if samples else 0.0
        return span_s if span_s >= HOVER_WINDOW_S / 2 else 0.0
