"""PX4: what all its vehicles share, and its multicopter."""

import math
from collections.abc import Iterator, Sequence
from typing import ClassVar

from uav_learning.autopilots.build import Build
from uav_learning.autopilots.firmware import (
    Autopilot,
    Firmware,
    MultirotorFirmware,
    Setting,
    Tuning,
)
from uav_learning.autopilots.px4_build import (
    POSITION_NAMES,
    ROTOR_COUNTS,
    build,
    uses_motion_capture,
)
from uav_learning.autopilots.px4_loop import DEFAULT_GYRO_CUTOFF_HZ, Px4Loop, desaturate
from uav_learning.autopilots.rate_loop import RateGains
from uav_learning.autopilots.rules import Parameters, Rule, per_axis, switched_on, timeout
from uav_learning.files.schema import Between
from uav_learning.maths import Vec3

_AXES = ("ROLL", "PITCH", "YAW")
_GAIN_FACTORS = per_axis("MC_{}RATE_K", *_AXES)
_INTEGRAL_LIMITS = per_axis("MC_{}R_INT_LIM", *"RPY")
GAIN_SUFFIXES = {"p": "P", "i": "I", "d": "D", "feed_forward": "FF"}
_CUTOFF_HZ = Between(0.0, 1000.0)
_TUNED_BANDWIDTH_PER_S = Vec3(25.0, 25.0, 12.0)
_STICKS = "so that moving the sticks takes control back"


class Px4(Firmware):
    autopilot: Autopilot = "px4"
    offboard_mode = "OFFBOARD"
    hold_mode = "AUTO.LOITER"
    timeout_name = "COM_OF_LOSS_T"
    mav_types: tuple[int, ...]

    def safety_rules(self, values: Parameters) -> Iterator[Rule]:
        kinds = self.mav_types
        yield Rule("MAV_TYPE", kinds[0], kinds.__contains__, "it tells the bridge what is flying")
        yield timeout(self.timeout_name)
        yield Rule(
            "COM_OBL_RC_ACT",
            5,
            lambda value: value in (3, 4, 5),
            "if the bridge dies, only return, land and hold are safe with no hand on the sticks",
        )
        yield switched_on("MAV_FWDEXTSP", "otherwise PX4 ignores setpoints")


class Px4Multicopter(Px4, MultirotorFirmware):
    name = "a PX4 multicopter"
    local_hold_mode = "POSCTL"  # refused with no transmitter
    fallback_mode = "AUTO.LAND"
    mav_types = tuple(ROTOR_COUNTS)
    default_gains = RateGains(Vec3(0.15, 0.15, 0.2), Vec3(0.2, 0.2, 0.1), Vec3(0.003, 0.003, 0.0))
    gain_names: ClassVar = {
        gain: per_axis(f"MC_{{}}RATE_{suffix}", *_AXES) for gain, suffix in GAIN_SUFFIXES.items()
    }
    optional_names = (*_GAIN_FACTORS, "MAN_OVERRIDE_SPD", *POSITION_NAMES)
    expo_name = "THR_MDL_FAC"
    default_expo = 0.0
    hover_name = "MPC_THR_HOVER"
    unmeasured_hovers = (0.5,)
    settings: ClassVar = {
        "IMU_GYRO_CUTOFF": Setting(DEFAULT_GYRO_CUTOFF_HZ, _CUTOFF_HZ),
        "IMU_DGYRO_CUTOFF": Setting(30.0, _CUTOFF_HZ),
        "MC_YAW_TQ_CUTOFF": Setting(2.0, _CUTOFF_HZ, when_absent=0.0),  # new in 1.16
        "MC_AIRMODE": Setting(0.0, Between(0, 2)),
        **dict.fromkeys(_INTEGRAL_LIMITS, Setting(0.3, Between(0.0, 10.0))),
    }

    def safety_rules(self, values: Parameters) -> Iterator[Rule]:
        yield from super().safety_rules(values)
        if "MAN_OVERRIDE_SPD" in values:  # from 1.18
            yield Rule("MAN_OVERRIDE_SPD", 1, lambda value: value >= 0, _STICKS)
        else:
            yield Rule("COM_RC_OVERRIDE", 3, lambda value: int(value) & 2 != 0, _STICKS)

    def gain_factors(self, gain: str, values: Parameters) -> Vec3:
        known = {} if gain == "feed_forward" else values
        return Vec3(*(known.get(name) or 1.0 for name in _GAIN_FACTORS))

    def loop(self, gains: RateGains, parameters: Parameters) -> Px4Loop:
        return Px4Loop(
            gains,
            integral_limit=Vec3(*(self.setting(name, parameters) for name in _INTEGRAL_LIMITS)),
            gyro_cutoff_hz=self.setting("IMU_GYRO_CUTOFF", parameters),
            derivative_cutoff_hz=self.setting("IMU_DGYRO_CUTOFF", parameters),
            yaw_torque_cutoff_hz=self.setting("MC_YAW_TQ_CUTOFF", parameters),
        )

    def motor_commands(
        self,
        throttle: float,
        torque: Vec3,
        mix: Sequence[Vec3],
        hover: float,
        parameters: Parameters,
    ) -> list[float]:
        return desaturate(throttle, torque, mix, self.setting("MC_AIRMODE", parameters))

    def mix_scale(self, shares: Sequence[Vec3]) -> Vec3:
        roll, pitch, yaw = zip(*shares, strict=True)
        tilt = max(math.hypot(*roll), math.hypot(*pitch)) * math.sqrt(2.0 / len(shares))
        return Vec3(tilt, tilt, max(map(abs, yaw)))

    def build(self, values: Parameters, tuning: Tuning) -> Build:
        return build(values)

    def uses_gps(self, values: Parameters) -> bool:
        return not uses_motion_capture(values)

    def tuned_gains(self, authority_radps2: Vec3) -> RateGains:
        p = _TUNED_BANDWIDTH_PER_S.over(authority_radps2)
        p = p._replace(z=min(p.z, 0.2))  # more would only saturate a frame with little authority
        return RateGains(p=p, i=p.times(Vec3(2.0, 2.0, 1.0)), d=p.horizontal() * 0.025)


PX4_MULTICOPTER = Px4Multicopter()
