"""What the firmwares' body-rate controllers share: rate setpoints in, normalised torque out."""

import abc
import dataclasses
import math
from typing import Annotated, Any, NamedTuple

from numpy.typing import NDArray

from uav_learning.files.schema import Between
from uav_learning.maths import ZERO, Vec3

Gains = Annotated[Vec3, Between(0.0, 20.0)]
LoopState = Any  # each loop's own NamedTuple of numbers
Spectrum = NDArray[Any]  # a row a frequency, and a column an axis
RATE_LOOP_PERIOD_S = 0.004  # at which the loops are simulated


class RateSetpoint(NamedTuple):
    """What MAVROS carries to the autopilot."""

    rates_radps: Vec3
    throttle: float


@dataclasses.dataclass(frozen=True)
class RateGains:
    """Roll, pitch and yaw gains, as the autopilot's parameters give them."""

    p: Annotated[Vec3, Between(0.001, 20.0)]
    i: Gains = ZERO
    d: Gains = ZERO
    feed_forward: Gains = ZERO


class Paths(NamedTuple):
    """Small signals: torque = setpoint · r - rates · ω - acceleration · dω/dt, axis by axis."""

    setpoint: Spectrum
    rates: Spectrum
    acceleration: Spectrum


class RateLoop(abc.ABC):
    chases_attitude = False  # whether it makes up for a turn that the vehicle missed

    @abc.abstractmethod
    def start(self, held: RateSetpoint) -> LoopState:
        """The state after following this setpoint exactly, for a long time."""

    @abc.abstractmethod
    def step(
        self, loop: LoopState, setpoint: RateSetpoint, rates_radps: Vec3, dt_s: float
    ) -> tuple[LoopState, Vec3, float]:
        """The next state, and the torque and the throttle for the mixer."""

    @abc.abstractmethod
    def paths(self, s: Spectrum, integral: Spectrum) -> Paths:
        """The frequency response of `step` at a column of `s`. `integral` stands for 1 / s."""

    @property
    def tilt_ramp_radps2(self) -> float:
        """The fastest that `ramped` changes the roll or the pitch rate, whichever is slower."""
        return math.inf

    def ramped(self, target_radps: Vec3, setpoint_radps: Vec3, dt_s: float) -> Vec3:
        """The rates that the loop aims at next. `paths` starts from these."""
        return setpoint_radps
