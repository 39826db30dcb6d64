"""Rotor geometry, thrust curves and allocation."""

import dataclasses
import math
from collections.abc import Sequence
from typing import Annotated, Literal, NamedTuple

import numpy as np

from uav_learning.errors import InputError
from uav_learning.files.schema import Between
from uav_learning.maths import Vec3, maximum, sqrt

Offset = Annotated[float, Between(-3.0, 3.0, "give metres")]


@dataclasses.dataclass(frozen=True)
class Rotor:
    """A rotor that pushes straight up: forward and left of the centre, spin seen from above."""

    x_m: Offset
    y_m: Offset
    spin: Literal["cw", "ccw"]

    def torque_per_newton_m(self, torque_per_thrust_m: float) -> Vec3:
        # The body reacts against the rotor, and clockwise from above is negative yaw.
        reaction = torque_per_thrust_m if self.spin == "cw" else -torque_per_thrust_m
        return Vec3(self.y_m, -self.x_m, reaction)


def x_frame(arm_length_m: float) -> tuple[Rotor, ...]:
    offset_m = arm_length_m / math.sqrt(2.0)
    return (
        Rotor(offset_m, -offset_m, "ccw"),
        Rotor(-offset_m, offset_m, "ccw"),
        Rotor(offset_m, offset_m, "cw"),
        Rotor(-offset_m, -offset_m, "cw"),
    )


def bend(x: float, curvature: float) -> float:
    """A thrust curve through (0, 0) and (1, 1): straight at curvature 0, a parabola at 1."""
    return x * (curvature * x + (1.0 - curvature))


def unbend(y: float, curvature: float) -> float:
    """The inverse of `bend`, for `y` of zero or more."""
    if curvature < 1e-3:
        return y
    vertex = (1.0 - curvature) / (2.0 * curvature)
    return sqrt(y / curvature + vertex * vertex) - vertex


class ThrustCurve(NamedTuple):
    """From the autopilot's throttle to a rotor's speed and thrust, as shares of their greatest."""

    curvature: float  # of the rotor's thrust against its speed
    idle_speed: float  # at zero throttle
    expo: float = 0.0  # the curvature that the autopilot assumes, and undoes

    def speed(self, throttle: float) -> float:
        return self.idle_speed + (1.0 - self.idle_speed) * unbend(throttle, self.expo)

    def thrust(self, throttle: float) -> float:
        return bend(self.speed(throttle), self.curvature)

    def throttle(self, thrust: float) -> float:
        """The inverse of `thrust`. It is zero for less than the rotor gives at idle."""
        above_idle = maximum(unbend(thrust, self.curvature) - self.idle_speed, 0.0)
        return bend(above_idle / (1 - self.idle_speed), self.expo)

    def slope(self, throttle: float, full_thrust: float = 1.0) -> float:
        """The thrust that a unit of throttle adds there."""
        step = 1e-4
        rise = self.thrust(throttle + step) - self.thrust(throttle - step)
        return full_thrust * rise / (2 * step)

    def exponent(self, throttle: float) -> float:
        """Near there, thrust goes as the throttle to this power."""
        return throttle * self.slope(throttle) / self.thrust(throttle)

    def with_exponent(self, exponent: float, throttle: float) -> "ThrustCurve":
        """With the curvature that gives this `exponent`, even if that is not between 0 and 1."""
        speed = self.speed(throttle)
        of_speed = exponent / self._replace(curvature=0.0).exponent(throttle)
        curvature = (of_speed - 1.0) / (2.0 * speed - 1.0 + of_speed * (1.0 - speed))
        return self._replace(curvature=curvature)


def allocation(levers_m: Sequence[Vec3]) -> list[tuple[float, Vec3]]:
    """For each rotor, its newtons for each newton of thrust and each N·m of torque."""
    effect = np.array([(1.0, *lever) for lever in levers_m]).T
    if np.linalg.matrix_rank(effect, tol=1e-7) < 4:
        raise InputError(
            "rotors: these cannot control thrust, roll, pitch and yaw separately; "
            "check their positions and spin directions"
        )
    # Rounding keeps symmetric frames exactly symmetric, and the same on every machine.
    rows = np.linalg.pinv(effect).round(9).tolist()
    return [(thrust, Vec3(*torque)) for thrust, *torque in rows]
