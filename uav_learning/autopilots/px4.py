"""PX4, on a multicopter and on a fixed wing."""

import math
from collections.abc import Iterator
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from uav_learning.autopilots.firmware import Firmware, MultirotorFirmware
from uav_learning.autopilots.rate_loop import RateGains, RateLoop
from uav_learning.autopilots.rules import Parameters, Rule, near, per_axis, switched_on, timeout
from uav_learning.maths import Vec3

_AXES = ("ROLL", "PITCH", "YAW")
_GAIN_FACTORS = per_axis("MC_{}RATE_K", *_AXES)
_STICKS = "so that moving the sticks takes control back"


class _Px4(Firmware):
    offboard_mode = "OFFBOARD"
    hold_mode = "AUTO.LOITER"

    def safety_rules(self, values: Parameters) -> Iterator[Rule]:
        yield timeout("COM_OF_LOSS_T")
        yield Rule(
            "COM_OBL_RC_ACT",
            5,
            lambda value: value in (3, 4, 5),
            "if the bridge dies, only return, land and hold are safe with no hand on the sticks",
        )
        yield switched_on("MAV_FWDEXTSP", "otherwise PX4 ignores setpoints")


class Px4Multicopter(_Px4, MultirotorFirmware):
    name = "a PX4 multicopter"
    fallback_mode = "AUTO.LAND"
    has_been_flown = True
    mav_types = (2, 13, 14)  # four, six and eight rotors
    gain_names: ClassVar = {gain: per_axis(f"MC_{{}}RATE_{gain.upper()}", *_AXES) for gain in "pid"}
    optional_names = (*_GAIN_FACTORS, "MAN_OVERRIDE_SPD")
    expo_name = "THR_MDL_FAC"
    default_expo = 0.0
    loop = RateLoop(
        gyro_cutoff_hz=40.0,
        derivative_cutoff_hz=30.0,
        yaw_torque_cutoff_hz=2.0,
        integral_limit=Vec3(0.3, 0.3, 0.3),
    )

    def safety_rules(self, values: Parameters) -> Iterator[Rule]:
        yield from super().safety_rules(values)
        if "MAN_OVERRIDE_SPD" in values:  # from 1.18
            yield Rule("MAN_OVERRIDE_SPD", 1, lambda value: value >= 0, _STICKS)
        else:
            yield Rule("COM_RC_OVERRIDE", 3, lambda value: int(value) & 2 != 0, _STICKS)

    def gain_factors(self, values: Parameters) -> Vec3:
        return Vec3(*(values.get(name) or 1.0 for name in _GAIN_FACTORS))

    def mix_scale(self, shares: NDArray[np.float64]) -> NDArray[np.float64]:
        tilt = np.sqrt(2.0 * np.mean(shares[:, :2] ** 2, axis=0)).max()
        return np.array([tilt, tilt, np.abs(shares[:, 2]).max()])


class Px4FixedWing(_Px4):
    name = "a PX4 fixed wing"
    fallback_mode = "AUTO.RTL"
    mav_types = (1,)
    gain_names: ClassVar = {
        gain: per_axis(f"FW_{{}}R_{suffix}", *"RPY")
        for gain, suffix in {"p": "P", "i": "I", "d": "D", "feed_forward": "FF"}.items()
    }
    default_gains = RateGains(
        p=Vec3(0.05, 0.08, 0.05), i=Vec3(0.1, 0.1, 0.1), feed_forward=Vec3(0.5, 0.5, 0.3)
    )
    loop = RateLoop(
        gyro_cutoff_hz=40.0,
        derivative_cutoff_hz=30.0,
        yaw_torque_cutoff_hz=math.inf,
        integral_limit=Vec3(0.2, 0.4, 0.2),
    )

    def safety_rules(self, values: Parameters) -> Iterator[Rule]:
        yield from super().safety_rules(values)
        yield switched_on("FW_ACRO_YAW_EN", "otherwise PX4 ignores the yaw rate")

    def airspeed_rule(self, cruise_airspeed_mps: float) -> Rule:
        return near("FW_AIRSPD_TRIM", cruise_airspeed_mps, "cruise_airspeed_mps", rel_tol=0.1)


PX4_MULTICOPTER = Px4Multicopter()
PX4_FIXED_WING = Px4FixedWing()
