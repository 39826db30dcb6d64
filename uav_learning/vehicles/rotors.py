"""Rotor geometry, thrust curves and allocation."""

import dataclasses
import math
from collections.abc import Sequence
from typing import Annotated, Literal

import numpy as np

from uav_learning.errors import InputError
from uav_learning.files.schema import Between
from uav_learning.maths import Vec3, sqrt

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
