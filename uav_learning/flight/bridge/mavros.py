"""What the bridge says to MAVROS and hears from it, without ROS."""

import enum
from collections.abc import Sequence
from typing import NamedTuple, Protocol

from uav_learning.autopilots.arduplane_loop import BankSetpoint
from uav_learning.autopilots.rate_loop import RateSetpoint
from uav_learning.maths import Quaternion, Vec3

TICK_S = 0.02


class Stream(enum.IntEnum):
    """MAVLink's message numbers."""

    HEARTBEAT = 0
    ATTITUDE = 31
    POSITION = 32
    AIRSPEED = 74
    TARGET = 83
    BATTERY = 147
    ESTIMATOR = 230
    HOME = 242
    LANDED = 245


class Heartbeat(NamedTuple):
    mode: str = ""
    is_armed: bool = False
    is_in_failsafe: bool = False


class AttitudeSetpoint(NamedTuple):
    attitude: Quaternion
    throttle: float


class PositionSetpoint(NamedTuple):
    position_m: Vec3
    heading_rad: float
    motion: tuple[Vec3, Vec3] | None = None  # the point's velocity and acceleration


Setpoint = RateSetpoint | BankSetpoint | AttitudeSetpoint | PositionSetpoint


class Mavros(Protocol):
    """All that the bridge can do to a vehicle. Nothing waits, and anything may be lost."""

    def send(self, setpoint: Setpoint) -> None: ...

    def request_mode(self, mode: str) -> None: ...

    def request_heartbeat(self) -> None: ...

    def request_stream(self, stream: Stream, rate_hz: float) -> None: ...

    def request_parameters(self, names: Sequence[str]) -> None: ...

    def request_settings(self) -> None:
        """Read MAVROS's own parameters."""

    def change_setting(self, name: str, value: float) -> None: ...
