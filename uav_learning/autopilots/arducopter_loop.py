"""ArduCopter's answer to body rates in GUIDED, and its mixer."""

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
from uav_learning.maths import ZERO, Vec3, clip, maximum, minimum, sqrt, where

# The range of the deceleration that an attitude correction plans for, in °/s², on each axis.
BRAKING_DEGPS2 = ((40.0, 720.0), (40.0, 720.0), (10.0, 120.0))
MAX_HEADING_ERROR_RAD = math.radians(45.0)
# From this error in tilt to twice as much, it stops following the rates and only corrects.
LARGE_TILT_ERROR_RAD = math.radians(30.0)


class ArduCopterState(NamedTuple):
    ramped_radps: Vec3
    target_radps: Vec3
    gyro_filter: Butterworth
    throttle: float
    attitude_error_rad: Vec3 = ZERO
    error_radps: Vec3 = ZERO
    derivative_radps2: Vec3 = ZERO
    integral: Vec3 = ZERO


@dataclasses.dataclass(frozen=True)
class ArduCopterLoop(RateLoop):
    """It ramps the rates that it is sent, integrates them, and chases that attitude with a PID.

    A cutoff, time constant, acceleration limit or rate limit of zero means none.
    """

    chases_attitude = True

    gains: RateGains
    target_change_gain: Vec3
    integral_limit: Vec3
    setpoint_lag_s: Vec3
    acceleration_limit_radps2: Vec3
    attitude_gain_per_s: Vec3
    correction_limit_radps: Vec3
    target_cutoff_hz: Vec3
    error_cutoff_hz: Vec3
    derivative_cutoff_hz: Vec3
    gyro_cutoff_hz: float
    throttle_cutoff_hz: float

    def start(self, held: RateSetpoint) -> ArduCopterState:
        return ArduCopterState(
            held.rates_radps, held.rates_radps, Butterworth(held.rates_radps), held.throttle
        )

    def step(
        self, loop: ArduCopterState, setpoint: RateSetpoint, rates_radps: Vec3, dt_s: float
    ) -> tuple[ArduCopterState, Vec3, float]:
        # The rates are those of the target attitude, so they are turned into the body's axes.
        turned = loop.attitude_error_rad.cross(loop.ramped_radps)
        attitude_error = loop.attitude_error_rad + (loop.ramped_radps + turned - rates_radps) * dt_s
        attitude_error = attitude_error.clipped(self._error_limit_rad)
        ramped = self.ramped(loop.ramped_radps, setpoint.rates_radps, dt_s)
        wanted = self._wanted_radps(ramped + turned, attitude_error, rates_radps)

        gyro_filter, gyro = loop.gyro_filter.step(rates_radps, self.gyro_cutoff_hz, dt_s)
        target_change = (wanted - loop.target_radps).times(_shares(self.target_cutoff_hz, dt_s))
        target = loop.target_radps + target_change
        error_change = (target - gyro - loop.error_radps).times(_shares(self.error_cutoff_hz, dt_s))
        error = loop.error_radps + error_change
        derivative = loop.derivative_radps2 + (error_change / dt_s - loop.derivative_radps2).times(
            _shares(self.derivative_cutoff_hz, dt_s)
        )
        gains = self.gains
        integral = (loop.integral + error.times(gains.i * dt_s)).clipped(self.integral_limit)
        torque = (
            gains.p.times(error)
            + integral
            + gains.d.times(derivative)
            + gains.feed_forward.times(target)
            + target_change.times(self.target_change_gain / dt_s)
        )
        throttle = loop.throttle + (setpoint.throttle - loop.throttle) * _share(
            self.throttle_cutoff_hz, dt_s
        )
        loop = ArduCopterState(
            ramped, target, gyro_filter, throttle, attitude_error, error, derivative, integral
        )
        return loop, torque, throttle

    @property
    def tilt_ramp_radps2(self) -> float:
        return min(limit or math.inf for limit in self.acceleration_limit_radps2[:2])

    def ramped(self, target_radps: Vec3, setpoint_radps: Vec3, dt_s: float) -> Vec3:
        changes = []
        for gap, lag_s, limit in zip(
            setpoint_radps - target_radps,
            self.setpoint_lag_s,
            self.acceleration_limit_radps2,
            strict=True,
        ):
            change = gap * min(dt_s / max(lag_s, 0.01), 1.0) if lag_s else gap
            changes.append(clip(change, -limit * dt_s, limit * dt_s) if limit else change)
        return target_radps + Vec3(*changes)

    def paths(self, s: Spectrum, integral: Spectrum) -> Paths:
        p, i, d, feed_forward = map(np.array, vars(self.gains).values())
        on_target, on_error, on_derivative = (
            low_pass_response(_shares(cutoffs_hz, RATE_LOOP_PERIOD_S), s)
            for cutoffs_hz in (
                self.target_cutoff_hz,
                self.error_cutoff_hz,
                self.derivative_cutoff_hz,
            )
        )
        gyro = butterworth_response(self.gyro_cutoff_hz, s)
        late = np.exp(
            -s * RATE_LOOP_PERIOD_S / 2
        )  # a difference is half a step older than a derivative
        level, slope = (p + i * integral) * on_error, d * on_derivative * on_error * late
        ahead = feed_forward + np.array(self.target_change_gain) * late * s
        forward = (level + slope * s + ahead) * on_target
        attitude = np.array(self.attitude_gain_per_s) * integral
        return Paths(
            forward * (1.0 + attitude * late),
            forward * attitude / late + level * gyro,
            slope * gyro,
        )

    @functools.cached_property
    def _braking_radps2(self) -> list[float]:
        pairs = zip(self.acceleration_limit_radps2, BRAKING_DEGPS2, strict=True)
        return [clip(limit / 2, *map(math.radians, span)) for limit, span in pairs]

    @functools.cached_property
    def _error_limit_rad(self) -> Vec3:
        """The target's heading is dragged along once its error alone would ask for full torque."""
        rate_radps, gain = 1.0 / self.gains.p.z, self.attitude_gain_per_s.z
        braking = self._braking_radps2[2]
        error_rad = rate_radps / gain
        if rate_radps > braking / gain:
            error_rad = (rate_radps**2 / braking + braking / gain**2) / 2
        return Vec3(math.pi, math.pi, min(error_rad, MAX_HEADING_ERROR_RAD))

    def _wanted_radps(self, followed: Vec3, error_rad: Vec3, rates_radps: Vec3) -> Vec3:
        roll, pitch, yaw = (self._correction_radps(error_rad[axis], axis) for axis in range(3))
        tilt = error_rad.horizontal() / LARGE_TILT_ERROR_RAD
        share = maximum(2.0 - sqrt(maximum(tilt.dot(tilt), 1.0)), 0.0)
        return Vec3(
            roll + followed.x * share,
            pitch + followed.y * share,
            rates_radps.z + (yaw + followed.z - rates_radps.z) * share,
        )

    def _correction_radps(self, error_rad: float, axis: int) -> float:
        """Proportional, but no faster than can be braked before the error is gone."""
        gain, braking = self.attitude_gain_per_s[axis], self._braking_radps2[axis]
        rate_radps = error_rad * gain
        if self.acceleration_limit_radps2[axis]:
            knee_rad = braking / gain**2
            most = sqrt(2.0 * braking * maximum(abs(error_rad), knee_rad) - braking * knee_rad)
            rate_radps = clip(rate_radps, -most, most)
        limit = self.correction_limit_radps[axis]
        return clip(rate_radps, -limit, limit) if limit else rate_radps


def _share(cutoff_hz: float, dt_s: float) -> float:
    """This form has the same delay at any period, and so at the firmware's own."""
    return dt_s / (dt_s + 1.0 / (math.tau * cutoff_hz)) if cutoff_hz else 1.0


def _shares(cutoffs_hz: Vec3, dt_s: float) -> Vec3:
    return Vec3(*(_share(cutoff_hz, dt_s) for cutoff_hz in cutoffs_hz))


def desaturate(
    throttle: float, torque: Vec3, mix: Sequence[Vec3], raised_throttle: float, least_yaw: float
) -> list[float]:
    """Yaw gives way down to `least_yaw`, then throttle, then all three axes together.

    To make room below, throttle rises no further than `raised_throttle`.
    """
    ceiling = clip(maximum(raised_throttle, throttle), 0.0, 1.0)
    middle = minimum(ceiling, 0.5)
    tilts = [torque.horizontal().dot(share) for share in mix]
    rooms = [
        where(torque.z * share.z > 0.0, 1.0 - middle - tilt, middle + tilt) * (1.0 / abs(share.z))
        for tilt, share in zip(tilts, mix, strict=True)
        if share.z
    ]
    yaw_limit = clip(functools.reduce(minimum, rooms), least_yaw, 1.0)
    yaw = clip(torque.z, -yaw_limit, yaw_limit)
    turns = [tilt + yaw * share.z for tilt, share in zip(tilts, mix, strict=True)]
    highest, lowest = functools.reduce(maximum, turns), functools.reduce(minimum, turns)
    kept = 1.0 / maximum(maximum(highest - lowest, -lowest / maximum(ceiling, 1e-6)), 1.0)
    throttle = clip(throttle, -lowest * kept, 1.0 - highest * kept)
    return [clip(throttle + turn * kept, 0.0, 1.0) for turn in turns]
