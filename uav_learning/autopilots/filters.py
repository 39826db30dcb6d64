"""The low-pass filters of the rate loops. A cutoff of zero means no filter."""

import math
from typing import NamedTuple

import numpy as np

from uav_learning.autopilots.rate_loop import RATE_LOOP_PERIOD_S, Spectrum
from uav_learning.maths import ZERO, Vec3


class Butterworth(NamedTuple):
    """The state of a second-order filter, such as both firmwares put on the gyro."""

    level: Vec3
    slope: Vec3 = ZERO

    def step(self, value: Vec3, cutoff_hz: float, dt_s: float) -> tuple["Butterworth", Vec3]:
        """The next state and the output. The trapezium rule keeps its delay at any period."""
        if not cutoff_hz:
            return Butterworth(value), value
        turn = math.pi * cutoff_hz * dt_s
        slope = (self.slope + (value - self.level) * turn) / (1.0 + turn * (turn + math.sqrt(2.0)))
        output = self.level + slope * turn
        return Butterworth(output * 2.0 - self.level, slope * 2.0 - self.slope), output


def butterworth_response(cutoff_hz: float, s: Spectrum) -> Spectrum:
    ratio = s / (math.tau * cutoff_hz) if cutoff_hz else 0.0 * s
    return 1.0 / (1.0 + math.sqrt(2.0) * ratio + ratio**2)


def low_pass_response(shares: Vec3 | float, s: Spectrum) -> Spectrum:
    """Of a filter that moves by this share of the way to its input in each period."""
    share = np.array(shares)
    return share / (1.0 - (1.0 - share) * np.exp(-s * RATE_LOOP_PERIOD_S))
