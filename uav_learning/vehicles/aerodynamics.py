"""Wings, after Beard and McLain, *Small Unmanned Aircraft*, chapter 4.

Coefficients are published in forward-right-down axes, so this module works in those.
"""

import dataclasses
import math
from typing import Annotated, NamedTuple

from uav_learning.files.schema import Between
from uav_learning.maths import Vec3, atan2, exp, maximum, minimum, sqrt
from uav_learning.maths.scalars import polynomial

Coefficient = Annotated[float, Between(-200.0, 200.0)]


class AirData(NamedTuple):
    airspeed_mps: float
    alpha_rad: float
    beta_rad: float
    cos_alpha: float
    sin_alpha: float

    @staticmethod
    def of(air_frd_mps: Vec3) -> "AirData":
        u, v, w = air_frd_mps
        in_plane_mps = maximum(sqrt(u * u + w * w), 1e-3)
        return AirData(
            maximum(air_frd_mps.norm(), 1e-3),
            atan2(w, u),
            atan2(v, in_plane_mps),
            u / in_plane_mps,
            w / in_plane_mps,
        )


@dataclasses.dataclass(frozen=True)
class Longitudinal:
    """Lift or pitching moment. Pitch rate is scaled by chord over twice the airspeed."""

    zero: Coefficient
    alpha: Coefficient
    q: Coefficient
    elevator: Coefficient


@dataclasses.dataclass(frozen=True)
class Lateral:
    """Side force, roll or yaw. Rates are scaled by span over twice the airspeed."""

    beta: Coefficient
    p: Coefficient
    r: Coefficient
    aileron: Coefficient
    rudder: Coefficient = 0.0
    zero: Coefficient = 0.0  # as from a fin that is set at an angle

    def of_motion(self, beta_rad: float, scaled_rates: Vec3) -> float:
        return self.zero + self.beta * beta_rad + self.p * scaled_rates.x + self.r * scaled_rates.z

    def of_surfaces(self, surfaces_rad: Vec3) -> float:
        return self.aileron * surfaces_rad.x + self.rudder * surfaces_rad.z


@dataclasses.dataclass(frozen=True)
class Drag:
    """A polynomial. With an Oswald factor, the induced drag of the linear lift is added."""

    zero: Coefficient
    oswald_factor: Annotated[float, Between(0.1, 1.5)] | None = None
    alpha: Coefficient = 0.0
    abs_alpha: Coefficient = 0.0
    alpha_squared: Coefficient = 0.0
    beta: Coefficient = 0.0
    beta_squared: Coefficient = 0.0
    elevator: Coefficient = 0.0
    elevator_squared: Coefficient = 0.0

    def of(self, air: AirData, elevator_rad: float, lift: float, aspect_ratio: float) -> float:
        induced = 1.0 / (math.pi * self.oswald_factor * aspect_ratio) if self.oswald_factor else 0.0
        return (
            polynomial(air.alpha_rad, self.zero, self.alpha, self.alpha_squared)
            + self.abs_alpha * abs(air.alpha_rad)
            + polynomial(air.beta_rad, 0.0, self.beta, self.beta_squared)
            + polynomial(elevator_rad, 0.0, self.elevator, self.elevator_squared)
            + induced * lift * lift
        )


@dataclasses.dataclass(frozen=True)
class Stall:
    angle_rad: Annotated[float, Between(0.05, 1.0, "angles are in radians")]
    sharpness: Annotated[float, Between(5.0, 200.0)] = 50.0

    def lift(self, air: AirData, linear_lift: float) -> float:
        """The linear lift curve, blending into a flat plate's past the stall."""
        past = self.sharpness * (abs(air.alpha_rad) - self.angle_rad)
        attached = 1.0 / (1.0 + exp(minimum(past, 40.0)))
        flat_plate = 2.0 * air.sin_alpha * abs(air.sin_alpha) * air.cos_alpha
        return flat_plate + (linear_lift - flat_plate) * attached
