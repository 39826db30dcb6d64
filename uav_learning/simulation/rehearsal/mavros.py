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
UNREQUESTED_HZ = {Stream.HEARTBEAT: 1.0}
# As MAVROS starts when it has dropped its config files.
DEFAULT_SETTINGS = {
    "thrust_scaling": math.nan,
    "timesync_rate": 0.0,
    "heartbeat_rate": 1.0,
    "command_ack_timeout": 5.0,
    "system_id": 1.0,
    "target_system_id": 1.0,
}


class Heard(Protocol):
    def on_target(self, now_s: float, target: RateSetpoint) -> None: ...
    def on_landed_state(self, now_s: float, is_on_ground: bool, is_airborne: bool) -> None: ...
    def on_airspeed(self, now_s: float, airspeed_mps: float) -> None: ...
    def on_round_trip(self, now_s: float, round_trip_s: float) -> None: ...
    def on_battery(self, now_s: float, pack: str, share: float) -> None: ...
    def on_estimator(self, now_s: float, has_position: bool, has_global_position: bool) -> None: ...


class Listener(Protocol):
    """Hears what MAVROS publishes: a `Bridge`, or a node that puts it on topics."""

    @property
    def heard(self) -> Heard: ...
    def on_heartbeat(self, now_s: float, heartbeat: Heartbeat) -> None: ...
    def on_odometry(self, now_s: float, state: State, stamp_s: float, age_s: float) -> object: ...


class StandInMavros:
    """The public attributes are the ways in which it can go wrong."""

    def __init__(self, autopilot: StandInAutopilot, round_trip_s: float) -> None:
        self.autopilot = autopilot
        self.settings = dict(DEFAULT_SETTINGS)
        self.round_trip_s = round_trip_s  # only reported: the simulator's vehicle has the delay
        self.backlog_s = 0.0  # everything from the autopilot arrives this late, freshly stamped
        self.burst_s = 0.0  # and only this often
        self.most_hz = math.inf
        self.mode_requests_to_lose = 0
        self.acknowledgements_to_lose = 0
        self.is_attitude_frozen = self.is_thrust_unreported = False
        self.has_position = True
        self.batteries = {"id0": 0.9}
        self.is_running = True
        defaults_hz = PX4_RATES_HZ if autopilot.is_px4 else dict.fromkeys(PX4_RATES_HZ, 0.0)
        self._rates_hz: dict[Any, float] = UNREQUESTED_HZ | defaults_hz
        self._due_s: dict[Any, float] = {}
        self._backlog: deque[tuple[float, Callable[[float], object]]] = deque()
        self._cached = autopilot.estimate
        self._started_s = self._now_s
        self._blocked_until_s = self._burst_due_s = -math.inf

    @property
    def parameters(self) -> Parameters:
        is_ready = self._now_s - self._started_s >= PARAMETERS_AFTER_S
        return self.autopilot.parameters if is_ready else {}

    def restart(self) -> None:
        self.is_running, self._started_s = True, self._now_s
        self.settings = dict(DEFAULT_SETTINGS)
        self._backlog.clear()

    def change_setting(self, name: str, value: float) -> None:
        if self.is_running:
            self.settings[name] = value

    def send(self, setpoint: Setpoint) -> None:
        is_unscaled = math.isnan(self.settings["thrust_scaling"])
        is_dropped = is_unscaled and not isinstance(setpoint, PositionSetpoint)
        if self.is_running and not is_dropped:
            self.autopilot.receive(setpoint)

    def request_mode(self, mode: str) -> None:
        if self.mode_requests_to_lose:
            self.mode_requests_to_lose -= 1
        elif self.is_running:
            self.autopilot.select(mode)

    def request_heartbeat(self) -> None:
        if not self.is_running or self._now_s < self._blocked_until_s:
            return
        self._due_s[Stream.HEARTBEAT] = self._now_s
        if self.acknowledgements_to_lose:
            self.acknowledgements_to_lose -= 1
            self._blocked_until_s = self._now_s + self.settings["command_ack_timeout"]

    def request_stream(self, stream: Stream, rate_hz: float) -> None:
        if self.is_running and not (self.autopilot.is_px4 and stream is Stream.HEARTBEAT):
            self._rates_hz[stream] = rate_hz

    def step(self, listener: Listener) -> None:
        """Fly for one of the simulator's periods, and tell the listener what is due."""
        self.autopilot.step()
        if not self.is_running:
            return
        if self._now_s >= self._due_s.get("companion", -math.inf):
            self._due_s["companion"] = self._now_s + 1.0 / self.settings["heartbeat_rate"]
            self.autopilot.companion_s = self._now_s
        self._rates_hz["timesync"] = self.settings["timesync_rate"]
        for stream, rate_hz in self._rates_hz.items():
            if stream not in ("timesync", Stream.HEARTBEAT):
                rate_hz = min(rate_hz, self.most_hz)
            due_s = self._due_s.get(stream, self._now_s)
            if rate_hz > 0.0 and self._now_s >= due_s - 1e-6:
                self._due_s[stream] = max(due_s + 1.0 / rate_hz, self._now_s)
                self._backlog.append((self._now_s, self._message(stream, listener)))
        if self._now_s < self._burst_due_s - 1e-6:
            return
        self._burst_due_s = self._now_s + self.burst_s
        while self._backlog and self._backlog[0][0] + self.backlog_s <= self._now_s:
            self._backlog.popleft()[1](self._now_s)

    @property
    def _now_s(self) -> float:
        return self.autopilot.simulator.time_s

    def _message(self, stream: Stream | str, to: Listener) -> Callable[[float], object]:
        """The stream's present value, to be delivered at some time."""
        autopilot, measured_s = self.autopilot, self._now_s
        state, heartbeat, target = autopilot.estimate, autopilot.heartbeat, autopilot.target
        if self.is_thrust_unreported:
            target = target._replace(throttle=0.0)
        is_landed = autopilot.is_landed
        estimator = self.has_position, autopilot.has_global_position
        calibrated_mps = state.airspeed_mps / getattr(autopilot.airframe, "true_per_calibrated", 1)
        is_airborne = not is_landed and not heartbeat.mode.endswith("LAND")

        def cache_attitude(now_s: float) -> None:
            self._cached = self._cached if self.is_attitude_frozen else state

        def odometry(now_s: float) -> None:
            attitude, rates_radps = self._cached.attitude, self._cached.rates_radps
            sent = state._replace(attitude=attitude, rates_radps=rates_radps)
            to.on_odometry(now_s, sent, measured_s + self.backlog_s, 0.0)

        def batteries(now_s: float) -> None:
            for pack, share in self.batteries.items():
                to.heard.on_battery(now_s, pack, share)

        messages: dict[Stream | str, Callable[[float], object]] = {
            Stream.HEARTBEAT: lambda now_s: to.on_heartbeat(now_s, heartbeat),
            "timesync": lambda now_s: to.heard.on_round_trip(
                now_s, self.round_trip_s + self.backlog_s
            ),
            Stream.ATTITUDE: cache_attitude,
            Stream.HOME: lambda _: None,  # a simulated mission is placed by its own
            Stream.POSITION: odometry,
            Stream.AIRSPEED: lambda now_s: to.heard.on_airspeed(now_s, calibrated_mps),
            Stream.TARGET: lambda now_s: to.heard.on_target(now_s, target),
            Stream.BATTERY: batteries,
            Stream.ESTIMATOR: lambda now_s: to.heard.on_estimator(now_s, *estimator),
            Stream.LANDED: lambda now_s: to.heard.on_landed_state(now_s, is_landed, is_airborne),
        }
        return messages[stream]
