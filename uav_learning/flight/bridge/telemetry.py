"""What has been heard from the autopilot, and how recently."""

import math
import statistics
from collections import deque

from uav_learning.autopilots.rules import Parameters
from uav_learning.flight.bridge.mavros import Heartbeat
from uav_learning.maths import UP, ZERO
from uav_learning.vehicles.multirotor import Multirotor
from uav_learning.vehicles.rigid_body import GRAVITY_MPS2, State

SLOW_TIMEOUT_S = 2.5  # for what comes once a second
HOVER_WINDOW_S = 2.0


class Arrivals:
    """When one stream's messages came, over the last second."""

    def __init__(self) -> None:
        self.last_s = -math.inf
        self._times_s: deque[float] = deque(maxlen=1000)

    def add(self, now_s: float) -> None:
        self.last_s = now_s
        self._times_s.append(now_s)

    def rate_hz(self, now_s: float) -> int:
        while self._times_s and self._times_s[0] <= now_s - 1.0:
            self._times_s.popleft()
        return len(self._times_s)


class Recent:
    """The median of the last few values, which one outlier cannot move."""

    def __init__(self, count: int) -> None:
        self.last_s = -math.inf
        self._values: deque[float] = deque(maxlen=count)

    def add(self, now_s: float, value: float) -> None:
        if math.isfinite(value):
            self.last_s = now_s
            self._values.append(value)

    @property
    def median(self) -> float:
        return statistics.median(self._values) if self._values else 0.0


class Hover:
    """What the last seconds under the autopilot's own control tell of the thrust and the wind."""

    def __init__(self, frame: Multirotor) -> None:
        self._frame = frame
        self._samples: deque[tuple[float, float, State]] = deque(maxlen=1000)

    def add(self, now_s: float, throttle: float, state: State) -> None:
        frame = self._frame
        thrust_n = frame.max_thrust_n * frame.thrust_share(throttle * frame.angle_boost(state))
        lift = thrust_n * state.attitude.to_body(UP).z / frame.weight_n
        self._samples.append((now_s, lift, state))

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
        if not (span_s and frame.drag_per_s):
            return 0.0
        states = [state for _, _, state in self._samples]
        axis = sum((state.attitude.to_world(UP) for state in states), ZERO)
        lean_mps2 = axis * (GRAVITY_MPS2 / max(axis.z, 0.1))
        drag_mps2 = (states[-1].velocity_mps - states[0].velocity_mps) / span_s - lean_mps2
        velocity_mps = sum((state.velocity_mps for state in states), ZERO) / len(states)
        return (velocity_mps + drag_mps2 / frame.drag_per_s).horizontal().norm()

    def _span_s(self, now_s: float) -> float:
        """The time that the recent samples cover, or zero if that is too short."""
        samples = self._samples
        while samples and samples[0][0] < now_s - HOVER_WINDOW_S:
            samples.popleft()
        span_s = samples[-1][0] - samples[0][0] if samples else 0.0
        return span_s if span_s >= HOVER_WINDOW_S / 2 else 0.0


class Telemetry:
    def __init__(self) -> None:
        self.heartbeat, self.heartbeat_s = Heartbeat(), -math.inf
        self.position, self.attitude, self.airspeed = Arrivals(), Arrivals(), Arrivals()
        self.round_trip_s, self.policy_latency_s = Recent(5), Recent(25)
        self.odometry_age_s = 0.0
        self.airspeed_mps = 0.0
        self.is_airborne, self.landed_state_s = False, -math.inf
        self.has_position = True  # until told otherwise: ArduCopter never says, but leaves GUIDED
        self.battery = math.nan
        self.parameters: Parameters = {}
        self.thrust_scaling: float | None = None

    def is_connected(self, now_s: float) -> bool:
        return now_s - self.heartbeat_s < SLOW_TIMEOUT_S

    @property
    def latency_s(self) -> float:
        """To the autopilot and back, and through the policy."""
        return self.round_trip_s.median + self.policy_latency_s.median
