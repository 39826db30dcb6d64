"""A stand-in for MAVROS and its link to the autopilot, as awkward as the real ones."""

import math
from collections import deque
from collections.abc import Callable
from typing import Any, Protocol

from uav_learning.autopilots.rate_loop import RateSetpoint
from uav_learning.autopilots.rules import Parameters
from uav_learning.flight.bridge.mavros import Heartbeat, PositionSetpoint, Setpoint, Stream
from uav_learning.simulation.rehearsal.autopilot import StandInAutopilot
from uav_learning.vehicles.rigid_body import State

PARAMETERS_AFTER_S = 0.5  # the real wait is about 15 s
# PX4's rates on an onboard link. ArduCopter sends none of these until asked.
PX4_RATES_HZ = {
    Stream.ATTITUDE: 50.0,
    Stream.POSITION: 30.0,
    Stream.AIRSPEED: 10.0,
    Stream.TARGET: 10.0,
    Stream.BATTERY: 0.5,
    Stream.ESTIMATOR: 1.0,
    Stream.LANDED: 5.0,
}
UNREQUESTED_HZ = {"heartbeat": 1.0, "timesync": 10.0}


class Listener(Protocol):
    """Hears what MAVROS publishes: a `Bridge`, or a node that puts it on topics."""

    def on_heartbeat(self, now_s: float, heartbeat: Heartbeat) -> None: ...
    def on_odometry(self, now_s: float, state: State, stamp_s: float, age_s: float) -> object: ...
    def on_target(self, now_s: float, target: RateSetpoint) -> None: ...
    def on_landed_state(self, now_s: float, is_on_ground: bool, is_airborne: bool) -> None: ...
    def on_airspeed(self, now_s: float, airspeed_mps: float) -> None: ...
    def on_round_trip(self, now_s: float, round_trip_s: float) -> None: ...
    def on_battery(self, now_s: float, share: float) -> None: ...
    def on_estimator(self, now_s: float, has_position: bool) -> None: ...


class StandInMavros:
    """The public attributes are the ways in which it can go wrong."""

    def __init__(self, autopilot: StandInAutopilot, round_trip_s: float) -> None:
        self.autopilot = autopilot
        self.thrust_scaling = 1.0
        self.round_trip_s = round_trip_s  # only reported: the simulator's vehicle has the delay
        self.backlog_s = 0.0  # everything from the autopilot arrives this late, freshly stamped
        self.most_hz = math.inf
        self.mode_requests_to_lose = 0
        self.is_attitude_frozen = False
        self.has_position = True
        self.battery = 0.9
        self.is_running = True
        defaults_hz = PX4_RATES_HZ if autopilot.is_px4 else dict.fromkeys(PX4_RATES_HZ, 0.0)
        self._rates_hz: dict[Any, float] = UNREQUESTED_HZ | defaults_hz
        self._due_s: dict[Any, float] = {}
        self._backlog: deque[tuple[float, Callable[[float], object]]] = deque()
        self._cached = autopilot.estimate
        self._started_s = self._now_s

    @property
    def parameters(self) -> Parameters:
        is_ready = self._now_s - self._started_s >= PARAMETERS_AFTER_S
        return self.autopilot.parameters if is_ready else {}

    def restart(self) -> None:
        self.is_running, self._started_s = True, self._now_s
        self._backlog.clear()

    def send(self, setpoint: Setpoint) -> None:
        is_dropped = math.isnan(self.thrust_scaling) and not isinstance(setpoint, PositionSetpoint)
        if self.is_running and not is_dropped:
            self.autopilot.receive(setpoint)

    def request_mode(self, mode: str) -> None:
        if self.mode_requests_to_lose:
            self.mode_requests_to_lose -= 1
        elif self.is_running:
            self.autopilot.select(mode)

    def request_heartbeat(self) -> None:
        if self.is_running:
            self._due_s["heartbeat"] = self._now_s

    def request_stream(self, stream: Stream, rate_hz: float) -> None:
        if self.is_running:
            self._rates_hz[stream] = rate_hz

    def step(self, listener: Listener) -> None:
        """Fly for one of the simulator's periods, and tell the listener what is due."""
        self.autopilot.step()
        if not self.is_running:
            return
        for stream, rate_hz in self._rates_hz.items():
            rate_hz = min(rate_hz, self.most_hz) if isinstance(stream, Stream) else rate_hz
            due_s = self._due_s.get(stream, self._now_s)
            if rate_hz > 0.0 and self._now_s >= due_s - 1e-6:
                self._due_s[stream] = max(due_s + 1.0 / rate_hz, self._now_s)
                self._backlog.append((self._now_s, self._message(stream, listener)))
        while self._backlog and self._backlog[0][0] + self.backlog_s <= self._now_s:
            self._backlog.popleft()[1](self._now_s)

    @property
    def _now_s(self) -> float:
        return self.autopilot.simulator.time_s

    def _message(self, stream: Stream | str, to: Listener) -> Callable[[float], object]:
        """The stream's present value, to be delivered at some time."""
        autopilot = self.autopilot
        state, heartbeat, target = autopilot.estimate, autopilot.heartbeat, autopilot.target
        is_landed = autopilot.is_landed
        is_airborne = not is_landed and not heartbeat.mode.endswith("LAND")

        def cache_attitude(now_s: float) -> None:
            self._cached = self._cached if self.is_attitude_frozen else state

        def odometry(now_s: float) -> None:
            _, _, attitude, rates_radps, _ = self._cached
            to.on_odometry(
                now_s, state._replace(attitude=attitude, rates_radps=rates_radps), now_s, 0.0
            )

        messages: dict[Stream | str, Callable[[float], object]] = {
            "heartbeat": lambda now_s: to.on_heartbeat(now_s, heartbeat),
            "timesync": lambda now_s: to.on_round_trip(now_s, self.round_trip_s + self.backlog_s),
            Stream.ATTITUDE: cache_attitude,
            Stream.POSITION: odometry,
            Stream.AIRSPEED: lambda now_s: to.on_airspeed(now_s, state.airspeed_mps),
            Stream.TARGET: lambda now_s: to.on_target(now_s, target),
            Stream.BATTERY: lambda now_s: to.on_battery(now_s, self.battery),
            Stream.ESTIMATOR: lambda now_s: to.on_estimator(now_s, self.has_position),
            Stream.LANDED: lambda now_s: to.on_landed_state(now_s, is_landed, is_airborne),
        }
        return messages[stream]
