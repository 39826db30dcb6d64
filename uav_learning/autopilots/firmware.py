"""What every firmware's module provides."""

import abc
from collections.abc import Iterator
from typing import ClassVar, Literal

import numpy as np
from numpy.typing import NDArray

from uav_learning.autopilots.rate_loop import RateGains, RateLoop
from uav_learning.autopilots.rules import Parameters, Rule, near
from uav_learning.maths import Quaternion, Vec3

Autopilot = Literal["px4", "ardupilot"]
GAIN_TOLERANCE = 0.2


class Firmware(abc.ABC):
    name: str
    offboard_mode: str
    hold_mode: str
    fallback_mode: str  # for when hold is refused; a multirotor's is its land mode
    needs_setpoints_to_enter = True
    has_been_flown = False  # against the real firmware
    mav_types: tuple[int, ...] = ()
    gain_names: ClassVar[dict[str, tuple[str, ...]]]  # for roll, pitch and yaw
    optional_names: tuple[str, ...] = ()  # read by the rules, where the autopilot has them
    loop: RateLoop

    @abc.abstractmethod
    def safety_rules(self, values: Parameters) -> Iterator[Rule]:
        """Those that hold for any airframe. `values` shows which release's names to use."""

    def gain_factors(self, values: Parameters) -> Vec3:
        """What the autopilot multiplies each axis's P, I and D by."""
        return Vec3(1.0, 1.0, 1.0)

    def gain_rules(self, gains: RateGains, values: Parameters) -> Iterator[Rule]:
        for gain, names in self.gain_names.items():
            trained = getattr(gains, gain).over(self.gain_factors(values))
            for name, value in zip(names, trained, strict=True):
                yield near(name, value, "rate_gains", rel_tol=GAIN_TOLERANCE, abs_tol=1e-3)


class MultirotorFirmware(Firmware):
    expo_name: str
    default_expo: float

    @abc.abstractmethod
    def mix_scale(self, shares: NDArray[np.float64]) -> NDArray[np.float64]:
        """What it divides each axis by, given a row of roll, pitch and yaw shares a rotor."""

    def angle_boost(self, attitude: Quaternion) -> float:
        """What it multiplies the throttle that it is sent by."""
        return 1.0
