"""A vehicle flies with its own gains, so its unmeasured values cannot make that loop unstable."""

import dataclasses
import itertools
import math
from typing import Any

from uav_learning.vehicles.envelope import Conditions
from uav_learning.vehicles.multirotor import Multirotor
from uav_learning.vehicles.rate_response import phase_margins_deg

ENOUGH_MARGIN_DEG = 5.0
LAG_FACTORS = (1.0, 0.75, 0.55, 0.4, 0.3, 0.2)
INERTIA_FACTORS = (1.0, 1.4, 0.7, 2.0)
MORE_YAW_LEAD_S = (0.0, 0.03, 0.08, 0.16, 0.3)


def worst_margin_deg(frame: Multirotor) -> float:
    """Of the autopilot's own loop, on any axis, at the corners of the envelope."""
    ranges = frame.envelope
    corners = (
        Conditions(motor_lag_scale=lag, rate_gain_scale=gain, inertia_scale=inertia)
        for lag in ranges.motor_lag_scale
        for gain, inertia in zip(ranges.rate_gain_scale, ranges.inertia_scale[::-1], strict=True)
    )
    return min(min(phase_margins_deg(frame, corner)) for corner in corners)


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
