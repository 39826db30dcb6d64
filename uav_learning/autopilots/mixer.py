"""From throttle and normalised torque to motor commands."""

import functools
from collections.abc import Sequence

import numpy as np

from uav_learning.autopilots.firmware import MultirotorFirmware
from uav_learning.maths import Vec3, clip, maximum, minimum

YAW_HEADROOM = 0.15  # PX4 gives up this much throttle to keep some yaw control


def autopilot_mix(shares: Sequence[tuple[float, Vec3]], firmware: MultirotorFirmware) -> list[Vec3]:
    """Each motor's command for a unit of normalised torque, scaled as that firmware does."""
    torque = np.array([share for _, share in shares])
    return [Vec3(*row) for row in (torque / firmware.mix_scale(torque)).tolist()]


def desaturate(throttle: float, torque: Vec3, mix: Sequence[Vec3]) -> list[float]:
    """Motor commands between 0 and 1. Yaw gives way first, then throttle, then roll and pitch."""
    tilts = [torque.horizontal().dot(share) for share in mix]
    highest, lowest = functools.reduce(maximum, tilts), functools.reduce(minimum, tilts)
    throttle = clip(throttle, 0.0, maximum(1.0 - highest, 0.5))
    kept = minimum(throttle / maximum(-lowest, 1e-6), 1.0)
    room = minimum(throttle + lowest * kept, 1.0 + YAW_HEADROOM - throttle - highest * kept)
    yaw_limit = maximum(room, 0.0) / max(abs(share.z) for share in mix)
    yaw = clip(torque.z, -yaw_limit, yaw_limit)
    return [
        clip(throttle + tilt * kept + yaw * share.z, 0.0, 1.0)
        for tilt, share in zip(tilts, mix, strict=True)
    ]
