"""What a fixed wing's firmware provides."""

import abc
import dataclasses
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

from uav_learning.autopilots.firmware import Firmware
from uav_learning.autopilots.rate_loop import LoopState, RateGains
from uav_learning.autopilots.rules import Parameters, Rule
from uav_learning.maths import Vec3, maximum


class Sensed(NamedTuple):
    """What the autopilot's loops read."""

    up: Vec3  # in the body frame
    rates_radps: Vec3
    airspeed_mps: float


@dataclasses.dataclass(frozen=True)
class Stabiliser(abc.ABC):
    """The loops between a setpoint and the surfaces. An effort is a share of full deflection.

    Both firmwares give scaling² · (P · (target - rate) + FF · target / scaling), and an integral.
    """

    gains: RateGains  # effort for each rad/s, at cruise speed
    cruise_airspeed_mps: float

    takes_yaw = True  # if not, it moves the rudder itself

    def scaling(self, airspeed_mps: float) -> float:
        return self.cruise_airspeed_mps / maximum(airspeed_mps, self.cruise_airspeed_mps / 2)

    def rates_for(self, effort: Vec3, sensed: Sensed) -> Vec3:
        """The target rates that it would answer with this effort."""
        gains, scaling = self.gains, self.scaling(sensed.airspeed_mps)
        pushed = effort / (scaling * scaling) + gains.p.times(sensed.rates_radps)
        return pushed.over(gains.p + gains.feed_forward / scaling)

    def bank_limit_rad(self, airspeed_mps: float) -> float:
        """The most bank that it can be asked for."""
        return math.pi / 2

    def pitch_limits_rad(self) -> tuple[float, float]:
        """How far down and how far up it can be asked to put the nose."""
        return math.pi / 2, math.pi / 2

    @property
    def target_lag_s(self) -> float:
        """By which its own filters delay a new setpoint."""
        return 0.0

    @property
    def most_throttle(self) -> float:
        return 1.0

    @property
    def least_throttle(self) -> float:
        return 0.0

    @abc.abstractmethod
    def setpoint(self, rates_radps: Vec3, throttle: float, sensed: Sensed) -> Any:
        """What to send, so that it aims at these rates: a vector, then the throttle."""

    @abc.abstractmethod
    def start(self, rates_radps: Vec3, throttle: float) -> LoopState:
        """The state after flying like this for a long time."""

    @abc.abstractmethod
    def step(
        self, loop: LoopState, setpoint: Any, sensed: Sensed, dt_s: float
    ) -> tuple[LoopState, Vec3, float]:
        """The next state, the effort and the throttle."""


class FixedWingFirmware(Firmware):
    airspeed_names: tuple[str, str, str]  # the least, the cruise and the most; all calibrated

    @abc.abstractmethod
    def stabiliser(
        self,
        gains: RateGains,
        parameters: Parameters,
        cruise_airspeed_mps: float,
        true_per_calibrated: float,
    ) -> Stabiliser:
        """`parameters` may leave out what is at its default."""

    def airspeed_rules(self, calibrated_cruise_mps: float) -> Iterator[Rule]:
        yield from ()

    def check_readable(self, values: Parameters) -> None:
        """Refuse a dump that describes something which is not modelled."""
