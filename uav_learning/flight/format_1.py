"""What a policy file of format 1 does not store: the law and the envelope that it was trained in.

Every value is written out, so that a change to today's defaults cannot change how such a policy
flies.
"""

import dataclasses
import math
from typing import Any

from uav_learning.control import fixed_wing, multirotor_constants
from uav_learning.maths import Vec3
from uav_learning.vehicles.airframe import Airframe
from uav_learning.vehicles.envelope import Range

# The leash, the reach and the landing gate of each built-in task. A user's task has its own.
DISTANCES_M = {
    "hover": (1.5, 4.0, 0.0),
    "waypoint": (2.0, 7.0, 0.0),
    "trajectory": (1.0, 2.0, 0.0),
    "landing": (1.5, 6.5, 2.5),
}
DRAGGY_PER_S = 0.35  # with more drag than this, the leash was shortened in proportion
UNLIMITED = 1000.0


def airframe(stored: Airframe) -> Airframe:
    """Without the errors of measurement and payload that were modelled only later."""
    envelope = dataclasses.replace(
        stored.envelope, gps_lead_s=0.0, heading_bias_rad=0.0, payload_share=0.0
    )
    if stored.kind == "fixed_wing":
        return dataclasses.replace(stored, envelope=envelope, airspeed_period_s=0.0)
    return dataclasses.replace(stored, envelope=envelope)


def constants(name: str, task: Any) -> fixed_wing.Constants | multirotor_constants.Constants:
    """For the task that the file names."""
    if task.vehicle == "fixed_wing":
        is_built_in = name in ("fw-cruise", "fw-waypoint")
        return fixed_wing.Constants(
            error_leash=Vec3(12.0, 6.0, 0.6),
            integrated_error=Vec3(1.5, 1.0, 0.05),
            integral_limit=Vec3(15.0, 10.0, 0.5),
            airspeed_shares=Range(0.9, 1.2) if is_built_in else Range(*task.airspeed_shares),
            max_rates_radps=Vec3(2.0, 1.5, 1.0),
            performance=None,
        )
    frame = task.airframe
    own_m = task.leash_m, float(task.reach_m), task.landing_gate_m
    leash_m, reach_m, landing_gate_m = DISTANCES_M.get(name, own_m)
    return multirotor_constants.Constants(
        leash_m=leash_m * DRAGGY_PER_S / max(frame.drag_per_s, DRAGGY_PER_S),
        reach_m=reach_m,
        heading_leash_rad=0.6,
        shows_goal_motion=task.shows_goal_motion,
        landing_gate_m=landing_gate_m,
        integrated_error_m=0.4,
        integral_limit_ms=2.0,
        closing_mps=0.2,
        push_time_s=0.15,
        push_limit_mps2=10.0,
        velocity_trim_time_s=0.0,
        sway_limit_s=0.0,
        velocity_trim_limit_mps=1.0,
        min_thrust_share=0.4,
        tilt_limit_rad=math.radians(60.0),
        tilt_approach_per_s=6.0,
        tilt_damping=1.0,
        max_tilt_rate_radps=UNLIMITED,
        max_yaw_lead_radps=UNLIMITED,
        max_rates_radps=Vec3(3.8, 3.8, 2.0),
        # These shape only newer entries of the observation, on which it has no gain.
        answer_time_s=round(sum(frame.envelope.delay_s) / 2 + frame.motor_lag_s, 4),
        unexplained_time_s=0.1,
        jitter_time_s=0.15,
        jitter_limit_m=0.3,
        near_error_m=0.15,
        near_slip_mps=0.5,
        stray_time_s=0.15,
        drag_mean_time_s=1.0,
        fit_fade_time_s=15.0,
        drag_doubt_m2ps=1.0,
        extra_drag_limit_per_s=1.0,
        tilt_ahead_s=0.1,
        sway_bias_time_s=2.0,
        sway_doubt=10.0,
    )
