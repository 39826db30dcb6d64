"""The autopilots' body-rate controllers: rate setpoints in, normalised torque out."""

import dataclasses
import math
from typing import Annotated, NamedTuple

from uav_learning.files.schema import Between
from uav_learning.maths import ZERO, Vec3

Gains = Annotated[Vec3, Between(0.0, 20.0)]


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


class LoopState(NamedTuple):
    gyro_radps: Vec3
    target_radps: Vec3
    acceleration_radps2: Vec3 = ZERO
    attitude_error_rad: Vec3 = ZERO
    integral: Vec3 = ZERO
    yaw_torque: float = 0.0


@dataclasses.dataclass(frozen=True)
class RateLoop:
    """What sets one firmware's loop apart, at its default parameters."""

    gyro_cutoff_hz: float
    derivative_cutoff_hz: float
    yaw_torque_cutoff_hz: float
    integral_limit: Vec3
    # ArduCopter ramps the rates that it is sent, integrates them, and chases that attitude.
    acceleration_limit_radps2: Vec3 | None = None
    attitude_gain_per_s: float = 0.0

    def step(
        self,
        loop: LoopState,
        gains: RateGains,
        setpoint_radps: Vec3,
        rates_radps: Vec3,
        dt_s: float,
        feed_forward_scale: float = 1.0,
    ) -> tuple[LoopState, Vec3]:
        def share(cutoff_hz: float) -> float:
            return 1.0 - math.exp(-math.tau * cutoff_hz * dt_s)

        gyro_change = (rates_radps - loop.gyro_radps) * share(self.gyro_cutoff_hz)
        gyro = loop.gyro_radps + gyro_change
        acceleration = loop.acceleration_radps2 + (
            gyro_change / dt_s - loop.acceleration_radps2
        ) * share(self.derivative_cutoff_hz)

        target, attitude_error = setpoint_radps, loop.attitude_error_rad
        if self.acceleration_limit_radps2 is not None:
            ramp = (target - loop.target_radps).clipped(self.acceleration_limit_radps2 * dt_s)
            target = loop.target_radps + ramp
            attitude_error = (attitude_error + (target - gyro) * dt_s).clipped(_ATTITUDE_LEASH_RAD)

        error = target + attitude_error * self.attitude_gain_per_s - gyro
        integral = (loop.integral + error.times(gains.i * dt_s)).clipped(self.integral_limit)
        torque = (
            gains.p.times(error)
            + integral
            - gains.d.times(acceleration)
            + gains.feed_forward.times(target) * feed_forward_scale
        )
        yaw_torque = loop.yaw_torque + (torque.z - loop.yaw_torque) * share(
            self.yaw_torque_cutoff_hz
        )
        loop = LoopState(gyro, target, acceleration, attitude_error, integral, yaw_torque)
        return loop, torque._replace(z=yaw_torque)


_ATTITUDE_LEASH_RAD = Vec3(1.0, 1.0, 1.0) * math.radians(30.0)
