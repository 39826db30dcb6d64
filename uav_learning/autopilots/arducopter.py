"""ArduCopter, in GUIDED."""

import math
from collections.abc import Iterator
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from uav_learning.autopilots.firmware import MultirotorFirmware
from uav_learning.autopilots.rate_loop import RateLoop
from uav_learning.autopilots.rules import Parameters, Rule, per_axis, switched_on, timeout
from uav_learning.maths import UP, Quaternion, Vec3, maximum

_AXES = ("RLL", "PIT", "YAW")


class ArduCopter(MultirotorFirmware):
    name = "ArduCopter"
    offboard_mode = "GUIDED"
    hold_mode = "BRAKE"  # LOITER would follow the throttle stick, wherever it was left
    fallback_mode = "LAND"
    needs_setpoints_to_enter = False
    gain_names: ClassVar = {
        gain: per_axis(f"ATC_RAT_{{}}_{gain.upper()}", *_AXES) for gain in "pid"
    }
    expo_name = "MOT_THST_EXPO"
    default_expo = 0.65
    loop = RateLoop(
        gyro_cutoff_hz=20.0,
        derivative_cutoff_hz=20.0,
        yaw_torque_cutoff_hz=2.5,
        integral_limit=Vec3(0.5, 0.5, 0.5),
        acceleration_limit_radps2=Vec3(1100.0, 1100.0, 270.0) * math.radians(1.0),
        attitude_gain_per_s=4.5,
    )

    def safety_rules(self, values: Parameters) -> Iterator[Rule]:
        yield timeout("GUID_TIMEOUT")
        yield Rule(
            "GUID_OPTIONS",
            8,
            lambda value: int(value) & 8 != 0,
            "without that bit, thrust would be read as climb rate",
        )
        yield switched_on("ATC_ANGLE_BOOST", "the thrust that the bridge sends allows for it")
        yield Rule(
            "FLTMODE_CH",
            5,
            lambda value: value > 0,
            "sticks do not interrupt GUIDED, so the pilot needs a mode switch",
        )

    def mix_scale(self, shares: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.asarray(2.0 * np.abs(shares).max(axis=0))

    def angle_boost(self, attitude: Quaternion) -> float:
        """It raises the throttle to hold height when tilted."""
        return 1.0 / maximum(attitude.to_body(UP).z, 0.1)


ARDUCOPTER = ArduCopter()
