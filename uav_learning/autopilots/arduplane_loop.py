"""ArduPlane's roll and pitch controllers, its rudder and its throttle, as GUIDED drives them.

Axes are forward-left-up, so a positive pitch is nose down.
"""

import dataclasses
import math
from typing import NamedTuple

from uav_learning.autopilots.filters import Butterworth
from uav_learning.autopilots.fixed_wing import Sensed, Stabiliser
from uav_learning.maths import ZERO, Vec3, atan2, clip, maximum, sqrt

GRAVITY_MPS2 = 9.80665
LEAST_BANK_LIMIT_RAD = math.radians(25.0)  # stall prevention always allows this much


class BankSetpoint(NamedTuple):
    """ArduPlane reads no body rates. It takes these, and moves the rudder itself."""

    angles_rad: Vec3  # roll, pitch and nothing
    throttle: float


class ArduPlaneState(NamedTuple):
    gyro: Butterworth
    throttle: float
    target_radps: Vec3
    error_radps: Vec3 = ZERO
    error_radps2: Vec3 = ZERO
    integral: Vec3 = ZERO
    steady_yaw_radps: float = 0.0  # which the yaw damper leaves alone


@dataclasses.dataclass(frozen=True)
class ArduPlaneStabiliser(Stabiliser):
    """Each vector is for roll and pitch. A limit or a cutoff of zero means none."""

    time_constant_s: Vec3
    roll_rate_limit_radps: float
    pitch_rate_limits_radps: tuple[float, float]  # up and down
    roll_limit_rad: float
    pitch_range_rad: tuple[float, float]  # down and up
    stall_speed_mps: float  # for stall prevention, which narrows the roll limit
    pitch_trim_rad: float  # nose up, as is the next
    pitch_per_throttle_rad: float
    turn_compensation: float
    integral_limit: Vec3
    target_cutoff_hz: Vec3
    error_cutoff_hz: Vec3
    derivative_cutoff_hz: Vec3
    gyro_cutoff_hz: float
    rudder_per_aileron: float
    yaw_damping: float  # effort for each rad/s, at cruise speed
    yaw_washout_per_s: float
    throttle_range: tuple[float, float]
    throttle_slew_per_s: float

    takes_yaw = False

    def bank_limit_rad(self, airspeed_mps: float) -> float:
        unstalled_rad = math.acos(min((self.stall_speed_mps / airspeed_mps) ** 2, 1.0))
        return min(self.roll_limit_rad, max(unstalled_rad, LEAST_BANK_LIMIT_RAD))

    def pitch_limits_rad(self) -> tuple[float, float]:
        down_rad, up_rad = self.pitch_range_rad
        return down_rad - self.pitch_trim_rad, up_rad + self.pitch_trim_rad

    @property
    def target_lag_s(self) -> float:
        return max(1.0 / (math.tau * hz) if hz else 0.0 for hz in self.target_cutoff_hz)

    @property
    def least_throttle(self) -> float:
        return self.throttle_range[0]

    @property
    def most_throttle(self) -> float:
        return self.throttle_range[1]

    def setpoint(self, rates_radps: Vec3, throttle: float, sensed: Sensed) -> BankSetpoint:
        lead_rad = (rates_radps - self._turn_radps(sensed)).times(self.time_constant_s)
        return self.holding(angles_rad(sensed.up) + lead_rad, throttle)

    def holding(self, attitude_rad: Vec3, throttle: float) -> BankSetpoint:
        """The setpoint for this roll and pitch, which allows for what ArduPlane adds."""
        return BankSetpoint(attitude_rad - self._added_rad(throttle), throttle)

    def start(self, rates_radps: Vec3, throttle: float) -> ArduPlaneState:
        return ArduPlaneState(Butterworth(rates_radps), throttle, rates_radps.horizontal())

    def step(
        self, loop: ArduPlaneState, setpoint: BankSetpoint, sensed: Sensed, dt_s: float
    ) -> tuple[ArduPlaneState, Vec3, float]:
        gains, scaling = self.gains, self.scaling(sensed.airspeed_mps)
        gyro, rates_radps = loop.gyro.step(sensed.rates_radps, self.gyro_cutoff_hz, dt_s)

        def filtered(now: Vec3, new: Vec3, cutoffs_hz: Vec3) -> Vec3:
            shares = (dt_s / (dt_s + 1 / (math.tau * hz)) if hz else 1.0 for hz in cutoffs_hz)
            return (now + (new - now).times(Vec3(*shares))).horizontal()

        wanted_radps = self._wanted_radps(setpoint, loop.throttle, sensed)
        target = filtered(loop.target_radps, wanted_radps, self.target_cutoff_hz)
        error = filtered(loop.error_radps, target - rates_radps, self.error_cutoff_hz)
        change = (error - loop.error_radps) / dt_s
        change = filtered(loop.error_radps2, change, self.derivative_cutoff_hz)
        integral = loop.integral + error.times(gains.i) * (scaling * scaling * dt_s)
        integral = integral.clipped(self.integral_limit).horizontal()
        effort = (gains.p.times(error) + gains.d.times(change)) * (scaling * scaling) + integral
        effort += gains.feed_forward.times(target) * scaling

        rudder, steady_radps = -self.rudder_per_aileron * clip(effort.x, -1.0, 1.0), 0.0
        if self.yaw_damping:
            turn_radps = -GRAVITY_MPS2 * sensed.up.y / maximum(sensed.airspeed_mps, 1.0)
            swing_radps = rates_radps.z - turn_radps - loop.steady_yaw_radps
            steady_radps = loop.steady_yaw_radps + swing_radps * (self.yaw_washout_per_s * dt_s)
            rudder -= self.yaw_damping * scaling * scaling * swing_radps

        throttle = clip(setpoint.throttle, *self.throttle_range)
        if most := self.throttle_slew_per_s * dt_s:
            throttle = loop.throttle + clip(throttle - loop.throttle, -most, most)
        loop = ArduPlaneState(gyro, throttle, target, error, change, integral, steady_radps)
        return loop, effort._replace(z=rudder), throttle

    def _wanted_radps(self, setpoint: BankSetpoint, throttle: float, sensed: Sensed) -> Vec3:
        (roll_rad, pitch_rad, _), (down_rad, up_rad) = setpoint.angles_rad, self.pitch_range_rad
        roll_rad = clip(roll_rad, -self.roll_limit_rad, self.roll_limit_rad)
        allowed_rad = Vec3(roll_rad, clip(pitch_rad, -up_rad, down_rad), 0.0)
        error_rad = allowed_rad + self._added_rad(throttle) - angles_rad(sensed.up)
        roll_radps = error_rad.x / self.time_constant_s.x
        pitch_radps = error_rad.y / self.time_constant_s.y + self._turn_radps(sensed).y
        rolling, raising, lowering = (
            limit or 1e3 for limit in (self.roll_rate_limit_radps, *self.pitch_rate_limits_radps)
        )
        return Vec3(clip(roll_radps, -rolling, rolling), clip(pitch_radps, -raising, lowering), 0.0)

    def _added_rad(self, throttle: float) -> Vec3:
        return Vec3(0.0, -(self.pitch_trim_rad + self.pitch_per_throttle_rad * throttle), 0.0)

    def _turn_radps(self, sensed: Sensed) -> Vec3:
        """The pitch rate that it adds, to hold the nose up in a turn."""
        up, airspeed_mps = sensed.up, maximum(sensed.airspeed_mps, self.cruise_airspeed_mps / 2)
        turn_radps = GRAVITY_MPS2 / airspeed_mps * up.y * up.y / maximum(up.z, 0.17)
        return Vec3(0.0, -self.turn_compensation * turn_radps, 0.0)


def angles_rad(up: Vec3) -> Vec3:
    """Roll and pitch, from where up lies in the body frame."""
    return Vec3(atan2(up.y, up.z), atan2(-up.x, sqrt(up.y * up.y + up.z * up.z)), 0.0)
