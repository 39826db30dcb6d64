"""What is flown in RotorPy. Both environments read this."""

from typing import NamedTuple


class Weather(NamedTuple):
    wind_mps: float
    is_noisy: bool
    delay_s: float  # on the policy's commands only


class Flight(NamedTuple):
    error_m: float  # RMS over the second half
    broke_limits: bool  # the task would have ended it as a crash


SEEDS = range(5)
WEATHERS = {"calm": Weather(0.0, False, 0.0), "disturbed": Weather(3.0, True, 0.04)}
# RotorPy's `k_w`, as it ships but for the Hummingbird's: its 1 would take a second to reach a rate.
RATE_GAINS_PER_S = {"hummingbird": 25.0, "crazyflie": 200.0, "crazyfliebrushless": 5.27}
