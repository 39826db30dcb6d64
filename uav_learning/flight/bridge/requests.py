"""What the bridge keeps asking MAVROS for: stream rates, parameters and heartbeats."""

import math

from uav_learning.autopilots.checks import parameter_names
from uav_learning.autopilots.rules import Parameters
from uav_learning.flight.bridge.mavros import Mavros, Stream
from uav_learning.flight.bridge.settings import setting_changes
from uav_learning.flight.bridge.telemetry import Telemetry
from uav_learning.vehicles.airframe import Airframe
from uav_learning.vehicles.fixed_wing import FixedWing

PARAMETERS_PERIOD_S = 1.0
DOWNLOAD_S = 15.0  # MAVROS answers while it is still fetching, and fetches lost parameters last
HEARTBEAT_PERIOD_S = 0.2
STREAM_PERIOD_S = 0.2  # one at a time: MAVROS refuses a command while another like it is open


class Requests:
    def __init__(self, mavros: Mavros, airframe: Airframe) -> None:
        self._mavros, self._airframe = mavros, airframe
        self._rates_hz = {
            Stream.POSITION: 100.0,
            Stream.ATTITUDE: 100.0,
            Stream.TARGET: 50.0,
            Stream.LANDED: 5.0,
            Stream.BATTERY: 1.0,
            Stream.HOME: 0.5,
        }
        if isinstance(airframe, FixedWing):
            self._rates_hz[Stream.AIRSPEED] = 50.0
        if airframe.autopilot == "px4":
            self._rates_hz[Stream.ESTIMATOR] = 5.0
        if airframe.firmware.streams_heartbeat:
            self._rates_hz[Stream.HEARTBEAT] = 10.0
        self._unasked = list(self._rates_hz)
        self._made_s: dict[str, float] = {}
        self._known_count, self._settled_s = 0, math.inf

    @property
    def is_set_up(self) -> bool:
        return not self._unasked

    def set_up(self, now_s: float, heard: Telemetry, is_starved: bool) -> None:
        """Every stream is asked for once, and round again for as long as one is too slow.

        Only for standby: in MAVROS, an open request for a stream holds up a change of mode.
        """
        if self._is_due(now_s, "parameters", PARAMETERS_PERIOD_S):
            for name, value in setting_changes(self._airframe.firmware, heard.settings):
                self._mavros.change_setting(name, value)
            self._request_parameters(now_s, heard.parameters)
            self._mavros.request_settings()
        if is_starved and not self._unasked:
            self.start_over()
        if self._unasked and self._is_due(now_s, "stream", STREAM_PERIOD_S):
            stream = self._unasked.pop(0)
            self._mavros.request_stream(stream, self._rates_hz[stream])

    def start_over(self) -> None:
        self._unasked = list(self._rates_hz)

    def watch_mode(self, now_s: float, heard: Telemetry) -> None:
        """Heartbeats at their usual 1 Hz would show a pilot's takeover up to a second late."""
        is_streaming = self._airframe.firmware.streams_heartbeat
        if is_streaming and now_s - heard.heartbeat_s < HEARTBEAT_PERIOD_S:
            return
        if self._is_due(now_s, "heartbeat", HEARTBEAT_PERIOD_S):
            self._mavros.request_heartbeat()

    def _request_parameters(self, now_s: float, known: Parameters) -> None:
        if len(known) != self._known_count:
            self._known_count, self._settled_s = len(known), now_s + DOWNLOAD_S
        names = parameter_names(self._airframe, known, is_settled=now_s > self._settled_s)
        self._mavros.request_parameters(names)

    def _is_due(self, now_s: float, kind: str, period_s: float) -> bool:
        if now_s - self._made_s.get(kind, -math.inf) < period_s:
            return False
        self._made_s[kind] = now_s
        return True
