"""The numbers of a multirotor's control law."""

import dataclasses
from typing import Annotated

from uav_learning.files.schema import Between, Fraction
from uav_learning.maths import Vec3

Positive = Annotated[float, Between(1e-3, 1000.0)]
Optional = Annotated[float, Between(0.0, 1000.0)]  # zero turns it off


@dataclasses.dataclass(frozen=True)
class Constants:
    """The keys under `law` in a policy file; docs/architecture.md explains them."""

    leash_m: Positive
    reach_m: Positive
    heading_leash_rad: Positive
    shows_goal_motion: bool
    landing_gate_m: Optional
    integrated_error_m: Positive
    integral_limit_ms: Positive
    closing_mps: Positive
    push_time_s: Positive
    push_limit_mps2: Positive
    answer_time_s: Positive
    unexplained_time_s: Positive
    jitter_time_s: Positive
    jitter_limit_m: Positive
    near_error_m: Positive
    near_slip_mps: Positive
    stray_time_s: Positive
    drag_mean_time_s: Positive
    fit_fade_time_s: Positive
    drag_doubt_m2ps: Positive
    extra_drag_limit_per_s: Positive
    sway_bias_time_s: Positive
    sway_doubt: Positive
    sway_limit_s: Optional
    velocity_trim_time_s: Optional
    velocity_trim_limit_mps: Positive
    min_thrust_share: Fraction
    tilt_limit_rad: Annotated[float, Between(0.1, 1.6, "angles are in radians")]
    tilt_approach_per_s: Positive
    tilt_damping: Optional
    tilt_ahead_s: Optional
    max_tilt_rate_radps: Positive
    max_yaw_lead_radps: Positive
    max_rates_radps: Annotated[Vec3, Between(0.1, 35.0)]
