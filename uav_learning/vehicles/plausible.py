"""A vehicle flies with its own gains, so its unmeasured values cannot make that loop unstable."""

import dataclasses
import itertools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from uav_learning.maths import Vec3
from uav_learning.vehicles.envelope import Conditions
from uav_learning.vehicles.multirotor import Multirotor
from uav_learning.vehicles.rate_response import phase_margins_deg

ENOUGH_MARGIN_DEG = 5.0
LAG_FACTORS = (1.0, 0.75, 0.55, 0.4, 0.3, 0.2)
INERTIA_FACTORS = (1.0, 1.4, 0.7, 2.0)
MORE_YAW_LEAD_S = (0.0, 0.03, 0.08, 0.16, 0.3)


def worst_margins_deg(frame: Multirotor) -> Vec3:
    """Of the autopilot's own loop on each axis, at the corners of the envelope."""
    ranges = frame.envelope
    ends = zip(ranges.thrust_scale, ranges.rate_gain_scale, ranges.inertia_scale[::-1], strict=True)
    # Where D does most of the work, a middling lag is the worst.
    lags = np.geomspace(*ranges.motor_lag_scale, 3).tolist()
    corners = (
        Conditions(thrust, motor_lag_scale=lag, rate_gain_scale=gain, inertia_scale=inertia)
        for thrust, gain, inertia in ends
        for lag in lags
    )
    return Vec3(*np.min([phase_margins_deg(frame, corner) for corner in corners], axis=0).tolist())


def worst_margin_deg(frame: Multirotor) -> float:
    return min(worst_margins_deg(frame))


def tuning_warnings(frame: Multirotor) -> Iterator[str]:
    """For a measured vehicle, whose gains are then all that there is to doubt."""
    names = frame.firmware.gain_names
    for p, d, margin_deg in zip(names["p"], names["d"], worst_margins_deg(frame), strict=True):
        if margin_deg < 0.0:
            yield (
                "With a fresh battery, the autopilot's own rate loop may oscillate, and no policy "
                f"can stop that. If training fails, lower {p} and {d} by a quarter, on the "
                "autopilot and under rate_gains."
            )


def stable_estimates(frame: Multirotor) -> dict[str, Any]:
    """The least change to the estimates that leaves a margin; failing that, the most stable."""

    def size(change: tuple[float, float, float]) -> float:
        lag, inertia, lead_s = change
        return abs(math.log(lag)) + 2.0 * abs(math.log(inertia)) + 2.0 * lead_s

    tried = []
    for lag, inertia, lead_s in sorted(
        itertools.product(LAG_FACTORS, INERTIA_FACTORS, MORE_YAW_LEAD_S), key=size
    ):
        values: dict[str, Any] = {
            "motor_lag_s": frame.motor_lag_s * lag,
            "inertia_kgm2": frame.inertia_kgm2 * inertia,
            "yaw_lead_s": min(frame.yaw_lead_s + lead_s, 1.0),
        }
        changes = {key: value for key, value in values.items() if value != getattr(frame, key)}
        margin_deg = worst_margin_deg(dataclasses.replace(frame, **changes))
        if margin_deg >= ENOUGH_MARGIN_DEG:
            return changes
        tried.append((margin_deg, changes))
    return max(tried, key=lambda each: each[0])[1]
