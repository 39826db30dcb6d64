"""PX4's rate loop and mixer."""

import dataclasses
import functools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from uav_learning.autopilots.filters import Butterworth, butterworth_response, low_pass_response
from uav_learning.autopilots.rate_loop import (
    RATE_LOOP_PERIOD_S,
    Paths,
    RateGains,
    RateLoop,
    RateSetpoint,
    Spectrum,
)
from uav_learning.maths import ZERO, Vec3, clip, maximum, minimum

YAW_HEADROOM = 0.15  # PX4 gives up this much throttle to keep some yaw control
# At this cutoff a first-order filter stands in for the gyro's second-order one. It is cheaper,
# within 10% of the firmware there, and what released policies were trained through.
DEFAULT_GYRO_CUTOFF_HZ = 40.0


class Px4State(NamedTuple):
    gyro_radps: Vec3
    acceleration_radps2: Vec3 = ZERO
    integral: Vec3 = ZERO
    yaw_torque: float = 0.0
    gyro_filter: Butterworth | tuple[()] = ()


@dataclasses.dataclass(frozen=True)
class Px4Loop(RateLoop):
    """A PID whose D acts on the gyro alone. A cutoff of zero means no filter."""

    gains: RateGains
    integral_limit: Vec3
    gyro_cutoff_hz: float
    derivative_cutoff_hz: float
    yaw_torque_cutoff_hz: float = 0.0

    def start(self, held: RateSetpoint) -> Px4State:
        if self.gyro_cutoff_hz == DEFAULT_GYRO_CUTOFF_HZ:
            return Px4State(held.rates_radps)
        return Px4State(held.rates_radps, gyro_filter=Butterworth(held.rates_radps))

    def step(
        self,
        loop: Px4State,
        setpoint: RateSetpoint,
        rates_radps: Vec3,
        dt_s: float,
        feed_forward_scale: float = 1.0,
    ) -> tuple[Px4State, Vec3, float]:
        gains, gyro_filter = self.gains, loop.gyro_filter
        if gyro_filter:
            gyro_filter, gyro = gyro_filter.step(rates_radps, self.gyro_cutoff_hz, dt_s)
            gyro_change = gyro - loop.gyro_radps
        else:
            gyro_change = (rates_radps - loop.gyro_radps) * _share(self.gyro_cutoff_hz, dt_s)
        gyro = loop.gyro_radps + gyro_change
        acceleration = loop.acceleration_radps2 + (
            gyro_change / dt_s - loop.acceleration_radps2
        ) * _share(self.derivative_cutoff_hz, dt_s)
        error = setpoint.rates_radps - gyro
        integral = (loop.integral + error.times(gains.i * dt_s)).clipped(self.integral_limit)
        torque = (
            gains.p.times(error)
            + integral
            - gains.d.times(acceleration)
            + gains.feed_forward.times(setpoint.rates_radps) * feed_forward_scale
        )
        yaw = loop.yaw_torque + (torque.z - loop.yaw_torque) * _share(
            self.yaw_torque_cutoff_hz, dt_s
        )
        return (
            Px4State(gyro, acceleration, integral, yaw, gyro_filter),
            torque._replace(z=yaw),
            setpoint.throttle,
        )

    def paths(self, s: Spectrum, integral: Spectrum) -> Paths:
        p, i, d, feed_forward = map(np.array, vars(self.gains).values())
        gyro = butterworth_response(self.gyro_cutoff_hz, s)
        if self.gyro_cutoff_hz == DEFAULT_GYRO_CUTOFF_HZ:
            gyro = low_pass_response(_share(self.gyro_cutoff_hz), s)
        output = low_pass_response(Vec3(1.0, 1.0, _share(self.yaw_torque_cutoff_hz)), s)
        # A difference is half a step older than a derivative.
        change = low_pass_response(_share(self.derivative_cutoff_hz), s) * np.exp(
            -s * RATE_LOOP_PERIOD_S / 2
        )
        on_error = (p + i * integral) * output
        return Paths(on_error + feed_forward * output, on_error * gyro, d * change * gyro * output)


def _share(cutoff_hz: float, dt_s: float = RATE_LOOP_PERIOD_S) -> float:
    return 1.0 - math.exp(-math.tau * cutoff_hz * dt_s) if cutoff_hz else 1.0


def desaturate(throttle: float, torque: Vec3, mix: Sequence[Vec3], airmode: float) -> list[float]:
    """Yaw gives way first, then throttle, then roll and pitch.

    Airmode 1 also raises the throttle to make room for roll and pitch, and 2 for yaw too.
    """
    first, yaw = (torque, 0.0) if airmode == 2 else (torque.horizontal(), torque.z)
    turns = [first.dot(share) for share in mix]
    highest, lowest = functools.reduce(maximum, turns), functools.reduce(minimum, turns)
    least = minimum(-lowest, 0.5) if airmode else 0.0
    throttle = clip(throttle, least, maximum(1.0 - highest, 0.5))
    kept = minimum(throttle / maximum(-lowest, 1e-6), 1.0)
    room = minimum(throttle + lowest * kept, 1.0 + YAW_HEADROOM - throttle - highest * kept)
    yaw_limit = maximum(room, 0.0) / max(abs(share.z) for share in mix)
    yaw = clip(yaw, -yaw_limit, yaw_limit)
    return [
        clip(throttle + turn * kept + yaw * share.z, 0.0, 1.0)
        for turn, share in zip(turns, mix, strict=True)
    ]
