"""Arithmetic that runs as plain Python and that the engine can also compile."""

from uav_learning.maths.draws import Draws
from uav_learning.maths.scalars import (
    atan2,
    clip,
    cos,
    exp,
    floor,
    gaussian,
    is_finite,
    log,
    maximum,
    minimum,
    sin,
    sqrt,
    tanh,
    where,
    wrap_angle,
)
from uav_learning.maths.vectors import UP, ZERO, Quaternion, Vec3

__all__ = [
    "UP",
    "ZERO",
    "Draws",
    "Quaternion",
    "Vec3",
    "atan2",
    "clip",
    "cos",
    "exp",
    "floor",
    "gaussian",
    "is_finite",
    "log",
    "maximum",
    "minimum",
    "sin",
    "sqrt",
    "tanh",
    "where",
    "wrap_angle",
]
