"""What is flown in RotorPy. Both environments read this."""

import math
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

AIRFRAMES = Path(__file__).with_name("airframes")
START_M = np.array([0.0, 0.0, 5.0])
RAMP_S = 4.0  # a figure-8 gathers speed for this long
SETTLE_S = 6.0  # then the wind or the payload comes, and the score begins
DISTURBED_S = 5.0


class Case(NamedTuple):
    name: str
    width_m: float = 0.0
    scored_s: float = DISTURBED_S  # a figure-8's period
    wind_mps: float = 0.0
    payload_share: float = 0.0
    is_fast: bool = False  # it needs more speed or tilt than the default limits allow

    @property
    def duration_s(self) -> float:
        return SETTLE_S + self.scored_s

    def motion(self, times_s: Array) -> tuple[Array, Array, Array]:
        """Position, velocity and acceleration, with a row for each time."""
        x = np.minimum(times_s / RAMP_S, 1.0)[:, None]
        pace = x**3 * (10.0 - 15.0 * x + 6.0 * x**2)
        quickening_per_s = 30.0 * (x * (1.0 - x)) ** 2 / RAMP_S
        along_s = RAMP_S * x**4 * (2.5 - 3.0 * x + x**2) + (times_s[:, None] - RAMP_S * x)
        amplitudes_m = self.width_m * np.array([0.5, 0.25, 0.0])
        omega = math.tau / self.scored_s * np.array([1.0, 2.0, 0.0])
        offsets_m = amplitudes_m * np.sin(omega * along_s)
        full_mps = amplitudes_m * omega * np.cos(omega * along_s)
        accelerations_mps2 = full_mps * quickening_per_s - offsets_m * (omega * pace) ** 2
        return START_M + offsets_m, full_mps * pace, accelerations_mps2


def airframe_file(vehicle: str) -> Path:
    return AIRFRAMES / f"rotorpy_{vehicle}.yaml"


def figure_eight(width_m: float, period_s: float, is_fast: bool = False) -> Case:
    return Case(f"{width_m:g} m figure-8 in {period_s:g} s", width_m, period_s, is_fast=is_fast)


DISTURBANCES = Case("5 m/s wind step", wind_mps=5.0), Case("Sudden 25% payload", payload_share=0.25)
SMALL = tuple(figure_eight(2.0, period_s) for period_s in (15.0, 5.5, 3.5))
FAST = tuple(figure_eight(*size, is_fast=True) for size in ((16.0, 8.0), (10.0, 5.0), (10.0, 4.5)))
# The Crazyflie's thrust, under twice its weight, is too little for the fast ones.
CASES = {
    "hummingbird": DISTURBANCES + SMALL + FAST,
    "x500": DISTURBANCES + SMALL + FAST,
    "crazyflie": DISTURBANCES + SMALL,
}
