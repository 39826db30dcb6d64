"""PX4 on a fixed wing, in OFFBOARD."""

import dataclasses
from collections.abc import Iterator
from typing import ClassVar

from uav_learning.autopilots.firmware import Setting
from uav_learning.autopilots.fixed_wing import FixedWingFirmware, Sensed, Stabiliser
from uav_learning.autopilots.px4 import GAIN_SUFFIXES, Px4
from uav_learning.autopilots.px4_loop import DEFAULT_GYRO_CUTOFF_HZ, Px4Loop, Px4State
from uav_learning.autopilots.rate_loop import RateGains, RateSetpoint
from uav_learning.autopilots.rules import Parameters, Rule, near, per_axis, switched_on
from uav_learning.files.schema import Between
from uav_learning.maths import Vec3

_INTEGRAL_LIMITS = per_axis("FW_{}R_IMAX", *"RPY")
_CUTOFF_HZ = Between(0.0, 1000.0)


@dataclasses.dataclass(frozen=True)
class Px4Stabiliser(Stabiliser):
    loop: Px4Loop
    rudder_per_aileron: float

    def setpoint(self, rates_radps: Vec3, throttle: float, sensed: Sensed) -> RateSetpoint:
        return RateSetpoint(rates_radps, throttle)

    def start(self, rates_radps: Vec3, throttle: float) -> Px4State:
        return self.loop.start(RateSetpoint(rates_radps, throttle))

    def step(
        self, loop: Px4State, setpoint: RateSetpoint, sensed: Sensed, dt_s: float
    ) -> tuple[Px4State, Vec3, float]:
        scaling = self.scaling(sensed.airspeed_mps)
        loop, effort, _ = self.loop.step(loop, setpoint, sensed.rates_radps, dt_s, 1 / scaling)
        effort = effort._replace(z=effort.z - self.rudder_per_aileron * effort.x)
        return loop, effort * (scaling * scaling), setpoint.throttle


class Px4FixedWing(Px4, FixedWingFirmware):
    name = "a PX4 fixed wing"
    fallback_mode = "AUTO.RTL"
    mav_types = (1,)
    airspeed_names = ("FW_AIRSPD_MIN", "FW_AIRSPD_TRIM", "FW_AIRSPD_MAX")
    gain_names: ClassVar = {
        gain: per_axis(f"FW_{{}}R_{suffix}", *"RPY") for gain, suffix in GAIN_SUFFIXES.items()
    }
    default_gains = RateGains(
        p=Vec3(0.05, 0.08, 0.05), i=Vec3(0.1, 0.1, 0.1), feed_forward=Vec3(0.5, 0.5, 0.3)
    )
    settings: ClassVar = {
        "IMU_GYRO_CUTOFF": Setting(DEFAULT_GYRO_CUTOFF_HZ, _CUTOFF_HZ),
        "IMU_DGYRO_CUTOFF": Setting(30.0, _CUTOFF_HZ),
        "FW_RLL_TO_YAW_FF": Setting(0.0, Between(0.0, 5.0)),
        **{
            name: Setting(default, Between(0.0, 1.0))
            for name, default in zip(_INTEGRAL_LIMITS, (0.2, 0.4, 0.2), strict=True)
        },
    }

    def safety_rules(self, values: Parameters) -> Iterator[Rule]:
        yield from super().safety_rules(values)
        yield switched_on("FW_ACRO_YAW_EN", "otherwise PX4 ignores the yaw rate")
        scaled = "the rates that the bridge sends allow for gains that follow the airspeed"
        yield switched_on("FW_ARSP_SCALE_EN", scaled)
        yield switched_on("FW_USE_AIRSPD", scaled)._replace(when_absent=1.0)  # new in 1.15

    def airspeed_rules(self, calibrated_cruise_mps: float) -> Iterator[Rule]:
        yield near("FW_AIRSPD_TRIM", calibrated_cruise_mps, "cruise_airspeed_mps", rel_tol=0.1)

    def stabiliser(
        self,
        gains: RateGains,
        parameters: Parameters,
        cruise_airspeed_mps: float,
        true_per_calibrated: float,
    ) -> Px4Stabiliser:
        loop = Px4Loop(
            gains,
            integral_limit=Vec3(*(self.setting(name, parameters) for name in _INTEGRAL_LIMITS)),
            gyro_cutoff_hz=self.setting("IMU_GYRO_CUTOFF", parameters),
            derivative_cutoff_hz=self.setting("IMU_DGYRO_CUTOFF", parameters),
        )
        mix = self.setting("FW_RLL_TO_YAW_FF", parameters)
        return Px4Stabiliser(gains, cruise_airspeed_mps, loop, mix)


PX4_FIXED_WING = Px4FixedWing()
